"""Compiles the programs in tests/programs, each variant once a session."""

import os
import tempfile
from pathlib import Path

from harness import CACHE, PROGRAMS
from harness.processes import run
from harness.runtimes import dotnet_compiler, java_home

ZIG = (CACHE / "venv/bin/python", "-m", "ziglang")
SUFFIXES = {".cs": ".dll", ".erl": ".beam"}


def _command(source, flags, compiler, output):
    match source.suffix:
        case ".c" | ".S":
            return [compiler or "gcc", "-O2", f"-I{PROGRAMS}", source, *flags, "-o", output]
        case ".cc":
            cxx = [compiler or "g++", "-std=c++20"]
            return [*cxx, "-O2", f"-I{PROGRAMS}", source, *flags, "-o", output]
        case ".rs":
            return ["rustc", "--edition=2021", "-O", source, *flags, "-o", output]
        case ".go":
            return [compiler or "go", "build", *flags, "-o", output, source]
        case ".zig":
            return [*ZIG, "build-exe", "-OReleaseFast", source, *flags, f"-femit-bin={output}"]
        case ".java":
            # The result is a jar, because a class's name may need a UTF-8 locale as a file's name.
            tools = java_home("17") / "bin"
            script = f'{tools}/javac --release 8 -d classes "$0"; {tools}/jar cf "$1" -C classes .'
            return ["env", "LC_ALL=C.UTF-8", "sh", "-ec", script, source, output]
        case ".cs":
            return [*dotnet_compiler(), *flags, source, f"-out:{output}"]
        case ".erl":
            # Later releases load what Debian's compiles. The result is named after its module.
            return ["/usr/bin/erlc", "-o", output.parent, source]
        case ".ml":
            # ocamlopt writes its objects beside the source.
            copy = output.parent / source.name
            copy.write_text(source.read_text())
            return ["ocamlopt", *flags, copy, "-o", output]
    raise ValueError(f"no compiler for {source}")


class Builder:
    def __init__(self, folder):
        self._folder = folder
        self._built = {}

    def __call__(self, source, *flags, compiler=None, name=None, env=None) -> Path:
        """build("chain.c", "-static") gives an optimised program. Copy it before changing it."""
        key = (source, flags, compiler, name, str(env))
        if key not in self._built:
            folder = Path(tempfile.mkdtemp(dir=self._folder))
            folder.chmod(0o755)
            output = folder / (name or Path(source).stem + SUFFIXES.get(Path(source).suffix, ""))
            command = _command(PROGRAMS / source, flags, compiler, output)
            run(*command, cwd=folder, env=os.environ | (env or {}), timeout=600)
            self._built[key] = output
        return self._built[key]
