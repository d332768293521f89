"""Cgroups of a test's own."""

import contextlib
import tempfile
from pathlib import Path

from harness import needs
from harness.isolation import OWN_PID_NAMESPACE, after, with_mounts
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


_OWN_CGROUP_MOUNT = [
    *("unshare", "--cgroup"),
    *with_mounts("umount --recursive /sys/fs/cgroup; mount -t cgroup2 none /sys/fs/cgroup"),
]


def as_a_node(cgroup):
    """A wrapper whose command is process 1 of a machine that has `cgroup` for its root."""
    return [*inside(cgroup), *OWN_PID_NAMESPACE, *_OWN_CGROUP_MOUNT]


def at(path):
    """Under as_a_node, a wrapper that runs its command in the cgroup of that path."""
    return after(f"mkdir -p /sys/fs/cgroup{path}; echo $$ > /sys/fs/cgroup{path}/cgroup.procs")


def as_a_container(path):
    """The same with a cgroup namespace, and no mount that shows more: a container with hostPID."""
    return [*at(path), *_OWN_CGROUP_MOUNT]
