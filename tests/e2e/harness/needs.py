"""The only reasons for which a test may skip: `@needs.root`, or `pytestmark = needs.bpf`."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

_CAP_SYS_ADMIN = 21


def _is_root():
    effective = re.search(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())[1]
    return os.geteuid() == 0 and bool(int(effective, 16) >> _CAP_SYS_ADMIN & 1)


def _need(present, what):
    return pytest.mark.skipif(not present, reason=f"needs {what}")


def _event_source(name):
    return Path("/sys/bus/event_source/devices", name).exists()


def cgroup2_mount():
    mounts = (line.split() for line in Path("/proc/self/mounts").read_text().splitlines())
    return next((Path(m[1]) for m in mounts if m[2] == "cgroup2" and "rw" in m[3].split(",")), None)


def filesystem(name):
    return _need(name in Path("/proc/filesystems").read_text().split(), f"a kernel with {name}")


root = _need(_is_root(), "root with CAP_SYS_ADMIN")
bpf = _need(_is_root() and Path("/sys/kernel/btf/vmlinux").exists(), "root and a kernel with BTF")
uprobes = _need(_is_root() and _event_source("uprobe"), "root and a kernel with uprobes")
kprobes = _need(_is_root() and _event_source("kprobe"), "root and a kernel with kprobes")
hardware_counters = _need(_event_source("cpu"), "hardware counters")
cgroup2 = _need(_is_root() and cgroup2_mount(), "root and a writable cgroup v2 hierarchy")
file_handles = _need(
    subprocess.getoutput(f"stat -f -c %T {tempfile.gettempdir()}") in ("ext2/ext3", "xfs"),
    "a temporary folder on ext4 or XFS, whose files can be opened by inode",
)
two_cpus = _need(len(os.sched_getaffinity(0)) >= 2, "two CPUs")
unprivileged_perf = _need(
    int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) <= 2,
    "kernel.perf_event_paranoid of 2 or less",
)
