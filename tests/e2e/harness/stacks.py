"""Folded profiles, and patterns to hold their stacks against.

A pattern lists frames from the root, separated by `;`. In a frame, `*` matches any text. `...`
matches any number of frames, and `name x900` repeats one. A stack matches if it starts that way.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ENTRY_POINT = re.compile(r"_start|__libc_start_\w+.*|_dl_start\w*|_*(GI_+)?clone3?|start_thread")


@cache
def _frame_regex(wanted):
    return re.compile(".*".join(map(re.escape, wanted.split("*"))))


def frame_is(frame, wanted):
    return _frame_regex(wanted).fullmatch(frame) is not None


@cache
def parse_pattern(text):
    pattern = []
    for part in text.split(";"):
        name, times = re.fullmatch(r"(.*?)(?: x(\d+))?", part.strip()).groups()
        pattern += [name] * int(times or 1)
    return tuple(pattern)


def matches(frames, pattern):
    """Whether `frames`, root first, start as `pattern` says."""
    reachable = {0}
    for wanted in parse_pattern(pattern):
        if wanted == "...":
            reachable = set(range(min(reachable), len(frames) + 1))
        else:
            inside = (i for i in reachable if i < len(frames))
            reachable = {i + 1 for i in inside if frame_is(frames[i], wanted)}
        if not reachable:
            return False
    return True


@dataclass(frozen=True)
class Stack:
    process: str
    frames: tuple[str, ...]  # Root first.
    weight: int

    @property
    def truncated(self):
        return any(frame.startswith("[truncated") for frame in self.frames)

    @property
    def has_user_frames(self):
        return not all(frame.endswith("_[k]") for frame in self.frames)

    @property
    def starts_at_an_entry_point(self):
        user = [frame for frame in self.frames if not frame.endswith("_[k]")]
        # A stripped program's _start has no name, and may be sampled before it calls anything.
        in_unnamed_start = len(user) == 1 and "+0x" in user[0] and ".so" not in user[0]
        return in_unnamed_start or any(map(ENTRY_POINT.match, user[:3]))

    def holds(self, wanted):
        return any(frame_is(frame, wanted) for frame in self.frames)

    def __str__(self):
        frames = self.frames
        if len(frames) > 30:
            frames = (*frames[:12], f"({len(frames) - 24} more)", *frames[-12:])
        return f"{';'.join((self.process, *frames))} {self.weight}"


class Profile:
    def __init__(self, stacks):
        self.stacks = list(stacks)

    @classmethod
    def parse(cls, text):
        stacks = []
        for line in filter(None, text.split("\n")):
            names, _, weight = line.rpartition(" ")
            process, *frames = names.split(";")
            stacks.append(Stack(process, tuple(frames), int(weight)))
        return cls(stacks)

    @classmethod
    def read(cls, path):
        return cls.parse(Path(path).read_text(encoding="utf-8"))

    @property
    def weight(self):
        return sum(stack.weight for stack in self.stacks)

    @property
    def processes(self):
        return {stack.process for stack in self.stacks}

    def where(self, keep):
        return Profile(filter(keep, self.stacks))

    def of_process(self, name):
        return self.where(lambda stack: frame_is(stack.process, name))

    def holding(self, frame):
        return self.where(lambda stack: stack.holds(frame))

    def matching(self, pattern):
        return self.where(lambda stack: matches(stack.frames, pattern))

    def truncated(self):
        return self.where(lambda stack: stack.truncated)

    def check(self, pattern, *, at_least=20, when=None, share=0.99):
        """Of the samples with the frame `when` (by default the last one), `share` must match."""
        __tracebackhide__ = True
        relevant = self.holding(when or parse_pattern(pattern)[-1])
        wrong = relevant.where(lambda stack: not matches(stack.frames, pattern))
        right = relevant.weight - wrong.weight
        if right < at_least or right < share * relevant.weight:
            raise AssertionError(
                f"'{pattern}' matches {right} of {relevant.weight} samples, and should match"
                f" {at_least} or more and {share:.1%}. Seen:\n{wrong if wrong.stacks else self}"
            )

    def check_whole(self, share=0.995, *, at_least=20):
        """`share` of the user stacks reach the entry point of a process or thread."""
        __tracebackhide__ = True
        user = self.where(lambda stack: stack.has_user_frames)
        short = user.where(lambda stack: stack.truncated or not stack.starts_at_an_entry_point)
        if user.weight < at_least or short.weight > (1 - share) * user.weight:
            raise AssertionError(f"{short.weight} of {user.weight} stacks end early:\n{short}")

    def __str__(self):
        heaviest = sorted(self.stacks, key=lambda stack: -stack.weight)[:8]
        return "\n".join(map(str, heaviest)) or "(no samples)"

    __repr__ = __str__
