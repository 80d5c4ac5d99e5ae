//! Which tiles exist, which are neighbours, and which are awake.

use rustc_hash::FxHashMap;

use super::{HALO, SIDE};
use crate::bits;
use crate::engine::Setting;
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::topology::Topology;

/// An index. Tile 0 is always empty, and stands in for every tile that does not exist.
pub(super) type TileId = u32;

/// A tile's column and row among the tiles.
type Place = (i64, i64);

/// One plane of a tile: a row to a word, in the low 48 bits.
#[derive(Clone, PartialEq, Eq)]
#[repr(align(64))]
pub(super) struct Rows(pub [u64; SIDE]);

pub(super) struct Links {
    place: Place,
    /// The 3×3 tiles around this one, itself included, row by row.
    pub around: [TileId; 9],
    /// Whether its window reaches beyond the grid.
    pub on_border: bool,
}

pub(super) struct Tiles {
    /// The planes of each tile. A free index has none.
    rows: Vec<Box<[Rows]>>,
    links: Vec<Links>,
    by_place: FxHashMap<Place, TileId>,
    free: Vec<TileId>,
    awake: BitSet,
    /// Places that should be awake but have no tile yet. Making one can fail, and waking must not.
    wanted: Vec<Place>,
    /// Empty tiles are cleared away when there are this many tiles in all.
    tidy_at: usize,
    most: usize,
    memory: usize,
    pub topology: Topology,
}

fn area_of((column, row): Place) -> Area {
    Area::new(column * SIDE as i64, row * SIDE as i64, SIDE as i64, SIDE as i64)
}

/// The places of the tiles that meet `area`.
fn places_in(area: Area) -> impl Iterator<Item = Place> {
    let span = |first: i64, end: i64| first.div_euclid(SIDE as i64)..=(end - 1).div_euclid(SIDE as i64);
    span(area.top, area.bottom)
        .flat_map(move |row| span(area.left, area.right).map(move |column| (column, row)))
}

fn beside((column, row): Place, direction: usize) -> Place {
    (column + direction as i64 % 3 - 1, row + direction as i64 / 3 - 1)
}

/// Which of the nine tiles around can see any of the cells in `rows`.
#[inline(always)]
pub(super) fn seen_from(rows: &[u64; SIDE]) -> u16 {
    let any = |rows: &[u64]| rows.iter().fold(0, |any, row| any | row);
    let across = |cells: u64| {
        u16::from(cells & bits::low_mask(HALO) != 0)
            | u16::from(cells != 0) << 1
            | u16::from(cells >> (SIDE - HALO) != 0) << 2
    };
    across(any(&rows[..HALO])) | across(any(rows)) << 3 | across(any(&rows[SIDE - HALO..])) << 6
}

impl Tiles {
    pub fn new(setting: &Setting) -> Self {
        let planes = setting.plan.planes;
        Self {
            rows: vec![vec![Rows([0; SIDE]); planes].into()],
            links: vec![Links { place: (0, 0), around: [0; 9], on_border: false }],
            by_place: FxHashMap::default(),
            free: Vec::new(),
            awake: BitSet::default(),
            wanted: Vec::new(),
            tidy_at: 256,
            most: (setting.memory / super::bytes_per_tile(&setting.plan)).min(TileId::MAX as usize - 1),
            memory: setting.memory,
            topology: setting.grid.topology,
        }
    }

    pub fn len(&self) -> usize {
        self.by_place.len()
    }

    pub fn blank(&self) -> Box<[Rows]> {
        self.rows[0].clone()
    }

    #[inline(always)]
    pub fn rows(&self, tile: TileId) -> &[Rows] {
        &self.rows[tile as usize]
    }

    #[inline(always)]
    pub fn links(&self, tile: TileId) -> &Links {
        &self.links[tile as usize]
    }

    pub fn area(&self, tile: TileId) -> Area {
        area_of(self.links(tile).place)
    }

    pub fn exchange_rows(&mut self, tile: TileId, rows: &mut Box<[Rows]>) {
        std::mem::swap(&mut self.rows[tile as usize], rows);
    }

    fn ids(&self) -> impl Iterator<Item = TileId> + use<'_> {
        (1..self.rows.len() as TileId).filter(|&tile| !self.rows(tile).is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = (Area, &[Rows])> {
        self.ids().map(|tile| (self.area(tile), self.rows(tile)))
    }

    /// The tiles that meet `area`, each with its own area.
    pub fn within(&self, area: Area) -> impl Iterator<Item = (Area, &[Rows])> {
        places_in(area).filter_map(|place| Some((area_of(place), self.rows(*self.by_place.get(&place)?))))
    }

    pub fn spread(&self) -> (f64, f64) {
        let span = |along: fn(&Place) -> i64| {
            let places = || self.by_place.keys().map(along);
            (places().max().unwrap_or(0) - places().min().unwrap_or(0) + 1) as f64 * SIDE as f64
        };
        (span(|place| place.0), span(|place| place.1))
    }

    pub fn check_room(&self, more: usize) -> Result<()> {
        if self.len().saturating_add(more) > self.most {
            return Err(Error::over_memory("the pattern, as tiles,", self.memory));
        }
        Ok(())
    }

    /// Adds the set bits of `rows` to one plane. Bit 0 of the first row is the cell `(x, y)`.
    pub fn paste(&mut self, x: i64, y: i64, plane: usize, rows: &[u64]) -> Result<()> {
        for place in places_in(Area::new(x, y, 64, rows.len() as i64)) {
            let area = area_of(place);
            let (top, bottom) = (area.top.max(y), area.bottom.min(y + rows.len() as i64));
            let (up, down) = ((x - area.left).max(0), (area.left - x).max(0));
            let moved = rows[(top - y) as usize..(bottom - y) as usize]
                .iter()
                .map(|row| row >> down << up & bits::low_mask(SIDE));
            if moved.clone().any(|row| row != 0) {
                let tile = self.find_or_make(place)?;
                let target = &mut self.rows[tile as usize][plane].0[(top - area.top) as usize..];
                target.iter_mut().zip(moved).for_each(|(target, row)| *target |= row);
            }
        }
        Ok(())
    }

    fn find_or_make(&mut self, place: Place) -> Result<TileId> {
        if let Some(&tile) = self.by_place.get(&place) {
            return Ok(tile);
        }
        self.check_room(1)?;
        let tile = self.free.pop().unwrap_or(self.rows.len() as TileId);
        self.by_place.insert(place, tile);
        let around = std::array::from_fn(|direction| {
            self.by_place.get(&beside(place, direction)).copied().unwrap_or(0)
        });
        let window = area_of(place).grown(HALO as i64);
        let links =
            Links { place, around, on_border: self.topology.area().intersection(&window) != Some(window) };
        if tile as usize == self.rows.len() {
            self.rows.push(self.blank());
            self.links.push(links);
            self.awake.make_room_for(tile);
        } else {
            (self.rows[tile as usize], self.links[tile as usize]) = (self.blank(), links);
        }
        self.introduce(around, tile);
        Ok(tile)
    }

    /// Tells each of the tiles `around` a place that `tile` is there now.
    fn introduce(&mut self, around: [TileId; 9], tile: TileId) {
        for (direction, neighbour) in around.into_iter().enumerate().filter(|&(_, neighbour)| neighbour != 0)
        {
            self.links[neighbour as usize].around[8 - direction] = tile;
        }
    }

    /// Wakes the tiles around `tile` whose bits are set in `directions`, and any that see it across a seam.
    #[inline]
    pub fn wake_around(&mut self, tile: TileId, directions: u16) {
        let links = &self.links[tile as usize];
        for direction in bits::ones(directions.into()) {
            match links.around[direction] {
                0 => self.wanted.push(beside(links.place, direction)),
                neighbour => self.awake.insert(neighbour),
            }
        }
        if links.on_border && directions != 0 && !self.topology.has_dead_edges() {
            // Seeing is mutual: the tiles that this one sees across a seam are those that see it.
            self.topology.for_each_piece(area_of(links.place).grown(HALO as i64), |piece, _| {
                self.wanted.extend(places_in(piece))
            });
        }
    }

    pub fn wake_all(&mut self) {
        for tile in self.ids().collect::<Vec<_>>() {
            self.wake_around(tile, self.rows(tile).iter().fold(0, |seen, rows| seen | seen_from(&rows.0)));
        }
    }

    /// Makes the tiles that are wanted, and counts those awake. After a failure it can be called again.
    pub fn prepare(&mut self) -> Result<usize> {
        if self.len() + self.wanted.len() > self.tidy_at.min(self.most) {
            self.tidy();
        }
        while let Some(&place) = self.wanted.last() {
            if self.topology.area().intersection(&area_of(place)).is_some() {
                let tile = self.find_or_make(place)?;
                self.awake.insert(tile);
            }
            self.wanted.pop();
        }
        Ok(self.awake.len())
    }

    /// An empty tile that is asleep is the same as no tile.
    fn tidy(&mut self) {
        let idle = self.ids().filter(|&tile| !self.awake.contains(tile) && self.rows(tile) == self.rows(0));
        for tile in idle.collect::<Vec<_>>() {
            self.introduce(self.links(tile).around, 0);
            self.by_place.remove(&self.links[tile as usize].place);
            self.rows[tile as usize] = Box::default();
            self.free.push(tile);
        }
        self.tidy_at = self.len() + self.len() / 2 + self.wanted.len() + 256;
    }

    /// Hands over the awake tiles in order, which keeps neighbours together, and puts them all to sleep.
    pub fn take_awake(&mut self, visit: impl FnMut(TileId)) {
        self.awake.drain(visit);
    }
}

/// A bit for each tile, and a bit for each word of those, so that few members are found quickly among many.
#[derive(Default)]
struct BitSet {
    words: Vec<u64>,
    summary: Vec<u64>,
}

impl BitSet {
    fn make_room_for(&mut self, tile: TileId) {
        self.words.resize(tile as usize / 64 + 1, 0);
        self.summary.resize(tile as usize / 4096 + 1, 0);
    }

    #[inline(always)]
    fn insert(&mut self, tile: TileId) {
        self.words[tile as usize / 64] |= 1 << (tile % 64);
        self.summary[tile as usize / 4096] |= 1 << (tile / 64 % 64);
    }

    fn contains(&self, tile: TileId) -> bool {
        self.words[tile as usize / 64] >> (tile % 64) & 1 == 1
    }

    fn len(&self) -> usize {
        let in_use = self
            .summary
            .iter()
            .enumerate()
            .flat_map(|(group, &used)| bits::ones(used).map(move |word| 64 * group + word));
        in_use.map(|word| self.words[word].count_ones() as usize).sum()
    }

    fn drain(&mut self, mut visit: impl FnMut(TileId)) {
        for (group, used) in self.summary.iter_mut().enumerate() {
            for word in bits::ones(std::mem::take(used)).map(|word| 64 * group + word) {
                bits::ones(std::mem::take(&mut self.words[word]))
                    .for_each(|bit| visit((64 * word + bit) as TileId));
            }
        }
    }
}
