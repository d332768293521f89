"""What the tests of memory profiles share."""

from harness.stacks import Profile

MIB = 1 << 20
BOTH = ("-e", "alloc", "-e", "leaks", "-o", "heap.pb.gz")
# The flags and the compiler that give a program each allocator.
ALLOCATORS = {
    "glibc": ([], None),
    "static": (["-static"], None),
    "jemalloc": (["-Wl,--no-as-needed", "-l:libjemalloc.so.2"], None),
    "mimalloc": (["-Wl,--no-as-needed", "-lmimalloc"], None),
    "tcmalloc": (["-Wl,--no-as-needed", "-l:libtcmalloc_minimal.so.4"], None),
    "musl": (["-fno-exceptions", "-fno-omit-frame-pointer"], "musl-gcc"),
    "static musl": (["-static", "-fno-exceptions", "-fno-omit-frame-pointer"], "musl-gcc"),
}


def shown(unspool, event, file="heap.pb.gz"):
    unspool.run("report", file, "--show", event, "-o", "shown.folded")
    return Profile.read(unspool.folder / "shown.folded")
