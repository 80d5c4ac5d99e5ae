//! The one loop that advances everything: a turn at a time, with a pause after each.
//!
//! A [`Job`] is something that can be advanced, such as a [`Universe`](crate::Universe). A [`Driver`] knows how far it
//! is to go, and at which generations on the way the caller wants a *frame*. Each [`Driver::poll`] does a few
//! hundredths of a second of work and returns, so the caller can save, draw or answer a user between two of them.
//! A pause forgets nothing, because all that a run has learnt is kept in its job.
//!
//! ```
//! use rpento::driver::{Driver, Event};
//! use rpento::{Control, Pattern, Universe};
//!
//! let mut universe = Universe::new(Pattern::builtin("r-pentomino").unwrap())?;
//! let mut driver = Driver::new(&universe, 1103)?.every(500)?;
//! let mut populations = Vec::new();
//! loop {
//!     match driver.poll(&mut universe, &mut Control::new())? {
//!         Event::Frame => populations.push(universe.snapshot()?.population()),
//!         Event::Done => break,
//!         _ => {}
//!     }
//! }
//! assert_eq!(populations, [5, 174, 156]);
//! assert_eq!(universe.snapshot()?.population(), 116);
//! # Ok::<(), rpento::Error>(())
//! ```

mod control;
pub(crate) mod costs;
mod work;

pub use control::{Control, Progress};
pub(crate) use control::{Limits, Stop, Unlimited};
pub use work::Work;

use crate::basics::{Error, Int, Result};

/// The [estimated seconds](crate::driver::Work) of work in one turn.
pub(crate) const TURN: f64 = 0.025;

/// Something that advances in turns, and rests at a whole generation after each.
pub trait Job {
    /// The generation that all of it has reached.
    fn reached(&self) -> Int;

    /// Does a little work towards the generation `until`, and never passes it. A turn may end with no generation
    /// finished, but enough turns always arrive. After an error the job can carry on from [`Self::reached`].
    fn take_turn(&mut self, until: &Int, control: &mut Control<'_>) -> Result<()>;

    /// Told before each turn of the generation at which the whole run will `end`, which may be many frames ahead.
    fn plan_for(&mut self, end: &Int) {
        let _ = end;
    }

    /// The generation to show as its progress, which may be later if some parts of it are ahead of others.
    fn progress(&self) -> Int {
        self.reached()
    }

    /// Fails if the next turn is not to start. Processes that share a job have to agree on that.
    fn check_stop(&self, control: &Control<'_>) -> Result<()> {
        control.check()
    }
}

/// Why [`Driver::poll`] has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The job has had a turn.
    Paused,
    /// The job is at one of the frames that come before the end.
    Frame,
    /// The job is at the end.
    Done,
}

/// How far a job is to go, and where it is to be looked at on the way.
#[derive(Clone, Debug)]
pub struct Driver {
    start: Int,
    end: Int,
    frames: Option<Frames>,
    /// The generation that is reported as a progress of 0.
    origin: Int,
}

#[derive(Clone, Debug)]
struct Frames {
    next: Int,
    gap: Int,
    /// Whether the gap doubles from time to time.
    is_logarithmic: bool,
}

impl Driver {
    /// Takes `job` on by exactly `generations` from where it is now. It fails if they are negative.
    pub fn new(job: &(impl Job + ?Sized), generations: impl Into<Int>) -> Result<Self> {
        let (start, generations) = (job.reached(), generations.into());
        check_forwards(&generations)?;
        Ok(Self { end: &start + generations, start, frames: None, origin: Int::ZERO })
    }

    /// Has a frame at the start, and after each multiple of `generations`. It fails unless they are 1 or more.
    pub fn every(self, generations: impl Into<Int>) -> Result<Self> {
        let gap = generations.into();
        if gap < 1 {
            return Err(Error::invalid(format!("frames are 1 or more generations apart, not {gap}")));
        }
        Ok(Self { frames: Some(Frames { next: self.start.clone(), gap, is_logarithmic: false }), ..self })
    }

    /// Has a frame at each of the first 16 generations, and then eight to each doubling of the time.
    /// The gaps are powers of two, which suit HashLife best.
    pub fn logarithmic(self) -> Self {
        Self {
            frames: Some(Frames { next: self.start.clone(), gap: 1.into(), is_logarithmic: true }),
            ..self
        }
    }

    /// Reports progress in generations since the start.
    #[cfg(feature = "render")]
    pub(crate) fn counting_from_the_start(self) -> Self {
        Self { origin: self.start.clone(), ..self }
    }

    /// The generation at which the job is done.
    pub fn end(&self) -> &Int {
        &self.end
    }

    /// How many times [`Self::for_each_frame`] would call back: once for each frame, and once at the end.
    pub fn frame_count(&self) -> Int {
        let Some(mut frames) = self.frames.clone() else { return 1.into() };
        if !frames.is_logarithmic {
            let left = (&self.end - &frames.next).max(Int::ZERO);
            return (left + &frames.gap - 1) / &frames.gap + 1;
        }
        let mut count = Int::from(1);
        while frames.next < self.end {
            frames.pass(&self.start);
            count += 1;
        }
        count
    }

    /// Gives `job` one turn, unless it is at a frame that has not been reported, or at the end.
    ///
    /// It fails if `control` or a limit stops the job, which is then at a whole generation and can be polled again.
    pub fn poll(&mut self, job: &mut (impl Job + ?Sized), control: &mut Control<'_>) -> Result<Event> {
        let reached = job.reached();
        if reached >= self.end {
            return Ok(Event::Done);
        }
        let until = match &mut self.frames {
            Some(frames) if reached >= frames.next => {
                frames.pass(&self.start);
                return Ok(Event::Frame);
            }
            Some(frames) => (&frames.next).min(&self.end),
            None => &self.end,
        };
        job.check_stop(control)?;
        job.plan_for(&self.end);
        job.take_turn(until, control)?;
        if control.wants_progress() {
            control.report(&(job.progress() - &self.origin), &(&self.end - &self.origin));
        }
        Ok(Event::Paused)
    }

    /// Polls until the end, and calls `show` at each frame and at the end.
    pub fn for_each_frame<J: Job + ?Sized>(
        mut self,
        job: &mut J,
        control: &mut Control<'_>,
        mut show: impl FnMut(&mut J) -> Result<()>,
    ) -> Result<()> {
        loop {
            match self.poll(job, control)? {
                Event::Paused => {}
                Event::Frame => show(job)?,
                Event::Done => return show(job),
            }
        }
    }

    /// Polls until the end.
    pub fn finish(self, job: &mut (impl Job + ?Sized), control: &mut Control<'_>) -> Result<()> {
        self.for_each_frame(job, control, |_| Ok(()))
    }
}

impl Frames {
    /// Moves on to the frame after the next one.
    fn pass(&mut self, start: &Int) {
        if self.is_logarithmic && &self.next - start >= &self.gap * 16 {
            self.gap = &self.gap * 2;
        }
        self.next += &self.gap;
    }
}

pub(crate) fn check_forwards(generations: &Int) -> Result<()> {
    if *generations < 0 {
        return Err(Error::invalid(format!(
            "cannot advance by {generations} generations: time runs one way"
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;
    use crate::ErrorKind;

    /// It takes three generations a turn.
    struct Counter(Int);

    impl Job for Counter {
        fn reached(&self) -> Int {
            self.0.clone()
        }

        fn take_turn(&mut self, until: &Int, _: &mut Control<'_>) -> Result<()> {
            self.0 = (&self.0 + 3).min(until.clone());
            Ok(())
        }
    }

    fn frames(generations: i64, schedule: impl Fn(Driver) -> Driver) -> Vec<i64> {
        let (mut job, mut seen) = (Counter(100.into()), Vec::new());
        let driver = schedule(Driver::new(&job, generations).unwrap());
        let count = driver.frame_count();
        let note = |job: &mut Counter| {
            seen.push(job.0.to_i64().unwrap() - 100);
            Ok(())
        };
        driver.for_each_frame(&mut job, &mut Control::new(), note).unwrap();
        assert_eq!(count, seen.len());
        seen
    }

    #[test]
    fn frames_have_both_ends_and_each_only_once() {
        let every = |gap: i64| move |driver: Driver| driver.every(gap).unwrap();
        assert_eq!(frames(10, every(4)), [0, 4, 8, 10]);
        assert_eq!(frames(8, every(4)), [0, 4, 8]);
        assert_eq!(frames(3, every(4)), [0, 3]);
        assert_eq!(frames(0, every(4)), [0]);
        assert_eq!(frames(7, |driver| driver), [7]);
        assert_eq!(
            frames(41, Driver::logarithmic)[15..],
            [15, 16, 18, 20, 22, 24, 26, 28, 30, 32, 36, 40, 41]
        );
    }

    #[test]
    fn a_stop_neither_loses_a_frame_nor_repeats_one() {
        let (mut job, cancel, mut seen) = (Counter(Int::ZERO), AtomicBool::new(false), Vec::new());
        let mut driver = Driver::new(&job, 10).unwrap().every(4).unwrap();
        loop {
            cancel.fetch_not(Ordering::Relaxed);
            match driver.poll(&mut job, &mut Control::new().cancel_flag(&cancel)) {
                Ok(Event::Frame) => seen.push(job.reached()),
                Ok(Event::Done) => break,
                Ok(Event::Paused) => {}
                Err(stop) => assert_eq!(stop.kind(), ErrorKind::Cancelled),
            }
        }
        assert_eq!(seen, [0, 4, 8]);
    }
}
