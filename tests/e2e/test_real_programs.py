"""Programs as Debian ships them: optimised, stripped and without frame pointers."""

import pytest

from harness import ROOT, needs

pytestmark = [needs.bpf, pytest.mark.slow]

SOURCE = ROOT / "tests/programs/workload.cc"
SORT = (
    "create table t as with recursive c(x) as (select 1 union all select x + 1 from c limit 500000)"
    " select hex(randomblob(8)) h from c; create index i on t(h);"
)
# The storm is long enough that its share of whole stacks does not hang on two or three samples.
STORM = "for i in $(seq 300); do echo 'int f;' | gcc -xc -c - -o f.o; done"
COMMANDS = {
    "g++": ["g++", "-O2", "-c", SOURCE],
    "clang": ["clang++-19", "-O2", "-c", SOURCE],
    "build-storm": ["sh", "-c", STORM],
    "openssl": ["openssl", "speed", "-seconds", 1, "-bytes", 16384, "sha256", "rsa2048"],
    "sqlite": ["sqlite3", ":memory:", SORT],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_stacks_are_whole(unspool, name):
    recording = unspool.record("--", *COMMANDS[name])
    recording.check_counts()
    recording.profile.check_whole(0.995, at_least=100)
    assert recording.stats["lost"] <= 0.005 * recording.stats["taken"]


def test_a_small_memory_budget_costs_no_stacks(unspool):
    both = f"for cxx in g++ clang++-19 g++; do $cxx -fsyntax-only {SOURCE}; done"
    recording = unspool.record("--memory", "4M", "--", "sh", "-c", both)
    recording.check_counts()
    recording.profile.check_whole(0.99, at_least=100)
