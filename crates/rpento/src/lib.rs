//! An exact and fast engine for Conway's Game of Life and its relatives.
//!
//! | To | Use |
//! |---|---|
//! | step your own matrix once, in place | [`step_in_place`], [`matrix`] |
//! | advance, measure or settle one board or many, in a slice or any [`mod@array`] | [`Batch`], or [`Elementary`] in one dimension |
//! | run anything for any number of generations | a [`Pattern`] in a [`Universe`] |
//! | make a rule of your own | [`Rule::from_function`], [`Rule::from_counts`], [`Rule::from_table`] |
//! | read and write files | [`Pattern::open`], [`Pattern::save`], [`mod@format`] |
//! | find what a pattern is, or becomes | [`Pattern::identify`], [`Pattern::lifespan`], [`analysis`] |
//! | work with the pieces of a pattern | [`Pattern::objects`], [`Pattern::find`], [`Pattern::cropped`], [`analysis::Collider`] |
//! | find what came before a pattern, or an oscillator or a ship to order | `solver`, with the feature of that name |
//! | print or serialise what was found | [`report`] |
//! | run a board that is larger than memory | [`large`] |
//! | pause a run, or look at it every so often | [`driver`] |
//! | outlast a crash | [`checkpoint`] |
//! | learn how it is done, and check a solution of your own | [`mod@reference`], [`exercise`] |
//!
//! ```
//! use rpento::{Pattern, Universe};
//!
//! let mut board = vec![vec![1, 1], vec![1, 0]];
//! rpento::step_in_place(&mut board)?;
//! assert_eq!(board, [[1, 1], [1, 1]]);
//!
//! let mut universe = Universe::new(Pattern::builtin("acorn").unwrap())?;
//! universe.advance(5206)?;
//! assert_eq!(universe.into_pattern()?.population(), 633);
//! # Ok::<(), rpento::Error>(())
//! ```

// A module uses only those listed before it.
mod basics;

mod simd;
mod sys;

pub mod driver;

mod rule;

pub mod reference;

mod circuit;
mod kernel;

pub mod array;
mod pattern;
mod shape;

mod engine;
pub mod format;
pub mod matrix;

mod universe;

pub mod analysis;
mod batch;
pub mod large;

pub mod checkpoint;
pub mod exercise;
#[cfg(feature = "render")]
pub mod render;
pub mod report;

#[cfg(feature = "solver")]
pub mod solver;

#[cfg(test)]
mod testing;

pub use basics::{Edges, Error, ErrorKind, Int, Loss, Rect, Remedy, Result, Topology};
pub use batch::{Batch, Device, Elementary, Repeat};
pub use circuit::smallest_circuits;
pub use driver::{Control, Progress};
pub use engine::Engine;
pub use engine::{GpuTuning, gpu_adapter};
pub use kernel::{CellStatistic, Statistic};
pub use matrix::step_in_place;
pub use pattern::Pattern;
pub use rule::{Neighbourhood, Rule, SolidRule};
pub use simd::InstructionSet;
pub use sys::{budget, default_memory_limit, random_seed};
pub use universe::{Universe, UniverseBuilder};

/// Has `cargo test` run the Rust examples in the repository's pages.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/algorithms.md")]
struct Pages;
