//! The words for the results that are mostly lists: a pattern's pieces, a search's finds, and collisions.

use std::fmt;

use super::layout::{Report, grouped, listed};
use crate::analysis::{Collision, Findings, Match, Objects, PlacedObject, common_name};
use crate::format::{Document, Format, Writer};
use crate::{Int, Rect};

impl<'a> Report<'a> {
    /// What an input holds. The caller may have worked out its `digest`, and the rectangle and the population of each of
    /// its `components`.
    pub fn of_document(
        document: &Document,
        digest: Option<&str>,
        components: Option<&'a [(Rect, Int)]>,
    ) -> Self {
        let (mut report, pattern) = (Self::default(), &document.pattern);
        let bounds = |Rect { x, y, width, height }| format!("{width} x {height} from ({x}, {y})");
        report.add_if_known("name", pattern.name());
        report.add("format", document.format);
        report.add("rule", pattern.rule_string());
        report.add("generation", pattern.generation());
        report.add("population", pattern.population());
        report.add("bounding box", pattern.bounding_box().map_or("none".into(), bounds));
        report.add_if_known("digest", digest);
        report.add_if_known("components", components.map(<[_]>::len));
        for (index, comment) in pattern.comments().iter().enumerate() {
            report.add(if index == 0 { "comments" } else { "" }, comment);
        }
        report.add_table(
            &["x", "y", "size", "population"],
            components.unwrap_or(&[]),
            |(rect, population)| [rect.x.to_string(), rect.y.to_string(), size(rect), population.to_string()],
        );
        report
    }

    /// What is where in a pattern.
    pub fn of_objects(found: &'a Objects) -> Self {
        let mut report = Self::default();
        report.add("objects", grouped(found.objects.len()));
        report.add("other cells", grouped(&found.unidentified));
        report.add_census(&found.census);
        report.add_table(&["x", "y", "size", "period", "moves", "object"], &found.objects[..], |object| {
            let PlacedObject { apgcode, bounds, period, dx, dy } = object;
            let moves = if (*dx, *dy) == (0, 0) { String::new() } else { format!("({dx}, {dy})") };
            let name = object.name().unwrap_or(apgcode).into();
            [bounds.x.to_string(), bounds.y.to_string(), size(bounds), period.to_string(), moves, name]
        });
        report
    }

    /// How often a needle was found, and a `list` of the places, which may be empty.
    pub fn of_matches(count: &Int, list: &'a [Match]) -> Self {
        let mut report = Self::default();
        report.add("count", grouped(count));
        report.add_table(&["x", "y", "orientation", "phase"], list, |Match { x, y, orientation, phase }| {
            [x.to_string(), y.to_string(), orientation.to_string(), phase.to_string()]
        });
        report
    }

    /// What a search has found.
    pub fn of_search(found: &'a Findings<'_>) -> Self {
        let mut report = Self::default();
        report.add_if_known("seed", found.seed);
        report.add("rule", found.rule);
        report.add_if_known("symmetry", found.symmetry);
        report.add("soups", grouped(found.soups));
        if let Some(soup) = found.unsettled_samples.first() {
            report.add("unsettled", format!("{}, such as {soup}", grouped(found.unsettled)));
        }
        if found.explosive {
            report.add("verdict", "explosive: most soups explode, and never settle");
        }
        if found.are_only_finds && found.samples.is_empty() && found.notable_samples.is_empty() {
            report.add("finds", "none");
        }
        let (census, notable) = (Vec::from_iter(found.census.iter()), Vec::from_iter(found.notable.iter()));
        report.add_table(
            &["count", "apgcode", "name", "period", "cells", "first soup"],
            census,
            |&(code, count)| {
                let (period, cells) = found.objects.get(code).map_or_else(Default::default, |nature| {
                    let speed = nature.speed.as_ref().map_or(String::new(), |speed| format!(", {speed}"));
                    (format!("{}{speed}", nature.period), nature.cells.to_string())
                });
                let name = common_name(code).unwrap_or("").into();
                [grouped(count), code.into(), name, period, cells, found.samples[code][0].clone()]
            },
        );
        report.add_table(&["count", "notable", "first soup"], notable, |&(code, count)| {
            [grouped(count), code.into(), found.notable_samples[code][0].clone()]
        });
        if !found.are_only_finds {
            let longest = Vec::from_iter(found.longest_lived.iter().take(3));
            report.add_table(&["lifespan", "longest-lived"], longest, |lived| {
                [grouped(lived.lifespan), lived.soup.clone()]
            });
        }
        report
    }
}

fn size(rect: &Rect) -> String {
    format!("{} x {}", rect.width, rect.height)
}

impl Collision {
    /// The line to put above a list of collisions.
    pub const TITLES: &str = "lifespan  leaves                                    rle";
}

/// A line under [`Collision::TITLES`]. Its columns have fixed widths, since it is printed as soon as it is found.
impl fmt::Display for Collision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rle = Writer::new(Format::Rle).cxrle(false).to_text(&self.pattern).map_err(|_| fmt::Error)?;
        let runs = String::from_iter(rle.split_inclusive('!').take(1).flat_map(|text| text.lines().skip(1)));
        let leaves =
            if self.census.iter().next().is_none() { "nothing".into() } else { listed(&self.census) };
        write!(f, "{:>8}  {leaves:40}  {runs}", self.lifespan.map_or("none".into(), grouped))
    }
}
