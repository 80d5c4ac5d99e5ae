//! One vector trait, and the choice of an instruction set at run time.
//!
//! Each algorithm is written once, generic over [`Vector`], as a [`Task`]. [`InstructionSet::run`] compiles it
//! for every instruction set and calls the right copy. All that a task calls must be `#[inline(always)]`:
//! a function or closure left out of line is compiled for the baseline CPU, and is still correct but slow.
#![allow(unsafe_code)]

#[cfg(test)]
mod emulated;
mod portable;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::fmt;
use std::sync::OnceLock;

pub(crate) use vector::{Task, Vector, ones};

/// Vectors that lie `stride` words apart. Their bounds are checked once, when the column is made.
pub(crate) struct Column<'a, V> {
    words: &'a mut [u64],
    stride: usize,
    rows: usize,
    vector: std::marker::PhantomData<V>,
}

impl<'a, V: Vector> Column<'a, V> {
    #[inline(always)]
    pub fn new(words: &'a mut [u64], stride: usize, rows: usize) -> Self {
        let last_row = rows.saturating_sub(1).saturating_mul(stride);
        assert!(words.len().saturating_sub(last_row) > V::LANES);
        Self { words, stride, rows, vector: std::marker::PhantomData }
    }

    /// The vector of a row, and the one that starts a word later.
    #[inline(always)]
    pub fn pair(&mut self, row: usize) -> (V, V) {
        let words = self.row(row);
        (V::load(words), V::load(&words[1..]))
    }

    /// The vector of a row, and those that start one and two bytes later.
    #[inline(always)]
    pub fn three(&mut self, row: usize) -> [V; 3] {
        let bytes = bytemuck::cast_slice(self.row(row));
        [V::load_bytes(bytes), V::load_bytes(&bytes[1..]), V::load_bytes(&bytes[2..])]
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, vector: V) {
        vector.store(self.row(row));
    }

    #[inline(always)]
    pub fn set_two(&mut self, row: usize, [first, second]: [V; 2]) {
        self.set(row, first);
        self.set(row + 1, second);
    }

    #[inline(always)]
    fn row(&mut self, row: usize) -> &mut [u64] {
        assert!(row < self.rows);
        // SAFETY: `new` checked that the last row, and so every row, has `LANES + 1` words. So nothing overflows either.
        unsafe {
            let start = row.unchecked_mul(self.stride);
            self.words.get_unchecked_mut(start..start.unchecked_add(V::LANES + 1))
        }
    }
}

/// Asks for the cache line of `value`, which will be needed soon.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    prefetch_at(value);
}

/// The same for any `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch_at<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch has no effect but on the cache.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Vector instructions that this CPU is known to have. The choice never changes a result.
///
/// ```
/// let best = rpento::InstructionSet::detect();
/// assert!(rpento::InstructionSet::available().contains(&best));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstructionSet(SimdChoice);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SimdChoice {
    level: Level,
    compiling: Compiling,
}

/// When a rule's circuit is compiled to machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Compiling {
    Never,
    WhenItPays,
    #[cfg(test)]
    AtOnce,
}

/// An instruction set that circuits can be compiled for. Each processor has only its own, but tests try them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(not(test), allow(dead_code))]
pub(crate) enum Target {
    Avx2,
    Avx512 { funnel: bool },
    Neon,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Level {
    Portable,
    #[cfg(test)]
    Emulated,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    /// `funnel` is VBMI2's shift across two registers, which came with Ice Lake and Zen 4.
    #[cfg(target_arch = "x86_64")]
    Avx512 {
        funnel: bool,
    },
}

impl InstructionSet {
    /// The best that the CPU has, capped by `RPENTO_SIMD` (`portable`, `neon`, `avx2` or `avx512`) if that is set.
    ///
    /// Rules are compiled to machine code for it as they run, unless `RPENTO_JIT` is `off`.
    pub fn detect() -> Self {
        static CHOICE: OnceLock<InstructionSet> = OnceLock::new();
        *CHOICE.get_or_init(|| {
            let ranks = match std::env::var("RPENTO_SIMD").map(|cap| cap.to_ascii_lowercase()).as_deref() {
                Ok("portable" | "neon") => 1,
                Ok("avx2") => 2,
                _ => usize::MAX,
            };
            Self::supported().take(ranks).last().expect("every CPU has the first")
        })
    }

    /// The one with the shortest vectors, which every CPU has.
    pub(crate) const PORTABLE: Self =
        Self(SimdChoice { level: Level::Portable, compiling: Compiling::Never });

    /// All that the CPU has, slowest first.
    pub fn available() -> Vec<Self> {
        let sets = Self::supported();
        #[cfg(test)]
        // The tests' runs are short, so each is made both with no compiler and with one that does not wait.
        let sets = sets.map(|set| set.0.level).chain([Level::Emulated]).flat_map(|level| {
            let compiling =
                Some(Self::new(level, Compiling::AtOnce)).filter(|set| set.compiles_for().is_some());
            [Self::new(level, Compiling::Never)].into_iter().chain(compiling)
        });
        sets.collect()
    }

    fn new(level: Level, compiling: Compiling) -> Self {
        Self(SimdChoice { level, compiling })
    }

    fn supported() -> impl Iterator<Item = Self> {
        let levels = std::iter::once(Level::Portable);
        #[cfg(target_arch = "x86_64")]
        let levels = levels.chain(
            [
                (Level::Avx2, x86::has_avx2()),
                (Level::Avx512 { funnel: false }, x86::has_avx512()),
                (Level::Avx512 { funnel: true }, x86::has_avx512_vbmi2()),
            ]
            .into_iter()
            .filter_map(|(level, present)| present.then_some(level)),
        );
        let is_off = std::env::var("RPENTO_JIT").is_ok_and(|value| value.eq_ignore_ascii_case("off"));
        levels
            .map(move |level| Self::new(level, if is_off { Compiling::Never } else { Compiling::WhenItPays }))
    }

    /// What circuits are to be compiled for, if they are.
    pub(crate) fn compiles_for(self) -> Option<Target> {
        match self.0.level {
            _ if self.0.compiling == Compiling::Never => None,
            Level::Portable => {
                cfg!(all(target_arch = "aarch64", target_endian = "little")).then_some(Target::Neon)
            }
            #[cfg(test)]
            Level::Emulated => None,
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => Some(Target::Avx2),
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 { funnel } => Some(Target::Avx512 { funnel }),
        }
    }

    /// Whether they are compiled before they have run at all, as only tests ask.
    pub(crate) fn compiles_at_once(self) -> bool {
        !matches!(self.0.compiling, Compiling::Never | Compiling::WhenItPays)
    }

    /// The bits in a vector.
    pub(crate) fn bits(self) -> usize {
        match self.0.level {
            Level::Portable => 128,
            #[cfg(test)]
            Level::Emulated => 512,
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => 256,
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 { .. } => 512,
        }
    }

    /// Whether [`Vector::funnel`] is a single instruction.
    pub(crate) fn has_funnel(self) -> bool {
        match self.0.level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 { funnel } => funnel,
            _ => false,
        }
    }

    #[inline]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self.0.level {
            Level::Portable => portable::run(task),
            #[cfg(test)]
            Level::Emulated => emulated::run(task),
            // SAFETY: only `supported` makes a level other than `Portable`, and only if the CPU has it.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::run_avx2(task) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 { funnel: false } => unsafe { x86::run_avx512(task) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 { funnel: true } => unsafe { x86::run_avx512_vbmi2(task) },
        }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0.level {
            Level::Portable if cfg!(target_arch = "aarch64") => "neon",
            Level::Portable if cfg!(target_feature = "simd128") => "simd128",
            Level::Portable => "portable",
            #[cfg(test)]
            Level::Emulated => "emulated",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 { .. } => "avx512",
        })
    }
}
