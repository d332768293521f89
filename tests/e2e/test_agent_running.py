"""The agent as a service: its folder, config file, metrics, kill switch and labels."""

import gzip
import os
import re
import shutil
import signal
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness import needs
from harness.cgroups import inside, own_cgroup
from harness.isolation import OWN_PID_NAMESPACE, with_mounts
from harness.processes import wait_until
from harness.receivers import CHAIN, Monitor, Samples, fetch
from harness.stacks import Profile
from harness.tables import json_rows

pytestmark = needs.bpf

FAST = ("-F", 499, "--interval", "100ms", "--dir", "kept")
TEAM = "process.environment_variable.TEAM"
CONTAINER = "0123456789abcdef" * 4


def open_files(process):
    names = []
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        if link.is_symlink():
            names.append(os.path.realpath(link))
    return "\n".join(names)


def test_defaults_are_the_machine_at_19_hz_into_a_folder(unspool, build, folder):
    (folder / "lib").mkdir()
    script = f"mount --bind lib /var/lib\n{build('chain.c')} 60000 &"
    unspool.run("agent", "-d", "1.5s", wrapper=[*OWN_PID_NAMESPACE, *with_mounts(script)])
    profiles = folder / "lib/unspool/profiles"
    assert 0 < Samples.in_folder(profiles).through(CHAIN).total <= 1.5 * 19 + 3
    assert profiles.stat().st_mode & 0o007 == 0


def test_the_folder_keeps_the_newest_and_what_is_not_ours(unspool, build, folder):
    (folder / "kept").mkdir()
    for name in ("mine.txt", "20200101T000000.000Z.pb.gz"):
        (folder / "kept" / name).write_text("old")
    agent = unspool.run("agent", *FAST, "--dir-size", "12K", "--", build("chain.c"), 700)
    assert len(list(folder.glob("kept/*.pb.gz"))) <= 3
    assert (folder / "kept/mine.txt").exists()
    delivered = int(re.search(r"dir: delivered (\d+)", agent.stderr)[1])
    assert 0 < Samples.in_folder("kept").total < delivered


def test_a_folder_is_read_by_time(unspool, build, folder):
    def run_as(name):
        unspool.run("agent", *FAST, "--", shutil.copy(build("chain.c"), folder / name), 250)

    def report(*arguments):
        unspool.run("report", *arguments, "-o", "out.folded", env={"TZ": "XXX-2"})
        profile = Profile.read(folder / "out.folded")
        return {stack.process for stack in profile.stacks}, profile.weight

    run_as("early")
    early = Samples.in_folder("kept").total
    second = int(time.time()) + 1
    wait_until(lambda: time.time() > second, "the next second")
    run_as("late")
    late = Samples.in_folder("kept").total - early
    moment = f"{datetime.fromtimestamp(second, UTC):%FT%T}Z"
    local = f"{datetime.fromtimestamp(second + 7200, UTC):%F %T}"

    assert report("kept") == report("kept", "--since", "10m") == ({"early", "late"}, early + late)
    assert report("kept", "--since", moment) == report("kept", "--since", local) == ({"late"}, late)
    assert report("kept", "--until", moment) == ({"early"}, early)
    objects = json_rows(
        unspool, "diff", f"kept@10m..{moment}", f"kept@{moment}..", "--by", "object"
    )
    sides = {row["name"]: (row["before"] > 0, row["after"] > 0, row["per"]) for row in objects}
    assert (sides["early"], sides["late"]) == ((True, False, "second"), (False, True, "second"))
    assert "no .pb.gz files of that time" in unspool.refuses("report", "kept", "--until", "1h")
    assert "is not a time" in unspool.refuses("report", "kept", "--since", "noon")


@needs.uprobes
def test_each_profile_has_the_memory_that_is_live(unspool, build, folder):
    def live():
        if len(list(folder.glob("kept/*.pb.gz"))) < 3:
            return None
        table = json_rows(unspool, "report", "kept")
        return {row["name"]: row["total"] for row in table if row["name"] in ("keeps", "borrows")}

    agent = unspool.start("agent", *FAST, "-e", "leaks", "--", build("holds_memory.c"))
    wait_until(lambda: live() == {"keeps": 3 << 20, "borrows": 5 << 20}, "both blocks")
    (folder / "free").touch()
    wait_until(lambda: live() == {"keeps": 3 << 20}, "one block")
    agent.signal(signal.SIGINT)
    agent.wait(128 + signal.SIGINT)
    assert live() == {"keeps": 3 << 20}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_config_file(unspool, build, folder, encoding):
    lines = ["# The usual.", "", "dir = elsewhere", "frequency=499  # Hz", "label = a=1"]
    lines += ['label = "b=x # y"', "  no-symbols = false", "exclude-self = true"]
    (folder / "agent.conf").write_text("\r\n".join(lines), encoding=encoding)
    flags = ("--dir", "kept", "--config", "agent.conf", "--label", "c=3")
    unspool.run("agent", *flags, "--", build("chain.c"), 200)
    hot = Samples.in_folder("kept").through(CHAIN)
    assert hot.total >= 70
    assert [hot.values_of(key) for key in "abc"] == [{"1"}, {"x # y"}, {"3"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nintervall = 1s", "line 2: there is no key 'intervall'"),
        ("interval: 1s", "line 1: expected KEY = VALUE"),
        ("interval = soon", "line 1: interval: "),
        ("dir = a\ndir = b", "line 2: dir: it is given twice"),
        ("no-symbols = maybe", "neither true nor false"),
        ("dir = 'a", "must end with it"),
        ("dir =", "has no value"),
        ("dir = a".encode("utf-16-le").decode(), "UTF-16"),
    ],
)
def test_config_mistakes(unspool, folder, text, message):
    (folder / "agent.conf").write_text(text)
    assert message in unspool.refuses("agent", "--config", "agent.conf", "--", "true")


def test_kill_switch_and_metrics(unspool, build, spawn, folder):
    busy = spawn(build("chain.c"), 120_000)
    agent = unspool.start("agent", *FAST, "-p", busy.pid, "--listen", 0, "--kill-switch", "stop")
    monitor = Monitor(agent)
    monitor.wait_for("delivered_samples_total", 20)
    assert fetch(monitor.url + "/healthz") == (200, b"ok\ndir: ok\n")
    assert "perf_event" in open_files(agent)

    (folder / "stop").touch()
    monitor.wait_for("paused")
    held = open_files(agent)
    assert not re.search("bpf.link|perf_event|chain", held)
    # The one that looks up kernel names stays, but is attached to nothing.
    assert max(held.count("bpf-prog"), held.count("bpf-map")) <= 1
    assert fetch(monitor.url + "/healthz")[1].startswith(b"paused")
    wait_until(lambda: monitor.value("queued_samples") == 0, "the folder")
    families = {family.name: family for family in text_string_to_metric_families(monitor.text())}
    counts = {s.labels["result"]: s.value for s in families["unspool_samples"].samples}
    before = Samples.in_folder("kept").total
    assert sum(counts.values()) - counts["lost"] == before
    assert monitor.value("delivered_samples_total", sink="dir") == before

    (folder / "stop").unlink()
    monitor.wait_for("delivered_samples_total", before + 20)


def test_sigterm_flushes_the_interval_under_way(unspool, build, spawn):
    busy = spawn(build("chain.c"), 120_000)
    agent = unspool.start("agent", "-F", 499, "--interval", "1h", "--dir", "kept", "-p", busy.pid)
    agent.wait_until_recording()
    busy.wait_for_cpu_time(0.2)
    agent.signal(signal.SIGTERM)
    agent.wait()
    assert Samples.in_folder("kept").through(CHAIN).total >= 70


@needs.cgroup2
def test_labels_of_processes_that_have_gone(unspool, build, spawn):
    app = build("chain.c")
    with own_cgroup() as (top, name):
        flags = ("-F", 999, "--dir", "kept", "--cgroup", top, "--label-env", "TEAM")
        agent = unspool.start("agent", *flags).wait_until_recording()
        env = {"TEAM": "a=b", "NOT_TEAM": "private", "PATH": os.environ["PATH"]}
        spawn(*inside(top / "shop@2.service"), app, 50, env=env).wait()
        spawn(*inside(top / f"docker-{CONTAINER}.scope"), app, 50).wait()
        agent.signal(signal.SIGTERM)
        agent.wait()
    hot = Samples.in_folder("kept").through(CHAIN)
    common = {"host.name": os.uname().nodename, "os.version": os.uname().release}
    common |= {"process": "chain", "thread": "chain", "process.executable.path": str(app)}
    common["process.executable.name"] = "chain"
    service, container = (
        {s["labels"]["service.name"]: s["labels"] for s in hot}[n] for n in ("shop", "chain")
    )
    assert service == common | {
        "process.linux.cgroup": f"{name}/shop@2.service",
        "systemd.unit": "shop@2.service",
        "service.name": "shop",
        TEAM: "a=b",
    }
    assert container.items() >= (common | {"container.id": CONTAINER}).items()
    assert TEAM not in container


@pytest.mark.parametrize("linking", [(), ("-static",)])
def test_variables_are_read_once_exec_has_set_them(unspool, build, linking):
    # exec maps the program first, and takes long to go through so many arguments after that.
    script = f"for n in $(seq 40); do TEAM=$n {build('chain.c', *linking)} 20 $(seq 50000); done"
    unspool.run("agent", *FAST, "--label-env", "TEAM", "--", "sh", "-c", script)
    teams = Samples.in_folder("kept").through(CHAIN).values_of(TEAM)
    assert teams == {str(n) for n in range(1, 41)}


def test_variables_outlast_a_title_written_over_them(unspool, build):
    command = ("env", "TEAM=shop", build("retitled.c"))
    unspool.run("agent", *FAST, "--label-env", "TEAM", "--", *command)
    assert Samples.in_folder("kept").through("...; main; serve").values_of(TEAM) == {"shop"}


def test_rules_leave_no_trace_of_what_they_exclude(unspool, build, folder):
    names = ("shop-web", "shop-vault", "other")
    for name in names:
        shutil.copy(build("chain.c", f"-Dleaf=leaf_of_{name[-5:].strip('p-')}"), folder / name)
    rules = ("--include", "process.executable.path=*/shop-*", "--exclude", "thread.name=*vault")
    script = "; ".join(f"./{name} 50" for name in names)
    unspool.run("agent", *FAST, *rules, "--symbol-store", "store", "--", "sh", "-c", script)
    samples = Samples.in_folder("kept")
    assert samples.values_of("process") == {"shop-web"}
    assert samples.through("...; middle; leaf_of_web").total >= 15
    everything = b"".join(gzip.decompress(path.read_bytes()) for path in folder.glob("kept/*"))
    everything += b"".join(path.read_bytes() for path in folder.glob("store/buildid/*/executable"))
    assert b"leaf_of_vault" not in everything
    assert b"leaf_of_other" not in everything


def test_memory_is_short_but_names_are_not(unspool, build):
    unspool.run("agent", *FAST, "--memory", "16M", "--", build("chain.c", "-g"), 300)
    assert Samples.in_folder("kept").through(CHAIN).total >= 100


HOT_PLUG = """
cpu=/sys/devices/system/cpu/cpu1/online
trap 'echo 1 > $cpu' EXIT
said() { until grep -q "$1" log; do kill -0 $agent; sleep 0.2; done; }
sample_on_cpu_1() { cp app $1; taskset -c 1 ./$1 700; }
echo 0 > $cpu
: > log
$U agent -F 49 --interval 1h --no-symbols --dir kept 2>> log &
agent=$!
said Recording
echo 1 > $cpu
said "CPU 1 came online"
sample_on_cpu_1 plugged
kill -STOP $agent; echo 0 > $cpu; echo 1 > $cpu; kill -CONT $agent
sleep 2
sample_on_cpu_1 replugged
kill $agent
wait $agent
"""


@pytest.mark.guest(HOT_PLUG, programs={"app": "chain.c"}, kernels=["6.1"])
def test_cpus_come_and_go(guest):
    samples = Samples.in_folder(guest.folder / "kept")
    for name in ("plugged", "replugged"):
        assert Samples(s for s in samples if s["labels"].get("process") == name).total >= 15
