//! Running a [`Search`] in turns, on the threads of one process or in a team of several.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::Search;
use super::ending::Ending;
use super::runner::{RecordCandidate, SoupRunner};
use super::totals::Totals;
use crate::analysis::settle::Policy;
use crate::driver::{Driver, Job, Stop, TURN};
use crate::sys::{Team, Threads};
use crate::{Control, Error, InstructionSet, Int, Result};

/// The estimated seconds that each thread works for in a turn. One that has done that goes on while another is held up
/// by a slow soup.
const SHARE: f64 = 2.0 * TURN;

/// The estimated seconds of stepping in a round of a team. Its members wait for each other after each.
const ROUND: f64 = 0.25;

/// The lifespans of soups that may be records are found once there are this many. The more there are, the higher the
/// record is by the time that most of them are looked at, and the fewer have to be run again.
const MOST_UNRANKED: usize = 1000;

/// A rule is explosive if at least half of this many soups explode. They have a seed of their own, so that the verdict
/// is the same for every search of that rule and symmetry.
const TRIAL_SOUPS: u64 = 16;
const TRIAL_SEED: &str = "trial";

impl Search {
    /// Runs the next `soups` soups.
    pub fn run(&mut self, soups: u64) -> Result<()> {
        self.run_with(soups, &mut Control::new())
    }

    /// As [`Self::run`], unless `control` stops it. Progress is in soups. After a stop the totals are those of
    /// a shorter search, and it can carry on.
    pub fn run_with(&mut self, soups: u64, control: &mut Control<'_>) -> Result<()> {
        if self.given.is_some() {
            return Err(Error::invalid("this search has no seed to make soups from"));
        }
        SearchJob::new(self, None)?.run(soups, control)
    }

    /// Makes sure that there is a runner for each thread that so many `soups` could keep busy.
    fn add_runners(&mut self, soups: u64) -> Result<()> {
        while (self.runners.len() as u64) < soups.min(self.threads.count() as u64) {
            self.runners.push(SoupRunner::new(&self.rule, InstructionSet::detect())?);
        }
        Ok(())
    }

    /// Tries the rule, unless that has been done.
    fn choose_policy(&mut self, stop: Stop<'_>) -> Result<Policy> {
        if let Some(policy) = self.policy.or(self.given.as_ref().map(|_| Policy::Usual)) {
            return Ok(policy);
        }
        self.add_runners(TRIAL_SOUPS)?;
        let (next, exploded) = (AtomicU64::new(0), AtomicU64::new(0));
        let soups =
            Vec::from_iter((0..TRIAL_SOUPS).map(|number| self.soup_for(&format!("{TRIAL_SEED}{number}"))));
        let mut jobs = Vec::from_iter(self.runners.iter_mut().map(|runner| (runner, Ok(()))));
        self.threads.for_each(&mut jobs, |(runner, outcome)| {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let is_open =
                |&number: &u64| number < TRIAL_SOUPS && exploded.load(Ordering::Relaxed) < TRIAL_SOUPS / 2;
            *outcome = numbers.take_while(is_open).try_for_each(|number| {
                let ending = runner.try_out(&soups[number as usize], Policy::Explosive, stop)?;
                exploded.fetch_add(matches!(ending, Ending::Exploded(_)).into(), Ordering::Relaxed);
                Ok(())
            });
        });
        jobs.into_iter().try_for_each(|(_, outcome): (_, Result<()>)| outcome)?;
        Ok(*self.policy.insert(if exploded.into_inner() >= TRIAL_SOUPS / 2 {
            Policy::Explosive
        } else {
            Policy::Usual
        }))
    }
}

/// A search as a [`Job`], whose generations are soups. The totals are whole only after [`Self::catch_up`].
pub struct SearchJob<'a> {
    pub(super) search: &'a mut Search,
    /// The first soup that has not been run.
    next: u64,
    unranked: Vec<RecordCandidate>,
    team: Option<Membership<'a>>,
}

struct Membership<'a> {
    team: &'a dyn Team,
    /// How many soups this member asks for in the next round.
    share_size: u64,
    /// While the search has only this member's own soups: the totals from before that, and where they end.
    shared: Option<(Totals, u64)>,
}

impl<'a> SearchJob<'a> {
    /// All the members of a `team` make the same calls, on searches with the same rule and symmetry. They carry on
    /// the leader's search, and each gets the leader's seed and all the totals.
    pub fn new(search: &'a mut Search, team: Option<&'a dyn Team>) -> Result<Self> {
        let mut next = search.totals.soups;
        if let Some(team) = team {
            search.threads = Threads::new(Some(Threads::count_in(team, search.asked_threads)?));
            search.seed = team.gather_text(&search.seed)?.swap_remove(0);
            search.totals = Totals::from_text(&team.gather_text(&search.totals.to_text())?[0])?;
            next = search.totals.soups;
        }
        let share_size = search.threads.count() as u64;
        let team = team.map(|team| Membership { team, share_size, shared: None });
        Ok(Self { search, next, unranked: Vec::new(), team })
    }

    /// The search, as of the last [`Self::catch_up`].
    pub fn search(&self) -> &Search {
        self.search
    }

    /// Tries the rule now, so that [`Search::is_explosive`] is known before any soup is run.
    pub fn try_the_rule(&mut self, control: &Control<'_>) -> Result<()> {
        let outcome = self.search.choose_policy(control.stop()).map(drop);
        match &self.team {
            Some(member) => member.team.agree(outcome),
            None => outcome,
        }
    }

    /// The driver for the next `soups` soups.
    pub fn driver(&self, soups: u64) -> Result<Driver> {
        Driver::new(self, soups.min((1u64 << 62).saturating_sub(self.next)))
    }

    /// Runs the next `soups` soups, and catches up even if it is stopped.
    pub fn run(&mut self, soups: u64, control: &mut Control<'_>) -> Result<()> {
        let outcome = self.driver(soups)?.finish(self, control);
        self.catch_up().and(outcome)
    }

    /// Makes the totals those of all the soups that have been run.
    pub fn catch_up(&mut self) -> Result<()> {
        let ranked = self.rank();
        let Some(Membership { team, shared, .. }) = &mut self.team else { return ranked };
        let Some((before, end)) = shared.take() else { return ranked };
        // If this fails, the soups since then are lost, and the search is as it was.
        let own = std::mem::replace(&mut self.search.totals, before);
        let reached = std::mem::replace(&mut self.next, end);
        team.agree(ranked)?;
        let shares = team.gather_text(&own.to_text())?;
        let shares: Vec<Totals> = shares.iter().map(|text| Totals::from_text(text)).collect::<Result<_>>()?;
        shares.into_iter().for_each(|share| self.search.totals.merge(share));
        self.next = reached;
        Ok(())
    }

    /// Runs some of the soups before `end` on this process's threads, and gives the estimated seconds of that.
    /// They count only if every soup that was taken is finished, so the soups run have no gaps.
    fn run_some(&mut self, end: u64, stop: Stop<'_>) -> Result<f64> {
        let policy = self.search.choose_policy(stop)?;
        self.search.add_runners(end - self.next)?;
        let (mut runners, next) = (std::mem::take(&mut self.search.runners), AtomicU64::new(self.next));
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&soup| soup < end);
        let mut jobs = Vec::from_iter(runners.iter_mut().map(|runner| (runner, Ok(Default::default()))));
        let (search, threads_at_work) = (&*self.search, AtomicUsize::new(0));
        search.threads.for_each(&mut jobs, |(runner, outcome)| {
            let soups = std::iter::from_fn(take).map(|number| (number, search.cells_of(number)));
            // A job that has yet to start must not be waited for, since it may be next in line on this very thread.
            threads_at_work.fetch_add(1, Ordering::Relaxed);
            let mut has_done_its_share = false;
            let enough = |seconds: f64| {
                if seconds >= SHARE && !std::mem::replace(&mut has_done_its_share, true) {
                    threads_at_work.fetch_sub(1, Ordering::Relaxed);
                }
                // A stop between two soups keeps those of this turn.
                let is_stopped = seconds > 0.0 && stop.check().is_err();
                is_stopped || has_done_its_share && threads_at_work.load(Ordering::Relaxed) == 0
            };
            *outcome = runner.run(soups, policy, search.totals.record_to_equal(), enough, stop);
            threads_at_work.fetch_sub(usize::from(!has_done_its_share), Ordering::Relaxed);
        });
        let outcomes = jobs.into_iter().map(|(_, outcome)| outcome).collect::<Result<Vec<_>>>();
        self.search.runners = runners;
        let mut seconds = 0f64;
        for results in outcomes? {
            self.next += results.totals.soups;
            self.search.totals.merge(results.totals);
            self.unranked.extend(results.long_lived);
            seconds = seconds.max(results.seconds);
        }
        if self.unranked.len() > MOST_UNRANKED {
            self.rank()?;
        }
        Ok(seconds)
    }

    /// Shares out some of the soups before `end`, in proportion to what each member asks for, and runs this one's.
    fn run_round(&mut self, team: &dyn Team, share_size: u64, end: u64) -> Result<u64> {
        let share_sizes = team.gather_numbers([share_size])?;
        let asked_by = |members: usize| u128::from(share_sizes[..members].as_flattened().iter().sum::<u64>());
        let (start, given) = (self.next, asked_by(team.size()).min((end - self.next).into()));
        let first_of = |rank: usize| start + (asked_by(rank) * given / asked_by(team.size())) as u64;

        let (mut seconds, mut outcome) = (0.0, Ok(()));
        self.next = first_of(team.rank());
        while self.next < first_of(team.rank() + 1) && outcome.is_ok() {
            outcome = self.run_some(first_of(team.rank() + 1), Stop::default()).map(|more| seconds += more);
        }
        self.next = first_of(team.size());
        team.agree(outcome)?;
        Ok(((share_size as f64 * ROUND / seconds) as u64).clamp(1, (4 * share_size).min(1 << 32)))
    }

    /// Finds the exact lifespans of those soups that could be among the longest-lived, the likeliest first.
    fn rank(&mut self) -> Result<()> {
        self.unranked.sort_unstable_by_key(|soup| Reverse(soup.ash.age));
        for group in self.unranked.chunks(self.search.runners.len().max(1)) {
            let hopeful = group.iter().filter(|soup| soup.ash.age >= self.search.totals.record_to_equal());
            let hopeful = Vec::from_iter(hopeful.map(|soup| (soup, self.search.cells_of(soup.number))));
            let Search { threads, runners, totals, .. } = self.search;
            let mut jobs =
                Vec::from_iter(runners.iter_mut().zip(hopeful).map(|(runner, soup)| (runner, soup, Ok(0))));
            threads.for_each(&mut jobs, |(runner, (soup, cells), lifespan)| {
                *lifespan =
                    runner.find_lifespan(cells, &soup.ash, soup.is_quick).map(|settled| settled.lifespan);
            });
            for (_, (soup, _), lifespan) in jobs {
                totals.note_lifespan(soup.number, lifespan?);
            }
        }
        self.unranked.clear();
        Ok(())
    }
}

impl Job for SearchJob<'_> {
    fn reached(&self) -> Int {
        self.next.into()
    }

    fn take_turn(&mut self, until: &Int, control: &mut Control<'_>) -> Result<()> {
        let Some(end) = until.to_u64().filter(|&end| end > self.next) else { return Ok(()) };
        let Some(mut member) = self.team.take() else { return self.run_some(end, control.stop()).map(drop) };
        member.shared.get_or_insert_with(|| (std::mem::take(&mut self.search.totals), self.next));
        let outcome = self
            .run_round(member.team, member.share_size, end)
            .map(|share_size| member.share_size = share_size);
        // After a failure some soups are missing, so the search goes back to when it last caught up.
        if let Some(before) = member.shared.take_if(|_| outcome.is_err()) {
            (self.search.totals, self.next) = before;
            self.unranked.clear();
        }
        self.team = Some(member);
        outcome
    }

    fn check_stop(&self, control: &Control<'_>) -> Result<()> {
        match &self.team {
            Some(member) => member.team.agree(control.check()),
            None => control.check(),
        }
    }
}
