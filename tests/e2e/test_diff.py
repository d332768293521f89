"""`diff`. tests/unit/profile has the simulation of its noise."""

import gzip
from pathlib import Path

import pytest

from harness import needs, shop
from harness.processes import run
from harness.tables import json_rows, rows

REGRESSION = 1
ERROR = 2


def write(name, **weights):
    Path(name).write_text("".join(f"main;{key} {value}\n" for key, value in weights.items()))
    return name


def changes(unspool, *arguments):
    table = json_rows(unspool, "diff", *arguments)
    return [(row["name"], row["before"], row["after"]) for row in table]


def test_amounts_are_compared_and_growth_comes_first(unspool):
    before = write("a", parse=3000, render=1000, old=2000)
    after = write("b", parse=3000, render=2000)
    assert [row[:4] + row[5:] for row in rows(unspool.run("diff", before, after))] == [
        ["6,000", "5,000", "-1,000", "-16.7%", "*", "[total]"],
        ["1,000", "2,000", "+1,000", "+16.7%", "*", "render"],
        ["3,000", "3,000", "+0", "+0.0%", "parse"],
        ["2,000", "0", "-2,000", "-33.3%", "*", "old"],
    ]
    assert ("main", 6000, 5000) in changes(unspool, before, after, "--total")
    assert changes(unspool, before, after, "--shares")[1] == ("parse", 50, 60)
    assert [name for name, *_ in changes(unspool, before, after, "-n", 2)[1:]] == ["render", "old"]


def test_the_gate(unspool):
    def gate(*arguments, status=0):
        return unspool.run("diff", "base", *arguments, status=status).stderr

    write("base", parse=6000, draw=3000, log=1000)
    write("faster", parse=1000, draw=3000, log=1000)
    write("doubled", parse=12000, draw=3000, log=1000)
    write("slower", parse=7200, draw=3600, log=1200)
    gate("faster", "--fail-above", 0)
    said = gate("doubled", "--fail-above", 59, status=REGRESSION)
    assert "parse grew from 6,000 to 12,000: by 60.0%" in said
    gate("doubled", "--fail-above", "60%")
    gate("doubled", "--fail-above", 1, "--ignore", "parse")
    assert "the total grew" in gate("slower", "--fail-above", 15, status=REGRESSION)
    gate("slower", "--fail-above", 1, "--shares")
    assert "within the noise" in gate(
        write("alike", parse=6150, draw=3000, log=1000), "--fail-above", 1
    )


def test_several_runs_bring_their_spread(unspool):
    def runs(name, totals):
        return [write(f"{name}{i}", work=total) for i, total in enumerate(totals)]

    steady = runs("steady", [10_000, 10_100, 9900, 10_050, 9950])
    erratic = runs("erratic", [7000, 14_000, 9000, 15_000, 10_000])
    slower = runs("slower", [11_000, 11_100, 10_900, 11_050, 10_950])
    assert changes(unspool, *steady, "--against", *erratic)[0] == ("[total]", 10_000, 11_000)
    unspool.run("diff", *steady, "--against", *erratic, "--fail-above", 5)
    unspool.run("diff", "--fail-above", 5, *steady, "--against", *slower, status=REGRESSION)


def test_runs_that_took_turns_are_compared_in_pairs(unspool):
    """The machine's speed changes far more than the program's."""

    def runs(name, seconds, factor):
        return [
            shop.write_wall(
                f"{name}{i}.pb.gz",
                [(shop.SERVER, "main;[sleeping]", 0, round(length * factor))],
                start_ns=shop.START_NS + seconds[i] * 10**9,
            )
            for i, length in enumerate([10_000, 14_000, 8000, 12_000, 16_000])
        ]

    before = runs("a", [0, 300, 400, 700, 800], 1)
    in_turns, later = runs("b", [100, 200, 500, 600, 900], 1.1), runs("c", range(1000, 1005), 1.1)
    unspool.run("diff", *before, "--against", *in_turns, "--fail-above", 5, status=REGRESSION)
    unspool.run("diff", *before, "--against", *later, "--fail-above", 5)


def test_an_error_is_not_a_regression(unspool):
    write("a", work=100)
    Path("bad").write_text("no weight\n")
    unspool.run("report", shop.write(), "--show", "alloc", "-o", "alloc.pb.gz")
    for arguments, message in (
        (["a", "missing"], "missing"),
        (["a", "a", "a"], "--against"),
        (["a", "bad", "--against", "a"], "leaving it out"),
        (["a", write("empty.folded"), "--against", "a"], "empty.folded: there are no samples"),
        (["a", "a", "--focus", "nothing"], "no samples"),
        (["a", "a", "--per", "second"], "how long it ran"),
        ([shop.write_wall("wall.pb.gz", [(shop.SERVER, "main", 0, 9)]), "alloc.pb.gz"], "--show"),
    ):
        assert message in unspool.run("diff", *arguments, "--fail-above", 1, status=ERROR).stderr


def test_units_are_made_one(unspool):
    wall = shop.write_wall("wall.pb.gz", [(shop.SERVER, "main", 0, 2000)])
    assert changes(unspool, shop.write(), wall)[0] == ("[total]", 10**9, 2 * 10**9)
    assert changes(unspool, write("a", work=0.5), write("b", work=2))[0][1:] == (500, 2000)
    for path in "shop.pb.gz", wall:
        unspool.run("report", path, "-o", "own.folded")
        assert {row["change"] for row in json_rows(unspool, "diff", path, "own.folded")} == {0}


def test_the_first_format_tells_a_process_from_a_command_by_its_title(unspool):
    def pair(title):
        return [
            shop.write_wall(f"{length}.pb.gz", [(shop.SERVER, "main", 0, length)], title)
            for length in (1000, 2000)
        ]

    assert changes(unspool, *pair("./shop"))[0][1:] == (10**9, 2 * 10**9)
    assert changes(unspool, *pair("shop (pid 100)"))[0][1:] == (10**9, 10**9)


@needs.bpf
def test_a_command_is_compared_by_its_run_and_a_process_by_the_second(unspool, spawn, build):
    app = build("chain.c")
    server = spawn(app, 600_000)
    for name, milliseconds in ("a", 200), ("b", 600):
        unspool.run("record", "-o", f"run-{name}.pb.gz", "--", app, milliseconds)
        unspool.run(
            "record", "-o", f"part-{name}.pb.gz", "-p", server.pid, "-d", f"{milliseconds}ms"
        )
    unspool.run("record", "-o", "cut.pb.gz", "-d", "100ms", "--", app, 600_000)
    total = json_rows(unspool, "diff", "run-a.pb.gz", "run-b.pb.gz")[0]
    assert (total["per"], total["beyond_noise"]) == ("run", True)
    assert total["after"] == pytest.approx(3 * total["before"], rel=0.2)
    total = json_rows(unspool, "diff", "part-a.pb.gz", "part-b.pb.gz")[0]
    assert total["per"] == "second"
    assert 0 < total["after"] < 1050
    assert json_rows(unspool, "diff", "cut.pb.gz", "cut.pb.gz")[0]["per"] == "second"


@needs.bpf
def test_a_stripped_program_matches_its_rebuild(unspool, build):
    for name, flags in ("a", ()), ("b", ("-falign-functions=4096",)):
        Path(name).mkdir()
        run("strip", build("chain.c", "-Wl,--build-id", *flags), "-o", f"{name}/app")
        unspool.run("record", "-o", f"{name}.pb.gz", "--", f"{name}/app", 200)
    assert b"app+0x" in gzip.decompress(Path("a.pb.gz").read_bytes())
    found = {name: sides for name, *sides in changes(unspool, "a.pb.gz", "b.pb.gz")}
    assert min(found["[unnamed in app]"]) > 100
