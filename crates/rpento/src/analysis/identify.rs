//! Whether, and from when, a whole pattern repeats.
//!
//! Looking at every generation would be slow, and would waste HashLife. So this is Shanks's method. From a late
//! generation it takes √n *baby steps* of one generation, and then *giant steps* of √n. If the period is n or less,
//! some giant step lands on the same state as some baby step. Fingerprints suggest that, and cells confirm it.

use rustc_hash::FxHashMap;

use super::growth::{Growth, Watch};
use super::kind::{self, Kind};
use super::object::{self, Object, RuleFacts};
use super::replayer::Replayer;
use super::{Census, RuleRange, cell_periods, common_name, parts, phases, symmetry};
use crate::driver::Stop;
use crate::pattern::Symmetry;
use crate::pattern::tree::{SetOperation, Tree};
use crate::{Int, Pattern, Result};

/// The answer of [`Pattern::identify`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Identity {
    /// What the pattern is, or becomes.
    pub kind: Kind,
    /// How the whole of it repeats, if it does.
    pub cycle: Option<Cycle>,
    /// How it grows, if it does so without end.
    pub growth: Option<Growth>,
    /// The generations up to the end of the first cycle, of the whole or of a part, or else those in which there is
    /// no repeat.
    pub generations: u64,
}

impl Identity {
    /// Whether the answer is proven from the cells, or is only a fit of the population. `None` if there is no answer.
    pub fn is_proven(&self) -> Option<bool> {
        self.cycle.as_ref().map(|_| true).or(self.growth.as_ref().map(|growth| growth.proven))
    }
}

/// How a pattern repeats.
///
/// The fields from `mod` on are those of a LifeWiki infobox. Each is `None` where it has no meaning, and where the
/// pattern is too large to work it out. Only `rotor`, `stator`, `strict_volatility` and `temperature` are given for
/// something that depends on the edges of its grid.
///
/// The fields that it has in common with a [`Growth`] are serialised by the [`Identity`].
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Cycle {
    /// How many generations it takes to enter the cycle.
    #[serde(skip)]
    pub start: u64,
    /// The length of the cycle.
    #[serde(skip)]
    pub period: u64,
    /// How far it moves to the right in a period.
    #[serde(skip)]
    pub dx: i64,
    /// How far it moves down in a period.
    #[serde(skip)]
    pub dy: i64,
    /// The lowest population in the cycle.
    pub min_population: Int,
    /// The highest population in the cycle.
    pub max_population: Int,
    /// The mean number of cells that change in a generation.
    pub heat: f64,
    /// The share of the cells that are ever alive which also change. Only what stays in place has one.
    pub volatility: Option<f64>,
    /// The canonical apgcode. There is none under a rule of more than two states, nor for something that depends
    /// on the edges of its grid. That of a very large object gives only its kind, as in `ov_p30`.
    #[serde(skip)]
    pub apgcode: Option<String>,
    /// The first generation at which it repeats up to a turn or a reflection that leaves its rule unchanged.
    pub r#mod: Option<u64>,
    /// The width and the height of the rectangle around all the phases of something that stays in place.
    pub size: Option<(Int, Int)>,
    /// The symmetry of the first phase, under an isotropic rule on squares.
    pub symmetry: Option<Symmetry>,
    /// How many cells change at some time. Only what stays in place has a rotor.
    pub rotor: Option<Int>,
    /// How many live cells never change. Only what stays in place has a stator.
    pub stator: Option<Int>,
    /// The share of an oscillator's rotor and stator that takes the whole period to repeat.
    pub strict_volatility: Option<f64>,
    /// The heat, divided by the cells of the rotor and the stator.
    pub temperature: Option<f64>,
    /// The objects that it is made of, under a rule of two states. A bi-block is two blocks.
    pub parts: Option<Census>,
    /// The rules under which the cycle is just the same. Its own must be an isotropic rule of two states and range 1,
    /// without B0.
    pub rule_range: Option<RuleRange>,
}

impl Cycle {
    /// The speed of a spaceship, such as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6`.
    pub fn speed(&self) -> Option<String> {
        kind::speed(self.period, self.dx, self.dy)
    }

    /// The common name, if the object has one.
    pub fn name(&self) -> Option<&'static str> {
        common_name(self.apgcode.as_deref()?)
    }
}

pub(super) fn identify(replayer: &mut Replayer<'_, '_>) -> Result<Identity> {
    let mut watch = Watch::new(replayer);
    let FirstCycle { first, start, period } =
        match find_cycle(replayer, |replayer, state| watch.look(replayer, state))? {
            CycleSearch::Repeats(repeat) => *repeat,
            CycleSearch::NoRepeatWithin(generations) => {
                let growth = watch.conclude(replayer)?;
                let end_of_a_cycle = growth.as_ref().and_then(|growth| Some(growth.start? + growth.period?));
                let kind = growth.as_ref().map_or(Kind::Unknown, |growth| growth.kind);
                return Ok(Identity {
                    kind,
                    cycle: None,
                    growth,
                    generations: end_of_a_cycle.unwrap_or(generations),
                });
            }
        };
    let cycle = measure(replayer, &first, start, period)?;
    let kind = match cycle.period {
        _ if cycle.max_population == 0 => Kind::Empty,
        _ if (cycle.dx, cycle.dy) != (0, 0) => Kind::Spaceship,
        1 => Kind::StillLife,
        _ => Kind::Oscillator,
    };
    Ok(Identity { kind, generations: start + cycle.period, cycle: Some(cycle), growth: None })
}

/// Only the start and the period that [`Pattern::identify`] would give, looking as far as the `most` generations.
pub(crate) fn start_and_period(
    pattern: &Pattern,
    builder: &crate::UniverseBuilder,
    most: u64,
    control: &mut crate::Control<'_>,
) -> Result<Option<(u64, u64)>> {
    Ok(match find_cycle(&mut Replayer::new(pattern, builder, Some(most), control)?, |_, _| Ok(false))? {
        CycleSearch::Repeats(repeat) => Some((repeat.start, repeat.period)),
        CycleSearch::NoRepeatWithin(_) => None,
    })
}

/// The `first` state of a cycle, which is at the generation `start`.
pub(super) struct FirstCycle {
    pub first: Pattern,
    pub start: u64,
    pub period: u64,
}

pub(super) enum CycleSearch {
    Repeats(Box<FirstCycle>),
    NoRepeatWithin(u64),
}

/// Looks for a period of up to `reach` at the generation `reach`, with that four times as great each time.
/// It gives up as soon as it is told that a state `never_repeats`.
pub(super) fn find_cycle(
    replayer: &mut Replayer<'_, '_>,
    mut never_repeats: impl FnMut(&Replayer<'_, '_>, &Pattern) -> Result<bool>,
) -> Result<CycleSearch> {
    let mut reach = 0;
    while reach < replayer.most.max(1) {
        reach = (4 * reach).clamp(16.min(replayer.most.max(1)), replayer.most.max(1));
        let late = replayer.advance(reach.saturating_sub(replayer.age()))?;
        let age = replayer.age();
        if let Some(period) = find_period(replayer, &late, reach)? {
            let (first, start) = find_start(replayer, period, age)?;
            // That nothing is left is plain with no need to see it repeat.
            let is_within =
                start + if first.population() == 0 && period <= 2 { 0 } else { period } <= replayer.most;
            let repeat = FirstCycle { first, start, period };
            return Ok(if is_within {
                CycleSearch::Repeats(repeat.into())
            } else {
                CycleSearch::NoRepeatWithin(replayer.most)
            });
        }
        if never_repeats(replayer, &late)? || replayer.has_exploded(&late) {
            break;
        }
    }
    Ok(CycleSearch::NoRepeatWithin(reach.min(replayer.most)))
}

/// The period, if the pattern is in a cycle now and that is no longer than `reach`.
fn find_period(replayer: &mut Replayer<'_, '_>, now: &Pattern, reach: u64) -> Result<Option<u64>> {
    // The bound keeps the baby steps in memory. Past it, there are more giant steps.
    let stride = (reach.isqrt() + 1).min(1 << 20);
    let mut baby_steps: FxHashMap<u64, Vec<u64>> = FxHashMap::default();
    let mut state = now.clone();
    for time in (0..stride).chain((1..=reach.div_ceil(stride)).map(|giant| giant * stride)) {
        let left = (now.generation() + time - state.generation()).to_u64().expect("time goes forwards");
        state = replayer.advance(left)?;
        let fingerprint = fingerprint(&state);
        for earlier in baby_steps.get(&fingerprint).into_iter().flatten().rev() {
            let later = replayer.after(now, time - earlier)?;
            if repeat(replayer, now, &later)?.is_some() {
                return Ok(Some(time - earlier));
            }
            replayer.universe.return_to(&state);
        }
        if time < stride {
            baby_steps.entry(fingerprint).or_default().push(time);
        }
    }
    Ok(None)
}

/// Equal for two states if one repeats the other.
fn fingerprint(state: &Pattern) -> u64 {
    let (topology, bounds) = (state.topology(), state.bounding_box());
    let corner = bounds.map(|rect| (topology.width().map(|_| rect.x), topology.height().map(|_| rect.y)));
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (state.cells.fingerprint(), corner))
}

/// How far `earlier` has moved, if `later` repeats it. Along a bounded side it must not have.
fn repeat(replayer: &Replayer<'_, '_>, earlier: &Pattern, later: &Pattern) -> Result<Option<(i64, i64)>> {
    let Some((dx, dy)) = earlier.cells.displacement(&later.cells, replayer.control.stop())? else {
        return Ok(None);
    };
    let is_in_step = !replayer.universe.setting().plan.alternates()
        || (later.generation() - earlier.generation()) % 2 == 0;
    let may_move = |shift: &Int, side: Option<u64>| *shift == 0 || side.is_none();
    let is_a_repeat =
        is_in_step && may_move(&dx, earlier.topology().width()) && may_move(&dy, earlier.topology().height());
    Ok(if is_a_repeat { dx.to_i64().zip(dy.to_i64()) } else { None })
}

/// The first state that repeats after `period`, and its generation, which is `latest` at most.
fn find_start(replayer: &mut Replayer<'_, '_>, period: u64, mut latest: u64) -> Result<(Pattern, u64)> {
    let (mut early, mut earliest) = (replayer.start.clone(), 0);
    let mut a_period_on = replayer.after(&early, period)?;
    if repeat(replayer, &early, &a_period_on)?.is_some() {
        return Ok((early, 0));
    }
    while latest - earliest > 1 {
        let half = (latest - earliest) / 2;
        let pair = (replayer.after(&early, half)?, replayer.after(&a_period_on, half)?);
        if repeat(replayer, &pair.0, &pair.1)?.is_some() {
            latest = earliest + half;
        } else {
            ((early, a_period_on), earliest) = (pair, earliest + half);
        }
    }
    Ok((replayer.after(&early, 1)?, latest))
}

fn measure(replayer: &mut Replayer<'_, '_>, first: &Pattern, start: u64, period: u64) -> Result<Cycle> {
    let last = replayer.after(first, period)?;
    let (dx, dy) = repeat(replayer, first, &last)?.expect("the cycle was confirmed");
    let (mut low, mut high, mut changes) = (first.population(), first.population(), Int::ZERO);
    // The *rotor* is the cells that change at some time in the cycle.
    let stop = replayer.control.stop();
    let (mut before, mut rotor) = (first.cells.to_tree(stop)?, Tree::default());
    replayer.universe.return_to(first);
    for _ in 0..period {
        let now = replayer.advance(1)?.cells.to_tree(stop)?;
        let changed = before.combine(&now, SetOperation::Xor, stop)?;
        (low, high) = (low.min(now.population()), high.max(now.population()));
        changes += changed.population();
        if (dx, dy) == (0, 0) {
            rotor = changed.combine(&rotor, SetOperation::Union, stop)?;
        }
        before = now;
    }
    let mut cycle = Cycle {
        start,
        period: if high == 0 { 1 } else { period },
        dx,
        dy,
        heat: changes.to_f64() / period as f64,
        volatility: None,
        min_population: low,
        max_population: high,
        apgcode: None,
        r#mod: None,
        size: None,
        symmetry: None,
        rotor: None,
        stator: None,
        strict_volatility: None,
        temperature: None,
        parts: None,
        rule_range: None,
    };
    if cycle.max_population == 0 {
        cycle.apgcode = (first.rule().states() == 2 && !first.has_literal_b0()).then(|| "xs0_0".into());
        return Ok(cycle);
    }
    if (dx, dy) == (0, 0) {
        let ever_alive = before.combine(&rotor, SetOperation::Union, stop)?;
        let (changing, all) = (rotor.population(), ever_alive.population());
        cycle.size = ever_alive.bounding_box().map(|rect| (rect.width, rect.height));
        cycle.volatility = Some(changing.to_f64() / all.to_f64());
        cycle.temperature = Some(cycle.heat / all.to_f64());
        (cycle.stator, cycle.rotor) = (Some(all - &changing), Some(changing));
    }
    drop((before, rotor));
    describe(replayer, first, &mut cycle)?;
    Ok(cycle)
}

/// Fills in the fields of a `cycle` that come from the cells of its phases, of which there are some.
fn describe(replayer: &mut Replayer<'_, '_>, first: &Pattern, cycle: &mut Cycle) -> Result<()> {
    let (rule, stop) = (first.rule(), replayer.control.stop());
    let (facts, has_codes) = (RuleFacts::new(rule), rule.states() == 2);
    let even = replayer.after(first, (first.generation() % facts.parity_period != 0).into())?;
    let is_on_the_plane = !phases::depends_on_edges(replayer, &even, cycle.period)?;
    let object = list_phases(replayer, &even, cycle)?;
    cycle.strict_volatility = strict_volatility(cycle, object.as_ref(), stop)?;
    if !is_on_the_plane {
        cycle.size = None;
        return Ok(());
    }

    if has_codes {
        let (kind, number) =
            object::kind_in_a_code(cycle.period, cycle.speed().is_some(), first.population());
        let oversized = || format!("ov_{kind}{number}");
        cycle.apgcode = Some(object.as_ref().map_or_else(oversized, |object| object.apgcode(&facts)));
    }
    if has_codes && let Some(object) = object {
        cycle.rule_range = RuleRange::of(&facts, &object.phases, stop)?;
        cycle.parts = parts::parts(&object, &facts, stop)?;
    }
    if symmetry::is_isotropic_on_squares(&facts) {
        let cells = phases::cells_of(first)?.filter(|cells| !cells.is_empty());
        cycle.symmetry = cells.map(|cells| symmetry::symmetry(&cells));
    }
    cycle.r#mod = symmetry::find_mod(replayer, &even, cycle.period, &facts)?;
    Ok(())
}

/// All the phases of the `cycle` that starts at `first`, unless they are too large to list.
fn list_phases(replayer: &mut Replayer<'_, '_>, first: &Pattern, cycle: &Cycle) -> Result<Option<Object>> {
    let most_cells = &cycle.max_population * cycle.period;
    if most_cells > object::MOST_CELLS_IN_ALL_PHASES {
        return Ok(None);
    }
    object::check_room(most_cells.to_length())?;
    Ok(phases::list(replayer, first, cycle.period)?.map(|phases| Object {
        phases,
        dx: cycle.dx,
        dy: cycle.dy,
    }))
}

fn strict_volatility(cycle: &Cycle, object: Option<&Object>, stop: Stop<'_>) -> Result<Option<f64>> {
    let (Some(rotor), Some(stator), 2..) = (&cycle.rotor, &cycle.stator, cycle.period) else {
        return Ok(None);
    };
    // If the period is prime, every cell that changes has it, however many they are.
    if cell_periods::prime_factors(cycle.period) == [cycle.period] {
        return Ok(cycle.volatility);
    }
    let Some(object) = object else { return Ok(None) };
    Ok(Some(cell_periods::count_with_full_period(&object.phases, stop)? as f64 / (rotor + stator).to_f64()))
}
