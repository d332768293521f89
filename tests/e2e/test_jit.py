"""Perf maps and jitdumps, from a JIT of our own and from real ones.

Each JIT has a /tmp of its own, so its map ends with it.
"""

import pytest

from harness import PROGRAMS, needs
from harness.isolation import NOBODY, OWN_PID_NAMESPACE, after, as_nobody, with_mounts
from harness.runtimes import located_stacks, node, python

pytestmark = needs.bpf

FIRST = "_start; ...; main; run; first_[j]; first_callback"
SECOND = "_start; ...; main; run; second_[j]; second_callback"
UNNAMED = "_start; ...; main; run; [unknown]_[j]; first_callback"


@pytest.fixture
def own_tmp(folder, session_folder):
    """A wrapper after which /tmp is empty, but for the tests' own folders."""
    (folder / "tmp").mkdir()
    (folder / "tmp").chmod(0o1777)
    kept = [path for path in (session_folder, PROGRAMS) if path.is_relative_to("/tmp")]
    inside = [(path, "tmp" / path.relative_to("/tmp")) for path in kept]
    binds = [f"mkdir -p {to}; mount --bind {path} {to}" for path, to in inside]
    return with_mounts("\n".join([*binds, "mount --rbind tmp /tmp", f"cd {folder}"]))


@pytest.fixture
def jit(build):
    return build("jit.c")


@pytest.mark.parametrize("backend", ["bpf", "perf"])
def test_perf_map_in_a_container(unspool, own_tmp, jit, backend):
    command = [*OWN_PID_NAMESPACE, *own_tmp, jit, "map"]
    unspool.record("--backend", backend, "-o", "out.pb.gz", "--", *command).check(FIRST)
    assert any(("first", "/srv/shop.js", 0) in stack for stack in located_stacks("out.pb.gz"))


def test_map_that_is_written_at_exit(unspool, own_tmp, jit):
    unspool.record("--", *own_tmp, jit, "late").check(FIRST, at_least=250)


def test_already_running(unspool, spawn, own_tmp, jit):
    target = spawn(*own_tmp, *as_nobody(), jit, "forever").wait_for_output("running")
    unspool.record("-p", target.pid, "-d", "0.3s").check(FIRST)


def test_reused_address_in_a_map(unspool, own_tmp, jit):
    """A map has no times, so samples from around the change have no name."""
    profile = unspool.record("--", *own_tmp, jit, "reuse").profile
    profile.check(FIRST, when="first_[j]", share=1)
    profile.check(SECOND, when="second_[j]", share=1)


def test_reused_address_in_a_dump(unspool, jit):
    unspool.record("-o", "out.pb.gz", "--", jit, "dump").check(FIRST, SECOND, at_least=250, share=1)
    frames = {frame for stack in located_stacks("out.pb.gz") for frame in stack}
    assert {("first", "shop.toy", 11), ("second", "shop.toy", 22)} <= frames


@pytest.mark.parametrize("backend", ["bpf", "perf"])
def test_unwind_rules_in_a_dump(unspool, jit, backend):
    unspool.record("--backend", backend, "--", jit, "unwind").check(FIRST, at_least=250)


def test_another_users_map_is_ignored(unspool, own_tmp, jit):
    plant = after(f"touch /tmp/perf-$$.map; chown {NOBODY} /tmp/perf-$$.map; chmod 755 /tmp")
    recording = unspool.record("--", *own_tmp, *plant, jit, "map")
    recording.check(UNNAMED)
    assert recording.stderr.count("does not belong to its process's user") == 1


@pytest.mark.parametrize(
    "plant",
    [
        "echo '0 7fffffffffff stale' > $map; touch -d yesterday $map",
        "mkfifo $map",
        "echo '0 7fffffffffff outside' > /run/other; ln -s /run/other $map",
        "echo '0 7fffffffffff huge' > $map; truncate -s 2G $map",
        "printf '0 7fffffffffff half-writ' > $map",
    ],
    ids=["stale", "fifo", "link", "huge", "half-written"],
)
def test_unusable_map(unspool, own_tmp, jit, plant):
    script = after(f"mount -t tmpfs none /run; map=/tmp/perf-$$.map; {plant}")
    unspool.record("--", *own_tmp, *script, jit, "silent").check(UNNAMED)


@pytest.mark.parametrize("flag", ["--perf-basic-prof", "--perf-prof"])
def test_what_node_publishes(unspool, own_tmp, flag):
    """Without BPF, the JIT's own names are all there is."""
    command = [*own_tmp, node("22"), flag, "--no-turbo-inlining", PROGRAMS / "scenes.js", "hot"]
    profile = unspool.record("--backend", "perf", "--", *command).profile
    profile.check("_start; ...; spin_[j]", at_least=100, share=0.9)


def test_pythons_trampolines(unspool, own_tmp):
    """They keep no frame pointer, so only the dump's rules get through them."""
    command = [*own_tmp, python("3.14"), "-X", "perf_jit", PROGRAMS / "scenes.py", "holding_gil"]
    profile = unspool.record("--", *command).profile
    profile.check("_start; ...; holding_gil_[j]; ...; burn_[j]; burn", share=0.9)
