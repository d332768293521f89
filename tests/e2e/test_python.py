"""CPython's frames, with the `traceback` module as the referee."""

import json
import re
import shutil
from collections import Counter

import pytest

from harness import PROGRAMS, ROOT, needs
from harness.isolation import OWN_PID_NAMESPACE, with_mounts
from harness.processes import run
from harness.runtimes import (
    FREE_THREADED,
    PYTHONS,
    located_stacks,
    prefix,
    python,
    record,
    thread_names,
)

pytestmark = needs.bpf

SCENES = PROGRAMS / "scenes.py"
MODULE = "_start; ...; <module>"
each_version = pytest.mark.parametrize("version", [*PYTHONS, *FREE_THREADED, "debian"])
# One for each way of telling which frames a call of the interpreter's loop is running.
each_design = pytest.mark.parametrize("version", ["3.10", "debian", "3.14"])


def python_frames(stack):
    return tuple(frame for frame in stack if re.fullmatch(r".*\.py|<.*>", frame[1]))


def is_marked_as_incomplete(stack):
    """A name can't be read while the kernel copies its page, as it does after a fork."""
    names = [name for name, _, _ in stack]
    copies_a_name = "[unknown]" in names and "handle_mm_fault" in names
    return copies_a_name or any(name.startswith("[truncated") for name in names)


def check_against_traceback(recording, at_least=10):
    """Every sample inside burn() has the callers that some call of it printed, and each is seen."""
    expected = {tuple(map(tuple, json.loads(line))) for line in recording.stdout.splitlines()}
    seen = Counter()
    for stack, weight in located_stacks("out.pb.gz").items():
        frames = python_frames(stack)
        names = [name for name, _, _ in frames]
        if "burn" in names and not is_marked_as_incomplete(stack):
            seen[frames[: names.index("burn")]] += weight
    assert not {callers: seen[callers] for callers in set(seen) - expected}
    assert expected
    assert sum(recording.stats["truncated"].values()) <= 0.02 * recording.stats["taken"]
    assert not [callers for callers in expected if seen[callers] < at_least]


@each_version
def test_names_files_and_lines(unspool, version):
    recording = record(unspool, "--", python(version), SCENES, "calls", "threads", "forks")
    check_against_traceback(recording)
    recording.check(f"{MODULE}; ...; calls; ...; inner_key", "*clone*; ...; without_gil")
    # The native frames of sorted() and min() are between the right Python frames.
    for stack in recording.profile.holding("inner_key").stacks:
        at = [stack.frames.index(name) for name in ("through_c", "outer_key", "inner_key")]
        assert at[0] + 1 < at[1] < at[2] - 1, stack
    in_python = recording.profile.holding("burn")
    assert in_python.holding("_PyEval_EvalFrameDefault").weight <= 0.01 * in_python.weight


@each_version
def test_threads_have_their_python_names(unspool, version):
    record(unspool, "--", *OWN_PID_NAMESPACE, python(version), SCENES, "named_threads")
    names = thread_names(unspool)
    for name in "ThreadPoolExecutor-0_0", "a name of more than 15 bytes", "größe", "renamed":
        assert name in names


@each_version
def test_half_made_frames_give_no_wrong_stack(unspool, version):
    recording = record(unspool, "-F", 4999, "--", python(version), SCENES, "churn")
    chain = ["<module>", "churn", "burn", "<lambda>", "third", "second", "first"]
    whole = 0
    for stack, weight in located_stacks("out.pb.gz").items():
        names = [name.rpartition(".")[2] for name, _, _ in python_frames(stack)]
        if {"third", "second", "first"} & set(names):
            assert names == chain[: len(names)]
            whole += weight
    assert whole > 0.8 * recording.profile.holding("churn").weight > 1000


@pytest.mark.parametrize("version", ["3.9", "debian", "3.12", "3.14"])
def test_addresses_are_reused(unspool, version):
    recording = record(unspool, "--", python(version), SCENES, "reuse")
    check_against_traceback(recording, at_least=0)
    made = {f for stack in recording.profile.stacks for f in stack.frames if f.startswith("made_")}
    assert len(made) >= 36


@each_design
def test_deep_recursion(unspool, version):
    recording = record(unspool, "-F", 499, "--", python(version), SCENES, "deep", "too_deep")
    depths = Counter()
    for stack in recording.profile.holding("deflate").stacks:
        depths[stack.frames[0], stack.frames.count("recurse")] += stack.weight
    assert depths.pop(("_start", 901)) >= 20
    assert depths.total() >= 20
    assert all(root == "[truncated: too deep]" and depth > 400 for root, depth in depths)


@each_version
def test_already_running(unspool, spawn, version):
    target = spawn(python(version), SCENES, "forever").wait_for_output("inner_key")
    recording = unspool.record("-p", target.pid, "-d", "0.3s")
    recording.check(
        f"{MODULE}; ...; forever; ...; outer_key; ...; squeeze; ...; deflate", share=0.95
    )


@pytest.mark.parametrize("version", ["3.9", "3.13"])
def test_shared_library(unspool, build, version):
    home = prefix(f"python-{version}")
    program = build(
        "embeds_python.c", f"-L{home}/lib", f"-lpython{version}", f"-Wl,-rpath,{home}/lib"
    )
    env = {"PYTHONHOME": str(home)}
    check_against_traceback(record(unspool, "--", program, SCENES, "calls", env=env))


@pytest.mark.parametrize("version", ["3.9", "3.10", "3.14"])
def test_stripped_and_renamed_in_a_container(unspool, folder, version):
    home = prefix(f"python-{version}")
    run("strip", "-o", "stripped", python(version))
    (folder / "private").mkdir()
    mounts = with_mounts("mount -t tmpfs none private; mv stripped private/app")
    env = {"PYTHONHOME": str(home), "LD_LIBRARY_PATH": str(home / "lib")}
    inside = ["env", *(f"{name}={value}" for name, value in env.items()), "private/app"]
    recording = record(unspool, "--", *OWN_PID_NAMESPACE, *mounts, *inside, SCENES, "calls")
    check_against_traceback(recording)


def test_walks_that_user_space_finishes(unspool):
    recording = record(unspool, "--memory", "64K", "--", python("3.13"), SCENES, "calls")
    assert recording.stats["finished_in_kernel"] < 0.1 * recording.stats["taken"]
    check_against_traceback(recording)


def test_dispatch_frames_can_be_shown(unspool):
    recording = unspool.record("--show-dispatch", "--", python("3.12"), SCENES, "through_c")
    loop = "_PyEval_EvalFrameDefault"
    recording.check(
        f"{MODULE}; through_c; {loop}; ...; outer_key; {loop}; ...; squeeze; {loop}; ...; deflate"
    )


@each_design
def test_waits(unspool, version):
    profile = unspool.record("-e", "off-cpu", "--", python(version), SCENES, "naps").profile
    profile.check(f"{MODULE}; naps; nap", at_least=90_000)


@each_design
def test_thread_that_is_blocked_throughout(unspool, spawn, version):
    target = spawn(python(version), SCENES, "waits").wait_for_output("waiting").wait_for_state("S")
    profile = unspool.record("-e", "off-cpu", "-p", target.pid, "-d", "0.2s").profile
    profile.check(f"{MODULE}; waits; ...; *<lambda>", at_least=150_000)


@needs.uprobes
def test_probes_tell_python_stacks_apart(unspool):
    """The native stacks of these two are the same."""
    script = "import os\ndef a(): os.getppid()\ndef b(): os.getppid()\nfor f in [a, b, b] * 10: f()"
    recording = unspool.record("-e", "uprobe:libc:getppid", "--", python("3.13"), "-c", script)
    assert [recording.profile.matching(f"{MODULE}; {f}").weight for f in "ab"] == [10, 20]


@needs.uprobes
@pytest.mark.parametrize("version", ["3.13", "3.14t"])
def test_trace_and_allocations(unspool, version):
    # An interpreter is recognised some milliseconds after its exec.
    script = "import os, time\ntime.sleep(0.5)\n"
    script += "def grow(): return os.getppid(), bytearray(50 << 20)\ngrow()"
    command = ["--", python(version), "-c", script]
    event = json.loads(
        unspool.run("trace", "--json", "uprobe:libc:getppid { stack }", *command).stdout
    )
    assert event["stack"].index("grow") + 1 == event["stack"].index("<module>")
    unspool.record("-e", "alloc", *command).profile.check(f"{MODULE}; grow", at_least=50 << 20)


def test_unknown_version(unspool, folder):
    version = re.search(r"(\w+) R Py_Version", run("nm", "-D", python("3.13")).stdout)
    image = bytearray(python("3.13").read_bytes())
    # Its read-only data is at the same place in the file as in memory.
    assert image[int(version[1], 16) + 2] == 13
    image[int(version[1], 16) + 2] = 99
    (folder / "future").write_bytes(image)
    shutil.copymode(python("3.13"), folder / "future")
    home = prefix("python-3.13")
    command = f"PYTHONHOME={home} LD_LIBRARY_PATH={home}/lib ./future {SCENES} through_c"
    recording = unspool.record("--", "sh", "-c", f"{command}; {command}")
    marked = "[truncated: unknown runtime]; _start; ...; _PyEval_EvalFrameDefault; ...; deflate"
    recording.profile.check(marked)
    assert recording.stderr.count("it is Python 3.99") == 1
    assert recording.profile.holding("burn").weight == 0


def test_perf_back_end_says_what_it_lacks(unspool):
    recording = unspool.record("--backend", "perf", "--", python("3.13"), SCENES, "through_c")
    assert "need the BPF back end" in recording.stderr
    recording.profile.check("...; _PyEval_EvalFrameDefault; ...; deflate")


def test_layouts_are_those_of_the_headers():
    headers = [
        python(each).parents[1] / f"include/python{each}" for each in PYTHONS + FREE_THREADED
    ]
    made = run(ROOT / "scripts/layouts", "cpython", *headers).stdout
    assert made == (ROOT / "src/runtimes/cpython/layouts.inc").read_text()


@pytest.mark.guest(
    "$RECORD -F 99 -- /usr/bin/python3 -IS -c '\nimport time\n"
    "def leaf():\n  end = time.process_time() + 1\n  while time.process_time() < end: pass\n"
    "sorted([1], key=lambda _: leaf())'",
)
def test_on_other_kernels(guest):
    guest.recording().profile.check(f"{MODULE}; ...; <lambda>; leaf", share=0.9)


@each_version
@pytest.mark.parametrize(
    ("scene", "callers"),
    [
        ("single", ["<module>", "single", "<module>", "in_older"]),
        ("nested", ["<module>", "nested", "<module>", "in_newer", "<module>", "in_older"]),
        ("borrowed", ["borrower", "<module>", "in_older"]),
    ],
)
def test_subinterpreters(unspool, version, scene, callers):
    recording = record(unspool, "--", python(version), PROGRAMS / "subinterpreters.py", scene)
    if scene == "single" or version not in ("3.9", "3.10"):
        recording.check("; ".join(f"...; {name}" for name in [*callers, "innermost"]), at_least=100)
        return
    # These versions don't say where such a chain belongs, so the interpreter's own frames stay.
    assert recording.profile.holding("innermost").weight == 0
    gap = "_PyEval_EvalFrameDefault"
    caller = "borrower" if scene == "borrowed" else scene
    assert recording.profile.matching(f"...; {caller}; ...; {gap}").weight > 100


@pytest.mark.parametrize("version", ["debian", "3.13"])
def test_a_forks_first_samples_have_python_frames(unspool, folder, version):
    (folder / "forks.py").write_text(
        "import os, time\n"
        "def brief():\n"
        "    end = time.thread_time() + 0.003\n"
        "    while time.thread_time() < end: pass\n"
        "    os._exit(0)\n"
        "for _ in range(100):\n"
        "    os.wait() if os.fork() else brief()\n"
    )
    profile = unspool.record("--", python(version), "forks.py").profile
    profile.check("...; <module>; ...; brief; ...; *clock_gettime*", share=0.95)
