//! Counts of objects, and what people call them.

use std::collections::BTreeMap;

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

/// The name that Life's enthusiasts have given to an object, if it is a common one.
///
/// ```
/// assert_eq!(rpento::analysis::common_name("xs4_33"), Some("block"));
/// ```
pub fn common_name(apgcode: &str) -> Option<&'static str> {
    NAMES.iter().find(|(code, _)| *code == apgcode).map(|(_, name)| *name)
}

const NAMES: &[(&str, &str)] = &[
    ("xs4_33", "block"),
    ("xs4_252", "tub"),
    ("xs5_253", "boat"),
    ("xs6_696", "beehive"),
    ("xs6_356", "ship"),
    ("xs6_25a4", "barge"),
    ("xs6_39c", "aircraft carrier"),
    ("xs6_bd", "snake"),
    ("xs7_2596", "loaf"),
    ("xs7_25ac", "long boat"),
    ("xs7_178c", "eater 1"),
    ("xs7_3lo", "long snake"),
    ("xs8_6996", "pond"),
    ("xs8_69ic", "mango"),
    ("xs8_25ak8", "long barge"),
    ("xs8_35ac", "long ship"),
    ("xs8_3pm", "shillelagh"),
    ("xs8_178k8", "tub with tail"),
    ("xs8_312ko", "canoe"),
    ("xs9_31ego", "integral sign"),
    ("xs9_4aar", "hat"),
    ("xs9_178ko", "trans-boat with tail"),
    ("xs9_25ako", "very long boat"),
    ("xs10_g8o652z01", "boat-tie"),
    ("xs11_g8o652z11", "boat tie ship"),
    ("xs12_g8o653z11", "ship-tie"),
    ("xs14_g88m952z121", "half-bakery"),
    ("xs14_69bqic", "paperclip"),
    ("xs14_g88b96z123", "big S"),
    ("xs16_g88m996z1221", "bipond"),
    ("xp2_7", "blinker"),
    ("xp2_7e", "toad"),
    ("xp2_318c", "beacon"),
    ("xp2_2a54", "clock"),
    ("xp2_31ago", "bipole"),
    ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", "pulsar"),
    ("xp8_gk2gb3z11", "figure eight"),
    ("xp15_4r4z4r4", "pentadecathlon"),
    ("xq4_153", "glider"),
    ("xq4_6frc", "lightweight spaceship"),
    ("xq4_27dee6", "middleweight spaceship"),
    ("xq4_27deee6", "heavyweight spaceship"),
];

#[cfg(test)]
mod tests {
    #[test]
    fn each_named_code_is_canonical() {
        for (code, name) in super::NAMES {
            let identity = code.parse::<crate::Pattern>().unwrap().identify().unwrap();
            assert_eq!(identity.cycle.unwrap().apgcode.as_deref(), Some(*code), "{name}");
        }
    }
}
