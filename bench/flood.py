"""Whether `unspool agent` keeps its budget under a flood of new stacks, binaries and processes.

Run it through bench/run.
"""

import argparse
import contextlib
import math
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from agent import MEGABYTE, ROOT, Agent, running, total
from measure import Command, markdown_table

OFF_CPU = ["-e", "cpu", "-e", "off-cpu"]
# The agent's flags, and whether its sink answers.
CASES: dict[str, tuple[list[str], bool]] = {
    "defaults": ([], True),
    "fast": (["-F", "999"], True),
    "off-cpu": (OFF_CPU, True),
    "long": (["-F", "999", "--interval", "1h"], True),
    "outage": (["-F", "999"], False),
    "all": (["-F", "999", *OFF_CPU, "--interval", "1h"], False),
}
DEPTH = "200"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


class Original:
    """A binary, of which each copy has a build ID of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        build_id = bytes.fromhex(output_of("readelf", "-n", path).split("Build ID:")[1].split()[0])
        with path.open("rb") as file:
            self._id_offset = file.read(1 << 16).index(build_id)

    @contextlib.contextmanager
    def copied_to(self, copy: Path) -> Iterator[Path]:
        shutil.copy(self.path, copy)
        with copy.open("r+b") as file:
            file.seek(self._id_offset)
            file.write(os.urandom(8))
        yield copy
        copy.unlink()


class Repeater:
    """Does something over and over on a thread, and counts the times."""

    def __init__(self, stack: contextlib.ExitStack, action: Callable[[], None]) -> None:
        self.count = 0
        self._action = action
        self._ending = threading.Event()
        thread = threading.Thread(target=self._run)
        thread.start()
        stack.callback(thread.join)
        stack.callback(self._ending.set)

    def _run(self) -> None:
        while not self._ending.is_set():
            self._action()
            self.count += 1


def run(command: Command, **variables: str) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | variables)


def start_flood(stack: contextlib.ExitStack, folder: Path) -> list[Repeater]:
    """Returns the streams of new binaries: small programs, a compiler, and LLVM's library."""
    maze = folder / "maze"
    run(["gcc", "-O2", "-g", ROOT / "tests/programs/maze.c", "-o", maze])
    small = Original(maze)
    compiler = Original(Path(output_of("g++", "-print-prog-name=cc1plus")))
    llvm = re.search(r"libLLVM\S* => (\S+)", output_of("ldd", str(shutil.which("opt-19"))))
    assert llvm
    library = Original(Path(llvm[1]))
    source = folder / "source.cc"
    source.write_text(output_of("g++", "-E", ROOT / "bench/programs/compile_me.cc"))
    module = folder / "module.ll"
    module.write_text("".join(f"define i32 @f{n}() {{ ret i32 {n} }}\n" for n in range(2000)))

    def run_small() -> None:
        with small.copied_to(folder / "small") as copy:
            run([copy, "15", DEPTH])

    def run_compiler() -> None:
        with compiler.copied_to(folder / "cc1plus") as copy:
            run([copy, "-quiet", "-fpreprocessed", "-fsyntax-only", source, "-o", os.devnull])

    def run_library() -> None:
        with library.copied_to(folder / library.path.name):
            run(["opt-19", "-O2", module, "-o", os.devnull], LD_LIBRARY_PATH=str(folder))

    stack.enter_context(running([maze, "86400000", DEPTH, "50"]))
    return [Repeater(stack, action) for action in (run_small, run_compiler, run_library)]


def anonymous_bytes(process: Path) -> int:
    return 1024 * int(total("RssAnon:", (process / "status").read_text()))


def held_by_descriptors(process: Path) -> int:
    """BPF maps and rings as the kernel counts them, and files that exist only in memory."""
    held = 0
    for link in (process / "fd").iterdir():
        with contextlib.suppress(OSError, IndexError):
            target = os.readlink(link)
            if "bpf-map" in target:
                details = (process / "fdinfo" / link.name).read_text()
                held += int(details.split("memlock:")[1].split()[0])
            elif target.startswith("/memfd:"):
                held += link.stat().st_size
    return held


def watch(agent: Agent, seconds: float) -> list[int]:
    """The agent's memory a hundred times a second, for that long or until it exits."""
    process = Path(f"/proc/{agent.process.pid}")
    readings: list[int] = []
    end = time.monotonic() + seconds
    while time.monotonic() < end and agent.process.poll() is None:
        held = held_by_descriptors(process)
        for _ in range(25):
            readings.append(held + anonymous_bytes(process))
            time.sleep(0.01)
    return readings


def measure(name: str, options: argparse.Namespace) -> tuple[list[str], bool]:
    """Returns a row of the table, and whether the budget was kept."""
    flags, sink_answers = CASES[name]
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # The agent's cache of tables would fill with those of files that never run again.
        os.environ["XDG_CACHE_HOME"] = str(folder)
        agent = Agent(stack, *flags, *options.flags, sink_answers=sink_answers)
        streams = start_flood(stack, folder)
        readings = watch(agent, options.seconds)
        budget = agent.metric("unspool_memory_budget_bytes")
        samples = agent.metric("unspool_samples_total{.*}")
        cut = agent.metric('unspool_samples_total{result="(?:lost|truncated)"}')
        settled = sorted(readings[len(readings) // 2 :])
        profiles = agent.metric("unspool_profiles_total")
        cpu_seconds = agent.metric("process_cpu_seconds_total")
        # The last profile may be the largest.
        agent.process.terminate()
        readings += watch(agent, math.inf)
        sizes = (budget, settled[len(settled) // 2], max(readings))
        row = [
            name,
            *(f"{size / MEGABYTE:.0f}" for size in sizes),
            " + ".join(f"{stream.count:,}" for stream in streams),
            f"{samples:,.0f}",
            f"{cut / max(samples, 1):.2%}",
            f"{profiles:.0f}",
            f"{cpu_seconds:.1f}",
        ]
    return row, max(readings) <= budget


def main() -> None:
    parser = argparse.ArgumentParser(epilog="Other flags are passed to the agent.")
    parser.add_argument("--case", action="append", choices=CASES, help="by default, each")
    parser.add_argument("--seconds", type=int, default=90, help="of each case")
    options, flags = parser.parse_known_args()
    options.flags = flags
    results = {name: measure(name, options) for name in options.case or CASES}
    heading = ["Case", "Budget MB", "Settled MB", "Peak MB", "Binaries", "Samples"]
    heading += ["Lost or cut", "Profiles", "CPU s"]
    print(markdown_table([heading, *(row for row, _ in results.values())]))
    if over := [name for name, (_, is_kept) in results.items() if not is_kept]:
        raise SystemExit(f"over the budget: {', '.join(over)}")


if __name__ == "__main__":
    main()
