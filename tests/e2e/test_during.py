"""--during keeps what happened inside some calls. tests/programs/slow_calls.* have the numbers."""

import signal

import pytest

from harness import needs
from harness.stacks import Profile
from harness.tables import json_rows

pytestmark = needs.uprobes

SLOW = ("--during", "uprobe:handle if duration > 100ms")
SLOW_IN_GO = ("--during", "uprobe:main.handle if duration > 300ms")
MS = 1000  # Folded text counts microseconds.


@pytest.fixture
def app(build):
    return build("slow_calls.cc", "-g")


def check_only(profile, frame):
    """A tick may come as the probe itself is handled."""
    assert profile.holding(frame).weight >= 0.98 * profile.weight > 0, profile


def test_the_slow_call_alone_and_against_the_others(unspool, app):
    recording = unspool.record(*SLOW, "-o", "out.pb.gz", "--", app, "burns")
    recording.check("_start; ...; main; handle; rare")
    check_only(recording.profile, "rare")
    assert recording.profile.weight == pytest.approx(200, rel=0.15)
    assert "During 1 of 300 calls" in recording.stderr

    rows = {row["name"]: row for row in json_rows(unspool, "diff", "out.pb.gz", "--total")}
    assert (rows["rare"]["before"], rows["usual"]["after"]) == (0, 0)
    assert rows["rare"]["after"] == pytest.approx(200, rel=0.15)
    assert rows["usual"]["before"] == pytest.approx(1, rel=0.2)
    assert rows["rare"]["per"] == "call"
    assert not {"outside", "bystander"} & set(rows)
    by_share = json_rows(unspool, "diff", "out.pb.gz", "--from", "1ms", "-o", "change.html")
    assert {row["per"] for row in by_share} == {"share"}


@pytest.mark.parametrize(
    ("condition", "rare", "usual"),
    [("", 200, 299), ("if request < 50", 0, 50), ("if ret >= 100 && ret < 200", 200, 99)],
)
def test_conditions(unspool, app, condition, rare, usual):
    profile = unspool.record("--during", f"uprobe:handle {condition}", "--", app, "burns").profile
    check_only(profile, "handle")
    assert profile.holding("rare").weight == pytest.approx(rare, rel=0.15)
    assert profile.holding("usual").weight == pytest.approx(usual, rel=0.25)


def test_wall_and_the_critical_path(unspool, app):
    events = ("-e", "wall", "-e", "critical-path")
    wall = unspool.record(*events, *SLOW, "-o", "out.pb.gz", "--", app, "waits").profile
    check_only(wall, "asks_backend")

    def shown(event):
        return Profile.parse(unspool.run("report", "out.pb.gz", "--show", event, "-o", "-").stdout)

    path = shown("critical-path")
    assert path.weight == pytest.approx(wall.weight, rel=0.03)
    assert path.holding("query").weight >= 90 * MS
    assert path.matching("...; backend; usleep").weight >= 99 * MS
    assert not path.holding("usual").stacks
    assert shown("critical-path in other calls").holding("usual").weight >= 250 * MS


def test_allocations(unspool, app):
    flags = ("-e", "alloc", "-e", "leaks", "--alloc-interval", 1, *SLOW, "-o", "out.pb.gz")
    assert unspool.record(*flags, "--", app, "allocates").profile.weight == 10_000_000
    for event, total in {"leaks": 10_000_000, "alloc in other calls": 299_000}.items():
        shown = unspool.run("report", "out.pb.gz", "--show", event, "-o", "-")
        assert Profile.parse(shown.stdout).weight == total


def test_a_system_call(unspool, app):
    during = ("--during", "syscall:read if duration > 150ms && fd == 5")
    profile = unspool.record("-e", "wall", *during, "--", app, "waits").profile
    check_only(profile, "asks_backend")
    assert profile.weight >= 195 * MS


@pytest.mark.parametrize("condition", ["", "if duration > 100ms"])
def test_a_call_that_an_exception_left_is_over(unspool, app, condition):
    recording = unspool.record("--during", f"uprobe:handle {condition}", "--", app, "throws")
    assert not recording.profile.holding("outside").stacks
    assert bool(recording.profile.holding("usual").stacks) == (not condition)


def test_nested_calls_count_once(unspool, app):
    recording = unspool.record(*SLOW, "--group-by", "label:call", "--", app, "recurses")
    assert recording.profile.holding("call=1").weight == pytest.approx(300, rel=0.15)
    assert "During 1 of 300 calls" in recording.stderr


@pytest.mark.parametrize("event", ["wall", "critical-path"])
def test_a_call_that_never_returns(unspool, app, event):
    recording = unspool.record("-e", event, *SLOW, "-d", "1.5s", "--", app, "hangs")
    check_only(recording.profile, "pause")
    assert recording.profile.weight > 500 * MS


def test_a_running_process(unspool, app, spawn):
    server = spawn(app, "repeats", 100_000)
    server.signal(signal.SIGSTOP)
    profiler = unspool.start_recording("-e", "wall", *SLOW, "-p", server.pid, "-d", "3s")
    profiler.wait_until_recording()
    server.signal(signal.SIGCONT)
    recording = unspool.finish_recording(profiler)
    assert recording.profile.holding("usleep").weight == pytest.approx(1200 * MS, rel=0.1)
    assert "--alloc-interval" in unspool.refuses("record", "-e", "alloc", *SLOW, "-p", server.pid)


@pytest.mark.parametrize(
    ("event", "least", "most"),
    [
        ("cpu", 170, 240),
        ("wall", 420 * MS, 1500 * MS),
        ("critical-path", 420 * MS, 1500 * MS),
        ("alloc", 10_000_000, 10_100_000),
    ],
)
def test_a_goroutine_is_followed_across_threads(unspool, build, event, least, most):
    profile = unspool.record("-e", event, *SLOW_IN_GO, "--", build("slow_calls.go")).profile
    assert least <= profile.holding("main.rare").weight <= most
    assert not profile.holding("main.bystander").stacks
    assert not profile.holding("main.usual").stacks


def test_what_is_said_when_there_is_nothing(unspool, app):
    never = ("--during", "uprobe:handle if duration > 1m")
    recording = unspool.record(*never, "-o", "out.pb.gz", "--", app, "burns", 50)
    assert "no call met the condition" in recording.stderr
    assert "in the chosen calls" in unspool.refuses("diff", "out.pb.gz")
    unspool.record("-o", "plain.pb.gz", "--", app, "burns", 50)
    assert "--during" in unspool.refuses("diff", "plain.pb.gz")
    no_call = ("--during", "tracepoint:sched:sched_switch")
    assert "has an end" in unspool.refuses("record", *no_call, "--", app)


@pytest.mark.guest(
    """
    $RECORD -F 99 -e wall -e critical-path -e alloc --during 'uprobe:handle if ret == 100' \
        -o out.pb.gz -- ./app waits 105
    $U report out.pb.gz --show critical-path -o path.folded
    $U record -F 99 --during 'uprobe:main.handle if request == 100' -o go.folded -- ./go
    """,
    programs={"app": "slow_calls.cc -g", "go": "slow_calls.go"},
)
def test_in_guests(guest):
    wall = guest.recording().profile
    assert wall.holding("asks_backend").weight >= 0.9 * wall.weight > 0
    assert Profile.parse(guest.read("path.folded")).holding("backend").weight >= 0.8 * wall.weight
    go = Profile.parse(guest.read("go.folded"))
    assert go.holding("main.rare").weight >= 5
    assert not go.holding("main.bystander").stacks
