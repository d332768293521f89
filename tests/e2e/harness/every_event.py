"""A run of the agent with every kind of event, on a program whose stacks are known."""

import re

from harness.receivers import Samples

PERIOD_NS = 2_000_000
EVENTS = ("cpu", "off-cpu", "wall", "alloc", "leaks", "page-faults", "uprobe:probed")
# A stack that each type must have, from the program's source.
KNOWN = {
    "samples": "...; main; recurse x1500",
    "off-cpu": "...; works; sleeps; ...; [sleeping]",
    "wall": "...; works; computes",
    "alloc": "...; works; leaks; ...",
    "leaks": "...; works; leaks; ...",
    "page-faults": "...; works; leaks; ...",
    "uprobe:probed": "...; works; probed",
}


def push(unspool, build, *flags):
    """Returns what --dir kept, which is what any server should show."""
    events = [word for event in EVENTS for word in ("-e", event)]
    timing = ("-F", 10**9 // PERIOD_NS, "--interval", "200ms", "--alloc-interval", 1)
    app = build("every_event.c")
    agent = unspool.run("agent", *events, *timing, "--dir", "kept", *flags, "--", app)
    assert not re.search("and lost|refused", agent.stderr), agent
    kept = Samples.in_folder("kept")
    for kind, stack in KNOWN.items():
        assert kept.of_type(kind).through(stack), kind
    assert kept.of_type("uprobe:probed").total == 2 * 2 * 5
    return kept
