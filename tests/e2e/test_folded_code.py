"""Functions that the linker folded into one are not passed off as each other."""

import re

import pytest

from harness import needs
from harness.names import address_of, our_frames
from harness.processes import run
from harness.stacks import Profile
from harness.traces import Trace

pytestmark = needs.bpf

ALL = "count_apples or count_pears or count_plums"
MAIN = "_start; ...; main"


def folded(build, compiler, linker, *more):
    flags = ["-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all", *more]
    if compiler == "gcc":
        flags += ["-fno-ipa-icf", "-fno-ipa-ra"]
    app = build("folded.c", *flags, compiler=compiler)
    addresses = {line[:16] for line in run("nm", app).stdout.splitlines() if " count_" in line}
    assert len(addresses) == 1
    return app


@pytest.fixture(params=["gcc gold -g", "gcc gold -gdwarf-4", "clang-19 lld -g"])
def app(request, build):
    return folded(build, *request.param.split())


def check_callers_tell(profile):
    profile.check(f"{MAIN}; orchard; count_apples", when="orchard", at_least=5)
    profile.check(f"{MAIN}; market; count_pears", when="market", at_least=5)
    profile.check(f"{MAIN}; by_pointer; {ALL}", when="by_pointer", at_least=5)


def test_the_call_site_picks_the_name(unspool, app):
    check_callers_tell(unspool.record("--", app).profile)


def test_also_when_names_are_added_later(unspool, app):
    unspool.run("record", "--no-symbols", "-o", "bare.pb.gz", "--", app)
    unspool.run("report", "bare.pb.gz", "-o", "named.folded")
    check_callers_tell(Profile.read("named.folded"))


def test_without_debug_info_all_are_named(unspool, build):
    profile = unspool.record("--", folded(build, "gcc", "gold")).profile
    profile.check(f"{MAIN}; market; {ALL}", when="market", at_least=5)


def test_all_the_names_that_mold_keeps(unspool, build):
    """Some versions of mold keep the symbol of only one of the functions."""
    app = folded(build, "gcc", "mold")
    kept = " or ".join(re.findall(r"count_\w+", run("nm", app).stdout))
    unspool.record("--", app).check(f"{MAIN}; by_pointer; {kept}", when="by_pointer", at_least=5)


def test_inspect_spells_each_name_as_asked(binary, build, folder):
    (folder / "a.cc").write_text("int one(int n) { return n; } int two(int n) { return n; }")
    flags = ("-shared", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all,-Bsymbolic")
    library = build(folder / "a.cc", *flags, compiler="clang++-19")
    address = address_of(library, "_Z3onei")
    for options, name in (([], "one or two"), (["--no-demangle"], "_Z3onei or _Z3twoi")):
        assert our_frames(binary, library, [address], *options)[address][-1].name == name


@needs.uprobes
def test_a_trace_leaves_out_the_others_calls(unspool, app):
    trace = Trace.run(unspool, "uprobe:count_pears", "--", app, "briefly")
    assert [(event["probe"], event["fields"]) for event in trace.events] == [
        ("uprobe:count_pears", {"pears": 11}),
        (f"uprobe:{ALL}", {"pears": 12}),
    ]
    assert ALL in trace.stderr


@needs.uprobes
def test_also_when_the_linkers_mark_is_in_the_debug_file(unspool, build):
    app = folded(build, "clang-19", "lld", "-g")
    run("objcopy", "--only-keep-debug", app, "app.debug")
    run("objcopy", "--strip-all", "-R.comment", "--add-gnu-debuglink=app.debug", app, "stripped")
    trace = Trace.run(unspool, "uprobe:count_pears", "--", "./stripped", "briefly")
    assert [event["fields"] for event in trace.events] == [{"pears": 11}, {"pears": 12}]


def test_aliases_are_still_one_function(unspool, build):
    app = build("allocates.cc", "-static", "-fuse-ld=lld", "-Wl,--icf=all", compiler="clang++-19")
    profile = unspool.record("-e", "alloc", "--alloc-interval", 1, "--", app).profile
    assert profile.matching("...; by_malloc; malloc").weight == 100_000
