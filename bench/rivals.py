"""Starts each profiler on a waiting process, and stops it. They work in the current folder."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from java_programs import async_profiler
from measure import Command, cpu_of, free_port, measure, spawned
from profilers import ENVIRONMENT, Perf, count_folded, is_whole

ROOT = Path(__file__).resolve().parents[1]
# The other eBPF profilers need tracefs, which nothing else should see mounted.
MOUNT_TRACEFS = """mount -t tmpfs - /sys/kernel/debug; mkdir /sys/kernel/debug/tracing
    mount -t tracefs - /sys/kernel/tracing; mount -t tracefs - /sys/kernel/debug/tracing"""
# lightswitch's profile is empty without /proc/modules, which a kernel without modules lacks.
ADD_PROC_MODULES = """if [ ! -e /proc/modules ]; then
    mkdir -p proc; mount -t proc - proc; mount -t tmpfs - /proc; ln -s "$PWD"/proc/* /proc
    touch /proc/modules; fi"""
# The files that hold the entry points of processes and threads.
C_LIBRARY = {
    path.name: path
    for name in ("libc.so.6", "ld-linux*")
    for path in Path("/lib").glob(f"*/{name}")
}
KERNEL = {"vmlinux", "[kernel.kallsyms]"}


def with_mounts(*scripts: str) -> Command:
    return ["unshare", "--mount", "sh", "-ec", "\n".join([*scripts, 'exec "$@"']), "-"]


def child_of(process: "subprocess.Popen[str]") -> int:
    while not (found := Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()):
        if process.poll() is not None:
            raise SystemExit(f"{process.args!r} ended at once")
        time.sleep(0.01)
    return int(found.split()[0])


@contextmanager
def pid_namespace() -> Iterator[Command]:
    """Gives a wrapper that runs a command in a new namespace, which is all that an agent sees."""
    holder = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
    with spawned([*holder, "sh", "-c", "echo; exec sleep inf"], stdout=subprocess.PIPE) as first:
        assert first.stdout
        first.stdout.readline()
        yield ["nsenter", f"--target={child_of(first)}", "--pid", "--mount", f"--wd={Path.cwd()}"]


@dataclass
class Job:
    rate: int
    pid: int  # Of the target, as seen from outside its namespace.
    inside: Command  # Runs a command in the target's namespace.


@dataclass
class Running:
    pid: int | None  # None if the profiler has no process of its own.
    stop: Callable[[], None]
    # Once the target has ended too: the whole user stacks, and all of them.
    count: Callable[[], tuple[int, int]]


def start_tool(
    stack: ExitStack, command: Command, *, forks: bool = False
) -> tuple[int, Callable[[], None]]:
    """Returns once the tool has gone quiet, with its id and a way to stop it."""
    shutil.rmtree("cache", ignore_errors=True)
    Path("cache").mkdir()
    env = ENVIRONMENT | {"XDG_CACHE_HOME": str(Path("cache").resolve()), "no_proxy": "*"}
    with Path("tool.log").open("w") as log:
        tool = stack.enter_context(spawned(command, env=env, stdout=log, stderr=log))
    pid = child_of(tool) if forks else tool.pid

    def check(is_well: bool) -> None:
        if not is_well:
            raise SystemExit(f"{command} failed:\n{Path('tool.log').read_text()}")

    used = -1.0
    with suppress(OSError):
        while tool.poll() is None and cpu_of(pid) > used + 0.02:
            used = cpu_of(pid)
            time.sleep(0.5)
    check(tool.poll() is None)

    def stop() -> None:
        check(tool.poll() is None)
        os.kill(pid, signal.SIGINT)
        check(tool.wait(60) in (0, -signal.SIGINT))

    return pid, stop


@cache
def function_at(library: str, address: int) -> str:
    command: Command = ["addr2line", "-f", "-e", C_LIBRARY[library], hex(address)]
    return measure(command, ENVIRONMENT).stdout.split()[0]


def count_pushed(path: Path) -> tuple[int, int]:
    """Reads what the tests' Collector printed. The OpenTelemetry profiler names no native frame."""
    stacks: Counter[bool] = Counter()
    for sample in map(json.loads, path.read_text().splitlines()):
        is_own = sample["labels"].get("thread.name", "").startswith(("unspool", "ebpf-profiler"))
        names = []
        for frame in reversed(sample["frames"] or []):
            library = Path(frame["object"]).name
            if library in C_LIBRARY and not frame["names"]:
                names.append(function_at(library, frame["address"]))
            else:
                names += reversed(frame["names"] or [""])
        objects = {frame["object"] for frame in sample["frames"] or []}
        if not is_own and objects - KERNEL and sample["type"] == "samples":
            stacks[is_whole(names)] += sample["value"]
    return stacks[True], stacks.total()


def start_collector(stack: ExitStack) -> str:
    built = measure([ROOT / "scripts/setup/receivers"], os.environ).stdout.strip()
    address = f"127.0.0.1:{free_port()}"
    command = [f"{built}/receivers", "-otlp-grpc", address]
    with Path("pushed.json").open("w") as output:
        collector = stack.enter_context(spawned(command, stdout=output, stderr=subprocess.PIPE))
    next(line for line in collector.stderr or [] if line.endswith(" ready\n"))
    return address


def start_agent(binary: Path, stack: ExitStack, job: Job) -> Running:
    options = f"agent -F {job.rate} --otlp grpc://{start_collector(stack)}".split()
    # The agent samples and names itself too, so it is stripped as in the packages and the image.
    measure(["strip", "-o", "unspool", binary], ENVIRONMENT)
    pid, stop = start_tool(stack, [*job.inside, "./unspool", *options], forks=True)
    return Running(pid, stop, partial(count_pushed, Path("pushed.json")))


def start_opentelemetry(stack: ExitStack, job: Job) -> Running:
    options = f"-samples-per-second {job.rate} -collection-agent {start_collector(stack)}"
    command = [*job.inside, *with_mounts(MOUNT_TRACEFS), "ebpf-profiler", "-disable-tls"]
    pid, stop = start_tool(stack, [*command, *options.split()], forks=True)
    time.sleep(5)  # It takes up no process before its first round of housekeeping.

    def stop_after_last_push() -> None:
        time.sleep(7)  # It pushes every 5 s or so, and not as it ends.
        stop()

    return Running(pid, stop_after_last_push, partial(count_pushed, Path("pushed.json")))


def start_for_pprof(
    reader: Path, tool: Command, options: str, stack: ExitStack, job: Job
) -> Running:
    Path("out.pb.gz").unlink(missing_ok=True)
    pid, stop = start_tool(stack, [*tool, *options.format(rate=job.rate, pid=job.pid).split()])
    report: Command = [reader, "report", "out.pb.gz", "-o", "-"]
    return Running(pid, stop, lambda: count_folded(measure(report, ENVIRONMENT).stdout))


def start_perf(perf: Perf, stack: ExitStack, job: Job) -> Running:
    pid, stop = start_tool(stack, perf.command(["-F", str(job.rate), "-p", str(job.pid)]))
    return Running(pid, stop, lambda: perf.count(perf.name_stacks().stdout))


def preload_async_profiler(rate: int) -> Command:
    Path("async.folded").unlink(missing_ok=True)
    settings = f"start,event=cpu,interval={10**9 // rate},cstack=dwarf,collapsed,file=async.folded"
    return ["env", f"LD_PRELOAD={async_profiler()}", f"ASPROF_COMMAND={settings},quiet"]


def start_async_profiler(_stack: ExitStack, _job: Job) -> Running:
    return Running(None, lambda: None, lambda: count_folded(Path("async.folded").read_text()))


@dataclass
class Rival:
    start: Callable[[ExitStack, Job], Running]
    wrapper: Callable[[int], Command] = lambda _rate: []  # What the target runs under, at a rate.
    nearest_rates: dict[int, int] = field(default_factory=dict)  # For those that it refuses.


NO_PROFILER = Rival(lambda _stack, _job: Running(None, lambda: None, lambda: (0, 0)))


def unspool_record(binary: Path, flags: str = "") -> Rival:
    options = "record -F {rate} -p {pid} -o out.pb.gz " + flags
    return Rival(partial(start_for_pprof, binary, [binary], options))


def installed_rivals(binary: Path) -> dict[str, Rival]:
    def for_pprof(tool: Command, options: str) -> Callable[[ExitStack, Job], Running]:
        return partial(start_for_pprof, binary, tool, options)

    found = {
        "Unspool record": unspool_record(binary),
        "Unspool agent": Rival(partial(start_agent, binary)),
        "perf": Rival(partial(start_perf, Perf("perf", "dwarf"))),
        "async-profiler": Rival(start_async_profiler, preload_async_profiler),
    }
    if shutil.which("ebpf-profiler"):
        found["OpenTelemetry"] = Rival(start_opentelemetry)
    if shutil.which("probee"):
        tool = [*with_mounts(MOUNT_TRACEFS), "probee"]
        found["profile-bee"] = Rival(
            for_pprof(tool, "--dwarf -f {rate} -p {pid} -t 0 -o out.pb.gz")
        )
    if shutil.which("lightswitch"):
        tool = [*with_mounts(MOUNT_TRACEFS, ADD_PROC_MODULES), "lightswitch"]
        options = "--sample-freq {rate} --pids {pid} --cache-dir-base cache --profile-format pprof"
        found["lightswitch"] = Rival(
            for_pprof(tool, f"{options} --profile-name out.pb.gz"), nearest_rates={99: 97, 999: 997}
        )
    return found
