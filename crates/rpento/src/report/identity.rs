//! The words for what a pattern is, and for what becomes of it.

use super::layout::{Report, grouped, listed};
use crate::analysis::{Cycle, Fate, Growth, Identity, Kind};
use crate::{Int, Rule};

impl<'a> Report<'a> {
    /// What a pattern is. The generation at which it was given is called `start`.
    pub fn of_identity(identity: &'a Identity, start: &Int) -> Self {
        let (mut report, kind) = (Self::default(), identity.kind.to_string().replace('-', " "));
        match (&identity.cycle, &identity.growth) {
            (Some(cycle), _) => {
                report.add("kind", kind);
                report.add_cycle(cycle, identity.kind, start);
            }
            (None, Some(growth)) => report.add_growth(growth, start),
            (None, None) => {
                let generations = grouped(identity.generations);
                report.add("kind", format!("{kind}: it does not repeat within {generations} generations"));
            }
        }
        report
    }

    /// What becomes of a pattern. The generation at which it was given is called `start`.
    pub fn of_fate(fate: &'a Fate, start: &Int) -> Self {
        let mut report = Self::default();
        if let Some(settled) = &fate.settled {
            let (peak, when) = (grouped(&settled.peak_population), grouped(start + settled.peak_generation));
            report.add("lifespan", grouped(settled.lifespan));
            report.add_if_known(
                "settles",
                (*start != 0).then(|| format!("at generation {}", grouped(start + settled.lifespan))),
            );
            report.add("population", grouped(&settled.population));
            report.add("peak", format!("{peak} at generation {when}"));
            let lack =
                "There is no census: what is left depends on a grid's edges, or is too large to take apart.";
            match &settled.census {
                Some(census) => report.add_census(census),
                None => report.remark = Some(lack.into()),
            }
            return report;
        }
        if let Some(growth) = &fate.grows_as {
            report.add("lifespan", "endless: it never settles");
            report.add_growth(growth, start);
        } else {
            let last = fate.growth.last().map_or(0, |(age, _)| *age);
            report.remark = Some(format!("not shown to settle within {} generations", grouped(last)));
        }
        // A few points, each at about half the age of the next, show how fast it grows.
        let (mut points, mut latest) = (Vec::new(), u64::MAX);
        for (age, population) in fate.growth.iter().rev() {
            if *age == 0 || points.len() < 4 && *age <= latest {
                points.insert(0, [grouped(start + *age), grouped(population)]);
                latest = age / 2;
            }
        }
        report.add_table(&["generation", "population"], points, Clone::clone);
        report
    }

    fn add_cycle(&mut self, cycle: &Cycle, kind: Kind, start: &Int) {
        if kind == Kind::Empty {
            return self.add("from generation", grouped(start + cycle.start));
        }
        let (low, high) = (grouped(&cycle.min_population), grouped(&cycle.max_population));
        self.add_if_known("name", cycle.name());
        self.add_if_known("apgcode", cycle.apgcode.as_ref());
        self.add("period", grouped(cycle.period));
        self.add_speed(cycle.speed(), cycle.dx, cycle.dy);
        self.add("from generation", grouped(start + cycle.start));
        self.add("population", if low == high { low } else { format!("{low} to {high}") });
        if kind != Kind::StillLife {
            let rounded = |number: f64| format!("{number:.2}");
            self.add("heat", rounded(cycle.heat));
            self.add_if_known("volatility", cycle.volatility.map(rounded));
            self.add_if_known("strict volatility", cycle.strict_volatility.map(rounded));
            self.add_if_known("temperature", cycle.temperature.map(rounded));
            self.add_if_known("rotor", cycle.rotor.as_ref().map(grouped));
            self.add_if_known("stator", cycle.stator.as_ref().map(grouped));
            self.add_if_known("mod", cycle.r#mod.map(grouped));
        }
        if let Some((width, height)) = &cycle.size {
            self.add("size", format!("{} x {}", grouped(width), grouped(height)));
        }
        self.add_if_known("symmetry", cycle.symmetry);
        if let Some(parts) = &cycle.parts
            && parts.iter().map(|(_, count)| count).sum::<u64>() > 1
        {
            self.add("parts", listed(parts));
        }
        if let Some(range) = &cycle.rule_range {
            let ends = |(least, greatest): &(Rule, Rule)| format!("{least} to {greatest}");
            self.add("Life-like rules", range.life_like.as_ref().map_or("none".into(), ends));
            self.add("isotropic rules", ends(&range.isotropic));
        }
    }

    fn add_growth(&mut self, growth: &Growth, start: &Int) {
        let caveat = if growth.proven { "" } else { ", by a fit of its population, which is no proof" };
        self.add("kind", format!("{}{caveat}", growth.kind));
        self.add_if_known("name", growth.name());
        self.add("apgcode", &growth.apgcode);
        self.add_if_known("period", growth.period.map(grouped));
        self.add_speed(growth.speed(), growth.dx.unwrap_or(0), growth.dy.unwrap_or(0));
        self.add_if_known("from generation", growth.start.map(|age| grouped(start + age)));
        self.add_if_known("emits", growth.emits.as_ref().map(listed));
    }

    fn add_speed(&mut self, speed: Option<String>, dx: i64, dy: i64) {
        self.add_if_known("speed", speed.map(|speed| format!("{speed}, by ({dx}, {dy}) in a period")));
    }
}
