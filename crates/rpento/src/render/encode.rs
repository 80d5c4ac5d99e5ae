//! PNG, APNG and GIF, a row at a time.

use std::io::{self, Write};
use std::path::Path;

use super::changes::{Changes, DrawFrame, Patch};
use super::layout::PictureLayout;
use crate::{Error, Result};

/// A format for pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageFormat {
    /// A still picture in pixels.
    Png,
    /// A still picture in shapes.
    Svg,
    /// An animation that everything can show.
    Gif,
    /// An animated PNG, which is smaller than a GIF.
    Apng,
}

impl ImageFormat {
    /// The format of the path's extension.
    pub fn for_path(path: impl AsRef<Path>) -> Result<Self> {
        match path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "png" => Ok(Self::Png),
            "svg" => Ok(Self::Svg),
            "gif" => Ok(Self::Gif),
            "apng" => Ok(Self::Apng),
            _ => Err(Error::unsupported(
                "the extension names no kind of picture; use .png, .svg, .gif or .apng",
            )),
        }
    }

    /// Whether it can hold an animation.
    pub fn is_animated(self) -> bool {
        matches!(self, Self::Gif | Self::Apng)
    }
}

fn from_png(error: png::EncodingError) -> Error {
    match error {
        png::EncodingError::IoError(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}

fn from_gif(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}

/// Writes a file of so many `frames`, which `write_frames` gives one by one to the function that it is called with.
/// `delay` is in hundredths of a second. An animation loops for ever.
pub(super) fn encode(
    format: ImageFormat,
    layout: &PictureLayout,
    frames: u32,
    delay: u16,
    out: &mut dyn Write,
    write_frames: impl FnOnce(&mut dyn FnMut(&mut DrawFrame<'_>) -> Result<()>) -> Result<()>,
) -> Result<()> {
    let (width, height) = (layout.width as u16, layout.height as u16);
    let mut colours = layout.palette.colours.clone();
    let transparent = u8::try_from(colours.len()).ok().filter(|_| frames > 1);
    colours.extend(transparent.map(|_| layout.palette.colours[0]));
    let mut changes = Changes::new(layout.width, layout.height, transparent, frames);
    if format == ImageFormat::Gif {
        let mut encoder = gif::Encoder::new(out, width, height, colours.as_flattened()).map_err(from_gif)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(from_gif)?;
        let mut is_first = true;
        write_frames(&mut |draw| {
            let Patch { columns, rows, compressed } =
                changes.patch(draw, &|draw| compress_for_gif(draw, colours.len()))?;
            let [left, top, width, height] =
                [columns.start, rows.start, columns.len(), rows.len()].map(|pixels| pixels as u16);
            // Some programs would take a picture for transparent if its first frame said that it might be.
            let (transparent, buffer) =
                (transparent.filter(|_| !std::mem::take(&mut is_first)), compressed.into());
            let frame =
                gif::Frame { left, top, width, height, delay, transparent, buffer, ..Default::default() };
            encoder.write_lzw_pre_encoded_frame(&frame).map_err(from_gif)
        })?;
        return encoder.into_inner().map(drop).map_err(from_gif);
    }

    let mut encoder = png::Encoder::new(out, width.into(), height.into());
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(colours.as_flattened());
    if format == ImageFormat::Apng {
        encoder.set_animated(frames, 0).map_err(from_png)?;
        if let Some(last) = transparent {
            encoder.set_trns(Vec::from_iter((0..=last).map(|colour| if colour < last { 255 } else { 0 })));
        }
        let mut writer = write_png_header(encoder, layout)?;
        let mut sequence_number = 0;
        write_frames(&mut |draw| {
            write_apng_frame(
                &mut writer,
                &mut sequence_number,
                delay,
                &changes.patch(draw, &compress_for_apng)?,
            )
        })?;
        return writer.finish().map_err(from_png);
    }

    // A row is most often the same as the one above.
    encoder.set_filter(if layout.scale > 1 { png::Filter::Up } else { png::Filter::NoFilter });
    let mut writer = write_png_header(encoder, layout)?;
    let mut stream = writer.stream_writer_with_size(64 << 10).map_err(from_png)?;
    write_frames(&mut |draw| draw(&mut |row| Ok(stream.write_all(row)?)))?;
    stream.finish().and_then(|()| writer.finish()).map_err(from_png)
}

/// The header says how large a cell is, so that the picture can be read back as its cells.
fn write_png_header<W: Write>(
    encoder: png::Encoder<'_, W>,
    layout: &PictureLayout,
) -> Result<png::Writer<W>> {
    let scale = if layout.is_hexagonal || layout.viewport.level > 0 { 0 } else { layout.scale as u16 };
    let mut writer = encoder.write_header().map_err(from_png)?;
    writer
        .write_chunk(png::chunk::ChunkType(crate::format::OWN_CHUNK), &scale.to_be_bytes())
        .map_err(from_png)?;
    Ok(writer)
}

/// A frame in zlib. The `png` crate's own stream of rows writes a damaged file if it is animated, so this is given to
/// that crate as a chunk. Each row is a byte for its filter, and then its pixels.
fn compress_for_apng(draw: &mut DrawFrame<'_>) -> Result<Vec<u8>> {
    const PLAIN: u8 = 0;
    const LESS_THE_ROW_ABOVE: u8 = 2;
    let mut stream = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    let (mut above, mut zeros) = (Vec::new(), Vec::new());
    draw(&mut |row| {
        zeros.resize(row.len(), 0);
        let (filter, pixels) = if row == above { (LESS_THE_ROW_ABOVE, &zeros[..]) } else { (PLAIN, row) };
        stream.write_all(&[filter])?;
        stream.write_all(pixels)?;
        row.clone_into(&mut above);
        Ok(())
    })?;
    Ok(stream.finish()?)
}

/// Each chunk of an animation has a `sequence_number`, but for the first frame's pixels, which are a plain PNG's.
fn write_apng_frame(
    writer: &mut png::Writer<&mut dyn Write>,
    sequence_number: &mut u32,
    delay: u16,
    Patch { columns, rows, compressed }: &Patch,
) -> Result<()> {
    let is_first = *sequence_number == 0;
    let mut next_number = || std::mem::replace(sequence_number, *sequence_number + 1).to_be_bytes();
    // The frame's size and its offset, its delay as a fraction of a second, and that it is laid over the last one.
    let place =
        [columns.len(), rows.len(), columns.start, rows.start].map(|pixels| (pixels as u32).to_be_bytes());
    let fraction = [delay, 100].map(u16::to_be_bytes);
    let control =
        [&next_number(), place.as_flattened(), fraction.as_flattened(), &[0, u8::from(!is_first)]].concat();
    writer.write_chunk(png::chunk::fcTL, &control).map_err(from_png)?;
    for piece in compressed.chunks(1 << 20) {
        if is_first {
            writer.write_chunk(png::chunk::IDAT, piece).map_err(from_png)?;
        } else {
            writer.write_chunk(png::chunk::fdAT, &[&next_number(), piece].concat()).map_err(from_png)?;
        }
    }
    Ok(())
}

/// A frame in LZW, after a byte that gives the bits of a pixel. GIF's library takes a frame only whole, so it is given
/// this, which is far smaller than the pixels.
fn compress_for_gif(draw: &mut DrawFrame<'_>, colours: usize) -> Result<Vec<u8>> {
    let bits = colours.max(4).next_power_of_two().ilog2() as u8;
    let (mut compressed, mut encoder) = (vec![bits], weezl::encode::Encoder::new(weezl::BitOrder::Lsb, bits));
    let mut stream = encoder.into_stream(&mut compressed);
    stream.set_buffer_size(4096);
    draw(&mut |row| Ok(stream.encode(row).status?))?;
    stream.encode_all(io::empty()).status?;
    Ok(compressed)
}
