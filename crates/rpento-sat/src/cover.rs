//! A truth table as an irredundant cover of prime implicants, which is a short way to write it as clauses.
//!
//! A square of cells is a number of nine bits, with the north-west cell in the highest:
//!
//! ```text
//! 8 7 6      NW N NE
//! 5 4 3      W  C  E
//! 2 1 0      SW S SE
//! ```

/// The next state of the centre for each of the 512 squares.
pub type Table = [bool; 512];

/// "If the cells of `mask` are as in `square`, the next state is `next`", whatever the other cells are.
#[derive(Clone, Copy)]
pub(crate) struct Implicant {
    pub mask: usize,
    pub square: usize,
    pub next: bool,
}

/// Every number whose bits are among those of `mask`, from the highest down.
fn subsets(mask: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(mask), move |&subset| Some(subset.checked_sub(1)? & mask))
}

/// Implicants that together decide every square whose live cells are among the `possible` ones. Life takes 190.
pub(crate) fn cover(table: &Table, possible: usize) -> Vec<Implicant> {
    let squares_of =
        |Implicant { mask, square, .. }| subsets(possible & !mask).map(move |others| square & mask | others);
    let (mut implicants, mut times_covered) = (Vec::new(), [0; 512]);
    for square in subsets(possible) {
        if times_covered[square] > 0 {
            continue;
        }
        // An implicant is *prime* once no cell can be left out of it.
        let mut implicant = Implicant { mask: possible, square, next: table[square] };
        for bit in 0..9 {
            let wider = Implicant { mask: implicant.mask & !(1 << bit), ..implicant };
            if squares_of(wider).all(|other| table[other] == wider.next) {
                implicant = wider;
            }
        }
        squares_of(implicant).for_each(|other| times_covered[other] += 1);
        implicants.push(implicant);
    }
    // Later ones may have made an earlier one redundant.
    implicants.retain(|&implicant| {
        let is_needed = squares_of(implicant).any(|square| times_covered[square] == 1);
        if !is_needed {
            squares_of(implicant).for_each(|square| times_covered[square] -= 1);
        }
        is_needed
    });
    implicants
}
