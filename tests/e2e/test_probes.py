"""Finding probes, attaching them, and counting their hits by stack."""

import re
import shutil
import signal
from pathlib import Path

import pytest

from harness import PROGRAMS, needs
from harness.isolation import OWN_PID_NAMESPACE, after, as_nobody
from harness.processes import run
from harness.traces import Trace

pytestmark = [needs.bpf, needs.uprobes]

MAIN = "_start; ...; main"
RETURN_LINE = 1 + next(
    number
    for number, line in enumerate((PROGRAMS / "probed/values.c").read_text().splitlines())
    if "The line in stock" in line
)


@pytest.fixture
def calls(build):
    return build("probed/calls.c", "-g")


def check_exactly(recording, pattern, count):
    recording.check(pattern, at_least=count, share=1)
    assert recording.profile.weight == count
    assert recording.stats["lost"] == 0


def is_probed(process, program):
    """A probe gives the process its own copy of the page of code."""
    smaps = Path(f"/proc/{process.pid}/smaps").read_text()
    code = re.search(rf"r-xp [^\n]*{program}\n.*?Anonymous: +(\d+)", smaps, re.DOTALL)
    return int(code[1]) > 0


@pytest.mark.parametrize(
    "probe",
    [
        "uprobe:tick",
        "uprobe:{}:tick",
        "uprobe:calls:tic?",
        "uprobe:{}:/^t.ck$/",
        "uprobe:tick+0",
        "uretprobe:tick",
    ],
)
def test_ways_to_name_a_function(unspool, calls, probe):
    recording = unspool.record("-e", probe.format(calls), "--", calls, "repeat", 50)
    check_exactly(recording, f"{MAIN}; repeat; tick", 50)


def test_threads_on_every_cpu_beside_the_timer(unspool, calls):
    recording = unspool.record("-e", "uprobe:tick", "-e", "cpu", "--", calls, "threads", 10_000)
    recording.profile.check("*clone*; ...; run_thread; repeat; tick", at_least=40_000, share=1)
    assert recording.profile.weight == 40_000


def test_each_probe_is_its_own_event(unspool, calls):
    probes = ("-e", "uprobe:tick", "-e", "uprobe:repeat", "--show", "uprobe:repeat")
    assert unspool.record(*probes, "--", calls, "repeat", 9).profile.weight == 1


def test_a_source_line(unspool, build):
    program = build("probed/values.c", "-g")
    recording = unspool.record("-e", f"uprobe:values.c:{RETURN_LINE}", "--", program)
    check_exactly(recording, f"{MAIN}; stock", 3)


@pytest.mark.parametrize(
    ("name", "count"), [("shop::Cart::add", 2), ("add", 2), ("shop::Cart::add(int)", 1)]
)
def test_overloads(unspool, build, name, count):
    recording = unspool.record("-e", f"uprobe:{name}", "--", build("probed/overloads.cc", "-g"))
    check_exactly(recording, f"{MAIN}; shop::Cart::add", count)


def test_a_library_is_probed_before_it_is_loaded(unspool, build, calls, folder):
    shutil.copy(build("probed/calls.c", "-shared", "-fPIC"), folder / "liblate.so")
    recording = unspool.record("-e", "uprobe:./liblate.so:fibonacci", "--", calls, "loads", 5)
    check_exactly(recording, f"{MAIN}; loads; fibonacci", 15)


def test_an_ifunc_is_probed_where_it_leads(unspool, calls):
    trace = Trace.run(
        unspool, 'uprobe:libc:strlen { ret } if arg0 == "four"', "--", calls, "tail-calls"
    )
    assert trace.rows == [(4,)]
    assert unspool.run("list", "uprobe:libc:strlen").stdout.count("[variant") > 1


def test_inlined_copies_and_clones(unspool, calls):
    probes = ("uprobe:doubled { n }", "uprobe:cloned { }")
    trace = Trace.run(unspool, *probes, "--", calls, "optimised", 4)
    assert trace.of("doubled").rows == [(4,), (5,)]
    assert len(trace.of("cloned").events) == 1
    listed = unspool.run("list", "uprobe:doubled", "uprobe:cloned", "--", calls).stdout
    assert listed.count("[inlined into optimised]") == 2
    assert "[clone .isra.0]" in listed
    assert "no return of its own" in unspool.refuses("trace", "uretprobe:doubled", "--", calls)


def test_static_functions_of_one_name(unspool, folder):
    for name in "ab":
        source = (
            f"static int twin(void) {{ return '{name}'; }} int {name}(void) {{ return twin(); }}"
        )
        (folder / f"{name}.c").write_text(source)
    (folder / "main.c").write_text("int a(void), b(void); int main(void) { return a() + 1 - b(); }")
    run("gcc", "-g", "a.c", "b.c", "main.c", "-o", "app", cwd=folder)
    assert Trace.run(unspool, "uretprobe:twin", "--", "./app").rows == [(97,), (98,)]


def test_usdt_with_a_semaphore(unspool, build):
    program = build("probed/markers.c")
    trace = Trace.run(unspool, "usdt:shop:sold { arg0, arg1/s, arg2 }", "--", program, "pears")
    assert trace.rows == [(n, "pears", 200) for n in (-1, 0, 1)]
    check_exactly(unspool.record("-e", "usdt:shop:*", "--", program), MAIN, 3)


@pytest.mark.parametrize(
    ("probe", "innermost"),
    [
        ("syscall:clock_nanosleep", "*clock_nanosleep*"),
        ("syscall:*nanosleep", "*clock_nanosleep*"),
        ("tracepoint:syscalls:sys_exit_clock_nanosleep", "*_[k]"),
    ],
)
def test_system_calls(unspool, calls, probe, innermost):
    recording = unspool.record("-e", probe, "--", calls, "sleeps", 1)
    check_exactly(recording, f"{MAIN}; sleeps; naps; ...; {innermost}", 1)


@pytest.mark.parametrize("kind", ["tracepoint:sched", "rawtracepoint"])
def test_a_tracepoints_stack_ends_in_the_kernels_own_code(unspool, calls, kind):
    mounts = Path("/proc/self/mounts").read_text()
    recording = unspool.record("-e", f"{kind}:sched_process_fork", "--", calls, "threads", 1)
    assert recording.profile.weight == 4
    for stack in recording.profile.stacks:
        assert "threads" in stack.frames
        assert stack.frames[-1] == "kernel_clone_[k]"
    assert Path("/proc/self/mounts").read_text() == mounts


def test_other_users_of_the_file_are_left_alone(unspool, calls, spawn):
    target, bystander = (spawn(calls, "forever") for _ in range(2))
    for process in (target, bystander):
        process.wait_for_state("S")
    tracer = unspool.start("trace", "--json", "-p", target.pid, "uprobe:tick { n }")
    tracer.wait_for_output("tick")
    assert is_probed(target, calls)
    assert not is_probed(bystander, calls)
    tracer.signal(signal.SIGINT)
    assert {event["pid"] for event in Trace.parse(tracer.wait().stdout).events} == {target.pid}
    assert target.running


def test_file_wide_misses_no_child_and_counts_no_stranger(unspool, calls, spawn):
    spawn(calls, "forever")
    script = f"{calls} repeat 5; {calls} repeat 7"
    recording = unspool.record(
        "-e", f"uprobe:{calls}:tick", "--file-wide", "--", "sh", "-c", script
    )
    check_exactly(recording, f"{MAIN}; repeat; tick", 12)


def test_everything_in_a_pid_namespace(unspool, calls):
    wrapper = [*OWN_PID_NAMESPACE, *after(f"{calls} forever &")]
    trace = Trace.run(unspool, "-a", "-n", 3, f"uprobe:{calls}:tick", wrapper=wrapper)
    assert [(event["pid"], event["comm"]) for event in trace.events] == [(2, "calls")] * 3


def test_a_process_without_its_main_thread_or_its_file(unspool, calls, spawn, folder):
    process = spawn(shutil.copy(calls, folder / "gone"), "without-main-thread")
    process.wait_for_state("Z")
    (folder / "gone").unlink()
    trace = Trace.run(unspool, "-p", process.pid, "-n", 2, "uprobe:tick { stack }")
    trace.check_stacks("*clone*; ...; run_forever; ...; tick")


@needs.cgroup2
def test_a_process_that_joins_a_cgroup(unspool, calls, spawn, cgroup):
    tracer = unspool.start("trace", "--json", "-n", 3, "--cgroup", cgroup, f"uprobe:{calls}:tick")
    tracer.wait_for_output("Tracing")
    process = spawn(*after(f"echo $$ > {cgroup}/cgroup.procs"), calls, "forever")
    assert [event["pid"] for event in Trace.parse(tracer.wait().stdout).events] == [process.pid] * 3
    process.kill()


def test_thousands_of_functions(unspool, build):
    program = build("probed/thousands.c", "-O0")
    trace = Trace.run(
        unspool, "uprobe:step_* { ret }", "--", program, wrapper=after("ulimit -n 256")
    )
    assert trace.rows == [(n,) for n in range(1000, 3000)]


@pytest.mark.parametrize(
    ("probe", "message"),
    [
        ("uprobe:fibonaci", "did you mean fibonacci"),
        ("uprobe:tick+1", "middle of an instruction"),
        ("uprobe:tick+4096", "past the function's end"),
        ("uprobe:libnowhere:tick", "no program or library is called 'libnowhere'"),
        ("uprobe:calls.c:1", "the next line with code is"),
        ("usdt:shop:sold", "nothing in the target"),
        ("syscall:opnat", "did you mean openat"),
        ("tracepoint:sched:sched_swich", "did you mean sched:sched_switch"),
        ("kprobe:_raw_spin_lock", "can deadlock the machine"),
        ("uporbe:tick", "did you mean uprobe"),
    ],
)
def test_a_bad_probe_runs_nothing(unspool, calls, folder, probe, message):
    errors = unspool.refuses("record", "-e", probe, "--", calls, "repeat", 1)
    assert message in errors
    assert "done\n" not in errors
    assert not list(folder.iterdir())


def test_without_rights(unspool, calls):
    errors = unspool.refuses("trace", "uprobe:tick", "--", calls, "repeat", wrapper=as_nobody())
    assert "root" in errors or "sudo" in errors
    assert "done\n" not in errors


def test_list_agrees_with_nm(unspool, calls):
    address = re.search(r"(\w+) W by_pointer", run("nm", calls).stdout)[1]
    line = (PROGRAMS / "probed/calls.c").read_text().split("long by_pointer")[0].count("\n") + 1
    listed = unspool.run("list", f"uprobe:{calls}:by_p*", wrapper=as_nobody()).stdout
    assert listed.split("  ")[:3] == [str(calls), hex(int(address, 16)), f"calls.c:{line}"]
    assert re.search(r"long( int)? by_pointer\(.*function, long( int)? n\)", listed)


def test_list_of_the_kernel(unspool):
    probes = ("syscall:openat", "tracepoint:sched:sched_process_exec", "kprobe:vfs_read")
    calls, tracepoint, function = unspool.run("list", *probes).stdout.splitlines()
    assert "openat(int dfd, const char *filename, int flags, umode_t mode)" in calls
    assert "filename, pid_t pid, pid_t old_pid)" in tracepoint
    assert "ssize_t vfs_read(struct file *file, char *buf, size_t count, loff_t *pos)" in function
