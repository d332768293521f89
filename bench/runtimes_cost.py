"""Prints what reading each interpreter's frames adds to a sample's pause."""

from collections.abc import Iterator
from pathlib import Path

from measure import Command, measure
from profilers import ENVIRONMENT
from requests_cost import compared, in_turns
from scale import Row, print_parts

# As stall.c does, each reads the clock over and over, 40 calls deep, and prints the median of its
# pauses in nanoseconds.
PROGRAMS: dict[str, Command] = {
    "Ruby": [
        "ruby",
        "-e",
        """
        def now = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
        def descend(depth)
          return descend(depth - 1) if depth > 0
          pauses = []
          stop = (last = now) + 1_000_000_000
          while (time = now) < stop
            pauses << time - last if time - last > 3000
            last = time
          end
          puts pauses.sort[pauses.size / 2]
        end
        descend(40)""",
    ],
    "PHP": [
        "php",
        "-r",
        """
        function descend($depth) {
          if ($depth > 0) return descend($depth - 1);
          for ($stop = ($last = hrtime(true)) + 1e9; ($time = hrtime(true)) < $stop; $last = $time)
            if ($time - $last > 3000) $pauses[] = $time - $last;
          sort($pauses);
          echo $pauses[intdiv(count($pauses), 2)];
        }
        descend(40);""",
    ],
    "Perl": [
        "perl",
        "-MTime::HiRes=clock_gettime",
        "-e",
        """
        sub descend {
          return descend($_[0] - 1) if $_[0] > 0;
          $stop = ($last = clock_gettime(1)) + 1;
          for (; ($time = clock_gettime(1)) < $stop; $last = $time) {
            push @pauses, $time - $last if $time - $last > 3e-6;
          }
          printf "%d", 1e9 * (sort { $a <=> $b } @pauses)[@pauses / 2];
        }
        descend(40)""",
    ],
    "LuaJIT, with its compiler off": [
        "luajit",
        "-joff",
        "-e",
        """
        local ffi = require("ffi")
        ffi.cdef("int clock_gettime(int, void*)")
        local clock, pauses = ffi.new("int32_t[4]"), {}
        local function now() ffi.C.clock_gettime(1, clock) return clock[0] * 1e9 + clock[2] end
        function descend(depth)
          if depth > 0 then descend(depth - 1) return end
          local last = now()
          local stop = last + 1e9
          while last < stop do
            local time = now()
            if time - last > 3000 then table.insert(pauses, time - last) end
            last = time
          end
          table.sort(pauses)
          print(pauses[math.floor(#pauses / 2)])
        end
        descend(40)""",
    ],
    "Node.js": [
        "node",
        "-e",
        """
        function descend(depth) {
          if (depth > 0) return descend(depth - 1);
          const pauses = [];
          const warm = performance.now() + 500;
          for (let last = 0, time; last < warm + 1000; last = time)
            if ((time = performance.now()) - last > 0.003 && last > warm) pauses.push(time - last);
          console.log("%i", 1e6 * pauses.sort((a, b) => a - b)[pauses.length >> 1]);
        }
        descend(40)""",
    ],
}


def pause(binary: Path, rounds: int) -> Iterator[Row]:
    record: Command = [binary, "record", "-F", "4999"]
    yield ["Pause per sample, 40 frames", "--runtimes none, µs", "With its frames, µs", "Ratio"]
    for title, program in PROGRAMS.items():
        bare: Command = [*record, "--runtimes", "none", "-o", "bare.pb.gz", "--", *program]
        runs = in_turns(bare, [*record, "-o", "whole.pb.gz", "--", *program], rounds)
        report = measure([binary, "report", "whole.pb.gz", "-o", "-"], ENVIRONMENT).stdout
        if "descend;" * 3 not in report.replace("Object#", "").replace("main::", ""):
            raise SystemExit(f"{title} had no frames")
        yield compared(title, [(int(a.stdout) / 1e3, int(b.stdout) / 1e3) for a, b in runs])


def main() -> None:
    print_parts(__doc__, {"pause": pause})


if __name__ == "__main__":
    main()
