"""What is recorded, and what is left out."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness import needs
from harness.isolation import OWN_PID_NAMESPACE, after

pytestmark = needs.bpf

MAIN = "_start; ...; main"
CHAIN = f"{MAIN}; outer; middle; leaf"
FOREVER = 600_000
both_backends = pytest.mark.parametrize("backend", ["bpf", "perf"])


def stolen_seconds():
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def in_cgroup(path):
    return after(f"echo $$ > {path}/cgroup.procs")


@both_backends
def test_a_command_alone_is_recorded(unspool, build, spawn, backend):
    spawn(build("twin.c"), FOREVER)
    recording = unspool.record("--backend", backend, "--", build("chain.c"), 200)
    recording.check(CHAIN, at_least=150)
    assert recording.profile.processes == {"chain"}


@pytest.mark.parametrize(("options", "rate"), [([], 999), (["-F", 99], 99), (["-F", 2000], 2000)])
def test_samples_follow_cpu_time(unspool, build, options, rate):
    app = build("chain.c")
    before = stolen_seconds()
    profile = unspool.record(*options, "--", app, 500).profile
    # The program's CPU clock stops while a hypervisor has the CPU, but the timer's does not.
    stolen = stolen_seconds() - before
    assert 0.8 * 0.5 < profile.holding("leaf").weight / rate < max(1.5 * 0.5, 1.1 * 0.5 + stolen)


@both_backends
def test_listed_processes_alone_are_recorded(unspool, build, spawn, backend):
    spawn(build("twin.c", name="bystander"), FOREVER)
    apps = [spawn(build(source), FOREVER) for source in ("chain.c", "twin.c")]
    pids = ",".join(str(app.pid) for app in apps)
    recording = unspool.record("--backend", backend, "-p", pids, "-d", "700ms")
    recording.check(CHAIN, f"{MAIN}; red")
    assert recording.profile.processes == {"chain", "twin"}
    assert all(app.running for app in apps)


@both_backends
def test_threads_and_children_started_after_attaching(unspool, build, spawn, folder, backend):
    app = spawn(build("lifetimes.c"), "grows", build("chain.c"), 100)
    process = unspool.start_recording("--backend", backend, "-p", app.pid).wait_until_recording()
    (folder / "go").touch()
    profile = unspool.finish_recording(process).profile  # It ends because its target does.
    profile.check("*clone*; start_thread; worker; leaf", when="worker", at_least=70)
    profile.check(f"{MAIN}; grows; child; leaf", when="child", at_least=70)
    profile.of_process("chain").check(CHAIN, at_least=70)


def test_a_child_that_outlives_its_parent(unspool, build):
    script = f"({build('chain.c')} 200 &) | cat"
    unspool.record("--", "sh", "-c", script).check(CHAIN, at_least=150)


@both_backends
def test_a_daemon_is_followed_until_the_time_is_up(unspool, build, backend):
    recording = unspool.record(
        "--backend", backend, "-d", "1s", "--", build("timing.c"), "daemonizes"
    )
    recording.check(f"{MAIN}; daemonizes; serve", at_least=200)


def test_without_a_duration_it_says_what_was_still_running(unspool, build):
    stderr = unspool.record("--", build("timing.c"), "daemonizes").stderr
    assert re.search(r"still running.*timing", stderr)


@both_backends
def test_one_thread(unspool, build, spawn, backend):
    app = spawn(build("timing.c"), "two-threads").wait_for_output("ready")
    tid = app.stdout.split()[0]
    recording = unspool.record("--backend", backend, "-p", tid, "-d", "400ms")
    recording.check("*clone*; start_thread; chosen")
    assert recording.profile.holding("passed_over").weight == 0


def test_a_process_that_does_not_exist(unspool):
    assert "4000" in unspool.refuses("record", "-p", 4000, wrapper=OWN_PID_NAMESPACE)
    assert os.listdir() == []


@needs.cgroup2
@both_backends
def test_cgroup_with_those_inside_it(cgroup, unspool, build, spawn, backend):
    spawn(build("twin.c", name="bystander"), FOREVER)
    spawn(*in_cgroup(cgroup), build("chain.c"), FOREVER)
    process = unspool.start_recording("--backend", backend, "--cgroup", cgroup, "-F", 999)
    process.wait_until_recording()
    spawn(*in_cgroup(cgroup / "inner"), build("twin.c"), 200).wait()
    process.signal(signal.SIGINT)
    recording = unspool.finish_recording(process)
    recording.check(CHAIN, f"{MAIN}; red")
    assert recording.profile.processes <= {"chain", "twin", "sh"}


def test_a_folder_that_is_no_cgroup(unspool, folder):
    assert "cgroup" in unspool.refuses("record", "--cgroup", folder, "-d", "100ms")


def record_everything(unspool, script, *options):
    wrapper = [*OWN_PID_NAMESPACE, *after(script)]
    return unspool.record("-a", "-F", 999, "-d", "700ms", *options, wrapper=wrapper)


@both_backends
def test_everything_old_and_new(unspool, build, backend):
    script = f"{build('chain.c')} {FOREVER} & while :; do {build('twin.c')} 10; done &"
    record_everything(unspool, script, "--backend", backend).check(CHAIN, f"{MAIN}; red")


def test_comm_narrows_by_glob(unspool, build):
    names = ("worker-1", "worker-2", "coworker-1", "worker-12")
    script = " ".join(f"{build('twin.c', name=name)} {FOREVER} &" for name in names)
    recording = record_everything(unspool, script, "--comm", "worker-?")
    recording.check(f"{MAIN}; red")
    assert recording.profile.processes == {"worker-1", "worker-2"}


def test_exclude_self(unspool, build):
    # New processes keep the profiler busy enough to be sampled otherwise.
    script = f"while :; do {build('chain.c')} 1; done &"
    profile = record_everything(unspool, script, "--exclude-self", "--group-by", "pid").profile
    assert profile.of_process("chain").weight > 20
    assert not profile.matching("[pid 1]").stacks


@needs.two_cpus
@both_backends
def test_cpu_narrows(unspool, build, backend):
    first, second = sorted(os.sched_getaffinity(0))[:2]
    script = f"taskset -c {first} {build('chain.c')} 150; taskset -c {second} {build('twin.c')} 150"
    options = ("--backend", backend, "--cpu", second, "--group-by", "cpu")
    profile = unspool.record(*options, "--", "sh", "-c", script).profile
    profile.check(f"[cpu {second}]; {MAIN}; red", at_least=100)
    assert {stack.frames[0] for stack in profile.stacks} == {f"[cpu {second}]"}
    assert "chain" not in profile.processes


def test_group_by_adds_root_frames(unspool, build):
    profile = unspool.record(
        "--group-by", "cpu,pid,thread", "--", build("shapes.c"), "threads"
    ).profile
    profile.check("[cpu *]; [pid *]; [thread *]; *clone*; start_thread; worker; leaf")
    workers = profile.holding("leaf").stacks
    assert len({stack.frames[1] for stack in workers}) == 1
    assert len({re.match(r"\[thread \d+", stack.frames[2])[0] for stack in workers}) == 2


@pytest.mark.parametrize(
    "options",
    [["-F", "0"], ["-F", "fast"], ["-d", "soon"], ["--cpu", "3-1"], ["--cpu", "9999"]]
    + [["--group-by", "colour"], ["--backend", "x"], ["--buffer", "-1"]],
    ids=" ".join,
)
def test_bad_options_run_nothing(unspool, options):
    unspool.refuses("record", *options, "--", "touch", "ran", wrapper=OWN_PID_NAMESPACE)
    assert os.listdir() == []
