"""What `unspool agent` costs, and whether that levels off. Run it through bench/run."""

import argparse
import contextlib
import os
import re
import subprocess
import tempfile
import threading
import time
import urllib.request
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from measure import Command, markdown_table, spawned

ROOT = Path(__file__).resolve().parents[1]
UNSPOOL = os.environ.get("UNSPOOL") or ROOT / "build/release/unspool"
MEGABYTE = 1e6


class Discard(BaseHTTPRequestHandler):
    status = 200

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(self.status)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


class Unavailable(Discard):
    status = 503


@dataclass
class Reading:
    time: float
    cpu: float  # Seconds of the agent's own threads.
    anonymous: int
    bpf: int
    maps: int
    descriptors: int
    deleted: int  # Open files that no longer have a name.
    samples: int


def total(pattern: str, text: str) -> float:
    return sum(map(float, re.findall(f"^{pattern}\\s+([\\d.e+-]+)", text, re.M)))


class Agent:
    """Profiles the namespace, and pushes by OTLP to a server that keeps nothing."""

    def __init__(self, stack: contextlib.ExitStack, *flags: str, sink_answers: bool = True) -> None:
        server = HTTPServer(("127.0.0.1", 0), Discard if sink_answers else Unavailable)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sink = f"http://127.0.0.1:{server.server_port}"
        command = [UNSPOOL, "agent", "--otlp", sink, "--listen", "0", *flags]
        env = os.environ | {"DEBUGINFOD_URLS": "", "no_proxy": "*"}
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env)
        stack.callback(self.stop)
        assert self.process.stderr
        self._metrics = self.process.stderr.readline().split()[-1]
        if "Recording" not in (line := self.process.stderr.readline()):
            raise SystemExit(f"the agent did not start: {line}")

    def stop(self) -> None:
        self.process.terminate()
        print(self.process.communicate()[1], end="")

    def metric(self, pattern: str) -> float:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return total(pattern, direct.open(self._metrics).read().decode())

    def read(self) -> Reading:
        proc = Path(f"/proc/{self.process.pid}")
        links = []
        for link in (proc / "fd").iterdir():
            with contextlib.suppress(OSError):
                links.append(os.readlink(link))
        return Reading(
            time=time.monotonic(),
            cpu=self.metric("process_cpu_seconds_total"),
            anonymous=1024 * int(total("RssAnon:", (proc / "status").read_text())),
            bpf=int(self.metric('unspool_memory_bytes{kind="bpf"}')),
            maps=sum("bpf-map" in link for link in links),
            descriptors=len(links),
            deleted=sum(link.endswith("(deleted)") and "/memfd:" not in link for link in links),
            samples=int(self.metric("unspool_samples_total{.*}")),
        )


def running(command: Command) -> contextlib.AbstractContextManager[object]:
    return spawned(command, stdout=subprocess.DEVNULL)


def overhead(stack: contextlib.ExitStack, options: argparse.Namespace) -> None:
    """Keeps every core busy with real programs: by turns, an interpreter and repeated compiles."""
    python = "import json, re\nwhile True: re.findall(r'\\d+', json.dumps(list(range(999))))"
    source = ROOT / "bench/programs/compile_me.cc"
    loads: list[Command] = [
        ["/usr/bin/python3", "-c", python],
        ["sh", "-c", f"while g++ -std=c++20 -O2 -S -o - '{source}'; do :; done"],
    ]
    for index in range(len(os.sched_getaffinity(0))):
        stack.enter_context(running(loads[index % len(loads)]))
    agent = Agent(stack, *options.flags)
    # The first interval reads the kernel's symbols and each program's.
    time.sleep(12)
    readings = [agent.read()]
    for _ in range(options.seconds // 10):
        time.sleep(10)
        readings.append(agent.read())
    first, last = readings[0], readings[-1]
    most = max(readings, key=lambda reading: reading.anonymous + reading.bpf)
    rows = [
        ["Measure", "Value"],
        ["Samples a second", f"{(last.samples - first.samples) / (last.time - first.time):.1f}"],
        ["CPU in the first 12 s", f"{1000 * first.cpu:.0f} ms"],
        ["CPU after that", f"{(last.cpu - first.cpu) / (last.time - first.time):.3%} of a core"],
        ["Anonymous memory", f"{most.anonymous / MEGABYTE:.1f} MB"],
        ["BPF maps and rings", f"{most.bpf / MEGABYTE:.1f} MB"],
    ]
    print(markdown_table(rows))


def soak(stack: contextlib.ExitStack, options: argparse.Namespace) -> None:
    """Fails unless the last third costs little more than the one before, and nothing is kept."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    marker = b"\xfe\xed" * 10
    source = ROOT / "bench/programs/churn.c"
    flags = ["-O2", "-g", f"-Wl,--build-id=0x{marker.hex()}"]
    subprocess.run(["gcc", *flags, source, "-o", folder / "churn"], check=True)
    template = (folder / "churn").read_bytes()
    for _ in range(options.processes):
        stack.enter_context(running([folder / "churn"]))
    # A high rate and short intervals, so that nearly every program is sampled and named.
    agent = Agent(stack, "-F", "199", "--interval", "1s", *options.flags)

    readings = {}
    for number in range(1, options.binaries + 1):
        program = folder / f"program-{number}"
        image = template.replace(marker, os.urandom(len(marker)))
        program.write_bytes(image.replace(b"burn_00000000", b"burn_%08d" % number))
        program.chmod(0o755)
        subprocess.run([program, str(options.milliseconds)], check=True)
        program.unlink()
        if number % (options.binaries // 12) == 0 or number == options.binaries:
            readings[f"{number:,}"] = agent.read()
    during = list(readings.values())
    deadline = time.monotonic() + 90
    while (rest := agent.read()).deleted > 0 and time.monotonic() < deadline:
        time.sleep(1)
    readings[f"{rest.time - during[-1].time:.0f} s later"] = rest

    rows = [
        ["Binaries", "Samples", "Anonymous MB", "BPF MB", "Maps", "Descriptors", "Deleted files"]
    ]
    for name, r in readings.items():
        sizes = (f"{size / MEGABYTE:.1f}" for size in (r.anonymous, r.bpf))
        rows.append([name, f"{r.samples:,}", *sizes, *map(str, (r.maps, r.descriptors, r.deleted))])
    print(markdown_table(rows))
    for field in ("anonymous", "bpf", "maps", "descriptors"):
        before, after = (
            max(getattr(r, field) for r in part) for part in (during[-8:-4], during[-4:])
        )
        if after > 1.15 * before:
            raise SystemExit(f"{field} did not level off: {before} and then {after}")
    if rest.deleted > 0:
        raise SystemExit(f"{rest.deleted} deleted files are still open")


def main() -> None:
    parser = argparse.ArgumentParser(epilog="Other flags are passed to the agent.")
    parser.add_argument("name", choices=["overhead", "soak"])
    parser.add_argument("--seconds", type=int, default=60, help="of overhead")
    parser.add_argument("--processes", type=int, default=1000, help="alive throughout the soak")
    parser.add_argument("--binaries", type=int, default=5000, help="made, run and deleted")
    parser.add_argument("--milliseconds", type=int, default=15, help="that each of those runs")
    options, flags = parser.parse_known_args()
    options.flags = flags
    with contextlib.ExitStack() as stack:
        {"overhead": overhead, "soak": soak}[options.name](stack, options)


if __name__ == "__main__":
    main()
