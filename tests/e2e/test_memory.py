"""alloc and leaks. Weights are bytes."""

import pytest

from harness import needs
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

ALLOCATORS = {
    "glibc": ([], None),
    "static": (["-static"], None),
    "jemalloc": (["-Wl,--no-as-needed", "-l:libjemalloc.so.2"], None),
    "mimalloc": (["-Wl,--no-as-needed", "-lmimalloc"], None),
    "musl": (["-static", "-fno-exceptions", "-fno-omit-frame-pointer"], "musl-gcc"),
}


def totals(profile, expected, allocator="glibc"):
    names = [name for name in expected if (name, allocator) != ("by_new", "musl")]
    return {name: profile.holding(name).weight for name in names}, {n: expected[n] for n in names}


@pytest.mark.parametrize("allocator", ALLOCATORS)
@pytest.mark.parametrize(("event", "expected"), [("alloc", ALLOCATED), ("leaks", LEAKED)])
def test_every_byte_is_counted_once(unspool, build, allocator, event, expected):
    flags, compiler = ALLOCATORS[allocator]
    app = build("allocates.cc", *flags, compiler=compiler)
    recording = unspool.record("-e", event, *EVERY_BYTE, "--", app)
    seen, wanted = totals(recording.profile, expected, allocator)
    assert seen == wanted
    recording.profile.check("...; main; leaks; *", when="leaks")


def test_a_preloaded_allocator(unspool, build):
    options = ("-e", "alloc", *EVERY_BYTE, "--", build("allocates.cc"))
    profile = unspool.record(*options, env={"LD_PRELOAD": "libjemalloc.so.2"}).profile
    seen, wanted = totals(profile, ALLOCATED)
    assert seen == wanted


def test_sampling_is_unbiased(unspool, build):
    rounds = 40_000
    recording = unspool.record("-e", "alloc", "--", build("allocates.cc"), rounds)
    # Some 940 samples, so this is five standard deviations.
    assert recording.profile.holding("small").weight == pytest.approx(96 * rounds, rel=0.16)
    assert recording.profile.holding("large").weight == pytest.approx(4000 * rounds, rel=0.01)
    assert recording.stats["taken"] < 1.1 * rounds
    recording.profile.check("_start; ...; main; large; malloc", when="large")


def test_a_program_without_malloc_is_refused_before_it_runs(unspool, build):
    app = build("chain.c", "-static", "-s")
    assert "malloc" in unspool.refuses("record", "-e", "alloc", "--", app)


@pytest.mark.guest(
    """
    $RECORD -e alloc -e leaks --alloc-interval 1 -o both.pb.gz -- ./app
    $U report both.pb.gz --show leaks -o leaks.folded
    """,
    programs={"app": "allocates.cc -static"},
)
def test_both_at_once(guest):
    seen, wanted = totals(guest.recording().profile, ALLOCATED)
    assert seen == wanted
    seen, wanted = totals(Profile.read(guest.folder / "leaks.folded"), LEAKED)
    assert seen == wanted
