"""`top`, in tmux."""

import re
import shlex
from pathlib import Path

import pytest

from harness.processes import run, wait_until


class Screen:
    """A terminal that runs one shell command, and then shows its status."""

    def __init__(self, unspool, spawn, command):
        self._tmux = ["tmux", "-u", "-S", unspool.folder / "tmux", "-f", "/dev/null"]
        spawn(*self._tmux, "-D", env=unspool.env | {"LC_ALL": "C.UTF-8", "SHELL": "/bin/sh"})
        wait_until((unspool.folder / "tmux").exists, "tmux")
        script = f"""trap : INT; ulimit -c 0; stty -g > before; echo shell
            {command}
            status=$?; stty -g > after; echo "status=$status"; read _"""
        self.tmux("new-session", "-d", "-x", 100, "-y", 24, script)

    def tmux(self, *arguments):
        return run(*self._tmux, *arguments).stdout

    def text(self):
        return self.tmux("capture-pane", "-p")

    def expect(self, pattern):
        __tracebackhide__ = True
        try:
            return wait_until(lambda: re.search(pattern, self.text(), re.MULTILINE), pattern)
        except AssertionError:
            raise AssertionError(f"no '{pattern}' in:\n{self.text()}") from None

    def press(self, keys, pattern):
        __tracebackhide__ = True
        self.tmux("send-keys", *keys.split())
        return self.expect(pattern)

    def click(self, column, row, pattern):
        __tracebackhide__ = True
        # In whichever encoding the program has asked the terminal for.
        wants_mouse, wants_sgr = self.tmux(
            "display", "-p", "#{mouse_any_flag} #{mouse_sgr_flag}"
        ).split()
        assert wants_mouse == "1"
        if wants_sgr == "1":
            report = "".join(f"\033[<0;{column + 1};{row + 1}{end}" for end in "Mm")
        else:
            report = "".join(f"\033[M{button}{chr(33 + column)}{chr(33 + row)}" for button in " #")
        self.tmux("send-keys", "-l", report)
        return self.expect(pattern)

    def samples(self):
        return int(self.expect(r"cpu: ([\d,]+) samples")[1].replace(",", ""))

    def check_restored(self, status):
        self.expect(rf"status={status}$")
        assert self.text().startswith("shell\n")
        assert Path("before").read_text() == Path("after").read_text()
        modes = "#{alternate_on} #{mouse_any_flag} #{keypad_cursor_flag} #{cursor_flag}"
        assert self.tmux("display", "-p", modes).split() == ["0", "0", "0", "1"]


@pytest.fixture
def top(unspool, spawn):
    def start(*arguments, before="", after=""):
        words = shlex.join(map(str, (unspool.path, "top", *arguments)))
        command = f"{before} sh -c 'echo $$ > pid; exec \"$@\"' - {words} {after}"
        screen = Screen(unspool, spawn, command)
        screen.expect("1 Flame")
        return screen

    return start
