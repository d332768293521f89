"""The heaps of processes that were already running, and Go's. Weights are bytes."""

import os
import re
import signal
import subprocess

import pytest

from harness import needs
from harness.isolation import OWN_PID_NAMESPACE
from harness.memory import BOTH, MIB, shown
from harness.processes import wait_until
from harness.receivers import Samples
from harness.runtimes import python

pytestmark = needs.uprobes

PART_TIME = "From breakpoints that were in for part of the time"


def served(service):
    lines = len(service.stdout.splitlines())
    service.signal(signal.SIGUSR1)
    wait_until(lambda: len(service.stdout.splitlines()) > lines, "its count")
    return int(service.stdout.split()[-1])


def test_a_leak_is_told_from_a_cache(unspool, build):
    """The cache holds 8 MB throughout, far more than has leaked by the end."""
    command = ("--", build("leaky_service.c"), 1.5, 3000)
    summary = unspool.record("-e", "leaks", "-o", "heap.pb.gz", "--alloc-interval", "1K", *command)
    live = summary.profile
    assert live.holding("caches").weight == 8_000_000
    growth = shown(unspool, "growth")
    assert growth.weight == growth.holding("leaks").weight == live.holding("leaks").weight > 0
    assert summary.stderr.index(" leaks  ") < summary.stderr.index(" caches ")


def record_requests(unspool, service, cpu_seconds, env=None):
    recorder = unspool.start_recording(*BOTH, "-p", service.pid, env=env)
    recorder.wait_until_recording()
    before = served(service)
    service.wait_for_cpu_time(cpu_seconds)
    requests = served(service) - before
    recorder.signal(signal.SIGINT)
    recording = unspool.finish_recording(recorder)
    assert PART_TIME in recording.stderr
    assert recording.stats["taken"] < requests / 5
    brief, cached = (recording.profile.holding(name).weight for name in ("brief", "caches"))
    assert cached == pytest.approx(brief, rel=0.05)
    stated_error = int(re.findall(r"alloc: .* ±(\d+)", recording.stderr)[0]) / 100
    assert 1000 * requests == pytest.approx(brief, abs=2 * stated_error * brief)
    return recording, requests


each_content = pytest.mark.parametrize("content", [(), ("same",)], ids=["distinct", "alike"])


@each_content
def test_the_stated_error_holds_where_traps_dwarf_the_work(unspool, build, spawn, content):
    service = spawn(build("leaky_service.c"), 60, 3000, *content)
    service.wait_for_cpu_time(0.1)
    record_requests(unspool, service, 3.5)
    leaks = shown(unspool, "leaks")
    assert leaks.holding("leaks").weight > 0.6 * leaks.weight


@each_content
def test_a_busy_service_has_breakpoints_for_part_of_the_time(unspool, build, spawn, content):
    service = spawn(build("leaky_service.c"), 60, 30_000, *content)
    service.wait_for_cpu_time(0.1)
    recording, requests = record_requests(unspool, service, 5)
    assert 0.5 < recording.profile.holding("brief").weight / (1000 * requests) < 2
    leaks = shown(unspool, "leaks")
    assert 0.3 < leaks.holding("leaks").weight / (4 * requests) < 2
    assert leaks.weight - leaks.holding("leaks").weight < 8_000_000  # What the cache really holds.
    growth = shown(unspool, "growth")
    assert growth.holding("leaks").weight > 0.9 * growth.weight


def test_the_start_of_a_busy_spell_does_not_stand_for_the_rest(unspool, build, spawn):
    service = spawn(build("leaky_service.c"), 60, 30_000, "late")
    service.wait_for_output("ready")
    recording, requests = record_requests(unspool, service, 2.5)
    assert 0.5 < recording.profile.holding("brief").weight / (1000 * requests) < 2
    for profile in recording.profile, shown(unspool, "leaks"):
        assert 0 < profile.holding("connects").weight <= 20_000_000


def test_work_is_counted_while_the_kernel_is_slow_to_put_breakpoints_back(unspool, build, spawn):
    service = spawn(build("leaky_service.c"), 60, 30_000)
    service.wait_for_cpu_time(0.1)
    stall = build("stalls_a_timer.c", "-shared", "-fPIC")
    recording, _ = record_requests(unspool, service, 2.2, env={"LD_PRELOAD": str(stall)})
    assert "stalled" in recording.stderr


def test_a_loop_of_allocations_is_warned_of(unspool, build, spawn, folder):
    source = "int main() { for (;;) { void* volatile p = malloc(16); free(p); } }"
    (folder / "loop.c").write_text(f"#include <stdlib.h>\n{source}")
    loop = spawn(build(folder / "loop.c"))
    loop.wait_for_cpu_time(0.02)
    assert "may be far off" in unspool.record(*BOTH, "-p", loop.pid, "-d", "1s").stderr


def test_a_quiet_service_is_counted_exactly(unspool, build, spawn, folder):
    service = spawn(
        "sh", "-c", f"until [ -e go ]; do sleep 0.1; done; exec {build('allocates.cc')}"
    )
    recorder = unspool.start_recording("-e", "leaks", "-p", service.pid)
    recorder.wait_until_recording()
    (folder / "go").touch()
    recording = unspool.finish_recording(recorder)
    assert recording.profile.holding("leaks").weight == 100_000
    assert "From breakpoints\n" in recording.stderr


@pytest.mark.parametrize("allocator", ["pymalloc", "malloc"])
def test_a_running_pythons_arenas_are_called_that(unspool, spawn, folder, allocator):
    script = """
import os, threading, time
def keeps(): return [bytes(400) for _ in range(10_000)]
print("ready", flush=True)
while not os.path.exists("go"): time.sleep(0.01)
threading.Thread().start()  # This maps a little, with any allocator.
kept = keeps(); time.sleep(0.2); os._exit(0)
"""
    service = spawn("env", f"PYTHONMALLOC={allocator}", python("debian"), "-c", script)
    service.wait_for_output("ready")
    recorder = unspool.start_recording("-e", "leaks", "--alloc-interval", 1, "-p", service.pid)
    recorder.wait_until_recording()
    (folder / "go").touch()
    recording = unspool.finish_recording(recorder)
    assert recording.profile.holding("keeps").weight == pytest.approx(4_330_000, abs=1.5 * MIB)
    assert ("Python's arenas" in recording.stderr) == (allocator == "pymalloc")


def test_a_process_with_its_own_sampler_gets_no_breakpoints(unspool, build, spawn, folder):
    service = spawn(build("samples_itself.c"))
    service.wait_for_output("samples_itself")
    recorder = unspool.start_recording(*BOTH, "-p", service.pid)
    recorder.wait_until_recording()
    (folder / "go").touch()
    recording = unspool.finish_recording(recorder)
    assert (recording.profile.weight, recording.stats["taken"]) == (300_000, 300)
    recording.profile.check("_start; ...; main; allocates")
    assert shown(unspool, "leaks").weight == 100_000
    assert shown(unspool, "leaks-blocks").weight == 1000
    assert "From otel_memory probes\n" in recording.stderr


def test_the_agent_probes_busy_processes(unspool, build, folder):
    script = f'{build("leaky_service.c")} 60 3000 & sleep 0.2; exec "$@"'
    wrapper = [*OWN_PID_NAMESPACE, "sh", "-c", script, "sh"]
    options = ("-e", "leaks", "--dir", "kept", "--interval", "500ms")
    agent = unspool.start("agent", *options, wrapper=wrapper)
    wait_until(lambda: list(folder.glob("kept/*.pb.gz")), "a profile")
    wait_until(lambda: shown(unspool, "leaks", "kept").holding("leaks").weight > 100_000, "a leak")
    os.killpg(agent.pid, signal.SIGINT)
    agent.wait()
    assert shown(unspool, "leaks", "kept").processes == {"leaky_service"}


@pytest.mark.guest(
    """
    ./service 60 3000 > /dev/null &
    sleep 0.5
    $RECORD -e alloc -e leaks -p $! -d 3s 2> summary.txt
    kill $!
    """,
    programs={"service": "leaky_service.c"},
)
def test_part_time_breakpoints_on_other_kernels(guest):
    assert PART_TIME in (guest.folder / "summary.txt").read_text()
    profile = guest.recording().profile
    assert profile.holding("caches").weight == pytest.approx(
        profile.holding("brief").weight, rel=0.3
    )
    profile.check("_start; ...; main; brief; malloc", when="brief")


def in_gos_profile(folder, column, function):
    samples = Samples.of_pprof((folder / "own.pprof").read_bytes())
    return samples.of_type(column).through(f"...; {function}; ...").total


@pytest.mark.parametrize("flags", [(), ("-buildmode=pie", "-ldflags=-s -w")], ids=["", "stripped"])
def test_gos_heap_is_what_runtime_pprof_says(unspool, build, folder, flags):
    recording = unspool.record(*BOTH, "--", build("go_heap.go", *flags))
    leaks = shown(unspool, "leaks")
    for function in "main.crumbs", "main.keeps", "main.slabs":
        for profile, column in (recording.profile, "alloc_space"), (leaks, "inuse_space"):
            expected = in_gos_profile(folder, column, function)
            assert profile.holding(function).weight == pytest.approx(expected, rel=0.001)
    root = "runtime.goexit; runtime.main; main.main; main.keeps"
    recording.profile.check(f"{root}; main.inlined_[i]; runtime.makeslice; *", when="main.keeps")
    assert "From Go's own heap records\n" in recording.stderr


def test_a_running_go_program_shows_its_heap_from_before(unspool, build, spawn, folder):
    service = spawn(build("go_heap.go"), stdin=subprocess.PIPE)
    service.wait_for_output("written")
    recording = unspool.record(*BOTH, "-p", service.pid, "-d", "200ms")
    service.popen.stdin.close()
    assert recording.profile.weight == 0
    expected = in_gos_profile(folder, "inuse_space", "main.keeps")
    assert shown(unspool, "leaks").holding("main.keeps").weight == pytest.approx(
        expected, rel=0.001
    )


def test_a_go_program_without_heap_records(unspool, build, folder):
    (folder / "plain.go").write_text(
        'package main\nimport "time"\nvar kept []byte\n'
        "func main() { for range 1000 { kept = make([]byte, 8192) }; time.Sleep(2e8) }"
    )
    recording = unspool.record(*BOTH, "--", build(folder / "plain.go"))
    slices = recording.profile.matching("...; main.main; runtime.makeslice; runtime.mallocgc")
    # One of these calls starts the collector, which allocates for itself.
    own = slices.where(lambda stack: stack.frames.count("runtime.mallocgc") == 1)
    assert own.weight == 8_192_000
    assert "import runtime/pprof" in recording.stderr
