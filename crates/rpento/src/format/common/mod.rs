//! All that the parsers and writers share.

mod canvas;
mod context;
mod document;
mod dots;
mod head;
mod packer;
mod points;
mod rows;
pub(super) mod runs;
pub(super) mod settings;
mod shades;
mod state_symbols;
mod symbols;
mod words;

pub(super) use canvas::{Canvas, Origin};
pub(super) use context::{Context, place_grid};
pub(super) use document::{BracketStyle, RowStyle, Style};
pub use document::{Document, Format};
pub(super) use dots::{PICTURE_CHARACTERS, read_row};
pub(super) use head::{Encoding, Head};
pub(super) use packer::{Packer, abbreviated, parse_value};
pub(super) use points::{Points, are_x_and_y, suggest_coordinates};
pub(super) use rows::{Spelling, matrix_of, write_rows};
pub(super) use shades::{Shades, is_white_alive, unclear_image};
pub(super) use symbols::{Alphabet, Symbols, is_usual};
pub(super) use words::{integer, looks_like_cells, looks_like_runs, tidy};

pub(super) use super::clean::Text;
pub(super) use super::rule_files::EmbeddedRule;
pub use state_symbols::StateSymbols;
