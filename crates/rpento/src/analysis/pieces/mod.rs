//! What a pattern's objects are, and where they have been.

mod objects;
mod rewind;
#[cfg(test)]
mod tests;

pub use objects::{Objects, PlacedObject};
