"""A binary's instructions as LLVM sees them, and profiles with samples at chosen ones."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from harness.processes import run
from harness.shop import message


@dataclass
class Instruction:
    address: int
    mnemonic: str
    operands: str


def instructions_of(binary, function):
    """Those of every symbol with that name."""
    listing = run("llvm-objdump-19", "--no-show-raw-insn", "-d", binary).stdout
    bodies = re.findall(rf"^\w+ <{re.escape(function)}>:\n(.*?)(?:\n\n|\Z)", listing, re.M | re.S)
    rows = re.findall(r"^ *(\w+):\s+(\S+)[ \t]*(.*)", "\n".join(bodies), re.M)
    return [Instruction(int(address, 16), *text) for address, *text in rows]


def build_id(binary):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", binary).stdout)[1]


def write_profile(path, binary, stacks):
    """`stacks` has the count for each tuple of addresses, innermost first. Nothing is named."""
    strings = ["", "samples", "count", str(Path(binary).resolve()), build_id(binary)]
    addresses = sorted({address for stack in stacks for address in stack})
    fields = [(1, message((1, 1), (2, 2))), (3, message((1, 1), (3, 1 << 40), (5, 3), (6, 4)))]
    fields += [(4, message((1, n + 1), (2, 1), (3, at))) for n, at in enumerate(addresses)]
    for stack, count in stacks.items():
        fields += [(2, message(*((1, addresses.index(at) + 1) for at in stack), (2, count)))]
    fields += [(6, text.encode()) for text in strings] + [(9, time.time_ns())]
    Path(path).write_bytes(message(*fields))
    return path
