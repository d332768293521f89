"""A pattern that matched too much would let every other test pass."""

import pytest

from harness.ordering import distance
from harness.stacks import Profile, matches

FRAMES = ("_start", "libc.so.6+0x271d0", "main", "f", "f", "g_[i]", "read_[k]")


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("_start; ...; main; f x2; g_[i]", True),
        ("_start; libc*; ...; main", True),
        ("...; *_[k]", True),
        ("main; f", False),
        ("_start; main", False),
        ("...; main; f x3", False),
        ("...; main; f; g_[i]", False),
        ("...; g_i", False),
        ("...; read_[k]; *", False),
    ],
)
def test_patterns_match_from_the_root(pattern, expected):
    assert matches(FRAMES, pattern) == expected


def test_check_fails_on_wrong_or_too_few_stacks():
    profile = Profile.parse("app;_start;main;leaf 90\napp;[truncated: no rule];leaf 10\n")
    profile.check("_start; main; leaf", share=0.9)
    with pytest.raises(AssertionError):
        profile.check("_start; main; leaf")
    with pytest.raises(AssertionError):
        profile.check("_start; main", at_least=91)
    with pytest.raises(AssertionError):
        profile.check_whole()


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("tests/e2e/test_agent_sinks.py", 0),
        ("src/net/grpc.cc", 1),
        ("tests/programs/chain.c", 1),
        ("tests/e2e/harness/receivers.py", 1),
        ("tests/programs/main.c", 2),
        ("web/flame.js", 2),
    ],
)
def test_what_a_change_can_affect_is_nearest(changed, expected):
    text = "from harness.receivers import Samples\nbuild('chain.c')"
    assert distance("tests/e2e/test_agent_sinks.py", text, [changed]) == expected


@pytest.mark.guest("uname -rm; ./app 1; $U --version > version", programs={"app": "chain.c"})
def test_guest_runs_its_kernel_and_our_programs(guest):
    release, machine = guest.stdout.split()
    version, _, architecture = guest.kernel.partition("-")
    assert release.startswith(f"{version}.")
    assert machine == ("aarch64" if architecture else "x86_64")
    assert guest.read("version").strip()
