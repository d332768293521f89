"""Ruby's, PHP's and Perl's frames, with each language's own backtraces as the referee."""

import json

import pytest

from harness import needs
from harness.interpreters import (
    PERLS,
    PHP_JITS,
    PHPS,
    RUBIES,
    YJITS,
    Interpreter,
    check_against_backtraces,
    is_named,
)
from harness.isolation import OWN_PID_NAMESPACE
from harness.runtimes import located_stacks

pytestmark = needs.bpf

ALL = [*RUBIES, *YJITS, *PHPS, *PHP_JITS, *PERLS]
DEBIANS = [Interpreter(language, "debian") for language in ("ruby", "php", "perl")]
NEWEST = [RUBIES[-1], YJITS[-1], PHPS[-1], PHP_JITS[-2], PERLS[-1]]


def each(interpreters):
    return pytest.mark.parametrize("interpreter", interpreters, ids=str)


def record(unspool, *arguments):
    return unspool.record("-o", "out.pb.gz", *arguments)


@each(ALL)
def test_names_files_and_lines(unspool, interpreter):
    recording = record(unspool, "--", *interpreter.command("calls"))
    check_against_backtraces(interpreter, recording)
    recording.profile.check_whole(0.99)


@each([*DEBIANS, *NEWEST])
def test_native_frames_are_between_the_right_ones(unspool, interpreter):
    profile = unspool.record("--", *interpreter.command("calls")).profile
    native = {"ruby": "enum_sort_by", "php": "zif_array_map", "perl": "XS_List__Util_first"}
    between = native[interpreter.language] if interpreter.version != "debian" else "*+0x*"
    profile.check(f"_start; ...; *calls; *total; ...; {between}; ...; *callback; *burn", when="*total")


@each([*DEBIANS, *NEWEST])
def test_deep_stacks(unspool, interpreter):
    recording = record(unspool, "-F", 499, "--", *interpreter.command("deep"))
    check_against_backtraces(interpreter, recording)


@each([*DEBIANS, *NEWEST])
def test_half_made_frames_give_no_wrong_stack(unspool, interpreter):
    recording = record(unspool, "-F", 4999, "--", *interpreter.command("churn"))
    chain = ["churn", "second", "first"]
    wrong = whole = 0
    for stack, weight in located_stacks("out.pb.gz").items():
        names = [known for name, _, _ in interpreter.comparable(stack) for known in chain if is_named(name, known) and " in " not in name]
        wrong += weight * (names != chain[: len(names)])
        whole += weight * (len(names) > 1)
    assert wrong <= 0.002 * whole and whole > 200
    recording.profile.check_whole(0.99)


@each([RUBIES[0], RUBIES[1], RUBIES[-1], PERLS[1]])
def test_addresses_are_reused(unspool, interpreter):
    check_against_backtraces(interpreter, record(unspool, "--", *interpreter.command("reuse")), at_least=0)


@each([*RUBIES, *PERLS])
def test_forks(unspool, interpreter):
    check_against_backtraces(interpreter, record(unspool, "--", *interpreter.command("forks")))


@each([*RUBIES, YJITS[-1]])
def test_rubys_threads_and_fibers(unspool, interpreter):
    recording = record(unspool, "--", *interpreter.command("threads", "fibers"))
    check_against_backtraces(interpreter, recording)


@each(PERLS[1:])
def test_perls_threads(unspool, interpreter):
    profile = unspool.record("--", *interpreter.command("threads")).profile
    profile.check("*clone*; ...; main::in_thread; main::burn; main::spin")


@each([*PHPS[2:], *PHP_JITS])
def test_phps_fibers(unspool, interpreter):
    check_against_backtraces(interpreter, record(unspool, "--", *interpreter.command("fibers")))


@each(RUBIES)
def test_rubys_classes_and_c_methods(unspool, interpreter):
    profile = unspool.record("--", *interpreter.command("calls")).profile
    profile.check("...; Object#calls; Shop::Cart#total; Enumerable#each_entry; ...; block in Shop::Cart#total; Enumerable#sort_by")
    profile.check("...; Object#calls; Shop::Cart.create; ...; Shop::Cart#initialize")
    profile.check("...; Object#calls; Shop::Priced#price")


@each([*YJITS, *PHP_JITS])
def test_native_frames_beyond_compiled_code(unspool, interpreter):
    recording = unspool.record("--show-dispatch", "--", *interpreter.command("hot"))
    recording.check("_start; ...; *hot; ...; *spin; ...; [unknown]_[j]", when="*spin", share=0.8)


@each([*DEBIANS, *NEWEST])
def test_already_running_in_a_container(unspool, spawn, interpreter):
    target = spawn(*OWN_PID_NAMESPACE, *interpreter.command("forever")).wait_for_output("callback")
    recording = unspool.record("-p", target.pid, "-d", "0.4s")
    recording.check("_start; ...; *forever; ...; *total; ...; *callback; *burn; *spin", share=0.95)


@each(DEBIANS)
def test_walks_that_user_space_finishes(unspool, interpreter):
    recording = record(unspool, "--memory", "64K", "--", *interpreter.command("calls"))
    assert recording.stats["finished_in_kernel"] < 0.1 * recording.stats["taken"]
    check_against_backtraces(interpreter, recording)


@each([*DEBIANS, *NEWEST])
def test_thread_that_is_blocked_throughout(unspool, spawn, interpreter):
    target = spawn(*interpreter.command("waits")).wait_for_output("waiting").wait_for_state("S")
    profile = unspool.record("-e", "off-cpu", "-p", target.pid, "-d", "0.2s").profile
    profile.check("_start; ...; *waits", at_least=150_000)


@needs.uprobes
@each(DEBIANS)
def test_trace(unspool, interpreter):
    output = unspool.run("trace", "--json", "-o", "events", "uprobe:libc:write { stack }", "--", *interpreter.command("calls"))
    stacks = [json.loads(line)["stack"] for line in (unspool.folder / "events").read_text().splitlines()]
    assert any(is_named(frame, "callback") for stack in stacks for frame in stack), output
