"""Prints what tracing costs with Unspool and with bpftrace, measured in alternating runs."""

import argparse
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import Command, Usage, markdown_table, measure, summarize

ROOT = Path(__file__).resolve().parents[1]
CALLS = 300_000
PROBE = "uprobe:./traced:submit"


@dataclass
class Job:
    """One question, as each tool asks it."""

    ours: list[str]
    theirs: str
    function: str = "submit"


VALUES = Job(
    [f"{PROBE} {{ id, venue, quantity }}"],
    f'{PROBE} {{ printf("submit(%d, %s, %d)\\n", arg0, str(arg1), arg2); }}',
)
# The kernel's cost depends on the probed instruction, so these functions differ in how they begin
# and in whether their callers are known.
SHAPES = {
    "submit": "a leaf that is called directly",
    "book": "a function that begins with a push, and is called directly",
    "cancel": "the same, called through a pointer",
}


def count_by_key(function: str) -> Job:
    probe = f"uprobe:./traced:{function}"
    return Job(["--by", "quantity", probe], f"{probe} {{ @[arg2] = count(); }}", function)


def rejected(function: str) -> Job:
    probe = f"uprobe:./traced:{function}"
    theirs = f'{probe} /(int64)arg2 < 0/ {{ printf("%d\\n", arg0); }}'
    return Job([f"{probe} {{ id }} if quantity < 0"], theirs, function)


def histogram(function: str) -> Job:
    return Job(
        ["--hist", f"uprobe:./traced:{function}"],
        f"uprobe:./traced:{function} {{ @start[tid] = nsecs; }} uretprobe:./traced:{function}"
        " { @ = hist(nsecs - @start[tid]); delete(@start[tid]); }",
        function,
    )


def call_microseconds(usage: Usage) -> float:
    return int(re.findall(r"^(\d+) ns$", usage.stdout, re.MULTILINE)[0]) / 1e3


def printed_percent(_usage: Usage) -> float:
    return 100 * Path("out").read_text().count("north") / CALLS


class Bench:
    def __init__(self, binary: Path, rounds: int) -> None:
        self.binary = binary
        self.rounds = rounds
        self.rows = [["Measure", "Unspool", "bpftrace", "Ratio"]]

    def compare(
        self,
        job: Job,
        calls: int,
        figures: dict[str, Callable[[Usage], float]],
        *,
        watch_memory: bool = False,
    ) -> None:
        target = ["./traced", str(calls), job.function]
        commands: list[Command] = [
            [self.binary, "trace", "-o", "out", *job.ours, "--", *target],
            ["bpftrace", "-o", "out", "-e", job.theirs, "-c", " ".join(target)],
        ]
        values: dict[str, tuple[list[float], list[float]]] = {title: ([], []) for title in figures}
        for number in range(self.rounds):
            for tool in (0, 1) if number % 2 == 0 else (1, 0):
                usage = measure(commands[tool], os.environ, watch_memory=watch_memory)
                for title, figure in figures.items():
                    values[title][tool].append(figure(usage))
        for title, (ours, theirs) in values.items():
            ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
            self.rows.append([title, summarize(ours), summarize(theirs), summarize(ratios)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    bench = Bench(arguments.binary.resolve(), max(arguments.rounds, 1))
    peer = subprocess.getoutput("bpftrace --version")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        build: Command = ["gcc", "-O2", "-g", "-I", ROOT / "tests/programs", "-o", "traced"]
        subprocess.run([*build, ROOT / "bench/programs/traced.c"], check=True)
        bench.compare(VALUES, 1, {"Start to exit, ms": lambda usage: usage.wall * 1e3})
        memory = {"Peak memory, MB": lambda usage: usage.memory / 1e6}
        bench.compare(VALUES, CALLS, memory, watch_memory=True)
        printing = {
            "A hit that prints three values, µs": call_microseconds,
            "... the tracer's own CPU, µs": lambda usage: usage.cpu * 1e6 / CALLS,
            "... lines printed, %": printed_percent,
        }
        bench.compare(VALUES, CALLS, printing)
        questions = {"Rejected": rejected, "Counted by a key": count_by_key, "Timed": histogram}
        for question, job in questions.items():
            for function, shape in SHAPES.items():
                bench.compare(job(function), CALLS, {f"{question}: {shape}, µs": call_microseconds})
    print(f"{peer}. Median (least-greatest) of {bench.rounds} rounds.\n")
    print(markdown_table(bench.rows))


if __name__ == "__main__":
    main()
