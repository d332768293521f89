"""Compares Unspool with async-profiler on javac and on a server: their answers, and their cost."""

import argparse
import json
import math
import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from java_programs import CACHE, ROOT, Javac, Outcome, Server, async_profiler
from measure import Command, markdown_table, summarize
from profilers import count_folded

ROOTS = {"com.sun.tools.javac.Main.main", "java.lang.Thread.run"}
Stacks = Counter[tuple[str, ...]]  # Of Java methods alone, root first.


def java_method(frame: str) -> str | None:
    """Both tools mark compiled frames. Lambdas' classes are left out: their names differ."""
    name = re.sub(r"_\[.\]$", "", frame).replace("/", ".")
    is_java = re.fullmatch(r"(com|org|java|javax|jdk|sun|Shop)[\w.$]*\.[\w$<>]+", name)
    return name if is_java and "$$Lambda" not in name else None


def read_stacks(path: str) -> Stacks:
    """Only whole stacks count, since each tool's broken ones lack their callers."""
    stacks: Stacks = Counter()
    for line in Path(path).read_text().splitlines():
        frames, _, weight = line.rpartition(" ")
        methods = tuple(filter(None, map(java_method, frames.split(";"))))
        # async-profiler writes its profile as the JVM exits, and does not sample itself.
        if methods and methods[0] in ROOTS and "java.lang.Shutdown.exit" not in methods:
            stacks[methods] += int(weight)
    return stacks


def quality() -> Counter[str]:
    text = Path("ours.folded").read_text()
    whole, stacks = count_folded(text)
    unnamed = sum(int(line.split()[-1]) for line in text.splitlines() if "[unknown]_[j]" in line)
    lost = json.loads(Path("stats.json").read_text())["lost"]
    return Counter(whole=whole, stacks=stacks + lost, unnamed=unnamed)


def compare(
    ours: Stacks, theirs: Stacks, counted: Callable[[tuple[str, ...]], Iterable[str]]
) -> str:
    def counts(stacks: Stacks) -> Counter[str]:
        found: Counter[str] = Counter()
        for stack, samples in stacks.items():
            found.update(dict.fromkeys(counted(stack), samples))
        return found

    rows = [["Method", "Unspool", "async-profiler", "Difference, in standard errors"]]
    our_counts, their_counts = counts(ours), counts(theirs)
    for name, both in (our_counts + their_counts).most_common(20):
        a, b = our_counts[name] / ours.total(), their_counts[name] / theirs.total()
        pooled = both / (ours.total() + theirs.total())
        error = math.sqrt(pooled * (1 - pooled) * (1 / ours.total() + 1 / theirs.total())) or 1
        short = ".".join(name.split(".")[-2:])
        rows.append([f"`{short}`", f"{a:.1%}", f"{b:.1%}", f"{(a - b) / error:+.1f}"])
    return markdown_table([*rows, ["Samples", f"{ours.total():,}", f"{theirs.total():,}", ""]])


def measure_program(program: Javac | Server, arguments: argparse.Namespace) -> None:
    files = ["-o", "ours.folded", "--stats", "stats.json"]
    record: Command = [arguments.binary, "record", "-F", str(arguments.rate), *files, "--"]
    interval = 10**9 // arguments.rate
    settings = f"start,interval={interval},collapsed,file=theirs.folded,quiet"
    agent = f"-agentpath:{async_profiler()}={settings}"
    tools: dict[str, tuple[Command, list[str]]] = {
        "none": ([], []),
        "Unspool": (record, []),
        "async-profiler": ([], [agent]),
    }
    outcomes: dict[str, list[Outcome]] = {name: [] for name in tools}
    apart: dict[str, Stacks] = {"ours": Counter(), "theirs": Counter()}
    counts: Counter[str] = Counter()
    for index in range(arguments.rounds):
        for name in list(tools)[:: -1 if index % 2 else 1]:
            wrapper, options = tools[name]
            outcomes[name].append(program.run(wrapper, options + arguments.option))
        for name in apart:
            apart[name] += read_stacks(f"{name}.folded")
        counts += quality()
    # The JIT decides otherwise in each run, so only a run under both leaves just sampling noise.
    program.run(record, [agent, *arguments.option])
    ours, theirs = map(read_stacks, ("ours.folded", "theirs.folded"))

    print(f"### {program.name}\n")
    whole, unnamed = (counts[key] / counts["stacks"] for key in ("whole", "unnamed"))
    print(f"Of {counts['stacks']:,} stacks, {whole:.2%} are whole. {unnamed:.2%} lack a name.\n")
    print(f"Total shares, in one run under both:\n\n{compare(ours, theirs, set)}\n")
    ours, theirs = apart.values()
    print(f"Total shares, in runs apart:\n\n{compare(ours, theirs, set)}\n")
    print(f"Self shares, in runs apart:\n\n{compare(ours, theirs, lambda stack: stack[-1:])}\n")
    rows = [["Profiler", "Time, over that with none", "The JVM's CPU time, over that with none"]]
    for name in list(tools)[1:]:
        pairs = list(zip(outcomes[name], outcomes["none"], strict=True))
        times = [a.seconds / b.seconds for a, b in pairs]
        rows.append([name, summarize(times), summarize([a.jvm_cpu / b.jvm_cpu for a, b in pairs])])
    print(markdown_table(rows), end="\n\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run java", description=__doc__)
    parser.add_argument("--only", choices=["javac", "server"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--rate", type=int, default=999, help="samples a second")
    parser.add_argument("--java", default="21", help="the version of the JDK")
    parser.add_argument("--option", action="append", default=[], help="for every JVM")
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    arguments.binary = arguments.binary.resolve()
    os.environ["DEBUGINFOD_URLS"] = ""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        home = CACHE / f"runtimes/openjdk-{arguments.java}"
        if arguments.only != "server":
            measure_program(Javac(home), arguments)
        if arguments.only != "javac":
            measure_program(Server(home), arguments)


if __name__ == "__main__":
    main()
