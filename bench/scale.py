"""Prints how Unspool's own cost grows with the job, and what its busiest events cost a target."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from measure import Command, markdown_table, measure, summarize
from profilers import ENVIRONMENT, Unspool

ROOT = Path(__file__).resolve().parents[1]

Row = list[str]
Benchmark = Callable[[Path, int], Iterator[Row]]  # It takes the binary and a number of rounds.
Job = tuple[int, Command]  # A rate, and what to run.


def build(name: str) -> str:
    source = ROOT / f"bench/programs/{name}.c"
    subprocess.run(["gcc", "-O2", "-I", ROOT / "tests/programs", source, "-o", name], check=True)
    return f"./{name}"


def growth(binary: Path, rounds: int) -> Iterator[Row]:
    wander = build("wander")

    def processes(count: int) -> Command:
        return ["sh", "-c", f"for i in $(seq {count}); do {wander} 2 100; done"]

    jobs: dict[str, tuple[Job, Job]] = {
        "Duration: 1 s, 10 s": ((999, [wander, "1000", "100"]), (999, [wander, "10000", "100"])),
        "Rate: 999, 9,990 Hz": ((999, [wander, "1000", "100"]), (9990, [wander, "1000", "100"])),
        "Processes: 100, 1,000": ((999, processes(100)), (999, processes(1000))),
        "Stacks: 1,000, 10,000": (
            (9990, [wander, "3000", "1000"]),
            (9990, [wander, "3000", "10000"]),
        ),
    }
    yield ["Ten times the", "Our CPU, ms", "Ratio", "Memory, MB", "Ratio", "Whole stacks"]
    for title, pair in jobs.items():
        runs = [
            [Unspool(binary).run(*job, watch_memory=True) for job in pair] for _ in range(rounds)
        ]
        small, large = zip(*runs, strict=True)
        yield [
            title,
            summarize([run.cpu * 1e3 for run in large]),
            summarize([b.cpu / a.cpu for a, b in zip(small, large, strict=True)]),
            summarize([run.memory / 1e6 for run in large]),
            summarize([b.memory / a.memory for a, b in zip(small, large, strict=True)]),
            f"{sum(run.whole for run in large) / sum(run.stacks for run in large):.1%}",
        ]


def replay(binary: Path, rounds: int) -> Iterator[Row]:
    subprocess.run(["cmake", "--build", binary.parent, "-t", "replay", "--", "--quiet"], check=True)
    compiler = subprocess.check_output(["g++", "-print-prog-name=cc1plus"], text=True).strip()
    subprocess.run(["g++", "-E", ROOT / "bench/programs/compile_me.cc", "-o", "a.ii"], check=True)
    yield ["Replay of", "Samples", "Distinct stacks", "Samples a second on one core"]
    targets = {
        "A compiler": [
            compiler,
            "-quiet",
            "-O3",
            "-fsanitize=address",
            "-fpreprocessed",
            "a.ii",
            "-o",
            "/dev/null",
        ],
        "A steady program": [build("wander"), "5000", "100"],
    }
    for title, command in targets.items():
        runs = []
        for _ in range(rounds):
            with subprocess.Popen(command) as target:
                output = measure([binary.parent / "bench/replay", str(target.pid)], ENVIRONMENT)
                target.kill()
            runs.append(list(map(int, output.stdout.split())))
        rates, samples, stacks = map(summarize, zip(*runs, strict=True))
        yield [title, samples, stacks, rates]


def events(binary: Path, rounds: int) -> Iterator[Row]:
    busy = build("busy")
    yield ["Event", "A malloc and free, µs", "Added, µs", "Lost"]
    for event in ["alloc -e leaks", "alloc --no-preload", "leaks --no-preload"]:
        command: Command = [busy, "allocate", "100000" if "--no" in event else "100000000"]
        record: Command = [binary, "record", "-e", *event.split(), "-o", "o.folded"]
        record = [*record, "--stats", "stats.json"]
        plain, added, lost = [], [], 0
        for _ in range(rounds):
            plain.append(float(measure(command, ENVIRONMENT).stdout) / 1e3)
            traced = measure([*record, "--", *command], ENVIRONMENT)
            added.append(float(traced.stdout) / 1e3 - plain[-1])
            lost += json.loads(Path("stats.json").read_text())["lost"]
        yield [event, summarize(plain), summarize(added), str(lost)]


def inspect(binary: Path, rounds: int) -> Iterator[Row]:
    library = next(Path("/usr/lib").glob("*/libLLVM.so.19*"))
    ours: Command = [binary, "inspect", library]
    peer: Command = ["sh", "-c", f"exec readelf --debug-dump=frames-interp {library} > /dev/null"]
    env = ENVIRONMENT | {"XDG_CACHE_HOME": "/nonexistent"}
    times = [[measure(command, env).wall * 1e3 for command in (ours, peer)] for _ in range(rounds)]
    yield ["Measure", "Unspool", "readelf", "Ratio"]
    ratios = [a / b for a, b in times]
    yield ["libLLVM's table, ms", *map(summarize, zip(*times, strict=True)), summarize(ratios)]


BENCHMARKS = {"scale": growth, "replay": replay, "events": events, "inspect": inspect}


def print_tables(
    parser: argparse.ArgumentParser, chosen: Callable[[argparse.Namespace], Iterable[Benchmark]]
) -> None:
    """Adds the usual options to `parser`, and runs the chosen benchmarks in an empty folder."""
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for benchmark in chosen(arguments):
            print(markdown_table(list(benchmark(binary, arguments.rounds))), end="\n\n")


def print_parts(description: str | None, parts: dict[str, Benchmark]) -> None:
    """Runs every part of a benchmark, or the one that --only names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", choices=parts)
    print_tables(parser, lambda given: [parts[given.only]] if given.only else parts.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=BENCHMARKS)
    print_tables(parser, lambda arguments: [BENCHMARKS[arguments.name]])


if __name__ == "__main__":
    main()
