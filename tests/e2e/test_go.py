"""Go has its own function table, and moves between a goroutine's stack and its thread's."""

import pytest

from harness import needs

pytestmark = [needs.bpf, pytest.mark.slow]

MAIN = "runtime.goexit*; runtime.main; main.main"
STRIPPED = "-ldflags=-s -w"


@pytest.mark.parametrize("flags", [[], [STRIPPED], [STRIPPED, "-buildmode=pie"]], ids=" ".join)
def test_goroutine(unspool, build, flags):
    unspool.record("--", build("chain.go", *flags)).check(f"{MAIN}; main.middle; main.leaf")


# A stack copy holds only the system stack, so until the tables are in, such samples are marked.
HANDED_OFF_AT_FIRST = {"share": 0.95, "truncated": 0.05}


def test_go_calls_c_calls_go(unspool, build):
    unspool.record("--", build("crosses_cgo.go")).check(
        f"{MAIN}; main.callsC; ...; runtime.cgocall; ...; c_middle; c_leaf",
        f"{MAIN}; main.callsC; ...; c_middle; callback; ...; main.callback*; main.leaf",
        **HANDED_OFF_AT_FIRST,
    )


def test_stripped_cgo_keeps_the_goroutine_frames(unspool, build):
    recording = unspool.record("--", build("crosses_cgo.go", STRIPPED))
    recording.check(
        f"{MAIN}; main.callsC; ...; runtime.cgocall; ...; main.callback*; main.leaf",
        **HANDED_OFF_AT_FIRST,
    )


@pytest.mark.parametrize(
    ("work", "pattern"),
    [
        ("dump", f"{MAIN}; main.dumpsStack; runtime.Stack; ...; runtime.Stack.func1"),
        ("clock", f"{MAIN}; main.readsClock; time.Now"),
        ("grow", "runtime.goexit*; ...; main.grows; main.recurse; ...; runtime.copystack"),
    ],
    ids=["dump", "clock", "grow"],
)
def test_system_stack(unspool, build, work, pattern):
    recording = unspool.record("--", build("system_stack.go", STRIPPED), work)
    recording.check(pattern, truncated=0.02)
