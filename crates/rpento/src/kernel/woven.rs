//! Rows in which a cell's neighbours are in the next bytes, so that stepping them takes no shift.
//!
//! Shifts are a quarter of the instructions of a generation on plain rows. To be rid of them, a row is cut into
//! eight *strands*, and each strand takes one bit of every byte. With strands of five cells:
//!
//! ```text
//! byte     0   1   2   3   4     the seam
//! bit 0    0   1   2   3   4  |   5   6
//! bit 1    5   6   7   8   9  |  10  11        each number is a cell's column
//!  ..
//! bit 7   35  36  37  38  39  |
//! ```
//!
//! The row's last word is the *seam*. Before each generation it is given the cells that follow the end of each
//! strand, which are the first two bytes shifted down. Weaving and unweaving cost as much as a few generations.

use crate::simd::Vector;

/// Fills all of the row `woven` but its seam from `plain`, which is as long.
#[inline(always)]
pub(crate) fn weave<V: Vector>(plain: &[u64], woven: &mut [u64]) {
    let (plain, strand): (&[u8], _) = (bytemuck::cast_slice(plain), woven.len() - 1);
    for first in pieces(strand) {
        let mut sum = [V::splat(0); 4];
        for bit in 0..8 {
            let cells = plain[bit * strand + first..].first_chunk().expect("a piece is inside its strand");
            let mut digits = [0; 64];
            V::unpack_bytes(u64::from_le_bytes(*cells), &mut digits);
            for (sum, digits) in sum.iter_mut().zip(digits.chunks_exact(8 * V::LANES)) {
                *sum = *sum | V::load_bytes(digits).shift_up(bit as u32);
            }
        }
        for (sum, words) in sum.into_iter().zip(woven[first..][..8].chunks_exact_mut(V::LANES)) {
            sum.store(words);
        }
    }
}

/// The reverse of [`weave`].
#[inline(always)]
pub(crate) fn unweave<V: Vector>(woven: &[u64], plain: &mut [u64]) {
    let (plain, strand): (&mut [u8], _) = (bytemuck::cast_slice_mut(plain), woven.len() - 1);
    for first in pieces(strand) {
        let words: [u64; 8] = *woven[first..].first_chunk().expect("a piece is inside its row");
        for bit in 0..8 {
            let mut digits = [0; 8];
            for at in (0..8).step_by(V::LANES) {
                V::load(&words[at..]).shift_down(bit as u32).store(&mut digits[at..]);
            }
            let cells = V::pack_bytes(&bytemuck::cast(digits));
            plain[bit * strand + first..][..8].copy_from_slice(&cells.to_le_bytes());
        }
    }
}

/// Where each 64 cells of a strand of so many `bytes` start. The last may overlap the one before.
#[inline(always)]
fn pieces(bytes: usize) -> impl Iterator<Item = usize> {
    (0..bytes.div_ceil(8)).map(move |piece| (8 * piece).min(bytes - 8))
}

/// Brings the seam of a row up to date.
#[inline(always)]
pub(super) fn sew(row: &mut [u64]) {
    row[row.len() - 1] = row[0] >> 1 & 0x7f7f;
}

/// As [`sew`], for a ring of so many `words`, whose last strand is followed by its first.
#[inline(always)]
pub(super) fn sew_ring(row: &mut [u64], words: usize) {
    row[words] = row[0] >> 1 & 0x7f7f | row[0] << 7 & 0x8080;
}

/// The word and the bit that hold column `x` of a row of so many `words`, unless the row is too short.
#[inline(always)]
pub(crate) fn locate(x: usize, words: usize) -> Option<(usize, u64)> {
    let (bit, byte) = (x / (8 * (words - 1)), x % (8 * (words - 1)));
    (bit < 8).then(|| (byte / 8, 1 << (byte % 8 * 8 + bit)))
}
