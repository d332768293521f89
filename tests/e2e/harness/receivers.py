"""Servers for the agent to push to, all on loopback, and what arrives at them."""

import json
import re
import socket
import subprocess
import threading
import urllib.error
import urllib.request
from collections import Counter
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import ROOT
from harness.processes import run, wait_until
from harness.stacks import matches

CHAIN = "_start; ...; main; outer; middle; leaf"
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# What servers call the memory events.
USUAL_NAMES = {
    "alloc": "alloc_space",
    "alloc-blocks": "alloc_objects",
    "leaks": "inuse_space",
    "leaks-blocks": "inuse_objects",
    "growth": "growing_space",
    "peak": "peak_space",
}


@cache
def programs():
    return Path(run(ROOT / "scripts/setup/receivers", timeout=1200).stdout.strip())


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def fetch(url, body=None, headers=None, opener=_direct, method=None):
    """The status and the body, whatever the status."""
    try:
        with opener.open(urllib.request.Request(url, body, headers or {}, method=method)) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def json_lines(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


class Samples(list):
    """As tests/receivers prints them."""

    @classmethod
    def of_pprof(cls, data, series=None):
        command = [programs() / "receivers", "-pprof"]
        text = subprocess.run(command, input=data, capture_output=True, check=True).stdout.decode()
        return cls(sample | {"series": series or {}} for sample in json_lines(text))

    @classmethod
    def in_folder(cls, folder):
        files = sorted(Path(folder).glob("*.pb.gz"))
        return cls(sample for file in files for sample in cls.of_pprof(file.read_bytes()))

    @property
    def total(self):
        return sum(sample["value"] for sample in self)

    def through(self, pattern):
        def names(sample):
            return [name for frame in sample["frames"] for name in frame["names"]][::-1]

        return Samples(sample for sample in self if matches(names(sample), pattern))

    def of_type(self, name):
        return Samples(sample for sample in self if sample["type"] == name)

    def totals(self):
        """By type, thread name and stack, spelled the same whichever way the samples came."""
        totals = Counter()
        for sample in self:
            labels = sample["labels"] | (sample["series"] or {})
            thread = next(filter(None, map(labels.get, ("thread", "thread.name", "thread_name"))))
            stack = tuple(name for frame in sample["frames"] or [] for name in frame["names"])
            kind = USUAL_NAMES.get(sample["type"], sample["type"])
            totals[re.sub(r"\W", "_", kind), thread, stack] += sample["value"]
        return totals

    def values_of(self, label):
        return {(sample["labels"] | (sample["series"] or {})).get(label) for sample in self}


class Receiver:
    """A Collector ("otlp-http", "otlp-grpc"), or the stand-in for Pyroscope ("pyroscope")."""

    def __init__(self, spawn, kind, *flags, address=None):
        self.address = address or free_address()
        scheme = ("grpc" if kind == "otlp-grpc" else "http") + "s" * ("-tls" in flags)
        self.url = f"{scheme}://{self.address}"
        self.flags = ("--pyroscope" if kind == "pyroscope" else "--otlp", self.url)
        self.process = spawn(programs() / "receivers", f"-{kind}", self.address, *flags)
        self.process.wait_for_output("ready")

    def samples(self):
        return Samples(json_lines(self.process.stdout))


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes


class Scripted:
    """Keeps each request, and replies with answer(request): (status, body[, headers]), or None to
    hang up."""

    def __init__(self, answer):
        self.requests = []
        self.closed = threading.Event()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                size = int(self.headers.get("Content-Length", 0))
                body = self.rfile.read(size)
                if len(body) < size:
                    return
                request = Request(self.command, self.path, dict(self.headers), body)
                owner.requests.append(request)
                if reply := answer(request):
                    self.send_response(reply[0])
                    for header in (dict(*reply[2:]) | {"Content-Length": len(reply[1])}).items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(reply[1])

            do_GET = do_POST = do_PUT = handle_any

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()


def forward(request, receiver):
    return fetch(receiver.url + request.path, request.body, request.headers)


class Monitor:
    """An agent that was given `--listen 0`."""

    def __init__(self, agent):
        agent.wait_for_output("/metrics")
        self.url = agent.stderr.partition("Metrics are at ")[2].partition("/metrics")[0]

    def text(self):
        return fetch(self.url + "/metrics")[1].decode()

    def value(self, name, **labels):
        """The sum of the series that have those labels."""
        wanted = [f'{key}="{value}"' for key, value in labels.items()]
        rows = (line.rpartition(" ") for line in self.text().splitlines())
        return sum(
            float(value)
            for series, _, value in rows
            if series.partition("{")[0] == f"unspool_{name}" and all(w in series for w in wanted)
        )

    def wait_for(self, name, at_least=1, **labels):
        wait_until(lambda: self.value(name, **labels) >= at_least, f"{at_least} {name} {labels}")

    def wait_for_profiles(self, count):
        self.wait_for("profiles_total", self.value("profiles_total") + count)


def make_certificates(folder):
    """ca.pem, and the server's and the client's .pem and .key."""
    folder.mkdir()
    new = ("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256")
    for name in ("ca", "server", "client"):
        signed = ("-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1")
        files = ("-noenc", "-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={name}")
        run(*new, *files, *(signed if name != "ca" else ()), cwd=folder)
    return folder
