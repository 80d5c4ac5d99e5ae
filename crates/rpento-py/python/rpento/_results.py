"""What the analysis and the renderer give back. The fields mean what those of the command's JSON do."""

import base64
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Identity:
    """What a pattern is, or becomes. What is not known is None."""

    kind: Literal["empty", "still-life", "oscillator", "spaceship", "unknown"]
    name: str | None = None
    apgcode: str | None = None
    period: int | None = None
    dx: int | None = None
    dy: int | None = None
    speed: str | None = None
    start: int | None = None
    min_population: int | None = None
    max_population: int | None = None
    heat: float | None = None
    volatility: float | None = None
    generations: int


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


@dataclass(frozen=True, kw_only=True)
class Totals:
    """What a search found. `longest_lived` holds (soup, lifespan) pairs."""

    seed: str
    soups: int
    census: dict[str, int]
    samples: dict[str, list[str]]
    longest_lived: list[tuple[str, int]]
    unsettled: int
    unsettled_samples: list[str]


@dataclass(frozen=True, kw_only=True)
class Image:
    """A picture or an animation. A notebook shows it."""

    format: str
    data: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `data` to a file."""
        Path(path).write_bytes(self.data)

    def _repr_html_(self) -> str:
        kind = "svg+xml" if self.format == "svg" else self.format
        return f'<img alt="A Life pattern" src="data:image/{kind};base64,{base64.b64encode(self.data).decode()}">'
