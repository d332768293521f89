"""contention: who held the locks that threads waited for. Weights are microseconds."""

import re
import signal
from pathlib import Path

import pytest

from harness import PROGRAMS, isolation, needs
from harness.processes import wait_until
from harness.runtimes import JAVAS, PYTHONS, java_home, python

pytestmark = needs.bpf

CONTENTION = ("-e", "contention")


def held(profile, function, lock):
    return profile.matching(f"...; {function}; ...; [lock {lock}]").weight


def check_turns(profile, lock, waited):
    """Four threads wait behind each of two holders, of which one takes ten times as long."""
    long, brief = held(profile, "holds_long", lock), held(profile, "holds_briefly", lock)
    assert long >= 0.9 * 20 * 4 * 30_000
    assert 0.5 * 20 * 4 * 3_000 <= brief <= long / 5
    assert 0.85 * waited <= profile.holding(f"[lock {lock}]").weight <= waited
    assert not profile.holding("idles").holding("*pthread_cond*").stacks


def test_waiting_is_charged_to_the_holders(unspool, build):
    recording = unspool.record(*CONTENTION, "-o", "out.pb.gz", "--", build("locks.cc"), "turns")
    check_turns(recording.profile, "shop::ledger", int(recording.stdout))
    assert not recording.profile.holding("[lock shop::ledger]").holding("*_[k]").stacks
    assert re.search(r"% .* hold(s_long)? +shop::ledger", recording.stderr.splitlines()[1])
    assert "[lock shop::ledger]" in unspool.run("report", "out.pb.gz", "-n", 1).stdout


def test_a_lock_without_a_symbol_is_named_by_its_address(unspool, build):
    recording = unspool.record(*CONTENTION, "--", build("locks.cc"), "on-the-stack")
    address, waited = recording.stdout.split()
    check_turns(recording.profile, address, int(waited))


def test_a_stripped_static_program(unspool, build):
    recording = unspool.record(*CONTENTION, "--", build("locks.cc", "-static", "-s"), "turns")
    waited = recording.profile.holding("[lock locks+0x*]").weight
    assert waited == pytest.approx(int(recording.stdout), rel=0.15)


def test_readers_and_writers_share_one_lock(unspool, build):
    profile = unspool.record(*CONTENTION, "--", build("locks.cc"), "shared").profile
    assert held(profile, "writes_catalogue", "shop::catalogue") > 170_000
    assert held(profile, "reads_catalogue", "shop::catalogue") > 70_000


def test_a_wait_that_gives_up_is_the_waiters_own(unspool, build):
    profile = unspool.record(*CONTENTION, "--", build("locks.cc"), "timeout").profile
    pattern = "...; gives_up; ...; [holder not seen]; [lock shop::till]"
    profile.check(pattern, at_least=90_000)


def test_rust(unspool, build):
    profile = unspool.record(*CONTENTION, "--", build("locks.rs")).profile
    assert held(profile, "locks::holds_mutex", "locks::LEDGER*") > 170_000
    assert held(profile, "locks::holds_for_reading", "locks::CATALOGUE*") > 170_000
    assert profile.holding("[lock locks::*]").weight > 0.95 * profile.weight


@pytest.mark.parametrize("version", JAVAS)
def test_java(unspool, build, version):
    command = (java_home(version) / "bin/java", "-cp", build("Waits.java"), "Waits", "locks")
    profile = unspool.record(*CONTENTION, "--", *command).profile
    # Two threads wait for 400 ms behind each holder.
    assert held(profile, "Waits.holdsInventory*", "Waits$Inventory") > 700_000
    assert held(profile, "Waits.holdsLedger*", "ReentrantLock in Waits.needsLedger") > 700_000
    assert not profile.holding("Waits.idles*").holding("*park*").stacks


@pytest.mark.parametrize("version", ["debian", *PYTHONS])
def test_the_gil(unspool, version):
    command = (python(version), PROGRAMS / "awaits.py", "shares_the_gil")
    gil = unspool.record(*CONTENTION, "--", *command).profile.holding("[lock GIL]")
    # Two threads want it again a millisecond after each turn, and wait five.
    gil.check("...; hogs; burn; ...; [lock GIL]", at_least=1_000_000, share=0.95)


def check_deadlock(recording):
    for function, lock in ("goes_left", "right"), ("goes_right", "left"):
        stuck = f"...; {function}; takes_both; ...; [deadlock]; [lock shop::{lock}]"
        recording.profile.holding("[deadlock]").check(stuck, when=function, at_least=200_000)
        printed = rf"waiting for shop::{lock}\n(    .*\n)*?    takes_both\n    {function}\n"
        assert re.search(printed, recording.stderr)
    # The main thread waits for one of the two, but is no part of the cycle.
    assert recording.stderr.count("is deadlocked") == 2
    assert recording.stderr.count("warning: deadlock in locks") == 1
    assert recording.profile.holding("main").holding("[holder not seen]").stacks


def test_a_deadlock_is_reported_as_it_happens(unspool, build):
    process = unspool.start_recording(*CONTENTION, "--", build("locks.cc"), "deadlock")
    process.wait_for_output("deadlock in")
    process.signal(signal.SIGINT)
    check_deadlock(unspool.finish_recording(process, status=None))


@pytest.mark.parametrize("wrapper", [(), isolation.OWN_PID_NAMESPACE], ids=["plain", "namespace"])
def test_a_deadlock_from_before_the_recording(unspool, build, spawn, wrapper):
    app = spawn(*wrapper, build("locks.cc"), "deadlock")

    def is_stuck():
        children = Path(f"/proc/{app.pid}/task/{app.pid}/children").read_text().split()
        tasks = Path(f"/proc/{children[0] if children else app.pid}/task").iterdir()
        return sum("futex" in (task / "wchan").read_text() for task in tasks) == 3

    wait_until(is_stuck, "the deadlock")
    check_deadlock(unspool.record(*CONTENTION, "-p", app.pid, "-d", "1s"))
    assert app.running


@pytest.mark.guest(
    "$RECORD -e contention -- sh -c './locks kernel; ./locks shared'",
    programs={"locks": "locks.cc"},
    kernels=["5.10", "6.1", "6.12", "6.12-arm64"],
)
def test_the_kernels_locks(guest):
    profile = guest.recording().profile
    assert held(profile, "writes_catalogue", "shop::catalogue") > 100_000
    assert ("needs Linux 5.19" in guest.stderr) == (guest.kernel == "5.10")
    if guest.kernel != "5.10":
        assert held(profile, "reads_terminal; ...; n_tty_read_[k]", "kernel mutex") > 200_000


def test_a_program_that_only_sleeps_has_none(unspool):
    recording = unspool.record(*CONTENTION, "--", "sleep", "0.1")
    assert recording.profile.weight < 10_000
