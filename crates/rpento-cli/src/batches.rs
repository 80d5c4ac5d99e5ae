//! Running the boards of one input together, as a [`Batch`], where that gives what they would give one by one.

use std::ops::Range;

use rpento::format::{Document, Format};
use rpento::{Batch, Control, Edges, Engine, Int, Pattern, Rect, Result, Rule};

use crate::arguments::Run;

/// The most cells in all the frames of one batch, and the most cell updates. A run that is stopped loses its last batch.
const MOST_CELLS: usize = 1 << 21;
const MOST_UPDATES: u64 = 1 << 31;

/// The boards of an input: one in each document, or all in the one that is a whole array.
pub struct InputBoards(pub Vec<Document>);

/// Some boards that have been run.
pub struct Results {
    rule: Rule,
    edges: Edges,
    width: usize,
    height: usize,
    pub count: usize,
    /// The generations that each has a frame at. The last is the end.
    pub frames: Vec<Int>,
    /// All the frames of the first board, and then those of the next.
    states: Vec<u8>,
}

impl InputBoards {
    pub fn count(&self) -> usize {
        self.0.iter().map(Document::board_count).sum()
    }

    /// Gives up the board that has this `number`, so that a large one can be stepped where it lies.
    pub fn take(&mut self, number: usize) -> Result<Pattern> {
        match &mut self.0[..] {
            [array] if array.board_count() > 1 => array.board(number),
            documents => Ok(std::mem::take(&mut documents[number].pattern)),
        }
    }

    /// Runs as many of the boards that have these `numbers` as go well together, from the first on. It may be none.
    pub fn run_together(
        &self,
        numbers: Range<usize>,
        arguments: &Run,
        control: &mut Control<'_>,
    ) -> Result<Option<Results>> {
        let is_an_array = self.0.len() == 1;
        let Document { pattern: start, format, .. } = &self.0[if is_an_array { 0 } else { numbers.start }];
        let is_plain = arguments.engine == Engine::Auto && !arguments.trace && !arguments.verbose;
        let (true, Format::Json | Format::Npy, Some(edges), Ok(end)) = (
            is_plain && is_a_bare_matrix(start) && start.topology().is_finite(),
            format,
            start.topology().edges(),
            arguments.target(&Int::ZERO),
        ) else {
            return Ok(None);
        };
        let Rect { width, height, .. } = start.matrix_rect();
        let (area, frames) =
            (&width * &height, arguments.every.as_ref().map_or(1.into(), |gap| &end / gap + 2));
        if area == 0 {
            return Ok(None);
        }
        // A wider neighbourhood costs more for each cell.
        let updates = &area * (&end + 1) * start.rule().range().pow(2);
        let most = (Int::from(MOST_CELLS) / &area / frames).min(Int::from(MOST_UPDATES) / updates);
        let mut count = numbers.len().min(most.to_u64().unwrap_or(0) as usize);
        if !is_an_array {
            let is_alike = |Document { pattern, .. }: &&Document| {
                is_a_bare_matrix(pattern)
                    && (pattern.rule(), pattern.topology()) == (start.rule(), start.topology())
            };
            count = self.0[numbers.start..][..count].iter().take_while(is_alike).count();
        }
        if count < 2 {
            return Ok(None);
        }

        let numbers = numbers.start..numbers.start + count;
        let mut states = if is_an_array {
            self.0[0].states(numbers)?
        } else {
            self.0[numbers].iter().map(|document| document.states(0..1)).collect::<Result<Vec<_>>>()?.concat()
        };
        let ([width, height], rules) =
            ([width, height].map(|side| side.to_f64() as usize), [start.rule().clone()]);
        let mut batch = Batch::new(count, width, height).rules(&rules).edges(edges);
        if let Some(threads) = arguments.resources.threads {
            batch = batch.threads(threads.into());
        }
        let frames = match &arguments.every {
            Some(gap) => {
                let frames;
                (states, frames) = batch.record(&states, &end, gap, control)?;
                Vec::from_iter((0..frames).map(|frame| (gap * frame).min(end.clone())))
            }
            None => batch.advance(&mut states, &end, control).map(|()| vec![end])?,
        };
        Ok(Some(Results { rule: start.rule().clone(), edges, width, height, count, frames, states }))
    }
}

/// Whether it is nothing but its rule, its edges and its cells.
fn is_a_bare_matrix(pattern: &Pattern) -> bool {
    let (x, y) = pattern.grid_corner();
    *x == 0
        && *y == 0
        && *pattern.generation() == 0
        && pattern.name().is_none()
        && pattern.comments().is_empty()
}

impl Results {
    /// All the frames of all the boards, one below the other.
    pub fn stacked(&self) -> Result<Pattern> {
        Pattern::from_states(&self.states, self.width, self.states.len() / self.width, &self.rule)
    }

    /// One `frame` of one `board`.
    pub fn pattern(&self, board: usize, frame: usize) -> Result<Pattern> {
        let area = self.width * self.height;
        let states = &self.states[(board * self.frames.len() + frame) * area..][..area];
        let mut pattern = Pattern::from_states(states, self.width, self.height, &self.rule)?;
        pattern.set_generation(&self.frames[frame]);
        pattern.bound(self.edges).map(|()| pattern)
    }
}
