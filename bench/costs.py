"""Fit the table in crates/rpento/src/driver/costs.rs to this machine. It needs scipy, and Golly's patterns.

cargo run --release -p rpento-bench costs > runs.jsonl
RPENTO_JIT=off cargo run --release -p rpento-bench costs >> runs.jsonl
python3 bench/costs.py runs.jsonl [--write]
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Floats = NDArray[np.float64]

TABLE = Path(__file__).resolve().parent.parent / "crates/rpento/src/driver/costs.rs"
ENTRY = re.compile(r"^    (\w+) = ([\d.]+),$", re.MULTILINE)

# A unit that the runs say little about is held near its figure in the table, with this weight.
INERTIA = 0.3

# These keep their figures. Two busy threads often slow each other, and a fit would blame that on handing them the work.
HELD = {"Fork"}


def fit(counts: Floats, held: Floats, nanoseconds: Floats, old: Floats) -> Floats:
    """`held` is the time that each run spends in the other units.

    It works in logarithms, so that no cost is negative, and half the time is as wrong as twice.
    """

    def errors(log_costs: Floats) -> Floats:
        misses = np.log((held + counts @ np.exp(log_costs)) / nanoseconds)
        return np.concatenate([misses, INERTIA * (log_costs - np.log(old))])

    costs: Floats = np.exp(least_squares(errors, np.log(old), loss="soft_l1", f_scale=0.3).x)
    return costs


def main() -> None:
    old = {unit: float(cost) for unit, cost in ENTRY.findall(TABLE.read_text())}
    runs = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    # In a very short run, most of the time is in setting up.
    runs = [run for run in runs if run["seconds"] > 2e-3]
    counts = np.array([[run["counts"][unit] for unit in old] for run in runs], dtype=float)
    nanoseconds = np.array([1e9 * run["seconds"] for run in runs])
    costs, is_free = np.array(list(old.values())), np.array([unit not in HELD for unit in old])
    costs[is_free] = fit(counts[:, is_free], counts[:, ~is_free] @ costs[~is_free], nanoseconds, costs[is_free])
    new = {unit: float(f"{cost:.2g}") for unit, cost in zip(old, costs, strict=True)}
    print(", ".join(f"{unit} {old[unit]:g} -> {new[unit]:g}" for unit in old))

    ratios = nanoseconds / (counts @ np.array(list(new.values())))
    median, most = np.exp(np.percentile(np.abs(np.log(ratios)), [50, 95]))
    print(f"Of {len(runs)} runs, half are estimated within {median:.2f}×, and 95% within {most:.2f}×. The worst:")
    for index in np.argsort(-np.abs(np.log(ratios)))[:30]:
        print(f"  {ratios[index]:.2f} times the estimate: {runs[index]['name']}")
    if "--write" in sys.argv:
        TABLE.write_text(ENTRY.sub(lambda entry: f"    {entry[1]} = {new[entry[1]]},", TABLE.read_text()))


if __name__ == "__main__":
    main()
