//! The words for what a pattern is, and for what becomes of it.

use super::layout::{Report, grouped, listed};
use crate::analysis::{Census, Cycle, Fate, Growth, Identity, Kind, Stream, common_name};
use crate::{Int, Rule};

impl<'a> Report<'a> {
    /// What a pattern is. The generation at which it was given is called `start`.
    pub fn of_identity(identity: &'a Identity, start: &Int) -> Self {
        let (mut report, kind) = (Self::default(), identity.kind.to_string().replace('-', " "));
        if let Some(growth) = &identity.growth {
            report.add_growth(growth, start);
        } else if identity.kind == Kind::Unknown {
            let generations = grouped(identity.generations);
            report.add("kind", format!("{kind}: nothing is proven within {generations} generations"));
        } else {
            report.add("kind", kind);
        }
        let (cycle, is_empty) = (identity.cycle.as_ref(), identity.kind == Kind::Empty);
        if let Some(repeat) = identity.repeat.filter(|_| !is_empty) {
            report.add_if_known("name", cycle.and_then(Cycle::name));
            report.add_if_known("apgcode", cycle.and_then(|cycle| cycle.apgcode.as_ref()));
            report.add("period", grouped(repeat.period));
            report.add_speed(repeat.speed(), repeat.dx, repeat.dy);
        }
        let first = identity
            .repeat
            .map(|repeat| repeat.start)
            .or(identity.settled.as_ref().map(|settled| settled.lifespan));
        report.add_if_known("from generation", first.map(|age| grouped(start + age)));
        match cycle {
            Some(cycle) if !is_empty => report.add_cycle(cycle, identity.kind, identity.parts()),
            _ => identity.parts().into_iter().for_each(|parts| report.add_census(parts)),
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

    fn add_cycle(&mut self, cycle: &Cycle, kind: Kind, parts: Option<&Census>) {
        let (low, high) = (grouped(&cycle.min_population), grouped(&cycle.max_population));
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
        self.add_size(&cycle.size);
        self.add_if_known("symmetry", cycle.symmetry);
        if let Some(parts) = parts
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
        self.add_size(&growth.size);
        for (index, Stream { apgcode, dx, dy, period }) in growth.streams.iter().flatten().enumerate() {
            let name = common_name(apgcode).unwrap_or(apgcode);
            let stream = format!("{name} towards ({dx}, {dy}), every {} generations", grouped(period));
            self.add(if index == 0 { "streams" } else { "" }, stream);
        }
    }

    fn add_size(&mut self, size: &Option<(Int, Int)>) {
        self.add_if_known(
            "size",
            size.as_ref().map(|(width, height)| format!("{} x {}", grouped(width), grouped(height))),
        );
    }

    fn add_speed(&mut self, speed: Option<String>, dx: i64, dy: i64) {
        self.add_if_known("speed", speed.map(|speed| format!("{speed}, by ({dx}, {dy}) in a period")));
    }
}
