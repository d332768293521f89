"""alloc and leaks count each call once, by the sampler or by breakpoints. Weights are bytes."""

import shlex
import shutil
import signal
from pathlib import Path

import pytest

from harness import needs
from harness.isolation import after
from harness.memory import ALLOCATORS, BOTH, MIB, shown
from harness.stacks import Profile

pytestmark = needs.uprobes

# From the program's source.
ALLOCATED = {
    "by_malloc": 100_000,
    "by_calloc": 200_000,
    "by_realloc": 30_000_000,
    "by_aligned_alloc": 409_600,
    "by_posix_memalign": 500_000,
    "leaks": 100_010,
    "by_new": 183_000,
}
LEAKED = dict.fromkeys(ALLOCATED, 0) | {
    "by_posix_memalign": 50_000,
    "leaks": 100_000,
    "by_new": 3000,
}
EVERY_BYTE = ("--alloc-interval", 1)
ODDLY = "allocates_oddly.c"
JEMALLOC = Path("/usr/lib/x86_64-linux-gnu/libjemalloc.so.2")

# Breakpoints take a short cut when no frees are wanted, so each event has a run of its own there.
WAYS = [("alloc", ()), ("leaks", ()), ("alloc", ("--no-preload",)), ("leaks", ("--no-preload",))]
# A static program has only breakpoints, and those can't find the returns of a stripped musl.
WAY_COUNTS = {"static": 2, "static musl": 2, "musl": 3}
each_source = pytest.mark.parametrize("way", [(), ("--no-preload",)])


def totals(profile, expected, allocator="glibc"):
    names = [name for name in expected if name != "by_new" or "musl" not in allocator]
    return {name: profile.holding(name).weight for name in names}, {n: expected[n] for n in names}


@pytest.mark.parametrize(
    ("allocator", "event", "way"),
    [(name, *way) for name in ALLOCATORS for way in WAYS[: WAY_COUNTS.get(name, len(WAYS))]],
)
def test_every_byte_is_counted_once(unspool, build, allocator, event, way):
    flags, compiler = ALLOCATORS[allocator]
    app = build("allocates.cc", *flags, compiler=compiler)
    recording = unspool.record("-e", event, *way, *EVERY_BYTE, "--", app)
    seen, wanted = totals(recording.profile, ALLOCATED if event == "alloc" else LEAKED, allocator)
    assert seen == wanted
    source = "breakpoints" if way or "static" in allocator else "the preloaded sampler"
    assert f"From {source}\n" in recording.stderr
    recording.profile.check("...; main; leaks; *", when="leaks")


def test_a_preloaded_allocator(unspool, build):
    options = ("-e", "alloc", *EVERY_BYTE, "--", build("allocates.cc"))
    profile = unspool.record(*options, env={"LD_PRELOAD": "libjemalloc.so.2"}).profile
    seen, wanted = totals(profile, ALLOCATED)
    assert seen == wanted


@pytest.mark.parametrize("way", ["--no-preload", "--alloc-interval=4K"])
def test_sampling_is_unbiased(unspool, build, way):
    rounds = 40_000
    # Stacks are copied until the first is answered, and none may be cut for lack of room.
    recording = unspool.record(
        "-e", "alloc", way, "--buffer", "128M", "--", build("allocates.cc"), rounds
    )
    # Some 940 samples, so this is five standard deviations.
    assert recording.profile.holding("small").weight == pytest.approx(96 * rounds, rel=0.16)
    assert recording.profile.holding("large").weight == pytest.approx(4000 * rounds, rel=0.01)
    assert (
        rounds / 2 < recording.stats["finished_in_kernel"] < recording.stats["taken"] < 1.1 * rounds
    )
    recording.profile.check("_start; ...; main; large; malloc", when="large")


def test_a_program_without_malloc_is_refused_before_it_runs(unspool, build):
    app = build("chain.c", "-static", "-s")
    assert "malloc" in unspool.refuses("record", "-e", "alloc", "--", app)


@pytest.mark.guest(
    """
    $RECORD -e alloc -e leaks --alloc-interval 1 -o both.pb.gz -- ./app
    $U report both.pb.gz --show leaks -o leaks.folded
    $U record -e leaks --alloc-interval 1 -o sampled.folded -- ./dynamic 2> sampled.txt
    """,
    programs={"app": "allocates.cc -static", "dynamic": "allocates.cc"},
)
def test_both_at_once(guest):
    seen, wanted = totals(guest.recording().profile, ALLOCATED)
    assert seen == wanted
    for name in "leaks.folded", "sampled.folded":
        seen, wanted = totals(Profile.read(guest.folder / name), LEAKED)
        assert seen == wanted
    assert "From the preloaded sampler" in (guest.folder / "sampled.txt").read_text()


@pytest.mark.parametrize(
    "launcher", ["env {}", "nice {}", "./start.sh", "sh -c 'true; {}; true'", "sh start.sh"]
)
def test_an_allocator_behind_a_launcher(unspool, build, folder, launcher):
    # A copy that the system knows nothing of stands for one that is linked in.
    shutil.copy(JEMALLOC, folder)
    app = build("allocates.cc", *ALLOCATORS["jemalloc"][0], f"-Wl,-rpath,{folder}")
    (folder / "start.sh").write_text(f"#!/bin/sh\n{app}\ntrue\n")
    (folder / "start.sh").chmod(0o755)
    command = shlex.split(launcher.format(app))
    profile = unspool.record("-e", "leaks", *EVERY_BYTE, "--", *command).profile
    seen, wanted = totals(profile, LEAKED)
    assert seen == wanted


def test_an_allocator_that_a_launcher_preloads(unspool, build):
    command = ("env", "LD_PRELOAD=libjemalloc.so.2", build("allocates.cc"))
    profile = unspool.record("-e", "alloc", *EVERY_BYTE, "--", *command).profile
    seen, wanted = totals(profile, ALLOCATED)
    assert seen == wanted


def test_an_allocator_that_nothing_foretold(unspool, build, folder):
    (folder / "late").mkdir()
    shutil.copy(JEMALLOC.with_name("libmimalloc.so"), folder / "late/allocator")
    recording = unspool.record("-e", "leaks", *EVERY_BYTE, "--", build(ODDLY), "loads")
    assert recording.profile.holding("in_plugin").weight == 7000


@needs.cgroup2
def test_an_allocator_in_a_process_that_joins_a_cgroup(cgroup, unspool, build, spawn, folder):
    (folder / "late").mkdir()
    shutil.copy(JEMALLOC.with_name("libmimalloc.so"), folder / "late/allocator")
    app = build(ODDLY)
    recorder = unspool.start_recording("-e", "alloc", *EVERY_BYTE, "--cgroup", cgroup)
    recorder.wait_until_recording()
    spawn(*after(f"echo $$ > {cgroup}/cgroup.procs"), app, "loads").wait()
    recorder.signal(signal.SIGINT)
    assert unspool.finish_recording(recorder).profile.holding("in_plugin").weight == 7000


@pytest.mark.parametrize("allocator", ["glibc", "jemalloc", "mimalloc", "tcmalloc"])
@pytest.mark.parametrize(("event", "way"), WAYS[1:])
def test_a_call_that_fails_allocates_and_frees_nothing(unspool, build, allocator, event, way):
    app = build(ODDLY, *ALLOCATORS[allocator][0])
    profile = unspool.record("-e", event, *way, *EVERY_BYTE, "--", app, "fails").profile
    assert profile.holding("keeps").weight == profile.holding("fails").weight == 1000


@pytest.mark.parametrize(("event", "way"), [WAYS[0], *WAYS[2:]])
def test_memory_runs_out(unspool, build, event, way):
    recording = unspool.record("-e", event, *way, *EVERY_BYTE, "--", build(ODDLY), "runs-out")
    assert recording.profile.holding("refused").weight == 0
    assert recording.profile.holding("fills").weight == int(recording.stdout) > 0


@pytest.mark.parametrize(
    ("allocator", "function", "allocated"),
    [("mimalloc", "in_heaps", 18_110), ("jemalloc", "jemalloc", 10_010)],
)
@each_source
def test_an_allocators_own_functions(unspool, build, allocator, function, allocated, way):
    unspool.record(
        *BOTH, *way, *EVERY_BYTE, "--", build(ODDLY, *ALLOCATORS[allocator][0]), allocator
    )
    for event, expected in ("alloc", allocated), ("leaks", 5010):
        assert shown(unspool, event).holding(function).weight == expected


@each_source
def test_mappings(unspool, build, way):
    unspool.record(*BOTH, *way, "--", build("heap_shapes.c", "-lm"), "maps")
    for event, expected in ("alloc", [64, 20, 0, 50]), ("leaks", [40, 30, 0, 50]):
        profile = shown(unspool, event)
        sites = ("with_holes", "grown", "reserved", "large")
        assert [profile.holding(name).weight / MIB for name in sites] == expected


@pytest.mark.parametrize("event", ["alloc", "leaks"])
def test_memset_is_left_alone(unspool, build, event):
    command = ("--no-preload", *EVERY_BYTE, "--", build(ODDLY), "checks-memset")
    recording = unspool.record("-e", event, *command)
    assert recording.stdout == "untouched\n"
    assert recording.profile.holding("calloc").weight == (5000 if event == "alloc" else 0)


@pytest.mark.slow
def test_more_blocks_than_leaks_can_follow(unspool, build, folder):
    source = "void* volatile p; int main() { for (int i = 0; i < 263144; i++) p = malloc(16); }"
    (folder / "many.c").write_text(f"#include <stdlib.h>\n{source}")
    recording = unspool.record("-e", "leaks", *EVERY_BYTE, "--", build(folder / "many.c"))
    # Half of the blocks are kept, so this is five standard deviations.
    assert recording.profile.weight == pytest.approx(263_144 * 16, rel=0.01)
    assert recording.stats["lost"] == 0
    assert "has a sample of those" in recording.stderr
