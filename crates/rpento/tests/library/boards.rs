//! One step of a matrix, by every route.

use std::collections::HashSet;

use proptest::prelude::*;
use rpento::reference::{copy, plus_two, set, sign};
use rpento::{Edges, Engine, ErrorKind, Pattern, Result, Rule, Universe, matrix, step_in_place};

type Step = fn(&mut [Vec<i32>], &Rule, Edges) -> Result<()>;
const STEPS: [Step; 4] = [copy::step, sign::step, plus_two::step, matrix::step_rows];

#[test]
fn the_example_boards() {
    let examples = [
        (
            vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]],
            vec![vec![0, 0, 0], vec![1, 0, 1], vec![0, 1, 1], vec![0, 1, 0]],
        ),
        (vec![vec![1, 1], vec![1, 0]], vec![vec![1, 1], vec![1, 1]]),
        (vec![vec![1]], vec![vec![0]]),
        (vec![vec![0]], vec![vec![0]]),
        (vec![], vec![]),
        (vec![vec![], vec![]], vec![vec![], vec![]]),
    ];
    for (before, expected) in examples {
        for step in STEPS {
            let mut board = before.clone();
            step(&mut board, &Rule::LIFE, Edges::Dead).unwrap();
            assert_eq!(board, expected);
        }
    }
}

#[test]
fn the_simplified_game_needs_two_neighbours_and_b0_is_literal() {
    for (rule, expected) in [("simplified", [[0, 1, 0], [1, 0, 0]]), ("B01/S", [[0, 0, 1], [0, 0, 1]])] {
        for step in STEPS {
            let mut board = vec![vec![1, 0, 0], vec![0, 1, 0]];
            step(&mut board, &rule.parse().unwrap(), Edges::Dead).unwrap();
            assert_eq!(board, expected, "{rule}");
        }
    }
    let mut empty = [[false; 2]; 2];
    matrix::step_rows(&mut empty, &"B0/S".parse().unwrap(), Edges::Dead).unwrap();
    assert_eq!(empty, [[true; 2]; 2]);
    assert_eq!(
        set::step(&HashSet::new(), &"B0/S".parse().unwrap()).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn a_bad_board_is_named_and_untouched() {
    let cases = [
        (vec![vec![1, 1, 1], vec![1, 1]], (1, 2)),
        (vec![vec![1, 1], vec![1, 0], vec![1, 1, 0]], (2, 2)),
        (vec![vec![1, 1, 1], vec![0, 0, 2]], (1, 2)),
        (vec![vec![1, 1, 1], vec![-1, 0, 0]], (1, 0)),
        (vec![vec![1, 256, 1]], (0, 1)),
    ];
    for (bad, place) in cases {
        for step in STEPS {
            let mut board = bad.clone();
            let error = step(&mut board, &Rule::LIFE, Edges::Dead).unwrap_err();
            assert_eq!((error.cell(), &board), (Some(place), &bad));
            assert!(error.to_string().starts_with(&format!("row {}, column {}", place.0, place.1)));
        }
    }
    let flat = |width, height, stride| {
        matrix::step_flat(&mut [1u8; 10], width, height, stride, &Rule::LIFE, Edges::Dead)
    };
    assert_eq!(flat(3, 3, 4).unwrap_err().cell(), Some((2, 2)));
    assert!(flat(3, 2, 2).is_err() && flat(1, usize::MAX, usize::MAX).is_err() && flat(0, 9, 0).is_ok());
}

fn boards() -> impl Strategy<Value = Vec<Vec<i32>>> {
    (1..70usize, 1..12usize)
        .prop_flat_map(|(width, height)| prop::collection::vec(prop::collection::vec(0..2, width), height))
}

fn as_flat<T: matrix::Cell>(board: &[Vec<i32>], gap: T, convert: fn(i32) -> T) -> Vec<T> {
    board.iter().flat_map(|row| row.iter().map(|&cell| convert(cell)).chain([gap; 3])).collect()
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn every_route_gives_the_same_board(start in boards(), rule in "B0?1?2?3?4?5?6?7?8?/S0?1?2?3?4?5?6?7?8?", wraps: bool) {
        let (rule, edges): (Rule, _) = (rule.parse()?, if wraps { Edges::Wrap } else { Edges::Dead });
        let mut expected = start.clone();
        copy::step(&mut expected, &rule, edges)?;
        for step in STEPS {
            let mut board = start.clone();
            step(&mut board, &rule, edges)?;
            prop_assert_eq!(&board, &expected);
        }

        let (width, height) = (start[0].len(), start.len());
        macro_rules! check_flat {
            ($gap:expr, $convert:expr) => {
                let mut cells = as_flat(&start, $gap, $convert);
                matrix::step_flat(&mut cells, width, height, width + 3, &rule, edges)?;
                prop_assert_eq!(cells, as_flat(&expected, $gap, $convert));
            };
        }
        check_flat!(true, |cell| cell == 1);
        check_flat!(9u8, |cell| cell as u8);
        check_flat!(-9i16, |cell| cell as i16);
        check_flat!(u64::MAX, |cell| cell as u64);

        let mut pattern = Pattern::from_rows(&start)?;
        pattern.set_rule(rule).and_then(|()| pattern.bound(edges))?;
        for engine in [Engine::Auto, Engine::Copy, Engine::Sign, Engine::PlusTwo] {
            let mut universe = Universe::builder().engine(engine).build(pattern.clone())?;
            universe.advance(1)?;
            prop_assert_eq!(crate::cells(&universe.into_pattern()?), crate::cells(&Pattern::from_rows(&expected)?));
        }
    }

    #[test]
    fn the_set_is_a_board_with_room_around_it(start in boards()) {
        let margin = vec![0; start[0].len() + 2];
        let framed = start.iter().map(|row| [&[0][..], row, &[0]].concat());
        let mut board: Vec<_> = [margin.clone()].into_iter().chain(framed).chain([margin]).collect();
        let live = |board: &[Vec<i32>]| -> HashSet<_> {
            crate::cells(&Pattern::from_rows(board).unwrap()).into_iter().map(|(x, y, _)| (x, y)).collect()
        };
        let next = set::step(&live(&board), &Rule::LIFE)?;
        step_in_place(&mut board)?;
        prop_assert_eq!(next, live(&board));
    }
}
