//! Large boards against a `Universe`, with threads for the members of a team.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Barrier, Mutex, mpsc};

use super::{LargeBoard, Team};
use crate::analysis::{Search, Symmetry};
use crate::checkpoint::Checkpoint;
use crate::format::{Format, Input, Reader, Writer};
use crate::testing::{FAMILIES, Random};
use crate::{Control, Edges, ErrorKind, Pattern, Rule, Universe};

struct Member<'a> {
    rank: usize,
    table: &'a Mutex<Vec<Vec<u8>>>,
    barrier: &'a Barrier,
    /// By the other member's rank.
    outboxes: Vec<mpsc::Sender<Vec<u8>>>,
    inboxes: Vec<mpsc::Receiver<Vec<u8>>>,
}

impl Team for Member<'_> {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.inboxes.len()
    }

    fn host(&self) -> String {
        "here".into()
    }

    fn gather(&self, bytes: &[u8]) -> io::Result<Vec<Vec<u8>>> {
        self.table.lock().unwrap()[self.rank] = bytes.into();
        self.barrier.wait();
        let all = self.table.lock().unwrap().clone();
        self.barrier.wait();
        Ok(all)
    }

    fn pass(&self, bytes: &mut [u8], to: usize, from: usize) -> io::Result<()> {
        self.outboxes[to].send(bytes.into()).unwrap();
        bytes.copy_from_slice(&self.inboxes[from].recv().unwrap());
        Ok(())
    }
}

/// What each member gives. `work` must not panic on some members only, or the rest would wait for ever.
fn in_a_team<T: Send>(size: usize, work: impl Fn(&dyn Team) -> T + Sync) -> Vec<T> {
    let (table, barrier) = (&Mutex::new(vec![Vec::new(); size]), &Barrier::new(size));
    let mut members = Vec::from_iter((0..size).map(|rank| Member {
        rank,
        table,
        barrier,
        outboxes: Vec::new(),
        inboxes: Vec::new(),
    }));
    for (from, to) in (0..size).flat_map(|from| (0..size).map(move |to| (from, to))) {
        let (outbox, inbox) = mpsc::channel();
        members[from].outboxes.push(outbox);
        members[to].inboxes.push(inbox);
    }
    std::thread::scope(|scope| {
        let work = &work;
        let threads = Vec::from_iter(members.into_iter().map(|member| scope.spawn(move || work(&member))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn advanced(pattern: &Pattern, generations: usize) -> Pattern {
    let mut universe = Universe::new(pattern.clone()).unwrap();
    universe.advance(generations).unwrap();
    universe.into_pattern().unwrap()
}

/// Checks the cells by way of a checkpoint, since no other file of rows can hold every rule.
fn check(start: &Pattern, generations: usize, members: Option<usize>) {
    let (folder, end) = (tempfile::tempdir().unwrap(), start.generation() + generations);
    let path = folder.path().join("saved");
    let work = |team: Option<&dyn Team>| {
        let reader = Reader::new().memory_limit(if team.is_some() { 1 << 30 } else { 1 });
        let mut document = Reader::new().load("block").unwrap().remove(0);
        document.pattern = start.clone();
        let builder = team.into_iter().fold(LargeBoard::builder(), |builder, team| builder.team(team));
        let mut board = builder.build(&reader, document).unwrap();
        let mut checkpoint = Checkpoint::for_large_run(&path, &mut board, &end).unwrap();
        board.advance(generations).unwrap();
        checkpoint.save_large(&board).unwrap();
        board.summary().unwrap()
    };
    let summaries = members.map_or_else(|| vec![work(None)], |size| in_a_team(size, |team| work(Some(team))));
    let (expected, found) =
        (advanced(start, generations), Checkpoint::for_run(&path, start.clone(), &end).unwrap().1);
    assert!(found == expected && *found.generation() == end, "{start:?} by {generations} in {members:?}");
    assert!(
        summaries.iter().all(|summary| (&summary.population, &summary.bbox)
            == (&expected.population(), &expected.bounding_box()))
    );
}

#[test]
fn every_family_is_the_same_in_blocks_on_the_disk() {
    for seed in 0..4 * FAMILIES {
        let mut random = Random::new(seed as u64);
        let (width, height) =
            random.pick(&[(257, 256), (255, 600), (700, 300), (9000, 17), (3, 30_000), (64, 1025)]);
        let (rule, grid) = (random.rule_text(seed), random.grid(1 + seed / FAMILIES % 2, width, height));
        check(&random.pattern(&rule, &grid, 0, 0).unwrap(), random.pick(&[0, 1, 16, 17, 35]), None);
    }
}

#[test]
fn every_family_is_the_same_in_a_team_of_any_size() {
    for seed in 0..8 * FAMILIES {
        let mut random = Random::new(seed as u64);
        let (width, height) = (random.pick(&[1, 63, 130, 2100]), random.pick(&[1, 3, 4, 11, 127, 129, 331]));
        let (rule, grid) = (
            random.rule_text(seed),
            random.grid(1 + seed / FAMILIES % 2, width, height.min(100_000 / width)),
        );
        check(
            &random.pattern(&rule, &grid, 0, 0).unwrap(),
            random.pick(&[0, 1, 32, 33, 70]),
            Some(random.pick(&[1, 2, 3, 5])),
        );
    }
}

#[test]
fn a_literal_b0_soup_is_made_run_and_written_in_parts() {
    for (width, height, edges) in
        [(70_001, 9, Edges::Wrap), (333, 777, Edges::Dead), (1 << 20, 1, Edges::Dead)]
    {
        let (name, reader) =
            (format!("soup:{width}x{height}"), Reader::new().rule("B0136/S0123").soup(5, 0.3));
        let mut whole = reader.load(&name).unwrap().remove(0).pattern;
        whole.bound(edges).unwrap();
        let mut board = LargeBoard::builder()
            .edges(edges)
            .load(&reader.memory_limit(1000), Input::from_string(&name))
            .unwrap()
            .unwrap();
        board.advance(21).unwrap();
        for writer in [Format::Pbm, Format::Npy, Format::Csv].map(Writer::new) {
            let (mut expected, mut found) = (Vec::new(), Vec::new());
            writer.write(&advanced(&whole, 21), &mut expected).unwrap();
            board.write(&writer, &mut found).unwrap();
            assert!(found == expected, "{name} as {writer:?}");
        }
    }
}

#[test]
fn a_stop_in_one_member_stops_all_at_one_generation() {
    let mut start = Pattern::soup(100, 200, 0, 0.5).unwrap();
    start.bound(Edges::Wrap).unwrap();
    let ends = in_a_team(3, |team| {
        let mut board = LargeBoard::builder()
            .edges(Edges::Wrap)
            .team(team)
            .load(&Reader::new(), Input::Soup("100x200"))
            .unwrap()
            .unwrap();
        let flag = AtomicBool::new(false);
        let mut control = Control::new()
            .cancel_flag(&flag)
            .on_progress(|now| flag.store(*now.generation > 100, Ordering::Relaxed));
        let kind = board
            .advance_with(
                1_000_000,
                &mut if team.rank() == 2 { std::mem::take(&mut control) } else { Control::new() },
            )
            .unwrap_err()
            .kind();
        (kind, board.generation().to_u64().unwrap(), board.summary().unwrap().population)
    });
    let generation = ends[0].1;
    assert_eq!(
        ends,
        vec![(ErrorKind::Cancelled, generation, advanced(&start, generation as usize).population()); 3]
    );
}

#[test]
fn a_team_finds_the_totals_of_one_process() {
    let mut alone = Search::new(&Rule::LIFE, Symmetry::C1, "team").unwrap();
    alone.run(150).unwrap();
    let totals = in_a_team(3, |team| {
        let mut search =
            Search::new(&Rule::LIFE, Symmetry::C1, if team.rank() == 0 { "team" } else { "other" }).unwrap();
        for soups in [2, 0, 148] {
            let mut job = crate::analysis::SearchJob::new(&mut search, Some(team)).unwrap();
            job.run(soups, &mut Control::new()).unwrap();
        }
        search.totals().clone()
    });
    assert_eq!(totals, vec![alone.totals().clone(); 3]);
}

/// A member that notes the length of each temporary file in a folder whenever the team meets.
struct Watcher<'a> {
    team: &'a dyn Team,
    folder: &'a std::path::Path,
    lengths: Mutex<Vec<u64>>,
}

impl Team for Watcher<'_> {
    fn rank(&self) -> usize {
        self.team.rank()
    }

    fn size(&self) -> usize {
        self.team.size()
    }

    fn host(&self) -> String {
        self.team.host()
    }

    fn gather(&self, bytes: &[u8]) -> io::Result<Vec<Vec<u8>>> {
        // The leader looks before the meeting, and so before the others can know of a new file.
        if self.rank() == 0 {
            let files = self
                .folder
                .read_dir()?
                .flatten()
                .filter(|file| file.path().to_string_lossy().ends_with("tmp"));
            self.lengths
                .lock()
                .unwrap()
                .extend(files.flat_map(|file| file.metadata()).map(|file| file.len()));
        }
        self.team.gather(bytes)
    }

    fn pass(&self, bytes: &mut [u8], to: usize, from: usize) -> io::Result<()> {
        self.team.pass(bytes, to, from)
    }
}

#[test]
fn a_shared_file_has_its_whole_length_before_the_others_open_it() {
    for name in ["out.pbm", "out.npy", "saved"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        let seen = in_a_team(3, |team| {
            let watcher = Watcher { team, folder: folder.path(), lengths: Mutex::default() };
            let builder = LargeBoard::builder().edges(Edges::Wrap).team(&watcher);
            let mut board = builder.load(&Reader::new(), Input::Soup("101x200")).unwrap().unwrap();
            match Writer::for_path(&path) {
                Ok(writer) => board.save(&writer, &path).unwrap(),
                Err(_) => Checkpoint::for_large_run(&path, &mut board, &9.into())
                    .unwrap()
                    .save_large(&board)
                    .unwrap(),
            }
            watcher.lengths.lock().unwrap().clone()
        });
        let length = path.metadata().unwrap().len();
        assert!(!seen[0].is_empty() && seen[0].iter().all(|&seen| seen == length), "{name}: {seen:?}");
    }
}
