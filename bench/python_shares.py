"""Compares Unspool with py-spy on a Python program: where each says the time goes, and its cost."""

import argparse
import json
import math
import os
import re
import tempfile
from collections import Counter
from pathlib import Path

from measure import Command, markdown_table, measure, summarize

ROOT = Path(__file__).resolve().parents[1]
WORKLOAD: Command = ["/usr/bin/python3", ROOT / "bench/programs/reformat.py"]
OUTPUT = "out.speedscope.json"


Stacks = Counter[tuple[str, ...]]


def read_stacks() -> Stacks:
    """Names are cut to their last part, since py-spy's are not qualified."""
    document = json.loads(Path(OUTPUT).read_text())
    names = [frame["name"].rpartition(".")[2] for frame in document["shared"]["frames"]]
    stacks: Stacks = Counter()
    for profile in document["profiles"]:
        one_sample = min(profile["weights"])
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True):
            stacks[tuple(names[frame] for frame in stack)] += round(weight / one_sample)
    return stacks


def by_innermost(stacks: Stacks, functions: set[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for stack, samples in stacks.items():
        if name := next((name for name in reversed(stack) if name in functions), None):
            counts[name] += samples
    return counts


def shares(ours: Counter[str], theirs: Counter[str]) -> str:
    rows = [["Function", "Unspool", "py-spy", "Difference, in standard errors"]]
    for name, both in (ours + theirs).most_common(10):
        a, b = ours[name] / ours.total(), theirs[name] / theirs.total()
        pooled = both / (ours.total() + theirs.total())
        error = math.sqrt(pooled * (1 - pooled) * (1 / ours.total() + 1 / theirs.total()))
        rows.append([f"`{name}`", f"{a:.1%}", f"{b:.1%}", f"{(a - b) / error:+.1f}"])
    return markdown_table([*rows, ["Samples", f"{ours.total():,}", f"{theirs.total():,}", ""]])


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run python", description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--rate", default="499", help="samples a second")
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    spy: Command = ["py-spy", "record", "-r", arguments.rate, "-f", "speedscope", "-o", OUTPUT]
    tools: dict[str, Command] = {
        "none": [],
        "Unspool": [arguments.binary.resolve(), "record", "-F", arguments.rate, "-o", OUTPUT, "--"],
        "py-spy": [*spy, "--"],
        "py-spy --nonblocking": [*spy, "--nonblocking", "--"],
    }
    stacks: dict[str, Stacks] = {name: Counter() for name in tools}
    seconds: dict[str, list[float]] = {name: [] for name in tools}
    cpu: dict[str, list[float]] = {name: [] for name in tools}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for index in range(arguments.rounds):
            for name in list(tools)[:: -1 if index % 2 else 1]:
                usage = measure([*tools[name], *WORKLOAD], os.environ | {"DEBUGINFOD_URLS": ""})
                seconds[name] += map(float, re.findall(r"seconds: (.*)", usage.stdout))
                cpu[name].append(usage.cpu)
                if tools[name]:
                    stacks[name] += read_stacks()

    # py-spy has Python frames alone, so its names tell those from our native ones.
    functions = {name for stack in stacks["py-spy"] for name in stack}
    print(
        shares(*(by_innermost(stacks[tool], functions) for tool in ("Unspool", "py-spy"))),
        end="\n\n",
    )
    rows = [["Profiler", "Program's time, over that with none", "Profiler's own CPU, s"]]
    for name in filter(tools.get, tools):
        ratios = [a / b for a, b in zip(seconds[name], seconds["none"], strict=True)]
        rows.append([name, summarize(ratios), summarize(cpu[name])])
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
