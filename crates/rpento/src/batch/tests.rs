//! Batches against the definitions, on each instruction set and around each boundary.
#![allow(unsafe_code)]

use super::*;
use crate::array::Element;
use crate::testing::{FAMILIES, Random, plainly};
use crate::{Pattern, reference};

/// A `batch` on each instruction set, both as it would run and as it would for many more generations.
pub(super) fn in_every_way(batch: Batch<'_>) -> impl Iterator<Item = Batch<'_>> {
    let sets = InstructionSet::available().into_iter();
    sets.flat_map(move |instructions| {
        [true, false].map(|may_step_flat| Batch { instructions, may_step_flat, ..batch })
    })
}

/// The `cells` of the boards of a `batch` with one rule, after so many `generations` of its definition.
pub(super) fn by_definition(batch: Batch<'_>, cells: &[u8], generations: usize) -> Vec<u8> {
    let (Batch { width, height, .. }, mut expected) = (batch, vec![0; cells.len()]);
    for (board, expected) in cells.chunks(width * height).zip(expected.chunks_mut(width * height)) {
        let mut pattern = Pattern::from_states(board, width, height, &batch.rules[0]).unwrap();
        pattern.bound(batch.edges).unwrap();
        for ((y, x), state) in plainly(&pattern, generations) {
            expected[y as usize * width + x as usize] = state;
        }
    }
    expected
}

#[test]
fn boards_by_rows_and_by_columns_follow_the_definition_around_each_word_and_vector() {
    let sides = [
        (1, 600),
        (600, 1),
        (2, 290),
        (63, 9),
        (64, 8),
        (65, 9),
        (511, 3),
        (512, 2),
        (513, 3),
        (577, 4),
        (1200, 3),
    ];
    for case in 0..3 * FAMILIES {
        let random = &mut Random::new(case as u64);
        let (rules, count, (width, height)) =
            ([random.rule(case)], random.pick(&[1, 1, 2, 3]), sides[case % sides.len()]);
        let (width, height) =
            if rules[0].range() > 1 { (9, 5) } else { random.pick(&[(width, height), (height, width)]) };
        if rules[0].check_height(height as u64).is_err() {
            continue;
        }
        let batch =
            Batch::new(count, width, height).rules(&rules).edges(random.pick(&[Edges::Dead, Edges::Wrap]));
        let (area, start) = (width * height, random.states(&rules[0], count * width * height));
        let expected = by_definition(batch, &start, 2);
        let by_columns = Vec::from_iter(
            (0..start.len()).map(|at| start[at / area * area + at % height * width + at % area / height]),
        );
        let strides = [area as isize, 1, height as isize];
        // SAFETY: those strides reach each of the cells once.
        let sideways = unsafe {
            ArrayView::from_raw_parts(by_columns.as_ptr(), Element::BYTE, &[count, height, width], &strides)
        };
        let upright = ArrayView::of(&start);
        for (batch, view) in in_every_way(batch).flat_map(|batch| [(batch, &sideways), (batch, &upright)]) {
            let cells = batch.advance_view(view, &[2.into()], &mut Control::new()).unwrap();
            assert!(cells.to_vec().unwrap() == expected, "case {case}: {batch:?}");
        }
    }
}

#[test]
fn threads_make_no_difference_to_a_large_board() {
    let (rules, control) = (["B2-a/S12".parse().unwrap()], &mut Control::new());
    let batch = Batch::new(1, 1501, 1203).edges(Edges::Wrap);
    for batch in [batch, batch.rules(&rules), batch.noise(0.01).update_probability(0.7)] {
        let [mut alone, mut shared] =
            [(); 2].map(|()| Vec::from_iter(batch.soup(&[0.4]).unwrap().into_iter().map(i64::from)));
        Batch { may_step_flat: false, ..batch }.threads(1).advance(&mut alone, 3, control).unwrap();
        batch.threads(3).advance(&mut shared, 3, control).unwrap();
        assert!(alone == shared, "{batch:?}");
    }
}

#[test]
fn each_board_is_held_to_the_states_of_its_own_rule() {
    let (rules, control) = (["/2/3".parse().unwrap(), Rule::LIFE], &mut Control::new());
    let batch = Batch::new(2, 2, 1).rules(&rules);
    let message = batch.advance(&mut [0, 0, 0, 2], 1, control).unwrap_err().to_string();
    assert!(message.starts_with("board 1, row 0, column 1"), "{message}");
    assert!(batch.advance(&mut [false; 4], 1, control).unwrap_err().to_string().contains("3 states"));
    let mut cells = [2, 1, 1, 0];
    batch.advance(&mut cells, 1, control).unwrap();
    assert_eq!(cells, [0, 2, 0, 0]);
}

#[test]
fn boards_that_share_a_rule_of_any_family_follow_its_definition() {
    for case in 0..3 * FAMILIES {
        let random = &mut Random::new(case as u64);
        let (rules, count) = ([random.rule(case)], random.pick(&[2, 9, 127, 129, 256, 257, 513]));
        let (width, height) = (1 + random.below(6), 1 + random.below(6));
        let (edges, generations) = (random.pick(&[Edges::Dead, Edges::Wrap]), random.pick(&[1, 2, 5]));
        let count = if rules[0].range() > 1 { count.min(9) } else { count };
        let start = random.states(&rules[0], count * width * height);
        let batch = Batch::new(count, width, height).rules(&rules).edges(edges);
        let expected = by_definition(batch, &start, generations);
        for batch in in_every_way(batch) {
            let mut cells = start.clone();
            batch.advance(&mut cells, generations, &mut Control::new()).unwrap();
            assert!(cells == expected, "case {case}: {batch:?}");
        }
    }
}

#[test]
fn each_board_follows_the_copy_algorithm_around_every_boundary() {
    let random = &mut Random::new(5);
    for (case, count) in [1, 2, 7, 8, 9, 63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513]
        .into_iter()
        .cycle()
        .take(68)
        .enumerate()
    {
        let (width, height) = if count < 9 {
            (random.pick(&[1, 7, 70, 170]), random.pick(&[3, 170]))
        } else {
            (1 + random.below(7), 1 + random.below(7))
        };
        let (edges, generations) = (random.pick(&[Edges::Dead, Edges::Wrap]), random.pick(&[1, 2, 5]));
        let rules = if case % 3 == 0 {
            vec![Rule::LIFE]
        } else {
            Vec::from_iter((0..count).map(|_| random.counts_rule(true)))
        };
        let mut boards = Vec::from_iter((0..count).map(|_| random.board(width, height)));
        let bytes = |boards: &[Vec<Vec<i32>>]| {
            Vec::from_iter(boards.iter().flatten().flatten().map(|&cell| cell as u8))
        };
        let start = bytes(&boards);
        for (board, rule) in boards.iter_mut().zip(rules.iter().cycle()) {
            (0..generations).for_each(|_| reference::copy::step(board, rule, edges).unwrap());
        }
        for batch in in_every_way(Batch::new(count, width, height).rules(&rules).edges(edges)) {
            let mut cells = start.clone();
            batch.advance(&mut cells, generations, &mut Control::new()).unwrap();
            assert!(cells == bytes(&boards), "case {case}: {batch:?}");
        }
    }
}

/// Boards under one rule of some family, or under a B/S rule each, in numbers around those that fill a vector.
fn some_boards(case: usize, random: &mut Random) -> (Vec<Rule>, [usize; 3], Edges, Vec<u8>) {
    let (width, height) = (1 + random.below(9), 1 + random.below(9));
    let mut count = random.pick(&[1, 3, 64, 127, 129, 257, 513]);
    let rules = match case % 3 {
        0 => vec![random.rule(case / 3)],
        1 => vec![Rule::LIFE],
        _ => Vec::from_iter((0..count).map(|_| random.counts_rule(true))),
    };
    if rules[0].range() > 1 {
        count = count.min(3);
    }
    let cells = random.states(&rules[0], count * width * height);
    (rules, [count, width, height], random.pick(&[Edges::Dead, Edges::Wrap]), cells)
}

#[test]
fn counts_and_ends_are_those_of_the_frames_with_any_noise() {
    const ALL: [crate::Statistic; 3] =
        [crate::Statistic::Deaths, crate::Statistic::Population, crate::Statistic::Births];
    for case in 0..3 * FAMILIES {
        let random = &mut Random::new(case as u64);
        let (rules, [count, width, height], edges, cells) = some_boards(case, random);
        let noise = if rules[0].states() == 2 { random.pick(&[0.0, 0.0, 0.1]) } else { 0.0 };
        let batch = Batch::new(count, width, height).rules(&rules).edges(edges).noise(noise).seed(7);
        let (batch, control) =
            (batch.update_probability(random.pick(&[1.0, 1.0, 0.5, 0.3])), &mut Control::new());
        let (generations, every, size) = (random.below(8), 1 + random.below(3), width * height);
        let (film, frames) = batch.record(&cells, generations, 1, control).unwrap();
        let frame = |board: usize, time: usize| &film[(board * frames + time) * size..][..size];

        let times = Vec::from_iter((0..generations).step_by(every).chain([generations]));
        let expected = ALL.map(|statistic| {
            let count_at = |board: usize, time: usize| {
                let pairs = frame(board, time).iter().zip(frame(board, time.saturating_sub(1)));
                pairs.map(|(&now, &before)| statistic.among((now > 0).into(), (before > 0).into())).sum()
            };
            Vec::<u64>::from_iter(
                (0..count).flat_map(|board| times.iter().map(move |&time| count_at(board, time))),
            )
        });
        let ends = Vec::from_iter((0..count).map(|_| random.below(generations + 1)));
        let at_their_ends =
            Vec::from_iter(ends.iter().enumerate().flat_map(|(board, &end)| frame(board, end).to_vec()));
        for batch in in_every_way(batch) {
            let mut each = cells.clone();
            assert!(
                batch.measure(&cells, generations, every, &ALL, control).unwrap()
                    == (expected.to_vec(), times.len()),
                "case {case}"
            );
            batch
                .advance_each(&mut each, &Vec::from_iter(ends.iter().map(|&end| end.into())), control)
                .unwrap();
            assert!(each == at_their_ends, "case {case}: {batch:?}");
        }
        // One board is not sliced, and has to meet the same tosses all the same.
        let (alone, mut first) = (Batch { count: 1, ..batch.rules(&rules[..1]) }, cells[..size].to_vec());
        alone.advance(&mut first, generations, control).unwrap();
        assert_eq!(first, frame(0, generations), "case {case}");
    }
}

#[test]
fn a_large_board_meets_the_tosses_that_it_would_among_others() {
    let (size, control) = (131 * 70, &mut Control::new());
    let batch = Batch::new(200, 131, 70).update_probability(0.7).noise(0.01).seed(3);
    let mut all = batch.soup(&[0.4]).unwrap();
    let mut few = all[..3 * size].to_vec();
    batch.advance(&mut all, 4, control).unwrap();
    Batch { count: 3, ..batch }.advance(&mut few, 4, control).unwrap();
    assert!(few == all[..3 * size]);
}

#[test]
fn an_empty_board_that_flashes_settles_alone_as_it_does_among_others() {
    let rules = ["B0/S".parse().unwrap()];
    for most in 0..4 {
        let settle = |count| {
            Batch::new(count, 3, 3).rules(&rules).settle(&vec![0; 9 * count], most, &mut Control::new())
        };
        let expected = Some(Repeat { start: 0, period: 2 });
        assert_eq!([settle(1).unwrap()[0], settle(100).unwrap()[0]], [expected; 2], "within {most}");
    }
}

#[test]
fn each_board_settles_when_it_first_has_a_frame_again() {
    let (mut found, mut not_found) = (0, 0);
    for case in 0..3 * FAMILIES {
        let random = &mut Random::new(case as u64);
        let (rules, [count, width, height], edges, cells) = some_boards(case, random);
        let (batch, control) =
            (Batch::new(count, width, height).rules(&rules).edges(edges), &mut Control::new());
        let (most, size) = (random.pick(&[0, 1, 15, 16, 17, 70]), width * height);
        let (film, frames) = batch.record(&cells, most + 2, 1, control).unwrap();
        let first_repeat = |film: &[u8]| {
            let frames = Vec::from_iter(film.chunks(size));
            let (start, end) = (1..frames.len())
                .find_map(|end| Some((frames[..end].iter().position(|one| *one == frames[end])?, end)))?;
            let is_plain = start <= most && end - start <= 2 && frames[start].iter().all(|&cell| cell == 0);
            (end <= most || is_plain).then_some(Repeat { start: start as u64, period: (end - start) as u64 })
        };
        let expected = Vec::from_iter(film.chunks(frames * size).map(first_repeat));
        for instructions in InstructionSet::available() {
            let batch = Batch { instructions, ..batch }.threads(1 + case % 2);
            assert_eq!(
                batch.settle(&cells, most as u64, control).unwrap(),
                expected,
                "case {case} with {instructions:?}"
            );
        }
        found += expected.iter().flatten().count();
        not_found += count - expected.iter().flatten().count();
    }
    assert!(found > 500 && not_found > 500, "{found} {not_found}");
}

#[test]
fn elementary_rows_follow_the_definition() {
    let random = &mut Random::new(1);
    for (case, width) in
        [1, 2, 5, 31, 32, 33, 63, 64, 65, 96, 127, 128, 129, 1000].into_iter().cycle().take(168).enumerate()
    {
        let (count, edges) =
            (random.pick(&[1, 3, 130, 257]).min(9000 / width), random.pick(&[Edges::Dead, Edges::Wrap]));
        let rules =
            Vec::from_iter((0..if case % 3 == 0 { 1 } else { count }).map(|_| random.below(256) as u8));
        let ends = Vec::from_iter(
            (0..if case % 2 == 0 { 1 } else { count }).map(|_| random.pick(&[0, 1, 6, 7, 31, 32, 33, 70])),
        );
        let start = Vec::from_iter((0..count * width).map(|_| random.below(2) as u8));
        let mut expected = start.clone();
        for ((row, rule), &end) in
            expected.chunks_mut(width).zip(rules.iter().cycle()).zip(ends.iter().cycle())
        {
            for _ in 0..end {
                let outside = |cell: u8| if edges == Edges::Wrap { cell } else { 0 };
                let padded = [&[outside(row[width - 1])], &*row, &[outside(row[0])]].concat();
                row.iter_mut()
                    .zip(padded.windows(3))
                    .for_each(|(cell, three)| *cell = rule >> (4 * three[0] + 2 * three[1] + three[2]) & 1);
            }
        }
        for instructions in InstructionSet::available() {
            let (mut rows, mut cells) = (Elementary::new(count, width, &rules).edges(edges), start.clone());
            rows.instructions = instructions;
            rows.advance(
                &mut cells,
                &Vec::from_iter(ends.iter().map(|&end| Int::from(end))),
                &mut Control::new(),
            )
            .unwrap();
            assert!(cells == expected, "case {case} with {instructions:?}");
        }
    }
}
