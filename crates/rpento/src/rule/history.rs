//! History and Super rules, as Golly defines them.
//!
//! Odd states are alive, and a two-state rule decides birth and survival. The states beyond 0 and 1 mark cells
//! and record where life has been. State 6 is a boundary that kills what touches it.

use super::map::{Map, OFFSETS};

pub(super) fn next_state(base: &Map, at: impl Fn(i32, i32) -> u8) -> u8 {
    let cell = at(0, 0);
    let neighbours = OFFSETS.iter().filter(|&&offset| offset != (0, 0)).map(|&(dx, dy)| at(dx, dy));
    let beside = |state: u8| neighbours.clone().any(|neighbour| neighbour == state);
    let lives = base.get(Map::square(|dx, dy| at(dx, dy) % 2 == 1));
    let mut parents: Vec<u8> = neighbours.clone().filter(|state| state % 2 == 1).collect();
    parents.sort_unstable();
    parents.dedup();

    match cell {
        6 => 6,
        7 | 8 | 13.. if beside(6) => 0,
        _ if cell % 2 == 1 => match cell {
            _ if lives && !beside(6) => cell,
            3 | 5 => 4,
            13.. => 0,
            _ => cell + 1,
        },
        4 | 8 if lives => cell - 1,
        _ if lives => match parents[..] {
            [state @ 9..=25] | [3, state @ 13..=25] | [7, state @ (9 | 11)] => state,
            _ if parents.last() >= Some(&13) && parents.iter().all(|&state| state == 7 || state >= 13) => 13,
            _ => 1,
        },
        14 => 0,
        16 if !parents.is_empty() || beside(14) => 14,
        24 if !parents.is_empty() || beside(14) || beside(18) => 18,
        18 if beside(22) => 22,
        20 if beside(18) => 18,
        22 if beside(20) => 20,
        _ => cell,
    }
}
