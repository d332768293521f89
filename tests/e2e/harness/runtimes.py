"""The runtimes that scripts/setup/runtimes installs, and stacks with their files and lines."""

import gzip
import json
from collections import Counter
from pathlib import Path

from harness import CACHE
from harness.protobuf import read_message, read_varint

PYTHONS = ["3.9", "3.10", "3.11", "3.12", "3.13", "3.14"]
FREE_THREADED = ["3.13t", "3.14t"]
NODES = ["20", "22", "24", "26"]
JAVAS = ["8", "11", "17", "21", "25"]
DOTNETS = ["8", "9", "10"]
ERLANGS = ["debian", "26", "27", "28", "29"]
GOS = ["1.16", "1.20", "system"]
ALL_GOS = [*(f"1.{minor}" for minor in range(16, 26)), "system"]
# With these it needs no ICU, and leaves no socket in /tmp.
DOTNET_SETTINGS = ["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "DOTNET_EnableDiagnostics=0"]


def prefix(name):
    path = CACHE / "runtimes" / name
    assert (path / ".installed").exists(), f"{name} is not installed: run scripts/setup/runtimes"
    return path


def python(version):
    if version == "debian":
        return Path("/usr/bin/python3")
    package = f"freethreading-{version[:-1]}" if version in FREE_THREADED else version
    return prefix(f"python-{package}") / f"bin/python{version}"


def node(version):
    return (
        Path("/usr/bin/node") if version == "system" else prefix(f"nodejs-{version}") / "bin/node"
    )


def go(version):
    return "go" if version == "system" else prefix(f"go-nocgo-{version}") / "bin/go"


def java_home(version):
    return (prefix(f"openjdk-{version}") / "bin/java").resolve().parents[1]


def dotnet_home(version):
    return (
        prefix("dotnet-sdk-10" if version == "10" else f"dotnet-runtime-{version}") / "lib/dotnet"
    )


def dotnet_compiler():
    """It builds for the oldest version, whose programs the others run too."""
    home = dotnet_home("10")
    [compiler] = home.glob("sdk/*/Roslyn/bincore/csc.dll")
    libraries = dotnet_home(DOTNETS[0]).glob("shared/Microsoft.NETCore.App/*/System*.dll")
    options = ["-nologo", "-unsafe", "-optimize", "-debug:portable"]
    references = [f"-r:{library}" for library in libraries]
    return ["env", *DOTNET_SETTINGS, home / "dotnet", compiler, *options, *references]


def erlang_home(version):
    return Path("/usr") if version == "debian" else prefix(f"erlang-{version}")


def _packed(values):
    for value in values:
        at = 0
        while isinstance(value, bytes) and at < len(value):
            number, at = read_varint(value, at)
            yield number
        if isinstance(value, int):
            yield value


def thread_names(unspool, path="out.pb.gz"):
    unspool.run("report", path, "-o", "out.speedscope.json")
    document = json.loads((unspool.folder / "out.speedscope.json").read_text())
    return " / ".join(profile["name"] for profile in document["profiles"])


def record(unspool, *arguments, **options):
    """Also writes out.pb.gz, which has the files and lines."""
    return unspool.record("-o", "out.pb.gz", *arguments, **options)


def traced_frames(unspool, probe, *command):
    """Every frame on the stack of some hit of the probe."""
    unspool.run("trace", "--json", "-o", "events", f"{probe} {{ stack }}", "--", *command)
    events = map(json.loads, (unspool.folder / "events").read_text().splitlines())
    return {frame for event in events for frame in event["stack"]}


def located_stacks(path):
    """From a pprof file: the weight of each stack of (function, file, line), root first."""
    profile = read_message(gzip.decompress(Path(path).read_bytes()))
    strings = [text.decode() for text in profile[6]]
    functions = {
        f[1][0]: (strings[sum(f[2])], strings[sum(f[4])]) for f in map(read_message, profile[5])
    }
    locations = {
        location[1][0]: [
            (*functions[line[1][0]], sum(line[2])) for line in map(read_message, location[4])
        ]
        for location in map(read_message, profile[4])
    }
    stacks = Counter()
    for sample in map(read_message, profile[2]):
        frames = [frame for location in _packed(sample[1]) for frame in locations[location]]
        stacks[tuple(reversed(frames))] += next(_packed(sample[2]))
    return stacks
