//! The viewer, with no HTTP and no threads. `rpento view` hosts it behind a server, and the static page in a worker.
//!
//! The page is in `page/`. It imports `transport.js`, which each host supplies, and which carries each of its calls to
//! [`Session::call`]. This crate is a part of those two hosts, and has no stable Rust API.

mod editor;
mod files;
mod grid;
mod labels;
mod lesson;
mod protocol;
mod question;
mod run;
mod session;
mod timeline;

pub use files::written;
pub use protocol::Outcome;
pub use question::Question;
pub use session::Session;

macro_rules! page {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../page/", $name)))),*] };
}

/// The name and the text of each of the page's files, but for `transport.js`.
pub const PAGE: &[(&str, &str)] = page![
    "index.html",
    "icon.svg",
    "parts.css",
    "style.css",
    "answer.js",
    "board.js",
    "camera.js",
    "chart.js",
    "keeper.js",
    "keys.js",
    "dom.js",
    "editor.js",
    "files.js",
    "gestures.js",
    "ink.js",
    "lesson.js",
    "link.js",
    "main.js",
    "notices.js",
    "once.js",
    "panel.js",
    "player.js",
    "walkthrough.js"
];
