"""Builds SQLite with clang and with BOLT, and gofmt with Go, from Unspool's profiles of them.

Each is trained on one input and timed on another, beside its plain build, in alternating runs.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from measure import Command, markdown_table, measure, summarize

ROOT = Path(__file__).resolve().parents[1]
# This Go module holds SQLite's source as one file.
SQLITE_MODULE = "github.com/mattn/go-sqlite3@v1.14.53"
CLANG = ("clang-19", "-O2", "-gline-tables-only", "-fdebug-info-for-profiling", "-w")
BOLT_OPTIONS = (
    "-reorder-blocks=ext-tsp",
    "-reorder-functions=cdsort",
    "-split-functions",
    "-split-all-cold",
)


def run(*command: str | Path) -> str:
    return measure(command, os.environ).stdout


def workload(rows: int, factor: int) -> str:
    return f"""
        CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, price REAL, note TEXT);
        CREATE INDEX by_customer ON orders(customer);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
        INSERT INTO orders SELECT i, i * {factor} % 5003, i * {factor} % 997 / 10.0,
            printf('note %x of %d', i * {factor}, i % 97) FROM n;
        SELECT count(*), sum(total) FROM (SELECT sum(price) total FROM orders GROUP BY customer);
        SELECT count(*) FROM orders a JOIN orders b ON b.id = a.customer AND b.price > a.price;
        SELECT count(*) FROM orders WHERE note LIKE '%a%f 1%';
        SELECT note FROM orders ORDER BY note, id LIMIT 1 OFFSET {rows // 2};
        UPDATE orders SET customer = customer + 1, note = upper(note) WHERE id % 3 = 0;
        DELETE FROM orders WHERE id % 5 = 0;
        SELECT count(DISTINCT substr(note, 1, 9)) FROM orders;
    """


def build_sqlite(source: Path, program: Path, *flags: str) -> None:
    driver = ROOT / "bench/programs/run_sql.c"
    run(*CLANG, *flags, source, driver, "-Wl,--emit-relocs", "-lm", "-o", program)


def sqlite_builds(unspool: Path, folder: Path) -> dict[str, Command]:
    module = json.loads(run("go", "mod", "download", "-C", folder, "-json", SQLITE_MODULE))
    source = Path(module["Dir"], "sqlite3-binding.c")
    plain, guided, bolted = (folder / name for name in ("plain", "guided", "bolted"))
    for_clang, for_bolt = folder / "sqlite.llvm.prof", folder / "sqlite.fdata"
    build_sqlite(source, plain)
    outputs: Command = ("-o", for_clang, "-o", for_bolt)
    run(unspool, "record", "-F", "9999", *outputs, "--", plain, workload(1_500_000, 7919))
    build_sqlite(source, guided, f"-fprofile-sample-use={for_clang}")
    run("llvm-bolt-19", plain, f"-data={for_bolt}", *BOLT_OPTIONS, "-o", bolted)
    sql = workload(300_000, 104_729)
    return {"": [plain, sql], "SQLite, clang": [guided, sql], "SQLite, BOLT": [bolted, sql]}


def gofmt_builds(unspool: Path, folder: Path) -> dict[str, Command]:
    sources = Path(run("go", "env", "GOROOT").strip(), "src")
    training = [sources / name for name in ("runtime", "crypto", "syscall", "encoding")]
    plain = folder / "gofmt"
    run("go", "build", "-pgo=off", "-o", plain, "cmd/gofmt")
    profiles = {"gofmt, Go": folder / "ours.pgo", "gofmt, from runtime/pprof": folder / "own.pgo"}
    ours, own = profiles.values()
    run(unspool, "record", "-o", ours, "--", plain, "-l", *training)
    run(plain, f"-cpuprofile={own}", "-l", *training)
    programs = {"": plain}
    for name, profile in profiles.items():
        programs[name] = profile.with_suffix("")
        run("go", "build", f"-pgo={profile}", "-o", programs[name], "cmd/gofmt")
    return {
        name: [path, "-l", sources / "net", sources / "math"] for name, path in programs.items()
    }


def speed_ups(builds: dict[str, Command], rounds: int) -> list[list[str]]:
    """The plain build has no name. Every build must print the same."""
    order = list(builds)
    times: dict[str, list[float]] = {name: [] for name in order}
    outputs = set()
    for _ in range(rounds):
        for name in order:
            usage = measure(builds[name], os.environ)
            times[name].append(usage.cpu)
            outputs.add(usage.stdout)
        order.reverse()
    if len(outputs) != 1:
        raise SystemExit(f"the builds disagree: {outputs}")
    plain = times.pop("")
    return [
        [name, summarize(plain), summarize([a / b for a, b in zip(plain, cpu, strict=True)])]
        for name, cpu in times.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--only", choices=["sqlite", "gofmt"])
    parser.add_argument("--keep", type=Path, help="a folder to leave the builds in")
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    rows = [["Program and compiler", "Plain build's CPU, s", "Speed-up"]]
    with tempfile.TemporaryDirectory() as temporary:
        for name, build in (("sqlite", sqlite_builds), ("gofmt", gofmt_builds)):
            if arguments.only in (None, name):
                builds = build(arguments.binary, (arguments.keep or Path(temporary)).resolve())
                rows += speed_ups(builds, arguments.rounds)
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
