"""Go has its own function table, and moves between a goroutine's stack and its thread's."""

import pytest

from harness import needs

pytestmark = [needs.bpf, pytest.mark.slow]

MAIN = "runtime.goexit*; runtime.main; main.main"
STRIPPED = "-ldflags=-s -w"


@pytest.fixture(params=["in the kernel", "in user space"])
def record(request, unspool):
    if request.param == "in the kernel":
        return lambda *command: unspool.record("--", *command)
    return lambda *command: unspool.record_asleep(" ".join(map(str, command)))


@pytest.mark.parametrize("flags", [[], [STRIPPED], [STRIPPED, "-buildmode=pie"]], ids=" ".join)
def test_goroutine(unspool, build, flags):
    unspool.record("--", build("chain.go", *flags)).check(f"{MAIN}; main.middle; main.leaf")


def test_a_programs_first_instruction(unspool, build):
    # The first instruction always faults, as does the first use of each page after it.
    profile = unspool.record("-e", "page-faults", "-c", 1, "--", build("chain.go")).profile
    profile.check("_rt0_*", when="_rt0_*", at_least=1, share=1)
    assert not profile.truncated().stacks


def test_other_programs_are_not_taken_for_go(unspool, build):
    unspool.record_asleep(build("looks_like_go.c")).check("_start; ...; main; leaf")


def test_go_calls_c_calls_go(record, build):
    record(build("crosses_cgo.go")).check(
        f"{MAIN}; main.callsC; ...; runtime.cgocall; ...; c_middle; c_leaf",
        f"{MAIN}; main.callsC; ...; c_middle; callback; ...; main.callback*; main.leaf",
    )


def test_stripped_cgo_keeps_the_goroutine_frames(unspool, build):
    recording = unspool.record("--", build("crosses_cgo.go", STRIPPED))
    recording.check(f"{MAIN}; main.callsC; ...; runtime.cgocall; ...; main.callback*; main.leaf")


@pytest.mark.parametrize(
    ("work", "pattern"),
    [
        ("dump", f"{MAIN}; main.dumpsStack; runtime.Stack; ...; runtime.Stack.func1"),
        ("clock", f"{MAIN}; main.readsClock; time.Now"),
        ("grow", "runtime.goexit*; ...; main.grows; main.recurse; ...; runtime.copystack"),
    ],
    ids=["dump", "clock", "grow"],
)
def test_system_stack(record, build, work, pattern):
    record(build("system_stack.go", STRIPPED), work).check(pattern, truncated=0.02)


def test_a_thread_between_goroutines_has_its_own_stack_copied(unspool, build):
    # The layout of the heap decides whether the runtime's other records look like a goroutine.
    app = build("system_stack.go", STRIPPED)
    stats = unspool.record_asleep(f"for n in 1 2 3 4; do GOMAXPROCS=1 {app} grow; done").stats
    missed = sum(
        stats["truncated"].get(why, 0) for why in ("stack not copied", "stack page absent")
    )
    assert missed <= 0.005 * stats["taken"]
