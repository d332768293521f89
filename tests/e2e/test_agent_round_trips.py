"""What a server shows is what --dir kept: every event, by every way in."""

import pytest

from harness import needs
from harness.every_event import push
from harness.parca import StandIn
from harness.processes import run
from harness.receivers import Receiver, Samples, Scripted, forward

pytestmark = needs.uprobes

WAYS_TO_PYROSCOPE = ["--pyroscope http", "--otlp http", "--otlp grpc"]


def way_in(way, address):
    flag, scheme = way.split()
    return flag, f"{scheme}://{address}"


@pytest.mark.parametrize("kind", ["otlp-http", "otlp-grpc"])
def test_the_collector(unspool, build, spawn, folder, kind):
    collector, stand_in = Receiver(spawn, kind), StandIn(spawn, folder)
    kept = push(unspool, build, *collector.flags, *stand_in.flags).totals()
    assert collector.samples().totals() == kept
    assert stand_in.samples().totals() == kept


@pytest.mark.parametrize("way", WAYS_TO_PYROSCOPE)
def test_pyroscope_in_small_parts(unspool, build, spawn, way):
    # The seven events make eleven types, with those that come with alloc and leaks.
    pyroscope = Receiver(spawn, "pyroscope", "-most-series", 11 * 3)
    kept = push(unspool, build, *way_in(way, pyroscope.address), "--max-request", "6K")
    assert pyroscope.samples().totals() == kept.totals()


@pytest.mark.slow
@pytest.mark.parametrize("way", ["--pyroscope http", "--otlp grpc"])
def test_pyroscope_takes_more_stacks_than_one_profile_may_hold(unspool, build, spawn, way):
    pyroscope = Receiver(spawn, "pyroscope")
    flags = ("-e", "tracepoint:syscalls:sys_enter_getppid", *way_in(way, pyroscope.address))
    recording = unspool.record(*flags, "--", build("ever_new_stacks.c"), 17_000)
    assert pyroscope.samples().total == recording.profile.weight > 16_000


@pytest.mark.parametrize("way", WAYS_TO_PYROSCOPE)
def test_pyroscope_is_given_time_when_over_its_rate(unspool, build, spawn, way):
    pyroscope = Receiver(spawn, "pyroscope", "-rate", 20_000)
    flags = ("-e", "tracepoint:syscalls:sys_enter_getppid", *way_in(way, pyroscope.address))
    flags += ("--max-request", "6K", "--flush-timeout", "1m")
    recording = unspool.record(*flags, "--", build("ever_new_stacks.c"), 500)
    assert pyroscope.samples().total == recording.profile.weight


def test_otlp_fits_pyroscopes_burst_once_its_stacks_are_spelled_out(unspool, build, spawn):
    """The request has the deep stack once, and would fit. Pyroscope repeats it for each sample."""
    pyroscope = Receiver(spawn, "pyroscope", "-rate", 60_000)
    flags = ("-e", "wall", "-F", 149, "--otlp", pyroscope.url, "--max-request", "30K")
    unspool.record(*flags, "--dir", "kept", "--", build("shapes.c"), "deep")
    assert pyroscope.samples().totals() == Samples.in_folder("kept").totals()


@pytest.mark.parametrize("way", WAYS_TO_PYROSCOPE)
def test_pyroscope_refuses_what_is_too_old(unspool, build, spawn, way):
    pyroscope = Receiver(spawn, "pyroscope", "-most-age", "1ms")
    flags = (*way_in(way, pyroscope.address), "--label", "long=" + "x" * 500)
    recording = unspool.record(*flags, "--", build("chain.c"), 20, status=1)
    assert "raise its -validation.reject-older-than" in recording.stderr
    assert f"delivered 0 samples, and lost {recording.profile.weight}" in recording.stderr


@pytest.mark.parametrize("limit", ["-most-series=1", "-most-samples=150"])
def test_what_pyroscope_stored_of_a_failed_request_counts_once(unspool, build, spawn, limit):
    pyroscope = Receiver(spawn, "pyroscope", limit)
    many = build("ever_new_stacks.c")
    run("cp", many, "few")
    with Scripted(lambda request: forward(request, pyroscope)) as proxy:
        flags = ("-e", "tracepoint:syscalls:sys_enter_getppid", "--pyroscope", proxy.url)
        script = f"{many} 400; ./few 100"
        is_refused = "series" in limit
        recording = unspool.record(*flags, "--", "sh", "-c", script, status=int(is_refused))
    stored = pyroscope.samples().total
    total = recording.profile.weight
    assert 0 < stored < total if is_refused else stored == total
    assert f"pyroscope: delivered {stored} samples" in recording.stderr
    assert (len(proxy.requests) == 1) == is_refused
