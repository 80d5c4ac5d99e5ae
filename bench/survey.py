#!/usr/bin/env python3
"""Look through Golly's whole collection for runs on which Golly, or a fixed engine, beats `auto`.

    survey.py [WORD ...]     only the files whose path has one of these words

Each pattern is run for 2^8, 2^11, .. 2^29 generations, up to the first count that takes rpento a tenth of a second.
Its rivals are then given just as long, so only those that win finish.
"""

import json
import subprocess
import sys
from pathlib import Path

from scoreboard import CACHE, GOLLY, MEMORY_MIB, RPENTO, timed

LONG_ENOUGH, TOO_LONG = 0.1, 2.0
CLEAR_WIN = 1.3
ENGINES = ("dense", "tiled", "hash", "changes")


def attempt(command: list[object], limit: float) -> tuple[str, float] | None:
    try:
        return timed(command, limit)
    except subprocess.SubprocessError:
        return None


def golly_algorithms(rule: str, path: Path) -> list[str]:
    name = rule.split(":")[0]
    if "," in name:
        return ["Larger than Life"]
    if name.count("/") == 2:
        return ["Generations"]
    if "/" in name or name.startswith("MAP") or name[1:].isdigit():
        return ["HashLife", *["QuickLife"] * (".mc" not in path.suffixes)]
    return ["RuleLoader"]


def survey(path: Path) -> bool | None:
    """Whether rpento held its own, or None if it cannot read the file or is never kept busy by it."""
    info = attempt([RPENTO, "info", path, "--json"], TOO_LONG)
    if not info:
        return None
    facts = json.loads(info[0])
    for power in range(8, 30, 3):
        job: list[object] = [RPENTO, "run", path, "--json", "-g", 2**power]
        _, seconds = attempt(job, TOO_LONG) or ("", TOO_LONG)
        if seconds >= LONG_ENOUGH:
            break
    else:
        return None

    end = facts["generation"] + 2**power
    quiet = ["-q", "-q", "-o", CACHE / "out.rle"] if ":" in facts["rule"] else ["-i", 2**power]
    flags = ["-s", f"{GOLLY}/Rules/", "-M", MEMORY_MIB, "-m", end, *quiet, path]
    rivals = {name: (["bgolly", "-a", name, *flags], seconds) for name in golly_algorithms(facts["rule"], path)}
    rivals |= {name: ([*job, "--engine", name], seconds / CLEAR_WIN) for name in ENGINES}
    winners = {name: done[1] for name, (command, limit) in rivals.items() if (done := attempt(command, limit))}
    if winners:
        # A loss must show twice, since the machine may have been busy.
        seconds = min(seconds, (attempt(job, TOO_LONG) or ("", TOO_LONG))[1])
        winners = {
            name: took for name, took in winners.items() if took * (CLEAR_WIN if name.islower() else 1) < seconds
        }
    if winners:
        times = ", ".join(f"{name} {took:.3f} s" for name, took in winners.items())
        print(f"{path.relative_to(GOLLY / 'Patterns')} 2^{power}: auto {seconds:.3f} s, {times}", flush=True)
    return not winners


if __name__ == "__main__":
    files = [path for path in sorted((GOLLY / "Patterns").rglob("*")) if path.is_file()]
    results = [survey(path) for path in files if any(word in str(path) for word in sys.argv[1:] or [""])]
    print(f"rpento held its own on {results.count(True)} patterns, and lost on {results.count(False)}.")
