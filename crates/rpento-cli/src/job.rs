//! The two kinds of thing that `rpento run` advances, behind one face.

use rpento::checkpoint::Checkpoint;
use rpento::large::LargeBoard;
use rpento::{Control, Int, Result, Universe};

pub trait Job {
    fn generation(&self) -> &Int;
    fn advance_to(&mut self, generation: &Int, control: &mut Control<'_>) -> Result<()>;
    fn save_in(&mut self, checkpoint: &mut Checkpoint) -> Result<()>;
}

impl Job for Universe {
    fn generation(&self) -> &Int {
        self.generation()
    }

    fn advance_to(&mut self, generation: &Int, control: &mut Control<'_>) -> Result<()> {
        self.advance_with(generation - self.generation(), control)
    }

    fn save_in(&mut self, checkpoint: &mut Checkpoint) -> Result<()> {
        checkpoint.save(&self.snapshot()?)
    }
}

impl Job for LargeBoard<'_> {
    fn generation(&self) -> &Int {
        self.generation()
    }

    fn advance_to(&mut self, generation: &Int, control: &mut Control<'_>) -> Result<()> {
        self.advance_with(generation - self.generation(), control)
    }

    fn save_in(&mut self, checkpoint: &mut Checkpoint) -> Result<()> {
        checkpoint.save_large(self)
    }
}
