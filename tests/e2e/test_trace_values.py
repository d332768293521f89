"""Global variables, fields that are read at the return, and the types of C++, Rust and Go."""

import re

import pytest

from harness import needs
from harness.guests import ARM64_KERNELS
from harness.processes import run
from harness.traces import Trace

pytestmark = [needs.bpf, needs.uprobes]

GLOBALS = (
    "uprobe:./app:sell { sold, sold@ret, *left, *left@ret, calls@ret, settings.town, own_till }",
    "usdt:./app:shop:closed { arg0, arg1, arg2, arg3 } if sold == 10",
)


def check_globals(trace):
    assert trace.of("sell").rows == [
        (-1, 4, 100, 95, 1, "north", 9),
        (4, 10, 95, 89, 2, "north", 9),
    ]
    assert trace.of("closed").rows == [(10, -2, 30, 9)]


@pytest.mark.parametrize("build_with", ["gcc", "gcc -no-pie -fno-pie", "gcc -static", "clang-19"])
def test_globals(unspool, build, folder, build_with):
    compiler, *flags = build_with.split()
    (folder / "app").symlink_to(build("probed/globals.c", "-g", *flags, compiler=compiler))
    check_globals(Trace.run(unspool, *GLOBALS, "--", "./app", "-a"))


@pytest.mark.guest(
    f"$U trace -o out.jsonl '{GLOBALS[0]}' '{GLOBALS[1]}' -- ./app -a",
    # The host's sys/sdt.h serves every architecture.
    programs={"app": "probed/globals.c -g -idirafter /usr/include/x86_64-linux-gnu"},
    kernels=ARM64_KERNELS[-1:],
)
def test_globals_on_arm64(guest):
    check_globals(Trace.parse(guest.read("out.jsonl")))


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_another_functions_static_is_out_of_scope(unspool, build, compiler):
    app = build("probed/globals.c", "-g", compiler=compiler)
    assert "is called 'calls'" in unspool.refuses("trace", "uprobe:main { calls }", "--", app)


def test_a_library_sees_the_programs_copy_of_its_variable(unspool, build):
    """Without debug info, a variable's size says what it is."""
    probes = ("uprobe:libc:getopt { optind, optind@ret }", "uprobe:sell { sold, optind }")
    trace = Trace.run(unspool, *probes, "--", build("probed/globals.c"), "-a")
    assert trace.rows == [(1, 2), (-1, 2), (4, 2)]


@pytest.mark.parametrize(
    "build_with",
    [
        "g++ -O0",
        "g++ -O2",
        "g++ -O0 -D_GLIBCXX_USE_CXX11_ABI=0",
        "clang++-19 -O0",
        "clang++-19 -O2 -D_GLIBCXX_USE_CXX11_ABI=0",
        "clang++-19 -O2 -stdlib=libc++",
        "clang++-19 -O0 -stdlib=libc++ -fstandalone-debug",
    ],
)
def test_strings_of_each_cxx_library(unspool, build, build_with):
    compiler, *flags = build_with.split()
    app = build("probed/strings.cc", "-g", *flags, compiler=compiler)
    probe = 'uprobe:take { text, copy, view, order.town, *order, ret } if text != "x"'
    assert Trace.run(unspool, probe, "--", app).rows == [
        (text, text, text, text, {"id": 1, "town": text}, text + "!")
        for text in ("", "short", "a text too long for the small buffer")
    ]


@pytest.mark.parametrize("level", ["0", "3"])
def test_rust_enums_read_as_rust_prints_them(unspool, build, level):
    app = build("probed/enums.rs", "-g", f"-Copt-level={level}")
    expected = []
    for line in run(app).stdout.splitlines():
        name, shown = line.split(" ", 1)
        shown = re.sub(r" \{ (.*) \}", r"{\1}", shown).replace(": ", "=")
        expected.append(f"{name}(value={shown}, after=77) ret={shown}")
    unspool.run("trace", "-o", "out", "uprobe:case_*", "--", app)
    assert re.findall(r"case_.*", (unspool.folder / "out").read_text()) == expected


def test_rust_variants_in_fields_conditions_and_json(unspool, build):
    app = build("probed/enums.rs", "-g", "-Copt-level=3")
    probes = (
        "uprobe:case_shape { value, value.Line.1, value.Move.down } if value != Dot",
        "uprobe:case_text { value.Some } if value == Some",
        "uprobe:case_nested { value } if value.Some == None",
    )
    assert Trace.run(unspool, *probes, "--", app).rows == [
        ({"Some": "None"},),
        ("north",),
        ({"Line": [1, -2]}, -2, None),
        ({"Move": {"across": 3, "down": -4}}, None, -4),
        ({"Label": "a"}, None, None),
    ]
    failures = ("--errors", "uprobe:case_message { ret.Err }", "uprobe:case_int { ret }")
    assert Trace.run(unspool, *failures, "--", app).rows == [("None",), ("no stock",)]


def test_go_generics_globals_and_outputs(unspool, build):
    probes = (
        "uprobe:main.Larger { a, b, ret, main.sold } if sold >= 40",
        "uprobe:main.First { items[1], items[1].Town, ret.ID, count }",
        "uprobe:main.*Put { box.Content@ret, content, count }",
        "uprobe:main.fill { *out, *out@ret } if depth == 100",
    )
    rows = Trace.run(unspool, *probes, "--", build("probed/generics.go")).rows
    assert rows[:3] == [(3, 4, 4, 40), ("north", "south", "south", 44), ("north", None, None, 2)]
    assert rows[3][1:] == ("west", 1, 2)
    assert rows[4:] == [("south", "south", 3), (0, sum(range(101)))]
