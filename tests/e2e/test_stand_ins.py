"""Probes that move to instructions that the kernel emulates see the same calls and values."""

import platform
import re

import pytest

from harness import PROGRAMS, needs
from harness.traces import Trace

pytestmark = [
    needs.bpf,
    needs.uprobes,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 kernel's uprobes"),
]

IN_C = ("only_called", "seventh", "also_pointed_to", "also_jumped_to", "result_overwritten")
IN_ASSEMBLY = ("marked", "looping")


@pytest.mark.parametrize("build_with", ["gcc", "gcc -no-pie -fno-pie", "clang-19"])
def test_every_call_is_seen_once_with_its_values(unspool, build, build_with):
    compiler, *flags = build_with.split()
    assembly = PROGRAMS / "probed/stand_ins.S"
    app = build("probed/stand_ins.c", assembly, "-g", *flags, compiler=compiler)
    probes = [f"uprobe:{name} {{ n, ret, calls }}" for name in IN_C]
    probes += [f"uprobe:{name} {{ arg0, ret }}" for name in IN_ASSEMBLY]
    trace = Trace.run(unspool, "-v", *probes, "--", app)
    for name in IN_C:
        assert trace.of(name).rows == [(1, 2, 1), (2, 3, 2), (3, 4, 3)], name
    for name in IN_ASSEMBLY:
        assert trace.of(name).rows == [(1, 2), (2, 3), (3, 4)], name
    moved = set(re.findall(r"probing (\w+) at cheaper instructions", trace.stderr))
    assert moved == {"marked", "only_called", "seventh", "result_overwritten"}
    assert "not seen to return" not in trace.stderr


def test_a_stack_still_ends_in_the_function(unspool, build):
    app = build("probed/stand_ins.c", PROGRAMS / "probed/stand_ins.S", "-g")
    probes = ("uprobe:only_called { stack, duration }", "uprobe:only_called { n }")
    events = Trace.run(unspool, *probes, "--", app).events
    assert [event["stack"][:2] for event in events[1::2]] == [["only_called", "main"]] * 3
    assert [event["fields"] for event in events[::2]] == [{"n": 1}, {"n": 2}, {"n": 3}]
