"""Launched commands, which sample for themselves at their own pace. Weights are bytes."""

import re
import shutil
import signal

import pytest

from harness import needs
from harness.isolation import as_nobody, with_mounts
from harness.memory import ALLOCATORS, BOTH, MIB, shown
from harness.processes import run, wait_until
from harness.runtimes import python

pytestmark = needs.uprobes

EVERY_BYTE = ("--alloc-interval", 1)


@pytest.fixture
def shapes(build):
    return build("heap_shapes.c", "-lm")


@pytest.mark.parametrize("allocator", [name for name in ALLOCATORS if "static" not in name])
def test_totals_across_threads_and_a_fork(unspool, build, allocator):
    flags, compiler = ALLOCATORS[allocator]
    app = build("heap_shapes.c", "-lm", *flags, compiler=compiler)
    recording = unspool.record(*BOTH, "--", app, "rotates")
    sites = ("crumbs", "pages", "for_others")
    # Even at the longest interval, each of the 64 turns is wrong by less than that at either end.
    seen = [recording.profile.holding(site).weight for site in sites]
    assert seen == pytest.approx([512 * MIB] * 3, rel=0.2)
    assert sum(seen) == pytest.approx(3 * 512 * MIB, rel=0.03)
    assert recording.stats["taken"] < 20_000
    recording.profile.check("...; rotates; crumbs; *", when="crumbs")
    assert [shown(unspool, "leaks").holding(site).weight for site in sites] == [0, seen[1], 0]
    blocks = shown(unspool, "alloc-blocks").holding("crumbs").weight
    assert blocks == pytest.approx(seen[0] / 256, rel=0.001)
    assert shown(unspool, "leaks-blocks").holding("pages").weight == pytest.approx(
        seen[1] / 65536, rel=0.01
    )


def test_the_peak_and_resident_memory(unspool, shapes):
    summary = unspool.record(*BOTH, "--", shapes, "peaks").stderr
    peak = shown(unspool, "peak")
    assert [peak.holding(name).weight for name in ("lasting", "passing")] == [20 * MIB, 80 * MIB]
    assert re.search(r"grew by up to 10\d MiB, and live blocks explain (9\d|100)%", summary)


@pytest.mark.parametrize("version", ["3.9", "debian", "3.14"])
def test_pythons_small_objects(unspool, version):
    script = """
import tracemalloc, sys
def keeps(): return [bytes(100) for _ in range(500_000)]
def drops(): return sum(len(bytes(200)) for _ in range(500_000))
if len(sys.argv) > 1: tracemalloc.start()
kept = keeps(); drops()
print(tracemalloc.get_traced_memory()[0], flush=True)
import os; os._exit(0)
"""
    expected = int(run(python(version), "-c", script, "traced").stdout)
    options = ("--alloc-interval", "16K", "--", python(version), "-c", script)
    profile = unspool.record(*BOTH, *options).profile
    assert profile.holding("drops").weight > 500_000 * 200
    leaks = shown(unspool, "leaks")
    assert leaks.holding("keeps").weight == pytest.approx(expected, rel=0.05)
    assert leaks.holding("drops").weight < MIB


@pytest.mark.parametrize(
    "script",
    [
        "env -i {}",
        "LD_PRELOAD=libjemalloc.so.2 exec {}",
        'LD_PRELOAD="libjemalloc.so.2 $LD_PRELOAD" {}; true',
        "setpriv --reuid=65534 {}",
    ],
)
def test_it_reaches_programs_behind_a_script(unspool, shapes, script):
    command = ("sh", "-c", script.format(f"{shapes} maps"))
    recording = unspool.record("-e", "alloc", "--", *command)
    assert recording.profile.holding("large").weight == 50 * MIB
    assert "From the preloaded sampler\n" in recording.stderr


def test_a_plugin_brings_the_cxx_library(unspool, build, folder):
    """Its operator new is out of the loader's global scope, and jemalloc's comes first."""
    (folder / "plugin.cc").write_text(
        'char* volatile p; extern "C" void plugin()'
        "{ p = new char[70]; delete[] p; p = new char[9]; }"
    )
    (folder / "host.c").write_text(
        "#include <dlfcn.h>\n"
        'int main(int n, char** v) { ((void (*)())dlsym(dlopen(v[1], RTLD_LAZY), "plugin"))(); }'
    )
    command = (build(folder / "host.c"), build(folder / "plugin.cc", "-shared", "-fPIC"))
    for env in {}, {"LD_PRELOAD": "libjemalloc.so.2"}:
        profile = unspool.record(*BOTH, *EVERY_BYTE, "--", *command, env=env).profile
        assert profile.holding("plugin").weight == 79
        assert shown(unspool, "leaks").holding("plugin").weight == 9


@pytest.mark.parametrize("flags", [(), ("-fsanitize=address",)])
def test_the_program_behaves_as_it_does_alone(unspool, build, flags):
    command = (build("heap_shapes.c", "-lm", *flags), "behaves")
    assert unspool.record("-e", "leaks", "--", *command).stdout == run(*command).stdout


def test_the_command_outlives_a_killed_profiler(unspool, shapes, folder):
    script = (
        f"touch ready; until [ -e go ]; do sleep 0.01; done; {shapes} rotates 2> said; touch done"
    )
    recorder = unspool.start_recording("-e", "leaks", "--", "sh", "-ec", script)
    wait_until((folder / "ready").exists, "the command")
    recorder.popen.send_signal(signal.SIGKILL)
    recorder.popen.wait()
    (folder / "go").touch()
    wait_until((folder / "done").exists, "the command's end")
    assert (folder / "said").read_text() == ""


def test_a_child_that_cannot_see_the_library_is_not_told_to_load_it(unspool):
    hidden = with_mounts('mount -t tmpfs none "$(dirname "$LD_PRELOAD")"')
    recording = unspool.record("-e", "alloc", "--", *hidden, "sh", "-c", 'echo "[$LD_PRELOAD]"')
    assert recording.stdout == "[]\n"
    assert "ld.so" not in recording.stderr


def test_a_setuid_program_gets_breakpoints(unspool, build, folder):
    app = folder / "setuid"
    shutil.copy(build("leaky_service.c"), app)
    app.chmod(0o4755)
    recording = unspool.record("-e", "leaks", "--", *as_nobody(), app, 1, 1000)
    assert recording.profile.holding("caches").weight > MIB
    assert "first allocations of setuid" in recording.stderr


def test_with_nowhere_to_put_the_library(unspool, shapes):
    wrapper = with_mounts(
        "mount -t tmpfs -o ro none /var/cache; mount -t tmpfs -o noexec none /run"
    )
    recording = unspool.record("-e", "alloc", "--", shapes, "maps", wrapper=wrapper)
    assert recording.profile.holding("large").weight == 50 * MIB
    assert "runs slowly, with breakpoints" in recording.stderr
