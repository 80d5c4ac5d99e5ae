//! Listing the distinct collisions of gliders, with each other or with a target, and what each leaves.
//!
//! A collision of three starts with two pieces that are near each other. If those interact, the third may come later. If
//! they do not, it must be the third that makes all of them interact at once.

mod arrivals;
mod product;

use std::sync::Arc;

use arrivals::{RuleLookup, Scene};
use product::{Product, Wanted};
use rustc_hash::FxHashSet;

use super::Census;
use super::matching::as_an_object;
use super::object::{Cluster, Object, PlacedCluster, RuleFacts, cells_at};
use super::search::{Ending, SoupRunner};
use super::settle::Policy;
use crate::driver::Stop;
use crate::format::{Format, Writer};
use crate::shape::{self, Cell, Orientation};
use crate::sys::Threads;
use crate::{Control, Error, InstructionSet, Int, Pattern, Result, Rule};

/// The most cells of a target, and the longest delay.
const LARGEST_TARGET: usize = 10_000;
const LONGEST_DELAY: u64 = 10_000;

/// Each thread runs this many collisions before they are handed over.
const BATCH: usize = 256;

/// Which collisions to list. Two are the same if their last generation before any interaction is, up to a shift and to
/// the turns and reflections that leave the rule unchanged.
///
/// ```
/// use rpento::Control;
/// use rpento::analysis::Collider;
///
/// assert_eq!(Collider::new().list(&mut Control::new())?.len(), 71);
/// let ways = Collider::new().makes("xs7_178c").list(&mut Control::new())?;
/// assert_eq!(ways[0].pattern.lifespan()?.settled.unwrap().census.unwrap().get("xs7_178c"), 1);
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Collider {
    gliders: Option<usize>,
    target: Option<Pattern>,
    rule: Option<Rule>,
    max_delay: Option<u64>,
    makes: Option<Wanted>,
    is_clean: bool,
    threads: Option<usize>,
}

/// One way for some gliders to meet, and what comes of it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Collision {
    /// The pieces, just before they come near each other. A target is in its own place and phase.
    #[serde(rename = "rle", serialize_with = "as_rle")]
    pub pattern: Pattern,
    /// The generation at which that pattern settles, unless it is not shown to.
    pub lifespan: Option<u64>,
    /// What it leaves, as a [`Search`](super::Search) would count it.
    pub census: Census,
}

fn as_rle<S: serde::Serializer>(pattern: &Pattern, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&Writer::new(Format::Rle).to_text(pattern).map_err(serde::ser::Error::custom)?)
}

impl Collider {
    /// The delay that is allowed unless [`Self::max_delay`] gives another.
    pub const DEFAULT_DELAY: u64 = 4;

    /// Two gliders, under Life.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many gliders: 2 or 3, or with a target 1 or 2. The default is the fewer.
    pub fn gliders(mut self, count: usize) -> Self {
        self.gliders = Some(count);
        self
    }

    /// Something for the gliders to hit, which must repeat: a still life, an oscillator, a ship, or several that stay put.
    /// Its grid is left out.
    pub fn target(mut self, target: Pattern) -> Self {
        self.target = Some(target);
        self
    }

    /// A two-state rule of range 1 in which the glider flies. The default is the target's, or else Life.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.rule = Some(rule);
        self
    }

    /// The most generations from the first interaction of two pieces to that of a third with them.
    pub fn max_delay(mut self, generations: u64) -> Self {
        self.max_delay = Some(generations);
        self
    }

    /// Keeps only the collisions that leave this `object`, alone or among others. It is an apgcode, a built-in name, or
    /// the text of a pattern, and is otherwise as for [`Self::makes_pattern`].
    pub fn makes(mut self, object: impl Into<String>) -> Self {
        self.makes = Some(Wanted::Text(object.into()));
        self
    }

    /// Keeps only the collisions that leave all the objects that `pattern` settles into. If those keep pace with each other,
    /// as in a traffic light, they must be arranged alike too.
    pub fn makes_pattern(mut self, pattern: Pattern) -> Self {
        self.makes = Some(Wanted::Pattern(pattern.into()));
        self
    }

    /// Keeps only the collisions that leave nothing but what they are to make.
    pub fn clean(mut self, is_clean: bool) -> Self {
        self.is_clean = is_clean;
        self
    }

    /// The most threads to use. The default is `RPENTO_THREADS`, or else every core that the process may use.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = Some(count);
        self
    }

    /// All the collisions, in an order that does not depend on the threads, unless `control` stops it.
    pub fn list(&self, control: &mut Control<'_>) -> Result<Vec<Collision>> {
        let mut all = Vec::new();
        self.for_each(control, |collision| {
            all.push(collision);
            Ok(())
        })?;
        Ok(all)
    }

    /// Gives each collision to `take` as it is found. Progress is in the ways for the first two pieces to meet.
    pub fn for_each(
        &self,
        control: &mut Control<'_>,
        mut take: impl FnMut(Collision) -> Result<()>,
    ) -> Result<()> {
        self.run(control, &mut take)
    }

    fn run(&self, control: &mut Control<'_>, take: &mut dyn FnMut(Collision) -> Result<()>) -> Result<()> {
        let (stop, threads) = (control.stop(), Threads::new(self.threads));
        let pieces = Colliding::new(self, stop)?;
        if self.is_clean && self.makes.is_none() {
            return Err(Error::invalid(
                "a collision is clean only for what it is to make, and that is not given",
            ));
        }
        let wanted =
            self.makes.as_ref().map(|wanted| Product::new(wanted, self.is_clean, &pieces.facts.rule, stop));
        let wanted = wanted.transpose()?;
        let starts = pieces.starts(self.delay()?, stop)?;
        let runners =
            (0..threads.count()).map(|_| SoupRunner::new(&pieces.facts.rule, InstructionSet::detect()));
        let (mut runners, mut seen) = (runners.collect::<Result<Vec<_>>>()?, FxHashSet::default());

        for (round, some_starts) in starts.chunks(threads.count()).enumerate() {
            let mut jobs = Vec::from_iter(some_starts.iter().map(|start| (start, Ok(Vec::new()))));
            threads.for_each(&mut jobs, |(start, found)| *found = pieces.complete(start, stop));
            let mut new = Vec::new();
            for (_, found) in jobs {
                new.extend(found?.into_iter().filter_map(|(key, cells)| seen.insert(key).then_some(cells)));
            }
            for batch in new.chunks(BATCH * threads.count()) {
                let shares = batch.chunks(batch.len().div_ceil(threads.count()));
                let mut jobs =
                    Vec::from_iter(runners.iter_mut().zip(shares).map(|job| (job, Ok(Vec::new()))));
                threads.for_each(&mut jobs, |((runner, share), collisions)| {
                    *collisions = share
                        .iter()
                        .map(|cells| pieces.collide(cells, wanted.as_ref(), runner, stop))
                        .collect();
                });
                for (_, collisions) in jobs {
                    collisions?.into_iter().flatten().try_for_each(&mut *take)?;
                }
            }
            control.report(&(round * threads.count() + some_starts.len()).into(), &starts.len().into());
        }
        Ok(())
    }

    fn delay(&self) -> Result<i64> {
        match self.max_delay.unwrap_or(Self::DEFAULT_DELAY) {
            delay @ ..=LONGEST_DELAY => Ok(delay as i64),
            _ => Err(Error::too_large(format!("the delay can be at most {LONGEST_DELAY} generations"))),
        }
    }
}

/// What there is to collide.
struct Colliding {
    facts: RuleFacts,
    table: RuleLookup,
    /// Each distinct phase of the glider, in each direction.
    gliders: Vec<PlacedCluster>,
    /// Each phase of the target, if there is one.
    targets: Vec<PlacedCluster>,
    /// The corner of the target, from which its cells are counted.
    corner: (Int, Int),
    has_three: bool,
}

/// All the pieces of a collision but the last.
struct Start<'a> {
    pieces: Vec<PlacedCluster>,
    /// What the last may be.
    last: &'a [PlacedCluster],
    /// How long after time 0 it may come, if the others interact then. If they do not, it has to come at time 0.
    delay: Option<i64>,
}

impl Colliding {
    fn new(options: &Collider, stop: Stop<'_>) -> Result<Self> {
        let (target, fewest) = (options.target.as_ref(), 2 - usize::from(options.target.is_some()));
        let rule = options.rule.as_ref().or(target.map(Pattern::rule)).cloned().unwrap_or(Rule::LIFE);
        let count = options.gliders.unwrap_or(fewest);
        if count != fewest && count != fewest + 1 {
            return Err(Error::invalid(format!(
                "a collision has 2 or 3 gliders, or 1 or 2 and a target, not {count}"
            )));
        } else if rule.states() > 2 || rule.range() > 1 || rule.has_b0() {
            return Err(Error::unsupported(format!(
                "collisions need a two-state rule of range 1 without B0, not {rule}"
            )));
        }
        let phases = |object: Object| {
            let cluster = Cluster::new(object);
            (0..cluster.object.period() as i64).map(move |age| PlacedCluster {
                cluster: cluster.clone(),
                x: 0,
                y: 0,
                age,
            })
        };

        let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| Cell { x, y, state: 1 });
        let (mut gliders, mut shapes) = (Vec::new(), FxHashSet::default());
        for orientation in Orientation::all_under(&Rule::LIFE) {
            let ship = as_an_object(&orientation.apply_to_all(&glider), &rule, stop)?.filter(Object::moves);
            let is_new =
                |phase: &PlacedCluster| shapes.insert(shape::at_origin(&Vec::from_iter(phase.at(0))).0);
            gliders.extend(ship.into_iter().flat_map(phases).filter(is_new));
        }
        if gliders.is_empty() {
            return Err(Error::unsupported(format!("the glider does not fly under {rule}")));
        }

        let (mut targets, mut corner) = (Vec::new(), (Int::ZERO, Int::ZERO));
        if let Some(target) = target {
            let bounds =
                target.bounding_box().ok_or_else(|| Error::invalid("the target has no live cells"))?;
            if *target.rule() != rule {
                return Err(Error::invalid(format!(
                    "the target is under the rule {}, and not {rule}",
                    target.rule()
                )));
            } else if target.population() > LARGEST_TARGET || bounds.width.max(bounds.height) > LARGEST_TARGET
            {
                return Err(Error::too_large(format!(
                    "a target may have {LARGEST_TARGET} cells, and be as many across"
                )));
            }
            let object = as_an_object(&shape::cells_of(target).unwrap_or_default(), &rule, stop)?
                .ok_or_else(|| {
                    Error::invalid(
                        "the target must repeat as it is, as a still life, an oscillator or a ship does",
                    )
                })?;
            (targets, corner) = (phases(object).collect(), (bounds.x, bounds.y));
        }
        Ok(Self {
            facts: RuleFacts::new(&rule),
            table: RuleLookup::new(&rule),
            gliders,
            targets,
            corner,
            has_three: count > fewest,
        })
    }

    fn starts(&self, delay: i64, stop: Stop<'_>) -> Result<Vec<Start<'_>>> {
        let (gliders, targets) = (&self.gliders[..], &self.targets[..]);
        let firsts = if targets.is_empty() { gliders } else { targets };
        if !self.has_three {
            return Ok(firsts
                .iter()
                .map(|first| Start { pieces: vec![first.clone()], last: gliders, delay: None })
                .collect());
        }
        // The target is never turned, so two gliders that will go on to hit it are needed in each orientation.
        let mut orders = vec![(firsts, gliders, &self.facts.orientations[..])];
        orders.extend((!targets.is_empty()).then_some((gliders, targets, &[Orientation::IDENTITY][..])));
        let mut starts = Vec::new();
        for (firsts, last, orientations) in orders {
            let mut seen = FxHashSet::default();
            for first in firsts {
                let scene = &mut Scene::new(std::slice::from_ref(first), &self.table);
                for (second, interacts) in scene.neighbours(gliders, stop)? {
                    let pieces = vec![first.clone(), second];
                    if seen.insert(key(&pieces, orientations)) {
                        starts.push(Start { pieces, last, delay: interacts.then_some(delay) });
                    }
                }
            }
        }
        Ok(starts)
    }

    /// The collisions that begin with `start`, each with what it is known by.
    fn complete(&self, start: &Start<'_>, stop: Stop<'_>) -> Result<Vec<(String, Vec<Cell>)>> {
        let mut arrivals =
            Scene::new(&start.pieces, &self.table).arrivals(start.last, start.delay.unwrap_or(0), stop)?;
        if self.has_three && start.delay.is_none() {
            // If the last would hit one of them alone, those two are a start of their own, and the other may never come.
            for piece in start.pieces.chunks(1) {
                let mut alone = Scene::new(piece, &self.table);
                arrivals.retain(|last| !alone.interacts_now(last));
            }
        }
        let collision = |last| {
            let pieces = [&start.pieces[..], &[last]].concat();
            stop.check().map(|()| (key(&pieces, &self.facts.orientations), self.just_before(&pieces)))
        };
        arrivals.into_iter().map(collision).collect()
    }

    /// Runs `cells` to the end, and gives their collision unless it lacks what is `wanted`.
    fn collide(
        &self,
        cells: &[Cell],
        wanted: Option<&Product>,
        runner: &mut SoupRunner,
        stop: Stop<'_>,
    ) -> Result<Option<Collision>> {
        stop.check()?;
        let soup = &cells.to_vec();
        let ending = runner.ending(soup, Policy::Usual, stop)?;
        let census = runner.census(&ending, stop)?;
        let (cells, rule) =
            (shape::to_cells(cells).shifted(&self.corner.0, &self.corner.1), self.facts.rule.clone());
        let pattern = Pattern { cells, rule, ..Pattern::new() };
        if wanted.is_some_and(|product| !product.is_counted_in(&census)) {
            return Ok(None);
        }
        let lifespan = match ending {
            Ending::Settled(ash, is_quick) => Some(runner.find_lifespan(soup, &ash, is_quick)?.lifespan),
            Ending::SettledLate(settled, _) => Some(settled.lifespan),
            Ending::Unsettled(_) | Ending::Exploded(_) => None,
        };
        let is_made = wanted.map_or(Ok(true), |product| product.is_arranged_in(&pattern, lifespan, stop))?;
        Ok(is_made.then_some(Collision { pattern, lifespan, census }))
    }

    /// The cells at the last time when no two `pieces` that will meet are near each other, and a target is as it was given.
    fn just_before(&self, pieces: &[PlacedCluster]) -> Vec<Cell> {
        let is_the_target =
            |piece: &&PlacedCluster| self.targets.iter().any(|one| Arc::ptr_eq(&one.cluster, &piece.cluster));
        let target = pieces.iter().find(is_the_target);
        let is_clear = |&time: &i64| {
            let is_apart = |a: &PlacedCluster, b: &PlacedCluster| {
                a.cluster.object.velocity().keeps_pace_with(b.cluster.object.velocity())
                    || !arrivals::are_near(a, b, time)
            };
            target.is_none_or(|target| (target.age + time) % target.cluster.object.period() as i64 == 0)
                && pieces.iter().enumerate().all(|(index, a)| pieces[..index].iter().all(|b| is_apart(a, b)))
        };
        let time = (i64::MIN..=0).rev().find(is_clear).expect("the pieces have come from afar");
        let cells = Vec::from_iter(cells_at(pieces, time));
        let bounds = target.map_or_else(|| shape::bounds(&cells), |target| target.bounds_at(time));
        cells.into_iter().map(|cell| cell.shifted(-bounds.left, -bounds.top)).collect()
    }
}

/// It is the same for `pieces` that are the same at time 0, up to a shift and these `orientations`.
fn key(pieces: &[PlacedCluster], orientations: &[Orientation]) -> String {
    shape::canonical_code([&Vec::from_iter(cells_at(pieces, 0))[..]].into_iter(), orientations, &Rule::LIFE)
}
