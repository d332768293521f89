"""The frames of .NET, with its own StackTrace as the referee."""

import json
import shutil
from pathlib import Path

import pytest

from harness import CACHE, PROGRAMS, needs
from harness.guests import X86_KERNELS
from harness.interpreters import check_against_backtraces
from harness.isolation import OWN_PID_NAMESPACE, with_mounts
from harness.runtimes import (
    DOTNET_SETTINGS,
    DOTNETS,
    dotnet_compiler,
    dotnet_home,
    located_stacks,
    record,
    traced_frames,
)

pytestmark = needs.bpf

each_version = pytest.mark.parametrize("version", DOTNETS)
FRAMEWORK = {"name": "Microsoft.NETCore.App", "version": "8.0.0"}
CONFIG = json.dumps({"runtimeOptions": {"rollForward": "Major", "framework": FRAMEWORK}})
MAIN = "dotnet+0x*; __libc_start_main; ...; coreclr_execute_assembly; ...; Shop.Scenes.Main_[j]"
CHAIN = ["Shop.Scenes.Churn", "Shop.Scenes+Step.Third", "Shop.Scenes.Second", "Shop.Scenes.First"]


class Managed:
    @staticmethod
    def comparable(frames):
        """StackTrace has no native frames, and has a P/Invoke where we have the C function."""
        managed = ("Shop.", "System.", "Microsoft.", "made_at_run_time")
        kept = (frame for frame in frames if frame[0].startswith(managed))
        return tuple(frame for frame in kept if not frame[0].endswith(".qsort"))


@pytest.fixture
def scenes(folder, build):
    def command(version, *names, flags=()):
        for built in build("Scenes.cs", *flags).parent.iterdir():
            shutil.copy(built, folder)
        (folder / "Scenes.runtimeconfig.json").write_text(CONFIG)
        return ["env", *DOTNET_SETTINGS, dotnet_home(version) / "dotnet", "Scenes.dll", *names]

    return command


def lines_of(function):
    stacks = located_stacks("out.pb.gz")
    return {line for stack in stacks for name, _, line in stack if name == function}


@each_version
def test_names_files_and_lines(unspool, scenes, version):
    names = "Calls", "Generated", "Replaced", "Deep", "Unloads", "Starts"
    recording = record(unspool, "--", *scenes(version, *names))
    check_against_backtraces(Managed, recording)
    recording.profile.check_whole(0.99)
    recording.profile.check(
        f"{MAIN}; Shop.Scenes.Calls_[j]; Shop.Scenes.Native_[j]; ...; qsort*; ...;"
        " Shop.Scenes.Compare_[j]; Shop.Scenes.Burn_[j]",
        when="Shop.Scenes.Compare_[j]",
    )
    assert "warning" not in recording.stderr


@pytest.mark.slow
def test_a_real_program(unspool):
    """The compiler is ReadyToRun, and its JIT maps code faster than each mapping can be opened."""
    recording = unspool.record("--", *dotnet_compiler(), PROGRAMS / "Scenes.cs")
    recording.check(truncated=0.02)
    assert recording.profile.holding("Microsoft.CodeAnalysis.*").weight > 200
    assert recording.profile.holding("memfd:*").weight == 0


def test_lines_of_precompiled_code(unspool, scenes):
    [library] = dotnet_home("10").glob("sdk/*/Microsoft.TestPlatform.CoreUtilities.dll")
    recording = record(unspool, "--", *scenes("10", "Precompiled"), env={"LIBRARY": str(library)})
    assert "JobQueue.cs" in recording.stdout
    check_against_backtraces(Managed, recording)


def test_a_pdb_that_is_embedded(unspool, scenes):
    recording = record(unspool, "--", *scenes("8", "Native", flags=["-debug:embedded"]))
    assert "Scenes.cs" in recording.stdout and not Path("Scenes.pdb").exists()
    check_against_backtraces(Managed, recording)


@pytest.mark.parametrize("damage", ["another build's", "cut short", "empty"])
def test_a_wrong_pdb_gives_no_lines(unspool, scenes, build, damage):
    command = scenes("10", "Churn")
    other = build("Scenes.cs", "-optimize-").with_suffix(".pdb").read_bytes()
    own = Path("Scenes.pdb").read_bytes()
    wrong = {"another build's": other, "cut short": own[:100], "empty": b""}
    Path("Scenes.pdb").write_bytes(wrong[damage])
    recording = record(unspool, "--", *command)
    assert recording.stderr.count("no lines are shown from") == 1
    assert lines_of("Shop.Scenes.Churn") == {0}


@each_version
def test_a_finally_block_is_part_of_its_method(unspool, scenes, version):
    """StackTrace itself gives such a frame its method's first line."""
    recording = record(unspool, "--", *scenes(version, "Finally"))
    recording.check(f"{MAIN}; Shop.Scenes.Finally_[j]; Shop.Scenes.Burn_[j]")
    source = (PROGRAMS / "Scenes.cs").read_text().splitlines()
    assert any("In the finally" in source[line - 1] for line in lines_of("Shop.Scenes.Finally"))


@each_version
@pytest.mark.parametrize("options", [[], ["--backend", "perf"]], ids=["bpf", "perf"])
def test_no_caller_is_skipped(unspool, scenes, version, options):
    """Most samples are in a stub, a prologue, an epilogue or a method with no frame pointer."""
    recording = record(unspool, "-F", 2999, *options, "--", *scenes(version, "Churn"))
    deep = 0
    for stack, weight in located_stacks("out.pb.gz").items():
        names = [name for name, _, _ in stack if name in CHAIN]
        if names and not stack[0][0].startswith("[truncated"):
            assert names == CHAIN[: len(names)] and "Shop.Scenes.Main" in str(stack), stack
            deep += weight * (len(names) > 2)
    assert deep > 200
    recording.profile.holding("Shop.*").check_whole(0.99)


@each_version
def test_exceptions_and_collections(unspool, scenes, version):
    recording = unspool.record("--", *scenes(version, "Throws"))
    recording.check(f"{MAIN}; Shop.Scenes.Throws_[j]", at_least=200, truncated=0.02)


@each_version
def test_already_running_in_a_container(unspool, spawn, scenes, version):
    """Its files are where only it can see them."""
    *start, _, scene = scenes(version, "Forever")
    mounts = with_mounts("mount -t tmpfs none /mnt; cp Scenes.* /mnt")
    target = spawn(*OWN_PID_NAMESPACE, *mounts, *start, "/mnt/Scenes.dll", scene)
    recording = record(unspool, "-p", target.wait_for_output("Compare").pid, "-d", "0.4s")
    recording.check(f"{MAIN}; Shop.Scenes.Forever_[j]; ...; Shop.Scenes.Spin_[j]")
    assert 0 not in lines_of("Shop.Scenes.Forever")


def test_when_nothing_foretold_it(unspool, scenes):
    """User space walks its stacks until the kernel can."""
    Path("words").write_text("\n".join(map(str, scenes("10", "Calls", "Replaced"))))
    check_against_backtraces(Managed, record(unspool, "--", "xargs", "-a", "words", "env"))


def test_thread_that_is_blocked_throughout(unspool, spawn, scenes):
    target = spawn(*scenes("9", "Waits")).wait_for_output("waiting").wait_for_state("S")
    profile = unspool.record("-e", "off-cpu", "-p", target.pid, "-d", "0.2s").profile
    profile.check(
        f"{MAIN}; Shop.Scenes.Waits_[j]; System.Threading.Thread.Sleep_[j]", at_least=150_000
    )


@needs.uprobes
def test_trace(unspool, scenes):
    frames = traced_frames(unspool, "uprobe:libc:qsort", *scenes("10", "Native"))
    assert any("Shop.Scenes.Native" in frame for frame in frames), frames


def test_unknown_version(unspool, folder, scenes):
    """The copy says that it is of a later version."""
    *_, dotnet, _, _ = command = scenes("10", "Churn")
    [library] = dotnet.parent.glob("shared/Microsoft.NETCore.App/*/libcoreclr.so")
    (folder / "later.so").write_bytes(
        library.read_bytes().replace(b"@(#)Version 10", b"@(#)Version 11")
    )
    recording = unspool.record("--", *with_mounts(f"mount --bind later.so {library}"), *command)
    assert recording.stderr.count("only native frames are shown") == 1
    assert recording.profile.holding("Shop.*").weight == 0
    assert recording.profile.holding("[unknown]_[j]").truncated().weight > 300


@pytest.mark.guest(
    f"echo '{CONFIG}' > Scenes.runtimeconfig.json; export {' '.join(DOTNET_SETTINGS)};"
    f" $RECORD -F 99 -- {CACHE}/runtimes/dotnet-runtime-8/lib/dotnet/dotnet Scenes.dll"
    " Churn Churn Churn",
    programs={"Scenes.dll": "Scenes.cs"},
    kernels=X86_KERNELS,
)
def test_on_other_kernels(guest):
    recording = guest.recording()
    recording.profile.check("; ".join([MAIN, *(f"{name}_[j]" for name in CHAIN[:3])]), share=0.9)
    assert recording.stats["finished_in_kernel"] > 0.5 * recording.stats["taken"]
