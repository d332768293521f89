"""The manual's commands run, and its links and flags exist."""

import os
import re
import shutil
import subprocess

import pytest

from harness import ROOT, isolation, needs, shop
from harness.processes import wait_until

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md")])
# Their `sh` blocks run in order. A C block is saved as the file that its first line names.
RUNNABLE = [
    "getting-started.md",
    "examples.md",
    "commands/record.md",
    "commands/agent.md",
    "commands/symbols.md",
    "commands/doctor.md",
    "commands/generate.md",
]
# The other pages' examples assume a reader's own programs and files, and each runs by itself.
EXAMPLES = [
    pytest.param(line, id=f"{page.stem}-{number}")
    for page in PAGES
    if not any(page == ROOT / "docs" / name for name in RUNNABLE)
    for number, line in enumerate(
        re.findall(r"^(?:\$ )?(unspool \w+ (?!ELF).*?)(?: &| +#.*)?$", page.read_text(), re.M)
    )
]
STAND_INS = {
    r"-p 1234": "-p $pid",
    r"-d \d+s": "-d 200ms",
    r"//collector:": "//127.0.0.1:",
    r"--since '.*' --until '.*'": "--since 1h",
    r"@25h\.\.24h": "@1h..",
}
# No other network, and nothing of the machine's own under /var/lib.
SURROUNDINGS = """mount -t tmpfs none /var/lib; ip link set lo up
    mkdir build symbols profiles /var/lib/unspool; ln -s "$PWD/profiles" /var/lib/unspool
    echo 'all: ; ./app' > Makefile; echo 'sum(range(10**6))' > chain.py
    (while :; do ./app; done) & export pid=$!"""
# What an example reads, and the command that has made it.
EARLIER = {
    r"report (raw|prod|run)\.pb\.gz": r"unspool record --no-symbols -o \1.pb.gz -- ./app",
    r"\bprofiles\b": "unspool agent -F 999 --dir profiles -- ./app",
}
# What a command that runs until Ctrl-C shows once it is going.
RUNNING = {"top": "Flame", "serve": "Serving", "agent": "Recording"}
# And once the program that it launched has ended.
ENDED = {"top": "ENDED", "serve": "has ended"}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def env_with(unspool):
    return unspool.env | {"PATH": f"{unspool.path.parent}:{os.environ['PATH']}"}


def commands_of(unspool):
    listing = unspool.run("--help").stdout.partition("Subcommands:")[2]
    return re.findall(r"^  (\w+) ", listing, re.MULTILINE)


@needs.uprobes
@pytest.mark.parametrize("page", RUNNABLE)
def test_commands_run(unspool, folder, spawn, page):
    text = (ROOT / "docs" / page).read_text()
    for source in blocks(text, "c"):
        (folder / source.split()[1]).write_text(source)
    script = "".join(blocks(text, "sh"))
    assert "unspool" in script
    spawn(*isolation.OWN_PID_NAMESPACE, "bash", "-ec", script, env=env_with(unspool)).wait()


@needs.uprobes
@pytest.mark.parametrize("example", EXAMPLES)
def test_examples_run(unspool, folder, spawn, build, example):
    for name in ("app", "server"):
        shutil.copy(build("manual.c", "-g", "-O0"), name)
    for name in ("profile", "before", "after", "main", "branch", "monday", "tuesday"):
        shop.write(f"{name}.pb.gz")
    for pattern, stand_in in STAND_INS.items():
        example = re.sub(pattern, stand_in, example)
    earlier = [m.expand(made) for read, made in EARLIER.items() if (m := re.search(read, example))]
    wrapper = isolation.after("\n".join([SURROUNDINGS, *earlier]))
    env = env_with(unspool) | {"TERM": "xterm", "SHELL": "/bin/sh"}
    # `script` waits for every child that it has, so it must not inherit the background job.
    in_terminal = ("sh", "-c", 'script -qefc "exec $0" /dev/null; exit', example)
    command = (*isolation.OWN_PID_NAMESPACE, "--net", *wrapper, *in_terminal)
    process = spawn(*command, env=env, stdin=subprocess.PIPE)
    with process.popen.stdin as keyboard:
        if sign := (ENDED if " -- " in example else RUNNING).get(example.split()[1]):
            wait_until(lambda: sign in process.stdout or not process.running, sign)
            if process.running:
                os.write(keyboard.fileno(), b"\x03")
        assert process.wait(None).status == 0, process.stdout + process.stderr
    for output in re.findall(r" -o (\S+)", example):
        assert (folder / output).exists()


def test_no_page_has_a_blank_left_to_fill():
    assert [page.name for page in PAGES if re.search(r"@[A-Z_]+@|TODO", page.read_text())] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for link in re.findall(r"\]\((?!\w+://)([^)]+)\)", prose):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_flags_and_pages_match(unspool):
    """Each command has a page and examples; each flag is explained; each one shown exists."""
    manual = "".join(page.read_text() for page in PAGES)
    commands = commands_of(unspool)
    assert "record" in commands
    for command in commands:
        usage = unspool.run(command, "--help").stdout
        assert (ROOT / f"docs/commands/{command}.md").exists()
        assert f"unspool {command}" in usage.partition("Examples:")[2]
        flags = re.findall(r"^  (-[\w,-]+)", usage, re.MULTILINE)
        spellings = [names.split(",") for names in flags if names != "-h,--help"]
        assert [names for names in spellings if not any(n in manual for n in names)] == []
        lines = re.findall(rf"^(?:sudo )?unspool {command} (.*)", manual, re.MULTILINE)
        ours = [re.split(r"(?:^| )(?:--|#|\|) ", line)[0] for line in lines]
        shown = set(re.findall(r" (--[\w-]+)", " " + " ".join(ours)))
        assert shown <= {name for names in spellings for name in names}, command


def test_troubleshooting_quotes_real_messages():
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.cc"))
    source = re.sub(r'"\s+"', "", source)
    page = (ROOT / "docs/troubleshooting.md").read_text()
    messages = re.findall(r"^\| `([^`]+)` \|", page, re.MULTILINE)
    assert len(messages) > 10
    parts = [part.strip() for message in messages for part in message.split("…")]
    assert [part for part in parts if part not in source] == []
