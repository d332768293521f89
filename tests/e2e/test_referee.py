"""Both walkers against stacks found by other means. tests/referee/main.cc describes the two."""

import json
import subprocess

import pytest

from harness import ROOT
from harness.processes import run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("folder")]

linkers = pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])


def referee(*arguments):
    process = run(ROOT / "build/release/tests/referee/referee", *arguments, timeout=300)
    counts = json.loads(process.stdout)
    print(counts, process.stderr[:6000], sep="\n")
    assert counts["agreed"] >= 0.999 * counts["compared"]
    assert counts["finished_in_kernel"] >= 0.6 * counts["compared"]
    return counts


def workload(build, linker, *flags):
    objects = build("workload.cc", "-c", "-fPIE", name="workload.o")
    run("clang++-19", objects, f"-fuse-ld={linker}", "-static-libstdc++", *flags, "-o", "workload")
    return "./workload"


@linkers
def test_libdw_agrees_at_random_stops(build, linker):
    assert referee("random", 2000, workload(build, linker), 1_000_000)["compared"] > 1800


@pytest.mark.parametrize("program", ["cc1plus", "python", "openssl"])
def test_libdw_agrees_on_debians_programs(program):
    cc1plus = subprocess.getoutput("g++ -print-prog-name=cc1plus")
    source = ROOT / "tests/programs/workload.cc"
    command = {
        "cc1plus": [cc1plus, "-quiet", "-imultiarch", "x86_64-linux-gnu", "-D_GNU_SOURCE", "-O2"]
        + [source, "-o", "workload.s"],
        "python": ["/usr/bin/python3", "-c", "import ast\nwhile 1: ast.dump(ast.parse('f(g(1))'))"],
        "openssl": ["openssl", "speed", "-seconds", 1, "rsa2048"],
    }[program]
    assert referee("random", 2000, *command)["compared"] > 1800


@linkers
def test_every_instruction_of_a_process_has_its_true_callers(build, linker):
    app = build("chain.c", f"-fuse-ld={linker}", compiler="clang-19")
    counts = referee("steps", app, 0)
    assert counts["agreed"] == counts["compared"] > 5000
