"""Interpreters whose scenes print their own backtraces, and how stacks are held against those."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harness import PROGRAMS
from harness.runtimes import located_stacks, prefix


@dataclass(frozen=True)
class Interpreter:
    """One version of a language, or Debian's own, which is stripped."""

    language: str
    version: str
    flags: tuple[str, ...] = ()

    @property
    def path(self):
        if self.version == "debian":
            return Path("/usr/bin") / self.language
        return prefix(f"{self.language}-{self.version}") / "bin" / self.language

    @property
    def scenes(self):
        return PROGRAMS / f"scenes.{SUFFIXES[self.language]}"

    def command(self, *scenes):
        return (self.path, *self.flags, self.scenes, *scenes)

    def comparable(self, frames):
        """The frames that this version's backtraces have too, as those name them."""
        if self.language != "ruby":
            return tuple(frame for frame in frames if is_script(frame[1]))
        # Ruby has classes in its names only from 3.4.
        kept = [frame for frame in frames if frame[1].endswith(".rb")]
        return tuple(kept if self.names_classes else map(without_class, kept))

    @property
    def names_classes(self):
        return self.version in ("3.4", "4.0")

    def __str__(self):
        return "-".join(
            (self.language, self.version, *(flag.lstrip("-") for flag in self.flags[-1:]))
        )


RUBYS_OWN = {"each", "each_entry", "fork", "new", "sort_by"}
SUFFIXES = {"ruby": "rb", "php": "php", "perl": "pl", "luajit": "lua"}
RUBIES = [Interpreter("ruby", each) for each in ("2.7", "debian", "3.2", "3.3", "3.4", "4.0")]
PHPS = [Interpreter("php", each) for each in ("7.4", "8.0", "8.1", "debian", "8.5")]
PERLS = [Interpreter("perl", each) for each in ("5.32", "debian", "5.44")]
LUAJITS = [Interpreter("luajit", each) for each in ("debian", "2.1")]
LUAS = [Interpreter("luajit", each, ("-joff",)) for each in ("debian", "2.1")]
YJITS = [
    Interpreter("ruby", each, ("--yjit-call-threshold=1", "--yjit"))
    for each in ("debian", "3.3", "3.4", "4.0")
]
PHP_JITS = [
    Interpreter(
        "php",
        each,
        ("-dopcache.enable_cli=1", "-dopcache.jit_buffer_size=16M", f"-dopcache.jit={mode}"),
    )
    for each in ("debian", "8.5")
    for mode in ("tracing", "function")
]


def is_script(file):
    return file.endswith((".php", ".pl", ".lua", "eval()'d code")) or file.startswith("(eval ")


def without_class(frame):
    name, file, line = frame
    *blocks, method = name.split(" ")
    return " ".join([*blocks, method.replace("#", ".").rpartition(".")[2]]), file, line


def is_named(name, wanted):
    return re.search(rf"(^|[#:.]){wanted}(/\d+)?$", name, re.IGNORECASE) is not None


def printed_callers(interpreter, output):
    for line in output.splitlines():
        frames = [tuple(frame) for frame in json.loads(line)]
        yield interpreter.comparable([frame for frame in frames if not is_rubys_c_method(frame)])


def is_rubys_c_method(frame):
    """Ruby's backtraces give these their caller's file and line."""
    return frame[1].endswith(".rb") and without_class(frame)[0] in RUBYS_OWN


def check_against_backtraces(interpreter, recording, at_least=10, truncated=0.01):
    """Every sample inside burn() has the callers that some call of it printed, and each is seen."""
    expected = set(printed_callers(interpreter, recording.stdout))
    seen = Counter()
    for stack, weight in located_stacks("out.pb.gz").items():
        frames = interpreter.comparable(stack)
        at = [index for index, (name, _, _) in enumerate(frames) if is_named(name, "burn")]
        # A name can't be read while the kernel copies its page, as it does after a fork.
        if at and not any(name.startswith(("[truncated", "[unknown]")) for name, _, _ in stack):
            seen[frames[: at[0]]] += weight
    assert expected
    others = {callers[-6:]: seen[callers] for callers in set(seen) - expected}
    assert not others, f"{others} are not among {[callers[-6:] for callers in expected]}"
    assert not [callers[-6:] for callers in expected if seen[callers] < at_least]
    assert sum(recording.stats["truncated"].values()) <= truncated * recording.stats["taken"]
