//! PNG images as boards, a pixel to a cell.

use std::io::Cursor;

use png::{BitDepth, Decoder, DecodingError, OutputInfo, Transformations};

use super::common::{Context, Document, Format, Packer, Shades, Style, is_white_alive, unclear_image};
use crate::basics::{Error, Loss, Result};

pub(super) const MAGIC: &[u8] = b"\x89PNG\r\n\x1a\n";

/// The chunk that marks a picture of ours, in which a colour's number is a state. It holds the pixels across a cell, in
/// two bytes, or 0 if the cells are not squares of whole pixels. The capital at its end tells a program that changes
/// the image to drop it.
pub(crate) const OWN_CHUNK: [u8; 4] = *b"rpNT";

/// The scale that is in that chunk. It comes before the pixels, which could hold any bytes.
fn own_scale(bytes: &[u8]) -> Option<usize> {
    let head = &bytes[..memchr::memmem::find(bytes, b"IDAT")?];
    let data = &head[memchr::memmem::find(head, &[&[0, 0, 0, 2], &OWN_CHUNK[..]].concat())? + 8..];
    Some(u16::from_be_bytes(*data.first_chunk()?).into())
}

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document> {
    let damaged = |error: DecodingError| Error::invalid(format!("the png image cannot be read: {error}"));
    let mut decoder = Decoder::new(Cursor::new(bytes));
    let scale = own_scale(bytes);
    if scale.is_none() {
        // Palettes are looked up, and each sample is widened to a byte at least.
        decoder.set_transformations(Transformations::EXPAND);
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (width, height) = (reader.info().width as usize, reader.info().height as usize);
    if reader.info().palette.as_ref().is_some_and(|palette| palette.len() % 3 != 0 || palette.len() > 3 * 256)
    {
        return Err(Error::invalid("the png image cannot be read: its palette is damaged"));
    }
    let size = reader.output_buffer_size().unwrap_or(usize::MAX);
    if size.saturating_add(width.saturating_mul(height).saturating_mul(size_of::<u16>())) > context.memory {
        return Err(Error::over_memory("the image", context.memory));
    }
    let mut samples = vec![0; size];
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    let samples = &samples[..frame.buffer_size()];
    let mut document = match scale {
        Some(scale @ 1..) if frame.line_size == frame.width as usize => {
            read_states(samples, frame.line_size, scale, context)?
        }
        Some(_) => {
            return Err(Error::invalid(
                "this picture shows hexagons or densities, and cannot be read as cells",
            ));
        }
        None => read_shades(samples, &frame, context)?,
    };
    if reader.info().animation_control.is_some() {
        document.lose(Loss::Skipped, None, "the image is animated, and has more pictures after its first");
    }
    Ok(document)
}

/// Reads a picture of ours by the first pixel of each cell, which is never on a grid line.
fn read_states(pixels: &[u8], width: usize, scale: usize, context: &Context<'_>) -> Result<Document> {
    let mut packer = Packer::new(context.rule(), None, context.memory)?;
    for row in pixels.chunks(width).step_by(scale) {
        let states = row.iter().step_by(scale).enumerate().map(|(x, &state)| packer.state(x, state.into()));
        let states = states.collect::<Result<Vec<_>>>()?;
        packer.push_states(&states)?;
        packer.end_row()?;
    }
    packer.finish(Format::Image, Style::Standard)
}

fn read_shades(samples: &[u8], frame: &OutputInfo, context: &Context<'_>) -> Result<Document> {
    let (sample_size, white) = if frame.bit_depth == BitDepth::Sixteen { (2, u16::MAX) } else { (1, 255) };
    let channels = frame.color_type.samples();
    let has_alpha = channels.is_multiple_of(2);
    // Each pixel's grey and its opacity, from 0 to `white`.
    let pixels = samples.chunks(channels * sample_size).map(|pixel| {
        let sample = |index: usize| {
            pixel[index * sample_size..][..sample_size]
                .iter()
                .fold(0, |value, &byte| value << 8 | u32::from(byte))
        };
        // These are the weights of red, green and blue in luma, as ITU-R BT.601 defines it.
        let grey = if channels < 3 {
            sample(0)
        } else {
            (299 * sample(0) + 587 * sample(1) + 114 * sample(2)) / 1000
        };
        (grey, if has_alpha { sample(channels - 1) } else { white.into() })
    });
    let (full, mut is_white_alive) = (u32::from(white), is_white_alive(context)?);
    let is_opaque = !has_alpha || pixels.clone().all(|(_, opacity)| opacity == full);
    let pixels = if is_opaque || is_white_alive.is_some() {
        // What is transparent is dead.
        let background = if is_white_alive == Some(false) { full } else { 0 };
        pixels
            .map(|(grey, opacity)| ((grey * opacity + background * (full - opacity)) / full) as u16)
            .collect()
    } else {
        // Cells of one colour on nothing are alive, whatever that colour is.
        let mut greys = pixels.clone().filter(|&(_, opacity)| opacity > 0).map(|(grey, _)| grey);
        if greys.next().is_some_and(|first| greys.any(|grey| grey != first)) {
            return Err(unclear_image("the image has transparent parts, and more than one colour"));
        }
        is_white_alive = Some(true);
        pixels.map(|(_, opacity)| opacity as u16).collect()
    };
    Shades { pixels, width: frame.width as usize, white }.into_document(is_white_alive, context)
}
