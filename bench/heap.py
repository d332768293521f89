"""Prints what heap profiles cost, beside heaptrack and jemalloc's own profiler."""

import contextlib
import itertools
import json
import re
import signal
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import Command, free_port, measure, summarize
from profilers import ENVIRONMENT
from scale import ROOT, Row, print_parts

SQL = """
create table t(id integer primary key, name text, score real);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 400000)
  insert into t select i, printf('name-%d-%x', i % 9973, i * 7919), i * 7 % 1000 from n;
create index by_name on t(name);
select count(*) from (select upper(name) || lower(name), group_concat(score) from t group by 1);
"""
PYTHON = """
import json
rows = [{"id": i, "name": f"name-{i}", "tags": [str(i % 7), str(i % 11)]} for i in range(100000)]
for _ in range(4):
    rows = json.loads(json.dumps(rows))
    rows.sort(key=lambda row: (row["tags"], row["name"]))
"""
JOBS: dict[str, Command] = {
    "sqlite3": ["sqlite3", ":memory:", SQL],
    "g++ -O2": ["g++", "-O2", "-c", ROOT / "bench/programs/compile_me.cc", "-o", "o.o"],
    "Python": ["/usr/bin/python3", "-c", PYTHON],
}
JEMALLOC = "LD_PRELOAD=libjemalloc.so.2"
RECORD: Command = ["record", "-e", "alloc", "-e", "leaks", "-o", "o.pb.gz"]


def recorded_total(binary: Path, event: str) -> int:
    measure([binary, "report", "o.pb.gz", "--show", event, "-o", "o.folded"], ENVIRONMENT)
    return sum(int(line.rpartition(" ")[2]) for line in Path("o.folded").read_text().splitlines())


def timed(job: Command, *wrapper: str | Path) -> tuple[float, float]:
    """The job's own seconds and peak megabytes, which leave out any profiler's start and end."""
    timer = ["/usr/bin/time", "-o", "time.txt", "-f", "%e %M"]
    # heaptrack follows no children, so the timer must be outside it.
    is_outside = bool(wrapper) and wrapper[0] == "heaptrack"
    measure([*timer, *wrapper, *job] if is_outside else [*wrapper, *timer, *job], ENVIRONMENT)
    seconds, kilobytes = map(float, Path("time.txt").read_text().split())
    return seconds, kilobytes / 1e3


def commands(binary: Path, rounds: int) -> Iterator[Row]:
    ours: Command = [binary, *RECORD, "--stats", "stats.json", "--"]
    ways: dict[str, tuple[Command, Command]] = {
        "Unspool": ([], ours),
        "heaptrack": ([], ["heaptrack", "-o", "heaptrack"]),
        "Unspool, on jemalloc": (["env", JEMALLOC], [*ours, "env", JEMALLOC]),
        "jemalloc's profiler": (
            ["env", JEMALLOC],
            ["env", JEMALLOC, "MALLOC_CONF=prof:true,prof_accum:true,prof_final:true"],
        ),
    }
    yield ["Job", "Profiler", "Time over unprofiled", "MB added to the job", "Our own MB"]
    for name, job in JOBS.items():
        for way, (without, wrapper) in ways.items():
            if way == "heaptrack" and name.startswith("g++"):
                continue
            pairs = [(timed(job, *without), timed(job, *wrapper)) for _ in range(rounds)]
            ratios = [profiled[0] / plain[0] for plain, profiled in pairs]
            added = [profiled[1] - plain[1] for plain, profiled in pairs]
            stats = json.loads(Path("stats.json").read_text())
            own = (stats["peak_memory_bytes"] + stats["kernel_memory_bytes"]) / 1e6
            own_text = f"{own:.0f}" if way.startswith("Unspool") else ""
            yield [name, way, summarize(ratios), summarize(added), own_text]


def totals(binary: Path, rounds: int) -> Iterator[Row]:
    job = JOBS["sqlite3"]
    measure(["heaptrack", "-o", "heaptrack", *job], ENVIRONMENT)
    trace = next(Path().glob("heaptrack.*"))
    printed = measure(["heaptrack_print", "-H", "sizes.txt", trace], ENVIRONMENT).stdout
    sizes = [tuple(map(int, line.split())) for line in Path("sizes.txt").read_text().splitlines()]
    peak = re.findall(r"peak heap memory consumption: ([\d.]+)M", printed)[0]
    theirs = {
        "alloc": sum(size * count for size, count in sizes),
        "alloc-blocks": sum(count for _, count in sizes),
        "peak": float(peak) * 1e6,
    }
    ratios: dict[str, list[float]] = {event: [] for event in theirs}
    for _ in range(rounds):
        measure([binary, *RECORD, "--", *job], ENVIRONMENT)
        for event, exact in theirs.items():
            ratios[event].append(recorded_total(binary, event) / exact)
    yield ["sqlite3's total", "Over heaptrack's"]
    for event, values in ratios.items():
        yield [event, summarize(values)]


def share_lost_to_stalls(port: int) -> float:
    """Times batches of writes for some seconds. This varies far less than throughput does."""
    batch = b"".join(b"SET key:%d %s\r\n" % (key, b"x" * 100) for key in range(200))
    replies = len(b"+OK\r\n") * 200
    moments = [time.perf_counter()]
    with socket.create_connection(("127.0.0.1", port)) as connection:
        while moments[-1] < moments[0] + 3:
            connection.sendall(batch)
            connection.recv(replies, socket.MSG_WAITALL)
            moments.append(time.perf_counter())
    spans = [end - start for start, end in itertools.pairwise(moments)]
    usual = statistics.median(spans)
    return sum(span - usual for span in spans if span > 3 * usual) / sum(spans)


def service(binary: Path, rounds: int) -> Iterator[Row]:
    port = str(free_port())
    load: Command = ["redis-benchmark", "-p", port, "--csv", "-t", "set", "-r", "100000"]
    load = [*load, "-d", "100", "-P", "16", "-n", "6000000"]

    def figures() -> list[float]:
        cells = measure(load, ENVIRONMENT).stdout.splitlines()[-1].replace('"', "").split(",")
        return [float(cells[column]) for column in (1, 6, 7)]

    @contextlib.contextmanager
    def running(*command: str | Path) -> Iterator[int]:
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
            try:
                time.sleep(1)
                yield process.pid
            finally:
                process.send_signal(signal.SIGINT)

    server = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with running(binary, *RECORD, "--", *server):
        figures()
    sampled = recorded_total(binary, "alloc")
    runs = []
    with running(*server) as redis:
        figures()
        for _ in range(rounds):
            plain = figures()
            with running(binary, *RECORD, "-p", str(redis)):
                profiled = figures()
            total = recorded_total(binary, "alloc") / sampled
            stalled = share_lost_to_stalls(int(port))
            with running(binary, *RECORD, "-p", str(redis)):
                stalled = share_lost_to_stalls(int(port)) - stalled
            runs.append([profiled[0] / plain[0], plain[1], *profiled[1:], stalled, total])
    speed = ["Throughput over unprofiled", "p99 before, ms", "p99, ms", "Longest, ms"]
    yield ["Running", *speed, "Share of time in added stalls", "Bytes over the sampler's"]
    yield ["Redis", *map(summarize, zip(*runs, strict=True))]


def main() -> None:
    print_parts(__doc__, {"commands": commands, "totals": totals, "service": service})


if __name__ == "__main__":
    main()
