//! The source of the table and of the memos, compiled against loom's atomics and run through every interleaving of
//! two threads.

use loom::sync::Arc;
use loom::sync::atomic::Ordering::Relaxed;
use memo::{Halt, Memo, MemoState};
use sync::{AtomicU32, AtomicU64, AtomicUsize};

mod sync {
    pub use loom::hint::spin_loop;
    pub use loom::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
    pub use loom::thread::yield_now;
}

#[allow(clippy::duplicate_mod, dead_code)]
#[path = "memo.rs"]
mod memo;
#[allow(clippy::duplicate_mod, dead_code)]
#[path = "table.rs"]
mod table;

struct Memory {
    records: Vec<AtomicU64>,
    slots: Vec<AtomicU32>,
    claimed: AtomicUsize,
}

impl Memory {
    fn table(&self) -> table::NodeTable<'_> {
        table::NodeTable {
            records: &self.records,
            record_words: 2,
            slots: &self.slots,
            number_bits: 3,
            claimed: &self.claimed,
        }
    }
}

/// Each thread interns its keys, all with one hash so that they fight for the same slots.
fn race(capacity: usize, keys: [&'static [[u64; 2]]; 2]) {
    loom::model(move || {
        let memory = Arc::new(Memory {
            records: (0..2 * capacity).map(|_| AtomicU64::new(0)).collect(),
            slots: (0..capacity).map(|_| AtomicU32::new(0)).collect(),
            claimed: AtomicUsize::new(1),
        });
        let threads = keys.map(|keys| {
            let memory = memory.clone();
            loom::thread::spawn(move || {
                let (table, mut reserved) = (memory.table(), 0..0);
                let intern = |key: &[u64; 2]| {
                    let number = table.intern(key, table.start_probe(u64::MAX), &mut reserved)?;
                    assert!(
                        table.record(number).iter().map(|word| word.load(Relaxed)).eq(*key),
                        "a record was seen half made"
                    );
                    Some((*key, number))
                };
                keys.iter().filter_map(intern).collect::<Vec<_>>()
            })
        });
        let found: Vec<_> = threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect();
        assert!(!found.is_empty());
        for (a, b) in found.iter().flat_map(|a| found.iter().map(move |b| (a, b))) {
            assert_eq!(a.0 == b.0, a.1 == b.1, "equal keys must have equal numbers, and no others");
        }
        for number in (0..capacity as u32).filter(|number| found.iter().all(|found| found.1 != *number)) {
            assert!(
                memory.table().record(number).iter().all(|word| word.load(Relaxed) == 0),
                "a lost race left a record"
            );
        }
    });
}

#[test]
fn two_threads_that_make_one_key_get_one_number() {
    race(4, [&[[1, 2]], &[[1, 2]]]);
}

#[test]
fn colliding_keys_made_in_opposite_orders_stay_apart() {
    race(6, [&[[1, 2], [1, 3]], &[[1, 3], [1, 2]]]);
}

#[test]
fn a_full_table_refuses_without_harm() {
    race(2, [&[[1, 2]], &[[3, 4]]]);
}

/// How a thread that has claimed a memo goes on.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Publishes,
    /// It runs out of room or of time.
    Abandons,
    /// It unwinds, and leaves its claim behind.
    Panics,
}

/// One memo, and a record for each thread to put its result in.
struct Node {
    memo: AtomicU64,
    records: [AtomicU64; 2],
    halt: Halt,
}

const TAG: u32 = memo::FIRST_TAG + 1;
const ANSWER: u64 = 42;

/// What the recursion does with one node. Gives what is in the record of its result, if it gets one.
fn resolve(node: &Node, thread: usize, ending: Ending) -> Option<u64> {
    let _halt = node.halt.on_drop();
    let memo = Memo { word: &node.memo, tag: TAG };
    loop {
        match memo.state() {
            MemoState::Known(result) => return Some(node.records[result as usize].load(Relaxed)),
            MemoState::Busy if node.halt.wait(0) => continue,
            MemoState::Busy => return None,
            MemoState::Unknown => memo.claim(),
        }
        match ending {
            Ending::Publishes => {
                node.records[thread].store(ANSWER, Relaxed);
                memo.publish(thread as u32);
                return Some(ANSWER);
            }
            Ending::Abandons => memo.abandon(),
            Ending::Panics => {}
        }
        return None;
    }
}

/// Loom fails any interleaving in which a thread waits for ever.
fn share_a_memo(endings: [Ending; 2]) {
    loom::model(move || {
        let node = Arc::new(Node {
            // A result from an earlier step is there, whose record is not the answer.
            memo: AtomicU64::new(memo::pack(TAG - 1, 0)),
            records: [0, 0].map(AtomicU64::new),
            halt: Halt::default(),
        });
        let threads = [0, 1].map(|thread| {
            let node = node.clone();
            loom::thread::spawn(move || resolve(&node, thread, endings[thread]))
        });
        let results = threads.map(|thread| thread.join().unwrap());
        assert!(
            results.iter().flatten().all(|&value| value == ANSWER),
            "a result was seen before its record"
        );
        let state = Memo { word: &node.memo, tag: TAG }.state();
        if endings == [Ending::Publishes; 2] {
            assert!(matches!(state, MemoState::Known(_)) && results.contains(&Some(ANSWER)));
        } else if !endings.contains(&Ending::Panics) {
            assert!(!matches!(state, MemoState::Busy), "a claim outlived its thread");
        }
    });
}

#[test]
fn a_result_is_seen_only_with_its_record() {
    share_a_memo([Ending::Publishes; 2]);
}

#[test]
fn a_thread_that_pauses_leaves_no_claim() {
    share_a_memo([Ending::Abandons, Ending::Publishes]);
    share_a_memo([Ending::Abandons; 2]);
}

#[test]
fn nobody_waits_for_a_thread_that_has_panicked() {
    share_a_memo([Ending::Panics, Ending::Publishes]);
}
