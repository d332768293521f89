"""Profiles without names, and the two ways that their objects reach whoever names them."""

import base64
import hashlib
import json
import os
import re
import struct
import subprocess
from collections import defaultdict
from itertools import accumulate

import pytest

from harness import names, needs
from harness.machine_code import build_id
from harness.parca import StandIn
from harness.processes import run
from harness.protobuf import read_message, read_varint
from harness.receivers import CHAIN, Scripted, fetch
from harness.stacks import Profile

FAST = ("-F", 499, "--interval", "100ms", "--no-symbols")


@pytest.fixture
def stripped(build, folder):
    """./app, with its debug information in ./debug/app.debug."""
    (folder / "debug").mkdir()
    run("objcopy", "--only-keep-debug", build("chain.c", "-g"), "debug/app.debug")
    run("strip", build("chain.c", "-g"), "-o", "app")
    return folder / "app"


def serve(unspool):
    server = unspool.start("symbols", "serve", "store", "--listen", 0).wait_for_output("Serving")
    return re.search(r"http://[\d.:]+", server.stderr)[0]


@needs.bpf
@pytest.mark.parametrize("way", ["stream", "signed URL"])
def test_parca_is_sent_addresses_and_each_object_once(unspool, build, spawn, folder, way):
    app = build("chain.c", "-static")
    with Scripted(lambda _: (200, b"")) as bucket:
        parca = StandIn(spawn, folder, putUrl=way != "stream" and bucket.url)
        for _ in range(2):
            flags = (*FAST, *parca.flags, "--upload-symbols")
            unspool.run("agent", *flags, "--", app, 300, env={"UNSPOOL_TOKEN": "for-parca"})
    own = build_id(app)
    assert [call["buildId"] for call in parca.calls("ShouldInitiateUpload")].count(own) == 2
    [begun] = (call for call in parca.calls("InitiateUpload") if call["buildId"] == own)
    assert (begun["size"], begun["buildIdType"]) == (app.stat().st_size, 1)
    assert f"upload-{own}" in [call["uploadId"] for call in parca.calls("MarkUploadFinished")]
    if way == "stream":
        assert (folder / own).read_bytes() == app.read_bytes()
    else:
        [put] = (r for r in bucket.requests if r.path == f"/{own}?signature=secret")
        assert (put.method, put.body) == ("PUT", app.read_bytes())
        assert "Authorization" not in put.headers

    start, size, _ = next(entry for entry in names.functions(app) if entry[2] == "leaf")
    innermost = [(s["frames"][0], s["value"]) for s in parca.samples() if s["frames"]]
    hot = [(frame, value) for frame, value in innermost if 0 <= frame["address"] - start < size]
    assert sum(value for _, value in hot) >= 200
    assert all((f["names"], f["start"], f["ids"]["build_id"]) == ([], 0, own) for f, _ in hot)


@needs.bpf
def test_a_failed_upload_is_taken_up_again(unspool, build, spawn, folder):
    app = build("chain.c", "-static")
    parca = StandIn(spawn, folder, failures=1)
    unspool.record("--no-symbols", *parca.flags, "--upload-symbols", "--", app, 50)
    assert (folder / build_id(app)).read_bytes() == app.read_bytes()


@needs.bpf
def test_an_unfinished_upload_is_not_taken_for_a_finished_one(unspool, build, spawn, folder):
    """The second run finds the upload of the first still in progress."""
    parca = StandIn(spawn, folder, failures=100)
    flags = ("--no-symbols", *parca.flags, "--upload-symbols", "--flush-timeout", "400ms")
    for _ in range(2):
        recording = unspool.record(*flags, "--", build("chain.c", "-static"), 50, status=1)
        assert "objects did not arrive" in recording.stderr


@needs.bpf
def test_a_deleted_program_is_named_from_the_store(unspool, stripped, folder):
    expected = {
        "executable": stripped.read_bytes(),
        "debuginfo": (folder / "debug/app.debug").read_bytes(),
    }
    own = build_id(stripped)
    flags = ("--dir", "kept", "--symbol-store", "store", "--debug-dir", "debug")
    unspool.run("agent", *FAST, *flags, "--", stripped, 300, stripped)
    (folder / "debug/app.debug").unlink()
    env = {"DEBUGINFOD_URLS": serve(unspool), "DEBUGINFOD_CACHE_PATH": str(folder / "downloads")}
    assert "no names for" in unspool.run("report", "kept").stderr

    for kind, content in expected.items():
        found = run("debuginfod-find", kind, own, env=os.environ | env).stdout.strip()
        assert (folder / found).read_bytes() == content
    unspool.run("report", "kept", "-o", "served.folded", env=env)
    unspool.run("report", "kept", "-o", "local.folded", "--debug-dir", "store")
    for name in ("served.folded", "local.folded"):
        Profile.read(folder / name).check(CHAIN, at_least=100)


@needs.bpf
def test_the_store_keeps_under_its_size(unspool, build, folder):
    apps = [build("chain.c", "-static", f"-Wl,--build-id=0x{index:02}abcdef") for index in range(3)]
    for app in apps:
        size = int(2.5 * app.stat().st_size)
        flags = ("--dir", "kept", "--symbol-store", "store", "--symbol-store-size", size)
        unspool.run("agent", *FAST, *flags, "--", app, 30)
    assert sorted(os.listdir("store/buildid")) == ["01abcdef", "02abcdef"]
    assert len(os.listdir("store/hash")) == 2


def test_requests_stay_inside_the_store(unspool, stripped, folder):
    assert unspool.run("symbols", "add", "store", stripped, __file__, status=1).stdout
    own = build_id(stripped)
    (folder / "store/executable").write_text("not an object of the store")
    url = serve(unspool)
    run("objcopy", "-O", "binary", "--only-section=.text", stripped, "text")
    assert fetch(f"{url}/buildid/{own}/section/.text") == (200, (folder / "text").read_bytes())
    for path in (
        "../executable",
        "%2e%2e/executable",
        "00/executable",
        f"{own}/debuginfo",
        f"{own}/source/etc/passwd",
    ):
        assert fetch(f"{url}/buildid/{path}")[0] == 404
    unspool.run("symbols", "add", "store", "debug/app.debug")
    assert fetch(f"{url}/buildid/{own}/debuginfo") == (
        200,
        (folder / "debug/app.debug").read_bytes(),
    )


def read_fields(data):
    return defaultdict(int, {number: values[-1] for number, values in read_message(data).items()})


def read_numbers(data):
    numbers, at = [], 0
    while at < len(data or b""):
        number, at = read_varint(data, at)
        numbers.append(number)
    return numbers


def read_ranges(data):
    assert data.startswith(b"symbfile\x00\x01")
    ranges, at = [], 10
    while at < len(data):
        size, at = read_varint(data, at)
        assert data[at] == 2
        ranges.append(read_fields(data[at + 1 : at + 1 + size]))
        at += 1 + size
    return ranges


def look_up(ranges, address):
    """(function, file, line), innermost first, by the rules in symbfile.proto."""
    found = sorted((r for r in ranges if 0 <= address - r[12] < r[2]), key=lambda r: -r[7])
    assert [r[7] for r in found] == list(range(len(found)))[::-1]
    table = read_fields(found[0][8])
    rows = zip(accumulate(read_numbers(table[1])), read_numbers(table[2]), strict=True)
    line = [0, *(line for offset, line in rows if found[0][12] + offset <= address)][-1]
    places = [(found[0][4], line), *((r[6], r[5]) for r in found[:-1])]
    return [
        (r[3].decode(), file.decode(), line) for r, (file, line) in zip(found, places, strict=True)
    ]


def test_devfiler_is_served_lines_and_inlines(unspool, build):
    app = build("inlined.cc", "-g")
    unspool.run("symbols", "add", "store", app)
    data = app.read_bytes()
    digest = hashlib.sha256(data[:4096] + data[-4096:] + struct.pack(">Q", len(data))).digest()
    key = base64.urlsafe_b64encode(digest[:16]).decode().rstrip("=")
    server = serve(unspool)
    url = f"{server}/{key[:2]}/{key[2:4]}/{key}"
    metadata = json.loads(fetch(f"{url}/metadata.json")[1])
    assert metadata == {"version": 1, "symbolFileReferences": {"dwarfFileID": key}}
    assert fetch(f"{server}/AA/AA/{'A' * 22}/metadata.json")[0] == 404
    ranges = read_ranges(subprocess.check_output(["zstd", "-d"], input=fetch(f"{url}/ranges")[1]))

    addresses = [start + i for start, size, _ in names.functions(app) for i in range(size)]
    text = run(
        "llvm-symbolizer-19", "--output-style=JSON", f"--obj={app}", *map(hex, addresses)
    ).stdout
    depths = set()
    for address, answer in zip(addresses, json.loads(text), strict=True):
        if all(frame["Line"] for frame in answer["Symbol"]):
            frames = look_up(ranges, address)
            assert [f[1:] for f in frames] == [(f["FileName"], f["Line"]) for f in answer["Symbol"]]
            for (name, _, _), theirs in zip(frames, answer["Symbol"], strict=True):
                assert name.split("<")[0].split("::")[-1] in theirs["FunctionName"]
            depths.add(len(frames))
    assert depths >= {1, 2}
