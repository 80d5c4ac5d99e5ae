//! A board in the memory of a team. Each member has a band of rows, and all advance by a round at a time.
//!
//! ```text
//!  the band above   |  halo  |  \
//!                   +--------+   | a seam: a window of three halos,
//!                   |  rim   |   | advanced once the halo has come,
//!                   |        |  /  to mend the rim
//!  this band        |        |
//!                   |        |     The whole band is advanced while the rims travel to the neighbours,
//!                   |  rim   |     whose halos they are. That is right for all but its own rims.
//!                   +--------+
//! ```

use super::source::BoardSource;
use super::{LargeBoard, window};
use crate::basics::{Area, Error, ErrorKind, Int, Result};
use crate::driver::Control;
use crate::pattern::{Board, Cells};
use crate::sys::Team;

/// A round is then one sweep of the dense engine. A deeper halo would save no traffic, and cost more at the seams.
const HALO: i64 = 32;

impl LargeBoard<'_> {
    /// How many members have rows. A band has room for two rims, so a short board leaves some idle.
    fn bands(&self) -> usize {
        let most = self.area().height() as usize / (2 * self.setting.plan.range);
        most.clamp(1, self.team().size())
    }

    /// The rows that this member reads, advances and writes.
    pub(super) fn own_area(&self) -> Area {
        let (board, bands) = (self.area(), self.bands());
        let top = |rank: usize| (i128::from(board.height()) * rank.min(bands) as i128 / bands as i128) as i64;
        Area { top: top(self.team().rank()), bottom: top(self.team().rank() + 1), ..board }
    }

    /// Brings this member's band into memory.
    pub(super) fn load_band(&mut self) -> Result<()> {
        let (own, planes) = (self.own_area(), self.setting.plan.planes);
        if Board::bytes_for(&own.into(), planes) > self.memory {
            return Err(Error::over_memory(
                format_args!("a band of {} by {} cells", own.width(), own.height()),
                self.memory,
            ));
        }
        let mut band = self.source.window(own, self.outline.pattern.topology(), planes)?;
        band.y = own.top.into();
        self.source = BoardSource::Cells(Cells::Board(band));
        Ok(())
    }

    /// Does one round towards `target`. If any member wants to stop, all do so after it, since to ask before
    /// would make each wait for the slowest.
    pub(super) fn round(&mut self, target: &Int, control: &Control<'_>) -> Result<()> {
        let range = self.setting.plan.range as i64;
        let room = if self.bands() > 1 { self.area().height() / self.bands() as i64 / 2 } else { HALO };
        let generations = (target - self.generation()).clamp_to(1, (HALO.min(room) / range).max(1));
        let (team, own_stop) = (self.team(), control.stop().check());
        let verdict = if team.rank() < self.bands() {
            // Unlike a stop, this leaves no whole generation, and the other members do not know of it yet.
            self.advance_band(generations, || team.agree(own_stop))
                .map_err(|error| Error::new(ErrorKind::Io, error))?
        } else {
            team.agree(own_stop)
        };
        self.outline.pattern.generation += generations;
        verdict.or_else(|stop| {
            if self.generation() == target && stop.io_error().is_none() { Ok(()) } else { Err(stop) }
        })
    }

    /// Calls `meanwhile` while the band is at work, and gives what that gives.
    fn advance_band<T>(&mut self, generations: i64, meanwhile: impl FnOnce() -> T) -> Result<T> {
        let (team, bands, start) = (self.team(), self.bands(), &self.outline.pattern.generation);
        let BoardSource::Cells(Cells::Board(band)) =
            std::mem::replace(&mut self.source, BoardSource::Cells(Cells::default()))
        else {
            return Err(Error::invalid("the board was lost in an earlier failure"));
        };
        let (setting, halo) = (&mut self.setting, generations * self.outline.pattern.rule.range() as i64);
        let mut seams = (bands > 1).then(|| BandEnds::new(&band, halo)).transpose()?;
        let (band, verdict, exchanged) = std::thread::scope(|scope| {
            let interior =
                scope.spawn(|| window::advance(band, start, generations, setting, &mut Control::new()));
            let verdict = meanwhile();
            let exchanged = seams.iter_mut().try_for_each(|seams| seams.exchange(team, bands));
            (interior.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), verdict, exchanged)
        });
        let mut band = exchanged.and(band)?;

        let wraps = !setting.grid.topology.has_dead_edges();
        if let Some(BandEnds { windows: [upper, lower], rims: [below, above] }) = seams {
            let rim = Area::new(0, halo, band.area().width(), halo);
            let sides = [
                (upper, above, 0, 0, team.rank() > 0),
                (lower, below, 2 * halo, band.area().height() - halo, team.rank() + 1 < bands),
            ];
            for (mut seam, neighbour, neighbour_top, rim_top, is_inner) in sides {
                if is_inner || wraps {
                    seam.paste(&neighbour, neighbour.area(), (0, neighbour_top))?;
                    band.paste(
                        &window::advance(seam, start, generations, setting, &mut Control::new())?,
                        rim,
                        (0, rim_top),
                    )?;
                }
            }
        }
        self.source = BoardSource::Cells(Cells::Board(band));
        Ok(verdict)
    }
}

/// Copies from the top and the bottom of a band, made before it changes.
struct BandEnds {
    /// Each has two halos of the band's rows, and room for one more.
    windows: [Board; 2],
    /// After the exchange, the top rim of the band below and the bottom rim of the band above.
    rims: [Board; 2],
}

impl BandEnds {
    fn new(band: &Board, halo: i64) -> Result<Self> {
        let (width, height) = (band.area().width(), band.area().height());
        let rows = |top: i64, halos: i64| band.cut(Area::new(0, top, width, halos * halo));
        Ok(Self {
            windows: [rows(-halo, 3)?, rows(height - 2 * halo, 3)?],
            rims: [rows(0, 1)?, rows(height - halo, 1)?],
        })
    }

    fn exchange(&mut self, team: &dyn Team, bands: usize) -> Result<()> {
        let (above, below) = ((team.rank() + bands - 1) % bands, (team.rank() + 1) % bands);
        for (rim, (to, from)) in self.rims.iter_mut().zip([(above, below), (below, above)]) {
            rim.planes_mut()?.iter_mut().try_for_each(|plane| team.pass(plane.as_bytes_mut(), to, from))?;
        }
        Ok(())
    }
}
