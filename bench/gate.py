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
# They take turns, as the two sides of a gate should.
VARIANTS = {
    "10% in one function": ["10", "one"],
    "Before": ["0", "one"],
    "10% everywhere": ["10", "every"],
    "The same": ["0", "one"],
}


def record_runs(binary: Path, folder: Path, turns: int, frequency: int) -> dict[str, list[Path]]:
    program = folder / "fixed_work"
    subprocess.run(["cc", "-O2", ROOT / "bench/programs/fixed_work.c", "-o", program], check=True)
    seconds = measure([program, "2000", "0", "one"], {}).cpu
    rounds = str(round(2000 * SAMPLES / frequency / seconds))
    files: dict[str, list[Path]] = {name: [] for name in VARIANTS}
    for turn in range(turns):
        for number, (name, arguments) in enumerate(VARIANTS.items()):
            files[name].append(folder / f"{turn}-{number}.pb.gz")
            record = [str(binary), "record", "-F", str(frequency), "-o", str(files[name][-1])]
            measure([*record, "--", program, rounds, *arguments], {})
    return files


def fails(binary: Path, before: list[Path], after: list[Path]) -> bool:
    command: list[str | Path] = [binary, "diff", *before, "--against", *after]
    status = subprocess.run([*command, "--fail-above", "1"], capture_output=True, check=False)
    if status.returncode > 1:
        raise SystemExit(status.stderr.decode())
    return status.returncode == 1


def count_samples(binary: Path, path: Path) -> int:
    lines = measure([binary, "report", path, "-o", "-"], {}).stdout.splitlines()
    return sum(int(line.split()[-1]) for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=30)
    parser.add_argument("--comparisons", type=int, default=500)
    parser.add_argument("--frequency", type=int, default=999)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        files = record_runs(arguments.binary, Path(folder), arguments.turns, arguments.frequency)
        base = files.pop("Before")
        totals = [count_samples(arguments.binary, path) for path in base]
        rows = [["Runs a side", *files]]
        for count in 1, 3, 5, 10:
            rows.append([str(count)])
            for name, paths in files.items():
                failures = 0
                for _ in range(arguments.comparisons):
                    turns = rng.sample(range(arguments.turns), count)
                    sides = [[side[turn] for turn in turns] for side in (base, paths)]
                    if name == "The same":
                        rng.shuffle(sides)
                    failures += fails(arguments.binary, *sides)
                rows[-1].append(f"{failures / arguments.comparisons:.1%}")
    mean = statistics.mean(totals)
    print(f"Before: {mean:,.0f} samples, ±{statistics.stdev(totals) / mean:.1%} from run to run\n")
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
