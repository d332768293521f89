"""The lines of docs/one-liners.md give the answers of bpftrace and of bcc's tools."""

import json
import re
import shlex
import socket
from collections import Counter

import pytest

from harness import ROOT, needs
from harness.stacks import Profile
from harness.traces import Trace

PAGE = (ROOT / "docs/one-liners.md").read_text()
LINES = dict(re.findall(r"^\| (\w+) \|.*`unspool (.*)` \|$", PAGE, re.MULTILINE))
TRACES = {name: line for name, line in LINES.items() if line.startswith("trace ")}

# The same questions in bpftrace's language. Each map is named for its lesson.
ONLY = '/comm == "chores"/'
BPFTRACE = f"""BEGIN {{ printf("ready"); }}
    tracepoint:syscalls:sys_enter_openat {ONLY} {{ @l3[str(args->filename)] = count(); }}
    tracepoint:raw_syscalls:sys_enter {ONLY} {{ @l4[comm] = count(); }}
    tracepoint:syscalls:sys_exit_read {ONLY} {{ @l5 = hist(args->ret); }}
    kretprobe:vfs_read {ONLY} {{ @l6[retval] = count(); }}
    kprobe:vfs_read {ONLY} {{ @since[tid] = nsecs; }}
    kretprobe:vfs_read /@since[tid]/ {{ @l7 = hist(nsecs - @since[tid]); delete(@since[tid]); }}
    tracepoint:sched:sched_process_* {ONLY} {{ @l8[probe] = count(); }}
    profile:hz:99 /comm == "dd"/ {{ @l9[kstack] = count(); }}
    tracepoint:sched:sched_switch {ONLY} {{ @l10[kstack] = count(); }}
    tracepoint:block:block_rq_issue {ONLY} {{ @l11 = hist(args->bytes); }}
    kprobe:vfs_open {ONLY} {{ @l12[str(((struct path *)arg0)->dentry->d_name.name)] = count(); }}"""
BCC = (
    *("opensnoop", "execsnoop", "tcpstates", "killsnoop", "tcpconnect", "bindsnoop"),
    *("syscount -T 500 -p $chores", "funclatency -p $chores do_unlinkat", "biolatency -Q"),
    "filetop -C -r 500 -p $chores 1000",
)
TCP_STATES = (
    *("ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT", "CLOSE"),
    *("CLOSE_WAIT", "LAST_ACK", "LISTEN", "CLOSING"),
)


def start_ours(name):
    """Narrows the line to the program, as the peer is narrowed."""
    narrowed = {"execsnoop": "", "biolatency": "", "syscount": '" if pid == $chores"'}
    return (
        f"start {name}.err $U {TRACES[name]}{narrowed.get(name, ' --comm chores*')} -o {name}.jsonl"
    )


# All the tools watch one run of the program, which stops itself until they are ready.
WATCH = "\n".join(
    [
        """set -mf
        mount -t debugfs none /sys/kernel/debug; mount -t tracefs none /sys/kernel/tracing
        start() { "${@:2}" > $1 2>&1 & tools+=($!); until [ -s $1 ]; do sleep 0.2; done; }
        head -c 1M /dev/zero > /run/disk; disk=$(losetup --find --show /run/disk)
        mkdir /run/work; cp chores /run/work
        env -C /run/work ./chores $disk & chores=$!""",
        f"$U {LINES['1']} > 1.ours; bpftrace -l {LINES['1'].split()[1]} > 1.theirs",
        f"start bpftrace.out bpftrace -f json -e {shlex.quote(BPFTRACE)}",
        *(f"start {tool.split()[0]}.out stdbuf -oL {tool}" for tool in BCC if "top" not in tool),
        f"stdbuf -oL {BCC[-1]} > filetop.out & tools+=($!)",
        *map(start_ours, TRACES),
        f"start 9.err $U {LINES['9']} -o 9.folded",
        """kill -CONT $chores; while [ -e /proc/$chores ]; do sleep 0.2; done
        timeout 3 dd if=/dev/urandom of=/dev/null bs=1M || true
        kill -INT "${tools[@]}"; wait; losetup -d $disk""",
    ]
)


def bars(histogram):
    return {bar["from"]: bar["count"] for bar in histogram if bar["count"]}


def their_bars(histogram):
    return {bar["min"]: bar["count"] for bar in histogram if bar["count"]}


def counts(trace, field):
    return {str(row["key"][field]): row["count"] for row in trace.events}


def functions_in(kernel_stack):
    return tuple(re.findall(r"(\w+)[\w.]*\+\d+", kernel_stack))


def kernel_part(stack):
    return tuple(frame.removesuffix("_[k]") for frame in stack if frame.endswith("_[k]"))


def check_times(ours, theirs):
    """Each tool's probes add to the times that the other sees, so they may differ by a few bars."""
    assert ours["count"] == sum(theirs.values()) > 0
    assert min(theirs) / 8 <= ours["p50_ns"] <= max(theirs) * 16


def check_tutorial(guest, ours):
    theirs = {}
    for line in guest.read("bpftrace.out").splitlines():
        if line.startswith(('{"type": "map"', '{"type": "hist"')):
            theirs |= {key[2:]: value for key, value in json.loads(line)["data"].items()}
    listed = ["tracepoint:" + name for name in re.findall(r"syscalls:\w+", guest.read("1.ours"))]
    assert sorted(listed) == sorted(guest.read("1.theirs").split())
    assert Counter(name for (name,) in ours["3"].rows) == theirs["3"]
    assert counts(ours["4"], "comm") == theirs["4"]
    assert bars(ours["5"].events[0]["histogram"]) == their_bars(theirs["5"])
    assert counts(ours["6"], "ret") == theirs["6"]
    check_times(ours["7"].events[0], their_bars(theirs["7"]))
    assert {row["probe"]: row["count"] for row in ours["8"].events} == theirs["8"]

    busy = Profile.parse(guest.read("9.folded")).of_process("dd")
    reading = sum(n for stack, n in theirs["9"].items() if "vfs_read" in functions_in(stack))
    assert busy.holding("vfs_read_[k]").weight / busy.weight == pytest.approx(
        reading / sum(theirs["9"].values()), abs=0.15
    )
    our_switches, their_switches = Counter(), Counter()
    for row in ours["10"].events:
        our_switches[kernel_part(row["key"]["stack"])[:4]] += row["count"]
    for stack, count in theirs["10"].items():
        their_switches[functions_in(stack)[:4]] += count
    assert our_switches == their_switches
    assert bars(ours["11"].events[0]["histogram"]) == their_bars(theirs["11"])
    assert Counter(name for (name,) in ours["12"].rows) == theirs["12"]


def check_bcc(guest, ours):
    def rows(tool, name="chores"):
        lines = [line.split() for line in guest.read(f"{tool}.out").splitlines()]
        found = [words[words.index(name) + 1 :] for words in lines if name in words]
        assert found, tool
        return found

    def histogram(tool, unit):
        found = re.findall(r"(\d+) -> \d+ +: ([1-9]\d*)", guest.read(f"{tool}.out"))
        return {int(least) * unit: int(count) for least, count in found}

    def endpoint(host, port):
        return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"

    def on_network(tool):
        return [e["decoded"] for e in ours[tool].events if e["decoded"]["fd"].startswith("TCP")]

    # These tools print each CPU's events by themselves, so the order may differ.
    assert sorted((name, ret) for name, _, ret in ours["opensnoop"].rows) == sorted(
        (path, -int(error) or int(result)) for result, error, path in rows("opensnoop")
    )
    changes = Counter()
    for event in ours["tcpstates"].events:
        fields, decoded = event["fields"], event["decoded"]
        host = decoded["daddr" if fields["family"] == socket.AF_INET else "daddr_v6"]
        changes[fields["sport"], host, fields["dport"], TCP_STATES[fields["newstate"] - 1]] += 1
    assert changes == Counter((int(w[1]), w[2], int(w[3]), w[6]) for w in rows("tcpstates"))
    started = [e for e in ours["execsnoop"].events if e["comm"] == "true"]
    assert [" ".join(e["decoded"]["argv"]) for e in started] == [
        " ".join(words[3:]) for words in rows("execsnoop", "true")
    ]
    assert ours["killsnoop"].rows == [(int(p), int(s), int(r)) for s, p, r in rows("killsnoop")]
    their_calls = re.findall(r"^(\w+) +(\d+)$", guest.read("syscount.out"), re.MULTILINE)
    our_calls = {row["decoded"]["id"]: row["count"] for row in ours["syscount"].events}
    assert our_calls == {name: int(count) for name, count in their_calls}
    check_times(ours["funclatency"].events[0], histogram("funclatency", 1))
    check_times(ours["biolatency"].events[0], histogram("biolatency", 1000))
    assert sorted(each["uservaddr"] for each in on_network("tcpconnect")) == sorted(
        endpoint(host, port) for _, _, host, port in rows("tcpconnect")
    )
    assert sorted(each["umyaddr"] for each in on_network("bindsnoop")) == sorted(
        endpoint(words[-1], 0) for words in rows("bindsnoop")
    )
    ((reads, _, kilobytes, *_),) = (words for words in rows("filetop") if words[-1] == "today")
    today = [row for row in ours["filetop"].events if row["decoded"]["fd"].endswith("/today")]
    assert sum(row["count"] for row in today) == int(reads)
    assert sum(row["sum"] for row in today) // 1024 == int(kilobytes)


@pytest.mark.guest(
    f"unshare --mount bash -ec {shlex.quote(WATCH)}",
    programs={"chores": "probed/chores.c -static"},
    kernels=["6.1"],
    usual=False,
)
def test_answers_agree(guest):
    ours = {name: Trace.parse(guest.read(f"{name}.jsonl")) for name in TRACES}
    check_tutorial(guest, ours)
    check_bcc(guest, ours)


@needs.bpf
@pytest.mark.parametrize("name", [name for name, line in TRACES.items() if "syscall" in line])
def test_lines_on_system_calls_find_something(unspool, build, name):
    words = shlex.split(TRACES[name].replace(" -a ", " "))[1:]
    assert Trace.run(unspool, *words, "--", build("probed/chores.c", "-static")).events
