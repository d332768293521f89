"""The agent keeps its budget under floods, and what it records is still whole and named."""

import os
import re
import shutil
import signal
from pathlib import Path

from harness import needs
from harness.processes import run, wait_until
from harness.receivers import Monitor
from harness.tables import json_rows

pytestmark = needs.bpf

MIB = 1 << 20


def flood(unspool, budget, flags, script):
    """Runs the script under an agent that only its budget can make take a profile, and checks the
    peak of its memory. Returns the totals by name, and what the agent said."""
    flags = ("--memory", f"{budget}M", "--interval", "1h", "--dir", "kept", "--listen", 0, *flags)
    script += "\ntouch done; exec sleep 600"
    agent = unspool.start("agent", *flags, "--", "sh", "-ec", script)
    monitor = Monitor(agent)
    status = Path(f"/proc/{agent.pid}/status")
    anonymous = []

    def measure():
        anonymous.extend(map(int, re.findall(r"RssAnon:\s*(\d+)", status.read_text())))

    wait_until(lambda: measure() or Path("done").exists(), "the end of the flood")
    in_kernel = monitor.value("memory_bytes", kind="bpf")
    agent.signal(signal.SIGTERM)
    wait_until(lambda: measure() or not agent.running, "the last profile")
    agent.wait(None)
    assert 1024 * max(anonymous) + in_kernel <= budget * MIB
    assert "over its budget" not in agent.stderr
    totals = {row["name"]: row["total"] for row in json_rows(unspool, "report", "kept")}
    return totals, agent.stderr


def test_ever_new_stacks_are_taken_early(unspool, build, folder):
    totals, said = flood(unspool, 32, ("-F", 1999), f"{build('maze.c')} 2000 1500")
    assert totals["main"] >= 0.9 * 2 * 1999
    assert len(list(folder.glob("kept/*.pb.gz"))) > 1
    assert "shorter than --interval" in said


def test_ever_new_waits(unspool, build):
    totals, _ = flood(unspool, 64, ("-e", "off-cpu"), f"{build('maze.c')} 500 1000 200")
    assert totals["main"] >= 0.9 * totals["centre"]


def test_ever_new_binaries(unspool, build, folder):
    compiler = run("g++", "-print-prog-name=cc1plus").stdout.strip()
    (folder / "source.cc").write_text("".join(f"int f{n}();\n" for n in range(20_000)))
    lines = []
    for number in range(12):
        small = Path(shutil.copy(build("maze.c"), folder / f"small-{number}"))
        small.write_bytes(small.read_bytes().replace(b"centre\0", b"own_%02d\0" % number))
        lines.append(f"{small} 30 20; cp {compiler} large")
        lines.append(f"./large -quiet -fsyntax-only source.cc -o {os.devnull}; rm large")
    totals, _ = flood(unspool, 40, ("-F", 999), "\n".join(lines))
    assert all(f"own_{number:02}" in totals for number in range(12))
    assert totals["toplev::main"] > 0
