"""Targets in other namespaces and roots. What they control is never followed out of their root."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import needs
from harness.isolation import OWN_PID_NAMESPACE, after, with_mounts
from harness.processes import run, wait_until

pytestmark = needs.bpf

MAIN = "_start; ...; main"
CHAIN = f"{MAIN}; outer; middle; leaf"
IN_ROOT = ["unshare", "--pid", "--mount", "--fork", "--kill-child", "chroot", "root"]


def descendant(process, name):
    """The ID of the process called `name` in the chain of first children, once there is one."""

    def find():
        pid = process.pid
        try:
            while Path(f"/proc/{pid}/comm").read_text() != f"{name}\n":
                children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
                if not children:
                    return None
                pid = int(children[0])
        except (FileNotFoundError, ProcessLookupError):
            return None  # That child was a step of the set-up, such as `mount`, and has ended.
        return pid

    return wait_until(find, name)


def pids_in(profile):
    return {int(re.fullmatch(r"\[pid (\d+)\]", stack.frames[0])[1]) for stack in profile.stacks}


@pytest.fixture
def root(folder, build):
    (folder / "root").mkdir()
    shutil.copy(build("chain.c", "-static"), folder / "root/app")
    return folder / "root"


@pytest.fixture
def stripped_root(folder, build):
    """root/app names app.debug as its debug file, which is left outside the root."""
    (folder / "root").mkdir()
    (folder / "outside").mkdir()
    original = build("chain.c", "-static", "-g")
    run("objcopy", "--only-keep-debug", original, "outside/app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=outside/app.debug", original, "root/app")
    return folder / "root"


@pytest.mark.parametrize("backend", ["bpf", "perf"])
def test_command_in_a_container(unspool, root, backend):
    unspool.record("--backend", backend, "--", *IN_ROOT, "/app", 200).check(CHAIN, at_least=150)


def test_brief_processes_in_a_container(unspool, root):
    for number in range(20):
        shutil.copy(root / "app", root / f"app{number}")
    loop = f"for i in $(seq 0 19); do {' '.join(IN_ROOT)} /app$i 10; done"
    unspool.record("--", "sh", "-ec", loop).check(CHAIN, at_least=150)


@needs.file_handles
def test_a_container_that_is_gone_before_we_look(unspool, root):
    unspool.record_asleep(f"{' '.join(IN_ROOT)} /app 200").check(CHAIN, at_least=150)


def test_attaching_through_nested_namespaces(unspool, root, spawn):
    pid = descendant(spawn(*OWN_PID_NAMESPACE, *IN_ROOT, "/app", 60_000), "app")
    profile = unspool.record("-p", pid, "-d", "400ms", "--group-by", "pid").profile
    profile.check(f"[pid {pid}]; {CHAIN}")


@pytest.mark.parametrize("depth", [1, 2])
def test_pids_are_those_of_our_own_namespace(unspool, build, depth):
    script = f"{build('chain.c')} 200 & echo $!; wait"
    recording = unspool.record(
        "--group-by", "pid", "--", "sh", "-c", script, wrapper=OWN_PID_NAMESPACE * depth
    )
    recording.profile.check(f"[pid {int(recording.stdout)}]; {CHAIN}", at_least=150)


def test_namespace_whose_proc_is_its_parents(unspool, build):
    """There, /proc/PID is some other process than the one that we know as PID."""
    wrapper = [*OWN_PID_NAMESPACE, "unshare", "--pid", "--fork"]
    process = unspool.start_recording("--", build("chain.c"), 200, wrapper=wrapper).wait(None)
    if process.status == 0:
        unspool.finish_recording(process).check(CHAIN, at_least=150)
    else:
        assert "/proc" in process.stderr


def test_a_neighbouring_namespace_is_not_seen(unspool, build, spawn):
    neighbour = spawn(*OWN_PID_NAMESPACE, *after(":"), build("twin.c"), 60_000)
    descendant(neighbour, "twin")
    wrapper = [*OWN_PID_NAMESPACE, *after(f"{build('chain.c')} 60000 &")]
    options = ("-a", "-F", 999, "-d", "500ms", "--group-by", "pid")
    profile = unspool.record(*options, wrapper=wrapper).profile
    profile.check(f"[pid 2]; {CHAIN}")
    assert profile.processes <= {"chain", "unspool"}
    assert pids_in(profile) <= {1, 2}


@pytest.mark.parametrize("attach", [False, True], ids=["launched", "attached"])
def test_one_path_is_another_file_in_each_namespace(unspool, build, spawn, attach):
    shutil.copy(build("twin.c", "-no-pie"), "app")
    blue = build("twin.c", "-no-pie", "-DNAME=blue", "-DPAD=600")
    elsewhere = with_mounts(f"mount --bind {blue} app")
    if attach:
        pids = [descendant(spawn(*under, "./app", 60_000), "app") for under in ([], elsewhere)]
        recording = unspool.record("-p", f"{pids[0]},{pids[1]}", "-d", "600ms")
    else:
        recording = unspool.record("--", *after("./app 150"), *elsewhere, "./app", 150)
    recording.check(f"{MAIN}; red", f"{MAIN}; blue")


# stat() and the kernel's mapping records disagree about these files' device numbers.
OVERLAY = """
    mkdir lower upper merged; mount -t tmpfs none lower; mount -t tmpfs none upper
    mkdir upper/files upper/work; cp {red} lower/red; cp {blue} upper/files/blue
    mount -t overlay -o lowerdir=lower,upperdir=upper/files,workdir=upper/work none merged
    ln -s merged/red merged/blue ."""
# Both files have one inode number, in different subvolumes.
BTRFS = """
    mkdir disk; truncate -s 120M image; mkfs.btrfs -q image; mount -o loop image disk
    btrfs -q subvolume create disk/a; btrfs -q subvolume create disk/b
    cp {red} disk/a/red; cp {blue} disk/b/blue; ln -s disk/a/red disk/b/blue ."""


@pytest.mark.parametrize("attach", [False, True], ids=["launched", "attached"])
@pytest.mark.parametrize(
    "script",
    [
        pytest.param(OVERLAY, id="overlay", marks=needs.filesystem("overlay")),
        pytest.param(BTRFS, id="btrfs", marks=needs.filesystem("btrfs")),
    ],
)
def test_layered_filesystems(unspool, build, spawn, script, attach):
    red = build("twin.c", "-no-pie")
    blue = build("twin.c", "-no-pie", "-DNAME=blue", "-DPAD=600")
    mounted = with_mounts(script.format(red=red, blue=blue))
    if attach:
        first = spawn(*mounted, *after("./blue 60000 & echo $!"), "./red", 60_000)
        pids = f"{descendant(first, 'blue')},{descendant(first, 'red')}"
        recording = unspool.record("-p", pids, "-d", "600ms")
    else:
        recording = unspool.record("--", *mounted, "./red", 150, "./blue", 150)
    recording.check(f"{MAIN}; red", f"{MAIN}; blue")


@pytest.mark.parametrize("target", ["/debug/app.debug", "../../../debug/app.debug"])
def test_links_to_a_debug_file_resolve_inside_the_root(unspool, stripped_root, target):
    shutil.move("outside", stripped_root / "debug")
    (stripped_root / "app.debug").symlink_to(target)
    unspool.record("--", *IN_ROOT, "/app", 200).check(CHAIN, at_least=150)


def check_whole_and_unnamed(recording):
    recording.check()
    # Without names, only their depth tells the busy chain from libc's start-up.
    assert recording.profile.matching("app+0x* x7").weight >= 150
    assert not recording.profile.holding("leaf").stacks


@pytest.mark.parametrize("link", ["absolute", "relative", "folder"])
def test_links_never_lead_out_of_the_root(unspool, stripped_root, folder, link):
    if link == "folder":
        (stripped_root / ".debug").symlink_to(folder / "outside")
    else:
        start = folder if link == "absolute" else Path("..")
        (stripped_root / "app.debug").symlink_to(start / "outside/app.debug")
    check_whole_and_unnamed(unspool.record("--", *IN_ROOT, "/app", 200))


def test_a_fifo_in_place_of_a_debug_file_is_never_opened(unspool, stripped_root, spawn):
    os.mkfifo(stripped_root / "app.debug")
    writer = spawn("sh", "-c", "echo waiting; : > root/app.debug").wait_for_output("waiting")
    check_whole_and_unnamed(unspool.record("--", *IN_ROOT, "/app", 200))
    assert writer.running  # A reader would have let it through.
