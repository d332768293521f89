"""What the end-to-end tests share. conftest.py has the fixtures; docs/testing.md, examples."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PROGRAMS = ROOT / "tests" / "programs"
# Where scripts/test keeps the tools that Debian does not package.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "unspool-dev"
