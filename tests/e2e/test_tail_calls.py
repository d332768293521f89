"""A probe on a function that ends by jumping to another slows no other call."""

import pytest

from harness import needs
from harness.traces import Trace

pytestmark = [needs.bpf, needs.uprobes]

UNTOUCHED = "shared has 0 changed bytes"


@pytest.fixture(params=[(), ("-fno-plt",), ("-Os",)], ids=" ".join)
def app(request, build):
    return build("probed/tail_calls.c", "-g", *request.param)


def test_a_call_ends_where_its_caller_goes_on(unspool, app):
    probes = ("uprobe:to_shared { n, ret, duration }", "uprobe:through_pointer { n, ret }")
    trace = Trace.run(unspool, *probes, "--", app)
    assert trace.rows == [(10, 21), (7, 8)]
    assert trace.events[0]["duration_ns"] > 0
    assert UNTOUCHED in trace.stdout


def test_a_jump_into_a_library(unspool, app):
    [(block, result)] = Trace.run(unspool, "uprobe:to_memset { block, ret }", "--", app).rows
    assert result == block


def test_a_helper_that_nothing_else_calls_is_followed(unspool, app):
    trace = Trace.run(unspool, "uprobe:to_own_helper { n, ret }", "--", app, "indirectly")
    assert trace.rows == [(10, 35)]


def test_an_unknown_callers_call_is_shown_without_its_result(unspool, app):
    trace = Trace.run(unspool, "uprobe:to_shared { n, ret, duration }", "--", app, "indirectly")
    assert trace.rows == [(10, None)]
    assert trace.events[0]["duration_ns"] is None
    assert "1 of 1 calls have no result or duration" in trace.stderr
    assert "also trace shared" in trace.stderr
    assert UNTOUCHED in trace.stdout
    assert unspool.record("-e", "uretprobe:to_shared", "--", app, "indirectly").profile.weight == 1


def test_tracing_the_callee_too_gives_the_result(unspool, app):
    probes = ("uprobe:to_shared { n, ret }", "uprobe:shared { n, ret }")
    trace = Trace.run(unspool, *probes, "--", app, "indirectly")
    assert trace.rows == [(20, 21), (10, 21), (100, 101)]
    assert UNTOUCHED not in trace.stdout


def test_a_librarys_function_called_through_its_stub(unspool, build, folder):
    library = build("probed/tail_calls.c", "-g", "-shared", "-fPIC", "-Dmain=unused", name="l.so")
    (folder / "a.c").write_text("long to_shared(long); int main() { return to_shared(4) - 9; }")
    for flags in ([], ["-fno-plt"]):
        app = build(folder / "a.c", library, *flags)
        assert Trace.run(unspool, "uprobe:to_shared { ret }", "--", app).rows == [(9,)]


@pytest.mark.guest(
    """
    $U trace -o direct.jsonl 'uprobe:to_shared { n, ret }' -- ./app
    $U trace -o indirect.jsonl 'uprobe:to_shared { n, ret }' -- ./app indirectly
    """,
    programs={"app": "probed/tail_calls.c -g"},
)
def test_on_other_kernels(guest):
    assert Trace.parse(guest.read("direct.jsonl")).rows == [(10, 21)]
    assert Trace.parse(guest.read("indirect.jsonl")).rows == [(10, None)]
    assert guest.stdout.count(UNTOUCHED) == 2
