"""The frames of Erlang and Elixir, with BEAM's own stack traces as the referee."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, needs
from harness.guests import X86_KERNELS
from harness.interpreters import check_against_backtraces
from harness.isolation import OWN_PID_NAMESPACE, with_mounts
from harness.processes import run
from harness.runtimes import ERLANGS, erlang_home, located_stacks, prefix, record, traced_frames

pytestmark = needs.bpf

each_release = pytest.mark.parametrize("release", ERLANGS)
oldest_and_newest = pytest.mark.parametrize("release", [ERLANGS[0], ERLANGS[-1]])
MAIN = "...; scenes:main/1_[j]; *"
# Idle schedulers would otherwise spin for a while.
QUIET = ["-noshell", "+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none"]


class Erlang:
    @staticmethod
    def comparable(frames):
        return tuple(frame for frame in frames if re.search(r"/\d+$", frame[0]))


@pytest.fixture
def scenes(folder, build):
    def command(release, *names, flags=()):
        shutil.copy(build("scenes.erl"), folder)
        return [erlang_home(release) / "bin/erl", *QUIET, *flags, "-run", "scenes", "main", *names]

    return command


def with_changed_emulator(release, change):
    """A wrapper under which the emulator's file is a copy that `change` has been given."""
    [emulator] = erlang_home(release).glob("lib/erlang/erts-*/bin/beam.smp")
    change(Path(shutil.copy(emulator, "beam.smp")))
    return with_mounts(f"mount --bind beam.smp {emulator}")


@each_release
def test_names_files_and_lines(unspool, scenes, release):
    recording = record(unspool, "--", *scenes(release, "calls", "reloads"))
    check_against_backtraces(Erlang, recording, truncated=0.05)
    assert recording.profile.holding("scenes:spin/2_[j]").truncated().weight == 0
    assert "warning" not in recording.stderr


@pytest.mark.parametrize("flags", ["+JPperf fp", "+JMsingle true", "+S 4"])
def test_other_ways_to_run(unspool, scenes, flags):
    recording = record(unspool, "--", *scenes("28", "calls", flags=flags.split()))
    check_against_backtraces(Erlang, recording, truncated=0.05)


def test_the_newest_release_when_stripped(unspool, scenes):
    """It exports none of its variables."""
    stripped = with_changed_emulator(ERLANGS[-1], lambda copy: run("strip", copy))
    recording = record(unspool, "--", *stripped, *scenes(ERLANGS[-1], "calls"))
    check_against_backtraces(Erlang, recording, truncated=0.05)


def test_elixir(unspool):
    programs = prefix("elixir-1.19") / "bin"
    env = {"PATH": f"{programs}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
    recording = record(unspool, "--", programs / "elixir", PROGRAMS / "scenes.exs", env=env)
    assert "Shop.Cart.total/1" in recording.stdout
    check_against_backtraces(Erlang, recording, truncated=0.05)


@pytest.mark.slow
def test_a_real_program(unspool):
    """The compiler loads modules, collects large heaps and reads files on the dirty schedulers."""
    home = erlang_home("28")
    [source] = home.glob("lib/erlang/lib/stdlib-*/src/erl_eval.erl")
    recording = unspool.record("--", home / "bin/erlc", "-I", source.parents[1] / "include", source)
    recording.check("compile:*; ...; beam_ssa_opt:*", share=0.9, truncated=0.03)
    assert recording.stats["truncated"].get("unknown code", 0) <= 0.003 * recording.stats["taken"]


@oldest_and_newest
def test_deep_stacks(unspool, scenes, release):
    """BEAM's own traces leave out a frame that repeats."""
    profile = unspool.record("--", *scenes(release, "deep")).profile
    profile.check(f"{MAIN}; scenes:deep/0_[j]; scenes:recurse/1_[j] x901; scenes:burn/0_[j]")


@each_release
def test_unwritten_words_give_no_wrong_frame(unspool, scenes, release):
    record(unspool, "-F", 4999, "--", *scenes(release, "churn"))
    chains = [["third", "second", "first"], ["sibling", "first"]]
    in_sibling = 0
    for stack, weight in located_stacks("out.pb.gz").items():
        names = [re.sub(r"scenes:|/\d+", "", name) for name, _, _ in Erlang.comparable(stack)]
        if "step" in names:
            called = names[names.index("step") + 1 :]
            assert any(called == chain[: len(called)] for chain in chains), stack
            assert names[names.index("step") - 1] == "repeat_until", stack
            in_sibling += weight * (called == ["sibling"])
    assert in_sibling > 200


@each_release
def test_native_frames_are_under_their_callers(unspool, scenes, release):
    profile = unspool.record("--", *scenes(release, "collects")).profile
    work = f"{MAIN}; scenes:collects/0_[j]; scenes:repeat_until/2_[j]; scenes:-collects/0-fun-*"
    profile.check(f"{work}; scenes:compares/2_[j]; erts_cmp_compound", share=0.95)
    profile.check(f"{work}; scenes:encodes/1_[j]; term_to_binary_1", share=0.9)
    profile.check(f"{work}; scenes:compresses/1_[j]; zlib:compress/1_[j]; ...; deflate", share=0.9)
    profile.check(f"{work}; ...; erts_internal_garbage_collect_1", share=0.95)


@oldest_and_newest
def test_a_long_collection_is_under_the_function_that_needed_it(unspool, scenes, release):
    profile = unspool.record("--", *scenes(release, "hoards")).profile
    profile.check(
        f"{MAIN}; scenes:hoards/0_[j]; scenes:hoard/2_[j]; erts_dirty_process_main;"
        " erts_execute_dirty_system_task",
        share=0.8,
    )


@oldest_and_newest
def test_already_running_in_a_container(unspool, spawn, scenes, release):
    target = spawn(*OWN_PID_NAMESPACE, *scenes(release, "forever")).wait_for_output("forever")
    recording = unspool.record("-p", target.pid, "-d", "0.4s")
    recording.check(
        f"{MAIN}; scenes:forever/0_[j]; ...; scenes:burn/0_[j]; ...; scenes:spin/2_[j]",
        truncated=0.05,
    )


@oldest_and_newest
def test_a_dirty_scheduler_that_is_blocked_throughout(unspool, spawn, scenes, release):
    os.mkfifo("fifo")
    target = spawn(*scenes(release, "waits")).wait_for_output("waiting")
    profile = unspool.record("-e", "off-cpu", "-p", target.pid, "-d", "0.4s").profile
    profile.check(
        f"{MAIN}; scenes:waits/0_[j]; ...; erts_dirty_process_main; ...; *open*",
        when="scenes:waits/0_[j]",
        at_least=200_000,
    )


@needs.uprobes
def test_trace(unspool, scenes):
    probe = "uprobe:/usr/lib/x86_64-linux-gnu/libz.so.1:deflateEnd"
    frames = traced_frames(unspool, probe, *scenes("debian", "collects"))
    assert any("scenes:compresses/1" in frame for frame in frames), frames


def test_unknown_version(unspool, scenes):
    def make_later(copy):
        copy.write_bytes(copy.read_bytes().replace(b"Erlang/OTP 29%s", b"Erlang/OTP 39%s"))

    recording = unspool.record(
        "--", *with_changed_emulator("29", make_later), *scenes("29", "churn")
    )
    assert recording.stderr.count("only native frames are shown") == 1
    assert recording.profile.holding("scenes:*").weight == 0
    generated = recording.profile.holding("[unknown]_[j]")
    assert generated.truncated().weight >= 0.99 * generated.weight > 300


@pytest.mark.guest(
    f"$RECORD -F 99 -- /usr/bin/erl {' '.join(QUIET)} -run scenes main churn churn churn",
    programs={"scenes.beam": "scenes.erl"},
    kernels=X86_KERNELS,
)
def test_on_other_kernels(guest):
    profile = guest.recording().profile
    profile.check(
        f"{MAIN}; scenes:churn/0_[j]; scenes:repeat_until/2_[j]; scenes:step/2_[j]", share=0.9
    )
    assert (
        profile.matching("init:*; ...; erts_prepare_loading").weight
        + profile.matching("code_server:*; ...; erts_prepare_loading").weight
        > 0
    )
