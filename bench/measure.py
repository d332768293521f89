"""Runs commands and measures them; sums up repeated measurements."""

import ctypes
import os
import re
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Usage:
    wall: float  # Seconds.
    cpu: float  # Seconds, of all its threads but none of its children.
    memory: int  # Peak bytes: resident, plus its BPF maps. Zero unless it was watched.
    stdout: str


def memory_of(pid: int, field: str = "VmHWM") -> int:
    """That field of its status, plus its BPF maps. Any that it has mapped count twice in VmHWM."""
    try:
        resident = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        descriptors = [path.read_text() for path in Path(f"/proc/{pid}/fdinfo").iterdir()]
    except OSError:
        return 0
    maps = set(re.findall(r"memlock:\s*(\d+)\nmap_id:\s*(\d+)", "".join(descriptors)))
    return 1024 * sum(map(int, resident)) + sum(int(size) for size, _id in maps)


def cpu_of(pid: int) -> float:
    """The process's CPU clock has nanoseconds, and unlike wait4() leaves its children out."""
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def measure(command: Command, env: Mapping[str, str], *, watch_memory: bool = False) -> Usage:
    """Watching memory takes CPU time, so such a run's timings should not be used."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.monotonic()
        child = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=env)
        memory = 0
        flags = os.WEXITED | os.WNOWAIT | (os.WNOHANG if watch_memory else 0)
        while not os.waitid(os.P_PID, child.pid, flags):
            memory = max(memory, memory_of(child.pid))
            time.sleep(0.01)
        wall = time.monotonic() - start
        cpu = cpu_of(child.pid)
        stdout.seek(0)
        stderr.seek(0)
        if child.wait() != 0:
            output = (stderr.read() or stdout.read()).decode(errors="replace")
            raise SystemExit(f"{command} failed:\n{output}")
        return Usage(wall, cpu, memory, stdout.read().decode(errors="replace"))


@contextmanager
def spawned(command: Command, **options: object) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, text=True, **options) as process:  # type: ignore[call-overload]
        try:
            yield process
        finally:
            process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def summarize(values: Sequence[float]) -> str:
    """The median, with the least and greatest."""

    def number(value: float) -> str:
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    median = number(statistics.median(values))
    spread = f"{number(min(values))}-{number(max(values))}"
    return median if len(values) == 1 else f"{median} ({spread})"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(
        "| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |"
        for row in ruled
    )
