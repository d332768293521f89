"""Prints what each profiler costs when attached to a running process, in alternating runs."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from compare import BARE_TIMER, PERF, PROGRAMS, ROOT, build_stall, describe_machine
from measure import Command, markdown_table, measure, summarize
from profilers import ENVIRONMENT, Perf, Run, count_folded

RATE = 997  # The most that lightswitch allows.
SECONDS = 4
# The two crates need tracefs, which nothing else should see mounted.
MOUNT_TRACEFS = """cd /sys/kernel; mount -t tmpfs - debug; mkdir debug/tracing
    mount -t tracefs - tracing; mount -t tracefs - debug/tracing; cd "$OLDPWD"; exec "$@" """
WITH_TRACEFS = ["unshare", "--mount", "sh", "-ec", MOUNT_TRACEFS, "-"]

Attach = Callable[[int, bool], Run]  # Given a pid, and whether to watch memory.


def attach_perf(perf: Perf, pid: int, watch_memory: bool) -> Run:
    target = f"-F {RATE} -p {pid} -- sleep {SECONDS}".split()
    return perf.record(target, watch_memory=watch_memory)


def attach_for_pprof(reader: Path, tool: Command, options: str, pid: int, watch: bool) -> Run:
    shutil.rmtree("cache", ignore_errors=True)
    Path("cache").mkdir()
    Path("out.pb.gz").unlink(missing_ok=True)
    env = ENVIRONMENT | {"XDG_CACHE_HOME": str(Path("cache").resolve())}
    usage = measure([*tool, *options.format(pid=pid).split()], env, watch_memory=watch)
    folded = measure([reader, "report", "out.pb.gz", "-o", "-"], ENVIRONMENT).stdout
    size = Path("out.pb.gz").stat().st_size
    return Run(usage, usage.cpu, usage.memory, size, *count_folded(folded))


def profilers(binary: Path) -> dict[str, Attach]:
    options = f"record -F {RATE} -p {{pid}} -d {SECONDS}s -o out.pb.gz"
    found: dict[str, Attach] = {
        "Unspool": partial(attach_for_pprof, binary, [binary], options),
        "bare timer": partial(attach_perf, BARE_TIMER),
        "perf": partial(attach_perf, PERF),
    }
    crates = {
        "probee": f"--dwarf -f {RATE} -p {{pid}} -t {SECONDS}000 -o out.pb.gz",
        "lightswitch": f"--sample-freq {RATE} --pids {{pid}} -D {SECONDS} --cache-dir-base cache"
        " --profile-format pprof --profile-name out.pb.gz",
    }
    for program, options in crates.items():
        if shutil.which(program):
            found[program] = partial(attach_for_pprof, binary, [*WITH_TRACEFS, program], options)
    return found


@contextmanager
def running(command: Command) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            time.sleep(0.1)
            yield process
            if process.poll() is not None:
                raise SystemExit(f"{command} ended before its profiler did")
        finally:
            process.kill()


def measure_once(attach: Attach, compiler: Command, watch_memory: bool) -> dict[str, float]:
    with running(compiler) as target:
        run = attach(target.pid, watch_memory)
    if watch_memory:
        return {"Peak memory, MB": run.memory / 1e6}
    with running(["./stall", "2500"]) as target:
        shallow = attach(target.pid, False)
        assert target.stdout
        pause = int(target.stdout.readline())
    # Some tools drop what they can't walk, so shares are of the samples that were due.
    return {
        "Pause per sample, µs": pause / 1e3,
        "... whole stacks, %": 100 * shallow.whole / (RATE * SECONDS),
        "Compiler: whole stacks, %": 100 * run.whole / (RATE * SECONDS),
        "... profiler's CPU, s": run.cpu,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run peers", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    tools = profilers(arguments.binary.resolve())
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        build_stall()
        subprocess.run(["g++", "-E", PROGRAMS / "compile_me.cc", "-o", "source.ii"], check=True)
        # Not all follow children, so this is the compiler proper, with flags that keep it busy.
        cc1plus = subprocess.getoutput("g++ -print-prog-name=cc1plus")
        compiler = [cc1plus, "-quiet", "-O3", "-g", "-fsanitize=address,undefined", "source.ii"]
        order = list(tools)
        for watch_memory in [False] * max(arguments.rounds, 1) + [True]:
            for name in order:
                for title, value in measure_once(tools[name], compiler, watch_memory).items():
                    figures[title][name].append(value)
            order.reverse()
    print(f"{describe_machine()}. Median (least-greatest) of {arguments.rounds} rounds.\n")
    rows = [[title, *(summarize(row[name]) for name in tools)] for title, row in figures.items()]
    print(markdown_table([["Measure", *tools], *rows]))


if __name__ == "__main__":
    main()
