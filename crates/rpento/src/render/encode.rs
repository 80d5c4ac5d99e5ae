//! PNG, APNG and GIF, a frame at a time.

use std::io::{self, Write};

use super::{ImageFormat, Layout};
use crate::{Error, Result};

pub(super) enum Encoder<W: Write> {
    Png(png::Writer<W>),
    /// With what every frame has in common.
    Gif(gif::Encoder<W>, gif::Frame<'static>),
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

impl<W: Write> Encoder<W> {
    /// `delay` is in hundredths of a second. An animation loops for ever.
    pub fn new(format: ImageFormat, layout: &Layout, frames: u32, delay: u16, out: W) -> Result<Self> {
        let (width, height, colours) =
            (layout.width as u16, layout.height as u16, layout.palette.colours.as_flattened());
        if format == ImageFormat::Gif {
            let mut encoder = gif::Encoder::new(out, width, height, colours).map_err(from_gif)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(from_gif)?;
            return Ok(Self::Gif(encoder, gif::Frame { width, height, delay, ..Default::default() }));
        }
        let mut encoder = png::Encoder::new(out, width.into(), height.into());
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(colours.to_vec());
        // A row is most often the same as the one above.
        encoder.set_filter(if layout.scale > 1 { png::Filter::Up } else { png::Filter::NoFilter });
        if format == ImageFormat::Apng {
            encoder
                .set_animated(frames, 0)
                .and_then(|()| encoder.set_frame_delay(delay, 100))
                .map_err(from_png)?;
        }
        encoder.write_header().map(Self::Png).map_err(from_png)
    }

    pub fn add(&mut self, pixels: Vec<u8>) -> Result<()> {
        match self {
            Self::Png(writer) => writer.write_image_data(&pixels).map_err(from_png),
            Self::Gif(encoder, frame) => {
                encoder.write_frame(&gif::Frame { buffer: pixels.into(), ..frame.clone() }).map_err(from_gif)
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Png(writer) => writer.finish().map_err(from_png),
            Self::Gif(encoder, _) => encoder.into_inner().map(drop).map_err(from_gif),
        }
    }
}
