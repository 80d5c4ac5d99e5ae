//! Printing a result: as a line of JSON, or as a report in words.

use std::io::{self, BufWriter, Write};

use rpento::report::Report;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::failure::printable;
use crate::signals::Interruptible;

/// The fields of a `result`, and then some `more`, as one object.
#[derive(Serialize)]
pub struct Joined<T, U> {
    #[serde(flatten)]
    pub result: T,
    #[serde(flatten)]
    pub more: U,
}

/// Which of several inputs a result is for, if there are several.
#[derive(Serialize)]
struct ForFile<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(flatten)]
    result: T,
}

/// Writes a whole float as `4`, and a small one with no exponent.
struct PlainFloats;

impl Formatter for PlainFloats {
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        write!(out, "{value}")
    }
}

pub fn json(result: impl Serialize) -> io::Result<()> {
    json_for(None, result)
}

pub fn json_for(file: Option<&str>, result: impl Serialize) -> io::Result<()> {
    let mut out = standard_output();
    ForFile { file, result }.serialize(&mut Serializer::with_formatter(&mut out, PlainFloats))?;
    writeln!(out)?;
    out.flush()
}

pub fn report(report: Report<'_>) -> io::Result<()> {
    report_for(None, report)
}

pub fn report_for(file: Option<&str>, mut report: Report<'_>) -> io::Result<()> {
    if let Some(name) = file {
        report.facts.insert(0, ("file", printable(name)));
    }
    let mut out = standard_output();
    write!(out, "{report}")?;
    out.flush()
}

fn standard_output() -> impl Write {
    BufWriter::with_capacity(64 << 10, Interruptible::new(io::stdout().lock()))
}
