"""`report` and `diff`. harness/shop.py has the numbers."""

import codecs
import gzip
import random
import re
import shutil
import zlib
from collections import Counter
from pathlib import Path

import pytest

from harness import needs, shop
from harness.processes import run
from harness.stacks import Profile


def rows(process):
    """The cells of a table, without its heading."""
    lines = process.stdout.partition("\n\n")[2].splitlines()[1:]
    return [re.split(r" {2,}", line.strip()) for line in lines]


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
    assert [(row[1], row[4]) for row in rows(report)[:2]] == [("3", "poll"), ("1", "[sleeping]")]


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
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        ("\n# by hand\n" + CLEAN.replace("\n", " \t\n\n  ")).encode(),
        re.sub(r" (\d+)\n", r"\t\1.0\n", CLEAN).encode(),
        gzip.compress(CLEAN[:9].encode()) + gzip.compress(CLEAN[9:].encode()),
    ],
    ids=["crlf", "cr", "bom", "utf16", "utf16be", "blanks", "tabs-and-decimals", "joined-gzip"],
)
def test_folded_text_however_saved(unspool, saved):
    Path("in").write_bytes(saved)
    with open("in") as file:
        assert folded(unspool, "-", stdin=file) == shop.parse_folded(CLEAN)


def zeros_packed(mebibytes):
    packer = zlib.compressobj(wbits=31)
    first = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)) * mebibytes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "is empty"),
        (lambda: b"a;b 1\n\na;c\n", "line 3: 'a;c' does not end in a weight"),
        (lambda: b"a;b -1\n", "line 1: .* no sign"),
        (lambda: b"a 9223372036854775807\n", "line 1: the weights add up"),
        (lambda: b"a;" * 100_001 + b"a 1\n", "line 1: the stack is deeper"),
        (lambda: b"PERFILE2" + bytes(100), "perf's own format"),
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


def write_pair(before, after):
    for name, weights in ("a.folded", before), ("b.folded", after):
        Path(name).write_text("".join(f"main;{key} {value}\n" for key, value in weights.items()))
    return "a.folded", "b.folded"


def test_diff(unspool):
    pair = write_pair({"parse": 600, "draw": 300, "old": 100}, {"parse": 1700, "draw": 300})
    # 1.96 * sqrt(p * (1 - p) * (1/1000 + 1/2000)), with p = 2300/3000, 600/3000 and 100/3000.
    assert rows(unspool.run("diff", *pair)) == [
        ["60.00%", "85.00%", "+25.00", "±3.21", "*", "parse"],
        ["30.00%", "15.00%", "-15.00", "±3.04", "*", "draw"],
        ["10.00%", "0.00%", "-10.00", "±1.36", "*", "old"],
    ]
    assert rows(unspool.run("diff", *pair, "--total"))[3][:3] == ["100.00%", "100.00%", "+0.00"]
    assert "parse grew by 25.00" in unspool.run("diff", *pair, "--fail-above", 24, status=1).stderr
    unspool.run("diff", *pair, "--fail-above", "26%")
    unspool.run("diff", *pair, "--fail-above", 24, "--ignore", "old")


def test_diff_does_not_fail_on_noise(unspool):
    pair = write_pair({"parse": 6, "draw": 4}, {"parse": 17, "draw": 3})
    assert "within the noise" in unspool.run("diff", *pair, "--fail-above", 1).stderr

    rng = random.Random(1)
    sides = [Counter(f"f{rng.randrange(1000)}" for _ in range(100_000)) for _ in "ab"]
    flagged = unspool.run("diff", *write_pair(*sides), "-n", 0).stdout.count(" * ") - 1
    assert 30 <= flagged <= 70  # One in 20.


def test_diff_of_pprof_and_its_own_folded_text(unspool):
    unspool.run("report", shop.write(), "-o", "shop.folded")
    changes = rows(unspool.run("diff", "shop.pb.gz", "shop.folded", "--fail-above", 0))
    assert {row[2] for row in changes} == {"+0.00"}
    assert len(changes) == 6
