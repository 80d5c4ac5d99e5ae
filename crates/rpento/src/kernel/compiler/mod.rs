//! A small *just-in-time compiler*, from a rule's circuit to machine code for AVX2, AVX-512 or NEON.
//!
//! An interpreter keeps every wire in memory, and spends its time on loads and stores. Compiled, the wires are
//! registers, and a gate takes a fraction of a cycle. Each kernel is one loop, which takes in a vector of cells and gives
//! out a vector of next states:
//!
//! | File | Stage |
//! |---|---|
//! | [`layout`] | the ways in which cells can lie in memory, each of which has a kernel of its own |
//! | [`body`] | circuit to operations on values: loads, shifts and gates |
//! | [`registers`] | values to registers |
//! | `x86`, `arm` | instructions to bytes |
//! | [`code`] | bytes to executable memory, and the one call into it |
//! | [`tiers`] | when all this is worth doing |

#[cfg(any(target_arch = "aarch64", test))]
mod arm;
mod body;
mod code;
#[cfg(test)]
mod emulator;
mod layout;
mod machine;
mod registers;
#[cfg(test)]
mod tests;
mod tiers;
#[cfg(any(target_arch = "x86_64", test))]
mod x86;

pub(super) use code::{Call, Code, Frame};
pub(super) use layout::{CellLayout, WIDEST_NARROW_ROW};
pub(super) use tiers::Compiler;
