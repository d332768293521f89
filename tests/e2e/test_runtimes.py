"""What holds for every runtime: several in one process, choosing them, and room for more."""

import functools
import re
from dataclasses import dataclass, field

import pytest

from harness import ROOT, needs
from harness.processes import run
from harness.runtimes import node, prefix, python

BUSY = """import time
def leaf():
    end = time.time() + 0.5
    while time.time() < end: pass
leaf()"""
BLOCKED = """import time
def leaf():
    print("waiting", flush=True)
    time.sleep(60)
leaf()"""
BOTH = "_start; ...; outer; ...; napi_register_module_v1; ...; <module>; leaf"


@pytest.fixture
def python_in_node(build):
    home = prefix("python-3.12")
    flags = ("-shared", "-fPIC", f"-L{home}/lib", "-lpython3.12", f"-Wl,-rpath,{home}/lib")
    addon = build("python_addon.c", *flags)
    script = f"function outer() {{ process.dlopen({{exports: {{}}}}, '{addon}'); }} outer()"
    return lambda code: ("env", f"PYTHONHOME={home}", f"SCRIPT={code}", node("22"), "-e", script)


@needs.bpf
def test_two_runtimes_in_one_stack(unspool, python_in_node):
    unspool.record("--", *python_in_node(BUSY)).profile.check(BOTH, at_least=200)


@needs.bpf
def test_two_runtimes_in_a_blocked_thread(unspool, spawn, python_in_node):
    target = spawn(*python_in_node(BLOCKED)).wait_for_output("waiting").wait_for_state("S")
    profile = unspool.record("-e", "off-cpu", "-p", target.pid, "-d", "0.2s").profile
    profile.check(BOTH, at_least=150_000)


@needs.bpf
def test_only_the_chosen_runtimes_are_read(unspool, python_in_node):
    profile = unspool.record("--runtimes", "cpython", "--", *python_in_node(BUSY)).profile
    profile.check("_start; ...; napi_register_module_v1; ...; <module>; leaf", at_least=200)
    assert profile.holding("outer").weight == 0
    profile = unspool.record("--runtimes", "none", "--", python("3.12"), "-c", BUSY).profile
    profile.check_whole()
    assert profile.holding("leaf").weight == 0
    message = unspool.refuses("record", "--runtimes", "cobol", "--", "true")
    assert "no runtime 'cobol'" in message
    assert "cpython, v8, ruby, php" in message


@pytest.mark.slow
@pytest.mark.guest(
    """
    for runtimes in cpython,v8,hotspot,jit none; do
      $RECORD --debug --runtimes $runtimes -- true java 2>&1 | grep -o 'processed [0-9]* insns' |
        sort -k2n | tail -n 1
    done
    """,
    kernels=["5.10"],
)
def test_runtimes_that_are_off_are_not_verified(guest):
    """The word `java` in the command keeps the JVM's hook from being deferred."""
    with_all, with_none = map(int, re.findall(r"processed (\d+)", guest.stdout))
    assert with_all - with_none > 10_000  # The hooks are more instructions than that.
    assert with_all < 250_000  # The verifier gives up at a million.


@dataclass
class Function:
    stack_bytes: int = 0
    callees: list = field(default_factory=list)  # Each is a name, or an instruction's number.


def read_functions(path):
    """The functions of a BPF object by name, and those of .text by their first instruction too."""
    functions, section = {}, ""
    for line in run("llvm-objdump-19", "-dr", path).stdout.splitlines():
        if found := re.match(r"Disassembly of section (.*):", line):
            section = found[1]
        elif found := re.match(r"(\w+) <(.*)>:", line):
            function = functions[found[2]] = Function()
            frame_pointers = set()
            if section == ".text":
                functions[int(found[1], 16) // 8] = function
        elif found := re.match(r"\s+(\d+):\t85 10 .*\tcall (\S+)", line):
            distance = int(found[2], 16) + 1
            function.callees.append(int(found[1]) + distance)
        elif found := re.search(r"R_BPF_64_32\s+(\S+)", line):
            function.callees[-1] = distance if found[1] == ".text" else found[1]
        elif found := re.search(r"\t(r\d) = r10$", line):
            frame_pointers.add(found[1])
        elif found := re.search(r"(r10) - (\w+)", line) or re.search(r"(r\d) \+= -(\w+)$", line):
            if found[1] == "r10" or found[1] in frame_pointers:
                function.stack_bytes = max(function.stack_bytes, int(found[2], 16))
            frame_pointers.discard(found[1])
    return functions


def test_a_new_runtime_has_room_on_the_oldest_kernel():
    """Linux 5.10 allows 8 calls and 512 bytes of stack, with each frame rounded up to 32."""
    functions = read_functions(ROOT / "build/release/bpf/unspool.bpf.o")
    hooks = [
        each for name, each in functions.items() if re.match(r"(unwind|next_\w+)_in_", str(name))
    ]
    assert len(hooks) >= 5

    @functools.cache
    def used_above_a_hook(name):
        """The most calls and bytes from this function down to a hook, or None if it calls none."""
        function = functions[name]
        if any(function is hook for hook in hooks):
            return 0, 0
        below = [used for callee in function.callees if (used := used_above_a_hook(callee))]
        if not below:
            return None
        own = -(-max(function.stack_bytes, 1) // 32) * 32
        return 1 + max(calls for calls, _ in below), own + max(size for _, size in below)

    used = [each for name in functions if (each := used_above_a_hook(name))]
    assert 4 <= max(calls for calls, _ in used) <= 8 - 2
    assert 128 <= max(size for _, size in used) <= 512 - 256
