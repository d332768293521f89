"""`annotate`. tests/programs/hot_lines.c has the shares; LLVM is the referee for instructions."""

import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest

from harness import PROGRAMS, needs
from harness.debuginfod import serve_debug_files
from harness.hot_lines import SHARES, compile_here, record_here
from harness.machine_code import instructions_of, write_profile
from harness.processes import run

pytestmark = needs.bpf

ARM64 = ("--target=aarch64-linux-gnu", "-nostdlib", "-fuse-ld=lld", "-Wl,-e,main")
# In points. Ticks go on while a virtual machine is stalled, which the CPU clock does not count.
STALL = 8


class Annotation:
    def __init__(self, unspool, *arguments, **options):
        text = unspool.run("annotate", "--json", *arguments, **options).stdout
        self.rows = [json.loads(line) for line in text.splitlines()]
        self.function = self.rows[0]
        self.notes = " ".join(self.function["notes"])

    def of_type(self, name):
        return [row for row in self.rows if row["type"] == name]

    def line(self, words):
        (found,) = [row for row in self.of_type("line") if words in (row["text"] or "")]
        return found

    @property
    def has_source(self):
        return any(row["text"] for row in self.of_type("line") if row["parent"] is None)


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_lines_have_their_known_shares(unspool, compiler):
    record_here(unspool, compiler, "-e", "cpu", "-e", "off-cpu")
    work = Annotation(unspool, "run.pb.gz", "work")
    for words, share in SHARES.items():
        assert work.line(words)["total_percent"] == pytest.approx(share, abs=STALL)
    assert work.line("Own loop")["self_percent"] > 50
    assert work.line("Inlined call")["self"] == work.line("Plain call")["self"] == 0
    assert work.line("A comment")["total"] == 0

    call = work.rows[work.line("In polish")["parent"]]
    assert (call["type"], call["name"]) == ("inlined", "polish")
    assert call["parent"] == work.line("Inlined call")["row"]

    report = unspool.run("report", "run.pb.gz", "--json").stdout.splitlines()
    (in_report,) = [row for row in map(json.loads, report) if row["name"] == "work"]
    assert [work.function[key] for key in ("self", "total")] == [
        in_report["self"],
        in_report["total"],
    ]
    for rows in (work.of_type("instruction"), work.of_type("block")):
        assert sum(row["total"] for row in rows) == in_report["total"]
    (calling,) = [row for row in work.of_type("instruction") if "<callee>" in row["text"]]
    assert calling["row"] == work.line("Plain call")["row"]
    assert calling["total"] == work.line("Plain call")["total"]

    waits = Annotation(unspool, "run.pb.gz", "work", "--show", "off-cpu", "--focus", "sleep")
    assert waits.line("Sleep")["total_percent"] == 100
    focused = Annotation(unspool, "run.pb.gz", "work", "--focus", "^callee$")
    assert focused.line("Plain call")["total_percent"] == 100
    hidden = Annotation(unspool, "run.pb.gz", "work", "--hide", "^callee$")
    assert hidden.line("Plain call")["self_percent"] > 8

    # Three of its four calls are under the recursive one, and each stack counts once.
    descend = Annotation(unspool, "run.pb.gz", "descend")
    assert descend.line("Recursion")["total_percent"] == pytest.approx(75, abs=2 * STALL)

    polish = Annotation(unspool, "run.pb.gz", "polish")
    assert polish.line("In polish")["total_percent"] == 100
    assert polish.of_type("block")[0]["title"] == "Inlined into work in app"
    assert 0 < len(polish.of_type("instruction")) < len(work.of_type("instruction")) / 2


def test_the_text_links_lines_and_blocks(unspool):
    record_here(unspool, "gcc")
    text = unspool.run("annotate", "run.pb.gz", "work").stdout
    block, line = re.search(r"% +(B\d+)[ B+\d]* (\d+) +BURN\(250\)", text).groups()
    body = re.search(rf"^.{{15}}{block}(, .*)?\n((.{{15}} .*\n)+)", text, re.M)[2]
    assert re.search(rf" [0-9a-f]+ +{line}  \w+", body)
    assert re.search(r"\| inlined polish\n.*\|   BURN\(100\)", text)
    assert re.search(r"jne +0x\w+  \^ B\d+", text)
    assert (
        "Instruction"
        not in unspool.run("annotate", "run.pb.gz", "work", "--no-instructions").stdout
    )


def test_choosing_the_function(unspool, build):
    unspool.run("record", "-o", "run.pb.gz", "--", build("inlined.cc", "-g"))
    for typed in ("shop::Cart::total<double>", "total", "Cart::total", "tot.l"):
        assert (
            Annotation(unspool, "run.pb.gz", typed).function["name"] == "shop::Cart::total<double>"
        )
    assert "'shop::checkout'" in unspool.refuses("annotate", "run.pb.gz", "shop::")
    assert "no function like" in unspool.refuses("annotate", "run.pb.gz", "absent")


@pytest.mark.parametrize("flags", [(), ARM64], ids=["x86-64", "arm64"])
def test_instructions_blocks_and_jumps_agree_with_llvm(unspool, build, flags):
    link = ("-Wl,--build-id", "-Wl,--unresolved-symbols=ignore-all")
    program = build("branches.c", "-g", *flags, *link, compiler="clang-19")
    expected = instructions_of(program, "loop")
    counts = {(each.address,): 1 + index for index, each in enumerate(expected)}
    ours = Annotation(unspool, write_profile("in.pb", program, counts), "loop")
    rows = ours.of_type("instruction")
    assert [(row["address"], row["self"]) for row in rows] == [(a, n) for (a,), n in counts.items()]

    starts = {row["block"]: row["address"] for row in reversed(rows)}
    jumps = 0
    for row, each, following in zip(rows, expected, [*rows[1:], None], strict=True):
        # The two spell sizes and aliases apart, but begin alike.
        assert row["text"][0] == each.mnemonic[0] or "nop" in row["text"], row
        if target := re.search(r"0x(\w+) <loop\+", each.operands):
            jumps += 1
            assert starts[row["jumps_to"]] == int(target[1], 16)
            assert not following or following["block"] == row["block"] + 1
        if callee := re.search(r"<(often|seldom)>", each.operands):
            assert callee[0] in row["text"]
            assert ours.rows[row["row"]]["name"] == "pick"
    assert jumps >= 3


def test_a_long_function_is_folded_around_its_cost(unspool):
    body = "".join(f"  if (sink == {n}) sink = {n + 7};\n" for n in range(300))
    Path("long.c").write_text(f"volatile int sink;\nint main(void) {{\n{body}}}\n")
    run("gcc", "-O1", "-g", "long.c", "-o", "long")
    middle = next(each for each in instructions_of("long", "main") if "$0x96," in each.operands)
    write_profile("in.pb", "long", {(middle.address,): 1})
    folded = unspool.run("annotate", "in.pb", "main").stdout
    assert len(folded.splitlines()) < 40
    assert "lines with no cost" in folded
    assert "instructions with no cost" in folded
    assert unspool.run("annotate", "in.pb", "main", "--all").stdout.count("if (sink") == 300


def test_interpreted_code_has_its_source(unspool):
    Path("job.py").write_text(
        "import time\n\n\ndef job():\n"
        "    end = time.process_time() + 0.3\n"
        "    while time.process_time() < end: pass  # Three.\n"
        "    end += 0.1\n"
        "    while time.process_time() < end: pass  # One.\n"
        "    return 'last line'\n\n\njob()\n"
    )
    unspool.run("record", "-o", "run.pb.gz", "--", "/usr/bin/python3", "job.py")
    job = Annotation(unspool, "run.pb.gz", "job")
    assert job.line("Three")["total_percent"] == pytest.approx(75, abs=STALL)
    assert [row["line"] for row in job.of_type("line")] == [4, 5, 6, 7, 8, 9]
    assert job.of_type("instruction") == []

    Path("job.py").write_text(Path("job.py").read_text().replace("Three", "Four"))
    assert not Annotation(unspool, "run.pb.gz", "job").has_source


def test_an_interpreters_source_is_read_in_its_container(unspool, spawn, folder):
    text = "def job():\n    print('go', flush=True)\n    while True: pass  # {}\njob()\n"
    for name in ("outside", "inside"):
        Path(f"{name}.py").write_text(text.format(name))
    script = f"mount --bind inside.py outside.py; exec /usr/bin/python3 {folder}/outside.py"
    python = spawn("unshare", "--mount", "sh", "-ec", script).wait_for_output("go")
    unspool.run("record", "-o", "run.pb.gz", "-p", python.pid, "-d", "200ms")
    assert Annotation(unspool, "run.pb.gz", "job").line("inside")["total_percent"] == 100


def test_go_without_its_debug_information(unspool, build):
    unspool.run("record", "-o", "run.pb.gz", "--", build("chain.go", "-ldflags=-s -w"))
    leaf = Annotation(unspool, "run.pb.gz", "main.leaf")
    assert leaf.line("func leaf")
    assert sum(row["total"] for row in leaf.of_type("instruction")) == leaf.function["total"] > 0


# ---- Files that have changed or moved ----


def edit_source(change, *, keeps_time=False):
    source = Path("src/hot_lines.c")
    before = source.stat()
    source.write_text(change(source.read_text()))
    if keeps_time:
        os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("keeps_time", [False, True])
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_changed_source_is_not_shown(unspool, compiler, keeps_time):
    record_here(unspool, compiler)
    edit_source(lambda text: text.replace("Own loop", "Own pool"), keeps_time=keeps_time)
    work = Annotation(unspool, "run.pb.gz", "work")
    assert not work.has_source
    assert "hot_lines.c is not shown: it has changed" in work.notes
    assert work.of_type("instruction")

    # The user may vouch for a file, but not against its checksum.
    vouched = Annotation(unspool, "run.pb.gz", "work", "--source-dir", "src")
    assert vouched.has_source == (compiler == "gcc")
    assert ("may not match" if compiler == "gcc" else "checksum is not") in vouched.notes


def test_source_that_changed_between_building_and_recording(unspool):
    compile_here("gcc")
    time.sleep(0.02)
    edit_source(lambda text: "// One more line.\n" + text)
    unspool.run("record", "-o", "run.pb.gz", "--", "./app")
    assert "since the program was built" in Annotation(unspool, "run.pb.gz", "work").notes
    # A binary that was copied is newer than the edit, so only the lines themselves tell.
    os.utime("app")
    edited = Annotation(unspool, "run.pb.gz", "work", "--source-dir", "src")
    assert not edited.has_source
    assert "is now blank" in edited.notes


def test_a_checksum_outweighs_the_time(unspool):
    record_here(unspool, "clang-19")
    Path("src/hot_lines.c").touch()
    work = Annotation(unspool, "run.pb.gz", "work")
    assert (work.has_source, work.notes) == (True, "")


@pytest.mark.parametrize("link", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_a_changed_binary_is_not_shown(unspool, link):
    record_here(unspool, "gcc", flags=[link])
    assert Annotation(unspool, "run.pb.gz", "work").of_type("instruction")
    Path("kept").mkdir()
    shutil.copy("app", "kept/app")
    time.sleep(0.02)
    run("gcc", "-O2", "-g", link, "-frandom-seed=1", "src/hot_lines.c", "-o", "app")
    work = Annotation(unspool, "run.pb.gz", "work")
    assert work.of_type("instruction") == []
    assert re.search("No instructions: .* (has|have) changed", work.notes)
    assert work.line("Own loop")["total"] > 0
    kept = Annotation(unspool, "run.pb.gz", "work", "--debug-dir", "kept")
    assert bool(kept.of_type("instruction")) == (link == "-Wl,--build-id")


def test_moved_source(unspool, folder):
    record_here(unspool, "clang-19")
    Path("src").rename("moved")
    assert "--source-map" in Annotation(unspool, "run.pb.gz", "work").notes
    for flags in (("--source-map", f"{folder}/src/=moved"), ("--source-dir", "moved")):
        work = Annotation(unspool, "run.pb.gz", "work", *flags)
        assert (work.has_source, work.notes) == (True, "")
    assert not Annotation(
        unspool, "run.pb.gz", "work", "--source-map", f"{folder}/sr=moved"
    ).has_source
    assert "not FROM=TO" in unspool.refuses(
        "annotate", "run.pb.gz", "work", "--source-map", "moved"
    )
    assert "not a folder" in unspool.refuses(
        "annotate", "run.pb.gz", "work", "--source-dir", "absent"
    )


def test_source_and_code_from_debuginfod(unspool, spawn):
    record_here(unspool, "gcc")
    Path("served").mkdir()
    Path("app").rename("served/app")
    # The server reads the same path, so the file is made one that we would refuse by ourselves.
    Path("src/hot_lines.c").touch()
    env = serve_debug_files(unspool, spawn, "served", "served/app")
    assert not Annotation(unspool, "run.pb.gz", "work").has_source
    work = Annotation(unspool, "run.pb.gz", "work", env=env)
    assert work.line("Own loop")["total"] > 0
    assert work.of_type("instruction")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.rstrip().encode("utf-8-sig"),
        lambda text: (
            text.replace("no code", "no code \x1b[31m é").replace("  ", "\t").encode("latin-1")
        ),
    ],
    ids=["crlf", "cr", "bom", "latin-1"],
)
def test_source_as_editors_save_it(unspool, save):
    record_here(unspool, "gcc", text=save((PROGRAMS / "hot_lines.c").read_text()))
    work = Annotation(unspool, "run.pb.gz", "work")
    assert max(work.of_type("line"), key=lambda row: row["self"]) == work.line("Own loop")
    assert not re.search(
        r"[\x00-\x09\x0b-\x1f]", unspool.run("annotate", "run.pb.gz", "work").stdout
    )


@pytest.mark.parametrize(
    ("name", "mode", "owner", "why"),
    [("secret.c", 0o600, 1, "is private"), ("token", 0o644, 0, "not named as source")],
)
def test_a_program_cannot_name_secrets_as_its_source(unspool, folder, name, mode, owner, why):
    Path(name).write_text("hunter2\n" * 50)
    Path(name).chmod(mode)
    os.chown(name, owner, owner)
    text = f'#line 1 "{folder}/{name}"\n' + (PROGRAMS / "hot_lines.c").read_text()
    record_here(unspool, "gcc", text=text.encode())
    said = unspool.run("annotate", "run.pb.gz", "work").stdout
    assert why in said
    assert "hunter2" not in said
