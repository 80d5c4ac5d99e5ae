//! Benchmarks that are too short to time as whole processes. All but `costs` print rows of a Markdown table.
//!
//! `circuit RULE [SECONDS]` is a tool and not a benchmark. It prints the smallest circuits that the search finds.

mod costs;
mod gpu;
mod in_place;

use std::hint::black_box;
use std::time::{Duration, Instant};

use rpento::format::{Format, Reader, Writer};
use rpento::render::Viewport;
use rpento::{Batch, Control, Edges, Int, Pattern, Result};

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("in-place") => in_place::measure(),
        Some("branches") => branches(),
        Some("files") => files(),
        Some("frames") => frames(),
        Some("costs") => costs::measure(),
        Some("batches") => batches(),
        Some("gpu") => gpu::measure(),
        Some("circuit") => circuit(),
        _ => Err(usage()),
    }
}

fn usage() -> rpento::Error {
    std::io::Error::other(
        "usage: rpento-bench in-place|branches|files|frames|batches|gpu|costs|circuit RULE [SECONDS]",
    )
    .into()
}

fn circuit() -> Result<()> {
    let rule = std::env::args().nth(2).ok_or_else(usage)?.parse()?;
    let seconds = std::env::args().nth(3).map_or(Ok(1.0), |text| text.parse()).map_err(|_| usage())?;
    rpento::smallest_circuits(&rule, seconds).for_each(|circuit| println!("{circuit}"));
    Ok(())
}

fn batches() -> Result<()> {
    println!("| (4096, 32, 32) | 1 generation | 100 generations | Times Life's |\n|---|---|---|---|");
    let cells = Vec::from_iter(board(2048, 1, 0.4)?.into_iter().flatten().map(|cell| cell as u8));
    let mut cases = Vec::new();
    for rule in
        ["B3/S23", "B3/S2-i34q", "B2ce3-ary4ejtw5cq6n/S1c2-ci3aejr4inqz5ky", "B2/S34H", "345/2/4", "/2/25"]
    {
        cases.push((format!("`{rule}`"), vec![rule.parse()?]));
    }
    let digits = |set: usize| {
        String::from_iter((0..9).filter(|count| set >> count & 1 == 1).map(|count| count.to_string()))
    };
    let each = (0..4096).map(|board| format!("B{}/S{}", digits(2 * board), digits(board / 8)).parse());
    cases.push(("A B/S rule for each board".into(), each.collect::<Result<_>>()?));
    let mut under_life = None;
    for (name, rules) in cases {
        let batch = Batch::new(4096, 32, 32).rules(&rules).edges(Edges::Wrap);
        let time = |generations: u64| {
            seconds(&cells, |cells| batch.advance(cells, generations, &mut Control::new()))
        };
        let (one, hundred) = (1e3 * time(1)?, 1e3 * time(100)?);
        println!(
            "| {name} | {one:.2} ms | {hundred:.2} ms | {:.1} |",
            hundred / *under_life.get_or_insert(hundred)
        );
    }
    Ok(())
}

/// The best time of `work` on a fresh copy of `input`, over half a second and three tries at least.
fn seconds<T: Clone, R>(input: &T, mut work: impl FnMut(&mut T) -> Result<R>) -> Result<f64> {
    let (begun, mut best, mut tries) = (Instant::now(), f64::MAX, 0);
    while tries < 3 || begun.elapsed() < Duration::from_millis(500) {
        let mut copy = input.clone();
        let started = Instant::now();
        black_box(work(black_box(&mut copy))?);
        (best, tries) = (best.min(started.elapsed().as_secs_f64()), tries + 1);
    }
    Ok(best)
}

fn board(side: u64, seed: u64, density: f64) -> Result<Vec<Vec<i32>>> {
    let mut soup = Pattern::soup(side, side, seed, density)?;
    soup.bound(Edges::Dead)?;
    Ok(soup.to_rows()?.iter().map(|row| row.iter().map(|&cell| cell.into()).collect()).collect())
}

/// Pass one of `sign` on the inside of a board. `mark` is given a cell's value and its live neighbours.
fn pass_one(board: &mut [Vec<i32>], mark: impl Fn(&mut i32, usize)) -> Result<()> {
    for y in 1..board.len() - 1 {
        for x in 1..board[y].len() - 1 {
            let square = board[y - 1..=y + 1].iter().flat_map(|row| &row[x - 1..=x + 1]);
            let neighbours = square.filter(|&&cell| cell > 0).count() - usize::from(board[y][x] > 0);
            mark(&mut board[y][x], neighbours);
        }
    }
    Ok(())
}

fn branches() -> Result<()> {
    println!(
        "| Nanoseconds a cell | Live cells tested first | Dead cells tested first | No branch |\n|---|---|---|---|"
    );
    let live_first = |cell: &mut i32, neighbours| {
        if *cell == 1 && !(2..=3).contains(&neighbours) {
            *cell = 2;
        } else if *cell == 0 && neighbours == 3 {
            *cell = -1;
        }
    };
    let dead_first = |cell: &mut i32, neighbours| {
        if *cell == 0 && neighbours == 3 {
            *cell = -1;
        } else if *cell == 1 && !(2..=3).contains(&neighbours) {
            *cell = 2;
        }
    };
    let table = [[0, 0, 0, -1, 0, 0, 0, 0, 0], [2, 2, 1, 1, 2, 2, 2, 2, 2]];
    for density in [0.01, 0.4] {
        let board = board(1000, 1, density)?;
        let [live, dead, none] = [
            seconds(&board, |board| pass_one(board, live_first))?,
            seconds(&board, |board| pass_one(board, dead_first))?,
            seconds(&board, |board| {
                pass_one(board, |cell, neighbours| *cell = table[*cell as usize][neighbours])
            })?,
        ]
        .map(|seconds| seconds * 1e9 / (998.0 * 998.0));
        println!("| {:.0}% alive | {live:.1} | {dead:.1} | {none:.1} |", 100.0 * density);
    }
    Ok(())
}

fn files() -> Result<()> {
    println!("| RLE of a soup | Size | Read | Write |\n|---|---|---|---|");
    for side in [2590, 8192] {
        let (soup, writer) = (Pattern::soup(side, side, 1, 0.5)?, Writer::new(Format::Rle));
        let text = writer.to_text(&soup)?;
        let megabytes = text.len() as f64 / 1e6;
        let read = seconds(&(), |()| Reader::new().read(text.as_bytes()))?;
        let write = seconds(&(), |()| writer.write(&soup, std::io::sink()))?;
        println!(
            "| {side}×{side} | {megabytes:.0} MB | {:.0} MB/s | {:.0} MB/s |",
            megabytes / read,
            megabytes / write
        );
    }
    Ok(())
}

fn frames() -> Result<()> {
    let galaxy = Pattern::open("/usr/share/golly/Patterns/HashLife/metapixel-galaxy.mc.gz")?;
    let mut universe = rpento::Universe::new(galaxy)?;
    universe.advance(100_001)?;
    let galaxy = universe.into_pattern()?;
    let rect = galaxy.bounding_box().expect("it has cells");
    let times = (0..=16).map(|level| {
        let (x, y) = (
            &rect.x + &rect.width / 2 - (Int::from(960) << level),
            &rect.y + &rect.height / 2 - (Int::from(540) << level),
        );
        Ok(1e3
            * seconds(&Viewport { x, y, width: 1920, height: 1080, level }, |viewport| {
                galaxy.sample(viewport)
            })?)
    });
    let (level, slowest) = (0..)
        .zip(times.collect::<Result<Vec<_>>>()?)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .expect("there are levels");
    println!(
        "A 1920×1080 frame of metapixel-galaxy takes {slowest:.1} ms at its slowest zoom, 2^{level} cells a pixel."
    );
    Ok(())
}
