"""How each profiler is run, from a command to named stacks. They work in the current folder."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from measure import Command, Usage, measure

ENTRY_POINT = re.compile(r"_start|__libc_start_\w+|_dl_start\w*|_*(GI_+)?clone3?|start_thread")
ENVIRONMENT = {**os.environ, "DEBUGINFOD_URLS": ""}


@dataclass
class Run:
    recording: Usage
    cpu: float  # Seconds, for recording and naming.
    memory: int
    disk_bytes: int
    whole: int  # User stacks that reach the entry point of a process or thread.
    stacks: int  # All user stacks, and the samples that were lost.


class Profiler(Protocol):
    name: str

    def run(self, rate: int, command: Command, *, watch_memory: bool = False) -> Run: ...


def is_whole(root_first: list[str]) -> bool:
    """Some tools put the process's and the thread's names first."""
    roots = root_first[:4]
    return any(map(ENTRY_POINT.match, roots)) and not any("[truncated" in root for root in roots)


def count_folded(text: str) -> tuple[int, int]:
    """The whole user stacks, and all of them."""
    whole = stacks = 0
    for line in text.splitlines():
        names, _, weight = line.rpartition(" ")
        user = [name for name in names.split(";") if not name.endswith("_[k]")]
        if len(user) > 1:  # One is the process's name.
            stacks += int(weight)
            whole += int(weight) * is_whole(user)
    return whole, stacks


class Unspool:
    name = "Unspool"

    def __init__(self, binary: Path, options: Sequence[str] = ()) -> None:
        self.binary = binary
        self.options = options

    def run(self, rate: int, command: Command, *, watch_memory: bool = False) -> Run:
        shutil.rmtree("cache", ignore_errors=True)
        env = ENVIRONMENT | {"XDG_CACHE_HOME": str(Path("cache").resolve())}
        files = ["-o", "out.folded", "-o", "out.pb.gz", "--stats", "stats.json"]
        record: Command = [self.binary, "record", "-F", str(rate), *self.options, *files]
        usage = measure([*record, "--", *command], env, watch_memory=watch_memory)

        whole, stacks = count_folded(Path("out.folded").read_text())
        stacks += json.loads(Path("stats.json").read_text())["lost"]
        return Run(usage, usage.cpu, usage.memory, Path("out.pb.gz").stat().st_size, whole, stacks)


class Perf:
    """perf with its quickest flags. Without `call_graph` it is the bare timer."""

    def __init__(self, name: str, call_graph: str | None) -> None:
        self.name = name
        self.options = ["--call-graph", call_graph] if call_graph else []

    def command(self, target: Command) -> Command:
        Path("perf.data").unlink(missing_ok=True)
        quick = ["-N", "-B", "--no-bpf-event", "-o", "perf.data"]
        return ["perf", "record", *quick, "-e", "cpu-clock", *self.options, *target]

    @staticmethod
    def name_stacks(*, watch_memory: bool = False) -> Usage:
        script = ["perf", "script", "-i", "perf.data", "--no-inline", "--max-stack", "2048"]
        return measure([*script, "-F", "ip,sym"], ENVIRONMENT, watch_memory=watch_memory)

    def count(self, named: str) -> tuple[int, int]:
        """The whole user stacks, and all of them."""
        whole = stacks = 0
        for sample in named.split("\n\n") if self.options else []:
            frames = re.findall(r"^\s*([0-9a-f]+) (.*)", sample, re.MULTILINE)
            if user := [name for address, name in reversed(frames) if len(address) < 16]:
                stacks += 1
                whole += is_whole(user)
        return whole, stacks

    def run(self, rate: int, command: Command, *, watch_memory: bool = False) -> Run:
        record = self.command(["-F", str(rate), "--", *command])
        recording = measure(record, ENVIRONMENT, watch_memory=watch_memory)
        naming = self.name_stacks(watch_memory=watch_memory)
        whole, stacks = self.count(naming.stdout)
        memory = max(recording.memory, naming.memory)
        size = Path("perf.data").stat().st_size
        return Run(recording, recording.cpu + naming.cpu, memory, size, whole, stacks)
