//! Going back. Life runs one way, so the past is reached by running on from a state that was kept.

use std::collections::VecDeque;

use rpento::{Int, Pattern};

use crate::protocol::Outcome;

const MOST_CHECKPOINTS: usize = 24;
const MOST_UNDOS: usize = 100;

/// A page stores its work after each change, so it takes along only the last few undos, as far as they are small.
const MOST_STORED_UNDOS: usize = 20;
const MOST_CELLS_IN_A_STORED_UNDO: u32 = 200_000;
const MOST_BYTES_OF_STORED_UNDOS: usize = 1 << 20;

/// A state, after the story and the origins of its [`Past`]. Each pattern is [its bytes](Pattern::to_bytes).
pub type Stored = (u64, Vec<(String, u64, bool)>, String);

/// How a state came about, if not by running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// It has nothing to do with the past.
    NewPattern,
    Cells,
    RuleOrGrid,
}

/// A state that was loaded or changed, and so cannot be computed.
#[derive(Clone)]
pub struct Origin {
    pub pattern: Pattern,
    /// No two origins share this, so the page can tell when what it has learnt no longer holds.
    pub edition: u64,
    has_edits: bool,
}

/// All that leads to the present.
#[derive(Clone)]
pub struct Past {
    /// The edition of the pattern that was loaded. It stays through edits.
    pub story: u64,
    /// In order of generation. There is always one.
    pub origins: Vec<Origin>,
}

#[derive(Clone)]
pub struct Timeline {
    past: Past,
    editions: u64,
    /// Later states, which only save time, in order of generation.
    checkpoints: Vec<Pattern>,
    /// The past and the state before each change.
    undos: VecDeque<(Past, Pattern)>,
    /// The same before each undo.
    redos: Vec<(Past, Pattern)>,
}

impl Timeline {
    pub fn new(pattern: Pattern) -> Self {
        let past = Past { story: 0, origins: vec![Origin { pattern, edition: 0, has_edits: false }] };
        Self { past, editions: 0, checkpoints: Vec::new(), undos: VecDeque::new(), redos: Vec::new() }
    }

    pub fn past(&self) -> &Past {
        &self.past
    }

    pub fn start(&self) -> &Pattern {
        &self.past.origins[0].pattern
    }

    /// The state from which the present was reached by running alone.
    pub fn last_origin(&self) -> &Pattern {
        &self.past.origins[self.past.origins.len() - 1].pattern
    }

    /// The state `now`, and then some that Undo would give.
    pub fn store(&self, now: &Pattern) -> Outcome<Vec<Stored>> {
        let text = |pattern: &Pattern| -> Outcome<String> { Ok(String::from_utf8(pattern.to_bytes()?)?) };
        let is_small = |(past, state): &&(Past, Pattern)| {
            let all = past.origins.iter().map(|origin| &origin.pattern).chain([state]);
            all.fold(Int::ZERO, |sum, pattern| sum + pattern.population()) <= MOST_CELLS_IN_A_STORED_UNDO
        };
        let undos = self.undos.iter().rev().take(MOST_STORED_UNDOS).take_while(is_small);
        let (mut stored, mut bytes) = (Vec::new(), 0);
        for (past, state) in [(&self.past, now)].into_iter().chain(undos.map(|(past, state)| (past, state))) {
            let mut origins = Vec::new();
            for Origin { pattern, edition, has_edits } in &past.origins {
                origins.push((text(pattern)?, *edition, *has_edits));
            }
            let state = text(state)?;
            if !stored.is_empty() {
                bytes += state.len() + origins.iter().map(|(text, ..)| text.len()).sum::<usize>();
            }
            if bytes > MOST_BYTES_OF_STORED_UNDOS {
                break;
            }
            stored.push((past.story, origins, state));
        }
        Ok(stored)
    }

    /// The reverse of [`Self::store`].
    pub fn restore(stored: Vec<Stored>) -> Outcome<(Self, Pattern)> {
        let (mut undos, mut editions) = (VecDeque::new(), 0);
        for (story, texts, state) in stored.into_iter().take_while(|(_, texts, _)| !texts.is_empty()) {
            let mut origins = Vec::new();
            for (text, edition, has_edits) in texts {
                origins.push(Origin { pattern: Pattern::from_bytes(text.as_bytes())?, edition, has_edits });
                editions = editions.max(edition);
            }
            undos.push_front((Past { story, origins }, Pattern::from_bytes(state.as_bytes())?));
        }
        let (past, now) = undos.pop_back().ok_or("bad request: nothing was stored")?;
        Ok((Self { past, editions, checkpoints: Vec::new(), undos, redos: Vec::new() }, now))
    }

    /// Those that Undo would give, from the oldest on.
    pub fn earlier_states(&self) -> impl Iterator<Item = &Pattern> {
        self.undos.iter().map(|(_, state)| state)
    }

    pub fn can_undo(&self) -> bool {
        !self.undos.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    /// Notes that `now` is about to be changed.
    pub fn before_change(&mut self, now: Pattern) {
        self.redos.clear();
        self.undos.push_back((self.past.clone(), now));
        if self.undos.len() > MOST_UNDOS {
            self.undos.pop_front();
        }
    }

    /// Notes the state that a change has left.
    pub fn after_change(&mut self, now: Pattern, change: Change) {
        self.editions += 1;
        if change == Change::NewPattern {
            self.past.story = self.editions;
        }
        let is_earlier =
            |state: &Pattern| change != Change::NewPattern && state.generation() < now.generation();
        let has_edits = change == Change::Cells || self.is_edited_after(&(now.generation() - 1));
        self.past.origins.retain(|origin| is_earlier(&origin.pattern));
        self.checkpoints.retain(is_earlier);
        self.past.origins.push(Origin { pattern: now, edition: self.editions, has_edits });
    }

    /// The state before the last change.
    pub fn undo(&mut self, now: Pattern) -> Option<Pattern> {
        let (past, state) = self.undos.pop_back()?;
        self.redos.push((std::mem::replace(&mut self.past, past), now));
        self.checkpoints.clear();
        Some(state)
    }

    /// The state before the last undo.
    pub fn redo(&mut self, now: Pattern) -> Option<Pattern> {
        let (past, state) = self.redos.pop()?;
        self.undos.push_back((std::mem::replace(&mut self.past, past), now));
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

    /// Frees the oldest checkpoint, or else the farthest undo or redo but for the last. Says whether there was one.
    pub fn forget_one_state(&mut self) -> bool {
        if !self.checkpoints.is_empty() {
            self.checkpoints.remove(0);
        } else if self.undos.len() > 1 {
            self.undos.pop_front();
        } else if self.redos.len() > 1 {
            self.redos.remove(0);
        } else {
            return false;
        }
        true
    }

    /// The last state at or before `generation`, or else the first. What came later is forgotten, edits too.
    pub fn rewind(&mut self, generation: &Int) -> Pattern {
        let is_kept = |state: &Pattern| state.generation() <= generation;
        let origins = &mut self.past.origins;
        origins.truncate(origins.partition_point(|origin| is_kept(&origin.pattern)).max(1));
        self.checkpoints.retain(is_kept);
        let candidates =
            self.checkpoints.last().into_iter().chain(origins.last().map(|origin| &origin.pattern));
        candidates.max_by_key(|state| state.generation()).expect("there is always an origin").clone()
    }

    /// Whether going back to `generation` would forget an edit of the cells.
    pub fn is_edited_after(&self, generation: &Int) -> bool {
        self.past.origins[1..]
            .iter()
            .any(|origin| origin.has_edits && origin.pattern.generation() > generation)
    }
}
