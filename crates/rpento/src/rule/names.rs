//! Rules that go by a name.

/// Each name, with its notation.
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
    ("2x2", "B36/S125"),
    ("Amoeba", "B357/S1358"),
    ("Anneal", "B4678/S35678"),
    ("Coral", "B3/S45678"),
    ("Gnarl", "B1/S1"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("tlife", "B3/S2-i34q"),
    ("Just Friends", "B2-a/S12"),
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("EightLife", "B3/S238"),
    ("HoneyLife", "B38/S238"),
    ("LowDeath", "B368/S238"),
    ("DotLife", "B3/S023"),
    ("Pseudo Life", "B357/S238"),
    ("Flock", "B3/S12"),
    ("Move", "B368/S245"),
    ("Replicator 2", "B1357/S02468"),
    ("Serviettes", "B234/S"),
    ("Live Free or Die", "B2/S0"),
    ("Assimilation", "B345/S4567"),
    ("Coagulations", "B378/S235678"),
    ("Stains", "B3678/S235678"),
    ("Walled Cities", "B45678/S2345"),
    ("Vote", "B5678/S45678"),
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Game of Life", "B3/S23"),
    ("Bosco", "R5,C0,M1,S34..58,B34..45,NM"),
];

/// A name without its case and punctuation.
fn simplified(name: &str) -> String {
    name.to_lowercase().replace('&', "and").replace([' ', '-', '_', '\'', '’'], "")
}

/// The notation for `name`, whatever its case and punctuation.
pub(super) fn spelling(name: &str) -> Option<&'static str> {
    let wanted = simplified(name);
    NAMES.iter().find(|(known, _)| simplified(known) == wanted).map(|(_, spelling)| *spelling)
}

/// The first of the `names` that is fewest slips of the finger away from `text`, unless all are far from it.
pub(crate) fn nearest(text: &str, names: impl Iterator<Item = String>) -> Option<String> {
    let wanted = simplified(text);
    let most_slips = (wanted.len() / 3).min(3);
    let near = names.map(|name| (simplified(&name), name)).filter_map(|(known, name)| {
        let is_about_as_long = known.len().abs_diff(wanted.len()) <= most_slips;
        is_about_as_long.then(|| (strsim::osa_distance(&known, &wanted), name))
    });
    near.filter(|(slips, _)| *slips <= most_slips).min_by_key(|(slips, _)| *slips).map(|(_, name)| name)
}
