"""User probes reach the target's descendants from their first instruction, and nobody else."""

import re
import signal

import pytest

from harness import needs
from harness.guests import X86_KERNELS
from harness.isolation import as_nobody, with_mounts
from harness.processes import run, wait_until
from harness.stacks import Profile
from harness.traces import Trace

pytestmark = [needs.bpf, needs.uprobes]


@pytest.fixture
def calls(build):
    return build("probed/calls.c", "-g")


def definitions():
    script = "mount -t tracefs none /sys/kernel/tracing"
    listed = run(*with_mounts(script), "cat", "/sys/kernel/tracing/uprobe_events").stdout
    return set(re.findall(r"unspool_\w+", listed))


@pytest.mark.parametrize(
    "script",
    [
        "for i in $(seq 50); do {} repeat 3; done",
        "seq 50 | xargs -P 4 -I N sh -c '({} repeat 3; true); true'",
        "python3 -c 'import os, sys, threading\n"
        "for _ in range(50): threading.Thread(target=os.system, args=sys.argv[1:]).start()'"
        " '{} repeat 3'",
    ],
    ids=["children", "parallel grandchildren", "children of threads"],
)
def test_no_call_is_missed(unspool, calls, script):
    recording = unspool.record("-e", f"uprobe:{calls}:tick", "--", "sh", "-c", script.format(calls))
    recording.check("_start; ...; main; repeat; tick", at_least=150, share=1)
    assert recording.profile.weight == 150
    assert "may be missed" not in recording.stderr


def test_a_fork_is_probed_from_its_first_call(unspool, calls):
    trace = Trace.run(unspool, "-n", 5, "uprobe:tick { n }", "--", calls, "forks")
    assert trace.rows == [(n,) for n in range(5)]


def test_the_children_of_a_process_that_was_running(unspool, calls, spawn, folder):
    script = f"until [ -e go ]; do sleep 0.01; done; for i in $(seq 20); do {calls} repeat 3; done"
    shell = spawn("sh", "-c", script)
    recorder = unspool.start_recording("-e", f"uprobe:{calls}:tick", "-p", shell.pid)
    recorder.wait_until_recording()
    (folder / "go").touch()
    assert unspool.finish_recording(recorder).profile.weight == 60


def test_a_stranger_that_starts_meanwhile_is_not_probed(unspool, build):
    app = build("probed/tail_calls.c", "-g")
    tracer = unspool.start("trace", f"uprobe:{app}:shared", "--", "sh", "-c", f"{app}; sleep 60")
    tracer.wait_for_output("changed bytes")
    assert "has 0 changed" not in tracer.stdout
    assert "has 0 changed" in run(app).stdout


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_in_tracefs(unspool, calls, spawn, ending):
    before = definitions()
    target = spawn(calls, "forever").wait_for_state("S")
    tracer = unspool.start("trace", "-p", target.pid, "uprobe:tick").wait_for_output("tick")
    own = definitions() - before
    assert own
    tracer.signal(ending)
    tracer.wait(status=None)
    wait_until(lambda: not own & definitions(), "the definitions to go")
    assert target.running


def test_without_tracefs_children_are_probed_as_they_appear(unspool, calls):
    wrapper = as_nobody("sys_admin", "bpf", "perfmon")
    trace = Trace.run(unspool, "-n", 5, "uprobe:tick { n }", "--", calls, "forks", wrapper=wrapper)
    first = trace.rows[0][0]
    assert trace.rows == [(first + n,) for n in range(5)]
    assert "first calls may be missed" in trace.stderr


@pytest.mark.guest(
    """
    $RECORD -e uprobe:./calls:tick -- sh -c 'for i in $(seq 20); do ./calls repeat 3; done'
    $U record -o parent.folded -e uprobe:libc:fork -- bash -c 'for i in {1..20}; do (:); done'
    $U record -o wide.folded -e uprobe:./calls:tick --file-wide -- ./calls repeat 7
    mount -t tracefs none /sys/kernel/tracing 2> /dev/null || true
    cat /sys/kernel/tracing/uprobe_events > left
    """,
    programs={"calls": "probed/calls.c -g"},
    kernels=X86_KERNELS,
)
def test_on_other_kernels(guest):
    assert guest.recording().profile.weight == 60
    # A child that exits must not take its parent's probes along.
    assert Profile.parse(guest.read("parent.folded")).weight == 20
    assert Profile.parse(guest.read("wide.folded")).weight == 7
    assert guest.read("left") == ""
