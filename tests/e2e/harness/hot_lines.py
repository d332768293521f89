"""tests/programs/hot_lines.c, built from a copy in src/ that a test may change."""

import shutil
from pathlib import Path

from harness import PROGRAMS
from harness.processes import run

# The percentage of `work` that is on the line with each comment.
SHARES = {"Own loop": 62.5, "Inlined call": 25, "In polish": 25, "Plain call": 12.5}


def compile_here(compiler, flags=(), text=None):
    Path("src").mkdir()
    shutil.copy(PROGRAMS / "burn.h", "src")
    Path("src/hot_lines.c").write_bytes(text or (PROGRAMS / "hot_lines.c").read_bytes())
    run(compiler, "-O2", "-g", *flags, "src/hot_lines.c", "-o", "app")


def record_here(unspool, compiler, *options, **how):
    """Leaves ./app and its profile, run.pb.gz."""
    compile_here(compiler, **how)
    unspool.run("record", "-o", "run.pb.gz", *options, "--", "./app")
