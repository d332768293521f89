"""Prints what recording costs with Unspool and with perf, measured in alternating runs."""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Command, markdown_table, summarize
from profilers import Perf, Profiler, Run, Unspool

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "bench/programs"
COMPILE: Command = ["g++", "-O2", "-c", PROGRAMS / "compile_me.cc"]
HEADING = ["Measure", "Unspool", "Peer", "Peer's figure", "Ratio", "Whole stacks: ours, peer's"]
BARE_TIMER = Perf("bare timer", None)
PERF = Perf("perf", "dwarf")

Row = list[str]
Figure = Callable[[Run], float]


class Bench:
    def __init__(self, ours: Profiler, rounds: int) -> None:
        self.ours = ours
        self.rounds = rounds
        self.runs: dict[Profiler, list[Run]] = {}

    def alternate(
        self, peers: list[Profiler], rate: int, command: Command, *, watch_memory: bool = False
    ) -> None:
        order = [self.ours, *peers]
        self.runs = {profiler: [] for profiler in order}
        for _ in range(self.rounds):
            for profiler in order:
                self.runs[profiler].append(profiler.run(rate, command, watch_memory=watch_memory))
            order.reverse()

    def row(self, title: str, peer: Profiler, figure: Figure) -> Row:
        """Each ratio is taken within a round, which cancels the machine's drift."""
        ours, theirs = ([figure(run) for run in self.runs[p]] for p in (self.ours, peer))
        ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
        whole = f"{self.share_whole(self.ours)}, {self.share_whole(peer)}"
        return [title, summarize(ours), peer.name, summarize(theirs), summarize(ratios), whole]

    def share_whole(self, profiler: Profiler) -> str:
        stacks = sum(run.stacks for run in self.runs[profiler])
        whole = sum(run.whole for run in self.runs[profiler])
        return f"{whole / stacks:.1%}" if stacks >= 100 else "-"


def build_stall() -> None:
    build: Command = ["gcc", "-O2", "-I", ROOT / "tests/programs", PROGRAMS / "stall.c"]
    subprocess.run([*build, "-o", "stall"], check=True)


def pause(bench: Bench) -> Iterator[Row]:
    build_stall()
    bench.alternate([BARE_TIMER, PERF], 4999, ["./stall"])
    for peer in (BARE_TIMER, PERF):
        yield bench.row("Pause per sample, µs", peer, lambda run: int(run.recording.stdout) / 1e3)


def compile_cost(bench: Bench) -> Iterator[Row]:
    bench.alternate([PERF], 999, COMPILE)
    yield bench.row("Compile: profiler's CPU, s", PERF, lambda run: run.cpu)
    yield bench.row("Compile: on disk, kB", PERF, lambda run: run.disk_bytes / 1e3)


def memory(bench: Bench) -> Iterator[Row]:
    bench.alternate([PERF], 999, COMPILE, watch_memory=True)
    yield bench.row("Compile: peak memory, MB", PERF, lambda run: run.memory / 1e6)


def start_up(bench: Bench) -> Iterator[Row]:
    bench.alternate([PERF], 999, ["true"])
    yield bench.row("record -- true, ms", PERF, lambda run: run.recording.wall * 1e3)


BENCHMARKS = {"pause": pause, "compile": compile_cost, "memory": memory, "start": start_up}


def describe_machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    perf = subprocess.getoutput("perf --version")
    cpu = models[0] if models else platform.machine()
    return f"{os.cpu_count()} CPUs ({cpu}), Linux {platform.release()}, {perf}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run record", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; default: all")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if os.geteuid() != 0:
        parser.error("run it as root, so that both profilers can use the kernel fully")

    bench = Bench(Unspool(arguments.binary.resolve()), arguments.rounds)
    rows = [HEADING]
    machine = describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in arguments.names or BENCHMARKS:
            print(f"Measuring {name}", file=sys.stderr)
            rows += BENCHMARKS[name](bench)
    print(f"{machine}. Median (least-greatest) of {bench.rounds} rounds.\n")
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
