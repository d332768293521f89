"""Prints what naming addresses costs with Unspool and with its peers, in alternating runs."""

import argparse
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from measure import Command, markdown_table, summarize

ROOT = Path(__file__).resolve().parents[1]


def random_addresses(binary: Path, count: int) -> str:
    """Each byte of each function is as likely as another."""
    table = subprocess.check_output(["nm", "-S", "--defined-only", binary], text=True)
    rows = [row for row in map(str.split, table.splitlines()) if len(row) == 4 and row[2] in "tTW"]
    spans = sorted({(int(row[0], 16), int(row[1], 16)) for row in rows})
    rng = random.Random(1)
    chosen = rng.choices(spans, weights=[size for _, size in spans], k=count)
    addresses = sorted(start + rng.randrange(size) for start, size in chosen)
    return "".join(f"{address:#x}\n" for address in addresses)


def cost(command: Command, addresses: Path, report: Path) -> tuple[float, float]:
    """Milliseconds and peak megabytes. Our own child's peak would start at our own size."""
    with addresses.open() as stdin:
        start = time.monotonic()
        subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", report, *command],
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"DEBUGINFOD_URLS": ""},
            check=True,
        )
        return (time.monotonic() - start) * 1e3, int(report.read_text()) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        default=ROOT / "build/release/unspool",
        help="a file with DWARF",
    )
    parser.add_argument("--addresses", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer", choices=["llvm-symbolizer", "libdw"], default="llvm-symbolizer")
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    commands: dict[str, Command] = {
        "Unspool": [arguments.binary, "inspect", arguments.file, "-"],
        "llvm-symbolizer": ["llvm-symbolizer-19", f"--obj={arguments.file}"],
        "libdw": ["eu-addr2line", "--functions", "--inlines", "--demangle", "-e", arguments.file],
    }

    order = ["Unspool", arguments.peer]
    costs: dict[str, list[tuple[float, float]]] = {name: [] for name in order}
    with tempfile.TemporaryDirectory() as folder:
        addresses = Path(folder, "addresses")
        addresses.write_text(random_addresses(arguments.file, arguments.addresses))
        for _ in range(arguments.rounds):
            for name in order:
                costs[name].append(cost(commands[name], addresses, Path(folder, "report")))
            order.reverse()

    rows = [["Measure", "Unspool", arguments.peer, "Ratio"]]
    for column, title in enumerate(["Time, ms", "Peak memory, MB"]):
        ours, theirs = ([run[column] for run in runs] for runs in costs.values())
        ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
        rows.append([title, summarize(ours), summarize(theirs), summarize(ratios)])
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
