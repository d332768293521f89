"""`top`, in tmux. harness/shop.py has the numbers."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness import needs, shop
from harness.processes import run, wait_until
from harness.stacks import Profile


def test_flame_graph_keys(top):
    screen = top(shop.write())
    screen.expect(r"^\./shop --port 80 +97% whole stacks, 30 truncated +cpu: 1,000 samples in 10 s")
    screen.expect(r"^▏server {78}▏helper")  # 85 columns of 100.
    screen.press("j j j Down", r"^total 50.0% \(500\), self 10.0% \(100\)  parse")
    screen.press("l", r"^total 20.0% .*  shop::Cart::total<double>")
    screen.expect(r"▏shop::Cart::total +▏write")
    screen.press("k Enter", r"^▏work *$")
    screen.expect(r"^▏shop::Cart::total<double> +▏write +▏parse")
    screen.press("Escape", "▏helper")
    screen.press("i", r"^▏scan {43}▏")
    screen.press("i e", "alloc: 4 MiB")
    screen.press("?", "Invert: start from")
    screen.press("x", "▏server")
    screen.press("q", "status")
    screen.check_restored(0)


def test_search(top):
    screen = top(shop.write())
    screen.press("/ scan", r"^/scan_  48.0% matched")
    screen.press("Enter", r"^total 40.0% .*  scan")
    screen.press("n", r"^total 5.0% .*  scan")
    screen.press("n", r"^total 3.0% .*  scan")
    screen.press("N", r"^total 5.0% .*  scan")
    screen.press("k *", r"^/\^parse\$  55.0% matched")
    screen.press("/ é Enter", re.escape(shop.MARKUP))


def test_a_match_too_narrow_to_see_is_zoomed_to(top):
    Path("in.folded").write_text("main;hay 100000\nmain;stack;needle 2\nmain;stack;pin 1\n")
    screen = top("in.folded")
    screen.press("/ needle Enter", "^▏needle +▏pin")


def test_functions_tree_and_processes(top):
    screen = top(shop.write())
    screen.press("2", r"Function.*\n +48.0% +480 +48.0% +480 +scan +shop")
    screen.press("s", r"Function.*\n +0.0% +0 +62.0% +620 +main")
    screen.press("j Enter", r"^total 50.0% .*  parse")
    screen.press("Escape", r"^\? help")
    screen.press("3", r"50.0% +500 +10.0% +- parse\n +40.0% +400 +40.0% +scan")
    screen.press("h", r"\+ parse\n +35.0% +350 +- start")
    screen.press("Tab", r"85.0% +850 +100 +server\n.*500 +100 +server\n +35.0% +350 +101 +worker")
    screen.press("j j Enter", r"cpu: 350 samples(.|\n)*thread 101")
    screen.press("Escape", "cpu: 1,000 samples")


@pytest.mark.parametrize("terminal", ["screen", "xterm-256color"])
def test_mouse(top, terminal):
    screen = top(shop.write(), before=f"TERM={terminal}")
    screen.click(60, 5, r"^total 35.0% .*  work")
    screen.click(60, 5, r"^▏work *$")
    screen.click(12, 1, "Self%")
    screen.click(30, 4, r"^shop::Cart::total<double>")


def test_resizing(top):
    screen = top(shop.write())
    for columns, rows in (1, 1), (7, 3), (3, 5):
        screen.tmux("resize-window", "-x", columns, "-y", rows)
        screen.tmux(
            "send-keys", *["j", "G", "2", "j", "3", "G", "4", "G", "5", "k", "?", "x", "1", "g"]
        )
    screen.tmux("resize-window", "-x", 200, "-y", 50)
    screen.press("Escape", r"^▏server {163}▏helper")


def test_save(top):
    screen = top(shop.write())
    screen.press("w", r"^Save as: profile-[-\d]+\.html")
    screen.press("C-u out.txt Enter", "can't tell the format")
    screen.press("w C-u out.foldedx BSpace Enter", "^Wrote out.folded")
    assert shop.parse_folded(Path("out.folded").read_text()) == shop.stacks()


def test_a_pipe_an_unknown_terminal_and_no_unicode(top):
    Path("in.folded").write_text("main;caf\u00e9\033[2J 3\nmain;tea 1\n")
    screen = top("-", before="cat in.folded | TERM=unheard-of LC_ALL=C")
    screen.expect(r"^\|caf\?\?\[2J +\|tea")
    screen.press("C-c", "status")
    screen.check_restored(0)


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGTERM, 0), (signal.SIGHUP, 0), (signal.SIGSEGV, 139)]
)
def test_signals_give_the_terminal_back(top, number, status):
    screen = top(shop.write())
    os.kill(int(Path("pid").read_text()), number)
    screen.check_restored(status)


def test_without_a_terminal(unspool):
    assert "no terminal" in unspool.refuses("top", "--", "touch", "ran")
    assert not Path("ran").exists()


@needs.bpf
def test_live(top, build):
    script = (
        rf"printf '\033[31mred\033[0m\n1%%\r9%%\n'; echo bad >&2; exec {build('chain.c')} 600000"
    )
    screen = top("-o", "out.folded", "--", "sh", "-c", script)
    screen.expect("^▏leaf")
    screen.press("5", "^red\n9%\nbad$")

    screen.press("1 Space", "FROZEN")
    frozen = screen.samples()
    command = int(run("pgrep", "-P", Path("pid").read_text().strip()).stdout)

    def ticks():
        return int(Path(f"/proc/{command}/stat").read_text().split()[13])

    goal = ticks() + 250
    wait_until(lambda: ticks() > goal, "the command to run on")
    screen.press("i", "inverted")
    assert screen.samples() == frozen
    screen.press("Space", "LIVE")
    total = wait_until(lambda: (count := screen.samples()) > frozen + 2000 and count, "more")
    screen.press("m", "in 2 s +latest")
    assert screen.samples() <= 2 * 1000 + 20
    screen.press("m", "decay")
    screen.press("m Space r", r"cpu: 0 samples +accumulate")
    screen.press("q", "wrote out.folded")
    screen.check_restored(0)
    Profile.read("out.folded").check("_start; ...; outer; middle; leaf", at_least=0.9 * total)


@needs.bpf
def test_the_view_outlives_the_command(top, build):
    script = f"{build('chain.c')} 200; seq 20000; exit 3"
    screen = top("--", "sh", "-c", script, after="> copy")
    screen.expect("ENDED")
    screen.press("2", r"Function.*\n.* leaf ")
    screen.press("5", r"^20000$")
    screen.press("q", "the command exited with status 3")
    screen.check_restored(3)
    assert Path("copy").read_text().split() == [str(n) for n in range(1, 20001)]


def test_a_name_is_searched_for_as_it_is_shown(top):
    cpu = {"operator[]": 50, "operator()": 30, "run@a.py_[p]": 15, "run@b.py_[p]": 5}
    screen = top(shop.write(cpu=[(shop.SERVER, name, count, 1) for name, count in cpu.items()]))
    screen.press("/ operator()", r"30.0% matched")
    screen.press("Escape 2", r"15 +run \(a.py\) *\n.* run \(b.py\)")
    screen.press("j j j Enter", r"  5.0% matched")


@needs.uprobes
def test_leaks_shows_what_is_live_now(top, build):
    screen = top("-e", "leaks", "-o", "out.folded", "--", build("holds_memory.c"))
    screen.expect("leaks: 8 MiB live")
    Path("free").touch()
    screen.expect("leaks: 3 MiB live")
    screen.press("q", "wrote out.folded")
    assert Profile.read("out.folded").holding("keeps").weight == 3 << 20


@needs.bpf
def test_a_coarsened_view_keeps_its_total_and_the_file_every_stack(top, build):
    count = 170_000  # More stacks than a live view keeps.
    app = build("ever_new_stacks.c")
    flags = "-e", "syscall:getppid", "--buffer", "64M", "-o", "out.folded"
    screen = top(*flags, "--", app, count)
    screen.expect("syscall:getppid: 170,000 .* ENDED")
    screen.press("5", "the view now has a coarser past")
    screen.press("q", "wrote out.folded")
    lines = Path("out.folded").read_text().splitlines()
    assert len(lines) == count
    assert all(line.endswith(" 1") for line in lines)
