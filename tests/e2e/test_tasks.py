"""The waits of goroutines, asyncio tasks and virtual threads. Weights are microseconds."""

import re

import pytest

from harness import PROGRAMS, ROOT, needs
from harness.processes import run
from harness.runtimes import FREE_THREADED, PYTHONS, java_home, located_stacks, node, python

pytestmark = [needs.bpf, pytest.mark.slow]

WALL = ("-e", "wall")
GO_MAIN = "runtime.goexit; runtime.main; main.main"
AWAITS = PROGRAMS / "awaits.py"
SPAWNED = ["as_task", "query"]
FIELDS_OF_TASKS = {
    "future_callback": "callback0",
    "future_callbacks": "callbacks",
    "future_state": "state",
    "task_awaited": "fut_waiter",
    "task_coroutine": "coro",
}


def check_handler(profile):
    waits = f"{GO_MAIN}; main.handle; main.callBackend; ...; runtime.gopark"
    profile.holding("[sleeping]").check(waits, when="main.callBackend", at_least=600_000)
    profile.check("runtime.goexit; ...; main.serve; time.Sleep", at_least=600_000)
    asleep = profile.holding("[sleeping]")
    assert asleep.holding("main.*").weight > 0.98 * asleep.weight


@pytest.mark.parametrize(
    "flags", [(), ("-ldflags=-s -w",), ("-buildmode=pie",)], ids=["plain", "stripped", "pie"]
)
def test_goroutines_wait_instead_of_threads(unspool, build, flags):
    recording = unspool.record(*WALL, "--", build("parks.go", *flags), "handler")
    check_handler(recording.profile)
    # Each of the two goroutines is running or waiting throughout.
    for function in "main.handle", "main.serve":
        assert recording.profile.holding(function).weight == pytest.approx(1_010_000, rel=0.12)
    assert not recording.profile.truncated().stacks


def check_queue(profile):
    ready = profile.holding("[waiting for a CPU]").where(lambda stack: not stack.holds("*_[k]"))
    assert ready.matching("runtime.goexit; main.queued; [waiting for a CPU]").weight > 2_000_000
    assert ready.matching("runtime.goexit; main.queued").weight > 0.95 * ready.weight
    assert not ready.truncated().stacks


def test_goroutines_that_are_ready_wait_for_a_cpu(unspool, build):
    check_queue(unspool.record(*WALL, "--", build("parks.go"), "queue", 1).profile)


# On a machine this slow, the tasks are read only about once a second.
@pytest.mark.guest(
    "cp parks queue; $RECORD -e off-cpu -- sh -c './parks crowd 100 4; ./queue queue 7'",
    programs={"parks": "parks.go"},
    kernels=["5.10", "6.12-arm64"],
)
def test_goroutines_on_other_kernels(guest):
    parked = "runtime.goexit; ...; main.idles; ...; runtime.gopark; [sleeping]"
    guest.recording().profile.check(parked, when="main.idles", at_least=100 * 1_000_000)
    check_queue(guest.recording().profile.of_process("queue"))


def test_threads_can_be_shown_instead(unspool, build):
    profile = unspool.record(*WALL, "--no-tasks", "--", build("parks.go"), "handler").profile
    assert profile.holding("runtime.sysmon").weight > 900_000
    assert not profile.holding("main.callBackend").holding("[sleeping]").stacks


def test_goroutines_that_come_and_go_keep_their_callers_and_shares(unspool, build):
    recording = unspool.record("-e", "off-cpu", "--", build("parks.go"), "churn")
    profile = recording.profile.holding("[sleeping]")
    for side in "Left", "Right":
        pattern = f"runtime.goexit; *; main.churns; main.outer{side}; main.inner{side}; time.Sleep"
        profile.check(pattern, when=f"main.inner{side}", share=1)
    share = profile.holding("main.innerLeft").weight / profile.holding("main.churns").weight
    assert 0.55 < share < 0.9


def test_a_crowd_in_a_running_process(unspool, build, spawn):
    app = spawn(build("parks.go"), "crowd", 10_000, 600).wait_for_output("ready")
    recording = unspool.record("-e", "off-cpu", "-o", "out.pb.gz", "-p", app.pid, "-d", "2s")
    each = recording.profile.holding("main.idles").weight / 10_000
    assert each == pytest.approx(recording.stats["duration_seconds"] * 1e6, rel=0.15)
    threads = unspool.run("report", "out.pb.gz", "--by", "thread").stdout
    assert re.search("parks +goroutines", threads)


def test_limits_apply_to_each_of_a_tasks_waits(unspool, build):
    arguments = ("-e", "off-cpu", "--max-block", "400ms", "--", build("parks.go"), "handler")
    assert unspool.record(*arguments).profile.holding("main.callBackend").weight > 600_000
    arguments = ("-e", "off-cpu", "--max-block", "400ms", "--", build("parks.go"), "crowd", 9, 1)
    assert not unspool.record(*arguments).profile.holding("main.idles").holding("[sleeping]").stacks


@pytest.mark.parametrize("version", ["debian", *PYTHONS, *FREE_THREADED])
def test_asyncio_tasks_are_under_those_that_await_them(unspool, version):
    scenes = {
        "direct": "",
        "as_task": "",
        "gathers": "",
        "waits": "wait; _wait;",
        "waits_for": "wait_for;",
        "shields": "",
        "iterates": "rows;",
    }
    if version not in ("3.9", "3.10"):
        scenes["groups"] = "TaskGroup.__aexit__; ...;"
    command = (python(version), AWAITS, *scenes, "awaits_work", "blocks")
    recording = unspool.record(*WALL, "-o", "out.pb.gz", "--", *command)
    profile = recording.profile
    asleep = profile.holding("[sleeping]")
    for scene, between in scenes.items():
        pattern = f"main; {scene}; {between} query; sleep; [sleeping]"
        asleep.check(pattern, when=scene, at_least=180_000 * (1 + (scene == "gathers")), share=0.9)
    # A task that runs, or that blocks its thread, has the same root as when it is parked.
    profile.check("main; awaits_work; computes; ...; burn", at_least=200_000, share=0.95)
    blocked = asleep.matching("main; ...; blocks; ...; schedule*_[k]")
    assert blocked.weight > 240_000, f"{profile.holding('blocks')}\n{recording.stats}"
    assert profile.matching("starved; [waiting for a CPU]").weight > 180_000
    assert asleep.holding("*select").holding("*_run_once").weight < 50_000

    source = AWAITS.read_text().splitlines()
    stack = next(s for s in located_stacks("out.pb.gz") if [f[0] for f in s[1:3]] == SPAWNED)
    for function, file, line in stack[1:3]:
        assert (file, source[line - 1].split("# ")[1]) == (str(AWAITS), f"in {function}")


@pytest.mark.parametrize("version", ["3.9", "3.14"])
def test_tasks_whose_memory_is_reused_never_get_anothers_frames(unspool, spawn, version):
    app = spawn(python(version), AWAITS, "churn").wait_for_output("ready")
    profile = unspool.record("-e", "off-cpu", "-p", app.pid, "-d", "2s").profile
    parked = profile.where(lambda stack: not stack.holds("*_[k]"))
    for side, other in ("left", "right"), ("right", "left"):
        inner = parked.holding(f"inner_{side}")
        assert inner.matching(f"main; churn; churns; outer_{side}; inner_{side}").weight > 200_000
        assert not inner.holding(f"*_{other}").stacks
    # Ten tasks wait for two seconds.
    assert parked.holding("churns").weight == pytest.approx(10 * 2e6, rel=0.25)


def test_asyncio_tasks_of_a_running_process(unspool, spawn):
    app = spawn(python("debian"), AWAITS, "crowd").wait_for_output("ready")
    recording = unspool.record("-e", "off-cpu", "-p", app.pid, "-d", "1s")
    pattern = "main; crowd; wait; _wait; idles; Event.wait; [sleeping]"
    recording.profile.check(pattern, when="idles", at_least=1000 * 700_000, share=0.9)


@pytest.mark.parametrize("version", PYTHONS + FREE_THREADED)
def test_the_fields_of_a_task_are_those_of_the_module(version):
    (module,) = python(version).parents[1].glob(f"lib/python{version}/lib-dynload/_asyncio*")
    described = run("gdb", "-batch", "-ex", "ptype /o TaskObj", module).stdout
    offsets = {name: at for at, name in re.findall(r"/\* +(\d+) .*task_(\w+);", described)}
    rows = (ROOT / "src/runtimes/cpython/layouts.inc").read_text().split("\n{\n ")
    start = f"{version[2:].removesuffix('t')},\n {int(version in FREE_THREADED)},"
    (row,) = (row for row in rows if row.startswith(start))
    for ours, theirs in FIELDS_OF_TASKS.items():
        assert f".{ours} = {offsets[theirs]}," in row


@pytest.mark.parametrize(
    ("version", "options"),
    [
        ("21", ()),
        ("25", ()),
        ("21", ("-XX:+UseParallelGC", "-XX:-UseCompressedOops")),
        ("25", ("-XX:+UseShenandoahGC", "-XX:+UseCompactObjectHeaders")),
    ],
)
def test_virtual_threads(unspool, build, version, options):
    java = (java_home(version) / "bin/java", *options, "-cp", build("Waits.java"))
    profile = unspool.record(*WALL, "--", *java, "Waits", "virtual").profile
    parked = profile.holding("[sleeping]").where(lambda stack: not stack.holds("*_[k]"))
    for task in "inExecutor", "whenCompiled", "onItsOwn":
        pattern = f"jdk.internal.vm.Continuation.enter*; ...; Waits.{task}*; Waits.query* x21"
        parked.check(f"{pattern}; java.lang.Thread.sleep*", when=f"Waits.{task}*", at_least=250_000)
    assert not parked.truncated().stacks
    asleep = profile.holding("[sleeping]")
    assert asleep.holding("Waits.*").weight > 0.7 * asleep.weight


def test_virtual_threads_that_the_collector_moves(unspool, build):
    java = (java_home("21") / "bin/java", "-Xmx64m", "-cp", build("Waits.java"))
    profile = unspool.record("-e", "off-cpu", "--", *java, "Waits", "churn").profile
    parked = profile.where(lambda stack: not stack.holds("*_[k]"))
    for side in "Left", "Right":
        pattern = (
            f"jdk.internal.vm.Continuation.enter*; ...; Waits.outer{side}*; Waits.inner{side}*"
        )
        parked.check(pattern, at_least=3_000_000)
    assert parked.truncated().weight < 0.02 * parked.weight


def test_what_cannot_be_seen_is_said(unspool, build):
    recording = unspool.record(*WALL, "--", node("22"), "-e", "setTimeout(() => {}, 300)")
    assert recording.stderr.count("pending async functions can't be seen") == 1
    assert recording.profile.holding("uv__io_poll").weight > 250_000
    java = (java_home("25") / "bin/java", "-XX:+UseZGC", "-cp", build("Waits.java"))
    assert "with ZGC" in unspool.record(*WALL, "--", *java, "Waits", "virtual").stderr
