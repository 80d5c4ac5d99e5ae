//! Going back. Life runs one way, so the past is reached by running on from a state that was kept.

use std::collections::VecDeque;

use rpento::{Int, Pattern};

const MOST_CHECKPOINTS: usize = 24;
const MOST_UNDOS: usize = 100;

/// The states that were loaded or edited, and so cannot be computed, in order of generation. There is always one.
type Origins = Vec<Pattern>;

pub struct Timeline {
    origins: Origins,
    /// Later states, which only save time, in order of generation.
    checkpoints: Vec<Pattern>,
    /// The origins and the state before each change.
    undos: VecDeque<(Origins, Pattern)>,
}

impl Timeline {
    pub fn new(start: Pattern) -> Self {
        Self { origins: vec![start], checkpoints: Vec::new(), undos: VecDeque::new() }
    }

    pub fn first_generation(&self) -> &Int {
        self.origins[0].generation()
    }

    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    /// Notes that `now` is about to be changed.
    pub fn before_change(&mut self, now: Pattern) {
        self.undos.push_back((self.origins.clone(), now));
        if self.undos.len() > MOST_UNDOS {
            self.undos.pop_front();
        }
    }

    /// Notes a state that was edited, or with `is_new`, one that has nothing to do with the past.
    pub fn after_change(&mut self, now: Pattern, is_new: bool) {
        let is_earlier = |state: &Pattern| !is_new && state.generation() < now.generation();
        self.origins.retain(is_earlier);
        self.checkpoints.retain(is_earlier);
        self.origins.push(now);
    }

    /// The state before the last change.
    pub fn undo(&mut self) -> Option<Pattern> {
        let state;
        (self.origins, state) = self.undos.pop_back()?;
        self.checkpoints.clear();
        Some(state)
    }

    pub fn keep(&mut self, state: Pattern) {
        self.checkpoints.push(state);
        if self.checkpoints.len() > MOST_CHECKPOINTS {
            // Dropping every other one of the older half leaves them closest together near the present.
            (0..MOST_CHECKPOINTS / 4).for_each(|index| _ = self.checkpoints.remove(index));
        }
    }

    /// Frees the oldest checkpoint, or else the oldest undo but for the last. Says whether there was one.
    pub fn forget_one_state(&mut self) -> bool {
        if self.checkpoints.is_empty() {
            return self.undos.len() > 1 && self.undos.pop_front().is_some();
        }
        self.checkpoints.remove(0);
        true
    }

    /// The last state at or before `generation`, or else the first. What came later is forgotten, edits too.
    pub fn rewind(&mut self, generation: &Int) -> Pattern {
        let is_kept = |state: &Pattern| state.generation() <= generation;
        self.origins.truncate(self.origins.partition_point(is_kept).max(1));
        self.checkpoints.retain(is_kept);
        let latest = self
            .checkpoints
            .last()
            .into_iter()
            .chain(self.origins.last())
            .max_by_key(|state| state.generation());
        latest.expect("there is always an origin").clone()
    }

    /// Whether going back to `generation` would forget an edit.
    pub fn is_edited_after(&self, generation: &Int) -> bool {
        self.origins[1..].last().is_some_and(|state| state.generation() > generation)
    }
}
