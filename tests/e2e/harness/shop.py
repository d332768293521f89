"""A profile whose every number is known, written as pprof without Unspool's help."""

import gzip
import re
from collections import Counter
from pathlib import Path

START_NS = 1_700_000_000 * 10**9
MARKUP = '<img src=x onerror="window.ran=1"></script>&é'
CUT = "[truncated: no unwind info]"

SERVER = (100, 100, "server", "server")
WORKER = (100, 101, "server", "worker")
HELPER = (200, 200, "helper", "helper")

# Thread, stack from the root, samples, and the second in which they lie. A frame may have "@FILE"
# and ":LINE", and the suffix _[p] if it is interpreted.
CPU = [
    (SERVER, "main;handle;parse;scan:12", 300, 1),
    (SERVER, "main;handle;parse;scan:14", 100, 2),
    (SERVER, "main;handle;parse", 100, 3),
    (WORKER, "start;work;shop::Cart::total<double>_[i]", 200, 6),
    (WORKER, "start;work;write;vfs_write_[k]", 100, 7),
    (WORKER, "start;work;parse;scan:14", 50, 7),
    (HELPER, "main;walk;walk;walk", 100, 8),
    (HELPER, f"{CUT};scan:14", 30, 8),
    (HELPER, f"main;{MARKUP}", 20, 9),
]
WAITS = [
    (SERVER, "main;poll;schedule_[k];[sleeping]", 3, 1),
    (HELPER, "schedule_[k];[sleeping]", 1, 1),
]
# The same, with one sample of so many bytes.
ALLOC = [(SERVER, "main;handle;parse", 3 << 20, 3), (WORKER, "start;work", 1 << 20, 6)]


def stacks(rows=CPU, *, process=True, suffixes=True):
    """Weights by tuple of frames."""
    result = Counter()
    for thread, stack, weight, _ in rows:
        names = re.sub(r":\d+" if suffixes else r":\d+|_\[.\]", "", stack).split(";")
        result[(thread[2], *names) if process else tuple(names)] += weight
    return result


def parse_folded(text):
    result = Counter()
    for line in text.splitlines():
        names, _, weight = line.rpartition(" ")
        result[tuple(names.split(";"))] += int(weight)
    return result


def varint(number):
    number &= (1 << 64) - 1
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def message(*fields):
    """Protobuf from (number, int or bytes) pairs."""
    return b"".join(
        varint(tag << 3) + varint(value)
        if isinstance(value, int)
        else varint(tag << 3 | 2) + varint(len(value)) + value
        for tag, value in fields
    )


class _Writer:
    MAPPINGS = ("/srv/shop", "[kernel.kallsyms]", "[marker]", "[interpreted]")

    def __init__(self):
        self.strings, self.functions, self.locations = {"": 0}, {}, {}
        self.fields = []
        for number, path in enumerate(self.MAPPINGS, 1):
            self.add(3, (1, number), (5, self.text(path)), (7, 1))

    def text(self, value):
        return self.strings.setdefault(value, len(self.strings))

    def add(self, tag, *fields):
        self.fields.append((tag, message(*fields)))

    def line(self, frame):
        name, file, line = re.fullmatch(r"(.*?)(?:@(.*?))?(?::(\d+))?(?:_\[.\])?", frame).groups()
        key = name, file or ("src/scan.c" if line else "")
        if key not in self.functions:
            self.functions[key] = len(self.functions) + 1
            self.add(5, (1, self.functions[key]), (2, self.text(name)), (4, self.text(key[1])))
        return message((1, self.functions[key]), (2, int(line or 0)))

    def location(self, frames):
        if frames not in self.locations:
            number = self.locations[frames] = len(self.locations) + 1
            mapping = 3 if frames.startswith("[") else {"_[k]": 2, "_[p]": 4}.get(frames[-4:], 1)
            lines = [(4, self.line(frame)) for frame in reversed(frames.split(";"))]
            self.add(4, (1, number), (2, mapping), (3, 0x1000 + 16 * number), *lines)
        return self.locations[frames]

    def sample(self, thread, stack, values, time_ns):
        places = [self.location(frames) for frames in re.split(r";(?![^;]*_\[i\])", stack)]
        labels = [
            message(
                (1, self.text(key)), (3, value) if isinstance(value, int) else (2, self.text(value))
            )
            for key, value in zip(
                ("pid", "tid", "process", "thread", "time"), (*thread, time_ns), strict=True
            )
        ]
        self.add(
            2,
            *((1, at) for at in reversed(places)),
            *((2, value) for value in values),
            *((3, label) for label in labels),
        )

    def finish(self, *notes):
        self.fields += [(13, self.text(f"#unspool {note}")) for note in notes]
        return message(*self.fields, *((6, value.encode()) for value in self.strings))


def encode(cpu=CPU, alloc=ALLOC):
    """The file before gzip."""
    writer = _Writer()
    text = writer.text
    for name, unit in ("samples", "count"), ("cpu", "nanoseconds"), ("alloc", "bytes"):
        writer.add(1, (1, text(name)), (2, text(unit)))
    writer.add(11, (1, text("cpu")), (2, text("nanoseconds")))
    writer.fields += [(12, 10**6), (14, text("cpu")), (9, START_NS), (10, 10 * 10**9)]
    for thread, stack, count, second in cpu:
        for i in range(count):
            writer.sample(
                thread, stack, (1, 10**6, 0), second * 10**9 + (i + 1) * 10**9 // (count + 1)
            )
    for thread, stack, size, second in alloc:
        writer.sample(thread, stack, (0, 0, size), second * 10**9)
    taken = sum(row[2] for row in cpu)
    cut = sum(row[2] for row in cpu if CUT in row[1])
    return writer.finish(
        "title ./shop --port 80",
        "event samples 1000000 cpu",
        "event bytes 0 alloc",
        f"quality backend=bpf taken={taken} complete={taken - cut}",
        f"truncated {cut} no unwind info",
    )


def write(path="shop.pb.gz", **rows):
    Path(path).write_bytes(gzip.compress(encode(**rows)))
    return path


def write_wall(path, rows, title="./shop --port 80", start_ns=START_NS):
    """Each row is a thread, a stack, and its start and length in milliseconds. The file is of the
    format's first version, in which a wait lasts as long as it weighs."""
    writer = _Writer()
    writer.add(1, (1, writer.text("wall")), (2, writer.text("nanoseconds")))
    end = max(start + length for _, _, start, length in rows)
    writer.fields += [(9, start_ns), (10, end * 10**6)]
    for thread, stack, start, length in rows:
        writer.sample(thread, stack, (length * 10**6,), start * 10**6)
    quality = f"quality backend=bpf taken={len(rows)} complete={len(rows)}"
    data = writer.finish(f"title {title}", "event nanoseconds 0 wall", quality)
    Path(path).write_bytes(gzip.compress(data))
    return path
