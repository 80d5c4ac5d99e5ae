//! The fields of the results whose serialised form is not simply their struct.
//!
//! In Rust, what is known only of some patterns is in a nested `Option`. A program that reads JSON is better served by
//! one flat object that always has every field, with `null` for what is not known.

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde::ser::Error as _;
use serde::{Serialize, Serializer};

use crate::Int;
use crate::analysis::{Census, Cycle, Fate, Identity, Kind, Match, Settled, Stream, common_name};

/// The fields of a `T`. If there is none, each of them is null.
struct FieldsOrNulls<'a, T>(Option<&'a T>);

impl<T: Default + Serialize> Serialize for FieldsOrNulls<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(value) = self.0 {
            return value.serialize(serializer);
        }
        // The names are read from a default value, so that no second list of them has to be kept.
        let fields: IndexMap<String, IgnoredAny> = serde_json::to_string(&T::default())
            .and_then(|text| serde_json::from_str(&text))
            .map_err(S::Error::custom)?;
        serializer.collect_map(fields.keys().map(|name| (name, ())))
    }
}

#[derive(Serialize)]
struct IdentityFields<'a> {
    kind: Kind,
    period: Option<u64>,
    dx: Option<i64>,
    dy: Option<i64>,
    apgcode: Option<&'a str>,
    name: Option<&'a str>,
    speed: Option<String>,
    start: Option<u64>,
    proven: Option<bool>,
    emits: Option<&'a Census>,
    streams: Option<&'a [Stream]>,
    size: Option<&'a (Int, Int)>,
    parts: Option<&'a Census>,
    #[serde(flatten)]
    cycle: FieldsOrNulls<'a, Cycle>,
    generations: u64,
}

impl Serialize for Identity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (cycle, growth, settled) = (self.cycle.as_ref(), self.growth.as_ref(), self.settled.as_ref());
        let (start, period, dx, dy, speed) = match (self.repeat, growth) {
            (Some(repeat), _) => {
                (Some(repeat.start), Some(repeat.period), Some(repeat.dx), Some(repeat.dy), repeat.speed())
            }
            (None, Some(growth)) => (growth.start, growth.period, growth.dx, growth.dy, growth.speed()),
            (None, None) => (settled.map(|settled| settled.lifespan), None, None, None, None),
        };
        let apgcode =
            cycle.and_then(|cycle| cycle.apgcode.as_deref()).or(growth.map(|growth| &*growth.apgcode));
        let fields = IdentityFields {
            kind: self.kind,
            period,
            dx,
            dy,
            apgcode,
            name: apgcode.and_then(common_name),
            speed,
            start,
            proven: self.is_proven(),
            emits: growth.and_then(|growth| growth.emits.as_ref()),
            streams: growth.and_then(|growth| growth.streams.as_deref()),
            size: cycle
                .and_then(|cycle| cycle.size.as_ref())
                .or(growth.and_then(|growth| growth.size.as_ref())),
            parts: self.parts(),
            cycle: FieldsOrNulls(cycle),
            generations: self.generations,
        };
        fields.serialize(serializer)
    }
}

#[derive(Serialize)]
struct FateFields<'a> {
    settled: bool,
    #[serde(flatten)]
    end: FieldsOrNulls<'a, Settled>,
    growth: Option<&'a [(u64, Int)]>,
    kind: Option<Kind>,
    period: Option<u64>,
    emits: Option<&'a Census>,
}

impl Serialize for Fate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let grows_as = self.grows_as.as_ref();
        let fields = FateFields {
            settled: self.settled.is_some(),
            end: FieldsOrNulls(self.settled.as_ref()),
            growth: self.settled.is_none().then_some(&self.growth),
            kind: grows_as.map(|growth| growth.kind),
            period: grows_as.and_then(|growth| growth.period),
            emits: grows_as.and_then(|growth| growth.emits.as_ref()),
        };
        fields.serialize(serializer)
    }
}

/// A match has its fields in the order in which matches are sorted, which is not the one that people expect.
#[derive(Serialize)]
struct MatchFields<'a> {
    x: &'a Int,
    y: &'a Int,
    orientation: u8,
    phase: u64,
}

impl Serialize for Match {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        MatchFields { x: &self.x, y: &self.y, orientation: self.orientation, phase: self.phase }
            .serialize(serializer)
    }
}
