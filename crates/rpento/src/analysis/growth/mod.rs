//! Patterns that grow for ever: guns, rakes and puffers, which are proven, and all others, which are fitted.
//!
//! | File | Step |
//! |---|---|
//! | [`codes`] | the population shows a period, or else is fitted to a power |
//! | [`guess`] | the pattern is cut into objects and a rest, and the rest is seen to come round again |
//! | [`source`] | each part of that rest is followed through a period, to see what it leaves |
//! | [`forecast`] | the sources and the objects together say what the pattern will be |
//! | [`proof`] | none of them will ever disturb another |
//! | [`describe`], [`fit`] | what is said of a whole pattern, with a proof and without |

pub(crate) mod codes;
mod describe;
mod fit;
mod forecast;
mod guess;
mod proof;
mod source;

pub use describe::{Growth, Stream};
pub(crate) use describe::{describe, phases_of_a_gun};
pub(crate) use fit::{LinearSpell, fit};
pub(crate) use forecast::Forecast;
pub(crate) use guess::{Hunt, Trend, examine, is_small_enough, linear_code};
