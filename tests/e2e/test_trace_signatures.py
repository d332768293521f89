"""Traced values agree with gdb's, on functions of random signatures."""

import json
import os
import random

import pytest

from harness import CACHE, needs
from harness.guests import ARM64_KERNELS
from harness.processes import run
from harness.traces import Trace

FUNCTIONS = 60
INTEGERS = {
    "signed char": (8, True),
    "unsigned char": (8, False),
    "short": (16, True),
    "int": (32, True),
    "unsigned": (32, False),
    "long": (64, True),
    "unsigned long": (64, False),
    "_Bool": (1, False),
}
FLOATS = ("float", "double")
PROBE = "uprobe:./app:random_*"

# Prints each call's arguments, and the result that main stores, as `trace --json` would.
GDB_SCRIPT = """
import json

def plain(value):
    kind = value.type.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_STRUCT:
        return {field.name: plain(value[field]) for field in kind.fields()}
    if kind.code == gdb.TYPE_CODE_ARRAY:
        return [plain(value[i]) for i in range(kind.range()[1] + 1)]
    return float(value) if kind.code == gdb.TYPE_CODE_FLT else int(value)

calls = []
gdb.execute("rbreak ^random_[0-9]")
gdb.execute("break exit")
gdb.execute("run")
while (frame := gdb.selected_frame()).name().startswith("random_"):
    calls.append({s.name: plain(s.value(frame)) for s in frame.block() if s.is_argument})
    gdb.execute("continue")
for number, call in enumerate(calls):
    call["ret"] = plain(gdb.parse_and_eval(f"result_{number}"))
json.dump(calls, open("gdb.json", "w"))
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.structures = {}  # By name: (type, array length or None, bits or None) for each member.
        self.lines = ["#include <stdlib.h>", '#include "probed/probed.h"']

    def scalar(self):
        return self.random.choice([*INTEGERS, *FLOATS, *FLOATS])

    def type(self, depth=0):
        if depth == 2 or self.random.random() < 0.65:
            return self.scalar()
        members = [self.member(depth + 1) for _ in range(self.random.choice([1, 1, 2, 2, 3, 5]))]
        name = f"struct s{len(self.structures)}"
        self.structures[name] = members
        body = "".join(
            f" {kind} m{i}{f'[{length}]' if length else ''}{f' : {bits}' if bits else ''};"
            for i, (kind, length, bits) in enumerate(members)
        )
        self.lines.append(f"{name} {{{body} }};")
        return name

    def member(self, depth):
        match self.random.randrange(8):
            case 0:
                return (
                    self.random.choice(["short", "long", *FLOATS]),
                    self.random.randint(1, 3),
                    None,
                )
            case 1:
                return self.random.choice(["int", "unsigned"]), None, self.random.randint(2, 31)
        return self.type(depth), None, None

    def value(self, kind, length=None, bits=None):
        if length:
            return "{" + ", ".join(self.value(kind) for _ in range(length)) + "}"
        if kind in self.structures:
            return "{" + ", ".join(self.value(*member) for member in self.structures[kind]) + "}"
        if kind in FLOATS:
            return str(self.random.randint(-999, 999) / 4)
        width, signed = INTEGERS[kind]
        width = bits or width
        return f"{self.random.getrandbits(width) - (signed << width - 1)}{'' if signed else 'u'}"

    def program(self):
        calls = []
        for number in range(FUNCTIONS):
            result, *kinds = (self.type() for _ in range(self.random.randint(1, 15)))
            parameters = ", ".join(f"{kind} p{i}" for i, kind in enumerate(kinds)) or "void"
            uses = "".join(f" USE(&p{i});" for i in range(len(kinds)))
            returned = self.value(result).removeprefix("{").removesuffix("}")
            self.lines += [
                f"{result} result_{number};",
                f"PROBED {result} random_{number}({parameters}) {{",
                f" {uses} return ({result}){{{returned}}};",
                "}",
            ]
            arguments = (
                f"({kind}){self.value(kind)}" if kind in self.structures else self.value(kind)
                for kind in kinds
            )
            calls.append(f"  result_{number} = random_{number}({', '.join(arguments)});")
        return "\n".join([*self.lines, "int main(void) {", *calls, "  exit(0);", "}", ""])


def write_source():
    """Guests' programs are built before any fixture of their tests."""
    seed = int(os.environ.get("SIGNATURES_SEED", "1"))
    path = CACHE / f"signatures-{seed}.c"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(Generator(seed).program())
    return path


SOURCE = write_source()


@pytest.fixture(scope="module")
def expected(build):
    program = build(SOURCE, "-g", "-O0")
    (program.parent / "script.py").write_text(GDB_SCRIPT)
    run("gdb", "-batch", "-nx", "-x", "script.py", program, cwd=program.parent)
    calls = json.loads((program.parent / "gdb.json").read_text())
    assert len(calls) == FUNCTIONS
    return calls


def has_floats(value):
    parts = value.values() if isinstance(value, dict) else value
    return (
        any(map(has_floats, parts)) if isinstance(value, dict | list) else isinstance(value, float)
    )


def compare(seen, true, where, may_lack):
    if seen is None:
        assert may_lack or has_floats(true), f"{where} is unavailable"
    elif isinstance(true, dict | list):
        assert len(seen) == len(true), where
        for key in true if isinstance(true, dict) else range(len(true)):
            compare(seen[key], true[key], f"{where}.{key}", may_lack)
    else:
        assert seen == true, where


def check(trace, expected, *, on_arm64=False):
    """Only floating-point registers are out of reach, and on arm64 a result in memory."""
    assert len(trace.events) == FUNCTIONS
    for event, call in zip(trace.events, expected, strict=True):
        assert list(event["fields"]) == list(call)
        for name, value in call.items():
            may_lack = on_arm64 and name == "ret" and isinstance(value, dict)
            compare(event["fields"][name], value, f"{event['probe']} {name}", may_lack)


@needs.bpf
@needs.uprobes
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_agrees_with_gdb(unspool, build, folder, expected, compiler, level):
    (folder / "app").symlink_to(build(SOURCE, "-g", level, compiler=compiler))
    check(Trace.run(unspool, PROBE, "--", "./app"), expected)


@pytest.mark.guest(
    f"$U trace -o out.jsonl '{PROBE}' -- ./app",
    programs={"app": f"{SOURCE} -g"},
    kernels=ARM64_KERNELS[-1:],
)
def test_agrees_with_gdb_on_arm64(guest, expected):
    check(Trace.parse(guest.read("out.jsonl")), expected, on_arm64=True)


@needs.uprobes
@pytest.mark.parametrize(
    ("used", "values"), [("second", (None, 9)), ("first", (800, None))], ids=["second", "first"]
)
def test_a_piece_that_the_caller_never_passed(unspool, build, folder, used, values):
    (folder / "a.c").write_text(
        "struct pair { long first, second; }; volatile long sink;"
        f"__attribute__((noinline)) void take(struct pair p) {{ sink = p.{used}; }}"
        "int main(void) { take((struct pair){800, 9}); }"
    )
    app = build(folder / "a.c", "-g", compiler="clang-19")
    assert Trace.run(unspool, "uprobe:take { p.first, p.second }", "--", app).rows == [values]
