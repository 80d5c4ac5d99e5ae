"""Print the first table of docs/performance.md, and draw its chart. Run it with the peers' Python:

bench/scoreboard.py --install
~/.cache/rpento-peers/venv/bin/python bench/report.py
"""

from dataclasses import dataclass
from statistics import geometric_mean

import scoreboard
from matplotlib import pyplot
from measure import table

ROUNDS = 3
COLOURS = {"chaos": "#d55e00", "regular": "#0072b2", "rules": "#009e73"}


@dataclass(frozen=True)
class Row:
    name: str
    peer: str
    peer_seconds: float
    seconds: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def race(work: scoreboard.Workload) -> Row:
    """The best time of each side. They take turns, so that a busy spell on the machine falls on both."""
    theirs, ours = [], []
    for _ in range(ROUNDS):
        theirs += [(*result, peer) for peer, result in scoreboard.time_peers(work, work.fastest, limit=60).items()]
        ours.append(scoreboard.rpento(scoreboard.RPENTO, work, limit=60))
    populations = {result[0] for result in [*theirs, *ours]}
    if populations != {work.population}:
        raise SystemExit(f"{work.name}: the populations differ: {populations}")
    seconds, peer = min((seconds, peer) for _, seconds, peer in theirs)
    return Row(work.name, peer, seconds, min(seconds for _, seconds in ours))


def draw(rows: list[Row]) -> None:
    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(8, 5.5), layout="constrained")
    colours = [COLOURS[row.name.split("-")[0]] for row in rows]
    bars = axes.barh([row.name for row in rows], [row.ratio - 1 for row in rows], left=1, color=colours)
    axes.bar_label(bars, [f"{row.ratio:.1f}×" for row in rows], padding=3)
    axes.set(xscale="log", xlabel="The fastest peer's time over rpento's", ylim=(len(rows) - 0.4, -0.6))
    axes.set_xticks([1, 3, 10, 30, 100, 300], ["1× (a tie)", "3×", "10×", "30×", "100×", "300×"])
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(scoreboard.HERE.parent / "docs/performance.svg", metadata={"Date": None})


if __name__ == "__main__":
    rows = [race(work) for work in scoreboard.read_workloads(scoreboard.HERE / "workloads.tsv")]
    table(
        ["Workload", "Fastest peer", "Its time", "rpento", "Ratio"],
        (
            [row.name, row.peer, f"{row.peer_seconds:.3f} s", f"{row.seconds:.3f} s", f"{row.ratio:.1f}×"]
            for row in rows
        ),
    )
    for group in [("chaos", "regular"), ("rules",)]:
        ratios = [row.ratio for row in rows if row.name.startswith(group)]
        print(f"{' and '.join(group)}: geometric mean {geometric_mean(ratios):.1f}×, worst {min(ratios):.2f}×")
    draw(rows)
