//! Finding the pattern in a text, and its format.

use super::{
    Document, Format, Reader, Text, apgcode, brackets, delimited, lif, macrocell, mcell, picture, rle,
};
use crate::error::{Error, Result, excerpt};

/// What people put around a pattern when they post it.
const WRAPPERS: [(&str, &str); 6] = [
    ("[code", "[/code]"),
    ("[CODE", "[/CODE]"),
    ("```", "```"),
    ("~~~", "~~~"),
    ("<code", "</code>"),
    ("<pre", "</pre>"),
];

/// A page with more blocks of code than this is not searched to its end.
const MOST_BLOCKS: usize = 64;

pub(super) fn read(text: Text<'_>, reader: &Reader) -> Result<Vec<Document>> {
    let text = without_blank_start(text);
    // A file that starts as it should is taken as it is, whatever its comments hold.
    let first =
        text.body.lines().find(|line| !line.starts_with('#') && !line.trim().is_empty()).unwrap_or("");
    if has_title(text)
        || text.body.starts_with('!')
        || rle::header_in(first).is_some_and(|header| header.starts_line)
    {
        return read_bare(text, reader);
    }
    let (mut documents, mut first_error) = (Vec::<Document>::new(), None);
    for block in code_blocks(text).take(MOST_BLOCKS) {
        match (read_unquoted(block, reader), documents.first_mut()) {
            (Ok(more), Some(first)) if first.format != Format::Json || more[0].format != Format::Json => {
                first.warnings.push(format!(
                    "the pattern on line {} is not the first, and is left out",
                    block.first_line
                ));
            }
            (Ok(more), _) => documents.extend(more),
            (Err(error), _) => _ = first_error.get_or_insert(error),
        }
    }
    if documents.is_empty() {
        read_unquoted(text, reader).map_err(|error| first_error.unwrap_or(error))
    } else {
        Ok(documents)
    }
}

fn without_blank_start(text: Text<'_>) -> Text<'_> {
    let blank = &text.body[..text.body.len() - text.body.trim_start().len()];
    text.from(blank.rfind('\n').map_or(0, |end| end + 1))
}

fn has_title(text: Text<'_>) -> bool {
    ["[M2]", "#Life", "#MCell"].iter().any(|title| text.body.starts_with(title))
}

fn code_blocks(mut text: Text<'_>) -> impl Iterator<Item = Text<'_>> {
    let wrapper = WRAPPERS
        .into_iter()
        .find(|(open, _)| memchr::memmem::find(text.body.as_bytes(), open.as_bytes()).is_some());
    std::iter::from_fn(move || {
        let (open, close) = wrapper?;
        text = text.from(text.body.find(open)? + open.len());
        let mut inside = Text { body: text.body.split(close).next()?, ..text };
        text = text.from((inside.body.len() + close.len()).min(text.body.len()));
        // A tag goes on to its bracket. A fence names a language on its own line, unless it is all on one line.
        let end_of_opening = if open == close { '\n' } else { close.chars().last()? };
        inside = inside.from(inside.body.find(end_of_opening).map_or(0, |at| at + 1));
        Some(inside)
    })
}

/// Drops `>` quoting, and the indentation that all the lines share.
fn read_unquoted(text: Text<'_>, reader: &Reader) -> Result<Vec<Document>> {
    let text = without_blank_start(text);
    let is_quoted = |line: &str| line.trim_start().starts_with('>') && !line.trim_start().starts_with(">>> ");
    let has_quotes = text.body.contains('>') && text.body.lines().any(is_quoted);
    if !has_quotes && !text.body.starts_with([' ', '\t']) {
        return read_bare(text, reader);
    }
    let lines = text.body.lines().map(|line| match is_quoted(line) {
        true => line.trim_start().trim_start_matches("> >").trim_start_matches('>'),
        false if has_quotes => "",
        false => line,
    });
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines.clone().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    let body: String = lines.flat_map(|line| [&line[shared.min(indentation(line))..], "\n"]).collect();
    let unquoted = read_bare(without_blank_start(Text { body: &body, ..text }), reader);
    // The quoted lines may be only talk, with the pattern after them.
    if has_quotes { unquoted.or_else(|error| read_bare(text, reader).map_err(|_| error)) } else { unquoted }
}

fn read_bare(text: Text<'_>, reader: &Reader) -> Result<Vec<Document>> {
    let body = text.body;
    let mut content = body.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let document = if body.trim().is_empty() {
        Err(Error::invalid("the input is empty"))
    } else if body.starts_with("[M2]") {
        macrocell::read(text, reader)
    } else if body.starts_with("#MCell") {
        mcell::read(text, reader)
    } else if body.starts_with("#Life 1.0") {
        lif::read(text, reader)
    } else if let Some(header) = body.lines().find_map(rle::header_in) {
        rle::read(text, Some(header), reader)
    } else if body.starts_with("#Life")
        || body.lines().any(|line| line.starts_with("#P ")) && !rle::is_headerless(body)
    {
        lif::read(text, reader)
    } else if body.starts_with('!') || picture::is_picture(body) {
        picture::read(text, reader)
    } else if let (Some(code), None) =
        (content.next().filter(|line| apgcode::is_apgcode(line)), content.next())
    {
        apgcode::read(code, reader)
    } else if rle::is_headerless(body) {
        rle::read(text, None, reader)
    } else if let Some(documents) = brackets::read(text, reader)? {
        return Ok(documents);
    } else {
        delimited::read(text, reader)?.ok_or_else(|| nothing_found(text))
    };
    Ok(vec![document?])
}

fn nothing_found(text: Text<'_>) -> Error {
    let first = text.body.lines().next().unwrap_or("");
    let sample = || text.body.chars().take(1000);
    if sample().filter(|c| c.is_control() && !c.is_whitespace()).count() > sample().count() / 20 + 1 {
        return crate::text::binary();
    }
    // If it starts like a picture, the fault is more likely one stray character.
    let is_stray = |&(_, character): &(usize, char)| !picture::CHARACTERS.contains(character);
    let stray =
        text.lines().find_map(|(number, line)| Some((number, (1..).zip(line.chars()).find(is_stray)?)));
    match stray {
        Some((line, (column, character))) if first.starts_with('.') || picture::is_picture(first) => {
            Error::invalid(format!(
                "column {column}: '{character}' in a picture, where . is dead and O is alive"
            ))
            .on_line(line)
        }
        _ => Error::invalid(format!(
            "no pattern found: '{}' does not start RLE, a matrix or any other known format",
            excerpt(first)
        ))
        .on_line(text.first_line),
    }
}
