//! Results as they are shown: in words for people, and in fields for programs.
//!
//! Each result is worded once, as a [`Report`], which the command prints and the viewer lays out. Each also implements
//! serde's `Serialize`, which gives the command's JSON and the fields of Python's results.
//!
//! ```
//! use rpento::Pattern;
//! use rpento::report::Report;
//!
//! let glider = Pattern::builtin("glider").unwrap().identify()?;
//! assert_eq!(Report::of_identity(&glider, &0.into()).facts[0], ("kind", "spaceship".into()));
//! assert!(serde_json::to_string(&glider).unwrap().starts_with(r#"{"kind":"spaceship","period":4,"#));
//! # Ok::<(), rpento::Error>(())
//! ```

mod fields;
mod identity;
mod layout;
mod lists;

pub use layout::{Report, Table, grouped};
