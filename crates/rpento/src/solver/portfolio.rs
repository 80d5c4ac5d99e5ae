//! Sharing the threads among some problems, and among several ways of solving each.
//!
//! The time that a search takes has a heavy tail: a small change in how it starts can make it fifty times longer or shorter.
//! So threads that work on one problem each try another way, and the first to finish stops the rest. That is a *portfolio*,
//! and each of them is a *member*. While there are more problems than threads, each problem is tried for a while, and if
//! that fails, again later for four times as long. So no hard one holds up the easy ones.
//!
//! The caller's own thread only watches the limits and reports progress.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::member::{Member, Resources};
use crate::basics::random::random;
use crate::basics::{Error, Result};
use crate::driver::{Control, Stop};
use crate::sys::Threads;

/// How often the limits are looked at.
const INTERVAL: Duration = Duration::from_millis(5);

/// How long the caller waits for the threads to end, once they have been told to.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// The process may grow by this much that is not counted, for code that is paged in and for the stacks of threads.
const ALLOWANCE: usize = 8 << 20;

/// The turns of the first attempt at one of many problems.
const FIRST_TURNS: u32 = 1;

pub(super) trait Problem: Send + Sync + 'static {
    /// The memory that one member needs.
    fn bytes(&self) -> usize;

    /// Works until the problem is settled, and says whether it is. It gives up after the member's turns.
    fn attempt(&self, member: &Member<'_>) -> Result<bool>;
}

/// What a thread is to do next. The least comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    member: usize,
    /// In proportion to the time that its turns take.
    cost: usize,
    turns: u32,
    problem: usize,
}

/// It is shared with its threads. They may outlive a call that is stopped, since a solver of gigabytes takes
/// seconds to free.
pub(super) struct Portfolio<P> {
    pub problems: Vec<P>,
    resources: Resources,
    threads: usize,
    tickets: Mutex<BinaryHeap<Reverse<Ticket>>>,
    is_settled: Vec<AtomicBool>,
    open: AtomicUsize,
    is_over: AtomicBool,
    steps: AtomicU64,
}

impl<P: Problem> Portfolio<P> {
    pub fn new(problems: Vec<P>, resources: Resources) -> Arc<Self> {
        // Half of the memory is left for the clauses that are learnt.
        let room = resources.memory() / 2 / problems.iter().map(P::bytes).max().unwrap_or(0).max(1);
        let ticket = |problem: usize| {
            Reverse(Ticket { member: 0, cost: problems[problem].bytes(), turns: FIRST_TURNS, problem })
        };
        Arc::new(Self {
            resources,
            threads: Threads::new(resources.threads).count().min(room).max(1),
            tickets: Mutex::new((0..problems.len()).map(ticket).collect()),
            is_settled: problems.iter().map(|_| AtomicBool::new(false)).collect(),
            open: problems.len().into(),
            is_over: false.into(),
            steps: 0.into(),
            problems,
        })
    }

    /// Once this is true, the problem holds its final answer.
    pub fn is_settled(&self, problem: usize) -> bool {
        self.is_settled[problem].load(SeqCst)
    }

    /// Works until all the problems are settled. It calls `look(steps so far, problems still open)` now and then, and once
    /// at the end, and that can end it sooner.
    pub fn run(
        self: &Arc<Self>,
        stop: Stop<'_>,
        look: impl FnMut(u64, usize) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        stop.check()?;
        let (sender, news) = mpsc::channel();
        let at_first = resident_bytes();
        for count in 0..self.threads {
            let (portfolio, sender) = (self.clone(), sender.clone());
            match std::thread::Builder::new().spawn(move || portfolio.work(&sender)) {
                Err(error) if count == 0 => return Err(error.into()),
                // One thread is enough, if the system will give no more.
                _ => {}
            }
        }
        drop(sender);
        let outcome = self.watch(&news, at_first, stop, look);
        self.is_over.store(true, SeqCst);
        // The channel closes when the last thread ends.
        while news.recv_timeout(LONGEST_WAIT).is_ok() {}
        outcome
    }

    fn watch(
        &self,
        news: &mpsc::Receiver<Result<()>>,
        bytes_at_first: usize,
        stop: Stop<'_>,
        mut look: impl FnMut(u64, usize) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        loop {
            let message = news.recv_timeout(INTERVAL);
            let open = self.open.load(SeqCst);
            if look(self.steps.load(SeqCst), open)?.is_break() || open == 0 {
                return Ok(());
            }
            match message {
                Ok(outcome) => outcome?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => panic!("the solver's threads have panicked"),
            }
            stop.check()?;
            // To collect garbage the solver copies its clauses, which takes up to half as much again for a moment.
            if resident_bytes().saturating_sub(bytes_at_first) > self.resources.memory() / 3 * 2 + ALLOWANCE {
                return Err(Error::over_memory("the solver's work", self.resources.memory()));
            }
        }
    }

    fn work(&self, news: &mpsc::Sender<Result<()>>) {
        while !self.is_over.load(SeqCst) && self.open.load(SeqCst) > 0 {
            let Some((ticket, turns, is_alone)) = self.take_a_ticket() else {
                // The last problems are having short attempts. If those fail, they can be joined.
                std::thread::sleep(Duration::from_millis(1));
                continue;
            };
            let is_settled = &self.is_settled[ticket.problem];
            let is_needless = || self.is_over.load(SeqCst) || is_settled.load(SeqCst);
            let member = Member {
                number: ticket.member,
                is_alone,
                turns,
                seed: random(self.resources.seed, (ticket.member as u64) << 32 | u64::from(ticket.turns)),
                memory: self.resources.memory() / self.threads,
                stop: Control::new().cancel_when(&is_needless).stop(),
                steps: &self.steps,
            };
            match self.problems[ticket.problem].attempt(&member) {
                Ok(true) if !is_settled.swap(true, SeqCst) => {
                    self.open.fetch_sub(1, SeqCst);
                    _ = news.send(Ok(()));
                }
                Ok(false) => self.tickets().push(Reverse(Ticket {
                    cost: ticket.cost.saturating_mul(4),
                    turns: ticket.turns + 2,
                    ..ticket
                })),
                Err(error) if !is_needless() => {
                    _ = news.send(Err(error));
                    return;
                }
                _ => {}
            }
        }
    }

    /// A ticket, with its turns, and whether its member is alone.
    fn take_a_ticket(&self) -> Option<(Ticket, Option<u32>, bool)> {
        let mut tickets = self.tickets();
        while let Some(Reverse(ticket)) = tickets.pop() {
            let open = self.open.load(SeqCst);
            if self.is_settled(ticket.problem) {
                continue;
            } else if open > self.threads {
                return Some((ticket, Some(ticket.turns), true));
            }
            // No problem is waiting for a thread, so this one can go on to the end, and others can join it.
            tickets.push(Reverse(Ticket { member: ticket.member + 1, ..ticket }));
            return Some((ticket, None, 2 * open > self.threads));
        }
        None
    }

    fn tickets(&self) -> std::sync::MutexGuard<'_, BinaryHeap<Reverse<Ticket>>> {
        self.tickets.lock().expect("no one panics while holding it")
    }
}

/// The memory of the whole process. The solver's is C++'s, which our allocator does not count, so the system is asked.
fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem)
}
