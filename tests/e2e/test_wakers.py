"""--wakers: what ended each wait. Weights are microseconds."""

import os
import re
import socket
from pathlib import Path

import pytest
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent

from harness import isolation, needs
from harness.tables import json_rows

pytestmark = needs.bpf

MAIN = "_start; ...; main"
WAKERS = ("-e", "off-cpu", "--wakers")
ASKS = f"{MAIN}; ...; asks; *read; ...; [sleeping]"
ANSWERS = f"{MAIN}; ...; answers; *write"


def check_loopback(profile):
    """The kernel delivers the packet in a soft interrupt, but the sender is still the cause."""
    asleep = profile.of_process("causes").holding("asks").holding("[sleeping]")
    asleep.check(f"{ASKS}; [woken by server]; {ANSWERS}", when="asks", at_least=450_000, share=0.9)


def check_timer(profile):
    asleep = profile.holding("naps").holding("[sleeping]")
    asleep.check("...; naps; ...; [sleeping]; [woken by the timer]", when="naps", at_least=190_000)
    for stack in asleep.holding("[woken by the timer]").stacks:
        interrupt = stack.frames[stack.frames.index("[woken by the timer]") + 1 :]
        assert re.match("hrtimer_interrupt|.*softirq|handle_percpu", interrupt[0]), stack
        assert all(frame.endswith("_[k]") for frame in interrupt), stack


def test_a_wait_goes_on_into_another_process(unspool, build):
    recording = unspool.record(*WAKERS, "--", build("causes.c", "-pthread"), "loopback")
    check_loopback(recording.profile)
    assert not recording.profile.holding("*bpf_*").stacks
    assert re.search(r"asks +woken by server +answers", recording.stderr)


@pytest.mark.parametrize("wrapper", [(), isolation.OWN_PID_NAMESPACE], ids=["plain", "namespace"])
def test_an_interrupt_is_not_blamed_on_the_thread_that_it_hit(unspool, build, wrapper):
    command = (*isolation.ONE_CPU, build("causes.c", "-pthread"), "naps-beside-spinner")
    profile = unspool.record(*WAKERS, "--", *command, wrapper=wrapper).profile
    check_timer(profile)
    assert not profile.holding("naps").holding("spins_for_good").stacks


def test_a_waker_outside_the_target_is_walked_but_not_profiled(unspool, build, spawn):
    app = build("causes.c", "-pthread")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")
        listener.listen()
        script = "import os, socket, sys; s = socket.socket(1); s.connect('socket')\n"
        script += "os.dup2(s.fileno(), 0); os.dup2(0, 1); os.execv(sys.argv[1], sys.argv[1:])"
        server = spawn("python3", "-c", script, build("causes.c", "-pthread", name="db"), "answers")
        with listener.accept()[0] as peer:
            relay = f"exec {app} asks <&{peer.fileno()} >&{peer.fileno()}"
            # With -d, a recording waits for every process that it follows.
            arguments = (*WAKERS, "-d", "60s", "--", "bash", "-c", relay)
            recording = unspool.record(*arguments, pass_fds=[peer.fileno()])
    recording.profile.check(f"{ASKS}; [woken by db]; {ANSWERS}", when="answers", at_least=450_000)
    assert "db" not in recording.profile.processes
    assert recording.stats["duration_seconds"] < 30
    assert server.running


def test_a_wait_for_a_cpu_names_who_ran_instead(unspool, build):
    script = f"{build('chain.c', name='one')} 200 & {build('chain.c', name='other')} 200; wait"
    profile = unspool.record(*WAKERS, "--", *isolation.ONE_CPU, "sh", "-c", script).profile
    waiting = profile.of_process("one").holding("leaf").holding("[waiting for a CPU]")
    assert waiting.holding("[kept waiting by other]").weight > 120_000
    assert not waiting.holding("[kept waiting by one]").stacks


@pytest.mark.guest(
    """
    group=/sys/fs/cgroup/limited; mkdir $group; trap "rmdir $group" EXIT
    echo +cpu > /sys/fs/cgroup/cgroup.subtree_control; echo 10000 100000 > $group/cpu.max
    $RECORD -e off-cpu --wakers -- sh -c "echo \\$\\$ > $group/cgroup.procs; exec ./app 100"
    """,
    programs={"app": "chain.c"},
)
def test_a_wait_for_a_cpu_names_the_cgroups_limit(guest):
    pattern = f"{MAIN}; ...; [waiting for a CPU]; [kept waiting by a cgroup limit]"
    guest.recording().profile.check(pattern, when="leaf", at_least=400_000, share=0.9)


@pytest.mark.guest(
    "$RECORD -e off-cpu --wakers -- ./causes loopback",
    programs={"causes": "causes.c -pthread"},
    kernels=["5.10", "6.1", "6.12", "6.12-arm64"],
)
def test_on_other_kernels(guest):
    check_loopback(guest.recording().profile)
    check_timer(guest.recording().profile)


# A loop device completes its requests in a soft interrupt. Its worker must not preempt the reader,
# which would then have nothing left to wait for.
@pytest.mark.guest(
    """
    truncate -s 1M /run/wakers-disk; disk=$(losetup -f --show /run/wakers-disk)
    $RECORD -e off-cpu --wakers -- chrt --fifo 1 ./causes disk $disk
    """,
    programs={"causes": "causes.c -pthread"},
)
def test_the_disk_is_named(guest):
    reading = guest.recording().profile.holding("reads_disk").holding("[waiting for I/O]")
    reading.check("...; [waiting for I/O]; [woken by the disk]", when="*pread*", share=0.8)


@needs.two_cpus
def test_the_network_is_named(unspool, build):
    # Steering packets to another CPU has them arrive in an interrupt, as a card's do.
    first, second = sorted(os.sched_getaffinity(0))[:2]
    mask = f"{1 << second % 32:x}" + ",00000000" * (second // 32)
    steer = f"mount -t sysfs none /sys; echo {mask} > /sys/class/net/lo/queues/rx-0/rps_cpus"
    wrapper = ("unshare", "--net", "--mount", *isolation.after(f"{steer}; ip link set lo up"))
    command = ("taskset", "-c", first, build("causes.c", "-pthread"), "loopback")
    profile = unspool.record(*WAKERS, "--", *command, wrapper=wrapper).profile
    asleep = profile.holding("asks").holding("[sleeping]")
    asleep.check(f"{ASKS}; [woken by the network]", when="asks", at_least=450_000, share=0.9)


def test_no_switch_of_a_busy_pair_is_lost(unspool, build):
    command = (*isolation.ONE_CPU, build("waits.c"), "ping-pong", 100_000)
    recording = unspool.record(*WAKERS, "--", *command)
    assert recording.stats["lost"] == 0
    assert recording.stats["complete"] >= sum(map(int, recording.stdout.split())) - 100
    asleep = recording.profile.holding("rallies").holding("[sleeping]")
    asleep.check("...; rallies; *read; ...; [woken by waits]; ...; rallies; *write", when="*read")


def test_causes_survive_a_file_and_reach_every_view(unspool, build):
    command = ("--", build("causes.c", "-pthread"), "loopback")
    live = unspool.record("-e", "wall", "--wakers", "-o", "out.pb.gz", *command).profile
    unspool.run("report", "out.pb.gz", "-o", "again.folded", "-o", "out.pftrace")
    assert Path("again.folded").read_text() == Path("out.folded").read_text()
    # A wait is still its own function's cost, and in its own state.
    row = json_rows(unspool, "report", "out.pb.gz", "--focus", "woken by server")[0]
    assert row["name"] == "read"
    assert row["self_by_state"]["sleeping"] == row["self"]
    assert row["self"] == pytest.approx(1000 * live.holding("[woken by server]").weight, rel=0.01)

    trace = Trace.FromString(Path("out.pftrace").read_bytes())
    names = {t.tid: t.name for p in trace.packet for t in p.process_tree.threads}
    tracks = {
        track.uuid: names.get(track.thread.tid, track.name)
        for track in (packet.track_descriptor for packet in trace.packet)
    }
    events = [(p.timestamp, p.track_event) for p in trace.packet if p.HasField("track_event")]
    starts = {flow: (at, tracks[e.track_uuid]) for at, e in events for flow in e.flow_ids}
    ends = {f: (at, tracks[e.track_uuid]) for at, e in events for f in e.terminating_flow_ids}
    assert starts.keys() == ends.keys()
    assert all(starts[flow][0] == ends[flow][0] for flow in starts)
    flows = [(starts[flow][1], ends[flow][1]) for flow in starts]
    assert flows.count(("the timer", "server")) == 10
    assert flows.count(("server", "causes")) >= 10
    kinds = [event.type for _, event in events]
    assert kinds.count(TrackEvent.TYPE_SLICE_BEGIN) == kinds.count(TrackEvent.TYPE_SLICE_END) >= 20


def test_wakers_need_a_wait(unspool):
    assert "-e off-cpu" in unspool.refuses("record", "--wakers", "--", "true")
