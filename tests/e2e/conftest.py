import contextlib
import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import CACHE, ROOT, needs  # noqa: E402
from harness.browser import browsers, page, session_browsers  # noqa: E402, F401
from harness.guests import ALL_KERNELS, USUAL_KERNELS, Guests  # noqa: E402
from harness.ordering import likeliest_failures_first  # noqa: E402
from harness.processes import Process, wait_until  # noqa: E402
from harness.programs import Builder  # noqa: E402
from harness.runtimes import ALL_GOS, GOS  # noqa: E402
from harness.screen import top  # noqa: E402, F401
from harness.tool import Tool  # noqa: E402
from harness.viewer import hurry, show  # noqa: E402, F401


def pytest_addoption(parser):
    parser.addoption("--all-kernels", action="store_true", help="also boot arm64 guests")
    parser.addoption("--changed", default="", help="paths, one a line: what tests them runs first")
    parser.addoption("--guests-done", type=Path, help="a file to make when every guest has ended")


def pytest_configure():
    # scripts/setup/compilers makes this folder if the machine has no Go that is new enough.
    os.environ["PATH"] = f"{CACHE}/go/bin:{os.environ['PATH']}"
    # Background jobs and nohup ignore these. Our children would inherit that, but not a handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("guest"):
        metafunc.parametrize("kernel", marker.kwargs.get("kernels", ALL_KERNELS))
    if "go_version" in metafunc.fixturenames:
        every = metafunc.config.getoption("--all-kernels")
        metafunc.parametrize("go_version", ALL_GOS if every else GOS)


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        marker = item.get_closest_marker("guest")
        if not marker or config.getoption("--all-kernels"):
            return True
        return marker.kwargs.get("usual", True) and item.callspec.params["kernel"] in USUAL_KERNELS

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)
    failed = config.cache.get("cache/lastfailed", {}) if hasattr(config, "cache") else {}
    items[:] = likeliest_failures_first(items, failed, config.getoption("--changed").splitlines())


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
def cgroup():
    """A cgroup with one inside it, called "inner"."""
    path = Path(tempfile.mkdtemp(prefix="unspool-test-", dir=needs.cgroup2_mount()))
    (path / "inner").mkdir()
    yield path
    wait_until(lambda: "populated 0" in (path / "cgroup.events").read_text(), "an empty cgroup")
    (path / "inner").rmdir()
    path.rmdir()


@pytest.fixture
def unspool(binary, folder, session_folder, spawn):
    return Tool(binary, folder, session_folder / "cache", spawn)


@pytest.fixture(scope="session", autouse=True)
def guests(request, session_folder, binary, build):
    with contextlib.closing(Guests(request.session.items, session_folder, binary, build)) as guests:
        guests.start()
        if sign := request.config.getoption("--guests-done"):
            guests.when_done(sign.touch)
        yield guests


@pytest.fixture
def guest(request, guests, kernel):
    """The result of the script in this test's `guest` marker: see harness/guests.py."""
    return guests.result(request.node)
