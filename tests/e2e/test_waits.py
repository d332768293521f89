"""Time off the CPU: off-cpu and wall. Weights are microseconds."""

import os
import re
from pathlib import Path

import pytest

from harness import isolation, needs, shop
from harness.processes import wait_until
from harness.tables import json_rows, rows

pytestmark = needs.bpf

MAIN = "_start; ...; main"
BLOCKED = "*; start_thread; blocks_for_good; *pause; ...; [sleeping]"


def start_blocked(spawn, build, *wrapper):
    app = spawn(*wrapper, build("waits.c"), "blocked")
    tasks = Path(f"/proc/{app.pid}/task")
    wait_until(
        lambda: [(t / "stat").read_text().split()[2] for t in tasks.iterdir()] == ["S"] * 2,
        "both threads to block",
    )
    return app


def test_sleep_is_counted_against_its_stack(unspool, build):
    profile = unspool.record("-e", "off-cpu", "--", build("waits.c"), "sleep").profile
    asleep = profile.holding("[sleeping]")
    asleep.check(f"{MAIN}; sleeps; usleep; ...; schedule_[k]", when="sleeps", at_least=399_000)
    asleep.check(f"{MAIN}; naps; usleep", when="naps", at_least=99_000)
    assert not profile.holding("*bpf_*").stacks


LOOKALIKES = {"by_pipe": "*pipe_*", "by_eventfd": "eventfd_*", "by_socket": "unix_stream_*"}


def check_lookalikes(profile):
    """Both halves of each stack are of one way, in the waiter's frames and in its waker's."""
    for way, kernel_frame in LOOKALIKES.items():
        waits = profile.matching(f"...; {way}; trades; ...; [sleeping]")
        assert waits.matching(f"...; {way}; ...; {kernel_frame}; ...; [sleeping]").stacks
        for other in set(LOOKALIKES.values()) - {kernel_frame}:
            assert not waits.holding(other).stacks


def test_stacks_that_look_alike_are_never_taken_for_one_another(unspool, build):
    command = (*isolation.ONE_CPU, build("lookalikes.c", "-pthread"), 2000)
    check_lookalikes(unspool.record("-e", "off-cpu", "--wakers", "--", *command).profile)


@pytest.mark.guest(
    "$RECORD -e off-cpu --wakers -- ./lookalikes 100",
    programs={"lookalikes": "lookalikes.c -pthread"},
)
def test_stacks_that_look_alike_on_other_kernels(guest):
    check_lookalikes(guest.recording().profile)


@pytest.mark.parametrize(
    ("limit", "kept", "dropped"),
    [("--min-block", "sleeps", "naps"), ("--max-block", "naps", "sleeps")],
)
def test_limits(unspool, build, limit, kept, dropped):
    recording = unspool.record("-e", "off-cpu", limit, "300ms", "--", build("waits.c"), "sleep")
    asleep = recording.profile.holding("[sleeping]")
    assert asleep.holding(kept).weight > 99_000
    assert asleep.holding(dropped).weight == 0


@pytest.mark.parametrize("event", ["off-cpu", "critical-path"])
def test_a_wait_whose_end_went_unseen_still_counts(unspool, build, event):
    app = build("unseen_switch.cc", "-pthread", "-lbpf")
    recording = unspool.record("-e", event, "--", app)
    asleep = recording.profile.matching(f"{MAIN}; sleeps; ...; [sleeping]")
    assert asleep.weight == pytest.approx(int(recording.stdout), abs=25_000)


def test_limits_that_leave_nothing_are_refused(unspool):
    limits = ("--min-block", "2s", "--max-block", "1s")
    assert "--max-block" in unspool.refuses("record", "-e", "off-cpu", *limits, "--", "true")


def test_waiting_for_a_cpu_is_told_apart(unspool, build):
    app = build("chain.c")
    script = f"{app} 200 & {app} 200; wait"
    profile = unspool.record("-e", "off-cpu", "--", *isolation.ONE_CPU, "sh", "-c", script).profile
    profile.holding("leaf").check(
        f"{MAIN}; outer; middle; leaf; ...; [waiting for a CPU]", at_least=250_000, when="leaf"
    )


def test_a_new_childs_wait_for_its_first_cpu_counts(unspool, build, folder):
    # The real-time parent keeps the one CPU from its child for 100 ms.
    source = "int fork(void); int main() { if (fork()) { BURN(100); wait(0); } }"
    (folder / "a.c").write_text(f"#include <sys/wait.h>\n#include <burn.h>\n{source}")
    command = (*isolation.ONE_CPU, "chrt", "--fifo", 1, build(folder / "a.c"))
    profile = unspool.record("-e", "off-cpu", "--", *command).profile
    assert profile.matching("[waiting for a CPU]").weight > 99_000


@pytest.mark.parametrize("wrapper", [[], isolation.ONE_CPU], ids=["free", "crowded"])
def test_wall_adds_up_to_each_threads_lifetime(unspool, build, wrapper):
    command = (*wrapper, build("waits.c"), "mix")
    recording = unspool.record("-e", "wall", "--group-by", "thread", "--", *command)
    lifetimes = re.findall(r"(\d+) (\d+)", recording.stdout)
    assert len(lifetimes) == 3
    for tid, lifetime in lifetimes:
        weight = recording.profile.holding(f"[thread {tid} *").holding("mixes").weight
        assert weight == pytest.approx(int(lifetime), rel=0.05)


# A throttled timer misses ticks, as one does whose CPU a hypervisor has taken.
@pytest.mark.guest(
    """
    limit=/proc/sys/kernel/perf_event_max_sample_rate
    trap "echo $(cat $limit) > $limit" EXIT
    $RECORD -e wall -F 999 -- sh -ec "echo 1 > $limit; exec ./waits spin" > lifetime
    """,
    programs={"waits": "waits.c"},
)
def test_wall_counts_the_ticks_that_were_missed(guest):
    recording = guest.recording()
    lifetime = int(guest.read("lifetime"))
    assert recording.stats["taken"] - recording.stats["missed"] < 0.7 * lifetime / 1000
    assert recording.profile.holding("spins").weight == pytest.approx(lifetime, rel=0.1)


def check_blocked_throughout(recording):
    duration = recording.stats["duration_seconds"] * 1e6
    profile = recording.profile.of_process("waits")
    profile.check(BLOCKED, when="blocks_for_good", at_least=0.95 * duration)
    profile.check(f"{MAIN}; *pthread*join*; ...; [sleeping]", when="main", at_least=0.95 * duration)
    assert profile.weight <= 2.01 * duration


def test_a_thread_that_is_blocked_throughout_appears(unspool, build, spawn):
    app = start_blocked(spawn, build)
    check_blocked_throughout(unspool.record("-e", "off-cpu", "-p", app.pid, "-d", "1s"))
    assert app.running


def test_blocked_threads_of_a_whole_namespace(unspool, build):
    setup = isolation.after(f"{build('waits.c')} blocked & sleep 0.3")
    wrapper = [*isolation.OWN_PID_NAMESPACE, *setup]
    check_blocked_throughout(unspool.record("-e", "wall", "-a", "-d", "1s", wrapper=wrapper))


@needs.cgroup2
def test_blocked_threads_of_a_cgroup(unspool, build, spawn):
    group = needs.cgroup2_mount() / f"unspool-test-waits-{os.getpid()}"
    (group / "inner").mkdir(parents=True)
    start_blocked(spawn, build)
    inside = start_blocked(spawn, build, *isolation.after(f"echo $$ > {group}/inner/cgroup.procs"))
    try:
        check_blocked_throughout(unspool.record("-e", "off-cpu", "--cgroup", group, "-d", "1s"))
    finally:
        inside.kill()
        (group / "inner").rmdir()
        group.rmdir()


def test_every_switch_of_a_busy_pair_is_counted(unspool, build):
    command = (*isolation.ONE_CPU, build("waits.c"), "ping-pong", 100_000)
    recording = unspool.record("-e", "off-cpu", "--", *command)
    switches = sum(map(int, recording.stdout.split()))
    assert switches > 50_000
    assert recording.stats["lost"] == 0
    # A switch is one sample, or two if the thread slept and then waited for the CPU.
    assert switches - 100 <= recording.stats["complete"] <= 2 * switches + 100
    recording.profile.check(f"{MAIN}; ...; rallies")


def test_events_are_kept_apart(unspool, build):
    events = ("-e", "cpu", "-e", "off-cpu", "-e", "page-faults")
    first = unspool.record(*events, "-o", "all.pb.gz", "--", build("waits.c"), "mix").profile
    first.check("*; start_thread; mixes; leaf", at_least=400)
    assert not first.holding("[sleeping]").stacks
    unspool.run("report", "all.pb.gz", "--show", "off-cpu", "-o", "off.folded")
    first.read("off.folded").check("*; start_thread; mixes; naps", at_least=1_000_000)


@pytest.mark.parametrize("backend", ["bpf", "perf"])
def test_page_faults_by_period(unspool, build, backend):
    touches = "b = bytearray(4096 * 2000)\nimport resource\nprint(resource.getrusage(0).ru_minflt)"
    options = ("--backend", backend, "-e", "page-faults", "-c", 20)
    recording = unspool.record(*options, "--", "/usr/bin/python3", "-Sc", touches)
    lost = 20 * recording.stats["lost"]
    assert recording.profile.weight + lost == pytest.approx(int(recording.stdout), rel=0.15)
    recording.profile.check_whole(0.95)


# Reading a loop device waits for I/O, whatever the file system.
@pytest.mark.guest(
    """
    truncate -s 1M /run/waits-disk; disk=$(losetup -f --show /run/waits-disk)
    ./waits blocked & blocked=$!
    sh -c "while [ ! -e go ]; do sleep 0.2; done; ./waits disk $disk; sleep 1" & reader=$!
    trap 'kill $blocked' EXIT
    $RECORD -e off-cpu -p $blocked,$reader 2> log & recorder=$!
    until grep -q Recording log; do kill -0 $recorder || { cat log >&2; exit 1; }; sleep 0.2; done
    touch go; wait $reader; kill $recorder; wait $recorder
    """,
    programs={"waits": "waits.c"},
)
def test_kinds_of_wait(guest):
    profile = guest.recording().profile
    profile.check(BLOCKED, when="blocks_for_good", at_least=1_000_000)
    profile.holding("syncs").check(f"{MAIN}; syncs; *pread*; ...; [waiting for I/O]", at_least=1)


@pytest.mark.guest(
    "$RECORD -e cycles -F 99 -- ./app 1000",
    programs={"app": "chain.c"},
    kernels=["6.1-arm64", "6.12-arm64"],
)
def test_hardware_counter(guest):
    guest.recording().profile.check(f"{MAIN}; outer; middle; leaf", at_least=1_000_000)


NAPS = "/usr/bin/python3", "-c", "import time\nfor _ in range(400): time.sleep(0.002)"
WALL = [
    (shop.SERVER, "main;writev", 0, 40),
    (shop.SERVER, "main;writev;schedule_[k];[waiting for a CPU]", 40, 940),
    (shop.SERVER, "main;writev;schedule_[k];[sleeping]", 980, 20),
    (shop.WORKER, "start;read;schedule_[k];[waiting for I/O]", 0, 500),
]


def test_wall_tables_say_what_each_row_was_doing(unspool):
    report = unspool.run("report", shop.write_wall("wall.pb.gz", WALL))
    assert "Running  CPU wait  Sleeping   I/O  Function" in report.stdout
    assert rows(report)[0][4:8] == ["4%", "94%", "2%", "writev"]
    assert rows(unspool.run("report", "wall.pb.gz", "--by", "thread"))[0][2:5] == [
        "4%",
        "94%",
        "2%",
    ]
    read = json_rows(unspool, "report", "wall.pb.gz", "--from", "100ms", "--to", "141ms")[0]
    assert read["self_by_state"] == {
        "running": 0,
        "waiting_for_cpu": 0,
        "sleeping": 0,
        "waiting_for_io": 41_000_000,
    }


@pytest.mark.parametrize("command", [("sleep", "1"), NAPS], ids=["one-wait", "short-waits"])
def test_a_range_holds_as_much_wall_time_as_it_is_long(unspool, command):
    unspool.run("record", "-e", "wall", "-o", "out.pb.gz", "--", *command)
    for start, end in (417, 458), (460, 481), (300, 800):
        flags = "--by", "thread", "--from", f"{start}ms", "--to", f"{end}ms"
        (thread,) = json_rows(unspool, "report", "out.pb.gz", *flags)
        assert thread["total"] / 1e6 == pytest.approx(end - start, abs=12)
