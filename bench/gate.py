"""Prints how often `diff --fail-above 1` fails, on real runs that are alike or a tenth slower."""

import argparse
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from measure import markdown_table, measure

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = 5000
VARIANTS = {
    "The same": ["0", "one"],
    "10% in one function": ["10", "one"],
    "10% everywhere": ["10", "every"],
}


def record_runs(binary: Path, folder: Path, runs: int, frequency: int) -> dict[str, list[Path]]:
    """The variants take turns, as the two sides of a gate should."""
    program = folder / "fixed_work"
    subprocess.run(["cc", "-O2", ROOT / "bench/programs/fixed_work.c", "-o", program], check=True)
    seconds = measure([program, "2000", "0", "one"], {}).cpu
    rounds = str(round(2000 * SAMPLES / frequency / seconds))
    files: dict[str, list[Path]] = {name: [] for name in VARIANTS}
    for run in range(runs):
        for number, name in enumerate(["The same", *VARIANTS]):
            files[name].append(folder / f"{run}-{number}.pb.gz")
            record = [str(binary), "record", "-F", str(frequency), "-o", str(files[name][-1])]
            measure([*record, "--", program, rounds, *VARIANTS[name]], {})
    return files


def fails(binary: Path, before: list[Path], after: list[Path]) -> bool:
    command = [binary, "diff", *before, "--against", *after]
    status = subprocess.run([*command, "--fail-above", "1"], capture_output=True, check=False)
    if status.returncode > 1:
        raise SystemExit(status.stderr.decode())
    return status.returncode == 1


def count_samples(binary: Path, path: Path) -> int:
    lines = measure([binary, "report", path, "-o", "-"], {}).stdout.splitlines()
    return sum(int(line.split()[-1]) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15, help="of each slower variant")
    parser.add_argument("--comparisons", type=int, default=1000)
    parser.add_argument("--frequency", type=int, default=999)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    rng = random.Random(1)
    rows = [["Runs a side", *VARIANTS]]
    with tempfile.TemporaryDirectory() as folder:
        files = record_runs(arguments.binary, Path(folder), arguments.runs, arguments.frequency)
        same = files["The same"]
        totals = [count_samples(arguments.binary, path) for path in same]
        for count in 1, 3, 5:
            rows.append([str(count)])
            for paths in files.values():
                failures = 0
                for _ in range(arguments.comparisons):
                    before = rng.sample(same, count)
                    after = rng.sample([path for path in paths if path not in before], count)
                    failures += fails(arguments.binary, before, after)
                rows[-1].append(f"{failures / arguments.comparisons:.1%}")
    mean = statistics.mean(totals)
    print(
        f"{len(totals)} runs alike: {mean:,.0f} samples, ±{statistics.stdev(totals) / mean:.1%}\n"
    )
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
