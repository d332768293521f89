"""Profiles for compilers, each read by its real consumer."""

import re
from collections import Counter
from pathlib import Path

import pytest

from harness import PROGRAMS, needs, shop
from harness.machine_code import instructions_of, write_profile
from harness.processes import run

SOURCE = PROGRAMS / "branches.c"
CLANG = ("clang-19", "-O2", "-gline-tables-only", "-fdebug-info-for-profiling")


def build_branches(*flags):
    run(*CLANG, "-DTWIN", "-c", SOURCE, "-o", "twin.o")
    run(*CLANG, *flags, SOURCE, "twin.o", "-Wl,--emit-relocs,--build-id", "-o", "app")


def block_around(instructions, words):
    """The addresses of the basic block that holds the instruction with those words."""
    targets = {
        int(m[1], 16) for each in instructions if (m := re.match(r"0x(\w+) <\w+\+", each.operands))
    }
    blocks = [[]]
    for each in instructions:
        if each.address in targets:
            blocks.append([])
        blocks[-1].append(each)
        if each.mnemonic.startswith(("j", "ret")):
            blocks.append([])
    (block,) = [block for block in blocks if any(words in each.operands for each in block)]
    return [each.address for each in block]


def compiled_with(profile, *flags):
    use = (f"-fprofile-sample-use={profile}", "-Werror", "-S", "-emit-llvm", "-o", "-")
    return run(*CLANG, *flags, *use, SOURCE)


@pytest.mark.parametrize("flags", [(), ("-funique-internal-linkage-names",)])
def test_clang_gets_the_odds_of_a_branch_in_an_inlined_line(unspool, flags):
    build_branches(*flags)
    loop = instructions_of("app", "loop")
    counts = Counter({(each.address,): 10 for each in loop if "nop" not in each.mnemonic})
    for words, count in (("<often>", 9), ("<seldom>", 1)):
        for address in block_around(loop, words):
            counts[address,] = count
    unspool.run("report", write_profile("in.pb", "app", counts), "-o", "app.llvm.prof")
    run("llvm-profdata-19", "merge", "--sample", "app.llvm.prof", "-o", "app.profdata")

    code = compiled_with("app.llvm.prof", *flags).stdout
    weights = re.findall(r'"branch_weights", i32 (\d+), i32 (\d+)', code)
    odds = [max(map(int, pair)) / min(map(int, pair)) for pair in weights if "0" not in pair]
    assert any(ratio == pytest.approx(9, abs=0.2) for ratio in odds), weights


def test_counts_agree_with_llvm_profgen(unspool):
    """It is told that all of `loop` ran once, which is what one sample on each instruction says."""
    build_branches("-no-pie", "-O3")
    loop = instructions_of("app", "loop")
    write_profile("in.pb", "app", {(each.address,): 1 for each in loop})
    unspool.run("report", "in.pb", "-o", "ours.llvm.prof")
    Path("ranges").write_text(f"1\n{loop[0].address:x}-{loop[-1].address:x}:100\n0\n")
    options = ("--unsymbolized-profile=ranges", "--use-offset=0", "--format=text")
    run("llvm-profgen-19", "--binary=app", *options, "--output=theirs")

    def lines(path):
        return sorted(re.findall(r"^( +\d{1,4}(?:\.\d+)?: \w+)", Path(path).read_text(), re.M))

    assert lines("ours.llvm.prof") == lines("theirs")
    assert any("pick" in line for line in lines("theirs"))


def test_clang_learns_where_a_call_through_a_pointer_goes(unspool):
    build_branches()
    caller = instructions_of("app", "through_pointer")
    call = next(each.address for each in caller if each.mnemonic.startswith("call"))
    inside_call = min(each.address for each in caller if each.address > call) - 1
    counts = {(each.address,): 500 for each in caller}
    for callee, count in (("often", 900), ("seldom", 100)):
        counts[instructions_of("app", callee)[0].address, inside_call] = count
    unspool.run("report", write_profile("in.pb", "app", counts), "-o", "app.llvm.prof")
    remarks = compiled_with("app.llvm.prof", "-Rpass=pgo-icall-prom").stderr
    promoted, total = re.search(r"call to often with count (\d+) out of (\d+)", remarks).groups()
    assert int(promoted) / int(total) == pytest.approx(0.9, abs=0.01)


def test_bolt_tells_local_namesakes_apart(unspool):
    build_branches()
    first, second = (
        each.address for each in instructions_of("app", "local") if "$0x" in each.operands
    )
    counts = {(first,): 7, (second,): 30, (instructions_of("app", "loop")[1].address,): 5}
    unspool.run("report", write_profile("in.pb", "app", counts), "-o", "app.fdata")
    options = ("--print-cfg", "--print-only=local.*")
    said = run("llvm-bolt-19", "app", "-data=app.fdata", "-o", "bolted", *options).stdout
    assert re.search(r"3 out of \d+ functions .* have non-empty execution profile", said)
    found = re.findall(r"Address +: 0x(\w+)\n.*?Exec Count +: (\d+)", said, re.S)
    lower, higher = (int(count) for _, count in sorted(found))
    assert higher / lower == pytest.approx(30 / 7, rel=0.01)
    run("./bolted")


@needs.root
def test_bolts_profile_of_perf_data_is_what_perf2bolt_makes(unspool, folder):
    run("gcc", "-O2", "-no-pie", PROGRAMS / "hot_lines.c", "-Wl,--emit-relocs", "-o", "app")
    run(
        "perf",
        "record",
        "-N",
        "-e",
        "cpu-clock:u",
        "./app",
        env=unspool.env | {"HOME": str(folder)},
    )
    run("llvm-bolt-19", "app", "--aggregate-only", "-nl", "-p", "perf.data", "-o", "theirs")
    unspool.run("report", "perf.data", "-o", "ours.fdata")

    def rows(path):
        return {row for row in Path(path).read_bytes().splitlines()[1:] if b"@PLT" not in row}

    assert rows("ours.fdata") == rows("theirs")
    assert len(rows("theirs")) > 3


def edges_of(profile):
    """Go's own reading: each caller, callee and line, with its share of the weight."""
    lines = run("go", "tool", "preprofile", "-i", profile, timeout=600).stdout.splitlines()[1:]
    edges = {}
    for caller, callee, numbers in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        offset, weight = map(int, numbers.split())
        edges[caller, callee, offset] = weight
    return {edge: weight / sum(edges.values()) for edge, weight in edges.items()}


@needs.bpf
@pytest.mark.parametrize("flags", [(), ("-ldflags=-s -w", "-trimpath")], ids=["plain", "stripped"])
def test_go_gets_the_calls_that_its_own_profiler_finds(unspool, build, flags):
    unspool.run("record", "-o", "default.pgo", "--", build("guides_itself.go", *flags))
    ours, own = edges_of("default.pgo"), edges_of("own.pgo")
    assert {edge for edge in own if own[edge] > 0.04} <= set(ours)
    assert {edge for edge in ours if ours[edge] > 0.08} <= set(own)
    assert {"main.inlined", "main.square.area"} <= {callee for _, callee, _ in ours}
    assert sum("go.shape" in callee for caller, callee, _ in ours if caller == "main.main") == 2
    assert not any("do_syscall" in caller for caller, _, _ in ours)
    run("go", "tool", "pprof", "-proto", "-output=merged", "default.pgo", "own.pgo", timeout=600)


@needs.bpf
def test_gos_compiler_finds_the_calls_in_its_source(unspool, build):
    unspool.run("record", "-o", "default.pgo", "--", build("guides_itself.go"))
    # `go build` would compile the whole standard library again with the profile.
    packages = run(
        "go",
        "list",
        "-export",
        "-deps",
        "-f",
        "packagefile {{.ImportPath}}={{.Export}}",
        "os",
        "runtime/pprof",
        timeout=600,
    )
    Path("imports").write_text(re.sub(r".*=\n", "", packages.stdout))
    flags = ("-p=main", "-importcfg=imports", "-pgoprofile=default.pgo", "-d=pgodebug=2")
    said = run("go", "tool", "compile", *flags, PROGRAMS / "guides_itself.go").stdout
    assert "hottest callee main.square.area" in said


@needs.bpf
def test_from_an_agents_folder_of_several_programs(unspool, build):
    native = build(
        "hot_lines.c", "-g", "-fdebug-info-for-profiling", compiler="clang-19", name="native"
    )
    script = f"{native}; {build('chain.go')}; {build('chain.c', '-g', name='other')}"
    unspool.run("agent", "-F", 999, "--dir", "profiles", "--", "sh", "-c", script)
    said = unspool.run("report", "profiles", "-o", "a.llvm.prof", "-o", "a.pgo").stderr
    assert f"for clang is of {native}" in said
    assert re.findall(r"^(work|leaf|main\.leaf):", Path("a.llvm.prof").read_text(), re.M) == [
        "work"
    ]
    assert "main.leaf" in {callee for _, callee, _ in edges_of("a.pgo")}
    unspool.run("report", "profiles", "--binary", "other", "-o", "a.fdata")
    assert re.search("^1 leaf ", Path("a.fdata").read_text(), re.M)
    assert " work " not in Path("a.fdata").read_text()


@needs.bpf
def test_no_empty_profile_is_written(unspool, build):
    unspool.run(
        "record", "-e", "cpu", "-e", "off-cpu", "-o", "run.pb.gz", "--", build("hot_lines.c", "-s")
    )
    for arguments, why in (
        (("run.pb.gz", "-o", "a.llvm.prof"), "-fdebug-info-for-profiling"),
        (("run.pb.gz", "-o", "a.fdata"), "has no symbols"),
        (("run.pb.gz", "-o", "a.pgo"), "no frames of Go"),
        (("run.pb.gz", "--show", "off-cpu", "-o", "a.fdata"), "--show cpu"),
        (
            ("run.pb.gz", "--binary", "absent", "-o", "a.fdata"),
            "no samples are in the code of absent",
        ),
        ((shop.write(), "-o", "a.fdata"), "no profile for BOLT"),
    ):
        assert why in unspool.refuses("report", *arguments)
    assert not list(Path().glob("a.*"))

    assert "kept" in unspool.refuses("record", "-o", "a.fdata", "--", build("hot_lines.c", "-s"))
    assert "hot_lines" in unspool.run("report", "a.fdata.pb.gz").stdout
