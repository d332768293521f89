"""Times annotating a large binary and reading a DWARF perf.data, in turns with perf."""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

from measure import Command, markdown_table, measure, summarize

ROOT = Path(__file__).resolve().parents[1]


def compare(title: str, ours: Command, perfs: Command, rounds: int) -> list[str]:
    times: list[list[float]] = [[], []]
    for number in range(rounds):
        for side in (number % 2, 1 - number % 2):
            times[side].append(measure((ours, perfs)[side], os.environ).wall)
    ratios = [a / b for a, b in zip(*times, strict=True)]
    return [title, *map(summarize, times), summarize(ratios)]


def record(*arguments: str | Path) -> None:
    measure(("perf", "record", "-e", "cpu-clock", "-F", "999", "-N", *arguments), os.environ)


def reading(unspool: Path, rounds: int) -> list[str]:
    source = ROOT / "bench/programs/compile_me.cc"
    record("--call-graph", "dwarf", "-o", "dwarf.data", "--", "g++", "-O2", "-c", source)
    ours: Command = (unspool, "report", "dwarf.data", "-o", "-")
    # With its inlined calls, perf 6.1 takes a hundred times as long.
    perfs = ("perf", "script", "-i", "dwarf.data", "--no-inline")
    return compare("Reading a compile's DWARF stacks", ours, perfs, rounds)


def annotating(unspool: Path, rounds: int) -> list[str]:
    """The large binary is Unspool itself, at work on the other recording."""
    target = Path(shutil.copy(unspool, "large")).resolve()
    record("-g", "-o", "large.data", "--", target, "report", "dwarf.data", "-o", "out.html")
    report = measure((unspool, "report", "large.data", "--json"), os.environ).stdout
    rows = map(json.loads, report.splitlines())
    name = next(
        r["name"] for r in rows if r["object"] == "large" and r["name"].startswith("unspool")
    )
    # perf's figure is for its hottest function, as it would not know the name of an inlined one.
    perfs = ("sh", "-c", "perf annotate --stdio -i large.data -d large | head -n 40")
    title = f"Annotating a function of a {target.stat().st_size / 1e6:.0f} MB binary"
    return compare(title, (unspool, "annotate", "large.data", name), perfs, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    unspool = arguments.binary.resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ |= {"DEBUGINFOD_URLS": "", "HOME": folder}
        rows = [reading(unspool, arguments.rounds), annotating(unspool, arguments.rounds)]
    print(markdown_table([["Seconds", "Unspool", "perf", "Ratio"], *rows]))


if __name__ == "__main__":
    main()
