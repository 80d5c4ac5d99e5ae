//! `rpento play`: a pattern in the terminal.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::style::{Attribute, Color, Colors, Print, ResetColor, SetAttribute, SetColors};
use crossterm::{cursor, execute, queue, terminal};
use rpento::render::{Palette, Theme, Viewport};
use rpento::{Control, ErrorKind, Int, Pattern, Rect, Universe};

use crate::arguments::{INPUT, Reading, Resources};
use crate::failure::{Failure, Outcome};
use crate::{input, signals};
use rpento::report::grouped;

const FRAME: Duration = Duration::from_millis(33);
const KEYS: &str =
    "space pause · n step · +/- speed · arrows pan · i/o zoom · f fit · b braille · r reset · q quit";

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = INPUT)]
    input: Option<PathBuf>,
    /// Draw eight cells to a character rather than two
    #[arg(long)]
    braille: bool,
    /// Start paused
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    pub reading: Reading,
}

/// The terminal, taken over until this is dropped, as it is on an error or a panic too.
struct Screen;

impl Screen {
    fn take() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self;
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(
            io::stdout(),
            ResetColor,
            cursor::Show,
            terminal::EnableLineWrap,
            terminal::LeaveAlternateScreen
        );
        let _ = terminal::disable_raw_mode();
    }
}

struct Player {
    shown: Pattern,
    /// The generation that it is on its way to.
    target: Int,
    /// 2^this generations a frame.
    speed: i32,
    is_paused: bool,
    is_braille: bool,
    /// The cell in the middle of the screen.
    x: Int,
    y: Int,
    /// A dot is 2^this cells across.
    zoom: i32,
    /// The characters that the cells are drawn in.
    columns: usize,
    rows: usize,
}

pub fn play(arguments: &Arguments, quiet: bool) -> Outcome {
    if !io::stdout().is_terminal() {
        return Err(Failure::usage("play needs a terminal; for a pipe or a file, use run --every"));
    }
    let start = input::read_one(arguments.input.as_deref(), &arguments.reading, &arguments.resources, quiet)?;
    let builder = arguments.resources.builder(&arguments.reading);
    let mut universe = builder.build(start.clone())?;
    let interrupted = signals::catch_with_hangups()?;
    let _screen = Screen::take()?;
    let (shown, target, x, y) = (start.clone(), start.generation().clone(), Int::ZERO, Int::ZERO);
    let mut player = Player {
        shown,
        target,
        speed: -1,
        is_paused: arguments.paused,
        is_braille: arguments.braille,
        x,
        y,
        zoom: 0,
        columns: 0,
        rows: 0,
    };
    player.measure()?;
    player.fit();
    player.zoom = player.zoom.max(0);

    let (mut last_step, mut is_stale) = (Instant::now(), true);
    while !interrupted.load(Ordering::Relaxed) && !arguments.resources.is_out_of_time() {
        let frame_end = Instant::now() + FRAME;
        if !player.is_paused
            && player.target == *universe.generation()
            && last_step.elapsed() >= FRAME * (1 << (-player.speed).max(0)) - FRAME / 4
        {
            player.target += player.step();
            last_step = Instant::now();
        }
        is_stale |= player.advance(&mut universe)?;
        if std::mem::take(&mut is_stale) {
            player.draw()?;
        }
        while event::poll(frame_end.saturating_duration_since(Instant::now()))? {
            is_stale = true;
            match event::read()? {
                Event::Key(key) if key.is_release() => {}
                Event::Key(KeyEvent {
                    code: KeyCode::Char('c'), modifiers: KeyModifiers::CONTROL, ..
                }) => return Err(Failure::interrupted()),
                Event::Key(KeyEvent { code: KeyCode::Char('q') | KeyCode::Esc, .. }) => return Ok(()),
                Event::Key(KeyEvent { code: KeyCode::Char('r'), .. }) => {
                    (universe, player.shown, player.target) =
                        (builder.build(start.clone())?, start.clone(), start.generation().clone());
                }
                Event::Key(key) => player.press(key.code),
                _ => player.measure()?,
            }
        }
    }
    Err(if signals::exit_status() == 0 { Failure::out_of_time() } else { Failure::interrupted() })
}

impl Player {
    fn measure(&mut self) -> io::Result<()> {
        let (columns, rows) =
            terminal::size().map(|size| if size.0 == 0 || size.1 == 0 { (80, 24) } else { size })?;
        (self.columns, self.rows) = (columns.into(), usize::from(rows).saturating_sub(2).max(1));
        Ok(())
    }

    fn step(&self) -> Int {
        Int::from(1) << self.speed.max(0) as u32
    }

    /// Works towards the target for a frame's time, so that keys are never kept waiting. Says if anything changed.
    fn advance(&mut self, universe: &mut Universe) -> Outcome<bool> {
        match universe
            .advance_with(&self.target - universe.generation(), &mut Control::new().time_limit(2 * FRAME))
        {
            Err(error) if error.kind() != ErrorKind::TimeLimit => return Err(error.into()),
            _ if universe.generation() == self.shown.generation() => return Ok(false),
            _ => self.shown = universe.snapshot()?,
        }
        Ok(true)
    }

    /// The dots across and down a character.
    fn dots(&self) -> (usize, usize) {
        if self.is_braille { (2, 4) } else { (1, 2) }
    }

    fn cells_in(&self, dots: usize) -> Int {
        Int::from(dots) << self.zoom.max(0) as u32 >> (-self.zoom).max(0) as u32
    }

    fn fit(&mut self) {
        let Some(Rect { x, y, width, height }) = self.shown.bounding_box() else { return };
        (self.x, self.y, self.zoom) = (x + &width / 2, y + &height / 2, -2);
        while self.cells_in(self.columns * self.dots().0) < width
            || self.cells_in(self.rows * self.dots().1) < height
        {
            self.zoom += 1;
        }
    }

    fn press(&mut self, key: KeyCode) {
        let stride = self.cells_in(self.rows * self.dots().1 / 4) + 1;
        match key {
            KeyCode::Char(' ' | 'p') => {
                (self.is_paused, self.target) = (!self.is_paused, self.shown.generation().clone())
            }
            KeyCode::Char('n' | '.') | KeyCode::Enter => {
                (self.is_paused, self.target) = (true, &self.target + self.step())
            }
            KeyCode::Char('+' | '=') => self.speed = (self.speed + 1).min(200),
            KeyCode::Char('-' | '_') => {
                (self.speed, self.target) = ((self.speed - 1).max(-5), self.shown.generation().clone())
            }
            KeyCode::Char('i' | ']') => self.zoom = (self.zoom - 1).max(-3),
            KeyCode::Char('o' | '[') => self.zoom = (self.zoom + 1).min(4000),
            KeyCode::Char('f') => self.fit(),
            KeyCode::Char('b') => self.is_braille = !self.is_braille,
            KeyCode::Left | KeyCode::Char('h') => self.x -= stride,
            KeyCode::Right | KeyCode::Char('l') => self.x += stride,
            KeyCode::Up | KeyCode::Char('k') => self.y -= stride,
            KeyCode::Down | KeyCode::Char('j') => self.y += stride,
            _ => {}
        }
    }

    fn draw(&self) -> Outcome {
        let ((across, down), level, close) = (self.dots(), self.zoom.max(0) as u32, (-self.zoom).max(0));
        let (width, height) = (((self.columns * across) >> close) + 1, ((self.rows * down) >> close) + 1);
        let corner = |middle: &Int, samples: usize| middle - (Int::from(samples - 1) << level >> 1);
        let samples = self.shown.sample(&Viewport {
            x: corner(&self.x, width),
            y: corner(&self.y, height),
            width,
            height,
            level,
        })?;
        let dot = |x: usize, y: usize| samples[(y >> close) * width + (x >> close)];

        // Two states are drawn in the terminal's own colours.
        let has_colours = self.shown.rule().states() > 2
            && level == 0
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let palette = Palette::new(self.shown.rule(), Theme::Dark, level);
        let colour = |sample: u8| {
            if sample == 0 {
                Color::Reset
            } else {
                <(u8, u8, u8)>::from(palette.colours[usize::from(sample)]).into()
            }
        };
        let (mut out, mut in_use) = (Vec::new(), Inks::default());
        for row in 0..self.rows {
            queue!(out, cursor::MoveTo(0, row as u16))?;
            for column in 0..self.columns {
                let at = |(dx, dy): (usize, usize)| {
                    dot(column * across + dx, row * down + dy).min(if has_colours { u8::MAX } else { 1 })
                };
                let (character, inks) =
                    if self.is_braille { braille(at) } else { half_blocks(at((0, 0)), at((0, 1))) };
                if has_colours && std::mem::replace(&mut in_use, inks) != inks {
                    queue!(out, SetColors(Colors::new(colour(inks.foreground), colour(inks.background))))?;
                }
                queue!(out, Print(character))?;
            }
        }
        let pace = match self.speed {
            _ if self.is_paused => "paused".into(),
            ..0 => format!("1/{} a frame", 1 << -self.speed),
            speed => format!("2^{speed} a frame"),
        };
        let scale = if self.zoom > 0 { format!("1:2^{}", self.zoom) } else { format!("{}:1", 1 << close) };
        let (generation, population) = (grouped(self.shown.generation()), grouped(self.shown.population()));
        let status = format!(
            " generation {generation} · population {population} · {pace} · {scale} · {}",
            self.shown.rule_string()
        );
        for (row, style, text) in
            [(self.rows, Attribute::Reverse, status.as_str()), (self.rows + 1, Attribute::Dim, KEYS)]
        {
            let line = String::from_iter(
                text.chars().filter(|c| !c.is_control()).chain(std::iter::repeat(' ')).take(self.columns),
            );
            queue!(
                out,
                ResetColor,
                cursor::MoveTo(0, row as u16),
                SetAttribute(style),
                Print(line),
                SetAttribute(Attribute::Reset)
            )?;
        }
        let mut screen = io::stdout().lock();
        screen.write_all(&out)?;
        Ok(screen.flush()?)
    }
}

/// The samples whose colours a character is drawn in.
#[derive(Clone, Copy, Default, PartialEq)]
struct Inks {
    foreground: u8,
    background: u8,
}

/// The character that shows two samples, one above the other.
fn half_blocks(upper: u8, lower: u8) -> (char, Inks) {
    let (character, foreground, background) = match (upper, lower) {
        (0, 0) => (' ', 0, 0),
        (0, _) => ('▄', lower, 0),
        (_, 0) => ('▀', upper, 0),
        _ if upper == lower => ('█', upper, 0),
        _ => ('▀', upper, lower),
    };
    (character, Inks { foreground, background })
}

/// The character that shows 2×4 samples. Unicode gives the dots their bits in the order below.
fn braille(at: impl Fn((usize, usize)) -> u8) -> (char, Inks) {
    let dots = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)].map(at);
    let bits = dots.iter().rfold(0, |bits, &dot| bits << 1 | u32::from(dot != 0));
    let character = if bits == 0 { ' ' } else { char::from_u32(0x2800 + bits).unwrap_or(' ') };
    let foreground = dots.into_iter().filter(|&dot| dot != 0).min().unwrap_or(0);
    (character, Inks { foreground, background: 0 })
}
