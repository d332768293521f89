"""critical-path: what a command was really waiting for. Weights are microseconds."""

import signal
from pathlib import Path

import pytest

from harness import isolation, needs
from harness.runtimes import JAVAS, java_home
from harness.tables import json_rows

pytestmark = needs.bpf

PATH = ("-e", "critical-path")


def own(profile, function):
    """The weight of a function, other than as the rival of a thread that waited for a CPU."""

    def is_own(stack):
        rival = [i for i, frame in enumerate(stack.frames) if frame.startswith("[kept waiting")]
        return function in stack.frames[: min(rival, default=None)]

    return profile.where(is_own).weight


def check_chain(recording, printed, tolerance=0.1):
    """The program times its own steps, all of which are on the path."""
    steps = dict(zip(("computes", "naps", "prepares"), map(int, printed.split()), strict=True))
    for function, time in steps.items():
        assert own(recording.profile, function) == pytest.approx(time, rel=tolerance), function
    assert own(recording.profile, "passes_by") == 0
    # The process can't end until the bystander has, but it never waits out one of its sleeps.
    assert own(recording.profile.holding("[woken by the timer]"), "bystander") == 0
    assert recording.profile.matching("...; backend; ...; naps; ...; [woken by the timer]").stacks


@pytest.mark.parametrize("wrapper", [(), isolation.OWN_PID_NAMESPACE], ids=["plain", "namespace"])
def test_through_a_lock_and_pipes(unspool, build, wrapper):
    command = ("--", "sh", "-c", f"{build('causes.c', '-pthread')} chain; true")
    recording = unspool.record(*PATH, *command, wrapper=wrapper)
    check_chain(recording, recording.stdout)
    assert not recording.profile.holding("[truncated: wait lost]").stacks


@pytest.mark.guest(
    "$RECORD -e critical-path -- ./causes chain > printed",
    programs={"causes": "causes.c -pthread"},
    kernels=["5.10", "6.1", "6.12", "6.12-arm64"],
)
def test_on_other_kernels(guest):
    check_chain(guest.recording(), guest.read("printed"), tolerance=0.25)


@pytest.mark.parametrize("lock", ["mutex", "rwlock"])
def test_a_locks_holder_is_on_the_path_only_while_it_is_waited_for(unspool, build, lock):
    recording = unspool.record(*PATH, "--", build("causes.c", "-pthread"), "meets", lock)
    assert own(recording.profile, "prepares") == pytest.approx(int(recording.stdout), rel=0.1)
    assert own(recording.profile, "holds") > 25_000


def test_gos_watchdog_does_not_take_the_path_from_a_busy_goroutine(unspool, build):
    # On a busy machine the collector's threads wait for CPUs, and that is rightly on the path.
    command = (*isolation.AHEAD_OF_OTHERS, build("makes_garbage.go"))
    profile = unspool.record(*PATH, "--", *command).profile
    assert own(profile.holding("[sleeping]"), "runtime.sysmon") < 0.02 * profile.weight
    assert own(profile, "main.work") > 0.5 * profile.weight


@pytest.mark.parametrize("version", JAVAS)
def test_the_thread_that_pauses_a_jvm_does_not_take_the_path(unspool, build, version):
    command = (java_home(version) / "bin/java", "-cp", build("Waits.java"), "Waits", "interruption")
    profile = unspool.record(*PATH, "--", *command).profile
    assert own(profile, "Waits.works_[j]") > 600_000


def test_through_a_socket_and_a_child(unspool, build):
    profile = unspool.record(*PATH, "--", build("causes.c", "-pthread"), "loopback").profile
    server = profile.of_process("server")
    assert own(server, "computes") > 270_000
    assert own(server, "naps") > 190_000
    assert profile.holding("asks").holding("[sleeping]").weight < 0.1 * profile.weight


def test_a_thread_that_exit_ends_is_not_waited_for(unspool, build):
    script = f"{build('causes.c', '-pthread')} naps-beside-spinner; true"
    profile = unspool.record(*PATH, "--", "sh", "-c", script).profile
    assert own(profile, "naps") > 400_000
    assert own(profile, "spins_for_good") < 20_000


def test_a_rival_for_the_cpu_is_shown_with_its_stack(unspool, build):
    script = f"{build('chain.c', name='hog')} 5000 & {build('chain.c')} 200; kill $!"
    command = (*isolation.AHEAD_OF_OTHERS, *isolation.ONE_CPU, "sh", "-c", script)
    profile = unspool.record(*PATH, "--", *command).profile
    delayed = "...; leaf; ...; [waiting for a CPU]; [kept waiting by hog]; _start; ...; leaf"
    assert profile.matching(delayed).weight > 120_000
    assert not profile.of_process("hog").holding("leaf").stacks


def test_make_follows_the_longest_chain_of_steps(unspool):
    steps = {"fetch": 0.3, "unpack": 0.2, "manual": 0.35, "link": 0.1}
    needs_first = {"link": "unpack manual", "unpack": "fetch"}
    for name in steps:
        Path(f"{name}-step").symlink_to("/bin/sleep")
    rules = (f"{s}: {needs_first.get(s, '')}\n\t./{s}-step {time}\n" for s, time in steps.items())
    Path("Makefile").write_text("".join(rules))
    recording = unspool.record(*PATH, "-o", "out.pb.gz", "--", "make", "-j4", "link")
    asleep = recording.profile.holding("[woken by the timer]")
    assert asleep.processes == {"fetch-step", "unpack-step", "link-step"}
    for name in "fetch", "unpack", "link":
        assert asleep.of_process(f"{name}-step").weight >= steps[name] * 0.99e6
    total = sum(row["self"] for row in json_rows(unspool, "report", "out.pb.gz"))
    assert 0.6e9 < total < recording.stats["duration_seconds"] * 1e9
    assert "fetch-step" in unspool.run("report", "out.pb.gz", "--by", "thread").stdout


def test_a_lost_record_ends_the_path_with_a_mark(unspool, build):
    # The ring fills while Unspool is stopped.
    script = f"kill -STOP $PPID; {build('waits.c')} ping-pong 20000; kill -CONT $PPID; sleep 0.5"
    script += "; sleep 0.3; true"
    recording = unspool.record(
        *PATH, "--buffer", "256K", "--", *isolation.ONE_CPU, "sh", "-c", script
    )
    assert recording.stats["lost"] > 0
    assert recording.profile.of_process("sleep").holding("[woken by the timer]").weight > 290_000
    assert recording.profile.holding("[truncated: wait lost]").weight > 0
    assert own(recording.profile, "rallies") == 0


def test_a_running_process_has_the_path_of_its_main_thread(unspool, spawn):
    app = spawn("sh", "-c", "while :; do sleep 0.1; done")
    recording = unspool.record(*PATH, "-p", app.pid, "-d", "1s")
    assert recording.profile.weight == pytest.approx(1e6, rel=0.1)
    assert recording.profile.of_process("sleep").holding("[woken by the timer]").weight > 600_000


def test_a_command_that_is_interrupted_keeps_its_path(unspool):
    script = "sleep 0.3; echo second step; exec sleep 60"
    process = unspool.start_recording(*PATH, "--", "sh", "-c", script)
    process.wait_for_output("second step")
    process.signal(signal.SIGINT)
    profile = unspool.finish_recording(process, status=None).profile
    assert profile.holding("[woken by the timer]").weight > 290_000


@pytest.mark.parametrize("flags", [("-a", "-d", "1s"), ("--comm", "x", "--", "true")])
def test_a_target_without_one_path_is_refused(unspool, flags):
    message = unspool.refuses("record", *PATH, *flags, wrapper=isolation.OWN_PID_NAMESPACE)
    assert "critical path" in message
