"""Prints what labels add to a sample's pause, and what the flight recorder costs."""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from live import anonymous_megabytes
from measure import Command, Usage, measure, summarize
from profilers import ENVIRONMENT
from scale import ROOT, Row, build, compile_with_context, print_parts

TESTS = ROOT / "tests/programs"
PROGRAMS = ROOT / "bench/programs"


def in_turns(first: Command, second: Command, rounds: int) -> list[tuple[Usage, Usage]]:
    pairs = []
    for turn in range(rounds):
        order = (first, second) if turn % 2 == 0 else (second, first)
        one, other = (measure(command, ENVIRONMENT) for command in order)
        pairs.append((one, other) if turn % 2 == 0 else (other, one))
    return pairs


def compared(title: str, pairs: list[tuple[float, float]]) -> Row:
    ratios = [second / first for first, second in pairs]
    return [title, *map(summarize, (*zip(*pairs, strict=True), ratios))]


def pause(binary: Path, rounds: int) -> Iterator[Row]:
    subprocess.run(["go", "build", "-o", "stall_go", PROGRAMS / "stall.go"], check=True)
    programs = {
        "Go, three labels": "./stall_go",
        "C, a span and three attributes": compile_with_context(PROGRAMS / "stall.c", "-DIN_SPAN"),
    }
    record: Command = [binary, "record", "-F", "4999"]
    yield ["Pause per sample, 40 frames", "--runtimes none, µs", "With labels, µs", "Ratio"]
    for title, program in programs.items():
        bare: Command = [*record, "--runtimes", "none", "-o", "bare.pb.gz", "--", program]
        runs = in_turns(bare, [*record, "-o", "labelled.pb.gz", "--", program], rounds)
        if "Labels" not in measure([binary, "report", "labelled.pb.gz"], ENVIRONMENT).stdout:
            raise SystemExit(f"{program} had no labels")
        yield compared(title, [(int(a.stdout) / 1e3, int(b.stdout) / 1e3) for a, b in runs])


def cpu(binary: Path, rounds: int) -> Iterator[Row]:
    """The recorder writes one dump, at the end."""
    programs: dict[str, Command] = {
        "A span for each request": [compile_with_context(TESTS / "spans.c"), "many", "20000"],
        "10,000 distinct stacks": [build("wander"), "20000", "10000"],
    }
    yield ["Our CPU time for 20 s at 999 Hz", "record, s", "With --keep 5s, s", "Ratio"]
    for title, program in programs.items():
        plain: Command = [binary, "record", "-o", "out.pb.gz"]
        runs = in_turns([*plain, "--", *program], [*plain, "--keep", "5s", "--", *program], rounds)
        yield compared(title, [(a.cpu, b.cpu) for a, b in runs])


def memory(binary: Path, _rounds: int) -> Iterator[Row]:
    """Time runs twenty times too fast: two CPUs give an hour of samples at 999 Hz in three minutes,
    and half a second of history is what ten seconds would be."""
    seconds = 180
    spans, wander = compile_with_context(TESTS / "spans.c"), build("wander")
    work = f"{spans} many {seconds}000 & {wander} {seconds}000 1000000; wait"
    flags = ["-e", "wall", "-F", "9999", "--keep", "500ms", "--when", "crash"]
    yield ["Simulated minutes", "Anonymous memory, MB"]
    command: Command = [binary, "record", *flags, "--", "sh", "-c", work]
    with subprocess.Popen(command, env=ENVIRONMENT) as recorder:
        for minutes in range(10, 61, 10):
            readings = []
            for _ in range(seconds // 6 - 1):
                time.sleep(1)
                readings.append(anonymous_megabytes(recorder.pid))
            yield [f"up to {minutes}", summarize(readings)]


def main() -> None:
    print_parts(__doc__, {"pause": pause, "cpu": cpu, "memory": memory})


if __name__ == "__main__":
    main()
