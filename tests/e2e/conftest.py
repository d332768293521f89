import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import ROOT  # noqa: E402
from harness.processes import Process  # noqa: E402
from harness.programs import Builder  # noqa: E402
from harness.tool import Tool  # noqa: E402


@pytest.fixture(scope="session")
def session_folder():
    """Unlike pytest's own folders, other users can enter this one."""
    with tempfile.TemporaryDirectory(prefix="unspool-test-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture(scope="session")
def binary(session_folder):
    """A copy of $UNSPOOL or the release build, which any user can run and no rebuild disturbs."""
    built = Path(os.environ.get("UNSPOOL") or ROOT / "build/release/unspool")
    if not built.exists():
        pytest.exit(f"{built} does not exist: run scripts/build", returncode=2)
    return Path(shutil.copy(built, session_folder / "unspool"))


@pytest.fixture(scope="session")
def build(session_folder):
    return Builder(session_folder)


@pytest.fixture
def folder(session_folder, monkeypatch):
    """The test's own current folder, writable by any user."""
    with tempfile.TemporaryDirectory(dir=session_folder) as name:
        os.chmod(name, 0o777)
        monkeypatch.chdir(name)
        yield Path(name)


@pytest.fixture
def spawn(folder):
    """spawn(*command) starts a Process in `folder` that ends with the test."""
    started = []

    def start(*command, **options):
        started.append(Process(command, **{"cwd": folder} | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()


@pytest.fixture
def unspool(binary, folder, session_folder, spawn):
    return Tool(binary, folder, session_folder / "cache", spawn)
