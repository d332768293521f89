"""Prints the memory that `serve` takes on a long compile, and how true its coarsened view is."""

import argparse
import json
import re
import signal
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

from measure import markdown_table, measure, summarize

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "bench/programs/compile_me.cc"
COMPILES = ["sh", "-c", 'while g++ -O2 -c "$0" -o /dev/null; do :; done', str(SOURCE)]


def anonymous_megabytes(pid: int) -> float:
    return int(re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def serve(binary: Path, seconds: int, whole: Path, view: Path) -> list[float]:
    """Returns its memory at each tenth of a second."""
    flags = ["-F", "4999", "-d", str(seconds), "-o", str(whole)]
    command = [str(binary), "serve", *flags, "--", *COMPILES]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        messages = iter(server.stderr or [])
        address = next(found[0] for line in messages if (found := re.search(r"http://\S+", line)))
        sizes = []
        end = time.monotonic() + seconds - 1
        while time.monotonic() < end:
            sizes.append(anonymous_megabytes(server.pid))
            time.sleep(0.1)
        next(line for line in messages if "has ended" in line)
        urllib.request.urlretrieve(f"{address}profile.pb.gz", view)
        server.send_signal(signal.SIGINT)
    return sizes


def total_shares(binary: Path, path: Path) -> dict[str, float]:
    rows = map(json.loads, measure([binary, "report", path, "--json"], {}).stdout.splitlines())
    return {f"{row['name']} {row['file']} {row['object']}": row["total_percent"] for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "whole.pb.gz"), Path(folder, "view.pb.gz")
        sizes = serve(arguments.binary, arguments.seconds, *paths)
        whole, view = (total_shares(arguments.binary, path) for path in paths)
    half = len(sizes) // 2
    rows = [
        ["Measure", "Median (range)"],
        ["Anonymous MB, first half", summarize(sizes[:half])],
        ["Anonymous MB, second half", summarize(sizes[half:])],
    ]
    for least in 5, 1, 0.1:
        ratios = [view.get(name, 0) / share for name, share in whole.items() if share >= least]
        rows.append([f"Total on view over the true one, from {least}%", summarize(ratios)])
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
