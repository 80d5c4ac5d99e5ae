//! One pattern, its past, and the calls that a page makes on them. No call runs for long.

mod input;

use rpento::format::{Reader, Writer};
use rpento::{Edges, ErrorKind, Int, Pattern, Rule, Topology, Universe, UniverseBuilder, budget};
use serde_json::{Value, json};
use web_time::{Duration, Instant};

use crate::editor::Selection;
use crate::grid::{emptied, have_one_setting, regridded};
use crate::protocol::{Action, Outcome, Place, Rectangle, parse, read_place, read_rect, write_rect};
use crate::question::Question;
use crate::run::{Point, Run};
use crate::timeline::{Change, Stored, Timeline};
use crate::{files, labels, lesson};

/// A state is kept after this much computing, which is then about the most that a step back takes.
const CHECKPOINT_EVERY: Duration = Duration::from_millis(300);

/// What a [`Run`] may spend on the chart. A step must not slow the play down, but a jump can wait for a blink.
const ALLOWANCE_OF_A_STEP: u32 = 200_000;
const ALLOWANCE_OF_A_JUMP: u32 = 3_000_000;

/// What one tab, or one `<rpento-view>`, is looking at.
pub struct Session {
    /// What the page draws. During a run, the universe is ahead of it.
    shown: Pattern,
    universe: Universe,
    run: Option<Run>,
    timeline: Timeline,
    /// During a run that goes back, the timeline as it was. Such a run is undone unless it arrives.
    before_rewind: Option<Timeline>,
    since_checkpoint: Duration,
    /// How long it last took to keep a state in the middle of a run.
    time_to_look: Duration,
    /// The last selection, for as long as nothing else has changed the pattern.
    selection: Option<Selection>,
    /// The state that the stroke in hand leaves behind.
    ink: u8,
    /// Whether the stroke or the drag in hand has changed anything yet, and so has its undo.
    has_its_undo: bool,
    /// It has no rule of its own, and remembers each rule file that the session has met.
    reader: Reader,
    builder: UniverseBuilder,
    memory: usize,
    /// For the next reply.
    points: Vec<Point>,
    warnings: Vec<String>,
    /// The name and the body of the last change, if it was refused for a loss that the user may allow.
    refused: Option<(String, Vec<u8>)>,
}

impl Session {
    /// The `reader` and the `builder` should keep to the same limit of `memory`, in bytes.
    pub fn new(
        pattern: Pattern,
        mut reader: Reader,
        builder: UniverseBuilder,
        memory: usize,
    ) -> Outcome<Self> {
        reader.remember(pattern.rule());
        Ok(Self {
            universe: builder.build(pattern.clone())?,
            timeline: Timeline::new(pattern.clone()),
            shown: pattern,
            run: None,
            before_rewind: None,
            since_checkpoint: Duration::ZERO,
            time_to_look: Duration::ZERO,
            selection: None,
            ink: 1,
            has_its_undo: false,
            reader,
            builder,
            memory,
            points: Vec::new(),
            warnings: Vec::new(),
            refused: None,
        })
    }

    /// A session that starts from where this one is, and then goes its own way.
    pub fn fork(&self) -> Outcome<Self> {
        let fork = Self::new(self.shown.clone(), self.reader.clone(), self.builder.clone(), self.memory)?;
        Ok(Self { timeline: self.timeline.clone(), ..fork })
    }

    /// Takes up what the call `save` gave.
    fn restore(&mut self, stored: Vec<Stored>) -> Outcome {
        let (timeline, now) = Timeline::restore(stored)?;
        timeline.earlier_states().for_each(|state| self.reader.remember(state.rule()));
        self.show(now).map(|()| self.timeline = timeline)
    }

    /// What is needed to analyse the run that is in hand, from where it was loaded or last changed.
    pub fn question(&self) -> Question {
        Question { pattern: self.timeline.last_origin().clone(), builder: self.builder.clone() }
    }

    /// Answers one of the page's calls. `page/protocol.d.ts` describes the replies.
    pub fn call(&mut self, name: &str, body: &[u8]) -> Outcome<Vec<u8>> {
        let error = match self.answer(name, body).map_err(|error| error.downcast::<rpento::Error>()) {
            Ok(reply) => return Ok(reply),
            Err(Err(other)) => return Err(other),
            Err(Ok(error)) => error,
        };
        // A page has no options to name. For a loss, it has a button.
        if error.loss().is_some() && name != "export" {
            self.refused = Some((name.into(), body.into()));
        }
        Err(error.cause().into())
    }

    /// Makes the change that was refused, with its loss.
    fn force(&mut self) -> Outcome<Vec<u8>> {
        let (name, body) = self.refused.take().ok_or("there is nothing to go on with")?;
        let usual = self.reader.clone();
        self.reader = usual.clone().force(true).clip(true);
        let reply = self.answer(&name, &body);
        self.reader = usual;
        self.reader.remember(self.shown.rule());
        reply
    }

    fn answer(&mut self, name: &str, body: &[u8]) -> Outcome<Vec<u8>> {
        let reply = match name {
            "frame" => return files::frame(&self.shown, body),
            "export" => return self.export(parse(body)?),
            "force" => return self.force(),
            "act" => self.act(parse(body)?)?,
            "load" => self.change(|session| session.load(body))?,
            "load-afresh" => self.change(|session| session.load_afresh(parse(body)?))?,
            "save" => json!(self.timeline.store(&self.shown)?),
            "restore" => self.change(|session| session.restore(parse(body)?))?,
            "states" => files::states(self.shown.rule(), parse(body)?)?,
            "paste" => self.change(|session| session.paste(parse(body)?))?,
            "state" => self.state(),
            "loss" => {
                let writer = Writer::new(parse::<&str>(body)?.parse()?);
                json!(writer.omission(&self.shown).or_else(|| writer.trouble_in_golly(&self.shown)))
            }
            "labels" => labels::labels(&self.shown, &read_rect(&parse(body)?)?)?,
            "lesson" => lesson::lesson(&self.shown, &parse::<&str>(body)?.parse()?)?,
            "nearest" => {
                let (x, y) = read_place(&parse(body)?)?;
                json!(self.shown.cell_near(&x, &y)?.map(|(x, y)| [x.to_string(), y.to_string()]))
            }
            "choices" => json!({
                "patterns": Vec::from_iter(Pattern::builtin_names()),
                "rules": Vec::from_iter(Rule::named().map(|(name, rule)| [name.to_owned(), rule.to_string()])),
            }),
            _ => return Err("bad request: there is no such call".into()),
        };
        Ok(reply.to_string().into())
    }

    fn state(&self) -> Value {
        let (pattern, past) = (&self.shown, self.timeline.past());
        let ((x, y), topology) = (pattern.grid_corner(), pattern.topology());
        let span = |start: &Int, side: Option<u64>| side.map(|side| [start.to_string(), side.to_string()]);
        let origins =
            past.origins.iter().map(|origin| (origin.pattern.generation().to_string(), origin.edition));
        json!({
            "generation": pattern.generation().to_string(),
            "population": pattern.population().to_string(),
            "bounds": pattern.bounding_box().as_ref().map(write_rect),
            "columns": span(x, topology.width()),
            "rows": span(y, topology.height()),
            "rule": pattern.rule_string(),
            "states": pattern.rule().states(),
            "isHexagonal": pattern.rule().is_hexagonal(),
            "name": pattern.name(),
            "comments": Vec::from_iter(pattern.comments().iter().take(500)),
            "story": past.story,
            "origins": Vec::from_iter(origins),
            "home": self.timeline.start().bounding_box().as_ref().map(write_rect),
            "selection": self.selection.as_ref().map(|selection| write_rect(&selection.rect)),
            "canUndo": self.timeline.can_undo(),
            "canRedo": self.timeline.can_redo(),
            "canForce": self.refused.is_some(),
        })
    }

    /// The pattern as a file, or else a selection. One that floats does not take along what lies under it.
    fn export(&self, (format, selection): (&str, Option<(Rectangle, bool)>)) -> Outcome<Vec<u8>> {
        let part = match selection {
            Some((rectangle, floats)) => self.selected(&rectangle, floats)?.alone()?,
            None => self.shown.clone(),
        };
        files::written(&part, &Writer::new(format.parse()?))
    }

    /// The selection that `floats` in this `rectangle`, or else the cells that lie there.
    fn selected(&self, rectangle: &Rectangle, floats: bool) -> Outcome<Selection> {
        let rect = read_rect(rectangle)?;
        let floating = self.selection.clone().filter(|last| floats && last.rect == rect);
        floating.map_or_else(|| Selection::lift(&self.shown, rect), Ok)
    }

    fn act(&mut self, action: Action) -> Outcome<Value> {
        match action {
            Action::Resume => self.proceed(),
            _ => self.change(|session| session.perform(action)),
        }
    }

    /// Ends any run where it is, and then does `job`.
    fn change(&mut self, job: impl FnOnce(&mut Self) -> Outcome) -> Outcome<Value> {
        self.refused = None;
        self.warnings.clear();
        self.end_run()?;
        // The past is forgotten as far as need be to leave half of the memory for the present.
        while budget::room() < self.memory / 2 && self.timeline.forget_one_state() {}
        job(self)?;
        self.proceed()
    }

    /// Does a slice of the run, if there is one, and makes the reply. That has a state once there is none.
    fn proceed(&mut self) -> Outcome<Value> {
        if let Some(run) = &mut self.run {
            let started = Instant::now();
            let has_arrived = run.slice(&mut self.universe, &mut self.points);
            self.since_checkpoint += started.elapsed();
            match has_arrived {
                Ok(false) => {
                    self.keep_a_state_on_the_way();
                    return Ok(json!({ "reached": self.universe.generation().to_string() }));
                }
                Ok(true) => self.before_rewind = None,
                Err(_) => {}
            }
            self.end_run().and(has_arrived).inspect_err(|_| self.points.clear())?;
        }
        let (points, warnings) = (std::mem::take(&mut self.points), std::mem::take(&mut self.warnings));
        Ok(json!({ "state": self.state(), "points": points, "warnings": warnings }))
    }

    fn perform(&mut self, action: Action) -> Outcome {
        match action {
            Action::Resume | Action::Stop => Ok(()),
            Action::Advance { generations } => {
                self.start_run(self.shown.generation() + generations.parse::<Int>()?, ALLOWANCE_OF_A_STEP)
            }
            Action::Go { generation } => self.start_run(generation.parse()?, ALLOWANCE_OF_A_JUMP),
            Action::Draw { cells, state, starts_stroke } => self.draw(&cells, state, starts_stroke),
            Action::Edit { selection, floats, edit, continues } => {
                let continues = continues && floats && self.selection.is_some();
                self.put_down(self.selected(&selection, floats)?.edited(&edit)?, continues)
            }
            Action::Undo => {
                self.timeline.undo(self.shown.clone()).map_or(Ok(()), |earlier| self.show(earlier))
            }
            Action::Redo => self.timeline.redo(self.shown.clone()).map_or(Ok(()), |later| self.show(later)),
            Action::Soup { side, seed, wraps } => {
                let mut soup = Pattern::soup(side.into(), side.into(), seed.into(), 0.5)?;
                soup.set_rule(self.shown.rule().clone())?;
                if wraps {
                    soup.bound(Edges::Wrap)?;
                }
                self.replace(soup, Change::NewPattern)
            }
            Action::Clear => {
                let mut blank = untitled_if_empty(emptied(&self.shown));
                blank.set_generation(0);
                self.replace(blank, Change::NewPattern)
            }
            Action::Rule { rule } => {
                let converted = self.under_rule(self.shown.clone(), rule)?;
                self.edit(converted, Change::RuleOrGrid, false)
            }
            Action::Grid { grid } => {
                self.edit(regridded(&self.shown, grid.parse()?)?, Change::RuleOrGrid, false)
            }
        }
    }

    /// Carries on from `pattern`.
    fn show(&mut self, pattern: Pattern) -> Outcome {
        self.universe = self.builder.build(pattern.clone())?;
        self.reader.remember(pattern.rule());
        (self.shown, self.selection) = (pattern, None);
        Ok(())
    }

    /// The same, in a way that can be undone.
    fn replace(&mut self, pattern: Pattern, change: Change) -> Outcome {
        let before = self.shown.clone();
        self.show(pattern)?;
        // The empty plane that a session may start with is not worth going back to.
        if change != Change::NewPattern || self.timeline.can_undo() || before != Pattern::new() {
            self.timeline.before_change(before);
        }
        self.timeline.after_change(self.shown.clone(), change);
        Ok(())
    }

    /// The same, as a part of the last change.
    fn amend(&mut self, pattern: Pattern, change: Change) -> Outcome {
        self.show(pattern)?;
        self.timeline.after_change(self.shown.clone(), change);
        Ok(())
    }

    /// Makes a change, which is undone together with the last if it `continues` that. One that changes nothing leaves no
    /// trace, so the run still counts from where it began.
    fn edit(&mut self, pattern: Pattern, change: Change, continues: bool) -> Outcome {
        self.has_its_undo &= continues;
        if pattern == self.shown {
            return Ok(());
        }
        let record = if self.has_its_undo { Self::amend } else { Self::replace };
        record(self, untitled_if_empty(pattern), change).map(|()| self.has_its_undo = true)
    }

    fn put_down(&mut self, selection: Selection, continues: bool) -> Outcome {
        self.edit(selection.put_down()?, Change::Cells, continues)?;
        self.selection = Some(selection);
        Ok(())
    }

    fn draw(&mut self, cells: &[Place], state: u8, starts_stroke: bool) -> Outcome {
        let mut pattern = self.shown.clone();
        for (index, cell) in cells.iter().enumerate() {
            let (x, y) = read_place(cell)?;
            if starts_stroke && index == 0 {
                let state = state.min((pattern.rule().states() - 1) as u8);
                self.ink = if pattern.get(&x, &y) == state { 0 } else { state };
            }
            match pattern.set(x, y, self.ink) {
                // A stroke may stray off the grid.
                Err(error) if error.kind() == ErrorKind::Invalid => {}
                outcome => outcome?,
            }
        }
        self.edit(pattern, Change::Cells, !starts_stroke)
    }

    fn start_run(&mut self, generation: Int, allowance: u32) -> Outcome {
        let generation = generation.max(self.timeline.start().generation().clone());
        let goes_back = generation < *self.shown.generation();
        if goes_back {
            let mut timeline = self.timeline.clone();
            let drops_an_edit = timeline.is_edited_after(&generation);
            if drops_an_edit {
                timeline.before_change(self.shown.clone());
            }
            self.universe = self.builder.build(timeline.rewind(&generation))?;
            self.before_rewind = Some(std::mem::replace(&mut self.timeline, timeline));
            self.warnings
                .extend(drops_an_edit.then(|| "that went back past an edit; Undo returns to it".into()));
        }
        // On the way back, the chart has been drawn already.
        self.run =
            Some(Run::new(&self.universe, &self.shown, &generation, if goes_back { 0 } else { allowance })?);
        Ok(())
    }

    /// Shows where the run has come to, if there is one.
    fn end_run(&mut self) -> Outcome {
        if self.run.take().is_none() {
            return Ok(());
        }
        if let Some(timeline) = self.before_rewind.take() {
            // The replay has stopped at some early generation that nobody asked for.
            self.timeline = timeline;
            self.warnings.clear();
            return self.show(self.shown.clone());
        }
        let reached = match self.universe.snapshot() {
            Ok(reached) => reached,
            // With no room to look at the result, the best that is left is to be where the run began.
            Err(error) => return self.amend(self.shown.clone(), Change::RuleOrGrid).and(Err(error.into())),
        };
        let before = std::mem::replace(&mut self.shown, reached);
        self.selection = None;
        if !have_one_setting(&before, &self.shown) {
            if let Err(error) = self.keep_setting_of(&before) {
                self.warnings
                    .push(format!("the rule is back to {}, since {error}", self.shown.rule_string()));
            }
        } else if self.since_checkpoint > CHECKPOINT_EVERY {
            self.keep(self.shown.clone());
        }
        Ok(())
    }

    /// Lets a step back after a long jump start from near its end. It costs at most a tenth of the time.
    fn keep_a_state_on_the_way(&mut self) {
        let is_due = self.since_checkpoint > CHECKPOINT_EVERY.max(10 * self.time_to_look);
        if is_due && budget::room() > self.memory / 4 * 3 {
            let started = Instant::now();
            self.universe.snapshot().into_iter().for_each(|state| self.keep(state));
            (self.since_checkpoint, self.time_to_look) = (Duration::ZERO, started.elapsed());
        }
    }

    fn keep(&mut self, state: Pattern) {
        self.since_checkpoint = Duration::ZERO;
        // A large board would be a whole copy.
        if state.population() < 10_000_000 || state.topology() == Topology::INFINITE {
            self.timeline.keep(state);
        }
    }

    /// Going back in time brings back the old cells, but the rule and the grid stay as they were `before` that.
    fn keep_setting_of(&mut self, before: &Pattern) -> Outcome {
        let cells = self.under_rule(self.shown.clone(), before.rule().to_string())?;
        let mut pattern =
            emptied(before).union(&cells).map_err(|_| "these cells do not fit on the later board")?;
        pattern.set_generation(cells.generation());
        if pattern.generation() > self.timeline.start().generation() {
            let (old, new) = (self.shown.rule_string(), pattern.rule_string());
            self.warnings.push(format!("these cells came about under {old}, and from here on follow {new}"));
        }
        self.amend(pattern, Change::RuleOrGrid)
    }
}

/// A name and comments are about cells, and go with the last of them.
fn untitled_if_empty(mut pattern: Pattern) -> Pattern {
    if pattern.population() == 0 {
        pattern.set_name(None);
        pattern.set_comments(Vec::new());
    }
    pattern
}
