//! Builds patterns from parts, and sees what comes of them: `cargo run --example collide_gliders`.

use rpento::Pattern;
use rpento::analysis::common_name;

fn main() -> rpento::Result<()> {
    let glider = Pattern::builtin("glider").expect("it is built in");
    for lane in 0..8 {
        let oncoming = glider.rotated(2).shifted(12 + lane, 12);
        let Some(settled) = glider.union(&oncoming)?.lifespan()?.settled else { continue };
        let objects = settled.census.iter().flat_map(|census| census.iter());
        let names: Vec<_> =
            objects.map(|(code, count)| format!("{count} {}", common_name(code).unwrap_or(code))).collect();
        println!("lane {lane}: after {} generations, {names:?}", settled.lifespan);
    }
    Ok(())
}
