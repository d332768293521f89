"""How a recording starts and ends, and what the command sees of it."""

import os
import re
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from harness import ROOT, isolation, needs
from harness.isolation import NOBODY
from harness.processes import run, wait_until

pytestmark = needs.bpf

CHAIN = "_start; ...; main; outer; middle; leaf"
FOREVER = 600_000
SUDO = {"SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY), "SUDO_USER": "nobody"}


@pytest.mark.parametrize(("ending", "status"), [("exit 7", 7), ("kill -SEGV $$", 128 + 11)])
def test_the_commands_status_is_ours(unspool, build, ending, status):
    script = f"ulimit -c 0; {build('chain.c')} 100; {ending}"
    unspool.record("--", "sh", "-c", script, status=status).check(CHAIN, at_least=70)


def test_the_commands_streams_pass_through(unspool, folder):
    (folder / "input").write_text("in\n")
    with open("input") as stdin:
        recording = unspool.record("--", "sh", "-c", "cat; echo out; echo err >&2", stdin=stdin)
    assert recording.stdout == "in\nout\n"
    assert "err\n" in recording.stderr


@pytest.mark.parametrize(
    "command",
    [
        ["ls", "/proc/self/fd"],
        ["grep", "-E", "^Sig(Blk|Ign)|^Cpus_allowed:|^Umask", "/proc/self/status"],
        ["cat", "/proc/self/limits"],
        ["nice"],
        ["env"],
    ],
    ids=["descriptors", "signals", "limits", "priority", "environment"],
)
def test_the_command_inherits_nothing_of_ours(unspool, command):
    limited = ["prlimit", "--nofile=1000:", "--memlock=65536:"]
    expected = run(*limited, *command, env=unspool.env).stdout
    assert unspool.record("--", *command, wrapper=limited).stdout == expected


def test_a_command_that_does_not_exist(unspool):
    assert "no-such-command" in unspool.refuses("record", "--", "no-such-command")
    assert os.listdir() == []


@pytest.mark.parametrize(
    "options", [["-o", "missing/x.folded"], ["--stats", "missing/x.json"], ["-o", "x.unknown"]]
)
def test_a_bad_output_runs_nothing(unspool, options):
    assert options[1].split("/")[0] in unspool.refuses("record", *options, "--", "touch", "ran")
    assert os.listdir() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=str)
def test_a_signal_ends_the_recording_and_spares_the_target(unspool, build, spawn, number):
    app = spawn(build("chain.c"), FOREVER)
    process = unspool.start_recording("-p", app.pid).wait_until_recording()
    app.wait_for_cpu_time(0.2)
    process.signal(number)
    unspool.finish_recording(process, status=None).check(CHAIN, at_least=100)
    assert app.running


def test_under_nohup_a_hang_up_does_not_end_the_recording(unspool, build, spawn):
    app = spawn(build("chain.c"), FOREVER)
    process = unspool.start_recording("-p", app.pid, wrapper=["nohup"]).wait_until_recording()
    process.signal(signal.SIGHUP)
    app.wait_for_cpu_time(0.2)
    assert process.running
    process.signal(signal.SIGTERM)
    unspool.finish_recording(process, status=None).check(CHAIN, at_least=100)


@pytest.mark.parametrize("to_group", [True, False], ids=["ctrl-c", "sigterm"])
def test_a_signal_ends_the_command_and_keeps_the_profile(unspool, build, to_group):
    script = f"{build('chain.c')} 100; echo $$ runs; exec {build('chain.c')} {FOREVER}"
    process = unspool.start_recording("--", "sh", "-c", script).wait_for_output(" runs\n")
    if to_group:
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.signal(signal.SIGTERM)
    wait_until(lambda: not process.running, "the end")
    assert not os.path.exists(f"/proc/{process.stdout.split()[0]}")
    number = signal.SIGINT if to_group else signal.SIGTERM
    unspool.finish_recording(process, status=128 + number).check(CHAIN, at_least=70)


def test_duration_ends_the_recording_of_a_command(unspool, build):
    recording = unspool.record("-d", "400ms", "--", build("chain.c"), FOREVER, status=None)
    recording.check(CHAIN)
    assert recording.profile.weight < 800


def test_killed_outright_it_leaves_no_partial_file(unspool, build, spawn, folder):
    (folder / "out.folded").write_text("earlier 1\n")
    app = spawn(build("chain.c"), FOREVER)
    unspool.start_recording("-p", app.pid).wait_until_recording().kill()
    assert (folder / "out.folded").read_text() == "earlier 1\n"
    assert not (folder / "stats.json").exists()
    assert app.running


def test_a_closed_stderr_costs_no_profile(unspool, build):
    process = unspool.start_recording("--", build("chain.c"), 100, stderr=subprocess.PIPE)
    process.popen.stderr.close()
    unspool.finish_recording(process, status=None).check(CHAIN, at_least=70)


def test_under_sudo_the_command_and_the_files_are_the_users(unspool, build, folder):
    script = f"id -u; id -G; grep CapEff /proc/self/status; {build('chain.c')} 100"
    recording = unspool.record("--", "sh", "-c", script, env=SUDO)
    recording.check(CHAIN, at_least=70)
    assert recording.stdout.split() == [str(NOBODY), str(NOBODY), "CapEff:", "0" * 16]
    assert {(f.stat().st_uid, f.stat().st_gid) for f in folder.iterdir()} == {(NOBODY, NOBODY)}


@pytest.mark.parametrize("backend", ["bpf", "perf"])
def test_samples_that_a_full_ring_drops_are_counted(unspool, build, backend):
    # The command stops the profiler while it works, so nothing drains the ring.
    script = f"kill -STOP $PPID; {build('chain.c')} 1000; kill -CONT $PPID; {build('chain.c')} 50"
    recording = unspool.record("--backend", backend, "--buffer", "64K", "--", "sh", "-c", script)
    recording.check_counts()
    assert recording.stats["lost"] > 300
    assert 0.85 * 1050 < recording.stats["taken"] < 1.5 * 1050
    assert re.search(r"lost.*--buffer", recording.stderr, re.DOTALL | re.IGNORECASE)


def test_default_files_and_summary(unspool, build, folder):
    process = unspool.run("record", "--", build("chain.c"), 200)
    assert sorted(os.listdir()) == ["profile.html", "profile.pb.gz"]
    assert process.stdout == ""
    assert re.search(r"\d%.*\bleaf\b", process.stderr)
    assert re.search(r"samples.*\d% of user stacks complete", process.stderr)


def test_the_summary_gives_each_truncation_a_remedy(unspool, build):
    recording = unspool.record("--", build("recursion.c"), 3000, 16, 300)
    assert recording.stats["truncated"]
    assert re.search(r"too deep.*recursion", recording.stderr)


@pytest.mark.slow
def test_every_file_holds_the_same_samples(unspool, build):
    outputs = ("-o", "out.pb.gz", "-o", "out.svg")
    recording = unspool.record(*outputs, "--", build("chain.c", "-g"), 200)
    top = run(
        "go", "tool", "pprof", "-sample_index=samples", "-top", "out.pb.gz", timeout=600
    ).stdout
    rows = {row[5]: int(row[3]) for row in map(str.split, top.splitlines()) if row[0].isdigit()}
    for name in ("main", "outer", "middle", "leaf"):
        assert rows[name] == recording.profile.holding(name).weight > 150
    assert "middle" in "".join(ElementTree.parse("out.svg").getroot().itertext())


def test_every_truncation_reason_is_documented():
    reasons = re.findall(r'X\(\w+, "([^"]+)"', (ROOT / "src/unwind/ending.h").read_text())
    page = (ROOT / "docs/truncation.md").read_text().partition("Three other counts")[0]
    assert len(reasons) > 5
    assert re.findall(r"^\| `([^`]+)` \|", page, re.MULTILINE) == reasons


@needs.bpf
def test_doctor_agrees_with_what_works(unspool):
    assert re.search(r"ok +bpf back end", unspool.run("doctor").stdout)
    as_nobody = unspool.run("doctor", wrapper=isolation.as_nobody(), status=None).stdout
    assert re.search(r"missing +bpf back end.*\n.*CAP_BPF", as_nobody)
