"""Weights stay right when ticks are missed, records are lost or timing conspires."""

from collections import Counter

import pytest

from harness import needs
from harness.processes import run

pytestmark = needs.bpf

both_backends = pytest.mark.parametrize("backend", ["bpf", "perf"])


@both_backends
def test_a_loop_in_step_with_the_timer(unspool, build, backend):
    profile = unspool.record("--backend", backend, "--", build("timing.c"), "in-step").profile
    quarter, rest = (profile.holding(name).weight for name in ("first_quarter", "the_rest"))
    assert quarter / (quarter + rest) == pytest.approx(0.25, abs=0.07)


def test_long_walks_cost_no_weight(unspool, build):
    recording = unspool.record("-F", 20_000, "--", build("timing.c"), "two-depths")
    shallow, deep = (recording.profile.holding(name).weight for name in ("shallow", "deep"))
    assert deep == pytest.approx(shallow, rel=0.25)
    assert recording.stats["missed"] > deep / 2
    assert "missed" in recording.stderr
    recording.check_counts()


def test_wall_time_adds_up_under_heavy_switching(unspool, build):
    command = ("taskset", "-c", 0, build("timing.c"), "switches")
    recording = unspool.record("-e", "wall", "--group-by", "thread", "--", *command)
    threads = Counter()
    for stack in recording.profile.of_process("timing").stacks:
        threads[stack.frames[0]] += stack.weight / 1e6
    assert list(threads.values()) == [pytest.approx(1.5, rel=0.05)] * 2


def test_after_lost_process_events(unspool, build, folder):
    for name in ("old", "new"):
        body = 'for (int i = 0; i < 99999; i++) __asm__ volatile("");'
        (folder / f"{name}.c").write_text(f"void {name}_work(void) {{ {body} }}")
        run("gcc", "-O1", "-shared", f"{name}.c", "-o", f"{name}.so", cwd=folder)
    recording = unspool.record("--", build("floods_events.c"), "./old.so", "./new.so")
    profile = recording.profile
    assert profile.matching("_start; ...; main; resumed; new_work").weight > 450
    assert profile.holding("old_work").weight == profile.matching("...; before; old_work").weight
    assert set(recording.stats["truncated"]) <= {"process events lost"}
