"""`unspool trace`: values, calls, conditions and views."""

import os
import re
import signal
import subprocess

import pytest
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace as PerfettoTrace
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import TrackEvent

from harness import needs
from harness.processes import wait_until
from harness.traces import Trace

pytestmark = [needs.bpf, needs.uprobes]

MAIN = "_start; ...; main"
COLUMNS = r" *\d+\.\d{6} +\d+ +\d+ \w+ +"
DURATION = r"[\d.]+ [num]?s"


@pytest.fixture
def values(build):
    return build("probed/values.c", "-g")


@pytest.fixture
def calls(build):
    return build("probed/calls.c", "-g")


def lost_in(messages):
    return sum(int(n.replace(",", "")) for n in re.findall(r"lost ([\d,]+) events", messages))


# ---- Values ----


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("flag", ["-O0", "-gdwarf-4", "-gsplit-dwarf", "-O2"])
def test_members(unspool, build, compiler, flag):
    fields = "item.colour, item.flags, item.balance, item.tag, item.sizes[1], item.weight"
    probe = f"uprobe:stock {{ {fields}, item.owner.name, place, count/x, ret, stack }}"
    program = build("probed/values.c", "-g", flag, compiler=compiler)
    trace = Trace.run(unspool, probe, "--", program)
    assert trace.rows == [
        ("GREEN", 5, -9, "tag", -2, 0.5, "Zoë", "north", "0x64", 100),
        ("BLUE", 5, -9, "tag", -2, 0.5, "Zoë", "north", "0x65", -101),
        ("BLUE", 5, -9, "tag", -2, 0.5, None, "north", "0x66", 102),
    ]
    trace.check_stacks(f"{MAIN}; stock")


def test_whole_structures_and_stack_arguments(unspool, values):
    trace = Trace.run(unspool, "uprobe:spill", "uprobe:stock { item.owner[0] }", "--", values)
    assert trace.of("stock").rows[0] == ({"name": "Zoë", "rank": -2},)
    pairs = {"left": -1, "right": 2}, {"left": 0, "right": 10}
    # BPF can't read floating-point registers.
    assert trace.of("spill").rows == [(None, pairs[0], 3, 4, 5, 6, True, 8, "north", pairs[1])]


def test_without_debug_info(unspool, build):
    program = build("probed/values.c")
    trace = Trace.run(unspool, "uprobe:stock { arg1/s, arg2, ret }", "--", program)
    assert trace.rows == [("north", 100, 100), ("north", 101, -101), ("north", 102, 102)]
    assert "build with -g" in unspool.refuses("trace", "uprobe:stock { place }", "--", program)


def test_strings_are_right_or_null(unspool, values):
    trace = Trace.run(unspool, "uprobe:show { text }", "--", values)
    expected = ["edge", None, None, None, 'a\n\x1b[2J"\ufffd', "x" * 256, ""]
    assert [row[0] for row in trace.rows] == expected
    assert [event.get("truncated") for event in trace.events] == [None] * 5 + [["text"], None]
    longer = Trace.run(unspool, "--max-string", 4000, "uprobe:show { text }", "--", values)
    assert longer.rows[5] == ("x" * 300,)


def test_text_escapes_control_characters(unspool, values):
    lines = unspool.run("trace", "uprobe:show { text }", "--", values).stdout.splitlines()
    assert len(lines) == 7
    assert re.fullmatch(COLUMNS + r"show\(text=\?\)", lines[3])
    assert lines[4].endswith(r'show(text="a\n\x1b[2J\"\xff")')


def test_system_calls_have_names_and_errnos(unspool, values):
    probe = 'syscall:openat { dfd, filename, ret } if filename == "/no/such/page"'
    (line,) = unspool.run("trace", probe, "--", values).stdout.splitlines()
    assert line.endswith('openat(dfd=AT_FDCWD, filename="/no/such/page") ret=-2 ENOENT')


def test_all_system_calls(unspool, values):
    trace = Trace.run(unspool, "syscall:*", "--", values)
    assert trace.events[-1]["probe"] == "syscall:exit_group"
    assert trace.rows[-2] == (-100, "/no/such/file", 0, 0, -2)
    assert trace.of("write").fields[0]["buf"] == "/no/such/page\0"


def test_tracepoints_beside_calls(unspool, values):
    probes = (
        "tracepoint:sched:sched_process_exit { comm, $pid }",
        "rawtracepoint:sched_process_exit { arg0.comm, arg0.mm.total_vm }",
        "uprobe:spill { h }",
    )
    spill, *exits = Trace.run(unspool, *probes, "--", values).events
    assert spill["fields"] == {"h": 8}
    raw, cooked = sorted(exits, key=lambda event: event["probe"])
    assert cooked["fields"] == {"comm": "values", "$pid": spill["pid"]}
    assert raw["fields"]["arg0.comm"] == "values"


def test_cpp(unspool, build):
    program = build("probed/overloads.cc", "-g")
    trace = Trace.run(unspool, "uprobe:shop::Cart::add { this.items, arg1, ret }", "--", program)
    assert trace.rows == [(0, 2, 2), (2, "apples", 8)]


def test_rust(unspool, build):
    probe = "uprobe:borrows::submit { order.id, order.price, venue, count, ret }"
    trace = Trace.run(unspool, probe, "--", build("probed/borrows.rs", "-g"))
    assert trace.rows == [(7, -3, "north", 10, -18)]


def test_go_through_stack_growth_and_migration(unspool, build):
    program = build("probed/goroutines.go")
    probes = ("uprobe:main.submit { o.id, o.name, venue, sizes[1], ret.r0 }", "uprobe:main.grow")
    trace = Trace.run(unspool, *probes, "--", program)
    results = [0, 10, 20, 0, 40, 50, 60, 0]
    assert trace.stdout == f"[{' '.join(map(str, results))}]\n"
    expected = [(n, f"order {n}", "north", 10, result) for n, result in enumerate(results)]
    assert sorted(trace.of("main.submit").rows) == expected
    assert sorted(trace.of("main.grow").rows) == [(n, n) for n in range(21) for _ in range(8)]
    assert "not seen to return" not in trace.stderr
    failures = Trace.run(unspool, "--errors", "uprobe:main.submit { o.id, stack }", "--", program)
    assert sorted(failures.rows) == [(3,), (7,)]
    failures.check_stacks("runtime.goexit*; ...; main.main.func1; main.submit")


# ---- Calls ----


def test_recursion(unspool, calls):
    def completed(n):
        inner = [*completed(n - 1), *completed(n - 2)] if n >= 2 else []
        return [*inner, (n, [0, 1, 1, 2, 3, 5, 8][n])]

    trace = Trace.run(unspool, "uprobe:fibonacci { n, ret, duration }", "--", calls, "recurses", 6)
    assert trace.rows == completed(6)
    *inner, (start, end) = [(e["time_ns"], e["time_ns"] + e["duration_ns"]) for e in trace.events]
    assert all(start < begins < ends < end for begins, ends in inner)


def test_tail_calls(unspool, calls):
    names = ("tick", "by_tail_call", "length", "empty")
    probes = [f"uprobe:calls:{name}" for name in names]
    trace = Trace.run(unspool, *probes, "--", calls, "tail-calls", 3)
    assert [names[probes.index(event["probe"])] for event in trace.events] == [
        "tick", "by_tail_call", "tick", "tick", "length", "empty",
    ]  # fmt: skip
    assert trace.rows == [(6, 7), (3, 7), (7, 8), (9, 10), ("four", 4), ()]


def test_longjmp_leaves_calls_that_are_counted(unspool, calls):
    trace = Trace.run(unspool, "uprobe:jumps_if_odd", "--", calls, "jumps", 6)
    assert trace.rows == [(0, 0), (2, 20), (4, 40)]
    assert "3 of 6 calls were not seen to return" in trace.stderr
    # A return is never given to an earlier call that was left at the same depth.
    assert not Trace.run(unspool, "uprobe:jumps_if_odd if n & 1", "--", calls, "jumps", 6).events


def test_exceptions(unspool, build):
    program = build("probed/overloads.cc", "-g")
    trace = Trace.run(unspool, "uprobe:shop::check", "uprobe:shop::survive", "--", program)
    assert trace.stdout == "1 -1 2 -1 "
    assert trace.of("shop::check").rows == [(0, 0), (2, 1)]
    assert trace.of("shop::survive").rows == [(0, 1), (1, -1), (2, 2), (3, -1)]


def test_fibers(unspool, calls):
    trace = Trace.run(unspool, "uprobe:yields", "--", calls, "fibers", 2)
    assert trace.rows == [(1, 100), (2, 200)]
    assert trace.stdout == "100\n200\n"


def test_threads_in_order(unspool, calls):
    trace = Trace.run(unspool, "uprobe:tick { n, ret, duration }", "--", calls, "threads", 2000)
    for tid in {event["tid"] for event in trace.events}:
        own = Trace([event for event in trace.events if event["tid"] == tid])
        assert own.rows == [(n, n + 1) for n in range(2000)]
    assert len(trace.events) == 8000
    ends = [event["time_ns"] + event["duration_ns"] for event in trace.events]
    assert ends == sorted(ends)


# ---- Conditions ----


@pytest.mark.parametrize(
    ("condition", "counts"),
    [
        ("item.colour == BLUE && !(count > 101)", [101]),
        ('ret < 0 || item.owner.name != "Zoë"', [101]),
        ('place == "north" && item.id != 1', [100, 102]),
        ('place == "nort" || comm == "value"', []),
        ('comm == "values" && pid == tid && item.weight > 0.25', [100, 101, 102]),
    ],
)
def test_conditions(unspool, values, condition, counts):
    trace = Trace.run(unspool, f"uprobe:stock {{ count }} if {condition}", "--", values)
    assert [row[0] for row in trace.rows] == counts


def test_slow_calls(unspool, calls):
    probe = "uprobe:naps { milliseconds, duration } if duration > 199ms"
    trace = Trace.run(unspool, probe, "--", calls, "sleeps", 4)
    assert (200,) in trace.rows
    assert all(event["duration_ns"] > 199e6 for event in trace.events)


def test_errors(unspool, values):
    trace = Trace.run(unspool, "--errors", "uprobe:stock { count }", "syscall:openat", "--", values)
    assert trace.of("stock").rows == [(101,)]
    assert trace.rows[-1][1] == "/no/such/file"
    assert all(fields["ret"] < 0 for fields in trace.of("openat").fields)


# ---- Views ----


def test_a_stack_in_text(unspool, calls):
    text = unspool.run("trace", "-n", 1, "uprobe:tick { stack }", "--", calls, "optimised").stdout
    lines = text.splitlines()
    source = r" +/\S+/calls\.c:\d+:\d+"
    assert re.fullmatch(r" +0x\w+  tick\+0x0" + source, lines[1])
    assert re.fullmatch(r" +0x\w+  doubled \(inlined\)" + source, lines[2])
    assert re.fullmatch(r" +0x\w+  optimised\+0x\w+" + source, lines[3])
    assert "_start+0x" in lines[-1]


def test_a_stack_with_python_frames(unspool):
    script = "import os, time\ndef ask():\n while os.getppid(): time.sleep(0.01)\nask()"
    command = ("--", "/usr/bin/python3", "-c", script)
    trace = Trace.run(unspool, "-n", 50, "syscall:getppid { stack }", *command)
    Trace(trace.events[-1:]).check_stacks("_start; ...; <module>; ...; ask; ...; *getppid")


@pytest.mark.parametrize("condition", ["n < 3", "ret < 2"])
def test_entries_and_returns_apart(unspool, calls, condition):
    probe = f"uprobe:fibonacci {{ n, ret }} if {condition}"
    trace = Trace.run(unspool, "--enter-exit", probe, "--", calls, "recurses", 2)
    seen = [
        (e["phase"], *e["fields"].values())
        for e in sorted(trace.events, key=lambda e: e["time_ns"])
    ]
    assert seen == [
        ("enter", 2), ("enter", 1), ("exit", 1, 1), ("enter", 0), ("exit", 0, 0), ("exit", 2, 1),
    ]  # fmt: skip


def tree_of(unspool, *arguments):
    lines = unspool.run("trace", "--tree", *arguments).stdout.splitlines()
    return [re.fullmatch(rf"{COLUMNS}(?:{DURATION}|\.\.\.)  (.*)", line)[1] for line in lines]


def test_tree(unspool, calls):
    assert tree_of(unspool, "uprobe:fibonacci", "--", calls, "recurses", 3) == [
        "fibonacci(n=3) ret=2",
        "  fibonacci(n=2) ret=1",
        "    fibonacci(n=1) ret=1",
        "    fibonacci(n=0) ret=0",
        "  fibonacci(n=1) ret=1",
    ]
    assert tree_of(unspool, "uprobe:fibonacci if ret > 1", "--", calls, "recurses", 4) == [
        "fibonacci(n=4) ret=3",
        "  fibonacci(n=3) ret=2",
    ]
    assert tree_of(unspool, "uprobe:jumps_if_odd", "--", calls, "jumps", 3) == [
        "jumps_if_odd(n=0) ret=0",
        "jumps_if_odd(n=1)",
        "jumps_if_odd(n=2) ret=20",
    ]


def test_a_histogram_agrees_with_the_events(unspool, calls):
    probes = ("uprobe:naps", "uprobe:tick", "tracepoint:sched:sched_process_exit")
    naps, exits = Trace.run(unspool, "--hist", *probes, "--", calls, "sleeps", 200).events
    assert naps["count"] == sum(row["count"] for row in naps["histogram"]) == 200
    assert naps["p50_ns"] <= naps["p99_ns"] <= naps["max_ns"] < naps["total_ns"]
    last = naps["histogram"][-1]
    assert max(200e6, last["from_ns"]) <= naps["max_ns"] < last["to_ns"]
    assert exits == {"probe": probes[2], "count": 1}
    text = unspool.run("trace", "--hist", "uprobe:tick", "--", calls, "threads", 1000).stdout
    assert re.match(rf"uprobe:tick: 4,000 calls, {DURATION} in all\n  mean {DURATION}, p50", text)


def test_perfetto_slices(unspool, calls, folder):
    unspool.run("trace", "-o", "out.pftrace", "uprobe:fibonacci", "--", calls, "recurses", 2)
    packets = PerfettoTrace.FromString((folder / "out.pftrace").read_bytes()).packet
    (thread,) = (p.track_descriptor for p in packets if p.track_descriptor.HasField("thread"))
    assert thread.thread.thread_name == "calls"
    events = [
        p.track_event
        for p in sorted(packets, key=lambda p: p.timestamp)
        if p.HasField("track_event")
    ]
    assert {event.track_uuid for event in events} == {thread.uuid}
    shape = {TrackEvent.TYPE_SLICE_BEGIN: "(", TrackEvent.TYPE_SLICE_END: ")"}
    assert "".join(shape[event.type] for event in events) == "(()())"
    assert events[0].name == "fibonacci"
    assert {a.name: a.string_value for a in events[0].debug_annotations} == {"n": "2", "ret": "1"}


# ---- Running ----


def test_the_commands_status_is_ours(unspool):
    unspool.run("trace", "syscall:exit_group", "--", "sh", "-c", "exit 7", status=7)


def test_a_duration_and_a_name(unspool, calls, spawn):
    target = ("-p", spawn(calls, "forever").pid, "-d", "300ms", f"uprobe:{calls}:tick")
    assert Trace.run(unspool, "--comm", "*lls", *target).events
    assert not Trace.run(unspool, "--comm", "call", *target).events


def test_a_full_ring_loses_what_it_says(unspool, calls):
    probe = "uprobe:tick { n }"
    trace = Trace.run(unspool, "--buffer", "4K", probe, "--", calls, "threads", 10_000)
    assert len(trace.events) + lost_in(trace.stderr) == 40_000


def test_a_stalled_reader_stalls_nothing(unspool, calls, folder):
    # Long strings make few events fill the queue.
    probe = ("--max-string", 4000, "uprobe:tick { n, comm, ret/s }")
    command = (unspool.path, "trace", *probe, "--", calls, "repeat", 30_000)
    with (folder / "errors").open("w") as errors:
        tracer = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=errors, env=unspool.env
        )
    with tracer:
        wait_until(lambda: "done" in (folder / "errors").read_text(), "the target's end")
        lines = tracer.stdout.read().count(b"\n")
    messages = (folder / "errors").read_text()
    assert "output too slow" in messages
    assert lines + lost_in(messages) == 30_000


def test_a_closed_pipe_ends_it_quietly(unspool, calls, spawn):
    target = spawn(calls, "forever")
    script = f"set -o pipefail; {unspool.path} trace -p {target.pid} uprobe:{calls}:tick | head -2"
    process = spawn("bash", "-c", script, env=unspool.env).wait()
    assert process.stdout.count("tick(") == 2
    assert "error" not in process.stderr
    assert target.running


def test_being_killed_does_the_target_no_harm(unspool, calls, spawn):
    target = spawn(calls, "forever")
    tracer = unspool.start("trace", "-p", target.pid, f"uprobe:{calls}:tick")
    tracer.wait_for_output("tick(")
    os.kill(tracer.pid, signal.SIGKILL)
    tracer.wait(None)
    assert len(Trace.run(unspool, "-n", 3, "-p", target.pid, "uprobe:tick").events) == 3


def test_a_mistake_has_a_caret_and_choices(unspool, values):
    errors = unspool.refuses("trace", "uprobe:stock { item.ownr.name }", "--", values).splitlines()
    assert errors[1][errors[2].index("^") :].startswith("ownr")
    assert errors[2].strip() == "^^^^"
    assert "did you mean owner" in errors[3]
    assert "id, colour, flags, balance, tag, sizes, weight, owner" in errors[4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tree", "--hist", "uprobe:tick"], "only one of"),
        (["--tree", "--json", "uprobe:tick"], "can't be JSON"),
        (["--hist", "uprobe:tick { n }"], "write --by n"),
        (["--by", "duration", "uprobe:tick"], "can't be a key"),
        (["--by", "n,", "uprobe:tick"], "expected a field"),
        (["--sum", "comm", "uprobe:tick"], "not a whole number"),
        (["--hist=m", "uprobe:tick"], "the parameters are: n"),
        (["--every", "1ms", "uprobe:tick"], "100ms"),
        (["--by", "n", "--tree", "uprobe:tick"], "only one of"),
        (["--errors", "uprobe:empty"], "--errors needs a call that returns"),
        (["-o", "missing/out.jsonl", "uprobe:tick"], "can't write missing/out.jsonl"),
        (["tick { n }"], "write uprobe:tick for a program's function"),
        (["uprobe:tick"] * 9, "more than 8 probes"),
    ],
)
def test_refusals_run_nothing(unspool, calls, arguments, message):
    errors = unspool.refuses("trace", *arguments, "--", calls, "repeat")
    assert message in errors
    assert "done\n" not in errors
