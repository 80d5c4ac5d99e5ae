//! Which tiles exist, which are neighbours, and which of their groups are awake.

use rustc_hash::FxHashMap;

use super::shape::{GROUP_ROWS, GROUPS, Group, Groups, HEIGHT, Sheet, TileShape, bytes_per_tile};
use crate::basics::{Area, Error, Result, Topology, bits};
use crate::engine::Setting;
use crate::sys::Buffer;

/// An index. Tile 0 is always empty, and stands in for every tile that does not exist.
pub(super) type TileId = u32;

/// A tile's column and row among the tiles.
type TilePlace = (i64, i64);

/// The groups with a change that can be seen from the tiles to the west, from anywhere, and from the east.
#[derive(Clone, Copy, Default)]
pub(super) struct ChangedGroups([Groups; 3]);

impl ChangedGroups {
    /// The groups with any change.
    #[inline(always)]
    pub fn anywhere(self) -> Groups {
        self.0[1]
    }

    /// Notes that the cells in `columns` have changed, in some rows of `group`.
    #[inline(always)]
    pub fn add(&mut self, group: usize, columns: u64, shape: TileShape) {
        let sides = [columns << (64 - 2 * shape.halo), columns, columns >> (64 - 2 * shape.halo)];
        for (groups, seen) in self.0.iter_mut().zip(sides) {
            *groups |= Groups::from(seen != 0) << group;
        }
    }
}

/// The columns in which a group has a live cell.
#[inline(always)]
pub(super) fn columns_of(group: &Group) -> u64 {
    group.iter().fold(0, |any, row| any | row)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Links {
    place: TilePlace,
    /// The 3×3 tiles around this one, itself included, row by row. A free index has 0 for itself.
    pub around: [TileId; 9],
    /// Whether its halo reaches beyond the grid.
    pub on_border: bool,
}

pub(super) struct Tiles {
    /// The planes of each tile, one tile after another. Those of a free index are empty.
    pub sheets: Buffer<Sheet>,
    links: Vec<Links>,
    by_place: FxHashMap<TilePlace, TileId>,
    free: Vec<TileId>,
    awake: Awake,
    /// Groups that should be awake but may have no tile yet. Making one can fail, and waking must not.
    wanted: Vec<(TilePlace, Groups)>,
    /// Empty tiles are cleared away when there are this many tiles in all.
    prune_at: usize,
    most: usize,
    memory: usize,
    planes: usize,
    pub shape: TileShape,
    pub topology: Topology,
}

const FIRST_PRUNING: usize = 64;

fn beside((column, row): TilePlace, direction: usize) -> TilePlace {
    (column + direction as i64 % 3 - 1, row + direction as i64 / 3 - 1)
}

impl TileShape {
    fn area_of(self, (column, row): TilePlace) -> Area {
        Area::new(column * self.width() as i64, row * HEIGHT as i64, self.width() as i64, HEIGHT as i64)
    }

    /// The places of the tiles that meet `area`.
    fn places_in(self, area: Area) -> impl Iterator<Item = TilePlace> {
        let span = |first: i64, end: i64, side: usize| {
            first.div_euclid(side as i64)..=(end - 1).div_euclid(side as i64)
        };
        span(area.top, area.bottom, HEIGHT)
            .flat_map(move |row| span(area.left, area.right, self.width()).map(move |column| (column, row)))
    }
}

impl Tiles {
    pub fn new(setting: &Setting) -> Result<Self> {
        Ok(Self {
            sheets: Buffer::zeroed(16 * setting.plan.planes)?,
            links: vec![Links::default()],
            by_place: FxHashMap::default(),
            free: Vec::new(),
            awake: Awake { groups: vec![[0; BLOCK]], is_block_awake: vec![0] },
            wanted: Vec::new(),
            prune_at: FIRST_PRUNING,
            most: (setting.memory / bytes_per_tile(&setting.plan)).min(TileId::MAX as usize - 1),
            memory: setting.memory,
            planes: setting.plan.planes,
            shape: TileShape::new(&setting.plan),
            topology: setting.grid.topology,
        })
    }

    /// Removes all the tiles and keeps their memory. Gives how many sheets had been in use.
    pub fn clear(&mut self) -> usize {
        let used = self.links.len() * self.planes;
        self.sheets[..used].fill([[0; GROUP_ROWS]; GROUPS]);
        self.take_awake(|_, _| {});
        self.links.truncate(1);
        self.by_place.clear();
        self.by_place.shrink_to(100);
        self.free.clear();
        self.wanted.clear();
        self.prune_at = FIRST_PRUNING;
        used
    }

    pub fn len(&self) -> usize {
        self.by_place.len()
    }

    #[inline(always)]
    pub fn planes(&self, tile: TileId) -> &[Sheet] {
        &self.sheets[tile as usize * self.planes..][..self.planes]
    }

    #[inline(always)]
    pub fn links(&self, tile: TileId) -> &Links {
        &self.links[tile as usize]
    }

    pub fn area(&self, tile: TileId) -> Area {
        self.shape.area_of(self.links(tile).place)
    }

    fn exists(&self, tile: TileId) -> bool {
        self.links(tile).around[4] != 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (Area, &[Sheet])> {
        (1..self.links.len() as TileId)
            .filter(|&tile| self.exists(tile))
            .map(|tile| (self.area(tile), self.planes(tile)))
    }

    /// The tiles that meet `area`, each with its own area.
    pub fn within(&self, area: Area) -> impl Iterator<Item = (Area, &[Sheet])> {
        let tiles = self.shape.places_in(area).filter_map(|place| self.by_place.get(&place));
        tiles.map(|&tile| (self.area(tile), self.planes(tile)))
    }

    pub fn spread(&self) -> (f64, f64) {
        let span = |along: fn(&TilePlace) -> i64| {
            let places = || self.by_place.keys().map(along);
            (places().max().unwrap_or(0) - places().min().unwrap_or(0) + 1) as f64
        };
        (span(|place| place.0) * self.shape.width() as f64, span(|place| place.1) * HEIGHT as f64)
    }

    pub fn check_room(&self, more: usize) -> Result<()> {
        if self.len().saturating_add(more) > self.most {
            return Err(Error::over_memory("the pattern, as tiles,", self.memory));
        }
        Ok(())
    }

    /// Adds the set bits of `rows` to one plane. Bit 0 of the first row is the cell `(x, y)`.
    pub fn paste(&mut self, x: i64, y: i64, plane: usize, rows: &[u64]) -> Result<()> {
        let shape = self.shape;
        for place in shape.places_in(Area::new(x, y, 64, rows.len() as i64)) {
            let area = shape.area_of(place);
            let (top, bottom) = (area.top.max(y), area.bottom.min(y + rows.len() as i64));
            let (up, down) = ((x - area.left).max(0), (area.left - x).max(0));
            let moved = rows[(top - y) as usize..(bottom - y) as usize]
                .iter()
                .map(|row| row >> down << up << shape.halo & shape.own_bits());
            if moved.clone().any(|row| row != 0) {
                let sheet = self.find_or_make(place)? as usize * self.planes + plane;
                let target = &mut self.sheets[sheet].as_flattened_mut()[(top - area.top) as usize..];
                target.iter_mut().zip(moved).for_each(|(target, row)| *target |= row);
            }
        }
        Ok(())
    }

    fn find_or_make(&mut self, place: TilePlace) -> Result<TileId> {
        if let Some(&tile) = self.by_place.get(&place) {
            return Ok(tile);
        }
        self.check_room(1)?;
        if self.free.is_empty() {
            if self.sheets.len() == self.links.len() * self.planes {
                self.sheets.resize((2 * self.links.len()).min(self.most + 1) * self.planes)?;
            }
            self.free.push(self.links.len() as TileId);
            self.links.push(Links::default());
            self.awake.resize(self.links.len());
        }
        let tile = self.free.pop().expect("one was just added");
        self.by_place.insert(place, tile);
        let around = std::array::from_fn(|direction| {
            self.by_place.get(&beside(place, direction)).copied().unwrap_or(0)
        });
        let view = self.shape.area_of(place).grown(self.shape.halo as i64);
        self.links[tile as usize] =
            Links { place, around, on_border: self.topology.area().intersection(&view) != Some(view) };
        self.link_neighbours(around, tile);
        Ok(tile)
    }

    /// Tells each of the tiles `around` a place that `tile` is there now.
    fn link_neighbours(&mut self, around: [TileId; 9], tile: TileId) {
        for (direction, neighbour) in around.into_iter().enumerate().filter(|&(_, neighbour)| neighbour != 0)
        {
            self.links[neighbour as usize].around[8 - direction] = tile;
        }
    }

    /// Wakes every group that can see one of the `changes` in `tile`.
    #[inline(always)]
    pub fn wake_around(&mut self, tile: TileId, changes: ChangedGroups) {
        let Links { place, around, on_border } = self.links[tile as usize];
        let mut groups = [0; 9];
        for (column, changed) in changes.0.into_iter().enumerate() {
            // The middle 32 bits are this row of tiles, and what spreads out of them is above or below.
            let mut seen = u64::from(changed) << 16;
            seen |= seen << 1 | seen >> 1;
            seen |= if self.shape.halo_groups() > 1 { seen << 1 | seen >> 1 } else { 0 };
            [groups[column], groups[3 + column], groups[6 + column]] =
                [(seen << 16) as Groups, (seen >> 16) as Groups, (seen >> 48) as Groups];
        }
        // Which neighbours wake is unpredictable, so tile 0 takes the share of those that are missing.
        let (awake, is_block_awake) =
            (self.awake.groups.as_flattened_mut(), &mut self.awake.is_block_awake[..]);
        let reaches_other_rows = (groups[1] | groups[7]) != 0;
        for direction in if reaches_other_rows { 0..9 } else { 3..6 } {
            awake[around[direction] as usize] |= groups[direction];
            is_block_awake[around[direction] as usize / BLOCK] = 1;
        }
        if std::mem::take(&mut awake[0]) != 0 {
            let missing = (0..9).filter(|&direction| around[direction] == 0 && groups[direction] != 0);
            self.wanted.extend(missing.map(|direction| (beside(place, direction), groups[direction])));
        }
        if on_border && changes.anywhere() != 0 && !self.topology.has_dead_edges() {
            self.wake_across_seams(tile, changes.anywhere());
        }
    }

    /// Seeing is mutual: the cells that some rows see across a seam are those that see them.
    fn wake_across_seams(&mut self, tile: TileId, changed: Groups) {
        let (shape, area) = (self.shape, self.area(tile));
        let row_of = |group: u32| area.top + i64::from(group) * GROUP_ROWS as i64;
        let rows =
            Area { top: row_of(changed.trailing_zeros()), bottom: row_of(changed.ilog2() + 1), ..area };
        let view = rows.grown(shape.halo as i64);
        self.topology.for_each_piece(view, |piece, (x, y)| {
            for place in
                shape.places_in(piece).filter(|_| (view.left + x, view.top + y) != (piece.left, piece.top))
            {
                let row = |y: i64| (y - shape.area_of(place).top).clamp(0, HEIGHT as i64) as usize;
                let groups = bits::low_mask(row(piece.bottom).div_ceil(GROUP_ROWS))
                    & !bits::low_mask(row(piece.top) / GROUP_ROWS);
                self.wanted.push((place, groups as Groups));
            }
        });
    }

    /// Wakes every group that can see a live cell.
    pub fn wake_all(&mut self) {
        for tile in 1..self.links.len() as TileId {
            let mut cells = ChangedGroups::default();
            for sheet in self.planes(tile) {
                sheet
                    .iter()
                    .enumerate()
                    .for_each(|(group, rows)| cells.add(group, columns_of(rows), self.shape));
            }
            if cells.anywhere() != 0 {
                self.wake_around(tile, cells);
            }
        }
    }

    /// Makes the tiles that are wanted. After a failure it can be called again.
    pub fn prepare(&mut self) -> Result<()> {
        if self.len() + self.wanted.len() > self.prune_at.min(self.most) {
            self.remove_empty_tiles();
        }
        while let Some(&(place, groups)) = self.wanted.last() {
            if self.topology.area().intersection(&self.shape.area_of(place)).is_some() {
                let tile = self.find_or_make(place)?;
                self.awake.insert(tile, groups);
            }
            self.wanted.pop();
        }
        Ok(())
    }

    /// An empty tile that is asleep is the same as no tile.
    fn remove_empty_tiles(&mut self) {
        for tile in (1..self.links.len() as TileId).rev() {
            if self.exists(tile)
                && self.awake.groups.as_flattened()[tile as usize] == 0
                && self.planes(tile) == self.planes(0)
            {
                self.link_neighbours(self.links(tile).around, 0);
                self.by_place.remove(&self.links[tile as usize].place);
                self.free.push(tile);
            }
        }
        self.prune_at = self.len() + self.len() / 2 + self.wanted.len() + FIRST_PRUNING;
    }

    /// Hands over the awake tiles in order, which keeps neighbours together, and puts them all to sleep.
    #[inline(always)]
    pub fn take_awake(&mut self, mut visit: impl FnMut(TileId, Groups)) {
        let Awake { groups, is_block_awake } = &mut self.awake;
        let mut first = 0;
        // The usual next block is the very next one.
        let next = |rest: &[u8]| {
            if rest.first() == Some(&1) {
                Some(0)
            } else if rest.len() < 2 {
                None
            } else {
                memchr::memchr(1, rest)
            }
        };
        while let Some(block) = next(&is_block_awake[first..]).map(|skipped| first + skipped) {
            let tiles = groups[block].iter().rfold(0, |tiles, &groups| tiles << 1 | u64::from(groups != 0));
            for tile in bits::ones(tiles) {
                visit((BLOCK * block + tile) as TileId, std::mem::take(&mut groups[block][tile]));
            }
            (is_block_awake[block], first) = (0, block + 1);
        }
    }
}

const BLOCK: usize = 16;

/// The awake groups of each tile, in blocks of tiles.
struct Awake {
    groups: Vec<[Groups; BLOCK]>,
    /// 1 for each block that may have any, so that a few are found quickly among many.
    is_block_awake: Vec<u8>,
}

impl Awake {
    fn resize(&mut self, tiles: usize) {
        self.groups.resize(tiles.div_ceil(BLOCK), [0; BLOCK]);
        self.is_block_awake.resize(tiles.div_ceil(BLOCK), 0);
    }

    #[inline(always)]
    fn insert(&mut self, tile: TileId, groups: Groups) {
        self.groups[tile as usize / BLOCK][tile as usize % BLOCK] |= groups;
        self.is_block_awake[tile as usize / BLOCK] = 1;
    }
}
