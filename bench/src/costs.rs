//! Times each engine on many rules and patterns, beside the work that it counted. `costs.py` fits the table to these.

use std::time::Instant;

use rpento::driver::{Driver, Event};
use rpento::{Control, Edges, Engine, Pattern, Result, Universe};

const GOLLY: &str = "/usr/share/golly/Patterns";

/// Rules that reach each kernel, some that stay busy and some that calm down.
const RULES: [&str; 15] = [
    "B3/S23",
    "B36/S23",
    "B3678/S34678",
    "B3/S2-i34q",
    "B2-a/S12",
    "B2ce3-ary4ejtw5cq6n/S1c2-ci3aejr4inqz5ky",
    "B2/S34H",
    "345/2/4",
    "3467/25/19",
    "B36/S23History",
    "R2,C0,M1,S4..12,B4..8,NM",
    "R5,C0,M1,S34..58,B34..45,NM",
    "R7,C0,M1,S40..90,B50..70,NC",
    "R12,C0,M1,S200..400,B180..300,NM",
    "R25,C0,M1,S400..900,B350..600,NN",
];

/// Rules in which Life's small objects work too.
const SMALL_RULES: [&str; 4] = ["B3/S23", "B38/S238", "B38/S237e", "B38/S237eInvestigator"];

const FILES: [&str; 27] = [
    "Life/Methuselahs/acorn.lif",
    "Life/Methuselahs/iwona.rle",
    "Life/Breeders/breeder.lif",
    "Life/Guns/golly-ticker.rle",
    "Life/Puffers/puffer-train.rle",
    "Life/Miscellaneous/fermat-primes.rle",
    "Life/Signal-Circuitry/Unit-Life-Cell-512x512.rle",
    "Life-Like/coral.rle",
    "Life-Like/Day-and-Night-gun-and-antigun.rle",
    "Non-Totalistic/horiship-guns.rle",
    "Non-Totalistic/Sierpinski-builder.rle",
    "Generations/Banner.mcl",
    "Generations/Lava.mcl",
    "WireWorld/clocks.mcl",
    "WireWorld/NylesHeise.mcl",
    "Loops/Byl-Loop.rle",
    "Loops/Evoloop.rle",
    "Margolus/BBM.rle",
    "Margolus/DLA.rle",
    "Margolus/TMGas.rle",
    "Loops/Tempesti-Loop.rle",
    "Turmites/ComputerArt.rle",
    "Turmites/FibonacciSpiral.rle",
    "Larger-than-Life/BugCollection.rle",
    "Larger-than-Life/Bosco.mcl",
    "Life-Like/ice-nine.rle",
    "Non-Totalistic/p42-knightship.rle",
];

pub fn measure() -> Result<()> {
    for rule in RULES {
        for (width, height, density) in [(24, 24, 0.4), (200, 200, 0.4), (3000, 90, 0.4), (1500, 1500, 0.4)] {
            for edges in [None, Some(Edges::Dead), Some(Edges::Wrap)] {
                let mut soup = Pattern::soup(width, height, 11, density)?;
                soup.set_rule(rule.parse()?)?;
                if let Some(edges) = edges {
                    soup.bound(edges)?;
                }
                measure_engines(&format!("{width}x{height} {rule} {edges:?}"), &soup)?;
            }
        }
    }
    for file in FILES {
        match Pattern::open(format!("{GOLLY}/{file}")) {
            Ok(pattern) => measure_engines(file, &pattern)?,
            Err(error) => eprintln!("{file} is left out: {error}"),
        }
    }
    for (name, rule) in
        ["glider", "lwss", "pentadecathlon"].into_iter().flat_map(|name| SMALL_RULES.map(|rule| (name, rule)))
    {
        let mut object = Pattern::builtin(name).expect("it is built in");
        object.set_rule(rule.parse()?)?;
        for engine in [Engine::Dense, Engine::Tiled] {
            measure_run(&format!("{name} {rule}"), &object, engine, 1)?;
        }
    }
    let mut small = Pattern::soup(100, 100, 11, 0.4)?;
    small.bound(Edges::Dead)?;
    measure_run("100x100", &small, Engine::Copy, 1)
}

fn measure_engines(name: &str, pattern: &Pattern) -> Result<()> {
    let mut able = Vec::new();
    for engine in [Engine::Dense, Engine::Tiled, Engine::Hash, Engine::Stream, Engine::Changes] {
        // The builder refuses an engine that cannot run the pattern.
        if Universe::builder().engine(engine).build(pattern.clone()).is_ok() {
            measure_run(name, pattern, engine, 1)?;
            if pattern.topology().width().is_none() {
                measure_run(name, pattern, engine, 2)?;
            }
            able.push(engine);
        }
    }
    able.windows(2).try_for_each(|pair| measure_moves(name, pattern, pair))
}

/// Passes the cells to and fro between two `engines`, a generation at a time.
fn measure_moves(name: &str, pattern: &Pattern, engines: &[Engine]) -> Result<()> {
    let mut universe = Universe::builder().threads(1).build(pattern.clone())?;
    let start = Instant::now();
    for &engine in engines.iter().cycle().take_while(|_| start.elapsed().as_secs_f64() < 0.02) {
        universe.set_engine(engine)?;
        universe.advance(1)?;
    }
    print_line(&format!("moves {engines:?}: {name}"), start.elapsed().as_secs_f64(), &universe);
    Ok(())
}

/// Times the first two turns of a run, and keeps the better of two tries.
fn measure_run(name: &str, pattern: &Pattern, engine: Engine, threads: usize) -> Result<()> {
    let run = || -> Result<_> {
        let mut universe = Universe::builder().engine(engine).threads(threads).build(pattern.clone())?;
        let (mut driver, start) = (Driver::new(&universe, 1u64 << 40)?, Instant::now());
        for _ in 0..2 {
            if driver.poll(&mut universe, &mut Control::new())? == Event::Done {
                break;
            }
        }
        Ok((start.elapsed().as_secs_f64(), universe))
    };
    let (first, second) = (run()?, run()?);
    let (seconds, universe) = if first.0 < second.0 { first } else { second };
    print_line(&format!("{engine} on {threads}: {name}"), seconds, &universe);
    Ok(())
}

fn print_line(name: &str, seconds: f64, universe: &Universe) {
    let counts = Vec::from_iter(universe.work().counts().map(|(unit, count)| format!("{unit:?}: {count}")));
    println!(r#"{{"name": "{name}", "seconds": {seconds}, "counts": {{{}}}}}"#, counts.join(", "));
}
