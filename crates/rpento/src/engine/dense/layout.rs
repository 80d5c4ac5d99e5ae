//! How a board is cut up for a sweep.
//!
//! ```text
//!          panel   panel   panel
//!        +-------+-------+------+      A panel is narrow enough that a few dozen of its rows
//!  band  | part  | part  | part |      fit in the first-level cache.
//!        +-------+-------+------+      Bands give every thread something to do.
//!  band  | part  | part  | part |
//!        +-------+-------+------+
//! ```

use crate::basics::{Area, Edges, Topology};
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::kernel::{Plan, RowForm, Spacing};

const PANEL_WORDS: usize = 128;
/// What the rows in flight may take, so that they stay in the first-level cache.
const CHUNK_BYTES: usize = 24 << 10;
/// Saved halos may take this much, or a 32nd of the board, whichever is more.
const HALO_BYTES: usize = 8 << 20;
/// A torus up to this high is loaded whole, and is its own halo above and below.
const SHORT: usize = 128;
/// The estimated seconds that a chunk of rows may take, since a stop is noticed only between two.
const LONGEST_CHUNK: f64 = 0.05;

pub(super) struct SweepLayout {
    pub width: usize,
    pub height: usize,
    /// Generations in a sweep.
    pub depth: usize,
    /// The cells needed on each side of a part, but for the ends of a ring.
    pub halo: usize,
    /// Whether the cells beyond the board's edges have to be kept dead.
    pub walled: bool,
    /// Whether there is anything but dead cells beyond the edges.
    pub joined: bool,
    pub wraps_on_itself: bool,
    pub panels: usize,
    pub panel_words: usize,
    pub band_rows: usize,
    /// The rows taken in at a time.
    pub chunk_rows: usize,
    /// That of the rows of scratch.
    pub form: RowForm,
    /// The words in a row of scratch, for the widest part.
    pub stride: usize,
}

/// The halo that a sweep aims for. A deep one saves memory traffic, and costs work that is done twice, which
/// matters more for a costly rule or a small board.
fn wanted_halo(plan: &Plan, width: usize, height: usize) -> usize {
    match width.max(height) {
        4096.. if plan.is_in_registers() => 64,
        _ if plan.is_life_like() => 32,
        side if plan.is_in_registers() => (side / 16).clamp(8, 32),
        side => (side / 32).clamp(8, 16),
    }
}

/// The most generations in any sweep.
pub(super) fn deepest(plan: &Plan) -> usize {
    (wanted_halo(plan, usize::MAX, usize::MAX) / plan.range).max(1)
}

/// Whether so many cell updates take long enough to be worth waking other threads.
pub(super) fn is_worth_sharing(plan: &Plan, updates: f64) -> bool {
    updates / 64.0 * plan.seconds_per_word > Unit::Fork.seconds(2.0)
}

/// The generations in the next sweep of a finite `topology`.
pub(super) fn depth(plan: &Plan, topology: Topology, most: u64) -> usize {
    let (width, height) = (topology.area().width() as usize, topology.area().height() as usize);
    let wanted = wanted_halo(plan, width, height);
    let halo = match () {
        _ if topology.is_twisted() => 1,
        _ if topology.has_dead_edges() => wanted,
        _ if height > SHORT => wanted.min((height / 64).max(4 * HALO_BYTES / (width * plan.planes))),
        // A halo much deeper than the board would be most of the work.
        _ => wanted.min(height / 2),
    };
    ((halo / plan.range) as u64).clamp(1, most) as usize
}

impl SweepLayout {
    pub fn new(plan: &Plan, topology: Topology, walled: bool, depth: usize, threads: usize) -> Self {
        let (width, height) = (topology.area().width() as usize, topology.area().height() as usize);
        let halo = depth * plan.range;

        // Panels are equal, and with their halos fill whole vectors.
        let words = width.div_ceil(64);
        let is_torus = topology.edges() == Some(Edges::Wrap);
        let form = plan.row_form(words, depth, is_torus && words <= PANEL_WORDS && width.is_multiple_of(64));
        let seam = usize::from(form.spacing == Spacing::Woven);
        let halo_words = if form.ring_words.is_some() { 0 } else { (2 * halo).div_ceil(64) + seam };
        let panel_words = plan
            .padded_row(words.div_ceil(words.div_ceil(PANEL_WORDS - halo_words)) + halo_words)
            - halo_words;
        let panels = words.div_ceil(panel_words);

        // Several bands a thread even out the load, but each band repeats some of its neighbours' work.
        let tall_bands = height / (64 * halo);
        let affordable =
            tall_bands.max(4 * HALO_BYTES / (halo * width * plan.planes)).min(height / (2 * halo));
        let wanted = match is_worth_sharing(plan, width as f64 * height as f64 * depth as f64) {
            true if threads > 1 && panels < 8 * threads => threads * (tall_bands / threads).clamp(1, 8),
            _ => 1,
        };
        let band_rows = height.div_ceil(wanted.min(affordable).max(1));

        // This is thousands of rows, except under a neighbourhood that has a great many corners.
        let seconds_per_row = (panel_words + halo_words) as f64 * plan.seconds_per_word;
        let most_rows = ((LONGEST_CHUNK / seconds_per_row) as usize).max(1);

        let wraps_on_itself = is_torus && band_rows == height && height <= SHORT.min(most_rows);
        let mut layout = Self {
            width,
            height,
            depth,
            halo,
            walled,
            joined: !topology.has_dead_edges(),
            wraps_on_itself,
            panels,
            panel_words,
            band_rows,
            chunk_rows: height + 2 * halo,
            form,
            stride: 0,
        };
        layout.stride = layout.stride_for(width.min(64 * panel_words), plan);
        if !wraps_on_itself {
            let row_bytes = 8 * layout.stride * plan.planes;
            // A kernel reads twice its range in rows before it gives one.
            layout.chunk_rows =
                layout.chunk_rows.min((CHUNK_BYTES / row_bytes / 4 * 4).max(8 * plan.range)).min(most_rows);
        }
        layout
    }

    /// The cells needed to the left and to the right of a part.
    pub fn halo_beside(&self) -> usize {
        if self.form.ring_words.is_some() { 0 } else { self.halo }
    }

    /// The words in a row of scratch, for a part that is `width` cells wide.
    pub fn stride_for(&self, width: usize, plan: &Plan) -> usize {
        let words = (width + 2 * self.halo_beside()).div_ceil(64);
        let lanes = plan.instructions.bits() / 64;
        match self.form {
            // The spare word's vector is not stepped, so it costs nothing.
            RowForm { ring_words: Some(_), .. } if words.is_multiple_of(lanes) => words + lanes,
            RowForm { ring_words: Some(_), .. } => plan.padded_row(words + 1),
            RowForm { spacing: Spacing::Woven, .. } => plan.padded_row(words.max(8) + 1),
            _ => plan.padded_row(words),
        }
    }

    pub fn part_count(&self) -> usize {
        self.panels * self.height.div_ceil(self.band_rows)
    }

    /// The rows that a sweep steps in an average generation, summed over its parts. A part's halo is whole at first,
    /// and has shrunk to nothing by the end.
    fn stepped_rows(&self) -> usize {
        self.panels * self.height + self.part_count() * self.halo
    }

    /// The words of one plane that the kernel goes through in a whole sweep.
    pub fn stepped_words(&self) -> f64 {
        self.stepped_rows() as f64 * self.stride as f64 * self.depth as f64
    }

    /// The work of a sweep, apart from the kernel's.
    pub fn overhead(&self, planes: usize) -> Work {
        let loaded_rows = (self.stepped_rows() + self.part_count() * self.halo) * planes;
        let mut work = Work::of(Unit::DensePart, self.part_count() * planes);
        work.add(Unit::DenseRow, loaded_rows);
        work.add(Unit::DenseWord, loaded_rows * self.stride);
        if self.walled {
            work.add(Unit::WallRow, self.height * self.depth * planes);
        }
        work
    }

    /// The parts, band by band.
    pub fn areas(&self) -> impl Iterator<Item = Area> {
        let board = Area::new(0, 0, self.width as i64, self.height as i64);
        board.tiles(64 * self.panel_words as i64, self.band_rows as i64)
    }
}
