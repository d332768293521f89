"""scenes.py SCENE...: burns CPU time in known places. Runs on Python 3.9 and later.

Each call of burn() first prints its callers as JSON, as `traceback` sees them.
"""

import asyncio
import json
import os
import sys
import threading
import time
import traceback
import zlib
from concurrent.futures import ThreadPoolExecutor

DATA = bytes(range(256)) * 1000


def spin():
    return sum(i * i for i in range(2000))


def squeeze():
    zlib.compress(DATA)  # Without the GIL.


def burn(work=spin, seconds=0.04):
    callers = [
        (getattr(frame.f_code, "co_qualname", frame.f_code.co_name), frame.f_code.co_filename, line)
        for frame, line in traceback.walk_stack(sys._getframe(1))
    ]
    os.write(1, f"{json.dumps(callers[::-1])}\n".encode())
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        work()


class Cart:
    def __init__(self, is_warm):
        if is_warm:
            burn()

    def total(self):
        def nested():
            burn()

        nested()

    @property
    def größe(self):
        burn()


def numbers():
    yield 1
    burn()
    yield 2


def delegate():
    yield from numbers()


async def fetch():
    await asyncio.sleep(0)
    burn()


async def serve():
    await fetch()


def inner_key(_):
    burn(squeeze)


def outer_key(_):
    min([1], key=inner_key)


def through_c():
    sorted([1], key=outer_key)


def calls():
    for count in range(200):  # The interpreter specialises a call once it is warm.
        Cart(count == 199)
    Cart(False).total()
    _ = Cart(False).größe
    list(delegate())
    for _ in delegate():
        pass
    asyncio.run(serve())
    through_c()
    try:
        raise ValueError
    except ValueError:
        burn(
            spin,
        )
    # Its line table takes several records, and its names are not Latin-1.
    source = "def 合計():\n" + "  x = len('')\n\n\n" * 900 + "\n" * 300 + "  burn()\n合計()"
    exec(compile(source, "/made/😀.py", "exec"), {"burn": burn})


def holding_gil():
    burn(spin, 0.1)


def without_gil():
    burn(squeeze, 0.1)


def threads():
    done = threading.Event()
    busy = [threading.Thread(target=target) for target in (holding_gil, without_gil)]
    idle = [threading.Thread(target=done.wait) for _ in range(50)]
    for thread in busy + idle:
        thread.start()
    for thread in busy:
        thread.join()
    done.set()
    for thread in idle:
        thread.join()


def named_threads():
    def renames():
        threading.current_thread().name = "renamed"
        burn(spin, 0.2)

    def works():
        burn(spin, 0.2)

    for name, target in ("", renames), ("a name of more than 15 bytes", works), ("größe", works):
        thread = threading.Thread(name=name, target=target)
        thread.start()
        thread.join()
    with ThreadPoolExecutor() as pool:
        pool.submit(works)


def forks():
    if os.fork() == 0:
        burn(spin, 0.1)
        os._exit(0)
    os.wait()


def reuse():
    """Each function is freed before the next is made. Its caller says which it should be."""
    for number in range(40):
        scope = {"burn": burn}
        name = f"made_{number:02}"
        exec(compile(f"def {name}(): burn(seconds=0.004)", f"{name}.py", "exec"), scope)
        witness = witness_odd if number % 2 else witness_even
        witness(scope.pop(name))


def witness_even(function):
    function()


def witness_odd(function):
    function()


def recurse(depth):
    return recurse(depth - 1) if depth else burn(squeeze, 0.1)


def deep():
    recurse(900)


def too_deep():
    sys.setrecursionlimit(5000)
    recurse(1500)


def churn():
    """Spends its time entering and leaving the interpreter's loop, where frames are half-made."""

    def first(_):
        return 0

    def second(_):
        return min([1], key=first)

    def third():
        yield from map(second, range(100))

    burn(lambda: list(third()), 0.5)


def nap():
    time.sleep(0.005)


def naps():
    for _ in range(20):
        nap()


def waits():
    print("waiting", flush=True)
    sorted([1], key=lambda _: time.sleep(600))


def forever():
    while True:
        through_c()


if __name__ == "__main__":
    for scene in sys.argv[1:]:
        globals()[scene]()
