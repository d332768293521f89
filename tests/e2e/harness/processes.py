"""Child processes that cannot outlive their test."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

# Far above what any test needs on a loaded machine: reaching it means a hang.
TIMEOUT = 90


def wait_until(condition, what, timeout=TIMEOUT):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return value


class Process:
    """A command in a session of its own. Its output goes to files, so it never blocks on us."""

    def __init__(self, command, **options):
        self.command = [str(part) for part in command]
        self._stdout, self._stderr = (self._unnamed_file() for _ in range(2))
        defaults = {"stdin": subprocess.DEVNULL, "stdout": self._stdout, "stderr": self._stderr}
        self.popen = subprocess.Popen(self.command, start_new_session=True, **defaults | options)
        self.pid = self.popen.pid
        self.status = None

    @staticmethod
    def _unnamed_file():
        return tempfile.TemporaryFile(mode="ab+")

    @staticmethod
    def _text(file):
        size = os.fstat(file.fileno()).st_size
        return os.pread(file.fileno(), size, 0).decode(errors="replace")

    @property
    def stdout(self):
        return self._text(self._stdout)

    @property
    def stderr(self):
        return self._text(self._stderr)

    @property
    def running(self):
        if self.status is not None:
            return False
        # Leaves it unreaped, so that its ID stays ours until kill().
        return not os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)

    def signal(self, number):
        assert self.status is None
        os.kill(self.pid, number)

    def wait_for_output(self, text):
        """Waits for `text` on stdout or stderr."""

        def seen():
            return text in self.stdout or text in self.stderr

        wait_until(lambda: seen() or not self.running, f"'{text}' from {self.command[0]}")
        assert seen(), f"ended without printing '{text}': {self}"
        return self

    def _stat(self):
        """The fields of proc_pid_stat(5), from the third."""
        return Path(f"/proc/{self.pid}/stat").read_text().rpartition(") ")[2].split()

    def wait_for_state(self, state):
        """Waits until its first thread is in that state of ps(1)."""
        wait_until(lambda: self._stat()[0] == state, f"state {state}")
        return self

    def wait_for_cpu_time(self, seconds):
        """Waits until it has used that much more."""

        def used():
            return sum(map(int, self._stat()[11:13])) / os.sysconf("SC_CLK_TCK")

        goal = used() + seconds
        wait_until(lambda: used() >= goal, f"{seconds} s of CPU time")
        return self

    def wait_until_recording(self):
        return self.wait_for_output("Recording")

    def wait(self, status=0, timeout=TIMEOUT):
        """Waits for the end and checks the exit status, unless `status` is None."""
        __tracebackhide__ = True
        try:
            wait_until(lambda: not self.running, f"the end of {self.command}", timeout)
        finally:
            self.kill()
        if status is not None and self.status != status:
            raise AssertionError(f"expected status {status}: {self}")
        return self

    def kill(self):
        """Ends it, and what is left of its process group."""
        if self.status is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.status = self.popen.wait()

    def __repr__(self):
        return f"{' '.join(self.command)}\nstatus {self.status}\n{self.stderr[-3000:]}"


def run(*command, status=0, timeout=TIMEOUT, **options):
    __tracebackhide__ = True
    return Process(command, **options).wait(status, timeout)
