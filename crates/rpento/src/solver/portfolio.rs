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
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::member::{Member, Resources};
use crate::basics::random::random;
use crate::basics::{Error, Result};
use crate::driver::{Control, Stop};
use crate::sys::Threads;

const INTERVAL: Duration = Duration::from_millis(5);

/// The turns of the first attempt at one of many problems.
const FIRST_TURNS: u32 = 4;

pub(super) trait Problem: Sync {
    /// The memory that one member needs.
    fn bytes(&self) -> usize;

    /// Works until the problem is settled, and says whether it is. It gives up after the member's turns.
    fn attempt(&self, member: &Member<'_>) -> Result<bool>;
}

/// What a thread is to do next. The least comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    member: usize,
    turns: u32,
    problem: usize,
}

pub(super) struct Portfolio<'a, P> {
    problems: &'a [P],
    resources: Resources,
    threads: usize,
    tickets: Mutex<BinaryHeap<Reverse<Ticket>>>,
    is_settled: Vec<AtomicBool>,
    open: AtomicUsize,
    is_over: AtomicBool,
    steps: AtomicU64,
}

impl<'a, P: Problem> Portfolio<'a, P> {
    pub fn new(problems: &'a [P], resources: Resources) -> Self {
        // Half of the memory is left for the clauses that are learnt.
        let room = resources.memory() / 2 / problems.iter().map(P::bytes).max().unwrap_or(0).max(1);
        let ticket = |problem| Reverse(Ticket { member: 0, turns: FIRST_TURNS, problem });
        Self {
            problems,
            resources,
            threads: Threads::new(resources.threads).count().min(room).max(1),
            tickets: Mutex::new((0..problems.len()).map(ticket).collect()),
            is_settled: problems.iter().map(|_| AtomicBool::new(false)).collect(),
            open: problems.len().into(),
            is_over: false.into(),
            steps: 0.into(),
        }
    }

    pub fn is_settled(&self, problem: usize) -> bool {
        self.is_settled[problem].load(Relaxed)
    }

    /// Works until all the problems are settled. It calls `look(steps so far, problems still open)` now and then, and once
    /// at the end, and that can end it sooner.
    pub fn run(
        &self,
        stop: Stop<'_>,
        mut look: impl FnMut(u64, usize) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        stop.check()?;
        // The solver's memory is C++'s, which our allocator does not count. So the system is asked.
        let resident = || memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem);
        let (at_first, limit) = (resident(), self.resources.memory());
        let mut look = || look(self.steps.load(Relaxed), self.open.load(Relaxed));

        let (sender, news) = mpsc::channel();
        let mut watch = || loop {
            match news.recv_timeout(INTERVAL) {
                Ok(outcome) => outcome?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(ControlFlow::Continue(())),
            }
            if look()?.is_break() {
                return Ok(ControlFlow::Break(()));
            } else if self.open.load(Relaxed) > 0 {
                stop.check()?;
                // To collect garbage the solver copies its clauses, which takes up to half as much again for a moment.
                if resident().saturating_sub(at_first) > limit / 3 * 2 {
                    return Err(Error::over_memory("what the solver has learnt", limit));
                }
            }
        };
        let outcome = std::thread::scope(|scope| {
            let start = |sender| std::thread::Builder::new().spawn_scoped(scope, || self.work(sender));
            for _ in 1..self.threads {
                // One thread is enough, if the system will give no more.
                _ = start(sender.clone());
            }
            let outcome = start(sender).map_err(Error::from).and_then(|_| watch());
            self.is_over.store(true, Relaxed);
            outcome
        });
        if matches!(outcome, Ok(ControlFlow::Break(()))) {
            return Ok(());
        }
        let last = look();
        outcome.and(last).map(drop)
    }

    fn work(&self, news: mpsc::Sender<Result<()>>) {
        while let Some((ticket, turns, is_alone)) = self.take_a_ticket() {
            let is_settled = &self.is_settled[ticket.problem];
            let is_needless = || self.is_over.load(Relaxed) || is_settled.load(Relaxed);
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
                Ok(true) if !is_settled.swap(true, Relaxed) => {
                    self.open.fetch_sub(1, Relaxed);
                    _ = news.send(Ok(()));
                }
                Ok(false) => self.tickets().push(Reverse(Ticket { turns: ticket.turns + 2, ..ticket })),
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
            let open = self.open.load(Relaxed);
            if self.is_over.load(Relaxed) {
                break;
            } else if self.is_settled(ticket.problem) {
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
