"""awaits.py SCENE...: tasks and threads that wait in known ways. Each wait is for PAUSE."""

import asyncio
import sys
import threading
import time

PAUSE = 0.3


async def query():
    await asyncio.sleep(PAUSE)  # in query


async def direct():
    await query()


async def as_task():
    await asyncio.create_task(query())  # in as_task


async def gathers():
    await asyncio.gather(query(), asyncio.gather(query()))


async def waits():
    await asyncio.wait([asyncio.create_task(query())])


async def waits_for():
    await asyncio.wait_for(query(), 60)


async def shields():
    await asyncio.shield(query())


async def groups():
    async with asyncio.TaskGroup() as group:
        group.create_task(query())


async def rows():
    await query()
    yield


async def iterates():
    async for _ in rows():
        pass


def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


async def computes():
    await asyncio.sleep(0.1)
    burn(PAUSE)


async def awaits_work():
    await asyncio.create_task(computes())


async def starved():
    await asyncio.sleep(0)


async def blocks():
    await asyncio.sleep(0.1)
    other = asyncio.create_task(starved())
    time.sleep(PAUSE)
    await other


async def idles():
    await asyncio.Event().wait()


async def crowd():
    tasks = [asyncio.create_task(idles()) for _ in range(1000)]
    print("ready", flush=True)
    await asyncio.wait(tasks, timeout=600)


async def inner_left():
    await asyncio.sleep(0.002)


async def inner_right():
    await asyncio.sleep(0.001)


async def outer_left():
    await asyncio.create_task(inner_left())


async def outer_right():
    await asyncio.create_task(inner_right())


async def churns():
    while True:
        await outer_left()
        await outer_right()


async def churn():
    print("ready", flush=True)
    await asyncio.gather(*(churns() for _ in range(10)))


def hogs():
    burn(1)


def answers(until):
    while not until.is_set():
        time.sleep(0.001)


async def shares_the_gil():
    done = threading.Event()
    for _ in range(2):
        threading.Thread(target=answers, args=(done,)).start()
    hogs()
    done.set()


async def main():
    await asyncio.sleep(0.1)
    for scene in sys.argv[1:]:
        await globals()[scene]()


asyncio.run(main())
