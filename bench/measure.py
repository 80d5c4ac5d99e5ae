#!/usr/bin/env python3
"""Measure rpento as docs/performance.md reports it, and print that page's tables.

    measure.py [SECTION ...]

It builds the release binary first. The sections `engines`, `limits` and `search` need `scoreboard.py --install`,
and `scaling` needs Open MPI.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import scoreboard
from scoreboard import HERE, RPENTO

TARGET = HERE.parent / "target/release"

MIB = 2**20


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str


def run_once(arguments: str, simd: str) -> Run:
    """The peak comes from GNU time, since a child of Python inherits Python's own."""
    with tempfile.NamedTemporaryFile("r") as peak:
        command = ["/usr/bin/time", "-f", "%M", "-o", peak.name, RPENTO, *arguments.split()]
        start = time.perf_counter()
        done = subprocess.run(
            command, capture_output=True, text=True, check=True, env={**os.environ, "RPENTO_SIMD": simd}
        )
        return Run(time.perf_counter() - start, 1024 * int(peak.read()), done.stdout)


def run(arguments: str, tries: int = 3) -> Run:
    return min((run_once(arguments, "") for _ in range(tries)), key=lambda run: run.seconds)


def fastest(speeds: list[Callable[[], float]], rounds: int) -> list[float]:
    """The best that each gives. They take turns, so that a busy spell on the machine falls on all alike."""
    return [max(results) for results in zip(*([speed() for speed in speeds] for _ in range(rounds)), strict=True)]


def speed_of(arguments: str, work: float = 1, simd: str = "") -> Callable[[], float]:
    return lambda: work / run_once(arguments, simd).seconds


def table(titles: list[str], rows: Iterable[list[str]]) -> None:
    print("| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
    print()


def dense_rate(width: int, height: int, generations: int, flags: str = "", simd: str = "") -> Callable[[], float]:
    """In 10^9 cell updates a second."""
    edges = "" if "--edges" in flags else "--edges wrap"
    job = f"run soup:{width}x{height} --engine dense -g {generations} --json {flags} {edges}"
    return speed_of(job, width * height * generations / 1e9, simd)


def dense() -> None:
    yardstick = TARGET / "ceiling"
    subprocess.run(["gcc", "-O2", "-pthread", HERE / "ceiling.c", "-o", yardstick], check=True)
    lesser = ["avx2", "portable"] if b"avx512" in subprocess.check_output(yardstick) else ["portable"]

    def row(side: int, generations: int) -> list[str]:
        speeds = [lambda: float(subprocess.check_output(yardstick).split()[0])]
        speeds += [dense_rate(side, side, generations, flags) for flags in ("", "--threads 1")]
        speeds += [dense_rate(side, side, generations, simd=simd) for simd in lesser]
        ceiling, best, *others = fastest(speeds, rounds=2)
        figures = [f"{ceiling:.0f}", f"{best:.0f} ({best / ceiling:.0%})", *(f"{rate:.0f}" for rate in others)]
        return [f"{side}²", str(generations), *figures]

    sizes = [(4096, 16384), (16384, 2048), (65536, 256)]
    table(["Torus", "Generations", "Ceiling", "All cores", "One thread", *lesser], (row(*size) for size in sizes))


def variations() -> None:
    cases = [
        ("Life on a 4096² torus", 4096, 4096, 4096, ""),
        ("Dead edges", 4096, 4096, 4096, "--edges dead"),
        ("HighLife", 4096, 4096, 4096, "-r HighLife"),
        ("B3678/S34678", 4096, 4096, 4096, "-r B3678/S34678"),
        ("B3/S2-i34q", 4096, 4096, 512, "-r B3/S2-i34q"),
        ("10^7×1", 10**7, 1, 1024, "--edges dead"),
        ("1×10^7", 1, 10**7, 1024, "--edges dead"),
        *(
            (f"Range {r}", 2048, 2048, 64, f"-r R{r},C0,M1,S{r * r}..{3 * r * r},B{r * r}..{2 * r * r},NM")
            for r in (2, 10, 50)
        ),
    ]
    rates = fastest([dense_rate(*case[1:]) for case in cases], rounds=3)
    rows = ([case[0], f"{rate:.1f}", f"{rate / rates[0]:.2f}"] for case, rate in zip(cases, rates, strict=True))
    table(["Dense", "Rate", "Against Life"], rows)


def memory() -> None:
    def row(width: int, height: int, folder: str) -> list[str]:
        run(f"convert soup:{width}x{height} {folder}/in.pbm --edges dead", tries=1)
        peak = run(f"run {folder}/in.pbm -g 64 -o {folder}/out.pbm", tries=1).peak_bytes
        return [f"{width}×{height}", f"{width * height / 8 / MIB:.0f} MiB", f"{peak / MIB:.0f} MiB"]

    with tempfile.TemporaryDirectory() as folder:
        sizes = [(16384, 16384), (65536, 65536), (10**8, 1), (1, 10**8)]
        table(["PBM in, 64 generations, PBM out", "One bit a cell", "Peak"], (row(*size, folder) for size in sizes))


def engines() -> None:
    def row(work: scoreboard.Workload) -> list[str]:
        job = f"run {scoreboard.pattern_file(work)} -g {work.generations} --json"
        rivals = ["hash", *["tiled"] * ("chaos" in work.name), *["dense"] * ("short" in work.name)]
        flags = ["", "--threads 1", *(f"--engine {engine}" for engine in rivals)]
        auto, alone, *fixed = fastest([speed_of(f"{job} {flag}") for flag in flags], rounds=9 if len(rivals) > 1 else 4)
        best, engine = max(zip(fixed, rivals, strict=True))
        return [work.name, f"{1 / auto:.3f} s", f"{best / auto:.2f} ({engine})", f"{auto / alone:.2f}×"]

    workloads = [
        work for work in scoreboard.read_workloads(HERE / "workloads.tsv") if not work.name.startswith("rules")
    ]
    table(["Workload", "`auto`", "Over the best fixed engine", "Two threads over one"], map(row, workloads))


def tenfold() -> None:
    """Each job beside one of ten times the cells or the generations."""
    jobs = [
        ("Dense, cells", "soup:{}x8000 --edges wrap -g 256", 8000, 80000),
        ("Dense, generations", "soup:4000x4000 --edges wrap --engine dense -g {}", 1000, 10000),
        ("A soup on the plane, cells", "soup:{}x1000 -g 4000", 1000, 10000),
        ("A soup on the plane, generations", "soup:2000x2000 -g {}", 10**4, 10**5),
        ("A soup that has settled, generations", "soup:1000x1000 -g {}", 10**9, 10**10),
        ("A breeder, generations", f"{scoreboard.GOLLY}/Patterns/Life/Breeders/breeder.lif -g {{}}", 10**8, 10**9),
        ("Generations rule, cells", "soup:{}x1000 --edges wrap -r 345/2/4 -g 500", 1000, 10000),
        ("Range 5, cells", "soup:{}x1000 --edges wrap -r 5,34,45,34,58 -g 200", 1000, 10000),
    ]

    def row(name: str, job: str, *sizes: int) -> list[str]:
        small, large = (run(f"run {job.format(size)} --json") for size in sizes)
        times = f"{small.seconds:.3f} s to {large.seconds:.3f} s ({large.seconds / small.seconds:.1f}×)"
        return [name, times, f"{small.peak_bytes / MIB:.0f} to {large.peak_bytes / MIB:.0f} MiB"]

    table(["Ten times as many", "Time", "Peak"], (row(*job) for job in jobs))


def stop_delay(job: str) -> float:
    """The longest time from Ctrl-C to the end of the process, the summary included."""
    delays = []
    for wait in (0.7, 1.5, 3.0):
        with subprocess.Popen(
            [RPENTO, "run", *job.split(), "-g", "1e18", "--json"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            time.sleep(wait)
            start = time.perf_counter()
            process.send_signal(signal.SIGINT)
        delays.append(time.perf_counter() - start)
    return max(delays)


def limits() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "far.lif").write_text(
            "#Life 1.06\n" + "".join(f"{x + far} 0\n" for x in range(3) for far in (0, 10**15))
        )
        jobs = [
            ("A glider, 10^30 generations", "glider -g 1e30"),
            ("The Gosper gun, 3·10^25", "gosper-gun -g 3e25"),
            ("Two blinkers 10^15 cells apart, 10^18", f"{folder}/far.lif -g 1e18"),
            ("A 1024² soup on the plane, 10^18", "soup:1024x1024 -g 1e18"),
            ("A glider on a torus of side 10^9, 10^18", "glider -r B3/S23:T1000000000,1000000000 -g 1e18"),
            (
                "`jagged.mc`, 2^22, under `--memory 64M`",
                f"{scoreboard.GOLLY}/Patterns/HashLife/jagged.mc -g 2^22 --memory 64M",
            ),
        ]
        runs = ((name, run(f"run {job} --json")) for name, job in jobs)
        table(
            ["Run", "Time", "Peak", "Population"],
            (
                [
                    name,
                    f"{done.seconds:.3f} s",
                    f"{done.peak_bytes / MIB:.0f} MiB",
                    str(json.loads(done.output)["population"]),
                ]
                for name, done in runs
            ),
        )
    delays = (
        (engine, stop_delay(f"soup:2048x2048 -r B34/S34 --engine {engine}")) for engine in ("dense", "tiled", "hash")
    )
    table(["Engine", "From Ctrl-C to exit"], ([engine, f"{delay * 1000:.0f} ms"] for engine, delay in delays))


def start_up() -> None:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run([RPENTO, "run", "soup:25x25", "--edges", "dead"], stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    print(
        f"`rpento run` on a 25×25 board takes {1e3 * sorted(once() for _ in range(1001))[500]:.1f} ms at the median.\n"
    )


def search() -> None:
    def row(label: str, soups: int, rule: str) -> list[str]:
        program = "lifelib_census" if rule == "Life" else f"lifelib_census_{rule}"
        census = [str(scoreboard.CACHE / program), "rpento", str(soups)]
        job = f"search --soups {soups} --seed rpento --rule {rule}"
        speeds = [speed_of(f"{job} --threads {threads}", soups) for threads in (1, 2)]
        if rule == "Life" or rule in scoreboard.OTHER_CENSUSES:
            speeds.append(lambda: float(subprocess.check_output(census, stderr=subprocess.DEVNULL).split()[-2]))
        one, two, *peer = fastest(speeds, rounds=3)
        beside = [f"{peer[0]:.0f}", f"{one:.0f} ({one / peer[0]:.2f}×)"] if peer else ["", f"{one:.0f}"]
        return [f"{rule}, {soups:,}{label}", *beside, f"{two:.0f} ({two / one:.2f}× again)"]

    table(
        ["Soups a second", "The stand-in", "One thread", "Two threads"],
        [
            row("", 100_000, "Life"),
            *(row("", 20_000, rule) for rule in ["HighLife", *scoreboard.OTHER_CENSUSES]),
            row("", 100_000, "B3/S2-i34q"),
        ],
    )
    folder = scoreboard.GOLLY / "Patterns/Life/Methuselahs"
    runs = (
        (name, run(f"lifespan {folder}/{name} --json"))
        for name in ("acorn.lif", "rabbits.lif", "iwona.rle", "lidka-predecessor.rle")
    )
    table(
        ["`lifespan`", "Generations", "Time"],
        ([name, str(json.loads(done.output)["lifespan"]), f"{done.seconds:.2f} s"] for name, done in runs),
    )


def scaling() -> None:
    with tempfile.TemporaryDirectory() as folder:
        job = f"run soup:65536x65536 --edges wrap --engine dense --json -q -g 512 --checkpoint {folder}/saved"
        plain, saving = (
            1 / speed for speed in fastest([speed_of(f"{job} --checkpoint-every {gap}") for gap in (1e6, 4)], rounds=2)
        )
        saves = int(plain / 4)
        print(f"A save of a 65536² board takes {(saving - plain) / saves:.2f} s from the run.\n")

        run(f"convert soup:65536x32768 {folder}/in.pbm --edges dead", tries=1)
        jobs = [f"run {folder}/in.pbm -g 256 -o {folder}/{name}" for name in ("whole.pbm", "streamed.pbm --memory 64M")]
        whole, streamed = fastest([speed_of(job) for job in jobs], rounds=3)
        peak = run(jobs[1], tries=1).peak_bytes
        subprocess.run(["cmp", f"{folder}/whole.pbm", f"{folder}/streamed.pbm"], check=True)
        print(
            f"A 256 MiB board under `--memory 64M` takes {1 / streamed:.1f} s for 256 generations, which is "
            f"{streamed / whole:.0%} of the speed in memory, and peaks at {peak / MIB:.0f} MiB.\n"
        )

    def two_ranks() -> float:
        mpirun = "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -np 2"
        start = time.perf_counter()
        subprocess.check_output([*mpirun.split(), RPENTO, *job.split(), "--mpi", "--threads", "1"])
        return 1 / (time.perf_counter() - start)

    job = "run soup:32768x32768 --edges wrap --engine dense -g 1024 --json"
    ranks, threads = fastest([two_ranks, speed_of(f"{job} --threads 2")], rounds=3)
    print(f"Two MPI ranks of one thread reach {ranks / threads:.0%} of one process with two, at 32768².\n")


def inside_the_library(name: str) -> Callable[[], None]:
    return lambda: print(subprocess.check_output([TARGET / "rpento-bench", name], text=True))


SECTIONS: dict[str, Callable[[], None]] = {
    **{
        section.__name__: section
        for section in (dense, variations, memory, engines, tenfold, limits, start_up, search, scaling)
    },
    **{name: inside_the_library(name) for name in ("in-place", "branches", "files", "frames", "batches")},
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"no section {', '.join(unknown)}; there are {', '.join(SECTIONS)}")
    features = ["--features=rpento-cli/mpi"] if "scaling" in (sys.argv[1:] or SECTIONS) else []
    build = ["cargo", "build", "--quiet", "--release", "-p", "rpento-cli", "-p", "rpento-bench", *features]
    subprocess.run(build, cwd=HERE, check=True)
    for chosen in sys.argv[1:] or SECTIONS:
        SECTIONS[chosen]()
