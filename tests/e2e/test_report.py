"""`report`. harness/shop.py has the numbers."""

import gzip
import os
import pty
import re
import shutil
import termios
import zlib
from collections import Counter
from pathlib import Path

import pytest

from harness import needs, shop
from harness.isolation import after
from harness.processes import run
from harness.stacks import Profile
from harness.tables import json_rows, rows


def folded(unspool, *arguments, **options):
    return shop.parse_folded(unspool.run("report", *arguments, "-o", "-", **options).stdout)


def test_tables(unspool):
    report = unspool.run("report", shop.write(), "-n", 2)
    assert report.stdout.splitlines()[:3] == [
        "./shop --port 80",
        "cpu: 1,000 samples in 10 s; 97% whole stacks, 30 truncated",
        "Other events, for --show: alloc",
    ]
    assert rows(report) == [
        ["48.0%", "480", "48.0%", "480", "scan", "shop"],
        ["20.0%", "200", "20.0%", "200", "shop::Cart::total<double>", "shop"],
        ["... and 10 more; -n 0 shows all"],
    ]

    def table(*flags):
        return rows(unspool.run("report", "shop.pb.gz", *flags))

    assert ["10.0%", "100", "10.0%", "100", "walk", "shop"] in table()  # Recursion counts once.
    assert [row[3:5] for row in table("--sort", "total", "--min", "55")] == [
        ["620", "main"],
        ["550", "parse"],
    ]
    assert [(row[1], row[6]) for row in table("--by", "line") if row[4] == "scan"] == [
        ("300", "src/scan.c:12"),
        ("180", "src/scan.c:14"),
    ]
    assert table("--by", "object")[:2] == [
        ["90.0%", "900", "100.0%", "1,000", "shop"],
        ["10.0%", "100", "10.0%", "100", "[kernel.kallsyms]"],
    ]
    assert table("--by", "thread") == [
        ["50.0%", "500", "100", "100", "server", "server"],
        ["35.0%", "350", "100", "101", "server", "worker"],
        ["15.0%", "150", "200", "200", "helper", "helper"],
    ]
    assert table("--show", "alloc")[0][:2] == ["75.0%", "3 MiB"]


def test_a_wait_is_charged_to_its_innermost_user_frame(unspool):
    report = unspool.run("report", shop.write(cpu=shop.WAITS))
    assert [(row[1], row[5]) for row in rows(report)[:2]] == [("3", "poll"), ("1", "[sleeping]")]


def test_trees(unspool):
    tree = unspool.run("report", shop.write(), "--tree", "--min", "40%").stdout
    assert tree.partition("\n\n")[2].splitlines() == [
        "Total%  Total  Self%  Call tree",
        " 85.0%    850         server",
        " 50.0%    500          main",
        " 50.0%    500           handle",
        " 50.0%    500  10.0%     parse",
        " 40.0%    400  40.0%      scan",
    ]
    inverted = rows(unspool.run("report", "shop.pb.gz", "--invert", "-n", 3))
    assert [row[1:] for row in inverted[:3]] == [
        ["480", "scan"],
        ["450", "parse"],
        ["400", "handle"],
    ]


def test_depth(unspool):
    tree = json_rows(unspool, "report", shop.write(), "--depth", 2)
    assert [(row["depth"], row["name"], row["total"]) for row in tree] == [
        (1, "server", 850),
        (2, "main", 500),
        (2, "start", 350),
        (1, "helper", 150),
        (2, "main", 120),
        (2, shop.CUT, 30),
    ]


def test_json(unspool):
    table = json_rows(unspool, "report", shop.write())
    assert table[0] == {
        "name": "scan",
        "kind": "native",
        "object": "shop",
        "file": "src/scan.c",
        "line": None,
        "self": 480,
        "self_percent": 48,
        "total": 480,
        "total_percent": 48,
        "event": "cpu",
        "unit": "samples",
    }
    assert shop.MARKUP in [row["name"] for row in table]
    assert sum(row["self"] for row in table) == 1000
    assert json_rows(unspool, "report", "shop.pb.gz", "--by", "line", "-n", 1)[0]["line"] == 12
    threads = json_rows(unspool, "report", "shop.pb.gz", "--by", "thread", "--show", "alloc")
    assert [(row["tid"], row["total"], row["unit"]) for row in threads] == [
        (100, 3 << 20, "bytes"),
        (101, 1 << 20, "bytes"),
    ]


def test_names_are_shortened_to_fit_a_terminal(unspool):
    name = "shop::detail::Table<" + "std::pair<int, long>, " * 20 + "int>::find"
    Path("in.folded").write_text(f"main;{name} 68\nmain;{'x' * 300} 5372\n")
    assert rows(unspool.run("report", "in.folded"))[1] == ["1.3%", "68", "1.3%", "68", name]
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 60))
    unspool.run("report", "in.folded", stdout=terminal)
    lines = os.read(screen, 4096).decode().splitlines()
    os.close(screen)
    os.close(terminal)
    assert max(map(len, lines)) == 60
    assert lines[-2].endswith("  shop::detail::Table::find")


def test_quality_follows_the_selection(unspool):
    def quality(*flags):
        return unspool.run("report", *flags).stdout.splitlines()[1].partition("; ")[2]

    assert quality(shop.write(), "--thread", "helper") == "80% whole stacks, 30 truncated"
    assert quality("shop.pb.gz", "--to", "8s") == "100% whole stacks"
    assert quality("shop.pb.gz", "--show", "alloc") == "100% whole stacks"
    unspool.run("report", "shop.pb.gz", "--focus", "scan", "-o", "scan.pb.gz")
    assert b"taken=480 complete=450" in gzip.decompress(Path("scan.pb.gz").read_bytes())


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ("--focus ^parse$", [0, 1, 2, 5]),
        ("--focus parse --focus work --ignore nothing", [5]),
        (r"--ignore _\[k\] --ignore ^main$", [3, 5, 7]),
        ("--focus ^helper$", [6, 7, 8]),
        ("--thread /worker", [3, 4, 5]),
        ("--from 2s --to 7000ms", [1, 2, 3]),
        ("--from 8s --focus scan", [7]),
        ("--from 1h", []),
    ],
)
def test_selection(unspool, flags, kept):
    expected = shop.stacks([shop.CPU[index] for index in kept])
    assert folded(unspool, shop.write(), *flags.split()) == expected


def test_hidden_frames_give_their_cost_to_their_callers(unspool):
    def without(hidden):
        expected = Counter()
        for stack, weight in folded(unspool, "shop.pb.gz").items():
            expected[stack[:1] + tuple(name for name in stack[1:] if not hidden(name))] += weight
        return expected

    shop.write()
    for flag, hidden in {
        "^(scan|handle)$": lambda name: name.removesuffix("_[i]") in ("scan", "handle"),
        "^shop::": lambda name: name.startswith("shop::"),
        "kallsyms": lambda name: name.endswith("_[k]"),
        ".": lambda name: not name.startswith("[truncated"),
    }.items():
        assert folded(unspool, "shop.pb.gz", "--hide", flag) == without(hidden)
    assert "pass the selection" in unspool.run("report", "shop.pb.gz", "--focus", "SCAN").stderr


def test_merging(unspool):
    Path("more.folded").write_text("server;main;handle;parse 7\nother 1\n")
    Path("bad.pb.gz").write_bytes(Path(shop.write()).read_bytes()[:100])
    merged = unspool.run(
        "report",
        "shop.pb.gz",
        "bad.pb.gz",
        "more.folded",
        "shop.pb.gz",
        "-o",
        "all.pb.gz",
        status=1,
    )
    assert re.search(r"bad\.pb\.gz: .* leaving it out", merged.stderr)
    more = shop.parse_folded(Path("more.folded").read_text())
    assert folded(unspool, "all.pb.gz") == shop.stacks() + shop.stacks() + more
    assert "60 truncated" in unspool.run("report", "all.pb.gz").stdout


CLEAN = "main;café au lait 30\nmain;f(int, char);vfs_read_[k] 12\nmain;g 2 5\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.rstrip().encode("utf-8-sig"),
        ("\n# by hand\n" + CLEAN.replace("\n", " \t\n\n  ")).encode(),
        re.sub(r" (\d+)\n", r"\t\1.0\n", CLEAN).encode(),
        gzip.compress(CLEAN[:9].encode()) + gzip.compress(CLEAN[9:].encode()),
    ],
    ids=["crlf", "cr", "bom", "blanks", "tabs-and-decimals", "joined-gzip"],
)
def test_folded_text_however_saved(unspool, saved):
    Path("in").write_bytes(saved)
    with open("in") as file:
        assert folded(unspool, "-", stdin=file) == shop.parse_folded(CLEAN)


@pytest.mark.parametrize(
    "weights", ["3e-9 1e-9", "0.00003 0.00001", "3e40 1e40", f"{3 << 70} {1 << 70}"]
)
def test_any_weights_keep_their_shares(unspool, weights):
    Path("in.folded").write_text("a {}\nb {}\n".format(*weights.split()))
    shares = [row["self_percent"] for row in json_rows(unspool, "report", "in.folded")]
    assert shares == pytest.approx([75, 25])


def test_files_whose_weights_were_scaled_differently_add_up(unspool):
    Path("a.folded").write_text("a 0.5\n")
    Path("b.folded").write_text("b 2\n")
    for files in ("a.folded", "b.folded"), ("b.folded", "a.folded"):
        assert [row["self_percent"] for row in json_rows(unspool, "report", *files)] == [80, 20]


def test_a_large_input_is_not_held_in_memory(unspool):
    small_machine = after("ulimit -v 400000")
    Path("long.folded").write_text(f"main;{'f' * 1000} 1\n" * 1000)
    with open("huge.folded", "wb") as file:
        file.truncate(3 << 30)
    assert "limit of 2 GiB" in unspool.refuses("report", "huge.folded", wrapper=small_machine)
    feed = ["sh", "-c", 'for i in $(seq 450); do cat long.folded; done | "$@"', "-"]
    report = unspool.run("report", "-", wrapper=[*small_machine, *feed])
    assert "450,000 samples" in report.stdout


@pytest.mark.parametrize("field", [9, 10, 12], ids=["start", "duration", "period"])
def test_a_time_out_of_range_does_not_cost_the_profile(unspool, field):
    Path("in.pb").write_bytes(shop.encode() + shop.message((field, -(10**18))))
    report = unspool.run("report", "in.pb", "-o", "-")
    assert shop.parse_folded(report.stdout) == shop.stacks()
    assert "out of range" in report.stderr


def zeros_packed(mebibytes):
    packer = zlib.compressobj(wbits=31)
    first = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)) * mebibytes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "is empty"),
        (lambda: b"a;b 1\n\na;c\n", "line 3: 'a;c' does not end in a weight"),
        (lambda: b"a 1\nb\n", "line 2: 'b' does not end in a weight"),
        (lambda: b"a;b -1\n", "line 1: .* no sign"),
        (lambda: CLEAN.encode("utf-16"), "line 1 .* UTF-16 .*iconv"),
        (lambda: b"a 1 2\n" * 1000 + b"a 3\n", "line 1001: it ends in one number"),
        (lambda: b"a;" * 100_001 + b"a 1\n", "line 1: the stack is deeper"),
        (lambda: b"PERFILE2" + bytes(100), "perf's header is damaged"),
        (lambda: b'{"nodes": []}', "this is JSON"),
        (lambda: gzip.compress(shop.encode())[:900], "ends early at byte 900"),
        (lambda: shop.encode()[:5000], r"byte 49\d\d .* past the end"),
        (
            lambda: shop.encode() + shop.message((2, shop.message((1, 99), *[(2, 1)] * 3))),
            r"sample 1003, at byte \d+ .*no location 99",
        ),
        (lambda: zeros_packed(10_000), "compression bomb"),
    ],
)
def test_damaged_files(unspool, content, message):
    Path("in").write_bytes(content())
    assert re.search(f"in: .*{message}", unspool.refuses("report", "in", "-o", "out.html"), re.S)
    assert not Path("out.html").exists()


def test_mistakes(unspool):
    shop.write()
    Path("in.folded").write_text(CLEAN)
    assert "choose from cpu, alloc" in unspool.refuses("report", "shop.pb.gz", "--show", "wall")
    assert "not a regular expression" in unspool.refuses("report", "shop.pb.gz", "--focus", "(")
    assert "range is empty" in unspool.refuses("report", "shop.pb.gz", "--from", 2, "--to", 1)
    assert "have no times" in unspool.refuses("report", "in.folded", "--to", 1)
    assert ".speedscope.json" in unspool.refuses("report", "in.folded", "-o", "out.json")
    assert ".html or .svg" in unspool.refuses("diff", "in.folded", "in.folded", "-o", "a.otlp")


@needs.bpf
def test_converting_later_is_the_same(unspool, build):
    script = f"{build('inlined.cc', '-g')} & dd if=/dev/zero of=/dev/null count=200000; wait"
    recording = unspool.record("-o", "out.pb.gz", "--", "sh", "-c", script)
    recording.profile.check("...; shop::checkout; shop::add_tax_[i]; shop::Cart::total<double>")
    assert recording.profile.holding("*_[k]").weight > 0
    assert unspool.run("report", "out.pb.gz", "-o", "-").stdout == Path("out.folded").read_text()


@needs.bpf
def test_naming_later(unspool, build):
    program = build("inlined.cc", "-g", "-Wl,--build-id")
    run("strip", program, "-o", "app")
    recording = unspool.record("--no-symbols", "-o", "raw.pb.gz", "--", "./app")
    assert recording.profile.holding("app+0x*").weight > 300
    assert b"checkout" not in gzip.decompress(Path("raw.pb.gz").read_bytes())

    # Another build is at that path now, as it might be on another machine.
    shutil.copy(build("chain.c", "-g"), "app")
    unnamed = unspool.run("report", "raw.pb.gz", "-o", "-")
    assert re.search(r"no names for .*/app: .*--debug-dir", unnamed.stderr)
    assert Profile.parse(unnamed.stdout).holding("main").weight == 0

    unspool.run("report", "raw.pb.gz", "--debug-dir", program.parent, "-o", "named.pb.gz")
    named = Profile.parse(unspool.run("report", "named.pb.gz", "-o", "-").stdout)
    named.check("_start; ...; main; shop::checkout; shop::add_tax_[i]; shop::Cart::total<double>")
    assert named.weight == recording.profile.weight
    assert "inlined.cc:7" in unspool.run("report", "named.pb.gz", "--by", "line").stdout


@needs.bpf
def test_naming_the_kernel_later(unspool):
    command = "dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=50"
    recording = unspool.record("--no-symbols", "-o", "raw.pb.gz", "--", *command)
    assert recording.profile.holding("*random*_[k]").weight == 0
    named = Profile.parse(unspool.run("report", "raw.pb.gz", "-o", "-").stdout)
    assert named.holding("*random*_[k]").weight > 0.5 * named.weight
