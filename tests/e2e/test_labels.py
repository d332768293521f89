"""Labels on samples: Go's, and OpenTelemetry's process and thread contexts."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from harness import needs
from harness.parca import StandIn
from harness.receivers import Receiver, Samples
from harness.runtimes import go
from harness.stacks import Profile
from harness.tables import json_rows

pytestmark = needs.bpf

STRIPPED = "-ldflags=-s -w"
ROUTE = '/pay; <b>"é"</b>'
THREADS_OWN = {"process", "thread", "pid", "tid", "cpu", "time", "duration"}
BY_TENANT = ("--group-by", "label:tenant")


def trace_id(number):
    return f"aa{number:030x}"


def span_id(number):
    return f"bb{number:014x}"


def read(path):
    return Samples.of_pprof(Path(path).read_bytes())


def shares_by_labels(samples):
    shares = Counter()
    for sample in samples:
        labels = {key: text for key, text in sample["labels"].items() if key not in THREADS_OWN}
        shares[frozenset(labels.items())] += sample["value"] / samples.total
    return shares


def by_tenant(profile, frame="*"):
    return [profile.holding(frame).holding(f"tenant={name}").weight for name in ("north", "south")]


def spans(build):
    return build("spans.c", "-rdynamic")


def test_go_agrees_with_its_own_profile(unspool, build, go_version):
    # Old releases refuse the flags that a newer one's settings may name.
    env = {"GOENV": "off", "GOFLAGS": "", "CGO_ENABLED": "0"} if go_version != "system" else None
    app = build("tenants.go", STRIPPED, compiler=go(go_version), env=env)
    unspool.record("-o", "ours.pb.gz", "--", app, "cpu", "go.pb.gz")
    ours, theirs = (
        shares_by_labels(read(name).through("...; main.work"))
        for name in ("ours.pb.gz", "go.pb.gz")
    )
    assert sorted(map(len, ours)) == [0, 1, 2, 27]
    assert ours == pytest.approx(theirs, abs=0.08)

    # The labels of another tool's file are as good as our own, and survive being written again.
    unspool.run("report", "go.pb.gz", "--where", f"route={ROUTE}", "-o", "again.pb.gz")
    wanted = [sample for sample in read("go.pb.gz") if sample["labels"].get("route") == ROUTE]
    assert read("again.pb.gz").total == Samples(wanted).total > 0
    assert read("again.pb.gz").values_of("tenant") == {"north"}


@pytest.mark.parametrize("flags", [[STRIPPED], ["-buildmode=pie"]], ids=" ".join)
def test_go_labels_hold_in_c_code(unspool, build, flags):
    recording = unspool.record(*BY_TENANT, "--", build("tenant_in_c.go", *flags))
    recording.profile.check("tenant=north; ...; runtime.cgocall")


def test_goroutines_wait_with_their_labels(unspool, build):
    profile = unspool.record("-e", "wall", *BY_TENANT, "--", build("tenants.go"), "waits").profile
    assert by_tenant(profile, "main.parks") == [pytest.approx(600_000, rel=0.3), 0]
    assert by_tenant(profile, "main.blocks") == [0, pytest.approx(300_000, rel=0.3)]


@needs.uprobes
def test_go_allocates_with_its_labels(unspool, build):
    flags = ("-e", "alloc", "--alloc-interval", 1, *BY_TENANT)
    profile = unspool.record(*flags, "--", build("tenants.go"), "allocates").profile
    assert by_tenant(profile, "main.allocates") == pytest.approx([300 << 16, 100 << 16], rel=0.01)


@pytest.mark.parametrize(
    "model",
    ["executable", "-mtls-dialect=gnu2", "-ftls-model=global-dynamic", "-ftls-model=initial-exec"],
)
def test_a_thread_context_in_each_model_of_tls(unspool, build, model):
    app = spans(build)
    if model != "executable":
        shutil.copy(build("spans.c", "-DSDK", "-shared", "-fPIC", "-s", model), "sdk.so")
        app = build("spans.c", "-DUSES_SDK")
    unspool.record("-o", "out.pb.gz", "--", app, "cpu")
    process = {("service.name", "checkout"), ("service.version", "1.2.3")}
    expected = {
        "in_north": {("tenant", "north"), ("trace_id", trace_id(1)), ("span_id", span_id(1))},
        "in_south": {
            *[("tenant", "south"), ("late", "yes")],
            *[("trace_id", trace_id(2)), ("span_id", span_id(2))],
        },
        "in_invalid_span": set(),
        "in_no_span": set(),
    }
    samples = read("out.pb.gz")
    for function, labels in expected.items():
        shares = shares_by_labels(samples.through(f"...; {function}"))
        assert list(shares) == [frozenset(process | labels)], function


@needs.uprobes
def test_every_event_has_them(unspool, build):
    exact = {"alloc": 100_000, "leaks": 100_000, "syscall:getppid": 10}
    timed = ["off-cpu", "wall", "contention", "critical-path"]
    flags = [word for event in (*exact, *timed) for word in ("-e", event)]
    unspool.record(*flags, "--alloc-interval", 1, "-o", "all.pb.gz", "--", spans(build), "others")

    def weights(event):
        shown = unspool.run("report", "all.pb.gz", "--show", event, *BY_TENANT, "-o", "-")
        return by_tenant(Profile.parse(shown.stdout), "does_others")

    for event, south in exact.items():
        assert weights(event) == pytest.approx([3 * south, south], rel=0.02), event
    for event in timed:
        assert weights(event) == pytest.approx([300_000, 100_000], rel=0.3), event


def test_a_thread_that_was_already_blocked(unspool, build, spawn):
    app = spawn(spans(build), "blocked").wait_for_output("ready").wait_for_state("S")
    groups = ("--group-by", "label:service.name,label:tenant")
    profile = unspool.record("-e", "wall", *groups, "-p", app.pid, "-d", "200ms").profile
    profile.check("service.name=checkout; tenant=north; ...; main", share=1)


def test_where(unspool, build):
    unspool.record("-o", "out.pb.gz", "--", spans(build), "cpu")

    def functions(*conditions):
        flags = [word for condition in conditions for word in ("--where", condition)]
        names = (row["name"] for row in json_rows(unspool, "report", "out.pb.gz", *flags))
        return {name for name in names if name.startswith("in_")}

    assert functions("tenant=north") == functions(f"trace_id={trace_id(1)}") == {"in_north"}
    assert functions("tenant=north", "tenant=south") == {"in_north", "in_south"}
    assert functions("tenant=north", "late=yes") == functions("tenant=n*") == set()
    assert functions("tenant=", "service.name=checkout") == {"in_invalid_span", "in_no_span"}
    assert "tenant (2)" in unspool.run("report", "out.pb.gz").stdout
    assert "KEY=VALUE" in unspool.refuses("report", "out.pb.gz", "--where", "tenant")
    assert "label:KEY" in unspool.refuses("report", "out.pb.gz", "--group-by", "label:")


def test_the_pages_picker(unspool, build, show, page):
    unspool.record("-o", "out.pb.gz", "--", build("tenants.go"), "cpu", "go.pb.gz")
    samples = read("out.pb.gz")
    viewer = show("out.pb.gz")
    everything = viewer.samples()
    page.select_option("#label", "route")
    assert viewer.samples() == everything
    assert viewer.ask("#value", "it.options[1].text").startswith(f"{ROUTE} (")
    page.select_option("#value", ROUTE)
    expected = sum(sample["labels"].get("route") == ROUTE for sample in samples)
    assert viewer.follow_link("value=").samples() == pytest.approx(expected, abs=2)
    assert expected < everything / 2
    viewer.press("Escape")
    assert viewer.samples() == everything


@pytest.mark.slow
def test_memory_is_bounded_when_every_request_has_an_id(unspool, build):
    def record(requests):
        flags = ("-e", "syscall:getppid", *BY_TENANT, "--buffer", "256M")
        recording = unspool.record(*flags, "--", build("tenants.go"), "ids", requests)
        assert by_tenant(recording.profile) == [requests // 2] * 2
        assert "later samples lack those with the most values" in recording.stderr
        return recording.stats["peak_memory_bytes"]

    assert record(900_000) < 1.3 * record(300_000)


def push_spans(unspool, build, *flags):
    unspool.record(*flags, "--dir", "kept", "--", spans(build), "many", 1000)
    kept = Samples.in_folder("kept").through("...; in_request")
    assert len(kept.values_of("request")) > 100
    return kept


def totals_by(samples, *keys):
    totals = Counter()
    for sample in samples.through("...; in_request"):
        labels = sample["labels"] | (sample["series"] or {})
        totals[tuple(map(labels.get, keys))] += sample["value"]
    return totals


def test_spans_reach_the_collector_as_links(unspool, build, spawn):
    collector = Receiver(spawn, "otlp-grpc")
    kept = push_spans(unspool, build, *collector.flags)
    arrived = collector.samples()
    assert totals_by(arrived, "link.trace", "link.span", "tenant") == totals_by(
        kept, "trace_id", "span_id", "tenant"
    )
    assert arrived.values_of("service.name") == {"checkout"}
    for key in ("request", "trace_id", "span_id", "process.command_line"):
        assert arrived.values_of(key) == {None}


@pytest.mark.parametrize("flag", ["--pyroscope", "--otlp"])
def test_ids_make_no_series_in_pyroscope(unspool, build, spawn, flag):
    pyroscope = Receiver(spawn, "pyroscope", "-most-series", 3)
    kept = push_spans(unspool, build, flag, pyroscope.url)
    arrived = pyroscope.samples()
    assert totals_by(arrived, "span_id", "tenant") == totals_by(kept, "span_id", "tenant")


def test_ids_make_no_series_in_parca(unspool, build, spawn, folder):
    parca = StandIn(spawn, folder)
    kept = push_spans(unspool, build, *parca.flags)
    keys = ("request", "span_id", "trace_id")
    assert list(totals_by(parca.samples(), *keys)) == [(None, None, None)]
    assert totals_by(parca.samples(), "tenant") == totals_by(kept, "tenant")


@pytest.mark.guest(
    """
    $RECORD -F 99 --group-by label:tenant -- sh -ec './spans cpu; ./tenants cpu go.pb.gz'
    $U record -e off-cpu --group-by label:tenant -o waits.folded -- ./spans others
    """,
    programs={"spans": "spans.c -rdynamic", "tenants": "tenants.go '-ldflags=-s -w'"},
)
def test_in_guests(guest):
    profile = guest.recording().profile
    profile.check("tenant=north; ...; in_north", at_least=5, share=0.9)
    profile.check("tenant=north; ...; main.burn.func1", at_least=5, share=0.9)
    assert not profile.holding("in_no_span").holding("tenant=*").stacks
    north, south = by_tenant(Profile.parse(guest.read("waits.folded")), "usleep")
    assert north >= 290_000
    assert south >= 90_000
