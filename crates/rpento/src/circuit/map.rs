//! The circuit for any table of births and survivals on the 3×3 square, and for the ageing that may follow.

use super::adders::Number;
use super::gate::{A, B, C};
use super::graph::{Circuit, Wire};
use super::logic::Logic;
use super::search::{CircuitSearch, Draft, Goal};
use crate::rule::{CENTRE_INDEX, Map, OFFSETS, planes_for};

/// The size of a decision tree depends much on the order of its questions. These orders of the neighbours are: edges
/// first; corners first; round the ring; by rows; and in opposite pairs, corners or edges first.
const NEIGHBOUR_ORDERS: [[usize; 8]; 6] = [
    [1, 3, 5, 7, 0, 2, 6, 8],
    [0, 2, 6, 8, 1, 3, 5, 7],
    [0, 1, 2, 5, 8, 7, 6, 3],
    [0, 1, 2, 3, 5, 6, 7, 8],
    [0, 8, 2, 6, 1, 7, 3, 5],
    [1, 7, 3, 5, 0, 8, 2, 6],
];

/// What a decision tree asks about, before it comes down to single cells.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstQuestions {
    /// This suits a B/S rule with a few exceptions.
    Count,
    /// This suits an isotropic rule with many.
    CountAndShape,
    Nothing,
}

/// The table that a circuit is wanted for, and the wires that it may read.
struct Problem<'a> {
    map: &'a Map,
    /// A draft whose inputs are the wires below.
    blank: Draft,
    /// The cells of the square, row by row. Those that need not be looked at are [`Wire::FALSE`].
    cells: [Wire; 9],
    /// What the count is the sum of.
    terms: Vec<Number>,
    /// Whether the count and the centre are all that matter.
    is_totalistic: bool,
}

impl Circuit {
    pub(super) fn map_rule(&mut self, map: &Map, states: usize, search: &mut CircuitSearch) -> Vec<Wire> {
        let square = OFFSETS.map(|offset| self.cell(offset, 1, planes_for(states)));
        let alive = square.each_ref().map(|cell| self.equals(cell, 1, states));
        let (ageing_share, centre) = (if states > 2 { 0.2 } else { 0.0 }, &square[CENTRE_INDEX]);
        let ageing = search.with_share(ageing_share, |search| {
            search.improve_for_states(self.basis, states, 1, |part, planes, flags| {
                part.age(planes, flags[0], states)
            })
        });
        let lives = self.lives(map, alive, search);
        self.include(&ageing, &[centre, &[lives][..]].concat())
    }

    /// A wire that has the value of `map`, given those that say which cells of the square are `alive`.
    pub(super) fn lives(&mut self, map: &Map, alive: [Wire; 9], search: &mut CircuitSearch) -> Wire {
        let around = map.neighbourhood();
        let (is_whole_square, is_totalistic) =
            (around.len() == 9, around.len() == 9 && map.as_counts().is_some());
        let truths: [Map; 9] = std::array::from_fn(Map::of_bit);
        // The bits of a square's number run the other way from its cells.
        let truth_of = |cell: usize| truths[8 - cell];

        let (mut wires, mut input_truths) = (Vec::new(), Vec::new());
        let mut add_input = |wire: Wire, truth: Map| {
            wires.push(wire);
            input_truths.push(truth);
            Wire::from_node(wires.len())
        };
        let cells = std::array::from_fn(|cell| {
            let is_needed = cell == CENTRE_INDEX || !is_totalistic && around.contains(&OFFSETS[cell]);
            if is_needed { add_input(alive[cell], truth_of(cell)) } else { Wire::FALSE }
        });
        let terms = if is_whole_square {
            // The three rows share one adder, so their sums count as given.
            Vec::from_iter([0, 3, 6].map(|first| {
                let sum =
                    self.sum(&[first, first + 2, first + 1].map(|cell| Number::of_one_digit(alive[cell])));
                let [a, b, c] = [first, first + 1, first + 2].map(truth_of);
                let digits = vec![
                    add_input(sum.digits[0], a ^ b ^ c),
                    add_input(sum.digits[1], a & b | a & c | b & c),
                ];
                Number { digits, most: 3 }
            }))
        } else {
            let neighbours = NEIGHBOUR_ORDERS[3].iter().map(|&cell| cells[cell]);
            Vec::from_iter(neighbours.filter(|&cell| cell != Wire::FALSE).map(Number::of_one_digit))
        };
        let blank = Draft::new(self.basis, &input_truths, Map::ALL);
        let smallest = Problem { map, blank, cells, terms, is_totalistic }.solve(search);
        self.include(&smallest.part, &wires)[0]
    }
}

impl Problem<'_> {
    /// Grows a tree for each opening, then more of them by chance, and rewires the most promising.
    fn solve(&self, search: &mut CircuitSearch) -> Draft {
        let openings = match self.terms.len() {
            _ if self.is_totalistic => &[FirstQuestions::Count][..],
            _ if self.cells.contains(&Wire::FALSE) => &[FirstQuestions::Count, FirstQuestions::Nothing],
            _ => &[FirstQuestions::Count, FirstQuestions::CountAndShape, FirstQuestions::Nothing],
        };
        let trees =
            openings.iter().map(|&opening| (opening, self.grow(opening, &mut CircuitSearch::new(0.0))));
        let (opening, mut best) =
            trees.min_by_key(|(_, tree)| tree.part.cost()).expect("there is an opening");
        let first_cost = best.part.cost();
        // A small circuit is soon at a dead end, and gains more from fresh starts. A large one needs one long walk.
        let (share, patience) = if first_cost <= 30 { (0.7, 3) } else { (0.3, 0) };
        search.with_share(share, |search| {
            while search.effort_left > 0 {
                let tree = self.grow(opening, search);
                let rewired = search.rewire(tree, patience);
                if rewired.part.cost() < best.part.cost() {
                    best = rewired;
                }
            }
        });
        search.rewire(best, usize::from(u16::MAX))
    }

    /// One decision tree. With no effort to spend, its questions are in the order that is most often the best.
    fn grow(&self, opening: FirstQuestions, search: &mut CircuitSearch) -> Draft {
        let mut draft = self.blank.clone();
        let is_by_chance = search.effort_left > 0;
        let mut groups = vec![vec![self.cells[CENTRE_INDEX]]];
        if opening != FirstQuestions::Nothing {
            groups[0].extend(draft.part.sum(&self.terms).digits);
            groups[0].reverse();
        }
        if opening == FirstQuestions::CountAndShape {
            groups.extend(shape_questions(&mut draft.part, self.cells));
        }
        if is_by_chance {
            groups.iter_mut().for_each(|group| search.random.shuffle(group));
        }
        let order =
            NEIGHBOUR_ORDERS[if is_by_chance { search.random.below(NEIGHBOUR_ORDERS.len()) } else { 0 }];
        groups.push(Vec::from_iter(order.map(|cell| self.cells[cell])));
        draft.part.outputs =
            vec![search.synthesise(&mut draft, Goal::new(*self.map, Map::ALL), &groups.concat())];
        draft.drop_unused_gates();
        search.effort_left -= 10_000;
        draft
    }
}

/// Questions whose answers stay the same when the square is turned or mirrored. With the count of live neighbours they
/// tell all of Hensel's 51 shapes apart. So a tree for an isotropic rule has 102 cases to sort, and not 512.
fn shape_questions(part: &mut Circuit, [nw, n, ne, w, _, e, sw, s, se]: [Wire; 9]) -> [Vec<Wire>; 3] {
    let live_edges = part.sum(&[n, s, e, w].map(Number::of_one_digit)).digits;
    // If two edges are alive, or two corners: are they next to each other?
    let are_side_by_side = vec![part.xor(n, s), part.xor(nw, se)];

    // The rest are the parities of three counts, each taken round the ring of neighbours.
    let mut two_products = |[a, b]: [Wire; 2], [c, d]: [Wire; 2]| {
        let first = part.and(a, b);
        part.gate(A ^ B & C, [first, c, d])
    };
    let halves = [two_products([n, nw], [e, se]), two_products([s, se], [w, nw])];
    let whole_sides = two_products([ne, halves[0]], [sw, halves[1]]);
    let (upper, lower) = (two_products([nw, w], [ne, e]), two_products([se, e], [sw, w]));
    let corners_with_both_edges = two_products([n, upper], [s, lower]);
    let pairs = [
        part.xor(halves[0], halves[1]),
        part.gate(A & (B ^ C), [ne, n, e]),
        part.gate(A & (B ^ C), [sw, s, w]),
    ];
    let edges_beside_corners = part.gate(A ^ B ^ C, pairs);
    [live_edges, are_side_by_side, vec![edges_beside_corners, whole_sides, corners_with_both_edges]]
}
