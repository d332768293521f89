"""Reads `unspool inspect`, and holds it against llvm-symbolizer.

On a binary of your own:  PYTHONPATH=tests/e2e python3 -m harness.names BINARY [ADDRESSES]
"""

import bisect
import json
import os
import random
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass

from harness import ROOT


@dataclass(frozen=True)
class Frame:
    name: str
    file: str = ""
    line: int = 0
    column: int = 0


def _output(*command, text=""):
    env = os.environ | {"DEBUGINFOD_URLS": ""}
    command = [str(part) for part in command]
    options = {"capture_output": True, "text": True, "errors": "replace", "check": True}
    return subprocess.run(command, input=text, env=env, **options).stdout


def parse_frames(text):
    """From the output of `inspect ELF ADDRESS...`: each address's frames, innermost first."""
    frames = defaultdict(list)
    for row in text.splitlines():
        address, name, *place = row.split("\t")
        name = re.sub(r"(_\[i\]|\+0x[0-9a-f]+)$", "", name)
        file, line, column = "", 0, 0
        if place:
            file, line, column = re.fullmatch(r"(.*?):(\d+)(?::(\d+))?", place[0]).groups(0)
        frames[int(address, 16)].append(Frame(name, file, int(line), int(column)))
    return dict(frames)


def functions(binary, *options):
    """(start, size, name) of each function that nm knows."""
    rows = _output("llvm-nm-19", "-S", "--defined-only", *options, binary).splitlines()
    fields = (row.split(maxsplit=3) for row in rows)
    found = (f for f in fields if len(f) == 4 and f[2] in "tTW")
    return sorted((int(f[0], 16), int(f[1], 16), f[3].partition("@")[0]) for f in found)


def address_of(binary, name, *options):
    return next(start for start, _, symbol in functions(binary, *options) if symbol == name)


def random_addresses(binary, count):
    """Each byte of each function is as likely as another."""
    spans = sorted({(start, size) for start, size, _ in functions(binary) if size})
    rng = random.Random(1)
    chosen = rng.choices(spans, weights=[size for _, size in spans], k=count)
    return sorted({start + rng.randrange(size) for start, size in chosen})


def our_frames(unspool, binary, addresses, *options):
    text = "\n".join(map(hex, addresses))
    return parse_frames(_output(unspool, "inspect", *options, binary, "-", text=text))


def llvm_frames(binary, addresses):
    command = ("llvm-symbolizer-19", "--output-style=JSON", "--no-demangle", f"--obj={binary}")
    answers = map(json.loads, _output(*command, text="\n".join(map(hex, addresses))).splitlines())
    return {
        int(answer["Address"], 16): [
            Frame(frame["FunctionName"], frame["FileName"], frame["Line"], frame["Column"])
            for frame in answer["Symbol"]
        ]
        for answer in answers
    }


class Referee:
    """`reference` is a file with the same code whose debug info llvm-symbolizer can read."""

    def __init__(self, reference):
        self._reference = reference
        self._aliases = defaultdict(set)
        for start, _, name in functions(reference):
            self._aliases[start].add(name)
        self._starts = sorted(self._aliases)

    def differences(self, ours):
        theirs = llvm_frames(self._reference, ours)
        return [
            (hex(a), ours[a], theirs[a]) for a in ours if not self._agree(a, ours[a], theirs[a])
        ]

    def _agree(self, address, ours, theirs):
        aliases = self._aliases[self._starts[bisect.bisect(self._starts, address) - 1]]
        # LLVM picks one of the functions that were folded, where we name them all.
        if " or " in ours[-1].name:
            names = re.sub(r" or \d+ more$", "", ours[-1].name).split(" or ")
            return len(set(names)) == len(names) and set(names) <= aliases
        if len(ours) != len(theirs) or not all(map(self._same_place, ours, theirs)):
            return False
        outermost = ours[-1].name in aliases or self._same_name(ours[-1], theirs[-1])
        return outermost and all(map(self._same_name, ours[:-1], theirs[:-1]))

    @staticmethod
    def _same_place(ours, theirs):
        # Without a line table, LLVM takes a file's name from the symbol table.
        same_file = ours.file == theirs.file or (not ours.file and not theirs.line)
        return same_file and (ours.line, ours.column) == (theirs.line, theirs.column)

    @staticmethod
    def _same_name(ours, theirs):
        def stem(name):
            name = re.sub(r"(\.(cold|isra|part|constprop|llvm|localalias|\d+))+$", "", name)
            # GCC describes all the variants of a constructor or destructor as one.
            return re.sub(r"([CD]|CI)[0-5]", r"\1", name)

        # Where there is no linkage name, LLVM gives the bare name and we add its scopes.
        return stem(ours.name) == stem(theirs.name) or ours.name.endswith("::" + theirs.name)


if __name__ == "__main__":
    path, wanted = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 10_000
    program = os.environ.get("UNSPOOL") or ROOT / "build/release/unspool"
    named = our_frames(program, path, random_addresses(path, wanted), "--no-demangle")
    differing = Referee(path).differences(named)
    for difference in differing:
        print(*difference, sep="\n  ")
    depth = sum(map(len, named.values())) / len(named)
    print(f"{len(named) - len(differing)} of {len(named)} agree, {depth:.1f} frames each")
    sys.exit(len(differing) > len(named) / 1000)
