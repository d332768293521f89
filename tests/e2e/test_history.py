"""The flight recorder: --keep and --when."""

import signal
from pathlib import Path

import pytest

from harness import needs
from harness.receivers import Monitor, Samples
from harness.stacks import Profile

pytestmark = needs.uprobes

SLOW = ("--when", "uprobe:handle if duration > 100ms")


@pytest.fixture
def app(build):
    return build("slow_calls.cc", "-g")


def dumps():
    return sorted(path.name for path in Path().glob("out*.folded"))


def test_one_slow_call_gives_one_dump_of_the_time_around_it(unspool, app):
    recording = unspool.record("--keep", "500ms", *SLOW, "--", app, "burns", 2500)
    assert dumps() == ["out.folded"]
    recording.check("_start; ...; main; handle; rare")
    assert recording.profile.holding("rare").weight == pytest.approx(200, rel=0.15)
    assert 1 < recording.stats["duration_seconds"] < 2.2
    assert "skipped" not in recording.stderr


def test_what_is_too_old_is_forgotten(unspool, app):
    last = ("--when", "uprobe:handle if request == 1499")
    profile = unspool.record("--keep", "400ms", *last, "--", app, "burns", 1500).profile
    assert not profile.holding("rare").stacks
    assert 100 < profile.holding("usual").weight < 700


def test_dumps_are_limited_and_the_skipped_counted(unspool, app):
    recording = unspool.record("--keep", "1m", *SLOW, "--", app, "repeats")
    assert dumps() == ["out.folded"]
    assert "skipped 9 dumps" in recording.stderr


def test_later_dumps_are_numbered_and_share_no_sample(unspool, app):
    when = ("--when", "uprobe:handle if request == 0 || request == 1999", "--dump-gap", "1s")
    unspool.record("-e", "uprobe:handle", "--keep", "1m", *when, "--", app, "burns", 2000)
    assert dumps() == ["out-2.folded", "out.folded"]
    assert sum(Profile.read(name).weight for name in dumps()) == 2000


def test_a_program_overwritten_while_its_history_waits_gets_no_other_names(unspool, app, build):
    # It is too large to be copied.
    other = build("chain.c")
    script = f"cp {app} app; truncate -s 3M app; ./app burns 200; sleep 1; cp {other} app"
    recording = unspool.record("--keep", "1m", "--", "sh", "-ec", script)
    assert "app was overwritten" in recording.stderr
    assert recording.profile.of_process("app").weight > 50
    assert not recording.profile.holding("main").stacks


def test_a_call_that_has_not_returned(unspool, app):
    profiler = unspool.start_recording("-e", "wall", "--keep", "5s", *SLOW, "--", app, "hangs")
    profiler.wait_for_output("wrote")
    assert "handle has not returned after" in profiler.stderr
    assert Profile.read("out.folded").matching("...; handle; pause").weight > 1_000_000
    profiler.signal(signal.SIGTERM)
    profiler.wait(None)
    assert dumps() == ["out.folded"]


def test_a_call_that_threw_is_not_taken_to_hang(unspool, app):
    process = unspool.start_recording("--keep", "5s", *SLOW, "--", app, "throws").wait()
    assert "nothing was written" in process.stderr
    assert not dumps()


def test_a_crash_comes_with_its_stack(unspool, app):
    flags = ("--keep", "5s", "--when", "crash", "-o", "out.pb.gz")
    recording = unspool.record(*flags, "--", app, "crashes", status=128 + signal.SIGSEGV)
    assert "crashed with SIGSEGV" in recording.stderr
    assert recording.profile.holding("usual").weight > 50
    crash = Profile.parse(unspool.run("report", "out.pb.gz", "--show", "crash", "-o", "-").stdout)
    crash.check("_start; ...; main; handle; faults", at_least=1, share=1)
    assert "crashed with SIGSEGV" in unspool.run("report", "out.pb.gz").stdout


def test_a_fault_that_is_handled_is_no_crash(unspool):
    script = "trap : SEGV; kill -SEGV $$"
    flags = ("--keep", "5s", "--when", "crash")
    assert "nothing was written" in unspool.run("record", *flags, "--", "sh", "-c", script).stderr


def test_signals(unspool, app, spawn):
    server, other = (spawn(app, "burns", 100_000) for _ in range(2))
    profiler = unspool.start_recording("--keep", "1s", "--when", "signal:winch", "-p", server.pid)
    profiler.wait_until_recording()
    other.signal(signal.SIGWINCH)
    other.kill()
    server.signal(signal.SIGWINCH)
    profiler.wait_for_output("wrote out.folded")
    assert f"(pid {server.pid}) was sent SIGWINCH" in profiler.stderr
    profiler.signal(signal.SIGUSR1)
    profiler.wait_for_output("wrote out-2.folded")
    profiler.signal(signal.SIGINT)
    assert "skipped" not in profiler.wait().stderr
    assert Profile.read("out-2.folded").holding("usual").stacks


def test_with_no_condition_the_end_is_written(unspool, app):
    profile = unspool.record("--keep", "300ms", "--", app, "burns", 1200).profile
    assert profile.holding("usual").stacks
    assert not profile.holding("rare").stacks


def test_the_agent_publishes_only_its_dumps(unspool, app, spawn):
    server = spawn(app, "repeats", 100_000)
    server.signal(signal.SIGSTOP)
    flags = ("--keep", "1m", *SLOW, "-e", "wall", "--dir", "kept", "--listen", 0)
    agent = unspool.start("agent", *flags, "-p", server.pid).wait_until_recording()
    server.signal(signal.SIGCONT)
    monitor = Monitor(agent)
    monitor.wait_for("skipped_dumps_total", 9)
    monitor.wait_for("delivered_samples_total")
    agent.signal(signal.SIGTERM)
    agent.wait()
    assert len(list(Path("kept").glob("*.pb.gz"))) == 1
    assert Samples.in_folder("kept").through("...; handle; usleep").total > 500_000_000


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--when", "crash"), "add --keep"),
        (("--keep", "1s", "--when", "boom"), "use crash, oom"),
        (("--keep", "1s", "--when", "signal:BOOM"), "no signal 'BOOM'"),
        (("--keep", "1ms"), "100ms"),
        (("--keep", "1s", "-e", "critical-path"), "add --during"),
    ],
)
def test_mistakes(unspool, flags, message):
    assert message in unspool.refuses("record", *flags, "--", "true")


@pytest.mark.guest(
    """
    when="--keep 20s -F 99 --when crash --when oom --when signal:TERM"
    $U record $when --show crash -o crash.folded -- ./app crashes || true
    mkdir /sys/fs/cgroup/hoard; echo +memory > /sys/fs/cgroup/cgroup.subtree_control
    echo 40M > /sys/fs/cgroup/hoard/memory.max
    $RECORD $when -- sh -c 'echo $$ > /sys/fs/cgroup/hoard/cgroup.procs; exec ./app hoards' || true
    $U record $when -o signal.folded -- sh -c 'kill $$' || true
    rmdir /sys/fs/cgroup/hoard
    """,
    programs={"app": "slow_calls.cc"},
)
def test_a_crash_an_oom_kill_and_a_signal_in_guests(guest):
    Profile.parse(guest.read("crash.folded")).check("...; handle; faults", at_least=1)
    assert guest.stderr.count("was killed for want of memory") == 1
    assert "was sent SIGTERM" in guest.stderr
    assert "skipped" not in guest.stderr
    assert guest.recording().profile.holding("handle").stacks
