"""Prints what it costs to learn why a program waits, and checks a critical path by experiment."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import Command, measure, summarize
from profilers import ENVIRONMENT
from scale import ROOT, Row, build, print_parts

SWITCHES = 500_000
EVENTS = ["off-cpu", "off-cpu --wakers", "contention", "critical-path"]
PROGRAMS = ROOT / "tests/programs"
# One long C++ compile is on the path, and the C compiles beside it are not.
MAKEFILE = f"""
all.a: long.o causes.o waits.o shapes.o mappings.o timing.o lifetimes.o interruptions.o jit.o
\tar rc $@ $^
long.o: {ROOT}/bench/programs/compile_me.cc
\tg++ $(LONG) -c $< -o $@
%.o: {PROGRAMS}/%.c
\tgcc $(SHORT) -c $< -o $@
"""


def record(binary: Path, *arguments: str | Path) -> Command:
    return [binary, "record", "-o", "o.folded", "--stats", "stats.json", *arguments]


def stats(name: str) -> float:
    return float(json.loads(Path("stats.json").read_text())[name])


def switches(binary: Path, rounds: int) -> Iterator[Row]:
    command: Command = ["taskset", "-c", "0", build("busy"), "switch", str(SWITCHES)]
    plain: list[float] = []
    times: dict[str, list[float]] = {event: [] for event in EVENTS}
    for _ in range(rounds):
        plain.append(float(measure(command, ENVIRONMENT).stdout) / 1e3)
        for event in EVENTS:
            traced = measure(record(binary, "-e", *event.split(), "--", *command), ENVIRONMENT)
            times[event].append(float(traced.stdout) / 1e3)
    yield ["Event", "Switches a second", "Added to each, µs", "Over what off-cpu adds"]
    added = {e: [b - a for a, b in zip(plain, times[e], strict=True)] for e in EVENTS}
    for event in EVENTS:
        ratios = [b / a for a, b in zip(added["off-cpu"], added[event], strict=True)]
        rates = [1e6 / time for time in times[event]]
        yield [event, *map(summarize, (rates, added[event], ratios))]


def losses(binary: Path, rounds: int) -> Iterator[Row]:
    """One pair on each of two CPUs leaves none free for Unspool."""
    pair = f"{build('busy')} switch {SWITCHES}"
    command: Command = ["sh", "-c", f"taskset -c 0 {pair} & taskset -c 1 {pair}; wait"]
    yield ["Event, on two CPUs", "Switches a second", "Lost"]
    for event in EVENTS:
        rates, lost = [], 0.0
        for _ in range(rounds):
            traced = measure(record(binary, "-e", *event.split(), "--", *command), ENVIRONMENT)
            rates.append(sum(1e9 / float(time) for time in traced.stdout.split()))
            lost += stats("lost")
        yield [event, summarize(rates), f"{lost:.0f}"]


def tasks(binary: Path, rounds: int) -> Iterator[Row]:
    """Start-up, the first reading and naming cancel out between a short run and a long one."""
    subprocess.run(["go", "build", "-o", "parks", PROGRAMS / "parks.go"], check=True)
    short, long = 3, 13
    yield ["Parked tasks", "Our share of a core, %"]
    crowds: dict[str, Command] = {
        "10,000 goroutines": ["./parks", "crowd", "10000", "600"],
        "1,000 asyncio tasks": ["/usr/bin/python3", PROGRAMS / "awaits.py", "crowd"],
    }
    for title, command in crowds.items():
        with subprocess.Popen(command, stdout=subprocess.PIPE) as crowd:
            assert crowd.stdout is not None
            crowd.stdout.readline()
            shares = []
            for _ in range(rounds):
                attach = ("-e", "wall", "-p", str(crowd.pid), "-d")
                runs = [
                    measure(record(binary, *attach, f"{s}s"), ENVIRONMENT) for s in (short, long)
                ]
                shares.append(100 * (runs[1].cpu - runs[0].cpu) / (long - short))
            crowd.kill()
        yield [title, summarize(shares)]


def make(binary: Path, rounds: int) -> Iterator[Row]:
    Path("Makefile").write_text(MAKEFILE)
    variants = {
        "as it is": "LONG=-O2 SHORT=-O2",
        "the C++ compile, at -O0": "LONG=-O0 SHORT=-O2",
        "the C compiles, at -O0": "LONG=-O2 SHORT=-O0",
    }
    results: dict[str, list[list[float]]] = {title: [] for title in variants}
    for _ in range(rounds):
        for title, flags in variants.items():
            script = f"TIMEFORMAT=%3R; {{ time make -sB -j2 {flags}; }} 2>&1"
            command = record(binary, "-e", "critical-path", "--", "bash", "-c", script)
            elapsed = float(measure(command, ENVIRONMENT).stdout)
            weights = [line.rpartition(" ") for line in Path("o.folded").read_text().splitlines()]
            total, cxx, c = (
                sum(int(weight) for stack, _, weight in weights if stack.startswith(root)) / 1e6
                for root in ("", "cc1plus;", "cc1;")
            )
            ratio = elapsed / results["as it is"][-1][0] if title != "as it is" else 1
            results[title].append([elapsed, ratio, 100 * (total / elapsed - 1), cxx, c])
    yield ["make -j2", "Elapsed, s", "Ratio", "Path's excess, %", "On it: C++, s", "C, s"]
    for title, runs in results.items():
        yield [title, *map(summarize, zip(*runs, strict=True))]


def main() -> None:
    print_parts(__doc__, {"switches": switches, "losses": losses, "tasks": tasks, "make": make})


if __name__ == "__main__":
    main()
