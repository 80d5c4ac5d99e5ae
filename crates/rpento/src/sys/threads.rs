//! A pool of threads that is started on first use.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::basics::Result;
use crate::sys::team::Team;

/// Up to `count` threads. Small jobs never start them, and nothing is shared between two universes.
pub(crate) struct Threads {
    count: usize,
    /// `None` if the system refused to start them, in which case the caller's thread does the work.
    pool: OnceLock<Option<Pool>>,
}

struct Pool {
    threads: rayon::ThreadPool,
    /// A child made by `fork` inherits the pool but not its threads, and must leave it alone.
    process: u32,
}

impl Drop for Threads {
    fn drop(&mut self) {
        std::mem::forget(self.pool.take().flatten().filter(|pool| pool.process != std::process::id()));
    }
}

impl Threads {
    const MOST: usize = 1024;

    /// The least work that a thread is started for. To start and end one can take half of this.
    const SECONDS_EACH: f64 = 7.5e-4;

    /// `None` asks for `RPENTO_THREADS`, or else every core that affinity and cgroups allow.
    pub fn new(count: Option<usize>) -> Self {
        Self { count: Self::choose(count, 1), pool: OnceLock::new() }
    }

    /// As many as would repay their start on work of so many estimated `seconds`, up to the `most` that [`Self::new`] gives.
    pub fn for_work(seconds: f64, most: Option<usize>) -> Self {
        let useful = (seconds / Self::SECONDS_EACH) as usize;
        // Even to count the cores takes longer than a small job does.
        Self::new(Some(if useful < 2 { 1 } else { Self::choose(most, 1).min(useful) }))
    }

    /// The count for a member of `team`. By default, those that may run on the same cores share them out.
    pub fn count_in(team: &dyn Team, count: Option<usize>) -> Result<usize> {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let cores = status.lines().find(|line| line.starts_with("Cpus_allowed:")).unwrap_or("");
        Ok(Self::choose(count, team.count_alike(cores)?))
    }

    fn choose(count: Option<usize>, processes: usize) -> usize {
        let from_environment =
            || std::env::var("RPENTO_THREADS").ok()?.trim().parse().ok().filter(|&count| count > 0);
        let cores = || std::thread::available_parallelism().map_or(1, usize::from) / processes;
        count.or_else(from_environment).unwrap_or_else(cores).clamp(1, Self::MOST)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    fn pool(&self) -> Option<&rayon::ThreadPool> {
        // A browser would refuse them. Saying so here leaves their code out of what it has to fetch.
        if cfg!(target_family = "wasm") {
            return None;
        }
        let start =
            || rayon::ThreadPoolBuilder::new().num_threads(self.count).stack_size(8 << 20).build().ok();
        let pool = self.pool.get_or_init(|| {
            Some(Pool { threads: (self.count > 1).then(start)??, process: std::process::id() })
        });
        pool.as_ref().filter(|pool| pool.process == std::process::id()).map(|pool| &pool.threads)
    }

    /// Runs `work` inside the pool if `busy`. Calls to [`Self::for_each`] from there cost a microsecond,
    /// where from outside they would have to wake a thread.
    pub fn enter<T: Send>(&self, busy: bool, work: impl FnOnce() -> T + Send) -> T {
        match busy.then(|| self.pool()).flatten() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Runs `work` on every job, in parallel if there are several.
    pub fn for_each<T: Send>(&self, jobs: &mut [T], work: impl Fn(&mut T) + Sync) {
        match (jobs.len() > 1).then(|| self.pool()).flatten() {
            Some(pool) => pool.install(|| jobs.par_iter_mut().with_max_len(1).for_each(&work)),
            None => jobs.iter_mut().for_each(work),
        }
    }
}
