"""perf.data and the text of `perf script`, with perf itself as the referee."""

import gzip
import json
import re
import shutil
import time
from collections import Counter
from itertools import takewhile
from pathlib import Path

import pytest

from harness import PROGRAMS, needs
from harness.processes import run
from harness.server import Server
from harness.stacks import Profile

pytestmark = needs.root

CHAIN = "main; outer; middle; leaf"
DWARF = ("--call-graph", "dwarf")


@pytest.fixture(autouse=True)
def perf(unspool, folder):
    """perf keeps copies of the binaries under $HOME."""
    unspool.env["HOME"] = str(folder)

    def run_perf(command, *arguments, **options):
        recording = ("-e", "cpu-clock", "-F", 999, "--no-bpf-event") if command == "record" else ()
        return run("perf", command, *recording, *arguments, env=unspool.env, **options)

    return run_perf


def folded(unspool, *arguments, **options):
    return Profile.parse(unspool.run("report", *arguments, "-o", "-", **options).stdout)


def stacks_in_pprof(path):
    """Each stack as the file offsets of its user frames, or the names of the kernel's."""
    raw = run("go", "tool", "pprof", "-raw", "-symbolize=none", path, timeout=600).stdout
    samples, locations = raw.split("\nLocations\n")
    mappings = dict(re.findall(r"^(\d+): 0x\w+/0x\w+/0x\w+ (\S+)", locations, re.M))
    frames = {}
    for number, address, mapping, name in re.findall(
        r"^ +(\d+): 0x(\w+) M=(\d+) (\S+)", locations, re.M
    ):
        is_user = mappings[mapping].startswith(("/", "[vdso"))
        frames[number] = int(address, 16) if is_user else name
    stacks = Counter()
    for count, numbers in re.findall(r"^ +(\d+) +\d+: ([\d ]+)$", samples, re.M):
        stacks[tuple(frames[number] for number in numbers.split())] += int(count)
    return stacks


def stacks_in_script(text, adjust):
    def is_in_kernel(row):
        return row[0] >= 1 << 63

    for sample in text.strip().split("\n\n"):
        rows = [
            (int(address, 16), name)
            for address, name in re.findall(r"^\s*(\w+) (\S+)", sample, re.M)
        ]
        kernel = [name.partition(".")[0] for _, name in takewhile(is_in_kernel, rows)]
        user = [address for address, _ in rows[len(kernel) :]]
        # A chain of frame pointers may stray through data, lose callers, and still reach the root.
        outermost = None if "([unknown])" in sample else rows[-1][1]
        yield (*kernel, *user[:1], *(address + adjust for address in user[1:])), outermost


@pytest.mark.parametrize(
    ("option", "adjust", "root"),
    [("dwarf,16384", 0, "_start"), ("fp", -1, "__libc_start_call_main")],
)
def test_stacks_are_perfs_own_where_those_are_whole(unspool, perf, build, option, adjust, root):
    """Each frame is compared by its address, which in these files is also its offset."""
    program = build("workload.cc", "-fno-omit-frame-pointer")
    perf("record", "--call-graph", option, "--", program, 150000)
    text = perf("script", "-F", "ip,sym,dso", "--no-inline").stdout
    theirs = list(stacks_in_script(text, adjust))
    unspool.run("report", "perf.data", "-o", "out.pb.gz")
    ours = stacks_in_pprof("out.pb.gz")
    assert ours.total() == len(theirs)

    def in_user_space(stacks):
        return Counter(tuple(at for at in stack if isinstance(at, int)) for stack in stacks)

    whole = [stack for stack, outermost in theirs if outermost == root]
    assert len(whole) > 50
    assert in_user_space(whole) - in_user_space(ours.elements()) == Counter()
    leaves = Counter(stack[0] for stack in ours.elements())
    # A kernel function may have several names.
    assert (Counter(stack[0] for stack, _ in theirs) - leaves).total() <= 0.02 * len(theirs)


@pytest.mark.parametrize(
    "options",
    [
        DWARF,
        (*DWARF, "-z"),
        (*DWARF, "-B", "-N"),
        (*DWARF, "--buildid-mmap"),
        (*DWARF, "-k", "mono", "-d", "--sample-cpu", "-R"),
        (*DWARF, "-e", "page-faults"),
        ("-g",),
    ],
    ids=" ".join,
)
def test_ways_of_recording(unspool, perf, build, options):
    program = build("chain.c", *(["-fno-omit-frame-pointer"] if "-g" in options else []))
    perf("record", *options, "--", "sh", "-c", f"{program} & wait")
    profile = folded(unspool, "perf.data")
    profile.check(f"{'' if '-g' in options else '_start; '}...; {CHAIN}", when="leaf", share=0.97)
    assert profile.weight == perf("script", "-F", "event").stdout.count("cpu-clock")
    assert profile.truncated().weight <= 0.03 * profile.weight
    assert profile.holding("leaf").processes == {"chain"}


def test_pipes_and_gzip(unspool, perf, build, folder):
    with Path("piped").open("wb") as piped:
        perf("record", *DWARF, "-o", "-", "--", build("chain.c"), stdout=piped)
    expected = str(folded(unspool, "piped"))
    folded(unspool, "piped").check(f"_start; ...; {CHAIN}")
    Path("packed").write_bytes(gzip.compress(Path("piped").read_bytes(), 1))
    assert str(folded(unspool, "packed")) == expected
    through_a_pipe = ("sh", "-c", 'cat piped | "$@"', "-")
    assert (
        str(folded(unspool, "-", wrapper=through_a_pipe, env={"TMPDIR": str(folder)})) == expected
    )


def test_counters_and_groups_have_perfs_totals(unspool, build):
    events = ("-e", "{cpu-clock,page-faults}:S", "-e", "minor-faults/period=3/")
    run("perf", "record", "-N", *events, "--", build("workload.cc"), 5000, env=unspool.env)
    periods = run("perf", "script", "-F", "period,event", env=unspool.env).stdout
    for event in ("page-faults", "minor-faults/period=3/"):
        expected = sum(int(period) for period in re.findall(rf"(\d+) +{event}:", periods))
        assert folded(unspool, "perf.data", "--show", event).weight == expected > 0


def test_a_running_process_and_its_jit(unspool, perf, spawn):
    script = (
        "function spin() { for (let i = 0; i < 1e7; i++); } console.log('go'); for (;;) spin();"
    )
    node = spawn("node", "--perf-basic-prof", "--no-turbo-inlining", "-e", script).wait_for_output(
        "go"
    )
    try:
        perf("record", "-g", "-p", node.pid, "--", "sleep", "0.5")
        node.kill()
        Path("script.txt").write_text(perf("script").stdout)
        for path in ("perf.data", "script.txt"):
            profile = folded(unspool, path)
            assert profile.holding("*spin*_[j]").weight > 0.8 * profile.weight
            assert profile.processes == {"node"}
    finally:
        Path(f"/tmp/perf-{node.pid}.map").unlink()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ((), "not recorded"),
        (("--call-graph", "dwarf,16"), "stack not copied"),
        (("-g",), "no frame pointer"),
    ],
)
def test_a_stack_that_is_not_whole_says_why(unspool, perf, build, options, reason):
    perf("record", *options, "--", build("chain.c", "-fomit-frame-pointer"))
    folded(unspool, "perf.data").check(f"[truncated: {reason}]; ...; leaf")


@pytest.mark.parametrize(
    "options", [(), ("-N",), ("-N", "-B")], ids=["cached", "build-id", "inode"]
)
def test_a_rebuilt_binary_gives_no_wrong_names(unspool, perf, options):
    run("gcc", "-O2", PROGRAMS / "chain.c", "-o", "app")
    perf("record", *DWARF, *options, "--", "./app")
    time.sleep(0.02)
    run("gcc", "-O2", "-Dleaf=renamed", PROGRAMS / "chain.c", "-o", "app")
    report = unspool.run("report", "perf.data", "-o", "-")
    assert "renamed" not in report.stdout
    if options:
        assert re.search("no names for .*/app: ", report.stderr)
        assert "[truncated: file unreadable]" in report.stdout
    else:
        Profile.parse(report.stdout).check(f"_start; ...; {CHAIN}")


def test_a_file_that_is_cut_short_or_damaged(unspool, perf, build):
    perf("record", *DWARF, "--", build("chain.c"))
    whole = Path("perf.data").read_bytes()
    Path("cut").write_bytes(whole[: len(whole) // 2])
    report = unspool.run("report", "cut", "-o", "-")
    assert "cut short" in report.stderr
    Profile.parse(report.stdout).check(f"_start; ...; {CHAIN}", at_least=150)
    start = int.from_bytes(whole[40:48], "little")
    Path("damaged").write_bytes(whole[:start] + bytes(8) + whole[start + 8 :])
    assert f"damaged: byte {start}: " in unspool.refuses("report", "damaged")


def test_the_other_commands_read_it(unspool, perf, build):
    program = build("chain.c", "-g")
    perf("record", *DWARF, "--", program)
    unspool.run("record", "-o", "own.pb.gz", "--", program)
    rows = unspool.run("diff", "own.pb.gz", "perf.data", "--json").stdout.splitlines()
    (leaf,) = [row for row in map(json.loads, rows) if row["name"] == "leaf"]
    assert leaf["after"] == pytest.approx(leaf["before"], rel=0.15)
    assert "BURN(" in unspool.run("annotate", "perf.data", "leaf").stdout
    server = Server(unspool, "perf.data")
    server.profile().check(f"_start; ...; {CHAIN}")
    server.stop()

    unspool.run("report", "perf.data", "-o", "out.pb.gz")
    raw = run("go", "tool", "pprof", "-raw", "-symbolize=none", "out.pb.gz", timeout=600).stdout
    assert "0xffff" not in raw


# ---- perf script ----


@pytest.mark.parametrize(
    "fields",
    [
        (),
        ("--header", "--ns", "--show-task-events", "--show-mmap-events"),
        ("-F", "+pid,+cpu"),
        ("-F", "comm,pid,tid,ip,sym,dso"),
        ("-F", "comm,tid,time,event,ip,sym"),
        ("-F", "+srcline"),
    ],
    ids=" ".join,
)
def test_the_text_of_perf_script(unspool, perf, build, fields):
    shutil.copy(build("inlined.cc", "-g"), "my app 2 (new)")
    perf("record", *DWARF, "--sample-cpu", "-F", 199, "--", "./my app 2 (new)")
    Path("script.txt").write_text(perf("script", *fields).stdout)
    report = unspool.run("report", "script.txt", "-o", "-")
    assert report.stderr == ""
    profile = Profile.parse(report.stdout)
    profile.check(
        "_start; ...; main; shop::checkout; shop::add_tax_[i]; shop::Cart::total<double>", share=0.9
    )
    assert profile.weight == folded(unspool, "perf.data").weight
    assert profile.holding("main").processes == {"my app 2 (new)"}


def test_text_without_call_graphs_and_as_editors_save_it(unspool, perf, build):
    perf("record", "--", build("chain.c"))
    text = perf("script").stdout
    Path("clean").write_text(text)
    clean = folded(unspool, "clean")
    assert clean.holding("leaf").weight == folded(unspool, "perf.data").holding("leaf").weight > 300
    Path("saved").write_text(
        "Warning: a note from perf\n" + text, encoding="utf-8-sig", newline="\r\n"
    )
    report = unspool.run("report", "saved", "-o", "-")
    assert str(Profile.parse(report.stdout)) == str(clean)
    assert "left out 1 lines" in report.stderr
