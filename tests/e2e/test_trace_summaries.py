"""`unspool trace --by`, `--sum`, `--hist` and `--every`, and conditions on `record -e`."""

import json
import subprocess
from collections import Counter, defaultdict

import pytest

from harness import needs
from harness.processes import wait_until
from harness.traces import Trace

pytestmark = [needs.bpf, needs.uprobes]

THREADS = 4
MOST_ROWS = 65_536


@pytest.fixture
def sales(build):
    return build("probed/sales.c", "-g", "-pthread")


def calls_of_sell(count, threads=THREADS):
    """The town, till and amount of each call, as sales.c makes them."""
    return threads * [
        (("north", "south", None)[n % 3], n % 2, n % 100 * (-1 if n % 5 == 0 else 1))
        for n in range(count)
    ]


def check_sums(rows, count):
    expected = defaultdict(list)
    for town, till, amount in calls_of_sell(count):
        expected[town, till].append(2 * amount)
    assert len(rows) == len(expected)
    assert {
        (r["key"]["shop.town"], r["key"]["shop.till"]): (r["count"], r["sum"]) for r in rows
    } == {key: (len(results), sum(results)) for key, results in expected.items()}


def test_counts_and_sums_are_exact_across_threads(unspool, sales):
    options = ("--by", "shop.town,shop.till", "--sum", "ret", "uprobe:sell")
    rows = Trace.run(unspool, *options, "--", sales, "threads", 20_000).events
    check_sums(rows, 20_000)
    assert [row["sum"] for row in rows] == sorted((row["sum"] for row in rows), reverse=True)


@pytest.mark.guest(
    """$U trace -o out.jsonl --by shop.town,shop.till --sum ret --hist=amount \\
      'uprobe:./app:sell if comm ~ "a?p*"' -- ./app threads 60
    $U trace -o files.jsonl --by fd,stack --sum ret \\
      'syscall:read if buf ~ "*ELF*"' -- dd if=app of=/dev/null bs=1M""",
    programs={"app": "probed/sales.c -g -pthread"},
)
def test_on_other_kernels(guest):
    check_sums(Trace.parse(guest.read("out.jsonl")).events, 60)
    greatest = Trace.parse(guest.read("files.jsonl")).events[0]
    assert greatest["decoded"]["fd"] == str(guest.folder / "app")
    assert greatest["sum"] == (guest.folder / "app").stat().st_size


def test_a_histogram_of_a_signed_field(unspool, sales):
    options = ("--hist=amount", "--by", "shop.till", "uprobe:sell")
    rows = Trace.run(unspool, *options, "--", sales, "threads", 1000).events
    assert len(rows) == 2
    for row in rows:
        amounts = sorted(a for _, till, a in calls_of_sell(1000) if till == row["key"]["shop.till"])
        assert (row["count"], row["total"]) == (len(amounts), sum(amounts))
        assert row["p90"] == pytest.approx(amounts[len(amounts) * 9 // 10 - 1], rel=1 / 16)
        assert sum(bar["count"] for bar in row["histogram"]) == len(amounts)
        for bar in row["histogram"]:
            assert bar["count"] == sum(bar["from"] <= amount < bar["to"] for amount in amounts)


def test_a_value_that_cannot_be_read_is_counted_but_not_added(unspool, sales):
    options = ("--sum", "shop.town[0]/u8", "uprobe:sell")
    (row,) = Trace.run(unspool, *options, "--", sales, "threads", 3).events
    assert (row["count"], row["sum"], row["unread"]) == (12, THREADS * sum(b"ns"), THREADS)


def test_rows_by_stack_and_by_function(unspool, sales):
    """A shell starts the program, so its first stacks are copied, and each has a new key."""
    options = ("--by", "stack", f"uprobe:{sales}:/^(sell|refund)$/")
    rows = Trace.run(unspool, *options, "--", "sh", "-c", f"{sales} threads 300").events
    assert [(row["key"]["stack"][:2], row["count"]) for row in rows] == [
        (["sell", "trade"], 960),
        (["refund", "trade"], 240),
        (["sell", "refund"], 240),
    ]


@pytest.mark.parametrize("buffer", ["4M", "4K"])
def test_keys_past_the_limit_are_in_the_other_row(unspool, sales, buffer):
    count = 140_000
    options = ("--by", "number", "--sum", "amount", "--buffer", buffer, f"uprobe:{sales}:sell")
    trace = Trace.run(unspool, *options, "--", "sh", "-c", f"printf 12 | {sales} input {count}")
    *rows, other = trace.events
    calls = calls_of_sell(count, threads=2)
    assert (other["key"], other["other"]) == (None, True)
    assert sum(row["count"] for row in trace.events) == len(calls)
    assert sum(row["sum"] for row in trace.events) == sum(amount for _, _, amount in calls)
    assert "lost" not in trace.stderr
    assert 0 < len(rows) <= MOST_ROWS
    assert all(
        (row["count"], row["sum"]) == (2, 2 * calls[row["key"]["number"]][2]) for row in rows
    )


def test_each_period_has_its_own_rows(unspool, sales):
    options = ("--json", "--by", "shop.till", "--every", "100ms", "uprobe:sell")
    tracer = unspool.start("trace", *options, "--", sales, "input", 10, stdin=subprocess.PIPE)

    def rows():
        return [json.loads(line) for line in tracer.stdout.split("\n")[:-1]]

    with tracer.popen.stdin as orders:
        for batch in (1, 2, 3):
            orders.write(b"x")
            orders.flush()
            wait_until(lambda n=batch: sum(row["count"] for row in rows()) == 10 * n, "a period")
    tracer.wait()
    totals = Counter()
    for row in rows():
        totals[row["key"]["shop.till"]] += row["count"]
    assert totals == {0: 15, 1: 15}
    assert len({row["time_ns"] for row in rows()}) >= 3


def test_the_table(unspool, sales):
    options = ("--by", "shop.town", "--sum", "amount", "-n", 2, "uprobe:sell if amount > 0")
    assert unspool.run("trace", *options, "--", sales, "threads", 10).stdout.splitlines() == [
        "COUNT  SUM(amount)  shop.town",
        '   12           72  "north"',
        '   12           48  "south"',
        "    8           40  (other)",
    ]


def test_record_keeps_only_the_hits_that_a_condition_wants(unspool, sales):
    probe = 'uprobe:sell if ret < 0 && shop.town ~ "n*"'
    profile = unspool.record("-e", probe, "--", sales, "threads", 1000).profile
    wanted = sum(town == "north" and amount < 0 for town, _, amount in calls_of_sell(1000))
    assert profile.weight == profile.matching("...; trade; refund; sell").weight == wanted
    assert "only 'unspool trace' shows fields" in unspool.refuses(
        "record", "-e", "uprobe:sell { amount }", "--", sales
    )
