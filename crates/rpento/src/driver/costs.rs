//! The one table of what each unit of work costs.
//!
//! `bench/costs.py` fits these figures by least squares to the times of every engine on many rules and
//! patterns. They are from an AMD EPYC (Zen 4). Only their ratios decide anything, and those differ far less
//! from one processor to another than the figures do.

/// Declares [`Unit`], with the nanoseconds that each takes.
macro_rules! units {
    ($($(#[doc = $doc:literal])+ $unit:ident = $nanoseconds:literal,)+) => {
        /// Something that a kernel or an engine does many times, and that takes about as long each time.
        ///
        /// A *word* is 64 cells of one bit plane. A *vector* is up to 256 cells: one of 512 counts as two.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Unit {
            $($(#[doc = $doc])+ $unit,)+
        }

        impl Unit {
            pub const ALL: &[Self] = &[$(Self::$unit),+];

            #[inline(always)]
            pub const fn picoseconds(self) -> u64 {
                match self {
                    $(Self::$unit => ($nanoseconds * 1000.0) as u64,)+
                }
            }
        }
    };
}

units! {
    /// A generation of a vector of a long row, under Life.
    RowVector = 1.6,
    /// A generation of a vector of a 64×64 window, under Life.
    WindowVector = 1.2,
    /// What any other B/S rule adds to either of those.
    PolynomialVector = 3.0,
    /// A vector through one gate of an interpreted circuit.
    GateVector = 0.77,
    /// A vector fetched as one input of such a circuit.
    InputVector = 1.3,
    /// A vector through one instruction of a compiled circuit.
    CompiledVector = 0.16,
    /// A generation of a window by such a circuit, apart from its instructions.
    CompiledCall = 0.51,
    /// A call of a kernel on a block of rows.
    KernelCall = 5.7,
    /// A word unpacked to a byte for each cell, and packed again.
    UnpackedWord = 17.0,
    /// A word of a long range, or a row of quads, searched for cells that are awake.
    SearchedWord = 0.81,
    /// A row of quads, of 2×2 cells, in which some are awake.
    QuadRow = 11.0,
    /// One of those, looked for in the cache.
    Quad = 8.2,
    /// One cell taken down one level of a decision diagram.
    CellLookup = 2.9,
    /// 64 cells taken down one level together.
    WordLookup = 45.0,
    /// A word of a summed-area table built, and its cells decided.
    RangeWord = 1.2,
    /// A row of such a table.
    RangeRow = 24.0,
    /// A vector of counts added up from two corners of a neighbourhood.
    RangeVector = 2.6,
    /// A cell visited by a textbook algorithm.
    TextbookCell = 24.0,

    /// A sweep of a part of a dense board.
    DensePart = 36.0,
    /// A row of such a part, loaded with its halo and stored again.
    DenseRow = 45.0,
    /// A word of such a row.
    DenseWord = 0.12,
    /// A row cleared beyond a dead edge.
    WallRow = 0.1,
    /// A plane of a small pattern, each time that it is found and moved.
    SmallRound = 340.0,
    /// A word of its block.
    SmallWord = 0.95,

    /// A step of the tile engine.
    TileStep = 100.0,
    /// A tile that is awake in such a step.
    TileVisit = 15.0,
    /// A plane of a tile that growth adds. Its memory is touched for the first time, and it has to be read in the end.
    NewSheet = 2200.0,
    /// A group of four rows gathered into a window, and compared afterwards.
    TileGroup = 10.0,
    /// A run of groups that reaches the edge of the grid.
    BorderRun = 110.0,

    /// A node that HashLife works out from nine smaller ones.
    HashNode = 170.0,
    /// A node that it works out from four leaves, apart from the kernel's work.
    HashBaseCase = 75.0,
    /// A word of the leaf that results.
    HashLeafWord = 6.3,
    /// A node whose centre is only cut out, and not advanced.
    HashCentre = 14.0,
    /// A batch of any of those three kinds of node.
    HashBatch = 110.0,
    /// What any of them adds once the tables have outgrown the caches.
    HashCacheMiss = 16.0,
    /// A record that is made outside the recursion, indexed again, or marked.
    HashRecord = 37.0,
    /// A node that is surveyed for streams of ships, apart from the nodes that this makes.
    HashSurvey = 15.0,
    /// A window that is surveyed, apart from the kernel's work.
    HashWindow = 600.0,
    /// A node whose two streams are advanced apart.
    HashTwoWays = 100.0,
    /// A node of a torus, each time that it is given a new border of its own copies.
    SurroundedNode = 310.0,
    /// A border of a torus, apart from its nodes.
    Surround = 340000.0,
    /// A level of the tree, each time that a step starts or is taken up again.
    HashLevel = 930.0,

    /// A cell that the list of changes wakes and looks up.
    ListedCell = 1.2,
    /// A generation of that list.
    ListGeneration = 2.4,
    /// 64 cells of its rectangle, when that is made or read.
    ListWord = 87.0,

    /// A word of a board that is copied, counted or converted.
    BoardWord = 4.5,
    /// A leaf of a pattern's quadtree that is made or read.
    TreeLeaf = 310.0,
    /// An engine that is set up, and in the end freed.
    NewEngine = 4200.0,
    /// The empty tables of HashLife.
    NewTables = 130000.0,
    /// Work handed out to other threads, and waited for. It is not fitted.
    Fork = 15000.0,
    /// One more look at a result that another thread is working on.
    Wait = 48.0,
}

impl Unit {
    /// The estimated seconds for `count` of these.
    pub fn seconds(self, count: f64) -> f64 {
        count * self.picoseconds() as f64 * 1e-12
    }
}
