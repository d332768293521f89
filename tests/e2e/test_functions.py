"""What counts as one function, and as the user's own, in tables, graphs and comparisons."""

import json
import re
from pathlib import Path

import pytest

from harness import needs, shop
from harness.processes import run
from harness.tables import json_rows, rows


def write_jobs(path, folder, mailer=95):
    """A Python program in which three files define `run`."""
    stacks = {
        f"run@{folder}/mail/jobs.py": mailer,
        f"run@{folder}/bills/jobs.py": 4,
        f"run@{folder}/sync.py": 1,
    }
    cpu = [
        (shop.SERVER, f"<module>@{folder}/__init__.py_[p];{stack}_[p]", count, 1)
        for stack, count in stacks.items()
    ]
    return shop.write(path, cpu=cpu)


def test_namesakes_are_apart_in_every_table_and_graph(unspool):
    path = write_jobs("in.pb.gz", "/srv/app")
    assert [row[3:] for row in rows(unspool.run("report", path))] == [
        ["95", "run", "mail/jobs.py"],
        ["4", "run", "bills/jobs.py"],
        ["1", "run", "sync.py"],
        ["100", "<module>", "app/__init__.py"],
    ]
    assert rows(unspool.run("report", path, "--tree"))[3][-2:] == ["run", "bills/jobs.py"]
    for suffix in "svg", "d3.json", "speedscope.json", "codeguru.json":
        unspool.run("report", path, "-o", f"out.{suffix}")
        names = set(re.findall(r"run \(.*?\)", Path(f"out.{suffix}").read_text()))
        assert names == {"run (mail/jobs.py)", "run (bills/jobs.py)", "run (sync.py)"}, suffix
    module = json.loads(Path("out.d3.json").read_text())["children"][0]["children"][0]
    assert [child["value"] for child in module["children"]] == [95, 4, 1]


def test_a_rebuild_in_another_folder_matches(unspool):
    pair = write_jobs("a.pb.gz", "/build/1/app"), write_jobs("b.pb.gz", "/ci/2", mailer=190)
    for flags in (), ("--by", "line"):
        assert [
            (row["file"], row["before"], row["after"])
            for row in json_rows(unspool, "diff", *pair, *flags)[1:]
        ] == [
            ("/build/1/app/mail/jobs.py", 95, 190),
            ("/build/1/app/bills/jobs.py", 4, 4),
            ("/build/1/app/sync.py", 1, 1),
        ]
    unspool.run("report", "a.pb.gz", "-o", "a.folded")
    assert {row["change"] for row in json_rows(unspool, "diff", "a.pb.gz", "a.folded")} == {0}


@needs.bpf
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_static_namesakes_are_two_and_a_body_from_two_files_is_one(unspool, compiler):
    burn = "for (volatile long i = 0; i < 30000000; i++) {}\n"
    Path("half.inc").write_text(burn)
    for name in "ab":
        Path(f"{name}.c").write_text(
            f"__attribute__((noinline)) static void helper(void) {{\n"
            f'{burn}#include "half.inc"\n}}\n'
            f"void {name}(void) {{ helper(); }}\n"
        )
    Path("main.c").write_text("void a(void), b(void);\nint main(void) { a(); b(); }\n")
    run(compiler, "-O1", "-g", "a.c", "b.c", "main.c", "-o", "app")
    unspool.run("record", "-F", 4999, "-o", "out.pb.gz", "--", "./app")

    def files(*flags):
        table = json_rows(unspool, "report", "out.pb.gz", *flags)
        return sorted(Path(row["file"]).name for row in table if row["name"] == "helper")

    assert files() == ["a.c", "b.c"]
    assert "half.inc" in files("--by", "line")


def test_own_code_is_given_the_cost_of_libraries(unspool):
    stacks = {
        "main;load@/srv/app.py_[p];loads@/usr/lib/python3.11/json/__init__.py_[p]": 8,
        "main;sort_all;std::sort<int*>@/usr/include/c++/12/bits/stl_algo.h_[i];less": 4,
        "main;push;finish_grow@/usr/src/rustc-1.85.0/library/alloc/src/raw_vec.rs": 3,
        "main;save;vfs_write_[k];[waiting for I/O]": 2,
        f"{shop.CUT};runtime.gcDrain@runtime/mgc.go": 1,
    }
    path = shop.write(cpu=[(shop.SERVER, stack, count, 1) for stack, count in stacks.items()])
    assert unspool.run("report", path, "--own-code", "-o", "-").stdout.splitlines() == [
        f"server;{shop.CUT};[system code] 1",
        "server;main;load 8",
        "server;main;push 3",
        "server;main;save;[waiting for I/O] 2",
        "server;main;sort_all;less 4",
    ]


@needs.bpf
def test_own_code_of_a_real_interpreter(unspool):
    Path("app.py").write_text(
        "import difflib, json\n"
        "def compare(): difflib.SequenceMatcher(None, 'ab' * 400, 'ba' * 400, False).ratio()\n"
        "def encode(): json.dumps(list(range(300_000)))\n"
        "for _ in range(3): compare(); encode()\n"
    )
    unspool.run("record", "-o", "out.pb.gz", "--", "/usr/bin/python3", "app.py")
    table = json_rows(unspool, "report", "out.pb.gz", "--own-code")
    names = {row["name"] for row in table if row["kind"] != "marker"}
    assert {"compare", "encode"} <= names <= {"compare", "encode", "<module>", "[system code]"}


@needs.uprobes
@pytest.mark.parametrize("flags", [(), ("-g",)], ids=["symbols", "debug-info"])
def test_the_summary_of_alloc_names_the_users_caller(unspool, build, flags):
    summary = unspool.record("-e", "alloc", "--", build("allocates.rs", *flags)).stderr
    callers = [line.split()[4] for line in summary.partition("Caller")[2].splitlines()[1:3]]
    assert callers == ["allocates::fill_list", "allocates::fill_map"], summary
