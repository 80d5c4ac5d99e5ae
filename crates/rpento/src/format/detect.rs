//! Finding the pattern in a text, and which parser is needed for it.

use std::io::Read;

use super::common::{Context, Document, EmbeddedRule, Format, Text, looks_like_cells};
use super::{apgcode, brackets, clean, lif, macrocell, mcell, plaintext, rle, summary, typed};
use crate::basics::{Error, Loss, Result, excerpt};

/// A page with more blocks of code than this is not searched to its end.
const MOST_BLOCKS: usize = 64;

/// Gives the documents in some text, or none if it is in no known format.
type Parse<'a> = &'a dyn Fn(&Context<'_>) -> Result<Vec<Document>>;

/// A callback from the reader. It makes a [`Context`] that knows some embedded rules, runs a parser in it, and applies
/// the caller's options to the documents.
type RunParser<'a> = &'a dyn Fn(&[EmbeddedRule<'_>], Parse<'_>) -> Result<Vec<Document>>;

/// A block of code that looks like a pattern but cannot be read.
struct BadBlock {
    first_line: usize,
    fault: Error,
}

/// Gives at least one document. It tries the text as a file, then the blocks of code in it, and then all of it as prose.
pub(super) fn read(text: Text<'_>, run: RunParser<'_>) -> Result<Vec<Document>> {
    let start = text.without_blank_start();
    if start.body.trim().is_empty() {
        return Err(Error::invalid("the input is empty"));
    }
    // A file that starts as it should is taken as it is, whatever its comments hold.
    if starts_like_a_file(start) {
        let documents = run(&rle::embedded_rules(start.body), &|context| parse(start, start, context))?;
        return if documents.is_empty() { Err(nothing_found(start)) } else { Ok(documents) };
    }
    let blocks = Vec::from_iter(clean::code_blocks(text).take(MOST_BLOCKS));
    let (mut documents, bad_blocks) = read_blocks(&blocks, run);
    if let Some(first) = documents.first_mut() {
        first.has_surroundings = true;
        read_between_blocks(text, &blocks, first);
        for BadBlock { first_line, fault } in bad_blocks {
            first.lose(
                Loss::Skipped,
                first_line,
                format_args!("the block that starts here cannot be read: {}", fault.cause()),
            );
        }
        return Ok(documents);
    }
    let error = match read_quoted(text, &[], run) {
        Ok(documents) if !documents.is_empty() => return Ok(documents),
        Ok(_) => nothing_found(start),
        Err(error) => error,
    };
    // What is wrong inside a block says more than what is wrong with the prose around it.
    Err(bad_blocks.into_iter().next().map_or(error, |block| block.fault))
}

/// `None` unless the `input` starts as a table that can be read a block at a time. A block has at most `limit` bytes.
pub(super) fn open_table<'a>(
    input: impl Read + 'a,
    limit: usize,
    context: &Context<'_>,
) -> Result<Option<typed::TableStream<'a>>> {
    let Ok(blocks) = clean::Blocks::new(input, limit) else { return Ok(None) };
    let start = blocks.current().without_blank_start();
    // The start of a matrix in brackets fails just for being cut off, so a failure shows that it is one.
    if titled_format(start.body).is_some() || !matches!(brackets::read(start, context), Ok(None)) {
        return Ok(None);
    }
    typed::TableStream::new(blocks, context)
}

fn starts_like_a_file(text: Text<'_>) -> bool {
    let first = text.body.lines().find(|line| !line.starts_with('#') && !line.trim().is_empty());
    [macrocell::TITLE, lif::TITLE, mcell::TITLE, "!"].iter().any(|title| text.body.starts_with(title))
        || first.and_then(rle::header_in).is_some_and(|header| header.starts_line)
        || summary::is_summary(text.body)
}

/// The first pattern in some blocks of code, or all their boards in brackets. Also gives the blocks that failed.
fn read_blocks(blocks: &[Text<'_>], run: RunParser<'_>) -> (Vec<Document>, Vec<BadBlock>) {
    // A post often has its rule in one block and its pattern in another.
    let rules = Vec::from_iter(blocks.iter().flat_map(|block| rle::embedded_rules(block.body)));
    let mut documents: Vec<Document> = Vec::new();
    let mut bad_blocks = Vec::new();
    for block in blocks {
        let is_a_rule = block.body.trim_start().starts_with("@RULE");
        if is_a_rule && !block.body.lines().any(|line| rle::header_in(line).is_some()) {
            continue;
        }
        match (read_quoted(*block, &rules, run), documents.first_mut()) {
            (Ok(more), Some(first))
                if more.iter().any(|next| first.format != Format::Json || next.format != Format::Json) =>
            {
                first.skip_second_pattern(block.without_blank_start().first_line);
            }
            (Ok(more), _) => documents.extend(more),
            (Err(fault), _) => bad_blocks.push(BadBlock { first_line: block.first_line, fault }),
        }
    }
    (documents, bad_blocks)
}

fn is_part_of_a_pattern(line: &str) -> bool {
    looks_like_cells(line) || rle::header_in(line).is_some_and(|header| header.starts_line)
}

/// Looks through what is outside the `blocks` for comments that have strayed from them, and for other patterns.
fn read_between_blocks(text: Text<'_>, blocks: &[Text<'_>], first: &mut Document) {
    let starts =
        [0].into_iter().chain(blocks.iter().map(|block| text.offset_of(block.body) + block.body.len()));
    let ends = blocks.iter().map(|block| text.offset_of(block.body)).chain([text.body.len()]);
    let lines = || starts.clone().zip(ends.clone()).flat_map(|(start, end)| text.body[start..end].lines());
    for comment in lines().filter_map(|line| line.strip_prefix("#C ")) {
        first.pattern.add_comment(comment);
    }
    if let Some(line) = lines().find(|line| is_part_of_a_pattern(line)) {
        first.skip_other_cells(text.line_of(text.offset_of(line)));
    }
}

/// Reads the lines that are quoted with `>`. If they hold no pattern, it reads the whole text.
fn read_quoted(text: Text<'_>, rules: &[EmbeddedRule<'_>], run: RunParser<'_>) -> Result<Vec<Document>> {
    let Some(quoted) = clean::unquoted(text.body) else { return read_indented(text, rules, run) };
    let outcome = read_indented(Text { body: &quoted, ..text }, rules, run);
    let mut documents = match outcome {
        Ok(documents) if !documents.is_empty() => documents,
        _ => match read_indented(text, rules, run) {
            Ok(documents) if !documents.is_empty() => return Ok(documents),
            _ => return outcome,
        },
    };
    documents[0].has_surroundings = true;
    let is_a_reply = |line: &str| !line.trim_start().starts_with('>') && is_part_of_a_pattern(line);
    if let Some((number, _)) = text.lines().find(|(_, line)| is_a_reply(line)) {
        documents[0].skip_other_cells(number);
    }
    Ok(documents)
}

/// Reads a text that may have been indented as a whole.
fn read_indented(text: Text<'_>, rules: &[EmbeddedRule<'_>], run: RunParser<'_>) -> Result<Vec<Document>> {
    let unindented = clean::unindented(text.body);
    let flush = Text { body: unindented.as_deref().unwrap_or(text.body), ..text }.without_blank_start();
    run(&[&rle::embedded_rules(flush.body), rules].concat(), &|context| parse(flush, text, context))
}

/// The format of a `text` that has a title, a header or a prefix to tell it by.
fn titled_format(text: &str) -> Option<Format> {
    Some(if text.starts_with(macrocell::TITLE) {
        Format::Macrocell
    } else if text.starts_with(mcell::TITLE) {
        Format::Mcell
    } else if summary::is_summary(text) {
        Format::Summary
    } else if !text.starts_with("#Life 1.0") && rle::find_header(text).is_some() {
        Format::Rle
    } else if text.starts_with(lif::TITLE)
        || text.lines().any(|line| line.starts_with("#P ")) && !rle::is_headerless(text)
    {
        Format::Life105
    } else if plaintext::is_plaintext(text) {
        Format::Cells
    } else if only_line(text).is_some_and(apgcode::is_apgcode) {
        Format::Apgcode
    } else if rle::is_headerless(text) {
        Format::Rle
    } else if summary::has_the_keys(text) {
        Format::Summary
    } else {
        return None;
    })
}

/// Runs the parser that `text` needs. A typed board is read from the text `as_saved`, since its indentation and its
/// blank lines may be cells.
fn parse(text: Text<'_>, as_saved: Text<'_>, context: &Context<'_>) -> Result<Vec<Document>> {
    let document = match titled_format(text.body) {
        Some(Format::Macrocell) => macrocell::read(text, context),
        Some(Format::Mcell) => mcell::read(text, context),
        Some(Format::Summary) => return summary::read(text, context),
        Some(Format::Rle) => rle::read(text, rle::find_header(text.body), context),
        Some(Format::Life105) => lif::read(text, context),
        Some(Format::Cells) => plaintext::read(text, context),
        Some(_) => apgcode::read(only_line(text.body).unwrap_or(""), context),
        None if text.body.trim().is_empty() => return Ok(Vec::new()),
        None if text.body.starts_with("@RULE") => {
            Err(Error::invalid("this is a rule file, with no pattern; name it as the rule of one"))
        }
        None => match brackets::read(text, context)? {
            Some(documents) => return Ok(documents),
            None => return Ok(Vec::from_iter(typed::read(as_saved, context)?)),
        },
    };
    Ok(vec![document?])
}

/// The one line of `text` that is neither blank nor a comment, if there is exactly one.
fn only_line(text: &str) -> Option<&str> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let first = lines.next()?;
    lines.next().is_none().then_some(first)
}

/// The most helpful error for a text that no parser recognises.
fn nothing_found(text: Text<'_>) -> Error {
    let first = text.body.lines().next().unwrap_or("");
    if let Err(error) = clean::refuse_noise(text.body) {
        return error;
    }
    let fault = format!(
        "no pattern found: '{}' does not start RLE, a matrix or any other known format",
        excerpt(first)
    );
    Error::invalid(fault).on_line(text.first_line)
}
