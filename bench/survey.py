#!/usr/bin/env python3
"""Look through Golly's whole collection for runs on which Golly, or a fixed engine, beats `auto`.

    survey.py [WORD ...]     only the files whose path has one of these words

Each pattern is run for 2^8, 2^11, .. 2^29 generations, up to the first count that takes rpento a tenth of a second.
Then it and its rivals take turns, and each gets its best of three. A rival is stopped once it is well behind.
"""

import json
import math
import subprocess
import sys
from pathlib import Path

from scoreboard import CACHE, GOLLY, MEMORY_MIB, RPENTO, timed

LONG_ENOUGH, TOO_LONG = 0.1, 2.0
TURNS = 3
PATIENCE = 1.5
CLEAR_WIN = 1.3
ENGINES = ("dense", "tiled", "hash", "stream", "changes")


def attempt(command: list[object], limit: float) -> tuple[str, float] | None:
    try:
        return timed(command, limit)
    except subprocess.SubprocessError:
        return None


def seconds_for(command: list[object], limit: float) -> float:
    """It is infinite for a command that fails or runs out of time."""
    done = attempt(command, limit)
    return done[1] if done else math.inf


def golly_algorithms(rule: str, path: Path) -> list[str]:
    name = rule.split(":")[0]
    if "," in name:
        return ["Larger than Life"]
    if name.count("/") == 2:
        return ["Generations"]
    if "/" in name or name.startswith("MAP") or name[1:].isdigit():
        return ["HashLife", *["QuickLife"] * (".mc" not in path.suffixes)]
    return ["RuleLoader"]


def survey(path: Path) -> tuple[float, float] | None:
    """How many times faster than `auto` Golly is, and the best fixed engine. A rival that is far behind has 0.

    There is no answer if rpento cannot read the file, or is never kept busy by it.
    """
    info = attempt([RPENTO, "info", path, "--json"], TOO_LONG)
    if not info:
        return None
    facts = json.loads(info[0])
    for power in range(8, 30, 3):
        job: list[object] = [RPENTO, "run", path, "--json", "-g", 2**power]
        seconds = min(seconds_for(job, TOO_LONG), TOO_LONG)
        if seconds >= LONG_ENOUGH:
            break
    else:
        return None

    end = facts["generation"] + 2**power
    quiet = ["-q", "-q", "-o", CACHE / "out.rle"] if ":" in facts["rule"] else ["-i", 2**power]
    flags = ["-s", f"{GOLLY}/Rules/", "-M", MEMORY_MIB, "-m", end, *quiet, path]
    golly = {name: ["bgolly", "-a", name, *flags] for name in golly_algorithms(facts["rule"], path)}
    commands = {"auto": job, **golly, **{name: [*job, "--engine", name] for name in ENGINES}}
    best = dict.fromkeys(commands, math.inf) | {"auto": seconds}
    for turn in range(TURNS):
        for name, command in commands.items():
            # The first turn of `auto` is done. A rival that did not finish its own is out of the race.
            if (name != "auto") if turn == 0 else best[name] < math.inf:
                best[name] = min(best[name], seconds_for(command, PATIENCE * best["auto"]))
        if all(best[name] == math.inf for name in commands if name != "auto"):
            break

    leads = {name: best["auto"] / took for name, took in best.items()}
    winners = [name for name, lead in leads.items() if lead > (CLEAR_WIN if name in ENGINES else 1)]
    if winners:
        times = ", ".join(f"{name} {best[name]:.3f} s" for name in ["auto", *winners])
        print(f"{path.relative_to(GOLLY / 'Patterns')} 2^{power}: {times}", flush=True)
    return max(leads[name] for name in golly), max(leads[name] for name in ENGINES)


if __name__ == "__main__":
    # bgolly does not unpack a zip file, and would be timed on other cells.
    files = [path for path in sorted((GOLLY / "Patterns").rglob("*")) if path.is_file() and path.suffix != ".zip"]
    chosen = [path for path in files if any(word in str(path) for word in sys.argv[1:] or [""])]
    results = [leads for path in chosen if (leads := survey(path))]
    print(f"{len(results)} patterns were timed.")
    for rival, column, margin in ("Golly", 0, 1), ("A fixed engine", 1, CLEAR_WIN):
        wins = [leads[column] for leads in results if leads[column] > margin]
        print(f"{rival} won {len(wins)}" + (f", by up to {max(wins):.2f} times." if wins else "."))
