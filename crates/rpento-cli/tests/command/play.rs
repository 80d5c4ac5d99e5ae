//! `play`, on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Command;

use nix::sys::termios::tcgetattr;

use crate::{BINARY, Shell, signal};

fn read_until(terminal: &mut File, wanted: &str) -> String {
    let mut seen = Vec::new();
    while !seen.ends_with(wanted.as_bytes()) {
        let mut byte = [0];
        terminal.read_exact(&mut byte).unwrap();
        seen.extend(byte);
    }
    String::from_utf8(seen).unwrap()
}

#[test]
fn it_draws_steps_and_puts_the_terminal_back_however_it_ends() {
    for (ending, status) in [("q", 0), ("\x03", 130), ("TERM", 143), ("HUP", 129)] {
        let pty = nix::pty::openpty(None, None).unwrap();
        let (mut terminal, inside) = (File::from(pty.master), File::from(pty.slave));
        let settings = tcgetattr(&inside).unwrap();
        let mut command = Command::new(BINARY);
        command
            .args(["play", "glider", "--paused"])
            .stdin(inside.try_clone().unwrap())
            .stdout(inside.try_clone().unwrap());
        let mut child = command.spawn().unwrap();

        let screen = read_until(&mut terminal, "generation 0 · population 5");
        assert!(
            screen.contains(" ▀▄") && screen.contains("▀▀▀")
                || screen.contains(" ▄ ") && screen.contains("▄▄█"),
            "{screen}"
        );
        assert_ne!(tcgetattr(&inside).unwrap(), settings);
        terminal.write_all(b"bn").unwrap();
        assert!(
            read_until(&mut terminal, "generation 1 ").contains(|c| ('\u{2801}'..='\u{28ff}').contains(&c))
        );

        if ending.len() == 1 {
            terminal.write_all(ending.as_bytes()).unwrap()
        } else {
            signal(&child, ending)
        }
        read_until(&mut terminal, "\x1b[?25h\x1b[?7h\x1b[?1049l");
        assert_eq!((child.wait().unwrap().code(), tcgetattr(&inside).unwrap()), (Some(status), settings));
    }
    Shell::new().refuses("rpento play glider", 2, "terminal");
}
