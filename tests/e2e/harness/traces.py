"""What `unspool trace` writes."""

import json
from dataclasses import dataclass

from harness.stacks import matches


@dataclass
class Trace:
    events: list
    stdout: str = ""
    stderr: str = ""

    @classmethod
    def parse(cls, text, stdout="", stderr=""):
        return cls([json.loads(line) for line in text.split("\n") if line], stdout, stderr)

    @classmethod
    def run(cls, unspool, *arguments, **options):
        __tracebackhide__ = True
        process = unspool.run("trace", "-o", "out.jsonl", *arguments, **options)
        return cls.parse((unspool.folder / "out.jsonl").read_text(), process.stdout, process.stderr)

    @property
    def fields(self):
        return [event["fields"] for event in self.events]

    @property
    def rows(self):
        """Each event's values, in the order that they were asked for."""
        return [tuple(fields.values()) for fields in self.fields]

    def of(self, name):
        return Trace([event for event in self.events if event["probe"].endswith(f":{name}")])

    def check_stacks(self, pattern):
        assert self.events
        for event in self.events:
            assert matches(event["stack"][::-1], pattern), event["stack"]
