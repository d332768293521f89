"""HotSpot's frames, with the JVM's own stack traces as the referee."""

import json
import re
import shutil
from collections import Counter
from itertools import dropwhile, product
from pathlib import Path, PurePath

import pytest

from harness import CACHE, needs
from harness.guests import ARM64_KERNELS, X86_KERNELS
from harness.isolation import OWN_PID_NAMESPACE, as_nobody, with_mounts
from harness.processes import wait_until
from harness.runtimes import JAVAS, java_home, located_stacks, record, thread_names
from harness.stacks import Profile

pytestmark = needs.bpf

MAIN = "*clone*; ...; JavaMain; ...; Scenes.main"
# But for the heap's size, these change only what the JVM prints.
OPTIONS = "-Xmx256m -XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames"
OPTIONS += " -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8"
each_version = pytest.mark.parametrize("version", JAVAS)
oldest_and_newest = pytest.mark.parametrize("version", ["8", "25"])

COLLECTORS = [
    ("8", "-XX:+UseConcMarkSweepGC"),
    ("8", "-XX:+UseG1GC"),
    ("11", "-XX:+UseParallelGC -XX:-UseCompressedOops"),
    ("17", "-XX:+UseZGC"),
    ("17", "-XX:+UseShenandoahGC"),
    ("21", "-XX:+UseSerialGC"),
    ("21", "-XX:+UseZGC"),
    ("21", "-XX:+UseZGC -XX:+ZGenerational"),
    ("25", "-XX:+UseG1GC -XX:+UseCompactObjectHeaders"),
    ("25", "-XX:+UseParallelGC -XX:HeapBaseMinAddress=64g"),
    ("25", "-XX:+UseShenandoahGC"),
    ("25", "-XX:+UseZGC"),
]


@pytest.fixture
def java(build):
    def command(version, *arguments):
        options = [*OPTIONS.split(), *(each for each in arguments if each.startswith("-"))]
        scenes = [each for each in arguments if not each.startswith("-")]
        return [
            java_home(version) / "bin/java",
            *options,
            "-cp",
            build("Scenes.java"),
            "Scenes",
            *scenes,
        ]

    return command


def printed_traces(text):
    """Each is a tuple of (method, file, line), as Unspool spells those."""

    def frame(word):
        method, file, line = word.split(":")
        # Where there is no line, the JVM gives a negative number, or Java 8 one over a million.
        number = int(line) if 0 < int(line) < 1_000_000 else 0
        return re.sub(r"/\w+", "", method), re.sub("null|<Unknown>", "", file), number

    lines = [line.split()[1:] for line in text.splitlines() if line.startswith("trace ")]
    return {tuple(map(frame, words)) for words in lines}


def is_java(frame):
    name, file, _ = frame
    return file.endswith(".java") or "$$Lambda" in name or name.startswith("java.lang.invoke.")


def callers_of_burn():
    """The weight of each whole stack of Java frames above Scenes.burn."""
    seen = Counter()
    for stack, weight in located_stacks("out.pb.gz").items():
        frames = [(name, PurePath(file).name, line) for name, file, line in filter(is_java, stack)]
        names = [name for name, _, _ in frames]
        is_marked = any(name.startswith(("[truncated", "[unknown]")) for name, _, _ in stack)
        if "Scenes.burn" in names and not is_marked:
            seen[tuple(frames[: names.index("Scenes.burn")])] += weight
    return seen


def check_against_traces(
    recording, at_least=100, named=0.98, truncated=0.02, keep=lambda frames: frames
):
    """Every sample inside burn() has the callers that some call of it printed."""
    expected = set(map(keep, printed_traces(recording.stdout)))
    seen = callers_of_burn()
    wrong = [f"{seen[frames]} of {frames}" for frames in seen if keep(frames) not in expected]
    assert not wrong, "\n".join(wrong)
    assert seen.total() >= max(at_least, named * recording.profile.holding("Scenes.burn*").weight)
    recording.check(truncated=truncated)
    return seen


def bare(frame):
    return re.sub(r"_\[[ij]\]$", "", frame)


@each_version
@pytest.mark.parametrize("tier", ["-Xint", "-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"])
def test_names_files_and_lines(unspool, java, version, tier):
    recording = record(unspool, "--", *java(version, tier, "-Xbatch", "calls"))
    seen = check_against_traces(recording)
    names = {name for frames in seen for name, _, _ in frames}
    assert {"Scenes$Dreieck𐐀.draw", "Scenes.small", "java.util.Optional.ifPresent"} <= names
    inlined = recording.profile.holding("Scenes.smaller_[i]").weight
    assert inlined == 0 if tier == "-Xint" else inlined > 10
    assert "Picked up" not in recording.stderr


@oldest_and_newest
def test_a_jvm_that_nothing_foretold_has_its_frames_from_the_start(unspool, java, version):
    """User space walks its stacks until the kernel has the hook."""
    Path("words").write_text("\n".join(map(str, java(version, "-Xbatch", "calls"))))
    recording = record(unspool, "--", "xargs", "-a", "words", "env")
    check_against_traces(recording)
    assert recording.stats["finished_in_kernel"] > 0.5 * recording.stats["taken"]


@each_version
def test_java_and_native_frames_are_in_order(unspool, build, java, version):
    library = build("scenes_jni.c", "-shared", "-fPIC")
    recording = record(unspool, "--", *java(version, f"-Dlibrary={library}", "jni"))
    check_against_traces(recording)
    native = "Scenes.throughC*; Java_Scenes_throughC; calls_java; jni_CallStaticVoidMethod"
    recording.check(f"{MAIN}; ...; {native}; ...; call_stub_[j]; Scenes.calledBack*; Scenes.burn*")


TIERS = {
    "c2": [],
    "c1": ["-XX:TieredStopAtLevel=3", "-XX:+PreserveFramePointer"],
    "mixed": [f"-XX:CompileCommand=exclude,Scenes::{name}" for name in ("third", "first")],
}


@pytest.mark.parametrize(
    ("version", "tier"), [*product(JAVAS, ["c2", "mixed"]), ("8", "c1"), ("25", "c1")]
)
def test_half_made_frames_give_no_wrong_stack(unspool, java, version, tier):
    recording = unspool.record(
        "-F", 9999, "--", *java(version, "-XX:-Inline", *TIERS[tier], "churn")
    )
    chain = [f"Scenes.{name}" for name in ("fifth", "fourth", "third", "second", "first")]
    inside = recording.profile.where(lambda stack: set(chain) & set(map(bare, stack.frames)))
    inside.check_whole(at_least=1000)
    for stack in inside.where(lambda stack: not stack.truncated).stacks:
        names = [name for name in map(bare, stack.frames) if name in chain]
        assert names == chain[: len(names)], stack


@pytest.mark.slow
@pytest.mark.parametrize(("version", "collector"), COLLECTORS)
def test_stubs_under_each_collector(unspool, java, version, collector):
    apart = "-XX:CompileCommand=dontinline,Scenes::*"
    command = java(version, *collector.split(), apart, "-Dms=1000", "stubs")
    profile = record(unspool, "-F", 4999, "--", *command).profile
    profile.check_whole(0.99)
    whole = profile.where(lambda stack: not stack.truncated)
    for name in ("copies", "hashes", "dispatches", "allocates"):
        whole.check(f"{MAIN}; ...; Scenes.usesStubs*; Scenes.{name}*", at_least=1, share=1)
    whole.check(
        f"{MAIN}; ...; Scenes.copies*; jbyte*_arraycopy*_[j]", when="Scenes.copies*", share=0.5
    )
    if version != "8":  # Java 8 has no such intrinsic on x86-64.
        whole.check(f"{MAIN}; ...; Scenes.hashes*; ...; sha256_*_[j]", share=1)
    assert "main" in thread_names(unspool)


@each_version
def test_the_main_thread_of_a_brief_run_is_named(unspool, java, version):
    """The thread may be first seen before its constructor has given it a name."""
    record(unspool, "-F", 9999, "--", *java(version, "-Dms=200", "calls"))
    assert "main" in thread_names(unspool)


@each_version
def test_deoptimised_frames(unspool, java, version):
    options = [
        "-Xbatch",
        "-XX:CompileCommand=dontinline,Scenes::waitsBelow",
        "-XX:+PrintCompilation",
    ]
    recording = record(
        unspool, "--", *java(version, *options, "-XX:+DisplayVMOutputToStderr", "deoptimises")
    )
    assert re.search(r"Scenes::assumes .*made not entrant", recording.stderr)
    check_against_traces(recording, at_least=50)
    assert recording.profile.matching("...; Scenes.assumes_[*]").weight >= 50


@pytest.mark.parametrize("options", ["-Xint", "-Xbatch"])
@pytest.mark.parametrize("version", ["8", "17", "25"])
def test_addresses_are_reused(unspool, java, version, options):
    command = java(version, options, "-verbose:class", "-XX:+DisplayVMOutputToStderr", "unloads")
    recording = record(unspool, "--", *command)
    assert (
        len(re.findall(r"(?i)unloading class Scenes\$Made", recording.stdout + recording.stderr))
        > 20
    )
    # Samples from just before a class is unloaded may be left without its name.
    seen = check_against_traces(recording, named=0.6)
    assert len({frames[-1] for frames in seen}) >= 20


@oldest_and_newest
def test_deep_recursion(unspool, java, version):
    check_against_traces(record(unspool, "-F", 499, "--", *java(version, "deep")), at_least=50)


def on_virtual_thread(frames):
    """The frames of the carrier differ from one time to the next."""
    return tuple(dropwhile(lambda frame: not frame[0].endswith("Continuation.enter"), frames))


@pytest.mark.parametrize(
    ("version", "options"),
    [(version, tier) for version in ("21", "25") for tier in ("-Xint", "-Xmixed")]
    + [each for each in COLLECTORS if int(each[0]) >= 21],
)
def test_virtual_threads(unspool, java, version, options):
    command = java(version, *options.split(), "-Dms=800", "virtual")
    recording = record(unspool, "-F", 2999, "--", *command)
    seen = check_against_traces(recording, at_least=300, keep=on_virtual_thread)
    assert len(set(map(on_virtual_thread, seen))) == 6
    carrier = "*clone*; ...; *ForkJoinWorkerThread.run*; ...; *Continuation.run*"
    pattern = f"{carrier}; *Continuation.enterSpecial*; *Continuation.enter*; ...; Scenes.burn*"
    recording.check(pattern, share=0.98, truncated=0.02)


@pytest.mark.parametrize("tier", ["-Xint", "-Xmixed"])
@pytest.mark.parametrize("version", ["21", "25"])
def test_freezing_and_thawing_give_no_wrong_stack(unspool, java, version, tier):
    profile = unspool.record("-F", 4999, "--", *java(version, tier, "-Dms=800", "yields")).profile
    profile.check_whole(0.95)
    inside = profile.holding("Scenes.hops*").where(lambda stack: not stack.truncated)
    assert inside.weight > 500
    for stack in inside.stacks:
        names = [bare(frame).rpartition(".")[2] for frame in stack.frames]
        assert names.count("enter0") == names.count("hopsOften") == 1, stack
        # What is inlined in the innermost method is only approximate.
        in_user_space = [frame for frame in stack.frames if not frame.endswith("_[k]")]
        certain = len(list(dropwhile(lambda frame: frame.endswith("_[i]"), in_user_space[::-1])))
        assert names[:certain].count("hops") <= 31, stack
        assert names.count("yield0") <= 1, stack


@each_version
def test_running_in_a_container_with_attach_disabled(unspool, spawn, folder, java, version):
    (folder / "private").mkdir()
    mounts = with_mounts(f"mount --bind {java_home(version)} private")
    _, *arguments = java(version, "-XX:+DisableAttachMechanism", "-XX:-UsePerfData", "forever")
    target = spawn(*OWN_PID_NAMESPACE, *mounts, *as_nobody(), "private/bin/java", *arguments)
    target.wait_for_output("Scenes.smaller")
    recording = record(unspool, "-p", target.pid, "-d", "0.5s")
    recording.stdout = target.wait_for_output("invokeExact").stdout
    check_against_traces(recording)
    assert "main" in thread_names(unspool)


@oldest_and_newest
def test_without_bpf(unspool, java, version):
    command = java(version, "-Dms=1000", "calls")
    check_against_traces(record(unspool, "--backend", "perf", "-F", 499, "--", *command))


@each_version
def test_waits_and_thread_names(unspool, spawn, java, version):
    target = spawn(*java(version, "threads", "forever")).wait_for_output("Scenes.smaller")
    profile = record(unspool, "-e", "off-cpu", "-p", target.pid, "-d", "0.3s").profile
    thread = "*clone*; ...; java.lang.Thread.run"
    profile.check(
        f"{thread}; ...; Scenes.naps; *LockSupport.parkNanos*",
        when="Scenes.naps*",
        at_least=400_000,
    )
    blocked = f"{thread}; ...; Scenes.parks; *LockSupport.park; *Unsafe.park*; Unsafe_Park"
    profile.check(f"{blocked}; ...; do_futex_[k]", when="Scenes.parks", at_least=200_000)
    names = thread_names(unspool)
    for name in ("worker-1", "worker-2", "кассир 𝄞", "the one that never wakes"):
        assert name in names


@needs.uprobes
@oldest_and_newest
def test_probes_and_trace(unspool, java, version):
    probe, command = "uprobe:libc:statvfs64", java(version, "probed")
    profile = unspool.record("-e", probe, "--", *command).profile
    assert profile.matching(f"{MAIN}; ...; Scenes.opens; java.io.File.getFreeSpace").weight == 10
    lines = unspool.run("trace", "--json", f"{probe} {{ stack }}", "--", *command).stdout
    event = json.loads(lines.splitlines()[-1])
    assert event["stack"].index("Scenes.opens") + 1 == event["stack"].index("Scenes.probed")
    assert (event["comm"], event["thread"]) == ("java", "main")


def test_a_method_adds_up_whether_interpreted_or_compiled(unspool, java):
    profile = record(
        unspool, "--", *java("21", "-XX:-Inline", "-XX:CompileThresholdScaling=50", "calls")
    ).profile
    assert profile.holding("Scenes.burn").weight > 0 < profile.holding("Scenes.burn_[j]").weight
    assert unspool.run("report", "out.pb.gz").stdout.count("Scenes.burn") == 1


def test_unknown_jvm(unspool, folder, java):
    """The copy's tables lack a field, as those of a later version may."""
    shutil.copytree(java_home("21"), "future", ignore=shutil.ignore_patterns("jmods", "*.zip"))
    library = folder / "future/lib/server/libjvm.so"
    library.write_bytes(library.read_bytes().replace(b"_segmap\0", b"_segmop\0"))
    _, *arguments = java("21", "calls")
    recording = unspool.record("--", "sh", "-c", '"$@"; "$@"', "sh", "future/bin/java", *arguments)
    assert recording.stderr.count("its JVM lacks CodeHeap::_segmap") == 1
    generated = recording.profile.holding("*_[j]")
    assert generated.weight > 500
    for stack in generated.stacks:
        assert stack.frames[:2] == ("[truncated: unknown runtime]", "[unknown]_[j]"), stack
    recording.profile.check("*clone*; ...; CompileBroker::compiler_thread_loop", at_least=5)


def test_a_jvm_that_we_may_not_read(unspool, spawn, java):
    target = spawn(*java("21", "forever")).wait_for_output("Scenes.smaller")
    rights = ["setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace"]
    recording = unspool.record("-p", target.pid, "-d", "0.3s", wrapper=rights)
    assert recording.stderr.count("CAP_SYS_PTRACE") == 1
    assert recording.profile.holding("Scenes.*").weight == 0


def test_names_are_live(unspool, spawn, java):
    target = spawn(*java("21", "forever")).wait_for_output("Scenes.smaller")
    agent = unspool.start("agent", "-p", target.pid, "-F", 499, "--interval", "1s", "--dir", "kept")
    first = wait_until(lambda: min(Path().glob("kept/*.pb.gz"), default=None), "a profile")
    unspool.run("report", first, "-o", "first.folded")
    assert agent.running
    Profile.read("first.folded").check(f"{MAIN}; ...; Scenes.calls*; ...; Scenes.burn*", share=0.95)


def test_a_perf_map_still_serves_frame_pointers(unspool, java):
    options = ["-XX:+PreserveFramePointer", "-XX:+DumpPerfMapAtExit", "-XX:-Inline"]
    recording = unspool.record(
        "--unwind",
        "fp",
        "--",
        "sh",
        "-c",
        'echo $$; exec "$@"',
        "sh",
        *java("21", *options, "calls"),
    )
    Path(f"/tmp/perf-{recording.stdout.split()[0]}.map").unlink()
    assert recording.profile.holding("Scenes.burn_[j]").weight > 100


def in_a_guest(java, scenes):
    """An emulated CPU is slow, so the JVM compiles little, and does so at once."""
    only = "-XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Scenes*::*"
    options = f"{OPTIONS} -XX:+UseSerialGC -Xbatch {only} -Dms=3000"
    return f"$RECORD --backend bpf -F 99 -o out.pb.gz -- {java} {options} -cp jar Scenes {scenes}"


def check_guest(guest, monkeypatch, **options):
    monkeypatch.chdir(guest.folder)
    recording = guest.recording()
    check_against_traces(recording, at_least=50, truncated=0.05, **options)
    assert recording.stats["finished_in_kernel"] > 0.5 * recording.stats["taken"]
    return recording.profile


@pytest.mark.guest(
    in_a_guest(CACHE / "runtimes/openjdk-21/bin/java", "virtual"),
    programs={"jar": "Scenes.java"},
    kernels=X86_KERNELS,
)
def test_on_older_kernels(guest, monkeypatch):
    assert check_guest(guest, monkeypatch, keep=on_virtual_thread).holding("Scenes.climbs*").weight


@pytest.mark.guest(
    in_a_guest("/usr/lib/jvm/default-java/bin/java", "calls churn stubs"),
    programs={"jar": "Scenes.java"},
    kernels=ARM64_KERNELS,
)
def test_on_arm64(guest, monkeypatch):
    profile = check_guest(guest, monkeypatch)
    assert profile.holding("Scenes.*_[i]").weight > 20
    profile.holding("Scenes.*").check_whole(0.98)
