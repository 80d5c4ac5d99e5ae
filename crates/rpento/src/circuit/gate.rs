//! Gates of up to three inputs, and which of them a processor has as one instruction.

use std::sync::LazyLock;

/// What a gate does, as a truth table. Bit `a + 2b + 4c` is its result for the operands `a`, `b` and `c`:
///
/// ```text
/// bit       7 6 5 4 3 2 1 0
/// a         1 0 1 0 1 0 1 0
/// b         1 1 0 0 1 1 0 0
/// c         1 1 1 1 0 0 0 0
/// a & b     1 0 0 0 1 0 0 0
/// ```
///
/// So the table of any formula is that formula applied to [`A`], [`B`] and [`C`].
pub(crate) type TruthTable = u8;

pub(crate) const A: TruthTable = 0xaa;
pub(crate) const B: TruthTable = 0xcc;
pub(crate) const C: TruthTable = 0xf0;
pub(crate) const OPERANDS: [TruthTable; 3] = [A, B, C];

// The five even tables of two inputs. Every processor has an instruction for each.
pub(crate) const AND: TruthTable = A & B;
pub(crate) const OR: TruthTable = A | B;
pub(crate) const XOR: TruthTable = A ^ B;
pub(crate) const A_NOT_B: TruthTable = A & !B;
pub(crate) const B_NOT_A: TruthTable = B & !A;

/// `if a { b } else { c }`, which is also called a multiplexer.
pub(crate) const SELECT: TruthTable = A & B | !A & C;

/// The six orders of three operands.
pub(crate) const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// The results of a gate for 64 cases at once.
#[inline(always)]
pub(crate) fn apply(table: TruthTable, [a, b, c]: [u64; 3]) -> u64 {
    let entry = |bit: u8| u64::from(table >> bit & 1).wrapping_neg();
    let select = |condition: u64, then: u64, otherwise: u64| otherwise ^ (condition & (then ^ otherwise));
    let by_a = |bit: u8| select(a, entry(bit + 1), entry(bit));
    select(c, select(b, by_a(6), by_a(4)), select(b, by_a(2), by_a(0)))
}

/// The table of a gate whose operands are themselves given as tables.
#[inline(always)]
pub(crate) fn compose(table: TruthTable, [a, b, c]: [TruthTable; 3]) -> TruthTable {
    apply(table, [a.into(), b.into(), c.into()]) as TruthTable
}

/// The table of the same gate when its operands are given in another `order`: the new operand `i` is the old
/// operand `order[i]`.
pub(crate) fn reordered(table: TruthTable, order: [usize; 3]) -> TruthTable {
    let mut operands = [0; 3];
    for (new, old) in order.into_iter().enumerate() {
        operands[old] = OPERANDS[new];
    }
    compose(table, operands)
}

/// Whether the operand with this number ever changes the result.
pub(crate) fn depends_on(table: TruthTable, operand: usize) -> bool {
    (table ^ table >> (1 << operand)) & !OPERANDS[operand] != 0
}

/// A gate with an even `table`, as an expression of C or WGSL. A compiler for a processor that has the whole gate as one
/// instruction puts it together again.
#[cfg(feature = "gpu")]
pub(crate) fn formula(table: TruthTable, operands: &[String; 3]) -> String {
    let joined = |top: TruthTable, a: &str, b: &str| match top {
        AND => format!("({a} & {b})"),
        OR => format!("({a} | {b})"),
        XOR => format!("({a} ^ {b})"),
        A_NOT_B => format!("({a} & ~{b})"),
        _ => format!("({b} & ~{a})"),
    };
    // Compilers know a select only when it is written in this way.
    if (0..3).all(|operand| depends_on(table, operand))
        && let Some(select) = as_select(table)
    {
        let [condition, then, otherwise] =
            [select.condition, select.then, select.otherwise].map(|index| &operands[index]);
        let not = if select.inverts_then { "~" } else { "" };
        return format!("(({condition} & {not}{then}) | (~{condition} & {otherwise}))");
    }
    if let Some((top, [left, right])) = Basis::TwoInputs.recipes()[usize::from(table)].parts {
        return joined(top, &formula(left, operands), &formula(right, operands));
    }
    match Vec::from_iter((0..3).filter(|&operand| depends_on(table, operand)))[..] {
        [only] => operands[only].clone(),
        [a, b] => joined(reordered(table, [a, b, 3 - a - b]), &operands[a], &operands[b]),
        _ => unreachable!("a gate with no parts has one input or two"),
    }
}

/// The gates that a circuit may be made of. It is all that a circuit knows of the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// AND, OR, XOR and AND-NOT, as in AVX2.
    TwoInputs,
    /// Those and [`SELECT`], as in NEON.
    WithSelect,
    /// Every gate of three inputs, as in AVX-512.
    ThreeInputs,
}

/// The cheapest way to make some gate in a basis.
#[derive(Clone, Copy)]
pub(super) struct GateRecipe {
    /// In gates of the basis. To invert a wire is free, as the gates that read it can allow for that.
    pub cost: u8,
    /// Unless the basis has the gate itself: a gate of two inputs, and the tables of what goes into it.
    pub parts: Option<(TruthTable, [TruthTable; 2])>,
}

impl Basis {
    pub const ALL: [Self; 3] = [Self::TwoInputs, Self::WithSelect, Self::ThreeInputs];

    pub fn cost_of_a_select(self) -> usize {
        if self == Self::TwoInputs { 3 } else { 1 }
    }

    pub fn cost_of_an_adder(self) -> usize {
        if self == Self::ThreeInputs { 2 } else { 2 + self.cost_of_a_select() }
    }

    pub(super) fn recipes(self) -> &'static [GateRecipe; 256] {
        static TWO_INPUTS: LazyLock<[GateRecipe; 256]> = LazyLock::new(|| Basis::TwoInputs.find_recipes());
        static WITH_SELECT: LazyLock<[GateRecipe; 256]> = LazyLock::new(|| Basis::WithSelect.find_recipes());
        static THREE_INPUTS: LazyLock<[GateRecipe; 256]> =
            LazyLock::new(|| Basis::ThreeInputs.find_recipes());
        match self {
            Self::TwoInputs => &TWO_INPUTS,
            Self::WithSelect => &WITH_SELECT,
            Self::ThreeInputs => &THREE_INPUTS,
        }
    }

    /// What the gate costs, if it need not be put together from others.
    fn own_cost(self, table: TruthTable) -> Option<u8> {
        let inputs = (0..3).filter(|&operand| depends_on(table, operand)).count() as u8;
        match self {
            _ if inputs < 3 => Some(inputs / 2),
            Self::TwoInputs => None,
            Self::WithSelect => as_select(table).map(|select| 1 + u8::from(select.inverts_then)),
            Self::ThreeInputs => Some(1),
        }
    }

    /// A breadth-first search: each round joins two tables that are already known, for one more gate.
    ///
    /// It covers the even tables, which give 0 when all the operands are 0. An odd one is the inverse of one of those.
    fn find_recipes(self) -> [GateRecipe; 256] {
        let mut recipes = [None; 256];
        let mut by_cost: [Vec<TruthTable>; 5] = Default::default();
        for table in (0..=TruthTable::MAX).step_by(2) {
            if let Some(cost) = self.own_cost(table) {
                recipes[usize::from(table)] = Some(GateRecipe { cost, parts: None });
                by_cost[usize::from(cost)].push(table);
            }
        }
        for cost in 2..by_cost.len() {
            let (cheaper, found) = by_cost.split_at_mut(cost);
            for (lefts, rights) in cheaper.iter().zip(cheaper.iter().rev()).take(cost.div_ceil(2)) {
                for (&a, &b) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right))) {
                    for (top, table) in
                        [(XOR, a ^ b), (AND, a & b), (OR, a | b), (A_NOT_B, a & !b), (B_NOT_A, b & !a)]
                    {
                        recipes[usize::from(table)].get_or_insert_with(|| {
                            found[0].push(table);
                            GateRecipe { cost: cost as u8, parts: Some((top, [a, b])) }
                        });
                    }
                }
            }
        }
        std::array::from_fn(|table| {
            recipes[if table % 2 == 0 { table } else { 255 - table }].expect("four gates make any table")
        })
    }
}

/// A gate seen as `if condition { then } else { otherwise }`. Each field is the number of an operand.
#[derive(Clone, Copy)]
pub(crate) struct Select {
    pub condition: usize,
    pub then: usize,
    pub otherwise: usize,
    /// Whether it gives `!then` in the place of `then`.
    pub inverts_then: bool,
}

/// The same operand may have several roles, and the third operand of a two-input gate is always 0. So every even
/// table of two inputs is a select too: `a & b` is `if a { b } else { 0 }`, and `a ^ b` is `if a { !b } else { b }`.
pub(crate) fn as_select(table: TruthTable) -> Option<Select> {
    let operands = if depends_on(table, 2) { OPERANDS } else { [A, B, 0] };
    let equals_where = |mask: TruthTable, wanted: TruthTable| {
        operands.iter().position(|operand| (operand ^ wanted) & mask == 0)
    };
    (0..3).find_map(|condition| {
        let otherwise = equals_where(!operands[condition], table)?;
        let as_it_is = equals_where(operands[condition], table);
        let then = as_it_is.or(equals_where(operands[condition], !table))?;
        Some(Select { condition, then, otherwise, inverts_then: as_it_is.is_none() })
    })
}
