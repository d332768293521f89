"""A message names the true cause, and what to do."""

import pytest

from harness import needs
from harness.isolation import after


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("recrod -- true", "did you mean record"),
        ("record sleep 1", "try: unspool record -- sleep 1"),
        ("record -F 99 ls -l", "try: unspool record -F 99 -- ls -l"),
        ("trace syscall:openat ls", "try: unspool trace syscall:openat -- ls"),
        ("record 1234", "try: unspool record -p 1234"),
        ("record --durtion 1s -- true", "did you mean --duration"),
        ("-p 1 record", "try: unspool record -p 1"),
        ("sleep 1", "unspool record -- sleep 1"),
        ("help recrod", "did you mean record"),
    ],
)
def test_a_slip_gets_the_right_form(unspool, line, advice):
    assert advice in unspool.refuses(*line.split())


def test_help_is_a_command(unspool):
    assert unspool.run("help", "record").stdout == unspool.run("record", "--help").stdout != ""
    assert unspool.run("help").stdout == unspool.run("--help").stdout


@needs.bpf
@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["-F", 1], "found the target on a CPU"),
        (["-e", "uprobe:libc:mkfifo"], "never reached this probe"),
        (["-e", "alloc", "--alloc-interval", "1G"], "--alloc-interval 1"),
        (["-e", "off-cpu", "--min-block", "10s"], "--min-block"),
    ],
)
def test_why_there_was_nothing(unspool, options, reason):
    stderr = unspool.record(*options, "--", "sleep", 0.01).stderr
    assert reason in stderr
    assert "did not run" not in stderr


@needs.bpf
@pytest.mark.parametrize("limit", range(12, 100, 11))
def test_few_descriptors(unspool, limit):
    command = ("record", "-o", "out.folded", "--", "true")
    process = unspool.run(*command, status=None, wrapper=after(f"ulimit -n {limit}"))
    assert process.status == 0 or "ulimit -n" in process.stderr


@needs.bpf
def test_root_is_not_told_to_be_root(unspool):
    wrapper = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    message = unspool.refuses("trace", "syscall:openat", "--", "true", wrapper=wrapper)
    assert "CAP_" in message
    assert "as root" not in message
    assert "sudo" not in message


def test_a_cut_off_file_is_not_called_stripped(unspool, build, folder):
    whole = build("chain.c", "-g").read_bytes()
    (folder / "cut").write_bytes(whole[:-3000])
    assert "is cut off" in unspool.run("inspect", "cut").stderr


@needs.bpf
def test_a_program_that_names_some_of_its_functions(unspool, build):
    app = build("chain.c", "-s", "-Wl,--export-dynamic-symbol=main")
    stderr = unspool.record("--", app, 100).stderr
    assert "is in functions of chain that have no name" in stderr
    assert "has no names" not in stderr
