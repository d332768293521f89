"""Runs the scripts of all selected guest tests in one boot for each kernel.

    @pytest.mark.guest("$RECORD -- ./app deep", programs={"app": "shapes.c -static"})
    def test_deep(guest):
        guest.recording().check("_start; ...; main; recurse x900; leaf")

The script runs under `bash -e` in a folder of its own, which holds the programs. $U is Unspool,
and $RECORD is `$U record` writing the files that recording() reads. `kernels=[...]` chooses among
ALL_KERNELS. `boot="OPTIONS"` boots apart, with those kernel options. `usual=False` leaves the
test to --all-kernels.

The guests start with the session, and work while the other tests run.
"""

import os
import shlex
import shutil
import signal
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT
from harness.processes import Process, wait_until
from harness.tool import RECORD_TO_FILES, Recording

X86_KERNELS = ("5.10", "6.1", "6.12")
USUAL_KERNELS = X86_KERNELS  # Those that run without --all-kernels.
ARM64_KERNELS = ("6.1-arm64", "6.12-arm64")
ALL_KERNELS = (*X86_KERNELS, *ARM64_KERNELS)
SCRIPT_TIMEOUT = 240

_ARM64_COMPILERS = {".c": "aarch64-linux-gnu-gcc", ".cc": "aarch64-linux-gnu-g++"}


@dataclass
class GuestResult:
    kernel: str
    folder: Path
    stdout: str
    stderr: str

    def read(self, name):
        return (self.folder / name).read_text(errors="replace")

    def recording(self):
        return Recording.read(self.folder, self.stdout, self.stderr)


def _boot_of(test):
    marker = test.get_closest_marker("guest")
    kernel = getattr(test, "callspec", None) and test.callspec.params.get("kernel")
    return (kernel, marker.kwargs.get("boot", "")) if marker and kernel else None


class Guests:
    def __init__(self, tests, folder, binary, build):
        self._tests = tests
        self._folder = folder
        self._binary = binary
        self._build = build
        self._jobs = {}  # By test: its folder, and the run of the guest that it was given to.
        self._errors = {}  # By test: why its programs could not be built.
        # A guest keeps one core busy. One core is left to the other tests until they are done.
        cores = len(os.sched_getaffinity(0))
        self._free_cores = threading.Semaphore(cores - 1)
        self._has_every_core = False
        self._pool = ThreadPoolExecutor(cores)
        self._closing = threading.Event()

    def start(self):
        """The guest with the most to do goes first."""
        for (kernel, options), _ in Counter(filter(None, map(_boot_of, self._tests))).most_common():
            self._boot(kernel, options)

    def when_done(self, action):
        machines = {machine for _, machine in self._jobs.values()}
        self._pool.submit(wait, machines).add_done_callback(lambda _: action())

    def close(self):
        self._closing.set()
        self._take_last_core()
        self._pool.shutdown(cancel_futures=True)

    def result(self, test):
        __tracebackhide__ = True
        self._take_last_core()
        if test in self._errors:
            raise self._errors[test]
        folder, machine = self._jobs[test]
        ended = machine.result()
        if not (folder / ".status").exists():
            raise AssertionError(f"the script did not finish: {ended}")
        status, *output = (
            (folder / name).read_text(errors="replace") for name in (".status", ".out", ".err")
        )
        if int(status) != 0:
            raise AssertionError(f"status {int(status)} in the guest:\n{output[1][-4000:]}")
        return GuestResult(_boot_of(test)[0], folder, *output)

    def _take_last_core(self):
        if not self._has_every_core:
            self._has_every_core = True
            self._free_cores.release()

    def _run(self, command, timeout, **options):
        with self._free_cores:
            if self._closing.is_set():
                return None
            machine = Process(command, **options)
            try:
                wait_until(lambda: self._closing.wait(0.2) or not machine.running, "QEMU", timeout)
            finally:
                machine.signal(signal.SIGTERM)
                machine.wait(None)
            return machine

    def _boot(self, kernel, options):
        shared = Path(tempfile.mkdtemp(dir=self._folder))
        shared.chmod(0o755)
        tests = [test for test in self._tests if _boot_of(test) == (kernel, options)]
        folders = [shared / str(index) for index in range(len(tests))]
        binary = ROOT / "build/arm64/unspool" if kernel in ARM64_KERNELS else self._binary
        if not binary.exists():
            self._errors |= dict.fromkeys(tests, AssertionError("run scripts/build arm64"))
            return
        shutil.copy(binary, shared / "unspool")
        # Files in the guest's own memory are read much faster than the host's.
        lines = [
            "cp unspool /run",
            f"export U=/run/unspool RECORD='/run/unspool {' '.join(RECORD_TO_FILES)}'",
        ]
        for test, folder in zip(tests, folders, strict=True):
            try:
                self._prepare(test.get_closest_marker("guest"), folder, kernel)
            except (AssertionError, OSError) as error:
                self._errors[test] = error
                continue
            script = f"timeout -k 5 {SCRIPT_TIMEOUT} bash -e .script > .out 2> .err"
            lines.append(f"(set +e; cd {folder.name}; {script}; echo $? > .status)")
        limit = 120 + SCRIPT_TIMEOUT + 60 * len(tests)
        env = os.environ | {"GUEST_TIMEOUT": str(limit), "GUEST_BOOT_OPTIONS": options}
        command = (ROOT / "tests/guest/run", kernel, "\n".join(lines))
        machine = self._pool.submit(self._run, command, limit + 600, cwd=shared, env=env)
        self._jobs |= {test: (path, machine) for test, path in zip(tests, folders, strict=True)}

    def _prepare(self, marker, folder, kernel):
        folder.mkdir()
        folder.chmod(0o777)
        (folder / ".script").write_text(marker.args[0])
        for name, recipe in marker.kwargs.get("programs", {}).items():
            source, *flags = shlex.split(recipe)
            options = {}
            if kernel in ARM64_KERNELS:
                compiler = _ARM64_COMPILERS.get(Path(source).suffix)
                options = {"compiler": compiler, "env": {"GOARCH": "arm64"}}
            shutil.copy(self._build(source, *flags, **options), folder / name)
