"""The frames of Ruby, PHP, Perl and LuaJIT, with each language's own backtraces as the referee."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import needs
from harness.guests import X86_KERNELS
from harness.interpreters import (
    LUAJITS,
    LUAS,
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
from harness.processes import run
from harness.runtimes import located_stacks, record, traced_frames

pytestmark = needs.bpf

ALL = [*RUBIES, *YJITS, *PHPS, *PHP_JITS, *PERLS, *LUAS, *LUAJITS]
DEBIANS = [Interpreter(language, "debian") for language in ("ruby", "php", "perl", "luajit")]
NEWEST = [RUBIES[-1], YJITS[-1], PHPS[-1], PHP_JITS[-2], PERLS[-1], LUAS[-1]]


def each(interpreters):
    return pytest.mark.parametrize("interpreter", interpreters, ids=str)


@each(ALL)
def test_names_files_and_lines(unspool, interpreter):
    recording = record(unspool, "--", *interpreter.command("calls"))
    check_against_backtraces(interpreter, recording)
    recording.profile.check_whole(0.99)


@each([*DEBIANS, *NEWEST])
def test_native_frames_are_between_the_right_ones(unspool, interpreter):
    profile = unspool.record("--", *interpreter.command("calls")).profile
    native = {
        "ruby": "enum_sort_by",
        "php": "zif_array_map",
        "perl": "XS_List__Util_first",
        "luajit": "lua*+0x*",
    }
    between = native[interpreter.language] if interpreter.version != "debian" else "*+0x*"
    profile.holding("*total").check(
        f"_start; ...; *calls; *total; ...; {between}; ...; *callback; *burn"
    )


@each([*DEBIANS, *NEWEST])
def test_deep_stacks(unspool, interpreter):
    recording = record(unspool, "-F", 499, "--", *interpreter.command("deep"))
    check_against_backtraces(interpreter, recording)


@each([*DEBIANS[:-1], *NEWEST])
def test_half_made_frames_give_no_wrong_stack(unspool, interpreter):
    recording = record(unspool, "-F", 4999, "--", *interpreter.command("churn"))
    chain = ["churn", "second", "first"]
    wrong = whole = 0
    for stack, weight in located_stacks("out.pb.gz").items():
        names = [
            known
            for name, _, _ in interpreter.comparable(stack)
            for known in chain
            if is_named(name, known) and " in " not in name
        ]
        wrong += weight * (names != chain[: len(names)])
        whole += weight * (len(names) > 1)
    assert wrong <= 0.002 * whole and whole > 200
    recording.profile.check_whole(0.99)


@each([RUBIES[0], RUBIES[1], RUBIES[-1], PERLS[1]])
def test_addresses_are_reused(unspool, interpreter):
    check_against_backtraces(
        interpreter, record(unspool, "--", *interpreter.command("reuse")), at_least=0
    )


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


@each([*PHPS[2:], *PHP_JITS, *LUAS, *LUAJITS])
def test_fibers_and_coroutines_are_under_what_resumed_them(unspool, interpreter):
    check_against_backtraces(interpreter, record(unspool, "--", *interpreter.command("fibers")))


@each([PHPS[0], PHPS[3], PHP_JITS[-2]])
def test_phps_compiled_regular_expressions(unspool, interpreter):
    recording = unspool.record("--", *interpreter.command("matches"))
    recording.check(
        "_start; ...; matches; ...; php_pcre_match_impl; ...; (regular expression)_[j]",
        at_least=200,
    )


@each(RUBIES)
def test_rubys_classes_and_c_methods(unspool, interpreter):
    profile = unspool.record("--", *interpreter.command("calls")).profile
    profile.check(
        "...; Object#calls; Shop::Cart#total; Enumerable#each_entry; ...;"
        " block in Shop::Cart#total; Enumerable#sort_by",
        when="block in Shop::Cart#total",
        share=0.9,
    )
    profile.check("...; Object#calls; Shop::Cart.create; ...; Shop::Cart#initialize")
    profile.check("...; Object#calls; Shop::Priced#price")


@each([*YJITS, *PHP_JITS])
def test_native_frames_beyond_compiled_code(unspool, interpreter):
    recording = unspool.record("--show-dispatch", "--", *interpreter.command("hot"))
    recording.check(
        "_start; ...; *hot; ...; *spin; ...; (compiled code)_[j]", when="*spin", share=0.8
    )


@each([*DEBIANS, *NEWEST])
def test_already_running_in_a_container(unspool, spawn, interpreter):
    target = spawn(*OWN_PID_NAMESPACE, *interpreter.command("forever")).wait_for_output("callback")
    recording = unspool.record("-p", target.pid, "-d", "0.4s")
    recording.check("_start; ...; *forever; ...; *total; ...; *callback; *burn; *spin", share=0.95)


@each([RUBIES[3], YJITS[-1]])
def test_stripped_ruby_that_exports_neither_its_loop_nor_its_context(unspool, folder, interpreter):
    library = (interpreter.path.parents[1] / "lib/libruby.so").resolve()
    run("strip", "-o", folder / library.name, library)
    env = ["env", f"LD_PRELOAD={folder / library.name}", f"LD_LIBRARY_PATH={library.parent}"]
    recording = record(
        unspool, "--", *env, "RUBYOPT=--disable-gems", *interpreter.command("calls", "threads")
    )
    check_against_backtraces(interpreter, recording)
    recording.profile.check(
        "...; Shop::Cart#total; Enumerable#each_entry; ...; libruby*+0x*; ...; Object#callback"
    )


@each(DEBIANS)
def test_a_runtime_that_nothing_foretold_is_loaded_when_it_is_met(unspool, folder, interpreter):
    """Until then, its stacks say that they lack frames."""
    (folder / "words").write_text(
        "\n".join(map(str, interpreter.command("churn", "churn", "calls")))
    )
    recording = record(unspool, "--", "xargs", "-a", "words", "env")
    check_against_backtraces(interpreter, recording, truncated=0.5)
    assert recording.stats["truncated"]["unknown runtime"] > 0
    unmarked = recording.profile.where(lambda stack: not stack.truncated)
    loops = "rb_vm_exec", "execute_ex", "Perl_runops_standard"
    assert sum(unmarked.holding(loop).weight for loop in loops) <= 0.01 * unmarked.weight


def test_a_scripts_interpreter_is_foretold(unspool, folder):
    leaf = "sub leaf { do { 1 for 1 .. 1e5 } until (times)[0] >= 0.1 }"
    (folder / "script").write_text(f"#!/usr/bin/env perl\n{leaf} leaf();\n")
    (folder / "script").chmod(0o755)
    recording = unspool.record("--", "./script")
    recording.check("_start; ...; (main); main::leaf")
    assert "unknown runtime" not in recording.stats["truncated"]


@each(DEBIANS)
def test_walks_that_user_space_finishes(unspool, interpreter):
    recording = record(unspool, "--memory", "64K", "--", *interpreter.command("calls"))
    assert recording.stats["finished_in_kernel"] < 0.1 * recording.stats["taken"]
    check_against_backtraces(interpreter, recording)


@pytest.mark.parametrize("options", [(), ("--memory", "64K")], ids=["kernel", "user-space"])
def test_a_pointer_that_looks_like_a_call_is_not_taken_for_code(unspool, options):
    """The stack's limit moves the heap to where each pointer to it has a call's opcode."""
    placed = ("prlimit", f"--stack={372 << 20}", "setarch", "--addr-no-randomize")
    lua = LUAJITS[0]
    assert re.match(r"table: 0x7fffe8", run(*placed, lua.path, "-e", "print({})").stdout)
    recording = record(unspool, *options, "--", *placed, *lua.command("calls"))
    check_against_backtraces(lua, recording)


def test_a_hand_off_finds_the_coroutine_beyond_a_deep_one(unspool):
    recording = record(unspool, "--memory", "64K", "-F", 199, "--", *LUAS[-1].command("deep"))
    check_against_backtraces(LUAS[-1], recording, at_least=5, truncated=0.5)


@each([*DEBIANS, *NEWEST])
def test_thread_that_is_blocked_throughout(unspool, spawn, interpreter):
    target = spawn(*interpreter.command("waits")).wait_for_output("waiting").wait_for_state("S")
    profile = unspool.record("-e", "off-cpu", "-p", target.pid, "-d", "0.2s").profile
    profile.check("_start; ...; *waits", at_least=150_000)


@needs.uprobes
@each(DEBIANS)
def test_trace(unspool, interpreter):
    prints = "writev" if interpreter.language == "ruby" else "write"
    frames = traced_frames(unspool, f"uprobe:libc:{prints}", *interpreter.command("calls"))
    assert any(is_named(frame, "callback") for frame in frames), frames


@each(DEBIANS)
def test_unknown_version(unspool, folder, interpreter):
    """The copy says that it is of a later version."""
    holder = interpreter.path
    if interpreter.language == "ruby":
        holder = Path(re.search(r"=> (\S*libruby\S+)", run("ldd", holder).stdout)[1])
    image = bytearray(holder.read_bytes())
    if interpreter.language == "php":
        image = image.replace(b"X-Powered-By: PHP/8", b"X-Powered-By: PHP/9")
    elif interpreter.language == "luajit":
        image = image.replace(b"LuaJIT 2.1.", b"LuaJIT 3.0.")
    else:
        # Its read-only data is at the same place in the file as in memory.
        symbol = re.search(r"(\w+) R (ruby|PL)_version", run("nm", "-D", holder).stdout)
        image[int(symbol[1], 16)] = ord("8")
    (folder / holder.name).write_bytes(image)
    shutil.copymode(holder, folder / holder.name)
    env = ["env", f"PATH={folder}:/usr/bin", f"LD_LIBRARY_PATH={folder}", "RUBYOPT=--disable-gems"]
    recording = unspool.record("--", *env, interpreter.language, interpreter.scenes, "churn")
    assert recording.stderr.count("only native frames are shown") == 1
    assert recording.profile.holding("*churn").weight == 0
    assert recording.profile.matching("[truncated: unknown runtime]; _start").weight > 300


GUEST_RUNS = [
    "/usr/bin/ruby --disable-gems -e 'def leaf = (i = 0; i += 1 while i < 9999);"
    " stop = Time.now + 2; [1].sort_by { leaf } while Time.now < stop'",
    "/usr/bin/php -n -r 'function leaf() { for ($i = 0; $i < 9999; $i++); }"
    ' for ($stop = microtime(true) + 2; microtime(true) < $stop;) array_map("leaf", [1]);\'',
    "/usr/bin/perl -e 'sub leaf { 1 for 1 .. 9999 } $stop = time + 3; leaf() while time < $stop'",
    "/usr/bin/luajit -e 'function leaf() for i = 1, 99999 do x = i % 7 end end"
    " stop = os.clock() + 2 while os.clock() < stop do leaf() end'",
]


@pytest.mark.guest(
    f"$RECORD -F 99 -- sh -c {shlex.quote('; '.join(GUEST_RUNS))}", kernels=X86_KERNELS
)
def test_on_other_kernels(guest):
    profile = guest.recording().profile
    profile.check(
        "_start; ...; <main>; Enumerable#sort_by; ...; block in <main>; Object#leaf", share=0.9
    )
    profile.check("_start; ...; {main}; array_map; ...; leaf", when="array_map", share=0.9)
    profile.check("_start; ...; (main); main::leaf", share=0.9)
    profile.check("_start; ...; main chunk; leaf", when="main chunk", share=0.9)


@pytest.mark.guest(
    "echo 'sub leaf { 1 for 1 .. 9999 } $stop = time + 8; leaf() while time < $stop' > leaf.pl;"
    " echo /usr/bin/perl leaf.pl > words; $RECORD -F 99 -- xargs -a words env",
    kernels=X86_KERNELS,
)
def test_programs_are_replaced_on_other_kernels(guest):
    recording = guest.recording()
    recording.profile.check("_start; ...; (main); main::leaf", share=0.9)
    assert recording.stats["truncated"]["unknown runtime"] > 0
