"""Cgroups of a test's own."""

import contextlib
import tempfile
from pathlib import Path

from harness import needs
from harness.isolation import after
from harness.processes import wait_until


@contextlib.contextmanager
def own_cgroup():
    """Gives its folder, and its path as /proc shows it. Everything in it must end by itself."""
    top = Path(tempfile.mkdtemp(prefix="unspool-test-", dir=needs.cgroup2_mount()))
    try:
        yield top, f"/{top.name}"
    finally:
        wait_until(lambda: "populated 0" in (top / "cgroup.events").read_text(), "an empty cgroup")
        for folder in sorted(top.glob("**/"), reverse=True):
            folder.rmdir()


def inside(cgroup):
    """A wrapper that runs its command in `cgroup`, which it makes."""
    cgroup.mkdir(parents=True, exist_ok=True)
    return after(f"echo $$ > '{cgroup}/cgroup.procs'")
