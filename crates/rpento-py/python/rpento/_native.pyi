import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, Literal, SupportsIndex, TypeAlias, TypeVar, final, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from typing_extensions import Self, disjoint_base

from ._results import Case, Collision, Fate, Identity, Image, Match, Objects, Totals, Trace, Verdict

__all__ = [
    "VERSION",
    "FrozenPattern",
    "Matches",
    "Pattern",
    "Rule",
    "Universe",
    "cases",
    "check",
    "collisions",
    "command",
    "elementary",
    "evolve",
    "measure",
    "predecessor",
    "search",
    "settle",
    "solve",
    "soup",
    "step",
    "trace",
]

_Scalar = TypeVar("_Scalar", bound=np.generic)
_Edges: TypeAlias = Literal["dead", "wrap"]
_Device: TypeAlias = Literal["cpu", "gpu"]
_Theme: TypeAlias = Literal["light", "dark"]
_Neighbourhood: TypeAlias = Literal["moore", "von-neumann", "hexagonal"]
_OneRule: TypeAlias = str | os.PathLike[str] | Rule
_Rule: TypeAlias = _OneRule | SupportsIndex | Iterable[Any]
_Count: TypeAlias = SupportsIndex | float
_Counts: TypeAlias = _Count | Iterable[Any]
_Boards: TypeAlias = ArrayLike | Pattern
_Statistic: TypeAlias = Literal["population", "births", "deaths", "states", "mean", "activity"]
_Seed: TypeAlias = int | np.random.Generator
_Progress: TypeAlias = Callable[[int], object] | None
_Path: TypeAlias = str | os.PathLike[str]
_Place: TypeAlias = tuple[SupportsIndex, SupportsIndex]
_Rectangle: TypeAlias = tuple[int, int, int, int]
_Source: TypeAlias = _Path | bytes | Pattern | ArrayLike | None

VERSION: str

def command(words: Sequence[str]) -> int: ...
def step(
    board: list[Any] | NDArray[Any],
    generations: _Counts = 1,
    *,
    rule: _Rule = "B3/S23",
    edges: _Edges = "dead",
    fixed: ArrayLike | None = None,
    ndim: Literal[2, 3] = 2,
    update_probability: ArrayLike = 1.0,
    noise: ArrayLike = 0.0,
    seed: _Seed | None = None,
    device: _Device = "cpu",
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> None: ...
@overload
def evolve(
    board: _Boards,
    generations: _Counts = 1,
    *,
    rule: _Rule = "B3/S23",
    edges: _Edges = "dead",
    every: _Count | None = None,
    out: NDArray[_Scalar],
    fixed: ArrayLike | None = None,
    ndim: Literal[2, 3] = 2,
    update_probability: ArrayLike = 1.0,
    noise: ArrayLike = 0.0,
    seed: _Seed | None = None,
    device: _Device = "cpu",
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> NDArray[_Scalar]: ...
@overload
def evolve(
    board: NDArray[_Scalar],
    generations: _Counts = 1,
    *,
    rule: _Rule = "B3/S23",
    edges: _Edges = "dead",
    every: _Count | None = None,
    out: None = None,
    fixed: ArrayLike | None = None,
    ndim: Literal[2, 3] = 2,
    update_probability: ArrayLike = 1.0,
    noise: ArrayLike = 0.0,
    seed: _Seed | None = None,
    device: _Device = "cpu",
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> NDArray[_Scalar]: ...
@overload
def evolve(
    board: Sequence[NDArray[_Scalar]],
    generations: _Counts = 1,
    *,
    rule: _Rule = "B3/S23",
    edges: _Edges = "dead",
    every: _Count | None = None,
    out: None = None,
    fixed: ArrayLike | None = None,
    ndim: Literal[2, 3] = 2,
    update_probability: ArrayLike = 1.0,
    noise: ArrayLike = 0.0,
    seed: _Seed | None = None,
    device: _Device = "cpu",
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> Sequence[NDArray[_Scalar]]: ...
@overload
def evolve(
    board: Sequence[Sequence[Any]],
    generations: _Counts = 1,
    *,
    rule: _Rule = "B3/S23",
    edges: _Edges = "dead",
    every: _Count | None = None,
    out: None = None,
    fixed: ArrayLike | None = None,
    ndim: Literal[2, 3] = 2,
    update_probability: ArrayLike = 1.0,
    noise: ArrayLike = 0.0,
    seed: _Seed | None = None,
    device: _Device = "cpu",
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> list[list[Any]]: ...
@overload
def evolve(
    board: Pattern,
    generations: _Counts = 1,
    *,
    rule: _Rule = "B3/S23",
    edges: _Edges = "dead",
    every: _Count | None = None,
    out: None = None,
    fixed: ArrayLike | None = None,
    ndim: Literal[2, 3] = 2,
    update_probability: ArrayLike = 1.0,
    noise: ArrayLike = 0.0,
    seed: _Seed | None = None,
    device: _Device = "cpu",
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> NDArray[np.uint8]: ...
def measure(
    boards: _Boards,
    generations: _Count,
    *,
    every: _Count = 1,
    stats: _Statistic | Iterable[_Statistic] = "population",
    rule: _Rule = "B3/S23",
    edges: _Edges = "dead",
    fixed: ArrayLike | None = None,
    ndim: Literal[2, 3] = 2,
    update_probability: ArrayLike = 1.0,
    noise: ArrayLike = 0.0,
    seed: _Seed | None = None,
    device: _Device = "cpu",
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> dict[_Statistic, NDArray[Any]]: ...
def settle(
    boards: _Boards,
    max_generations: _Count,
    *,
    rule: _Rule = "B3/S23",
    edges: _Edges = "dead",
    fixed: ArrayLike | None = None,
    ndim: Literal[2, 3] = 2,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> tuple[NDArray[np.int64], NDArray[np.int64]]: ...
@overload
def elementary(
    rows: NDArray[_Scalar],
    generations: _Counts = 1,
    *,
    rule: _Counts = 30,
    edges: _Edges = "wrap",
    every: _Count | None = None,
    time_limit: float | None = None,
) -> NDArray[_Scalar]: ...
@overload
def elementary(
    rows: Sequence[Any],
    generations: _Counts = 1,
    *,
    rule: _Counts = 30,
    edges: _Edges = "wrap",
    every: _Count | None = None,
    time_limit: float | None = None,
) -> list[Any]: ...
def soup(shape: Sequence[int], *, seed: _Seed = 0, density: ArrayLike = 0.5) -> NDArray[np.uint8]: ...
def search(
    soups: _Count | Iterable[Any],
    *,
    seed: str | None = None,
    symmetry: str = "C1",
    density: float | None = None,
    rule: _OneRule | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> Totals: ...
def collisions(
    gliders: int | None = None,
    target: _Source = None,
    *,
    max_delay: int = 4,
    makes: _Source = None,
    clean: bool = False,
    rule: _OneRule | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> list[Collision]: ...
@overload
def predecessor(
    board: Pattern | FrozenPattern | _Path,
    generations: _Count = 1,
    *,
    rule: _OneRule | None = None,
    edges: Literal["dead", "wrap", "none"] | None = None,
    margin: _Count | None = None,
    fewest: bool = False,
    seed: _Seed | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> Pattern | None: ...
@overload
def predecessor(
    board: _Boards | _Source,
    generations: _Counts = 1,
    *,
    rule: _Rule | None = None,
    edges: Literal["dead", "wrap", "none"] | None = None,
    margin: _Count | None = None,
    fewest: bool = False,
    seed: _Seed | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> Any: ...
@overload
def solve(
    period: _Count,
    box: Sequence[_Count],
    *,
    move: Sequence[int] | None = None,
    symmetry: str | None = None,
    all: Literal[False] = False,
    rule: _OneRule | None = None,
    seed: _Seed | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> Pattern | None: ...
@overload
def solve(
    period: _Count,
    box: Sequence[_Count],
    *,
    move: Sequence[int] | None = None,
    symmetry: str | None = None,
    all: Literal[True],
    rule: _OneRule | None = None,
    seed: _Seed | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: _Progress = None,
) -> list[Pattern]: ...
def check(
    function: Callable[[list[list[int]]], object],
    *,
    rule: _OneRule = "B3/S23",
    edges: _Edges = "dead",
    cases: _Count = 36,
    seed: _Seed = 0,
    timeout: float = 5.0,
) -> Verdict: ...
def cases(*, rule: _OneRule = "B3/S23", edges: _Edges = "dead", cases: _Count = 36, seed: _Seed = 0) -> list[Case]: ...
def trace(
    source: _Source,
    engine: Literal["sign", "plus-two", "copy", "set"] = "sign",
    *,
    rule: _OneRule | None = None,
    edges: Literal["dead", "wrap", "none"] | None = None,
) -> Trace: ...

@final
class Rule:
    def __new__(cls, source: _OneRule) -> Self: ...
    @staticmethod
    def from_function(
        function: Callable[[int, tuple[int, ...]], Any], states: int = 2, neighbourhood: _Neighbourhood = "moore"
    ) -> Rule: ...
    @staticmethod
    def from_counts(
        function: Callable[[int, tuple[int, ...]], Any], states: int = 2, neighbourhood: _Neighbourhood = "moore"
    ) -> Rule: ...
    @staticmethod
    def from_table(table: ArrayLike) -> Rule: ...
    @property
    def states(self) -> int: ...
    def save(self, path: _Path) -> None: ...
    def __eq__(self, value: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Matches:
    @property
    def count(self) -> int: ...
    @property
    def matches(self) -> list[Match]: ...
    def __iter__(self) -> Iterator[Match]: ...
    def __len__(self) -> int: ...
    def __bool__(self) -> bool: ...

@disjoint_base
class Pattern:
    __hash__: ClassVar[None]  # type: ignore[assignment]
    name: str | None
    @property
    def comments(self) -> tuple[str, ...]: ...
    @comments.setter
    def comments(self, lines: Sequence[str]) -> None: ...
    def __new__(
        cls,
        source: _Source = None,
        *,
        rule: _OneRule | None = None,
        edges: _Edges | Literal["none"] | None = None,
        rules_folder: _Path | None = None,
        alive: str | None = None,
        symbols: str | None = None,
        coordinates: bool = False,
        member: str | None = None,
        clip: bool = False,
        force: bool = False,
    ) -> Self: ...
    @staticmethod
    def from_cells(
        cells: Iterable[Sequence[SupportsIndex]] | NDArray[np.integer[Any]], *, rule: _OneRule | None = None
    ) -> Pattern: ...
    @property
    def population(self) -> int: ...
    @property
    def generation(self) -> int: ...
    @property
    def rule(self) -> str: ...
    @property
    def bbox(self) -> _Rectangle | None: ...
    def cells(self) -> list[tuple[int, ...]]: ...
    def to_numpy(self) -> NDArray[np.uint8]: ...
    def to_text(
        self, format: str = "rle", *, cxrle: bool = True, force: bool = False, symbols: str | None = None
    ) -> str: ...
    def save(self, path: _Path, *, force: bool = False) -> None: ...
    def evolved(
        self,
        generations: _Count = 1,
        *,
        threads: int | None = None,
        time_limit: float | None = None,
        progress: _Progress = None,
    ) -> Pattern: ...
    def shifted(self, dx: SupportsIndex, dy: SupportsIndex) -> Pattern: ...
    def rotated(self, quarter_turns: int = 1, *, force: bool = False) -> Pattern: ...
    def reflected_x(self, *, force: bool = False) -> Pattern: ...
    def reflected_y(self, *, force: bool = False) -> Pattern: ...
    def transposed(self) -> Pattern: ...
    def cropped(self, x: SupportsIndex, y: SupportsIndex, w: SupportsIndex, h: SupportsIndex) -> Pattern: ...
    def cleared(self, x: SupportsIndex, y: SupportsIndex, w: SupportsIndex, h: SupportsIndex) -> Pattern: ...
    def pasted(self, other: _Source, x: SupportsIndex, y: SupportsIndex) -> Pattern: ...
    def rewound(self, n: _Count, *, time_limit: float | None = None) -> Pattern: ...
    def components(self, *, time_limit: float | None = None) -> list[Pattern]: ...
    def orientations(self) -> list[Pattern]: ...
    def canonical(self) -> FrozenPattern: ...
    def digest(self, *, time_limit: float | None = None) -> str: ...
    def objects(self, *, max_period: int = 256, time_limit: float | None = None) -> Objects: ...
    def find(self, needle: _Source, *, exact: bool = False, time_limit: float | None = None) -> Matches: ...
    def replace(
        self, old: _Source, new: _Source, *, exact: bool = False, time_limit: float | None = None
    ) -> Pattern: ...
    def identify(
        self,
        *,
        period: _Count | None = None,
        max_generations: _Count | None = None,
        threads: int | None = None,
        time_limit: float | None = None,
        progress: _Progress = None,
    ) -> Identity: ...
    def lifespan(
        self,
        *,
        max_generations: _Count | None = None,
        threads: int | None = None,
        time_limit: float | None = None,
        progress: _Progress = None,
    ) -> Fate: ...
    def render(
        self,
        format: Literal["png", "svg"] = "png",
        *,
        scale: float | None = None,
        region: _Rectangle | None = None,
        margin: int = 0,
        theme: _Theme = "light",
        grid: bool = False,
    ) -> Image: ...
    def animate(
        self,
        generations: _Count | None = None,
        format: Literal["gif", "apng"] = "gif",
        *,
        loop: bool = False,
        every: SupportsIndex = 1,
        fps: float = 12.5,
        follow: bool = False,
        scale: float | None = None,
        region: _Rectangle | None = None,
        margin: int = 0,
        theme: _Theme = "light",
        grid: bool = False,
        time_limit: float | None = None,
        progress: _Progress = None,
    ) -> Image: ...
    @overload
    def __getitem__(self, key: _Place, /) -> int: ...
    @overload
    def __getitem__(self, key: tuple[slice, slice], /) -> NDArray[np.uint8]: ...
    def __setitem__(self, key: _Place, value: int, /) -> None: ...
    def __contains__(self, key: _Place, /) -> bool: ...
    def __iter__(self) -> Iterator[tuple[int, ...]]: ...
    def __bool__(self) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __le__(self, other: Pattern, /) -> bool: ...
    def __lt__(self, other: Pattern, /) -> bool: ...
    def __ge__(self, other: Pattern, /) -> bool: ...
    def __gt__(self, other: Pattern, /) -> bool: ...
    def __or__(self, other: Pattern, /) -> Pattern: ...
    def __and__(self, other: Pattern, /) -> Pattern: ...
    def __sub__(self, other: Pattern, /) -> Pattern: ...
    def __xor__(self, other: Pattern, /) -> Pattern: ...
    def __ror__(self, other: Pattern, /) -> Pattern: ...
    def __rand__(self, other: Pattern, /) -> Pattern: ...
    def __rsub__(self, other: Pattern, /) -> Pattern: ...
    def __rxor__(self, other: Pattern, /) -> Pattern: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]: ...
    def __copy__(self) -> Pattern: ...

@final
class FrozenPattern(Pattern):
    def __new__(cls, source: _Source = None) -> FrozenPattern: ...
    def __hash__(self) -> int: ...  # type: ignore[override]
    def __copy__(self) -> FrozenPattern: ...

@final
class Universe:
    def __new__(
        cls,
        source: _Source = None,
        *,
        rule: _OneRule | None = None,
        edges: _Edges | Literal["none"] | None = None,
        engine: str = "auto",
        threads: int | None = None,
        memory: int | None = None,
    ) -> Universe: ...
    @property
    def generation(self) -> int: ...
    @property
    def population(self) -> int: ...
    @property
    def bbox(self) -> _Rectangle | None: ...
    def advance(
        self, generations: _Count = 1, *, time_limit: float | None = None, progress: _Progress = None
    ) -> None: ...
    def to_numpy(self) -> NDArray[np.uint8]: ...
    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]: ...
    def snapshot(self) -> Pattern: ...
    @overload
    def __getitem__(self, key: _Place, /) -> int: ...
    @overload
    def __getitem__(self, key: tuple[slice, slice], /) -> NDArray[np.uint8]: ...
    def __setitem__(self, key: _Place, value: int, /) -> None: ...
