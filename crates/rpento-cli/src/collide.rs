//! `rpento collide`.

use std::io::{self, Write};
use std::path::PathBuf;

use rpento::Int;
use rpento::analysis::{Collider, Collision};
use rpento::format::Input;
use rpento::report::grouped;

use crate::arguments::{MEMORY, Reading, Resources, bounded_count, size};
use crate::failure::{Failure, Outcome, tell};
use crate::progress::ProgressLine;
use crate::{input, print, signals};

#[derive(clap::Args)]
pub struct Arguments {
    /// How many gliders: 2 or 3, or with a target 1 or 2 [default: the fewer]
    #[arg(long, value_name = "N")]
    gliders: Option<usize>,
    /// A still life, an oscillator or a ship for them to hit
    #[arg(long, value_name = "INPUT")]
    target: Option<PathBuf>,
    /// The most generations from the first interaction of two pieces to the coming of a third [default: 4]
    #[arg(long, value_name = "N", value_parser = bounded_count)]
    max_delay: Option<u64>,
    /// List only those that leave what this settles into, such as an object or a constellation; or a yl or zz code
    #[arg(long, value_name = "INPUT")]
    makes: Option<PathBuf>,
    /// And that leave nothing else
    #[arg(long, requires = "makes")]
    clean: bool,
    /// Any two-state rule of range 1 in which the glider flies [default: the target's, or B3/S23]
    #[arg(short, long)]
    rule: Option<String>,
    /// A folder of .rule files, searched before an installed Golly's
    #[arg(long, value_name = "DIR")]
    rules: Vec<PathBuf>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    resources: Resources,
    #[arg(long, help = MEMORY, value_name = "SIZE", value_parser = size, help_heading = "Resources")]
    pub memory: Option<usize>,
}

pub fn collide(arguments: &Arguments, quiet: bool) -> Outcome {
    let collider = collider(arguments, quiet)?;
    let has_three = arguments.gliders == Some(3 - usize::from(arguments.target.is_some()));
    if has_three && arguments.max_delay.is_none() && !quiet {
        let delay = Collider::DEFAULT_DELAY;
        tell(format_args!("the third piece comes within {delay} generations; --max-delay gives it longer"));
    }
    let progress = ProgressLine::new("pair", &Int::ZERO, !quiet);
    let mut count = 0u64;
    let outcome =
        collider.for_each(&mut arguments.resources.control(signals::catch()?, &progress), |collision| {
            count += 1;
            Ok(progress.aside(|| match count {
                _ if arguments.json => print::json(&collision),
                1 => writeln!(io::stdout(), "{}\n{collision}", Collision::TITLES),
                _ => writeln!(io::stdout(), "{collision}"),
            })?)
        });
    drop(progress);
    outcome.map_err(|error| match count {
        0 => Failure::from(error),
        _ => Failure::from(error).about(format_args!("stopped after {} collisions", grouped(count))),
    })?;
    if !arguments.json && !quiet {
        tell(format_args!("{} {}", grouped(count), if count == 1 { "collision" } else { "collisions" }));
    }
    Ok(())
}

fn collider(arguments: &Arguments, quiet: bool) -> Outcome<Collider> {
    let Arguments { rule, rules, memory, .. } = arguments;
    let reading = Reading { rule: rule.clone(), rules: rules.clone(), memory: *memory, ..Reading::default() };
    let mut rule = input::rule_of_the_plane(&reading, "gliders collide")?;
    let mut collider = Collider::new();
    if let Some(path) = &arguments.target {
        let target = input::read_piece(path, &reading, &arguments.resources, &rule, quiet)?;
        rule = target.rule().clone();
        collider = collider.target(target);
    }
    if let Some(path) = &arguments.makes {
        collider = match Input::from_argument(Some(path)) {
            // The library knows which codes hold no cells.
            Input::Contents(_) => collider.makes(path.to_string_lossy()),
            _ => {
                collider.makes_pattern(input::read_piece(path, &reading, &arguments.resources, &rule, quiet)?)
            }
        };
    }
    if let Some(count) = arguments.gliders {
        collider = collider.gliders(count);
    }
    if let Some(generations) = arguments.max_delay {
        collider = collider.max_delay(generations);
    }
    if let Some(count) = arguments.resources.threads {
        collider = collider.threads(count.into());
    }
    Ok(collider.rule(rule).clean(arguments.clean))
}
