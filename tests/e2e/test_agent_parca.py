"""Round trips through a real Parca."""

import pytest

from harness import needs
from harness.every_event import PERIOD_NS, push
from harness.parca import BINARY, Parca
from harness.processes import run
from harness.receivers import Receiver, Samples

# No package registry has Parca, so these tests exist only where UNSPOOL_PARCA names a binary.
__test__ = bool(BINARY)
pytestmark = needs.uprobes


def in_leaf(samples):
    """Parca's own naming leaves out _start, which has no DWARF, and reverses inlined frames."""
    chain = samples.through("...; main; outer; middle; leaf")
    return sum(sample["value"] for sample in chain if sample["frames"][0]["names"] == ["leaf"])


@pytest.mark.parametrize("way", ["--parca", "--otlp"])
@pytest.mark.parametrize("parts", [(), ("--max-request", "6K")], ids=["whole", "in parts"])
def test_every_event(unspool, build, spawn, folder, way, parts):
    server = Parca(spawn, folder)
    kept = push(unspool, build, way, f"grpc://{server.address}", *parts, "--label", "region=eu")
    assert server.samples(PERIOD_NS).totals() == kept.totals()
    assert server.values_of("region") == {"eu"}
    assert server.values_of("process_executable_name") == {"every_event"}
    types = {kind.partition(":")[2] for kind in server.types()}
    assert {"inuse_space:bytes:space:bytes", "alloc_objects:count:space:bytes:delta"} < types
    instants = {kind.split(":")[0] for kind in types if ":delta" not in kind}
    assert instants - {"growing_space"} == {"inuse_space", "inuse_objects", "peak_space"}


@pytest.mark.parametrize("way", ["--parca", "--otlp"])
@pytest.mark.parametrize("linking", ["-pie", "-no-pie", "-fuse-ld=lld"])
def test_it_names_frames_from_uploads(unspool, build, spawn, folder, way, linking):
    """Only the debug file is uploaded, and its segments are not where the program's are."""
    server = Parca(spawn, folder)
    app = build("chain.c", "-g", "-B/usr/lib/llvm-19/bin", "-Wl,--build-id", linking)
    run("objcopy", "--only-keep-debug", app, "app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", app, "app")
    flags = ("-F", 10**9 // PERIOD_NS, "--dir", "kept", "--upload-symbols", *server.flags)
    if way == "--otlp":
        flags += ("--otlp", f"grpc://{server.address}")
    unspool.record("--no-symbols", *flags, "--", "./app", 200)
    unspool.run("report", "kept", "-o", "named.pb.gz")
    expected = in_leaf(Samples.of_pprof((folder / "named.pb.gz").read_bytes()))
    name = "process_cpu" if way == "--parca" else "unspool"
    shown = server.query(f"{name}:samples:count:cpu:nanoseconds:delta")
    assert in_leaf(shown) / PERIOD_NS == expected >= 70


def test_behind_a_collector_it_is_right_or_refuses(unspool, build, spawn, folder):
    """The Collector moves attribute keys to the string table, which not every Parca reads."""
    server = Parca(spawn, folder)
    collector = Receiver(spawn, "otlp-http", "-forward", server.address)
    flags = ("-F", 10**9 // PERIOD_NS, "--dir", "kept", *collector.flags)
    agent = unspool.run("agent", *flags, "--", build("chain.c"), 100)
    if "refused" in agent.stderr:
        assert "HTTP 500: " in agent.stderr
        assert not server.types()
    else:
        assert server.samples(PERIOD_NS).totals() == Samples.in_folder("kept").totals()


def test_it_takes_no_otlp_by_http(unspool, build, spawn, folder):
    flags = ("--otlp", f"http://{Parca(spawn, folder).address}")
    recording = unspool.record(*flags, "--", build("chain.c"), 20, status=1)
    assert "delivered 0 samples" in recording.stderr
