"""The manual's commands run, and its links and flags exist."""

import os
import re

import pytest

from harness import ROOT, isolation, needs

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


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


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
    env = unspool.env | {"PATH": f"{unspool.path.parent}:{os.environ['PATH']}"}
    spawn(*isolation.OWN_PID_NAMESPACE, "bash", "-ec", script, env=env).wait()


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
