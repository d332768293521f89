"""Each format is read back by its real consumer, or its official schema, and must give the stacks
that went in."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import jsonschema
import playwright
import pytest
from codeguru_profiler_agent.agent_metadata.agent_metadata import AgentMetadata
from codeguru_profiler_agent.agent_metadata.fleet_info import DefaultFleetInfo
from codeguru_profiler_agent.model.call_graph_node import CallGraphNode
from codeguru_profiler_agent.model.frame import Frame
from codeguru_profiler_agent.sdk_reporter.profile_encoder import ProfileEncoder
from opentelemetry.proto.collector.profiles.v1development.profiles_service_pb2 import (
    ExportProfilesServiceRequest,
)
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace

from harness import ROOT, needs, shop
from harness.processes import run

MODULES = ROOT / "tests/consumers/node_modules"
SPEEDSCOPE = MODULES / "speedscope/dist/release"
# The Firefox Profiler needs a newer Node than Debian's, and Playwright brings one.
NODE = Path(playwright.__file__).parent / "driver/node"


def go_pprof(*arguments):
    # Go builds this tool on first use.
    return run("go", "tool", "pprof", "-symbolize=none", *arguments, timeout=600).stdout


def read_pprof(path, column="samples", unit="count"):
    stacks = Counter()
    text = go_pprof("-traces", f"-sample_index={column}", f"-unit={unit}", path)
    for trace in re.split(r"-{5,}\+-+\n", text)[1:-1]:
        weight, frames = re.search(r"^ *([\d.]+)\w*   (.*)", trace, re.M | re.S).groups()
        names = [line.strip().removesuffix(" (inline)") for line in frames.splitlines()]
        stacks[tuple(reversed(names))] += int(weight)
    return +stacks


def bare(name):
    """Without its suffix, or the file that tells it from a namesake."""
    return re.sub(r"(_\[.\])?( \(\S+\.\w+\))?$", "", name)


def read_speedscope(path):
    data = json.loads(Path(path).read_text())
    jsonschema.validate(data, json.loads((SPEEDSCOPE / "file-format-schema.json").read_text()))
    stacks = Counter()
    for profile in data["profiles"]:
        assert profile["endValue"] == sum(profile["weights"])
        for frames, weight in zip(profile["samples"], profile["weights"], strict=True):
            stacks[tuple(bare(data["shared"]["frames"][i]["name"]) for i in frames[1:])] += weight
    return stacks


def read_tree(node, children, own, path=()):
    stacks = Counter({path: own(node)})
    for name, child in children(node):
        stacks += read_tree(child, children, own, (*path, name))
    return +stacks


def without_process(stacks):
    result = Counter()
    for frames, weight in stacks.items():
        result[tuple(bare(name) for name in frames[1:])] += weight
    return result


def named_children(node):
    return [(child["name"], child) for child in node["children"]]


def read_d3(path):
    def own(node):
        return node["value"] - sum(child["value"] for child in node["children"])

    return without_process(read_tree(json.loads(Path(path).read_text()), named_children, own))


def read_codeguru(path):
    stacks = read_tree(
        json.loads(Path(path).read_text())["callgraph"],
        lambda node: node.get("children", {}).items(),
        lambda node: sum(node.get("counts", {}).values()),
    )
    return without_process(stacks)


def firefox_trees(path):
    env = os.environ | {
        "PROFILER_CLI_NO_SYMBOLICATE": "1",
        "PROFILER_CLI_SESSION_DIR": f"{Path.cwd()}/ff",
    }

    def cli(*arguments):
        script = MODULES / "@firefox-devtools/profiler-cli/dist/profiler-cli.js"
        return run(NODE, script, *arguments, env=env).stdout

    cli("load", path)
    try:
        for thread in json.loads(cli("thread", "list", "--json"))["threads"]:
            flags = "--json", "--max-lines", 10_000, "--thread", thread["threadHandle"]
            yield thread, json.loads(cli("thread", "samples-top-down", *flags))["regularCallTree"]
    finally:
        cli("stop")


def read_firefox(path):
    trees = [tree for _, tree in firefox_trees(path)]
    return sum((read_tree(t, named_children, lambda n: n["selfSamples"]) for t in trees), Counter())


def parse_strictly(message, path):
    message.ParseFromString(Path(path).read_bytes())
    size = message.ByteSize()
    message.DiscardUnknownFields()
    assert message.ByteSize() == size
    return message


def perfetto_samples(path):
    """Looks up only what came earlier, as the trace processor does."""
    names, frames, stacks = {}, {}, {}
    for packet in parse_strictly(Trace(), path).packet:
        interned = packet.interned_data
        names |= {entry.iid: entry.str.decode() for entry in interned.function_names}
        frames |= {entry.iid: names[entry.function_name_id] for entry in interned.frames}
        stacks |= {e.iid: tuple(frames[i] for i in e.frame_ids) for e in interned.callstacks}
        if packet.HasField("perf_sample"):
            yield packet, stacks[packet.perf_sample.callstack_iid]


def read_perfetto(path):
    return Counter(stack for _, stack in perfetto_samples(path))


def read_otlp(path, kind="samples"):
    request = parse_strictly(ExportProfilesServiceRequest(), path)
    tables = request.dictionary
    for field, table in tables.ListFields():
        entries = [e.encode() if isinstance(e, str) else e.SerializeToString() for e in table]
        assert entries[0] == b""
        if field.name == "function_table":
            assert entries[1::2] == entries[2::2], "Parca reads the entry before the right one"
            entries = entries[::2]
        assert len(set(entries)) == len(entries)
    assert all(line.function_index % 2 == 0 for at in tables.location_table for line in at.lines)
    stacks = Counter()
    for profile in (p for r in request.resource_profiles for p in r.scope_profiles[0].profiles):
        if tables.string_table[profile.sample_type.type_strindex] != kind:
            continue
        for sample in profile.samples:
            for time in sample.timestamps_unix_nano:
                assert 0 <= time - profile.time_unix_nano < profile.duration_nano
            names = [
                tables.string_table[tables.function_table[line.function_index].name_strindex]
                for index in tables.stack_table[sample.stack_index].location_indices
                for line in tables.location_table[index].lines
            ]
            stacks[tuple(reversed(names))] += sum(sample.values) or len(sample.timestamps_unix_nano)
    return stacks


READERS = {
    "folded": lambda path: without_process(shop.parse_folded(Path(path).read_text())),
    "pb.gz": read_pprof,
    "speedscope.json": read_speedscope,
    "firefox.json": read_firefox,
    "pftrace": read_perfetto,
    "d3.json": read_d3,
    "codeguru.json": read_codeguru,
    "otlp": read_otlp,
}


@pytest.fixture
def convert(unspool):
    def convert(suffix, *flags):
        unspool.run("report", shop.write(), "-o", f"out.{suffix}", *flags)
        return Path(f"out.{suffix}")

    return convert


@pytest.mark.parametrize("suffix", READERS)
def test_known_stacks(convert, suffix):
    assert READERS[suffix](convert(suffix)) == shop.stacks(process=False, suffixes=False)


def test_bytes(convert):
    expected = shop.stacks(shop.ALLOC, process=False)
    for suffix in "folded", "speedscope.json", "firefox.json", "d3.json", "codeguru.json":
        assert READERS[suffix](convert(suffix, "--show", "alloc")) == expected, suffix
    assert read_pprof(convert("pb.gz"), "alloc", "B") == expected
    assert read_otlp(convert("otlp"), "alloc") == expected

    trace = convert("pftrace", "--show", "alloc")
    defaults = parse_strictly(Trace(), trace).packet[0].trace_packet_defaults
    period = defaults.perf_sample_defaults.timebase.period
    for stack, count in read_perfetto(trace).items():
        assert abs(count * period - expected[stack]) <= period


@needs.bpf
def test_a_recording_is_the_same_in_every_format(unspool, build):
    flags = [word for suffix in READERS for word in ("-o", f"all.{suffix}")]
    script = f"{build('inlined.cc', '-g')} & exec dd if=/dev/zero of=/dev/null count=100000"
    recording = unspool.record(*flags, "--", "sh", "-c", f"({script}); {build('chain.c')} 100")
    expected = READERS["folded"]("out.folded")
    assert expected.total() == recording.stats["taken"] - recording.stats["lost"] > 100
    for suffix, read in READERS.items():
        assert read(f"all.{suffix}") == expected, suffix


def test_pprof_keeps_labels_lines_and_time(convert):
    path = convert("pb.gz")
    top = go_pprof("-top", "-lines", "-unit=ms", "-tagfocus=thread=worker", path)
    assert re.search(r"^Duration: 10s, Total samples = 1000ms", top, re.M)
    assert re.search(r"^ +200ms .* shop::Cart::total<double> \(inline\)", top, re.M)
    assert re.search(r"^ +50ms .* scan src/scan.c:14", top, re.M)


def test_pprof_from_go(unspool, build):
    run(build("profiles_itself.go"))
    for path, column, unit, flags, hot in (
        ("cpu.pprof", "samples", "count", [], "main.work"),
        ("heap.pprof", "inuse_space", "B", [], "main.allocate"),
        ("heap.pprof", "alloc_objects", "count", ["--show", "alloc_objects"], "main.allocate"),
    ):
        ours = shop.parse_folded(unspool.run("report", path, *flags, "-o", "-").stdout)
        assert any(hot in frames for frames in ours)
        ours = without_process({("", *frames): weight for frames, weight in ours.items()})
        assert ours == read_pprof(path, column, unit)


def test_our_pprof_after_gos_tool_has_merged_it(unspool, convert):
    go_pprof("-proto", "-output=merged.pb.gz", convert("pb.gz"), "out.pb.gz")
    merged = shop.parse_folded(unspool.run("report", "merged.pb.gz", "-o", "-").stdout)
    assert merged == shop.stacks() + shop.stacks()


def test_speedscope_app(convert, page):
    path = convert("speedscope.json")
    page.goto((SPEEDSCOPE / "index.html").as_uri())
    page.set_input_files("input[type=file]", path)
    page.wait_for_selector("text=(1/3)")
    page.click("text=Sandwich")
    row = page.locator("tr", has_text="parse").inner_text().split()
    assert row == ["500", "(100%)", "100", "(20%)", "parse"]


def test_d3_flame_graph(convert, page):
    library = MODULES / "d3-flame-graph/dist/d3-flamegraph.es.js"
    Path("draw.js").write_text(f"""
        import flamegraph from "{library}";
        import {{select}} from "{MODULES}/d3-selection";
        import data from "./{convert("d3.json")}";
        select("body").datum(data).call(flamegraph().width(1000).transitionDuration(0));""")
    run("esbuild", "draw.js", "--bundle", "--outfile=bundle.js")
    page.add_script_tag(path="bundle.js")
    assert page.text_content("g[name=work] title") == "work (35.000%, 350 samples)"


def test_firefox_threads_and_inlines(convert):
    trees = {
        (t["processName"], t["name"], str(t["tid"])): tree
        for t, tree in firefox_trees(convert("firefox.json"))
    }
    assert sorted(trees) == [
        ("helper", "helper", "200"),
        ("server", "server", "100"),
        ("server", "worker", "101"),
    ]
    callees = trees["server", "worker", "101"]["children"][0]["children"][0]["children"]
    assert [callee.get("inlineStatus") for callee in callees] == ["inlined", None, None]


def test_perfetto_threads_and_times(convert):
    path = convert("pftrace")
    trees = [packet.process_tree for packet in parse_strictly(Trace(), path).packet]
    assert {(t.tgid, t.tid, t.name) for tree in trees for t in tree.threads} == {
        (pid, tid, name) for pid, tid, _, name in (shop.SERVER, shop.WORKER, shop.HELPER)
    }
    seconds = Counter(
        (packet.perf_sample.tid, packet.timestamp // 10**9) for packet, _ in perfetto_samples(path)
    )
    assert (seconds[100, 1], seconds[101, 7], seconds[200, 9]) == (300, 150, 20)


def test_perfetto_names_a_process_by_its_heaviest_name(unspool):
    names = ("env", 1), ("app", 5), ("sh", 2)
    rows = [((7, 7, name, name), "main", count, 1) for name, count in names]
    unspool.run("report", shop.write(cpu=rows, alloc=[]), "-o", "out.pftrace")
    packets = parse_strictly(Trace(), "out.pftrace").packet
    assert [p.cmdline for packet in packets for p in packet.process_tree.processes][-1] == ["app"]


def test_codeguru_is_what_amazons_agent_would_write(unspool):
    Path("in.folded").write_text("main;parse;scan 3\nmain;parse 2\nmain;draw 1\n")
    unspool.run("report", "in.folded", "-o", "out.codeguru.json")
    ours = json.loads(Path("out.codeguru.json").read_text().replace("RUNNABLE", "WALL_TIME"))

    root = CallGraphNode("ALL", None, None, None)
    for names, weight in shop.parse_folded(Path("in.folded").read_text()).items():
        node = root
        for name in names:
            node = node.update_current_node_and_get_child(Frame(name))
        node.increase_runnable_count(weight)
    # Without fleet_info, the agent would ask the cloud's metadata service.
    metadata = AgentMetadata(fleet_info=DefaultFleetInfo())
    encoder = ProfileEncoder.InnerProfileEncoder(
        None, metadata, ProfileEncoder.ModulePathExtractor()
    )
    assert ours["callgraph"] == encoder._encode_call_graph(root)
    theirs = metadata.serialize_to_json(1, 1, 0, 0, 0, 0, 6)
    for key, value in ours["agentMetadata"].items():
        assert (
            value.keys() <= theirs[key].keys() if isinstance(value, dict) else value == theirs[key]
        )
