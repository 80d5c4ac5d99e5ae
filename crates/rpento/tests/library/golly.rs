//! Conformance with Golly, which is run as an outside program on the patterns that it installs.
//!
//! These tests do nothing where there is no `bgolly`, unless `RPENTO_REQUIRE_GOLLY` is set.

use std::path::{Path, PathBuf};
use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use rayon::prelude::*;

use rpento::analysis::{Analyser, Kind};
use rpento::format::{Format, Reader, Writer};
use rpento::{Control, Edges, Engine, ErrorKind, Pattern, Universe};

use crate::{after, shape};

pub const HOME: &str = "/usr/share/golly";

pub fn is_installed() -> bool {
    let is_there = Command::new("bgolly").output().is_ok() && Path::new(HOME).is_dir();
    assert!(is_there || std::env::var_os("RPENTO_REQUIRE_GOLLY").is_none(), "Golly is not installed");
    is_there
}

/// What Golly makes of a file, and whether the result has its position, which only a macrocell file does.
fn golly(path: &Path, generations: u32) -> Option<(Pattern, bool)> {
    let folder = tempfile::tempdir().unwrap();
    let algorithms = [
        ("HashLife", "mc"),
        ("Generations", "mc"),
        ("RuleLoader", "mc"),
        ("Larger than Life", "rle"),
        ("QuickLife", "rle"),
    ];
    algorithms.into_iter().find_map(|(algorithm, format)| {
        let (out, count) = (folder.path().join(format!("out.{format}")), generations.to_string());
        let mut command = Command::new("bgolly");
        command.args([
            "-a",
            algorithm,
            "-s",
            &format!("{HOME}/Rules/"),
            "-M",
            "1000",
            "-q",
            "-q",
            "-m",
            &count,
            "-o",
        ]);
        command.arg(&out).arg(path).output().unwrap();
        out.exists().then(|| (Pattern::open(out).unwrap(), format == "mc"))
    })
}

/// Says how `ours`, which is the file after `generations`, differs from Golly's result.
fn difference(path: &Path, generations: u32, ours: &Pattern) -> Option<String> {
    let Some((theirs, is_placed)) = golly(path, generations) else { return Some("Golly refuses it".into()) };
    let is_same = if is_placed {
        theirs == *ours
    } else {
        theirs.rule_string() == ours.rule_string() && shape(&theirs) == shape(ours)
    };
    (!is_same).then(|| format!("Golly has {theirs:?} and we have {ours:?}"))
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn the_pattern_collection_after_101_generations() {
    if !is_installed() {
        return;
    }
    let mut paths = files_in(&Path::new(HOME).join("Patterns"));
    paths.retain(|path| {
        path.extension().is_some_and(|extension| {
            ["rle", "mc", "lif", "mcl", "gz"].iter().any(|known| extension == *known)
        })
    });
    let outcomes = paths.par_iter().filter_map(|path| {
        let fault = match Pattern::open(path) {
            Ok(pattern) => difference(path, 101, &after(&pattern, 101)),
            Err(error)
                if error.kind() == ErrorKind::Unsupported
                    && ["JvN29", "Nobili32", "Hutton32"]
                        .iter()
                        .any(|name| error.to_string().contains(name)) =>
            {
                return None;
            }
            Err(error) => Some(error.to_string()),
        };
        Some(fault.map(|fault| format!("{}: {fault}", path.display())))
    });
    let outcomes: Vec<_> = outcomes.collect();
    let faults: Vec<_> = outcomes.iter().flatten().map(String::as_str).collect();
    println!("{} patterns compared", outcomes.len());
    assert!(faults.is_empty() && outcomes.len() > 300, "{}", faults.join("\n"));
}

#[test]
fn its_files_for_life_never_replace_the_built_in_rules() {
    if !is_installed() {
        return;
    }
    let reader = Reader::new().rules_folder(Path::new(HOME).join("Rules"));
    for (name, notation) in [("Life", "B3/S23"), ("LifeHistory", "B3/S23History")] {
        assert_eq!(reader.parse_rule(name).unwrap().0, notation.parse().unwrap());
    }
}

const FAMILIES: [&str; 13] = [
    "B1?2?3?4?5?6?7?8?/S0?1?2?3?4?5?6?7?8?",
    "B01?2?3?4?5?6?7?8?/S0?1?2?3?4?5?6?7?8",
    "B01?2?3?4?5?6?7?8?/S0?1?2?3?4?5?6?7?",
    "B0?1?2?3?4?5?6?/S0?1?2?3?4?5?6?H",
    "B0?1?2?3?4?/S0?1?2?3?4?V",
    "B2-?ac?e?i?k?n?3-?a?c?e?i?jk?n?q?r?y?(4-?a?c?q?r?tw?y?z?)?/S(1[ce])?2-?a?e?k(3)?4-?i?j?k?n?z(5[aceijknqry])?(6[aceikn])?(7[ce])?8?",
    "MAP([A-Za-z0-9+/]{85}|[A-Za-z0-9+/]{21}|[A-Za-z0-9+/]{5})[AQgw]",
    "W(30|54|110|22|150|254)",
    "0?1?2?3?4?/1?23?4?/(3|4|7|25|256)[HV]?",
    "2-?a?ck?3(4[qtz])?/2-?a?e?i3?/[3-9]",
    "MAP[A-Z]([A-Za-z0-9+/]{84}|[A-Za-z0-9+/]{20}|[A-Za-z0-9+/]{4})[AQgw]/[3-5]",
    "R[2-4],C(0|3|6),M[01],S[2-5]\\.\\.[6-9],B[3-5]\\.\\.[5-8],N[MNC]",
    "LifeHistory|WireWorld|Langtons-Loops|Codd|Banks-IV",
];

const GRIDS: [&str; 12] = [
    "",
    ":P[34][0-9],[34][0-9]",
    ":T[34][0-9],[34][0-9]",
    ":[PT]0,[34][0-9]",
    ":[PT][34][0-9],0",
    ":T[34][0-9][+-][1-9],[34][0-9]",
    ":T[34][0-9],[34][0-9][+-][1-9]",
    ":K[34][0-9]\\*(\\+1)?,[34][0-9]",
    ":K[34][0-9],[34][0-9]\\*(\\+1)?",
    ":C[34][0-9],[34][0-9]",
    ":S[34][0-9]",
    ":T(64|70),(64|70)",
];

/// This goes through our writer too: Golly must open the file to the same cells in the same place.
#[test]
fn random_rules_on_every_grid() {
    if !is_installed() {
        return;
    }
    let runner = &mut TestRunner::deterministic();
    let mut draw = |regex: &str| regex.new_tree(runner).unwrap().current();
    let pairs = FAMILIES.iter().flat_map(|family| GRIDS.map(|grid| (family, grid)));
    let pairs = pairs.filter(|(family, grid)| {
        !family.starts_with('R')
            || !grid.contains(['+', 'K', 'C', 'S']) && !grid.contains("0,") && !grid.ends_with(",0")
    });
    let rules: Vec<_> = pairs.map(|(family, grid)| draw(family) + &draw(grid)).collect();
    let faults = rules.iter().enumerate().filter_map(|(case, rule)| {
        let mut start: Pattern = format!("x = 0, y = 0, rule = {rule}\n!").parse().unwrap();
        let states = start.rule().states() as i64;
        for (x, y, _) in crate::cells(&Pattern::soup(28, 26, case as u64, 0.4).unwrap()) {
            start.set(x - 15, y - 11, if x % 2 == 0 { 1 } else { (x * y + y) % states } as u8).unwrap();
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        Writer::new(Format::Rle).write(&start, &file).unwrap();
        difference(file.path(), 41, &after(&start, 41)).map(|fault| format!("{rule}: {fault}"))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn dense_boards_and_each_format_that_golly_reads() {
    if !is_installed() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for (edges, name) in [(Edges::Wrap, "torus.rle"), (Edges::Dead, "plane.mc.gz"), (Edges::Wrap, "torus.mc")]
    {
        let (mut soup, path) = (Pattern::soup(301, 200, 7, 0.5).unwrap(), folder.path().join(name));
        soup.bound(edges).and_then(|()| soup.save(&path)).unwrap();
        let mut universe = Universe::builder().engine(Engine::Dense).build(soup).unwrap();
        universe.advance(200).unwrap();
        assert_eq!(difference(&path, 200, &universe.into_pattern().unwrap().shifted(-150, -100)), None);
    }
    for (name, x, y) in
        [("gun.lif", -7, 9), ("gun.cells", 0, 0), ("gun.rle.gz", 100_000, -3), ("gun.mc", -(1i64 << 40), 5)]
    {
        let (gun, path) = (Pattern::builtin("gosper-gun").unwrap().shifted(x, y), folder.path().join(name));
        gun.save(&path).unwrap();
        assert_eq!(difference(&path, 0, &gun), None, "{name}");
    }
}

#[test]
fn each_zip_file_opens_or_lists_its_members() {
    if !is_installed() {
        return;
    }
    let files = files_in(&Path::new(HOME).join("Patterns"));
    let zips = files.iter().filter(|path| path.extension().is_some_and(|extension| extension == "zip"));
    let (opened, refused): (Vec<_>, Vec<_>) = zips.map(Pattern::open).partition(Result::is_ok);
    assert!(opened.len() > refused.len() && opened.iter().flatten().all(|pattern| pattern.population() > 0));
    for error in refused.into_iter().map(|outcome| outcome.unwrap_err().to_string()) {
        let has_a_cause =
            ["patterns", "no pattern", "not supported"].iter().any(|cause| error.contains(cause));
        assert!(has_a_cause && error.contains("its members are"), "{error}");
    }
}

/// The periods are those that the files state. Each proof is held to a real run.
#[test]
fn its_large_guns_and_puffers_are_proven() {
    if !is_installed() {
        return;
    }
    let open = |name: &str| Pattern::open(format!("{HOME}/Patterns/Life/{name}.rle")).unwrap();
    let cases = [
        ("Guns/2c5-spaceship-gun-p416", Kind::Gun, 416),
        // The first of these has a fuse that burns its trail, and the second a Herschel that runs along it.
        ("Puffers/pi-fuse-puffer", Kind::Puffer, 18),
        ("Puffers/p100-H-track-puffer", Kind::Puffer, 100),
        ("Puffers/c4-diagonal-puffer", Kind::Puffer, 4284),
        ("Puffers/puffer-2c5", Kind::Puffer, 10_150),
        ("Rakes/c2-Cordership-rake", Kind::Rake, 240),
    ];
    cases.par_iter().for_each(|&(name, kind, period)| {
        let (pattern, analyser) = (open(name), Analyser::new().max_generations(300_001));
        assert_eq!(pattern.identify().unwrap().growth.unwrap().period, Some(period), "{name}");
        let fate = analyser.lifespan(&pattern, &mut Control::new()).unwrap();
        let growth = fate.grows_as.unwrap();
        assert_eq!((growth.kind, growth.period), (kind, Some(period)), "{name}");
        for (generation, population) in fate.growth.iter().rev().step_by(4).take(3) {
            assert_eq!(after(&pattern, *generation).population(), *population, "{name} {generation}");
        }
    });
    // Its population keeps coming back to where it began, so no code for growth is true of it.
    assert_eq!(open("Miscellaneous/sawtooth6b").identify().unwrap().growth, None);
}
