//! Writes a rule's circuit as WGSL. All that is the same for every rule is in the `.wgsl` files beside this one.
//!
//! Nothing that is written here loops over stages, planes or words. A driver keeps values in registers only if it knows
//! which is which, and it is not bound to unroll a loop. This is a stage of a rule with one plane, cut short:
//!
//! ```text
//! fn advance_0(stage: ptr<function, Stage>, slot: u32) -> Cells {
//!     let g1 = shifted_right((*stage).row[0], beside_0.x);    the cells to the west
//!     let g4 = ((g1 ^ g2) ^ g3);                              a gate
//!     let g9 = ((*stage).g4_1 & (*stage).g4_2);               a gate on g4 as it was 1 and 2 rows ago
//!     (*stage).g4_2 = (*stage).g4_1;
//!     (*stage).g4_1 = g4;
//!     return Cells(g12);
//! }
//! ```

use super::layout::Demands;
use crate::circuit::{Circuit, CircuitNode, Wire, gate};

/// All that a shader depends on, but for the circuits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ShaderForm {
    pub generations: usize,
    pub lane_words: usize,
    /// Of the first generation. It is 0 unless the rule alternates.
    pub parity: usize,
    pub wraps: bool,
    pub uses_subgroups: bool,
}

/// The `phases` are one circuit, or two that take turns.
pub(super) fn source(phases: &[Circuit], form: ShaderForm) -> String {
    let (planes, ShaderForm { generations, lane_words, wraps, .. }) = (phases[0].outputs.len(), form);
    let words = if lane_words == 1 { "u32".into() } else { format!("vec{lane_words}u") };
    let constants = format!(
        "alias Words = {words};\nalias Cells = array<Words, {planes}>;\n\
         const WORDS = {lane_words}u;\nconst WRAPS = {wraps};\nconst SLOTS = {}u;\n",
        generations * planes
    );
    let team =
        if form.uses_subgroups { include_str!("subgroup.wgsl") } else { include_str!("workgroup.wgsl") };
    let fixed = [include_str!("slab.wgsl"), include_str!("lane.wgsl"), team].concat();
    let stages = join(0..phases.len(), "", |phase| stage(&phases[phase], phase));
    [fixed, constants, for_each_word(lane_words), stages, walk_down(form, planes, phases.len())].concat()
}

pub(super) fn demands(circuit: &Circuit) -> Demands {
    let planes = circuit.outputs.len();
    let shifts = circuit
        .nodes()
        .iter()
        .filter(|node| matches!(node, CircuitNode::Input { column: 0 | 2, .. }))
        .count();
    let registers = planes + longest_delays(circuit).iter().sum::<usize>();
    // A plane may also have to be kept within the walls.
    Demands { planes, instructions: circuit.cost() + shifts + planes, registers }
}

fn join<T>(items: impl IntoIterator<Item = T>, separator: &str, text: impl Fn(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(text)).join(separator)
}

/// The functions that have to name each of a lane's `count` words.
fn for_each_word(count: usize) -> String {
    let of = |name: &str, word: usize| if count == 1 { name.into() } else { format!("{name}[{word}]") };
    let all = |text: &dyn Fn(usize) -> String| format!("Words({})", join(0..count, ", ", text));
    let xs = all(&|word| format!("x_of(first + {word})"));
    let masks = all(&|word| format!("mask_of(first + {word})"));
    let read = all(&|word| format!("own[start + {} / 32u]", of("lane.xs", word)));
    let gather = all(&|word| format!("gather(row, plane, {})", of("lane.xs", word)));
    let write = join(0..count, " ", |word| {
        format!("write_word(start + {word}u, {}, {});", of("words", word), of("lane.masks", word))
    });
    let (first, last) = (of("words", 0), of("words", count - 1));
    let before = all(&|word| if word == 0 { "left".into() } else { of("words", word - 1) });
    let after = all(&|word| if word == count - 1 { "right".into() } else { of("words", word + 1) });
    format!(
        "fn xs_from(first: i32) -> Words {{ return {xs}; }}
fn masks_from(first: i32) -> Words {{ return {masks}; }}
fn read_words(lane: Lane, start: u32) -> Words {{ return {read}; }}
fn gather_words(lane: Lane, row: Row, plane: u32) -> Words {{ return {gather}; }}
fn write_words(lane: Lane, start: u32, words: Words) {{ {write} }}
fn offer_ends(slot: u32, words: Words) {{ offer(slot, {first}, {last}); }}
fn words_beside(slot: u32, words: Words) -> vec2u {{ return beside(slot, {first}, {last}); }}
fn shifted_right(words: Words, left: u32) -> Words {{ return (words << Words(1u)) | ({before} >> Words(31u)); }}
fn shifted_left(words: Words, right: u32) -> Words {{ return (words >> Words(1u)) | ({after} << Words(31u)); }}
"
    )
}

/// For each node, the rows for which its value has to be kept.
fn longest_delays(circuit: &Circuit) -> Vec<usize> {
    let mut delays = vec![0; circuit.nodes().len()];
    for wire in circuit.nodes().iter().flat_map(CircuitNode::operands).chain(&circuit.outputs) {
        delays[wire.node()] = delays[wire.node()].max(wire.delay());
    }
    delays
}

fn value(wire: Wire) -> String {
    let (not, node) = (if wire.is_inverted { "~" } else { "" }, wire.node());
    match wire.delay() {
        0 => format!("{not}g{node}"),
        delay => format!("{not}(*stage).g{node}_{delay}"),
    }
}

/// A stage's registers, and the function that takes in its `row` and gives the next generation of the row above that.
fn stage(circuit: &Circuit, phase: usize) -> String {
    let delays = longest_delays(circuit);
    let kept = || (0..delays.len()).flat_map(|node| (1..=delays[node]).rev().map(move |delay| (node, delay)));
    let registers = join(kept(), "", |(node, delay)| format!(" g{node}_{delay}: Words,"));
    let neighbours = join(0..circuit.outputs.len(), "", |plane| {
        format!("    let beside_{plane} = words_beside(slot + {plane}u, (*stage).row[{plane}]);\n")
    });
    let gates = join(circuit.nodes().iter().enumerate(), "", |(index, node)| {
        let formula = match *node {
            CircuitNode::False => "Words()".into(),
            CircuitNode::Input { plane, column: 0 } => {
                format!("shifted_right((*stage).row[{plane}], beside_{plane}.x)")
            }
            CircuitNode::Input { plane, column: 1 } => format!("(*stage).row[{plane}]"),
            CircuitNode::Input { plane, .. } => {
                format!("shifted_left((*stage).row[{plane}], beside_{plane}.y)")
            }
            CircuitNode::Gate(table, operands) => gate::formula(table, &operands.map(value)),
        };
        format!("    let g{index} = {formula};\n")
    });
    let outputs = join(circuit.outputs.iter().copied(), ", ", value);
    let moves = join(kept(), "", |(node, delay)| {
        format!("    (*stage).g{node}_{delay} = {};\n", value(Wire::from_node(node).delayed(delay - 1)))
    });
    format!(
        "struct Stage{phase} {{ row: Cells,{registers} }}
fn advance_{phase}(stage: ptr<function, Stage{phase}>, slot: u32) -> Cells {{
{neighbours}{gates}    let cells = Cells({outputs});
{moves}    return cells;
}}
"
    )
}

/// The lane's loop. A stage works on the row that the one before it gave last time round. So no stage waits for another,
/// and the team has to meet only twice for all of them. With the row of lag that a circuit has, each is two rows behind.
fn walk_down(
    ShaderForm { generations, parity, wraps, .. }: ShaderForm,
    planes: usize,
    phases: usize,
) -> String {
    let (stages, phase) = (0..generations, |stage: usize| (parity + stage) % phases);
    let all_planes = |text: &dyn Fn(usize) -> String| format!("Cells({})", join(0..planes, ", ", text));
    let declarations =
        join(stages.clone(), "", |stage| format!("    var stage_{stage}: Stage{};\n", phase(stage)));
    let read = all_planes(&|plane| format!("read_words(lane, start + start_of(0, {plane}u))"));
    let gather = all_planes(&|plane| format!("gather_words(lane, row, {plane}u)"));
    let offers = join(0..generations * planes, "", |slot| {
        format!("        offer_ends({slot}u, stage_{}.row[{}]);\n", slot / planes, slot % planes)
    });
    let advances = join(stages.clone(), "", |stage| {
        format!(
            "        let row_{} = advance_{}(&stage_{stage}, {}u);\n",
            stage + 1,
            phase(stage),
            stage * planes
        )
    });
    let hand_overs = join(stages, "", |stage| {
        let walls = if wraps { String::new() } else { format!(" & within_walls(lane, y - {})", 2 * stage) };
        format!(
            "        stage_{stage}.row = {};\n",
            all_planes(&|plane| format!("row_{stage}[{plane}]{walls}"))
        )
    });
    let writes = join(0..planes, " ", |plane| {
        format!("write_words(lane, start + start_of(0, {plane}u), row_{generations}[{plane}]);")
    });
    format!(
        "fn walk_down(lane: Lane) {{
{declarations}    for (var time = 0; time < slab.band_rows + 3 * {generations}; time++) {{
        let y = lane.top - {generations} + time;
        var row_0: Cells;
        if reads_directly(lane, y) {{
            let start = start_of(y, 0u) + lane.board_start;
            row_0 = {read};
        }} else {{
            let row = row_at(lane, y);
            row_0 = {gather};
        }}
{offers}        meet();
{advances}        meet();
{hand_overs}        let done = y - 2 * {generations};
        if lane.writes && done >= lane.top && done < slab.rows {{
            let start = start_of(done, 0u) + lane.board_start + u32(lane.first_word);
            {writes}
        }}
    }}
}}
"
    )
}
