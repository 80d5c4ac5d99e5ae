//! The table's own source, compiled against loom's atomics and run through every interleaving of two threads.

use loom::sync::Arc;
use loom::sync::atomic::Ordering::Relaxed;
use loom::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

#[allow(clippy::duplicate_mod, dead_code)]
#[path = "table.rs"]
mod table;

struct Memory {
    records: Vec<AtomicU64>,
    slots: Vec<AtomicU32>,
    claimed: AtomicUsize,
}

impl Memory {
    fn table(&self) -> table::Table<'_> {
        table::Table {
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
                let (table, mut stock) = (memory.table(), 0..0);
                let intern = |key: &[u64; 2]| {
                    let number = table.intern(key, table.start_probe(u64::MAX), &mut stock)?;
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
