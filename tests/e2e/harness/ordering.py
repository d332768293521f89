"""Puts first the tests that are likeliest to fail. It only orders them: every test still runs."""

import re
from fnmatch import fnmatch
from pathlib import PurePath

# The test files, without "test_", that exercise each part of the project most directly.
_TESTS_OF = {
    "bpf/": "stacks targets waits wakers memory probes",
    "bpf/runtimes/": "runtimes python node jit",
    "cmake/": "install",
    "docs/": "docs",
    "include/": "install",
    "src/agent/": "agent_*",
    "src/api/": "install running",
    "src/capture/": "running weights",
    "src/cli/": "messages docs outputs",
    "src/elf/": "names toolchains go",
    "src/formats/": "formats outputs report",
    "src/kernel/": "stacks mappings",
    "src/naming/": "names folded_code trace",
    "src/net/": "agent_sinks agent_faults serve",
    "src/perf/": "weights rights",
    "src/probes/": "probes trace* functions",
    "src/process/": "mappings containers descendants",
    "src/profile/": "report diff",
    "src/push/": "agent_*",
    "src/runtimes/": "runtimes python node jit tasks labels",
    "src/stacks/": "stacks mappings labels during history",
    "src/store/": "agent_symbols",
    "src/target/": "targets rights descendants",
    "src/triggers/": "waits wakers contention critical_path tasks memory probes during history",
    "src/symbols/": "names folded_code",
    "src/trace/": "trace*",
    "src/ui/": "top serve",
    "src/unwind/": "stacks referee toolchains",
    "web/": "viewer*",
}


def _is_named_by(text, path):
    """Whether a test file's text names that program or other file, or imports that module."""
    name = f"harness.{path.stem}" if path.parent.name == "harness" else path.name
    return re.search(rf"\b{re.escape(name)}\b", text) is not None


def distance(file, text, changed):
    """0 if the test file itself has changed, 1 if something that it tests has, and otherwise 2."""
    if file in changed:
        return 0
    subject = PurePath(file).stem.removeprefix("test_")
    for path in changed:
        patterns = (p for top, ps in _TESTS_OF.items() if path.startswith(top) for p in ps.split())
        if any(fnmatch(subject, p) for p in patterns) or _is_named_by(text, PurePath(path)):
            return 1
    return 2


def likeliest_failures_first(tests, failed_before, changed):
    """A file's tests stay together, as they share fixtures.

    Guest tests go last: their scripts run in the background from the start, and they only wait.
    """
    failed_files = {name.partition("::")[0] for name in failed_before}
    files = {test.path: test.nodeid.partition("::")[0] for test in tests}
    ranks = {
        path: (file not in failed_files, distance(file, path.read_text(), changed))
        for path, file in files.items()
    }
    return sorted(
        tests, key=lambda test: (bool(test.get_closest_marker("guest")), ranks[test.path])
    )
