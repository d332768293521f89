"""JavaScript frames in an unflagged Node.js, with V8's own stack traces as the referee."""

import json
from collections import Counter

import pytest

from harness import PROGRAMS, needs
from harness.guests import X86_KERNELS
from harness.processes import run
from harness.runtimes import NODES, located_stacks, node, prefix, record

pytestmark = needs.bpf

SCENES = PROGRAMS / "scenes.js"
each_version = pytest.mark.parametrize("version", [*NODES, "system"])


def line_of(text):
    return [line.strip() for line in SCENES.read_text().splitlines()].index(text) + 1


def comparable(frames):
    """In its own modules, Node.js gives functions other names as it runs, and has no lines."""
    return tuple(
        ("", file, 0) if file.startswith("node:") else (name or "(anonymous)", file, line)
        for name, file, line in frames
        if file.startswith("node:") or file.endswith(".js")
    )


def check_against_v8(recording, at_least=10, share=0.99, inside="burn"):
    """Samples inside a function have the callers that some call of it printed, and each is seen."""
    expected = {comparable(json.loads(line)) for line in recording.stdout.splitlines()}
    seen = Counter()
    for stack, weight in located_stacks("out.pb.gz").items():
        frames = comparable(stack)
        if inside in (names := [name for name, _, _ in frames]):
            seen[frames[: names.index(inside)]] += weight
    assert expected
    others = {callers: seen[callers] for callers in set(seen) - expected}
    assert sum(others.values()) <= (1 - share) * seen.total(), f"{others} are not {expected}"
    # While the collector moves a function its frame has no name, but it never has another's.
    for callers in others:
        assert any(is_subsequence(callers, whole) for whole in expected), callers
    assert not [callers for callers in expected if seen[callers] < at_least]
    return seen


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(any(frame[:2] == known[:2] for known in rest) for frame in part)


@each_version
def test_names_scripts_and_lines(unspool, version):
    recording = record(unspool, "--", node(version), SCENES, "calls", "endings", "worker")
    check_against_v8(recording)
    # Debian's own build has no symbols for V8's built-in functions or for Node's bindings.
    builtin, binding = ("*ForEach*", "node::*") if version in NODES else ("...", "*node*")
    recording.check(f"_start; ...; calls; total; {builtin}; each; burn; squeeze", truncated=0.02)
    recording.profile.check(
        f"...; squeeze; ...; {binding}; ...; *deflate*", when="deflate", at_least=5
    )


@pytest.mark.parametrize("version", NODES)
@pytest.mark.parametrize("tier", ["--jitless", "--always-sparkplug", "--no-turbo-inlining"])
def test_each_tier(unspool, version, tier):
    recording = record(unspool, "--", node(version), tier, SCENES, "hot")
    check_against_v8(recording)
    recording.check("_start; ...; hot; burn; spin*", at_least=100, truncated=0.02)


@each_version
@pytest.mark.parametrize("tier", ["--no-maglev", "--max-opt=1"])
def test_inlined_into_a_loop_that_was_replaced_on_the_stack(unspool, version, tier):
    recording = record(unspool, "--", node(version), "--sparkplug", tier, SCENES, "inlines")
    seen = check_against_v8(recording, inside="small")
    recording.profile.check(
        "_start; ...; inlines; longLoop; twice*; small*", when="longLoop", share=0.9
    )
    first, second = (weight for _, weight in sorted(seen.most_common(2)))
    assert 2 < second / first < 4.5  # The second call loops three times as long.
    loop = line_of("for (let i = 0; i < rounds; i++) x = (x * 31 + i) | 0;")
    lines = Counter()
    for stack, weight in located_stacks("out.pb.gz").items():
        lines.update({line: weight for name, _, line in stack if name == "small"})
    assert lines[loop] > 0.9 * lines.total(), lines


def test_inlined_by_maglev(unspool):
    profile = unspool.record("--", node("26"), "--no-opt", SCENES, "inlines").profile
    profile.check("...; longLoop; twice_[i]; small_[i]", when="longLoop", share=0.9)


@each_version
def test_builtin_without_a_frame_keeps_its_inlined_caller(unspool, version):
    recording = record(unspool, "--", node(version), "--no-maglev", SCENES, "frameless")
    recording.profile.check(
        "...; burn; (anonymous)*; compare*; isSame*", when="compare*", share=0.9, at_least=200
    )


@each_version
def test_regular_expressions(unspool, version):
    profile = record(unspool, "--", node(version), SCENES, "regexps").profile
    weights = Counter()
    for stack in profile.stacks:
        weights[stack.frames[-1]] += stack.weight
    assert weights["RegExp: (a|b)*c_[j]"] > 80 and weights["RegExp: (?:a|b)+d_[j]"] > 80, weights


@each_version
def test_webassembly(unspool, version):
    # V8 says nothing to its own stack traces or profiles of what it inlines in WebAssembly.
    flags = ["--no-wasm-inlining"] if version not in ("20", "22", "system") else []
    profile = record(unspool, "--", node(version), *flags, SCENES, "wasm").profile
    profile.check(
        "...; burn; (anonymous); ...; run_[j]; wasm-function[2]_[j]; crunch_[j]",
        when="burn",
        share=0.95,
        at_least=200,
    )
    files = {
        file for stack in located_stacks("out.pb.gz") for name, file, _ in stack if name == "crunch"
    }
    assert [file[:12] for file in files] == ["wasm://wasm/"]


@pytest.mark.parametrize("version", NODES)
def test_collections_and_reused_addresses(unspool, version):
    recording = record(unspool, "--", node(version), "--expose-gc", SCENES, "collects", "reuse")
    check_against_v8(recording, at_least=0, share=0.9)
    made = {f for stack in located_stacks("out.pb.gz") for f in stack if f[0].startswith("made_")}
    assert len(made) >= 25
    assert all(file == f"{name}.js" for name, file, _ in made)


@each_version
def test_already_running(unspool, spawn, version):
    target = spawn(node(version), SCENES, "forever").wait_for_output("each")
    recording = unspool.record("-p", target.pid, "-d", "0.6s")
    recording.profile.check(
        "_start; ...; forever; total; ...; each; burn; ...; deflate", share=0.97
    )


def test_walks_that_user_space_finishes(unspool):
    recording = record(unspool, "--memory", "64K", "--", node("24"), SCENES, "calls")
    assert recording.stats["finished_in_kernel"] < 0.1 * recording.stats["taken"]
    check_against_v8(recording)


def test_stripped(unspool, folder):
    home = prefix("nodejs-22")
    [library] = home.glob("lib/libnode.so.*")
    run("strip", "-o", folder / library.name, library)
    command = ["env", f"LD_PRELOAD={folder / library.name}", f"LD_LIBRARY_PATH={home}/lib"]
    recording = record(unspool, "--", *command, node("22"), SCENES, "calls")
    check_against_v8(recording)
    recording.check("_start; ...; calls; total; each; burn; squeeze", truncated=0.02)


def test_thread_that_is_blocked_throughout(unspool, spawn):
    target = spawn(node("24"), SCENES, "waits").wait_for_output("waiting").wait_for_state("S")
    profile = unspool.record("-e", "off-cpu", "-p", target.pid, "-d", "0.2s").profile
    profile.check("_start; ...; (anonymous); waits", at_least=150_000)


@pytest.mark.slow
@pytest.mark.guest(
    "$RECORD -F 99 -- node -e 'function leaf() { for (const end = Date.now() + 1500;"
    " Date.now() < end; ); } function middle() { leaf(); } middle()'",
    kernels=X86_KERNELS,
)
def test_on_older_kernels(guest):
    guest.recording().profile.check("_start; ...; middle; leaf", share=0.9, at_least=10)
