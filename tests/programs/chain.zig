//! chain.main > chain.middle > chain.leaf, for 200 ms of CPU time.
const std = @import("std");

fn cpuMilliseconds() i64 {
    var time: std.os.linux.timespec = undefined;
    _ = std.os.linux.clock_gettime(.THREAD_CPUTIME_ID, &time);
    return time.sec * 1000 + @divTrunc(time.nsec, 1_000_000);
}

noinline fn leaf() void {
    for (0..200_000) |i| std.mem.doNotOptimizeAway(i);
}

noinline fn middle() void {
    while (cpuMilliseconds() < 200) leaf();
}

pub noinline fn main() void {
    middle();
    asm volatile ("");
}
