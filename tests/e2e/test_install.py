"""What `cmake --install` gives: the binary, its manual, and the library with its examples."""

import gzip
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import ROOT, isolation, needs, shop
from harness.processes import run
from harness.receivers import Receiver
from harness.stacks import Profile

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def prefix(session_folder):
    run("cmake", "--install", ROOT / "build/release", "--prefix", session_folder / "prefix")
    return session_folder / "prefix"


@pytest.fixture(scope="module")
def examples(session_folder, prefix):
    """Built with GCC, though the library was built with Clang."""
    built = session_folder / "examples"
    settings = (f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-O1 -Wall -Wextra -Werror")
    run("cmake", "-S", ROOT / "examples", "-B", built, "-G", "Ninja", *settings)
    run("cmake", "--build", built, timeout=300)
    return built


def test_the_binary_needs_only_glibc(prefix):
    needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", prefix / "bin/unspool").stdout)
    assert "libc.so.6" in needed
    assert [name for name in needed if not re.match(r"libc\.|libm\.|ld-linux", name)] == []


def test_the_library_exports_only_its_own_symbols(prefix):
    listing = run("nm", "-g", "--defined-only", "-P", prefix / "lib/libunspool.a").stdout
    names = re.findall(r"^(\S+) [^u] ", listing, re.MULTILINE)
    assert names
    assert [name for name in names if "7unspool" not in name] == []


@needs.bpf
@pytest.mark.parametrize("wrapper", [[], isolation.as_nobody()], ids=["root", "nobody"])
def test_a_program_profiles_itself(examples, spawn, wrapper):
    process = spawn(*wrapper, examples / "profile_self", "self.folded").wait()
    assert process.stderr == ""
    Profile.read("self.folded").check("_start; ...; main; find_median")


@needs.bpf
def test_a_custom_agent(examples, spawn, build, unspool):
    script = f"{build('chain.c')} 1200; exit 3"
    output = spawn(examples / "custom_agent", "sh", "-c", script).wait(3).stdout
    assert re.findall(r"ran (.*)", output) == ["sh", "chain"]
    parts = sorted(Path().glob("part-*.pb.gz"))
    assert len(parts) >= 2
    assert b"ours" in gzip.decompress(parts[0].read_bytes())
    unspool.run("report", *parts, "-o", "all.folded")
    profile = Profile.read("all.folded").of_process("chain")
    profile.check("_start; ...; main; outer; middle; leaf", at_least=80)
    assert f"chain: {profile.weight} samples" in output


def test_failures_reach_the_caller(examples, spawn):
    assert "no target" in spawn(examples / "custom_agent").wait(1).stderr
    assert "not an ELF" in spawn(examples / "name_address", "/etc/passwd").wait(1).stderr


@needs.bpf
def test_a_program_traces_calls(examples, spawn):
    output = spawn(examples / "trace_calls", "cat", "/no/such file").wait(1).stdout
    assert re.search(r'^cat: "/no/such file": No such file or directory, in \w*open', output, re.M)


@needs.bpf
def test_a_program_pushes_profiles(examples, spawn, build):
    collector = Receiver(spawn, "otlp-http")
    pushed = spawn(examples / "push_profiles", collector.url, "shop", build("chain.c"), 1200).wait()
    samples = collector.samples()
    assert samples.values_of("service.name") == {"shop"}
    assert samples.through("...; main; outer; middle; leaf").total > 0.8 * samples.total
    assert int(re.search(r"delivered (\d+) samples", pushed.stderr)[1]) >= 80


def compile_with_pkg_config(prefix, source, program):
    env = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", "unspool", env=env).stdout.split()
    run("g++", "-std=c++20", source, *flags, "-o", program, timeout=300)


def test_pkg_config(prefix, build, folder):
    compile_with_pkg_config(prefix, ROOT / "examples/name_address.cc", "name")
    app = build("chain.c", "-g")
    address = re.search(r"(\w+) T middle", run("nm", app).stdout)[1]
    place = run("addr2line", "-e", app, address).stdout.strip()
    assert run(folder / "name", app, address).stdout == f"middle {place}\n"


def test_a_profile_in_memory_is_what_its_file_would_be(prefix, folder, unspool):
    Path("encode.cc").write_text("""#include <iostream>
        #include <unspool/files.h>
        int main(int, char** argv) {
          std::cout << unspool::encode_profile(unspool::read_profile(argv[1]), argv[2], "alloc");
        }""")
    compile_with_pkg_config(prefix, "encode.cc", "encode")
    for ending in (".folded", ".d3.json"):
        unspool.run("report", shop.write(), "--show", "alloc", "-o", f"out{ending}")
        assert (
            run(folder / "encode", "shop.pb.gz", ending).stdout == Path(f"out{ending}").read_text()
        )


@needs.bpf
def test_what_a_worker_throws_reaches_the_caller(prefix, folder, spawn):
    """The collection thread, the writing thread and a sink's thread each call the program."""
    Path("throws.cc").write_text("""#include <iostream>
        #include <unspool/unspool.h>
        using namespace unspool;
        int main() {
          Settings settings;
          settings.options.target.launch.command = {"sh", "-c", "timeout 1 yes > /dev/null"};
          settings.options.observers.on_sample = [](auto&) { throw "collecting"; };
          Profiler profiler(settings);
          profiler.start();
          profiler.wait();
          try { profiler.stop(); } catch (const char* what) { std::cout << what << ' '; }

          TraceSettings tracing;
          tracing.options.target.launch.command = {"sleep", "1"};
          tracing.probes = {"syscall:openat"};
          tracing.on_event = [](auto&) { throw "tracing"; };
          Tracer tracer(tracing);
          tracer.start();
          tracer.wait();
          try { tracer.finish(); } catch (const char* what) { std::cout << what << ' '; }

          PushSettings sinks;
          sinks.folder = "pushed";
          sinks.messages.most_detailed = Severity::verbose;
          sinks.messages.receive = [](Severity severity, auto) {
            if (severity == Severity::verbose) throw "sending";
          };
          Pusher pusher(sinks);
          pusher.push(read_profile("shop.pb.gz"));
          try { pusher.flush(); } catch (const char* what) { std::cout << what; }
        }""")
    shop.write()
    compile_with_pkg_config(prefix, "throws.cc", "throws")
    assert spawn(folder / "throws").wait().stdout == "collecting tracing sending"


def test_pprof_shows_and_keeps_contexts_and_causes(prefix, folder):
    Path("causes.cc").write_text("""#include <iostream>
        #include <unspool/files.h>
        using namespace unspool::profile;
        int main(int argc, char** argv) {
          if (argc > 1) {
            const Profile read = unspool::read_profile(argv[1]);
            for (const Sample& sample : read.samples) {
              if (sample.cause == kNoCause) continue;
              const auto name_of = [&](LocationId at) {
                return read.functions[read.locations[at].lines[0].function].name;
              };
              const auto stack = read.stacks[sample.stack];
              const std::string tenant = read.contexts.at(sample.context)[0].second;
              std::cout << name_of(stack.back()) << ' ' << tenant << ' ' << name_of(stack.front())
                        << ' ' << read.threads[sample.cause].tid;
            }
            return 0;
          }
          Profile made{.events = {{"off-cpu", Unit::nanoseconds}},
                       .functions = {{"wait"}, {"commit"}, {"[woken by writer]"}},
                       .locations = {{.lines = {{0}}}, {.lines = {{1}}},
                                     {.kind = FrameKind::marker, .lines = {{2}}}},
                       .threads = {{1, 1, "shop", "web"}, {2, 3, "db", "writer"}},
                       .contexts = {{{"tenant", "acme"}}}};
          const StackId wait = made.stacks.intern(std::vector<LocationId>{0});
          const StackId woken = made.stacks.intern(std::vector<LocationId>{1, 2, 0});
          made.samples = {{.value = 70, .stack = woken, .context = 0, .cause = 1},
                          {.value = 30, .stack = wait}};
          unspool::write_profile(made, "made.pb.gz");
        }""")
    compile_with_pkg_config(prefix, "causes.cc", "causes")
    run(folder / "causes")
    pprof = ("go", "tool", "pprof", "-symbolize=none")
    traces = run(*pprof, "-traces", "-tagfocus=tenant=acme", "made.pb.gz", timeout=600).stdout
    assert re.search(r"70ns +commit\s+\[woken by writer\]\s+wait", traces)
    assert "30ns" not in traces
    run(*pprof, "-proto", "-output=rewritten.pb.gz", "made.pb.gz")
    assert run(folder / "causes", "rewritten.pb.gz").stdout == "wait acme commit 3"


@needs.bpf
def test_erased_samples_leave_nothing_behind(prefix, folder, build):
    Path("erase.cc").write_text("""#include <iostream>
        #include <unspool/unspool.h>
        int main(int argc, char** argv) {
          unspool::Settings settings;
          settings.options.target.launch.command = {argv + 1, argv + argc};
          unspool::Profiler profiler(settings);
          profiler.start();
          profiler.wait();
          profiler.stop();
          const auto kept = profiler.take_edited([](unspool::profile::Profile& all) {
            std::erase_if(all.samples,
                          [&](auto& sample) { return all.threads[sample.thread].name != "kept"; });
          });
          unspool::write_profile(kept, "kept.folded");
          std::cout << profiler.command_pid() << '\\n';
          for (auto& object : kept.objects) std::cout << object.path << '\\n';
        }""")
    compile_with_pkg_config(prefix, "erase.cc", "erase")
    for name in ("kept", "erased"):
        shutil.copy(build("chain.c"), name)
    script = "echo $$; ./erased 100; ./kept 100"
    pid, reported_pid, *objects = run(folder / "erase", "sh", "-c", script).stdout.split()
    assert reported_pid == pid
    assert [path for path in objects if path.startswith(str(folder))] == [str(folder / "kept")]
    profile = Profile.read("kept.folded")
    assert profile.of_process("kept").weight == profile.weight
    profile.check("_start; ...; main; outer; middle; leaf", at_least=70)


def test_man_page(prefix):
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/unspool.1")
    assert page.stderr == ""
    assert re.search(r"-F, --frequency HZ\s+Samples a second", page.stdout)


def test_completions(prefix):
    def bash(line):
        script = f"""source {prefix}/share/bash-completion/completions/unspool
            COMP_WORDS=({line}); COMP_CWORD={len(line.split()) - 1}
            _unspool; echo ${{COMPREPLY[@]}}"""
        return run("bash", "-c", script).stdout.split()

    def fish(line):
        script = (
            f"source {prefix}/share/fish/vendor_completions.d/unspool.fish; complete -C'{line}'"
        )
        return re.findall(r"^\S+", run("fish", "-N", "-c", script).stdout, re.MULTILINE)

    for complete in (bash, fish):
        assert complete("unspool rec") == ["record"]
        assert complete("unspool record --freq") == ["--frequency"]
        assert complete("unspool record -e off") == ["off-cpu"]

    # zsh completes only at a terminal.
    session = f"""zmodload zsh/zpty; zpty shell zsh -f
        zpty -w shell 'fpath+={prefix}/share/zsh/vendor-completions'
        zpty -w shell 'autoload compinit; compinit -uD'
        zpty -n -w shell $'unspool rec\\t--freq\\t9 -e off\\t'
        zpty -r shell seen '*off-cpu*'; print -r -- $seen"""
    typed = run("zsh", "-fc", session, env=os.environ | {"TERM": "dumb"}).stdout
    assert re.search(r"record.*frequency.*off-cpu", typed, re.DOTALL)
