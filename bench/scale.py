"""Prints how Unspool's own cost grows with the job, and what its busiest events cost a target."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from java_programs import CACHE
from measure import Command, markdown_table, measure, summarize
from profilers import ENVIRONMENT, Run, Unspool

ROOT = Path(__file__).resolve().parents[1]

Row = list[str]
Benchmark = Callable[[Path, int], Iterator[Row]]  # It takes the binary and a number of rounds.


@dataclass
class Job:
    rate: int
    command: Command
    options: Sequence[str] = ()

    def run(self, binary: Path) -> Run:
        return Unspool(binary, self.options).run(self.rate, self.command, watch_memory=True)


def compile_c(source: Path, *flags: str) -> str:
    command: Command = ["gcc", "-O2", "-I", ROOT / "tests/programs", source, *flags]
    subprocess.run([*command, "-o", source.stem], check=True)
    return f"./{source.stem}"


def build(name: str) -> str:
    return compile_c(ROOT / f"bench/programs/{name}.c")


def compile_with_context(source: Path, *flags: str) -> str:
    return compile_c(source, "-rdynamic", *flags)


def growth(binary: Path, rounds: int) -> Iterator[Row]:
    wander, busy = build("wander"), build("busy")
    spans = compile_with_context(ROOT / "tests/programs/spans.c")
    java = CACHE / "runtimes/openjdk-21/bin/java"
    subprocess.run([f"{java}c", "-d", ".", ROOT / "bench/programs/Wander.java"], check=True)
    wakers = ["-e", "off-cpu", "--wakers"]
    # Each makes its job at the size that it is given.
    jobs: dict[str, Callable[[int], Job]] = {
        "duration: 30 s": lambda n: Job(999, [wander, str(3000 * n), "100"]),
        "rate: 9,990 Hz": lambda n: Job(999 * n, [wander, "3000", "100"]),
        "processes: 10,000": lambda n: Job(
            999, ["sh", "-c", f"for i in $(seq {1000 * n}); do {wander} 1 100; done"]
        ),
        "distinct stacks: 100,000": lambda n: Job(19980, [wander, "10000", str(10_000 * n)]),
        "requests with their own labels: 10,000": lambda n: Job(
            999, [spans, "many", str(2000 * n)]
        ),
        "waits with wakers: 5 million": lambda n: Job(
            999, ["taskset", "-c", "0", busy, "switch", str(500_000 * n)], wakers
        ),
        "distinct stacks in a JVM: 100,000": lambda n: Job(
            4999, [java, "Wander", "10000", str(10_000 * n)]
        ),
    }
    yield ["Ten times the", "Our CPU, ms", "Ratio", "Memory, MB", "Ratio", "Whole stacks"]
    for title, job_of_size in jobs.items():
        runs = [[job_of_size(size).run(binary) for size in (1, 10)] for _ in range(rounds)]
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
