"""Probes on kernel functions, and every kind of probe on older kernels."""

import pytest

from harness.guests import ARM64_KERNELS, USUAL_KERNELS, X86_KERNELS
from harness.traces import Trace

MAIN = "_start; ...; main"
VALUES = {"app": "probed/values.c -g"}
OPEN = 'kprobe:do_sys_openat2 { dfd, filename, ret, stack } if filename == "/no/such/file"'
DEVICE = 'kprobe:do_filp_open { ret.f_inode.i_rdev } if pathname.name == "/dev/zero"'
IN_MODULE = "kprobe:v9fs_file_open { file.f_path.dentry.d_iname/s, ret }"
# More functions than get fentry, so that the same probes are attached in another way.
CROWD = "'kprobe:/^vfs_(mkdir|rmdir|mknod|link)$/'"
HOW = {"5.10": "by kprobes", "6.1": "by kprobes", "6.12": "by a multi-link"}


def check_kernel_calls(guest):
    trace = Trace.parse(guest.read("out.jsonl"))
    assert trace.of("do_sys_openat2").rows == [(-100, "/no/such/file", -2)]
    trace.of("do_sys_openat2").check_stacks(f"{MAIN}; *open*; ...; do_sys_openat2_[k]")
    assert trace.of("do_sys_openat2").events[0]["stack"][0] == "do_sys_openat2_[k]"
    assert trace.of("do_filp_open").rows == [(1 << 20 | 5,)]
    return trace


@pytest.mark.guest(
    f"$U trace -v -o out.jsonl '{OPEN}' '{DEVICE}' -- sh -c ': < /dev/zero; exec ./app'",
    programs=VALUES,
)
def test_a_few_functions(guest):
    check_kernel_calls(guest)
    assert ("by kprobes" if guest.kernel == "6.1-arm64" else "by fentry") in guest.stderr


@pytest.mark.guest(
    f"""$U trace -v -o out.jsonl '{OPEN}' '{DEVICE}' {CROWD} \\
      'uprobe:./app:stock {{ item.owner.name, ret, stack }}' 'uprobe:./app:spill {{ i }}' \\
      'syscall:openat {{ filename, ret }} if ret == -ENOENT' \\
      'tracepoint:sched:sched_process_exec {{ filename }}' \\
      'rawtracepoint:/^sched_process_ex(ec|it)$/ {{ arg0.comm }}' \\
      -- sh -c ': < /dev/zero; exec ./app'""",
    programs=VALUES,
)
def test_every_kind_at_once(guest):
    trace = check_kernel_calls(guest)
    assert HOW.get(guest.kernel, "by kprobes") in guest.stderr
    assert trace.of("stock").rows == [("Zoë", 100), ("Zoë", -101), (None, 102)]
    trace.of("stock").check_stacks(f"{MAIN}; stock")
    assert trace.of("spill").rows == [("north",)]
    assert trace.of("openat").rows[-2:] == [("/no/such/page", -2), ("/no/such/file", -2)]
    assert trace.of("sched:sched_process_exec").rows[-1] == ("./app",)
    assert trace.events[-1]["probe"] == "rawtracepoint:sched_process_exit"
    assert trace.rows[-1] == ("app",)


# Modules have types from Linux 5.11.
@pytest.mark.guest(
    f"$U trace -o out.jsonl '{IN_MODULE}' -- sh -c ': < .script'", kernels=USUAL_KERNELS[-1:]
)
def test_a_modules_types(guest):
    assert Trace.parse(guest.read("out.jsonl")).rows[-1] == (".script", 0)


@pytest.mark.guest(
    """$RECORD -e kretprobe:hrtimer_nanosleep -e uprobe:./app:naps -- ./app sleeps 5""",
    programs={"app": "probed/calls.c"},
    kernels=X86_KERNELS,
)
def test_counting(guest):
    recording = guest.recording()
    recording.profile.check(
        f"{MAIN}; sleeps; naps; ...; hrtimer_nanosleep_[k]", at_least=5, share=1
    )
    assert (recording.stats["taken"], recording.stats["lost"]) == (10, 0)


@pytest.mark.guest(
    """./app without-main-thread & orphaned=$!
    ./app forks & parent=$!
    until grep -q zombie /proc/$orphaned/status; do sleep 0.1; done
    $U trace -p $orphaned,$parent -n 200 -o out.jsonl 'uprobe:./app:tick { n }'
    kill $orphaned $(cat /proc/$parent/task/$parent/children)""",
    programs={"app": "probed/calls.c -g"},
    kernels=("5.10", "6.1"),
)
def test_processes_without_multi_attach(guest):
    events = Trace.parse(guest.read("out.jsonl")).events
    pids = {event["pid"] for event in events}
    assert len(pids) == 2
    for pid in pids:
        numbers = [event["fields"]["n"] for event in events if event["pid"] == pid]
        assert numbers == list(range(numbers[0], numbers[-1] + 1))


@pytest.mark.guest(
    "$U trace -o out.jsonl uprobe:./app:main.grow -- ./app",
    programs={"app": "probed/goroutines.go"},
    kernels=ARM64_KERNELS[-1:],
)
def test_go_on_arm64(guest):
    assert guest.stdout == "[0 10 20 0 40 50 60 0]\n"
    rows = Trace.parse(guest.read("out.jsonl")).rows
    assert sorted(rows) == [(n, n) for n in range(21) for _ in range(8)]


@pytest.mark.guest(
    "! $U trace 'syscall:openat { lbr }' -- touch ran; test ! -e ran", kernels=USUAL_KERNELS[-1:]
)
def test_branches_are_refused_without_the_hardware(guest):
    assert "keeps no record of its last branches" in guest.stderr
