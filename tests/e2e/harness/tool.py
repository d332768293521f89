"""The binary under test."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from harness.processes import TIMEOUT, Process
from harness.stacks import Profile

RECORD_TO_FILES = ("record", "-o", "out.folded", "--stats", "stats.json")


@dataclass
class Recording:
    profile: Profile
    stats: dict
    stdout: str
    stderr: str

    @classmethod
    def read(cls, folder, stdout="", stderr=""):
        """Reads the files that RECORD_TO_FILES names."""
        stats = json.loads((folder / "stats.json").read_text())
        return cls(Profile.read(folder / "out.folded"), stats, stdout, stderr)

    def check_counts(self):
        """Every sample is accounted for. Only for events whose weight is the number of samples."""
        stats = self.stats
        kept = stats["complete"] + sum(stats["truncated"].values()) + stats["no_user_stack"]
        assert kept + stats["lost"] == stats["taken"]
        assert kept == self.profile.weight
        assert sum(stats["truncated"].values()) == self.profile.truncated().weight

    def check(self, *patterns, truncated=0.01, **options):
        """The counts add up, little is truncated, and each pattern passes Profile.check."""
        __tracebackhide__ = True
        for pattern in patterns:
            self.profile.check(pattern, **options)
        cut = self.profile.truncated()
        # One tick may land on an instruction that the compiler's own rules get wrong.
        if cut.weight > max(truncated * self.profile.weight, 1):
            raise AssertionError(f"{cut.weight} of {self.profile.weight} are truncated:\n{cut}")
        self.check_counts()


class Tool:
    """Runs Unspool in one test's folder. `wrapper` is a command to run it under."""

    def __init__(self, path, folder, cache, spawn):
        self.path = Path(path)
        self.folder = folder
        self._spawn = spawn
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("SUDO_", "OTEL_"))}
        self.env |= {"DEBUGINFOD_URLS": "", "XDG_CACHE_HOME": str(cache)}

    def start(self, *arguments, wrapper=(), env=None, **options) -> Process:
        options = {"cwd": self.folder, "env": self.env | (env or {})} | options
        return self._spawn(*wrapper, self.path, *arguments, **options)

    def run(self, *arguments, status=0, timeout=TIMEOUT, **options) -> Process:
        __tracebackhide__ = True
        return self.start(*arguments, **options).wait(status, timeout)

    def refuses(self, *arguments, **options) -> str:
        """Expects a failure that is no crash, and returns the message."""
        process = self.run(*arguments, status=None, **options)
        assert 0 < process.status < 128, process
        assert process.stderr.strip(), process
        return process.stderr

    def start_recording(self, *arguments, **options) -> Process:
        return self.start(*RECORD_TO_FILES, *arguments, **options)

    def finish_recording(self, process, status=0) -> Recording:
        __tracebackhide__ = True
        process.wait(status)
        return Recording.read(self.folder, process.stdout, process.stderr)

    def record_asleep(self, script, *options) -> Recording:
        """Keeps the profiler stopped while `script` runs: the latest that it can ever be."""
        __tracebackhide__ = True
        script = f"kill -STOP $PPID; {script}; kill -CONT $PPID"
        return self.record("--buffer", "64M", *options, "--", "sh", "-c", script)

    def record(self, *arguments, status=0, **options) -> Recording:
        """record("-F", 99, "--", app) runs `record` with a folded file and --stats."""
        __tracebackhide__ = True
        return self.finish_recording(self.start_recording(*arguments, **options), status)
