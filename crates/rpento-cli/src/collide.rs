//! `rpento collide`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use rpento::analysis::{Collider, Collision};
use rpento::format::{Format, Writer};
use rpento::{Int, Rule};
use rpento_viewer::report::listed;

use crate::analyse::census_as_json;
use crate::arguments::{MEMORY, Reading, Resources, bounded_count, size};
use crate::failure::{Failure, Outcome, tell};
use crate::json::{Fields, or_null, quoted};
use crate::progress::Progress;
use crate::table::grouped;
use crate::{input, signals};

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
    /// List only those that leave this object, which may also be given by name
    #[arg(long, value_name = "APGCODE")]
    makes: Option<String>,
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
    let progress = Progress::new("pair", &Int::ZERO, !quiet);
    let (out, mut count) = (&mut BufWriter::new(io::stdout().lock()), 0u64);
    let outcome =
        collider.for_each(&mut arguments.resources.control(signals::catch()?, &progress), |collision| {
            count += 1;
            let line = line(&collision, arguments.json)?;
            let titles = if count == 1 && !arguments.json {
                "lifespan  leaves                                    rle\n"
            } else {
                ""
            };
            Ok(progress.aside(|| writeln!(out, "{titles}{line}").and_then(|()| out.flush()))?)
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
    let mut rule =
        match rule.as_ref().map(|rule| input::plain_reader(&reading).parse_rule(rule)).transpose()? {
            Some((_, Some(_))) => {
                return Err(Failure::usage(
                    "gliders collide on the infinite plane; leave the grid out of --rule",
                ));
            }
            Some((rule, None)) => rule,
            None => Rule::LIFE,
        };
    let mut collider = Collider::new();
    if let Some(path) = &arguments.target {
        let target = input::read_piece(path, &reading, &arguments.resources, &rule, quiet)?;
        rule = target.rule().clone();
        collider = collider.target(target);
    }
    if let Some(object) = &arguments.makes {
        collider = collider.makes(object);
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
    Ok(collider.rule(rule))
}

fn line(Collision { pattern, lifespan, census, .. }: &Collision, is_json: bool) -> rpento::Result<String> {
    let rle = Writer::new(Format::Rle).cxrle(is_json).to_text(pattern)?;
    if is_json {
        let fields = Fields::new().with("rle", quoted(&rle)).with("lifespan", or_null(*lifespan));
        return Ok(fields.with("census", census_as_json(census)).to_string());
    }
    let runs = String::from_iter(rle.split_inclusive('!').take(1).flat_map(|text| text.lines().skip(1)));
    let leaves = Some(listed(census)).filter(|text| !text.is_empty()).unwrap_or("nothing".into());
    Ok(format!("{:>8}  {leaves:40}  {runs}", lifespan.map_or("none".into(), grouped)))
}
