"""Prints how `report` and the page cope with a large profile, and with a tenth of it."""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from measure import Command, markdown_table, measure, summarize

ROOT = Path(__file__).resolve().parents[1]
SIZES = (20_000, 200_000)
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def write_stacks(path: Path, count: int, seed: int = 1) -> None:
    """Distinct stacks of 15 to 45 frames, over a call graph of 20,000 functions."""
    rng = random.Random(seed)
    names = [f"space{i % 40}::Class{i % 700}::method{i}" for i in range(20_000)]
    stacks: dict[tuple[int, ...], int] = {}
    while len(stacks) < count:
        stack = [0]
        for _ in range(rng.randint(14, 44)):
            stack.append((stack[-1] * 7 + 1 + int(rng.expovariate(1.3))) % len(names))
        stacks[tuple(stack)] = rng.randint(1, 20)
    with path.open("w") as file:
        for frames, weight in stacks.items():
            print(";".join(names[frame] for frame in frames), weight, file=file)


def time_page(browser: Browser, path: Path) -> dict[str, float]:
    page = browser.new_page(viewport={"width": 1400, "height": 850}, reduced_motion="reduce")
    page.goto(path.as_uri())
    page.wait_for_selector("#loading", state="hidden")
    times = {"Page: open": page.evaluate(f"{PAINTED}.then(() => performance.now())")}
    actions: dict[str, Callable[[], None]] = {
        "hover": lambda: page.mouse.move(100, 220),
        "zoom": lambda: page.mouse.click(100, 220),
        "search": lambda: page.fill("#search", "method7"),
        "invert": lambda: page.dispatch_event("#invert", "click"),
    }
    for name, act in actions.items():
        start = time.monotonic()
        act()
        page.evaluate(PAINTED)
        times[f"Page: {name}"] = (time.monotonic() - start) * 1e3
    page.close()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/unspool")
    arguments = parser.parse_args()
    times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        for size in SIZES:
            write_stacks(Path(folder, f"{size}.folded"), size)
            write_stacks(Path(folder, f"{size}.after"), size, seed=2)
        for size in SIZES * arguments.rounds:
            folded, pprof, html = (
                Path(folder, f"{size}.{end}") for end in ("folded", "pb.gz", "html")
            )
            reports: dict[str, Command] = {
                "folded to pprof": [folded, "-o", pprof],
                "table": [pprof],
                "tree": [pprof, "--tree"],
                "pprof to HTML": [pprof, "-o", html],
            }
            for name, flags in reports.items():
                usage = measure([arguments.binary, "report", *flags], {})
                times[f"report: {name}"][size].append(usage.cpu * 1e3)
            diff: Command = [arguments.binary, "diff", "--total", folded]
            usage = measure([*diff, folded.with_suffix(".after")], {})
            times["diff --total"][size].append(usage.cpu * 1e3)
            for name, milliseconds in time_page(browser, html).items():
                times[name][size].append(milliseconds)

    rows = [["Milliseconds", *(f"{size:,} stacks" for size in SIZES), "Ratio"]]
    for name, by_size in times.items():
        small, large = by_size.values()
        ratios = [b / a for a, b in zip(small, large, strict=True)]
        rows.append([name, summarize(small), summarize(large), summarize(ratios)])
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
