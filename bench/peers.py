"""Prints what each profiler costs, and how many of its stacks are whole, in alternating runs."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from compare import BARE_TIMER, PROGRAMS, ROOT, build_stall, describe_machine
from measure import (
    Command,
    cpu_of,
    free_port,
    markdown_table,
    measure,
    memory_of,
    spawned,
    summarize,
)
from profilers import ENVIRONMENT
from rivals import (
    NO_PROFILER,
    Job,
    Rival,
    Running,
    child_of,
    installed_rivals,
    pid_namespace,
    start_perf,
    unspool_record,
)

Figures = dict[str, float]
Row = list[str]
WHOLE = "Whole stacks, %"
SERVER_TITLES = ["Redis", "Hz", "Requests a second", "Over none", "p99, ms", "Over none", WHOLE]
WARM_UP = 15  # Seconds. Both agents have then read each program, and pushed once.


@dataclass
class Scene:
    target: "subprocess.Popen[str]"
    profiler: Running

    def send_line(self) -> None:
        print(file=self.target.stdin, flush=True)

    def read_line(self) -> str:
        return next(iter(self.target.stdout or []))


def cpu_with_children(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def profiled(rival: Rival, rate: int, command: Command, figures: Figures) -> Iterator[Scene]:
    """The target must idle until the scene drives it, and end at a line of input or SIGTERM."""
    rate = rival.nearest_rates.get(rate, rate)
    with ExitStack() as stack:
        inside = stack.enter_context(pid_namespace())
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        target = stack.enter_context(spawned([*inside, *rival.wrapper(rate), *command], **pipes))
        pid = child_of(target)
        time.sleep(0.3)
        profiler = rival.start(stack, Job(rate, pid, inside))
        before = cpu_with_children(pid)
        yield Scene(target, profiler)
        due = (cpu_with_children(pid) - before) * rate
        profiler.stop()
        finish(target, pid)
        whole, stacks = profiler.count()
    # Some tools drop what they can't walk, so the samples that were due count too. Their number is
    # known to about three standard errors.
    figures[WHOLE] = 100 * whole / max(stacks, due - 3 * due**0.5, 1)


def finish(target: "subprocess.Popen[str]", pid: int) -> None:
    """Lets the target exit normally, since async-profiler writes its profile then."""
    try:
        target.communicate("\n", timeout=0.5)
    except subprocess.TimeoutExpired:
        os.kill(pid, 15)
        target.wait()


def pause_once(rival: Rival, rate: int) -> Figures:
    figures: Figures = {}
    with profiled(rival, rate, ["./stall", "wait"], figures) as scene:
        scene.send_line()
        figures["pause"] = int(scene.read_line()) / 1e3
    return figures


def serve_once(rival: Rival, rate: int) -> Figures:
    """The server, its client and the profiler share one CPU, so all that the profiler costs is lost
    to the server. On two CPUs the client is the limit, and its speed varies by a quarter."""
    port = free_port()
    server = f"redis-server --bind 127.0.0.1 --port {port} --logfile log --save".split()
    client = f"taskset -c 0 redis-benchmark -p {port} -t set -r 100000 --csv".split()
    figures: Figures = {}
    with profiled(rival, rate, [*server, ""], figures) as scene:
        # taskset can't be a wrapper: async-profiler's timer would outlive its exec, and be fatal.
        for pid in filter(None, [child_of(scene.target), scene.profiler.pid]):
            measure(["taskset", "-apc", "0", str(pid)], ENVIRONMENT)
        measure([*client, "-n", "75000"], ENVIRONMENT)
        report = measure([*client, "-n", "375000"], ENVIRONMENT).stdout
    row = next(csv.DictReader(report.splitlines()))
    return figures | {"throughput": float(row["rps"]), "p99": float(row["p99_latency_ms"])}


def agent_once(rival: Rival, seconds: int) -> Figures:
    """One CPU compiles, and the other runs Python programs of about a tenth of a second."""
    python = (
        "import json, re\nfor _ in range(1000): re.findall(r'\\d+', json.dumps(list(range(999))))"
    )
    script = """read -r _
        while [ -e go ]; do g++ -std=c++20 -O2 -S -o /dev/null "$1"; done &
        while [ -e go ]; do /usr/bin/python3 -c "$2"; done &
        wait; echo; read -r _"""
    command: Command = ["sh", "-c", script, "-", PROGRAMS / "compile_me.cc", python]
    figures: Figures = {"memory": 0}
    Path("go").touch()
    with profiled(rival, 19, command, figures) as scene:
        agent = scene.profiler.pid
        assert agent
        scene.send_line()
        time.sleep(WARM_UP)
        figures["start"] = cpu_of(agent)
        for _ in range(seconds):
            time.sleep(1)
            figures["memory"] = max(figures["memory"], memory_of(agent, "RssAnon") / 1e6)
        figures["cpu"] = 100 * (cpu_of(agent) - figures["start"]) / seconds
        Path("go").unlink()
        scene.read_line()
    return figures


class Rounds:
    """Each rival's figures, from rounds that go through them forwards and backwards by turns."""

    def __init__(
        self, rivals: dict[str, Rival], count: int, once: Callable[[Rival], Figures]
    ) -> None:
        self.runs: dict[str, list[Figures]] = defaultdict(list)
        for index in range(count):
            for name in list(rivals)[:: -1 if index % 2 else 1]:
                self.runs[name].append(once(rivals[name]))
                print(name, self.runs[name][-1], file=sys.stderr)

    def values(self, name: str, figure: str) -> list[float]:
        return [run[figure] for run in self.runs[name]]

    def text(self, name: str, figure: str) -> str:
        return summarize(self.values(name, figure))

    def ratio(self, name: str, other: str, figure: str) -> str:
        """Each ratio is taken within a round, which cancels the machine's drift."""
        pairs = zip(self.values(name, figure), self.values(other, figure), strict=True)
        return summarize([a / b for a, b in pairs])


def pause(rivals: dict[str, Rival], options: argparse.Namespace) -> Iterator[Row]:
    build_stall()
    bare = BARE_TIMER.name
    rivals = {bare: Rival(partial(start_perf, BARE_TIMER))} | rivals
    rounds = Rounds(rivals, options.rounds, partial(pause_once, rate=997))
    for runs in rounds.runs.values():
        for run, timer in zip(runs, rounds.runs[bare], strict=True):
            run["added"] = run["pause"] - timer["pause"]
    yield ["40 frames, 997 Hz", "Pause, µs", "Over the timer", "Added, over OpenTelemetry's", WHOLE]
    yield [bare, rounds.text(bare, "pause"), "", "", ""]
    for name in list(rivals)[1:]:
        added = rounds.ratio(name, "OpenTelemetry", "added") if "OpenTelemetry" in rivals else ""
        costs = rounds.text(name, "pause"), rounds.ratio(name, bare, "pause"), added
        yield [name, *costs, rounds.text(name, WHOLE)]


def serve_under(rivals: dict[str, Rival], rate: int, count: int) -> Iterator[Row]:
    rounds = Rounds({"none": NO_PROFILER} | rivals, count, partial(serve_once, rate=rate))
    for name in rounds.runs:
        row = [name, str(rate)]
        for figure in ("throughput", "p99"):
            row += [rounds.text(name, figure), rounds.ratio(name, "none", figure)]
        yield [*row, rounds.text(name, WHOLE) if name != "none" else ""]


def server(rivals: dict[str, Rival], options: argparse.Namespace) -> Iterator[Row]:
    yield SERVER_TITLES
    for rate in (19, 99, 999):
        yield from serve_under(rivals, rate, options.rounds)


def waits(_rivals: dict[str, Rival], options: argparse.Namespace) -> Iterator[Row]:
    events = ("off-cpu", "off-cpu --wakers", "contention", "critical-path")
    rivals = {event: unspool_record(options.binary, f"-e {event}") for event in events}
    for row in SERVER_TITLES, *serve_under(rivals, 999, options.rounds):
        yield row[:-1]  # No number of waits is due, so the share of whole stacks means nothing.


def agents(rivals: dict[str, Rival], options: argparse.Namespace) -> Iterator[Row]:
    names = [name for name in ("Unspool agent", "OpenTelemetry") if name in rivals]
    once = partial(agent_once, seconds=options.seconds)
    rounds = Rounds({name: rivals[name] for name in names}, options.rounds, once)
    yield ["19 Hz, beside compiles and short Python runs", *names, "Ratio"]
    titles = {
        "start": f"CPU time to start, and for the first {WARM_UP} s, s",
        "cpu": "CPU time after that, % of a core",
        "memory": "Anonymous memory and BPF maps at most, MB",
        WHOLE: WHOLE,
    }
    for figure, title in titles.items():
        ratio = rounds.ratio(names[0], names[-1], figure)
        yield [title, *(rounds.text(name, figure) for name in names), ratio]


PARTS = {"pause": pause, "agents": agents, "server": server, "waits": waits}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run peers", description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--rival", action="append", help="measure only those that are named")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=30, help="for which the agents are measured")
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    options = parser.parse_args()
    options.binary = options.binary.resolve()
    rivals = installed_rivals(options.binary)
    if unknown := set(options.rival or []) - set(rivals):
        parser.error(f"no rival {', '.join(sorted(unknown))}; there are {', '.join(rivals)}")
    rivals = {name: rivals[name] for name in options.rival or rivals}
    print(f"{describe_machine()}. Median (least-greatest) of {options.rounds} rounds.\n")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in [options.only] if options.only else PARTS:
            print(markdown_table(list(PARTS[name](rivals, options))), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
