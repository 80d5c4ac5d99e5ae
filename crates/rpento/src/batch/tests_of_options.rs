//! Fixed cells, solids, the measures of each cell and each state, and noise for each board, against their definitions.

use super::tests::{by_definition, in_every_way};
use super::*;
use crate::kernel::FlatRule;
use crate::testing::{FAMILIES, Random};
use crate::{CellStatistic, Statistic};

/// Holds each call on a `batch` to the `frames` that it should go through.
fn check_against(batch: Batch<'_>, frames: &[Vec<u8>]) {
    let (start, last, area) = (ArrayView::of(&frames[0]), frames.len() - 1, batch.width * batch.height);
    let share = |counts: fn(u8, u8) -> bool| {
        let count =
            |cell: usize| frames.windows(2).filter(|pair| counts(pair[0][cell], pair[1][cell])).count();
        Vec::from_iter((0..start.len()).map(|cell| count(cell) as f64 / last as f64))
    };
    let shares = [share(|_, now| now != 0), share(|before, now| now != before)];
    let states = Vec::from_iter(0..batch.states().min(4) as u8);
    let series = Vec::from_iter(states.iter().map(|&state| {
        let boards =
            (0..batch.count).flat_map(|board| frames.iter().map(move |frame| &frame[board * area..][..area]));
        Vec::from_iter(boards.map(|cells| cells.iter().filter(|&&cell| cell == state).count() as u64))
    }));
    for batch in in_every_way(batch) {
        let control = &mut Control::new();
        assert!(
            batch.advance_view(&start, &[last.into()], control).unwrap().to_vec().unwrap() == frames[last],
            "{batch:?}"
        );
        let wanted = [CellStatistic::Mean, CellStatistic::Activity];
        assert!(batch.measure_cells(&start, last.into(), &wanted, control).unwrap() == shares, "{batch:?}");
        let wanted = Vec::from_iter(states.iter().map(|&state| Statistic::State(state)));
        assert!(batch.measure(&frames[0], last, 1, &wanted, control).unwrap().0 == series, "{batch:?}");

        for (board, repeat) in
            batch.settle_view(&start, last as u64, control).unwrap().into_iter().enumerate()
        {
            let at = |time: usize| &frames[time][board * area..][..area];
            let first = (1..=last).find_map(|end| Some(((0..end).find(|&time| at(time) == at(end))?, end)));
            // A board that has only just been empty is known to repeat, too.
            if first.is_some()
                || [last - 1, last].into_iter().all(|time| at(time).iter().any(|&cell| cell != 0))
            {
                let found =
                    repeat.map(|repeat| (repeat.start as usize, (repeat.start + repeat.period) as usize));
                assert_eq!(found, first, "board {board} of {batch:?}");
            }
        }
    }
}

#[test]
fn fixed_cells_keep_their_states_under_every_family_of_rules() {
    for case in 0..FAMILIES {
        let random = &mut Random::new(case as u64);
        let rules = [random.rule(case)];
        // A rule with no circuit has a universe for each board, and each of those takes long to make ready.
        let is_quick = FlatRule::new(&rules[0], Edges::Dead, false, InstructionSet::detect()).is_some();
        let shapes = [(1, 65, 9), (70, 4, 3), (2, 3, 171), (1, 4, 4), (515, 2, 3)];
        let (count, width, height) = if is_quick { shapes[case % shapes.len()] } else { (1, 5, 4) };
        let mask =
            Vec::from_iter((0..random.pick(&[1, count]) * width * height).map(|_| random.below(4) == 0));
        let view = ArrayView::of(&mask);
        let batch =
            Batch::new(count, width, height).rules(&rules).edges(random.pick(&[Edges::Dead, Edges::Wrap]));
        let mut frames = vec![random.states(&rules[0], count * width * height)];
        for time in 0..1 + random.below(9) {
            let mut next = by_definition(batch, &frames[time], 1);
            (0..next.len())
                .filter(|cell| mask[cell % mask.len()])
                .for_each(|cell| next[cell] = frames[0][cell]);
            frames.push(next);
        }
        check_against(batch.fixed(&view), &frames);
    }
}

#[test]
fn solids_follow_the_definition_around_each_word_and_vector() {
    let all_sides = [
        [1, 1, 1],
        [2, 2, 2],
        [3, 1, 5],
        [1, 70, 3],
        [8, 8, 9],
        [65, 3, 3],
        [5, 4, 30],
        [513, 2, 2],
        [35, 33, 3],
    ];
    for (case, sides @ [width, height, depth]) in all_sides.into_iter().cycle().take(18).enumerate() {
        let (random, edges) = (&mut Random::new(case as u64), [Edges::Dead, Edges::Wrap][case % 2]);
        let [birth, survival] = [(); 2].map(|()| {
            String::from_iter((0..27).filter(|_| random.below(2) == 0).map(|count| format!("{count},")))
        });
        let (rule, count) = (format!("B{birth}/S{survival}").parse::<SolidRule>().unwrap(), 1 + case % 3);
        let volume = width * height * depth;
        let near = |place: usize, offset: usize, side: usize| match edges {
            Edges::Dead => (place + offset).checked_sub(1).filter(|&place| place < side),
            Edges::Wrap => Some((place + offset + side - 1) % side),
        };
        // The density rises along the cells, so that every count occurs.
        let cells = (0..count * volume).map(|cell| u8::from(random.below(count * volume) <= cell * 9 / 8));
        let mut frames = vec![Vec::from_iter(cells)];
        for time in 0..4 {
            let next = |cell: usize| {
                let at = |offset: usize| {
                    let x = near(cell % width, offset % 3, width)?;
                    let y = near(cell / width % height, offset / 3 % 3, height)?;
                    let z = near(cell / width / height % depth, offset / 9, depth)?;
                    Some(u32::from(frames[time][cell / volume * volume + (z * height + y) * width + x]))
                };
                rule.lives(
                    frames[time][cell] == 1,
                    (0..27).filter(|&offset| offset != 13).filter_map(at).sum(),
                )
            };
            frames.push((0..count * volume).map(|cell| next(cell).into()).collect());
        }
        check_against(Batch::solid(count, sides, rule).edges(edges), &frames);
    }
}

#[test]
fn a_board_meets_the_tosses_that_it_would_if_all_had_its_chances() {
    let (chances, control) = ([0.0, 1.0, 0.5, 0.013, 0.3], &mut Control::new());
    let each = Vec::from_iter(chances.into_iter().cycle().take(600));
    let batch = Batch::new(600, 9, 8).seed(5);
    let start = batch.soup(&[0.4]).unwrap();
    let mut after = |batch: Batch<'_>| {
        batch.advance_view(&ArrayView::of(&start), &[3.into()], control).unwrap().to_vec().unwrap()
    };
    let alike = chances.map(|chance| after(batch.noise(chance).update_probability(chance)));
    let expected = Vec::from_iter((0..start.len()).map(|cell| alike[cell / 72 % 5][cell]));
    for batch in in_every_way(batch.noises(&each).update_probabilities(&each)) {
        assert!(after(batch) == expected, "{batch:?}");
    }
}
