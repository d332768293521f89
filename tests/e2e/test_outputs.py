"""Where output goes, with whose rights, and what it gives away."""

import gzip
import json
import os
import threading
from pathlib import Path

import pytest

from harness import needs
from harness.isolation import NOBODY, OWN_PID_NAMESPACE
from harness.protobuf import read_message
from harness.stacks import Profile

pytestmark = needs.bpf

SUDO = {"SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY), "SUDO_USER": "nobody"}


@pytest.fixture
def roots_file(folder):
    (folder / "private").mkdir(0o755)
    path = folder / "private/conf.folded"
    path.write_text("secret")
    path.chmod(0o600)
    return path


@pytest.mark.parametrize(
    "command",
    [
        "record -o {} -- true",
        "record -o ok.folded --stats {} -- true",
        "record -o link.folded -- true",
        "record -o private/new.folded -- true",
        "record --dir private/kept -- true",
        "trace -o {} syscall:openat -- true",
        "report given.folded -o {}",
    ],
)
def test_under_sudo_roots_files_are_refused(unspool, folder, roots_file, command):
    (folder / "link.folded").symlink_to(roots_file)
    os.lchown(folder / "link.folded", NOBODY, NOBODY)
    (folder / "given.folded").write_text("app;main 1\n")
    assert "sudo" in unspool.refuses(*command.format(roots_file).split(), env=SUDO)
    assert roots_file.read_text() == "secret"
    assert os.listdir(roots_file.parent) == [roots_file.name]


def test_under_sudo_everything_made_is_the_users(unspool, build, folder):
    unspool.record("--dir", "kept/deep", "--", build("chain.c"), 100, env=SUDO)
    agent = ("agent", "--dir", "fleet", "-d", "300ms")
    unspool.run(*agent, env=SUDO, wrapper=OWN_PID_NAMESPACE)
    made = list(folder.rglob("*"))
    assert any(path.name.endswith(".pb.gz") for path in made)
    assert [path for path in made if path.lstat().st_uid != NOBODY] == []


def test_a_link_is_written_through(unspool, build, folder):
    (folder / "runs").mkdir()
    (folder / "runs/old.folded").touch()
    for name in ("old", "new"):
        link = folder / f"to-{name}.folded"
        link.symlink_to(f"runs/{name}.folded")
        unspool.run("record", "-o", link, "--", build("chain.c"), 50)
        assert link.is_symlink()
        assert Profile.read(folder / f"runs/{name}.folded").holding("leaf").weight > 0


def test_a_fifo_is_written_through(unspool, build, folder):
    fifo = folder / "pipe.folded"
    os.mkfifo(fifo)
    received = []
    reader = threading.Thread(target=lambda: received.append(fifo.read_text()), daemon=True)
    reader.start()
    unspool.run("record", "-o", fifo, "--", build("chain.c"), 50)
    reader.join(10)
    assert fifo.is_fifo()
    assert Profile.parse(received[0]).holding("leaf").weight > 0


def test_stats_on_stderr(unspool):
    process = unspool.run("record", "-o", "out.folded", "--stats", "/dev/stderr", "--", "true")
    assert '"backend": "bpf"' in process.stderr
    assert "wrote out.folded" in process.stderr
    assert Path("/dev/stderr").is_symlink()


def test_data_on_stdout_is_only_data(unspool, build):
    script = f"echo chatter; {build('chain.c')} 50"
    folded = unspool.run("record", "-o", "-", "--", "sh", "-c", script)
    assert Profile.parse(folded.stdout).holding("leaf").weight > 0
    traced = unspool.run("trace", "--json", "syscall:write { count }", "--", "echo", "chatter")
    assert [json.loads(line)["fields"] for line in traced.stdout.splitlines()] == [{"count": 8}]
    assert "chatter" in folded.stderr
    assert "chatter" in traced.stderr
    assert unspool.record("--", "echo", "chatter").stdout == "chatter\n"


@pytest.mark.parametrize("options", [[], ["--no-symbols"], ["-e", "off-cpu"]], ids=" ".join)
def test_kernel_addresses_do_not_give_away_kaslr(unspool, build, options):
    script = f"{build('shapes.c')} kernel; sleep 0.05"
    unspool.run("record", *options, "-o", "out.pb.gz", "--dir", "kept", "--", "sh", "-c", script)
    kallsyms = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
    start = next(int(row[0], 16) for row in kallsyms if row[2] == "_stext")
    function = "__schedule" if "off-cpu" in options else "vfs_read"
    offset = next(int(row[0], 16) for row in kallsyms if row[2] == function) - start

    for path in ["out.pb.gz", *Path("kept").rglob("*.pb.gz")]:
        profile = read_message(gzip.decompress(Path(path).read_bytes()))
        addresses = [sum(read_message(location)[3]) for location in profile[4]]
        limits = [sum(read_message(mapping)[3]) for mapping in profile[3]]
        assert max(addresses + limits) < 1 << 63
        assert any(0 < address - offset < 0x2000 for address in addresses)
    unspool.run("report", "out.pb.gz", "-o", "named.folded")
    assert Profile.read("named.folded").holding(f"{function}_[k]").weight > 0
