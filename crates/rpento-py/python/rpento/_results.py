"""What the analysis and the renderer give back. The fields mean what those of the command's JSON do."""

import base64
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ._native import Matches, Pattern


@dataclass(frozen=True, kw_only=True)
class RuleRange:
    """The least and the greatest rule without B0 under which a pattern evolves just the same."""

    life_like: tuple[str, str] | None
    isotropic: tuple[str, str]


class Stream(NamedTuple):
    """Ships that leave a gun or a rake on one path, `period` generations apart. Each moves by `dx` and `dy` in its own."""

    apgcode: str
    dx: int
    dy: int
    period: int


@dataclass(frozen=True, kw_only=True)
class Identity:
    """What a pattern is, or becomes. What is not known is None."""

    kind: Literal[
        "empty", "still-life", "oscillator", "spaceship", "settles", "gun", "rake", "puffer", "growing", "unknown"
    ]
    name: str | None = None
    apgcode: str | None = None
    period: int | None = None
    dx: int | None = None
    dy: int | None = None
    speed: str | None = None
    start: int | None = None
    proven: bool | None = None
    min_population: int | None = None
    max_population: int | None = None
    heat: float | None = None
    volatility: float | None = None
    mod: int | None = None
    size: tuple[int, int] | None = None
    symmetry: str | None = None
    rotor: int | None = None
    stator: int | None = None
    strict_volatility: float | None = None
    temperature: float | None = None
    # A dict has no hash, and an Identity must still be able to go in a set.
    parts: dict[str, int] | None = field(default=None, hash=False)
    emits: dict[str, int] | None = field(default=None, hash=False)
    streams: tuple[Stream, ...] | None = None
    rule_range: RuleRange | None = None
    generations: int
    rule: str


@dataclass(frozen=True, kw_only=True)
class Fate:
    """When a pattern settles and into what, or else its `growth`, as (generation, population) pairs."""

    settled: bool
    lifespan: int | None = None
    population: int | None = None
    peak_population: int | None = None
    peak_generation: int | None = None
    census: dict[str, int] | None = None
    growth: list[tuple[int, int]] | None = None
    kind: Literal["gun", "rake", "puffer", "growing"] | None = None
    period: int | None = None
    emits: dict[str, int] | None = None
    rule: str


class LongLived(NamedTuple):
    """A soup's name, which `Pattern` takes, and when it settled."""

    soup: str
    lifespan: int


@dataclass(frozen=True, kw_only=True)
class Totals:
    """What a search found. `finds` is the rare part of the census, and `haul` is the text of apgsearch's file."""

    seed: str | None
    soups: int
    rule: str
    symmetry: str | None
    census: dict[str, int]
    samples: dict[str, list[str]]
    longest_lived: list[LongLived]
    unsettled: int
    unsettled_samples: list[str]
    # A pickle of the first release has none of these, so each has a plain default, which the class holds.
    notable: dict[str, int] | None = None
    notable_samples: dict[str, list[str]] | None = None
    finds: dict[str, int] | None = None
    objects: dict[str, dict[str, int | str | None]] | None = field(default=None, repr=False)
    explosive: bool = False
    haul: str | None = field(default=None, repr=False)


class PlacedObject(NamedTuple):
    """A still life, an oscillator or a ship, with the rectangle around the cells that it has now."""

    apgcode: str
    name: str | None
    x: int
    y: int
    width: int
    height: int
    period: int
    dx: int
    dy: int


@dataclass(frozen=True, kw_only=True)
class Objects:
    """What is where in a pattern. `unidentified` is the population of all the rest."""

    census: dict[str, int]
    objects: list[PlacedObject] = field(repr=False)
    unidentified: int


class Match(NamedTuple):
    """The corner of a needle's cells. `orientation` is its clockwise quarter turns, plus 4 if it is first mirrored."""

    x: int
    y: int
    orientation: int
    phase: int


def _find_again(pattern: Pattern, needle: Pattern, exact: bool) -> Matches:
    """Pickles of `Matches` call this by its name."""
    return pattern.find(needle, exact=exact)


@dataclass(frozen=True, kw_only=True)
class Collision:
    """Some gliders just before they meet, as text and as a pattern, with when that settles and what it leaves."""

    rle: str
    lifespan: int | None
    census: dict[str, int]
    pattern: Pattern = field(repr=False)


class Case(NamedTuple):
    """A board, and its next generation."""

    board: list[list[int]]
    expected: list[list[int]]


class WrongCell(NamedTuple):
    """Where an answer first goes wrong, counting from 0, and how many live neighbours that cell had."""

    row: int
    column: int
    neighbours: int


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Whether a solution is right. If it is not, this has the smallest board that it was found to fail on."""

    passed: bool
    cases: int
    board: list[list[int]] | None
    expected: list[list[int]] | None
    got: list[list[int]] | None
    diagnosis: str | None
    rule: str | None
    cell: WrongCell | None
    explanation: str | None
    report: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.report.rstrip()


@dataclass(frozen=True, kw_only=True)
class Trace:
    """The live neighbours of each cell, and the board after pass one or the copy that is read."""

    counts: list[list[int]] | None
    marks: list[list[int]] | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text.rstrip()


@dataclass(frozen=True, kw_only=True)
class Image:
    """A picture or an animation. A notebook shows it."""

    format: str
    data: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `data` to a file, whose extension must not name another format."""
        extension = Path(path).suffix.lower().lstrip(".").replace("apng", "png")
        if extension in ("png", "svg", "gif") and extension != self.format.replace("apng", "png"):
            raise ValueError(f"{path}: this image is {self.format}; ask for the other format when you draw it")
        Path(path).write_bytes(self.data)

    def _repr_html_(self) -> str:
        kind = "svg+xml" if self.format == "svg" else self.format
        return f'<img alt="A Life pattern" src="data:image/{kind};base64,{base64.b64encode(self.data).decode()}">'


def _fields_in(text: str) -> dict[str, Any]:
    """The fields of a result that the library has serialised. JSON has no tuples and no classes, so those are made here."""
    fields: dict[str, Any] = json.loads(text)
    if size := fields.get("size"):
        fields["size"] = tuple(size)
    if ranges := fields.get("rule_range"):
        fields["rule_range"] = RuleRange(**{kind: ends and tuple(ends) for kind, ends in ranges.items()})
    if streams := fields.get("streams"):
        fields["streams"] = tuple(Stream(**stream) for stream in streams)
    if growth := fields.get("growth"):
        fields["growth"] = [tuple(point) for point in growth]
    if cell := fields.get("cell"):
        fields["cell"] = WrongCell(**cell)
    if soups := fields.get("longest_lived"):
        fields["longest_lived"] = [LongLived(**soup) for soup in soups]
    return fields
