"""What system calls wrote, and what their values mean, with strace as the referee."""

import re

import pytest

from harness import needs
from harness.traces import Trace

pytestmark = [needs.bpf]

CALLS = "mkdir|openat|lseek|mmap|close|socket|bind|accept4|sendto|recvfrom|pipe2|kill|connect"


@pytest.fixture
def chores(build):
    return build("probed/chores.c", "-static")


def test_meanings_agree_with_strace(unspool, chores, folder):
    """strace watches the same run, so ports and inodes are the same too."""
    strace = ("strace", "-yy", "-o", "theirs", "-e", "trace=" + CALLS.replace("|", ","))
    probe = f'syscall:/^({CALLS})$/ if comm == "chores"'
    ours = Trace.run(unspool, probe, "--", *strace, chores).events
    theirs = [line for line in (folder / "theirs").read_text().splitlines() if line[0].isalpha()]
    assert [event["probe"] for event in ours] == [f"syscall:{t.partition('(')[0]}" for t in theirs]
    seen = []
    for event, line in zip(ours, theirs, strict=True):
        words = [set(word.split("|")) for word in re.findall(r"[\w|]+", line)]
        plain = line.replace("TCPv6", "TCP").replace(">(deleted)", " (deleted)>")
        for name, meaning in event.get("decoded", {}).items():
            seen.append(str(meaning))
            if isinstance(meaning, list):
                assert re.findall(r"(\d+)<pipe", line) == list(map(str, meaning))
            elif address := re.fullmatch(r"\[?([\d.:]+?)\]?:(\d+)", meaning):
                assert f'"{address[1]}"' in line
                assert f"htons({address[2]})" in line
            elif unix := re.fullmatch(r"UNIX:\[(\d+).*", meaning):
                assert f"{event['fields'][name]}<UNIX-STREAM:[{unix[1]}" in line
            elif re.fullmatch(r"[\w|]+", meaning):
                assert set(meaning.replace("0x0", "NULL").split("|")) in [*words, {"0"}], line
            elif meaning == "notes/socket":
                assert f'sun_path="{meaning}"' in line
            else:
                assert f"{event['fields'][name]}<{meaning}>" in plain
    for kind in ("O_CREAT", "0750", "(deleted)", "->127.0.0.1:", "anon_inode:", "pipe:", "SIGURG"):
        assert any(kind in meaning for meaning in seen), kind


def test_json_keeps_raw_values_and_text_shows_meanings(unspool, chores, folder):
    probe = 'syscall:openat { dfd, flags, mode, arg2/x, ret } if filename ~ "*/today"'
    (event,) = Trace.run(unspool, probe, "--", chores).events
    assert event["fields"] == {
        "dfd": -100,
        "flags": 0o2001102,
        "mode": 0o640,
        "arg2": "0x80242",
        "ret": 3,
    }
    (line,) = unspool.run("trace", probe, "--", chores).stdout.splitlines()
    assert line.endswith(
        "openat(dfd=AT_FDCWD, flags=O_RDWR|O_CREAT|O_TRUNC|O_CLOEXEC, mode=0640, arg2=0x80242)"
        f" ret=3<{folder}/notes/today>"
    )


def test_outputs_are_read_as_the_call_returns(unspool, chores):
    probes = (
        "syscall:recvfrom { ubuf }",
        "syscall:read { buf } if count == 3",
        'syscall:newfstatat { statbuf.st_size, statbuf } if filename ~ "notes/*"',
        "syscall:execve { argv }",
    )
    trace = Trace.run(unspool, *probes, "--", chores)
    assert set(trace.of("recvfrom").rows) == {("PING",)}
    assert trace.of("read").rows == [("one",)]
    found, missing = trace.of("newfstatat").events
    assert found["fields"]["statbuf.st_size"] == found["decoded"]["statbuf"]["st_size"] == 8192
    assert missing["fields"] == {"statbuf.st_size": None, "statbuf": found["fields"]["statbuf"]}
    assert "decoded" not in missing
    assert trace.of("execve").events[0]["decoded"] == {"argv": ["/bin/true", "two words"]}


def test_lists_of_buffers_show_the_bytes_that_moved(unspool, chores):
    probes = ("--max-string", 12, "syscall:recvmsg { msg }", "syscall:writev { vec }")
    received, sent = Trace.run(unspool, *probes, "--", chores).events[:2]
    assert (received["decoded"], received.get("truncated")) == ({"msg": "PING"}, None)
    assert (sent["decoded"], sent["truncated"]) == ({"vec": "PINGre befor"}, ["vec"])


def test_meanings_give_way_to_long_strings(unspool, folder):
    (folder / "old").touch()
    probe = "syscall:/^renameat2?$/"
    (event,) = Trace.run(unspool, "--max-string", 4000, probe, "--", "mv", "old", "new").events
    assert (event["fields"]["oldname"], event["fields"]["newname"]) == ("old", "new")


def test_a_string_in_an_untouched_page_is_read_without_asking_for_the_result(unspool, build):
    values = build("probed/values.c", "-g")
    probe = 'syscall:openat if filename ~ "/no/such/p*"'
    (row,) = Trace.run(unspool, "--by", "filename", probe, "--", values).events
    assert (row["key"], row["count"]) == ({"filename": "/no/such/page"}, 1)


def test_paths_cross_mounts_and_say_when_they_are_cut(unspool, folder):
    deep = "/".join(["d" * 100] * 3)
    script = f"mkdir -p m {deep}; mount -t tmpfs none m; echo > m/short; echo > {deep}/long"
    probe = "syscall:openat { ret } if flags & O_CREAT"
    trace = Trace.run(unspool, probe, "--", "unshare", "--mount", "sh", "-ec", script)
    assert [event["decoded"]["ret"] for event in trace.events][-2:] == [
        f"{folder}/m/short",
        f".../{deep[101:]}/long",
    ]
