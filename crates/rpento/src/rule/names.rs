//! Rules that go by a name.

pub(super) const NAMES: &[(&str, &str)] = &[
    ("Life", "B3/S23"),
    ("simplified", "B2345678/S2345678"),
    ("HighLife", "B36/S23"),
    ("3-4 Life", "B34/S34"),
    ("AntiLife", "B0123478/S01234678"),
    ("Life without Death", "B3/S012345678"),
    ("Plow World", "B378/S012345678"),
    ("Day and Night", "B3678/S34678"),
    ("Diamoeba", "B35678/S5678"),
    ("LongLife", "B345/S5"),
    ("Seeds", "B2/S"),
    ("Persian Rug", "B234/S"),
    ("Replicator", "B1357/S1357"),
    ("Fredkin", "B1357/S02468"),
    ("Morley", "B368/S245"),
    ("DryLife", "B37/S23"),
    ("Pedestrian Life", "B38/S23"),
];

/// The notation for `name`, whatever its case and punctuation.
pub(super) fn spelling(name: &str) -> Option<&'static str> {
    let simplify = |name: &str| name.to_lowercase().replace('&', "and").replace([' ', '-', '_'], "");
    let wanted = simplify(name);
    NAMES.iter().find(|(known, _)| simplify(known) == wanted).map(|(_, spelling)| *spelling)
}
