//! Counts of objects, and what people call them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::format::Named;

/// How many there are of each object, by apgcode.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census(BTreeMap<String, u64>);

impl Census {
    /// How many there are of one object.
    pub fn get(&self, apgcode: &str) -> u64 {
        self.0.get(apgcode).copied().unwrap_or(0)
    }

    /// Each apgcode with its count, the commonest first.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        let mut entries: Vec<_> = self.0.iter().map(|(code, count)| (code.as_str(), *count)).collect();
        entries.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        entries.into_iter()
    }

    pub(super) fn add(&mut self, apgcode: &str, count: u64) {
        match self.0.get_mut(apgcode) {
            Some(total) => *total += count,
            None => _ = self.0.insert(apgcode.into(), count),
        }
    }
}

/// A map from apgcodes to counts, the commonest first.
impl serde::Serialize for Census {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// The name that Life's enthusiasts have given to an object, if it is a common one.
///
/// ```
/// assert_eq!(rpento::analysis::common_name("xs4_33"), Some("block"));
/// ```
pub fn common_name(apgcode: &str) -> Option<&'static str> {
    static NAMES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let with_codes = Named::all().filter(|named| !named.apgcode.is_empty());
        with_codes.filter_map(|named| Some((named.apgcode, named.names().next()?))).collect()
    });
    NAMES.get(apgcode).copied()
}
