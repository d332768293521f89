"""tidy.py BUILD CACHE FILE...: runs clang-tidy on what has changed since it was last clean.

A header is checked through a source file that includes it. A source file that CMake does not
compile takes its flags from the nearest compile_flags.txt.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIDY = "clang-tidy-19"


@dataclass
class Unit:
    file: Path
    directory: Path
    arguments: list[str]
    inputs: set[Path] = field(default_factory=set)  # Empty if it could not be preprocessed.


def settings_above(file: Path, name: str) -> list[Path]:
    """The project's files called `name` that apply to `file`, nearest first."""
    candidates = (folder / name for folder in file.parents if folder.is_relative_to(ROOT))
    return [candidate for candidate in candidates if candidate.exists()]


def find_units(build: Path, sources: Iterable[Path]) -> dict[Path, Unit]:
    units: dict[Path, Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if not file.is_relative_to(build):
            units[file] = Unit(file, Path(entry["directory"]), shlex.split(entry["command"]))
    for file in sources:
        if file in units:
            continue
        flags = settings_above(file, "compile_flags.txt")
        if not flags:
            sys.exit(f"{file} is in no CMake target, and no compile_flags.txt applies to it")
        compiler = ["clang-19"] if file.suffix == ".c" else ["clang++-19", "-std=c++20"]
        compiler[0] = f"/usr/bin/{compiler[0]}"
        arguments = [*compiler, *flags[0].read_text().split(), "-c", str(file)]
        units[file] = Unit(file, flags[0].parent, arguments)
    return units


def write_database(units: Iterable[Unit], path: Path) -> None:
    entries = [
        {"file": str(unit.file), "directory": str(unit.directory), "arguments": unit.arguments}
        for unit in units
    ]
    path.write_text(json.dumps(entries))


def scan_inputs(units: dict[Path, Unit], database: Path) -> None:
    # Errors are left for clang-tidy to report.
    command = ["clang-scan-deps-19", f"-compilation-database={database}"]
    scan = subprocess.run(command, capture_output=True, text=True, check=False)
    for rule in scan.stdout.replace("\\\n", " ").splitlines():
        names = rule.partition(": ")[2].replace("\\ ", "\0").split()
        inputs = [real_path(name.replace("\0", " ")) for name in names]
        if inputs and inputs[0] in units:
            units[inputs[0]].inputs = set(inputs)


@cache
def real_path(name: str) -> Path:
    return Path(name).resolve()


@cache
def fingerprint(file: Path) -> str:
    if file.is_relative_to(ROOT):
        return f"{file.relative_to(ROOT)} {hashlib.sha256(file.read_bytes()).hexdigest()}"
    status = file.stat()
    return f"{file} {status.st_size} {status.st_mtime_ns}"


def cache_key(unit: Unit) -> str:
    """Covers all that the result depends on, but not where the checkout lies."""
    files = {*unit.inputs, *settings_above(unit.file, ".clang-tidy"), real_path(f"/usr/bin/{TIDY}")}
    flags = [argument.replace(str(ROOT), ".") for argument in unit.arguments]
    return hashlib.sha256(
        "\n".join([*flags, *sorted(map(fingerprint, files))]).encode()
    ).hexdigest()


def choose_units(units: dict[Path, Unit], files: list[Path]) -> list[Unit]:
    chosen = [units[file] for file in files if file in units]
    for header in (file for file in files if file not in units):
        users = [unit for unit in units.values() if header in unit.inputs]
        if users and not any(header in unit.inputs for unit in chosen):
            chosen.append(min(users, key=lambda unit: len(unit.inputs)))
    # The largest first, so that the cores finish together.
    return sorted(chosen, key=lambda unit: -len(unit.inputs))


def is_clean(unit: Unit, database: Path, clean_results: Path) -> bool:
    marker = clean_results / cache_key(unit)
    if unit.inputs and marker.exists():
        return True
    command = [TIDY, "--quiet", "-p", str(database.parent), str(unit.file)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    marker.touch()
    return True


def main() -> int:
    build, clean_results, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    clean_results.mkdir(parents=True, exist_ok=True)
    sources = [file for file in files if file.suffix != ".h"]
    units = find_units(build, sources)
    if len(sources) == len(files):
        units = {file: units[file] for file in sources}
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "compile_commands.json")
        write_database(units.values(), database)
        scan_inputs(units, database)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            chosen = choose_units(units, files)
            results = list(pool.map(lambda unit: is_clean(unit, database, clean_results), chosen))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
