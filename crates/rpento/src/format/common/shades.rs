//! Which pixels of an image are alive.

use super::{Context, Document, Format, Packer, Style};
use crate::basics::{Error, Result};

/// The pixels of an image, row after row, each from 0 for black upward. There must be some.
pub struct Shades {
    pub pixels: Vec<u16>,
    pub width: usize,
    pub white: u16,
}

/// Whether the caller has said that white is alive, or that black is.
pub fn is_white_alive(context: &Context<'_>) -> Result<Option<bool>> {
    match context.alive {
        None => Ok(None),
        Some(colour @ ("white" | "black")) => Ok(Some(colour == "white")),
        Some(_) => Err(Error::invalid("in an image, what is alive is black or white")),
    }
}

pub fn unclear_image(cause: &str) -> Error {
    Error::invalid(cause).with_remedy("alive", "says whether black or white is alive")
}

impl Shades {
    /// A matrix in which the lighter pixels are alive, or the darker ones. With neither asked for, the lighter are
    /// alive, as the higher number is in every matrix, but only in an image that does not look like dark cells on white.
    pub fn into_document(self, is_white_alive: Option<bool>, context: &Context<'_>) -> Result<Document> {
        let range = |(least, most): (u16, u16), &shade: &u16| (least.min(shade), most.max(shade));
        let (darkest, lightest) = self.pixels.iter().fold((u16::MAX, 0), range);
        let (black, white) = if darkest == lightest { (0, self.white) } else { (darkest, lightest) };
        let is_light = |shade: u16| shade - black > (white - black) / 2;
        if is_white_alive.is_none() {
            let quarter = (white - black) / 4;
            if self.pixels.iter().any(|&shade| shade > black + quarter && shade < white - quarter) {
                return Err(unclear_image(
                    "the image has shades between those of its live and its dead cells",
                ));
            }
            // A board that was saved without scaling has only the shades 0 and 1, and is no picture on white.
            if lightest > 1
                && 3 * self
                    .pixels
                    .iter()
                    .filter(|&&shade| shade > black && (darkest == lightest || is_light(shade)))
                    .count()
                    > 2 * self.pixels.len()
            {
                return Err(unclear_image(
                    "most of the image is light, which may be live cells or the background",
                ));
            }
        }
        let is_alive =
            |shade| (is_light(shade) || (shade, lightest) == (1, 1)) == is_white_alive.unwrap_or(true);
        let mut packer = Packer::new(context.rule(), Some(self.width), context.memory)?;
        for row in self.pixels.chunks(self.width) {
            for part in row.chunks(64) {
                let cells = part.iter().rfold(0, |cells, &shade| cells << 1 | u64::from(is_alive(shade)));
                packer.push_bits(&[cells], part.len())?;
            }
            packer.end_row()?;
        }
        packer.finish(Format::Image, Style::Standard)
    }
}
