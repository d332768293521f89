"""subinterpreters.py SCENE: burns CPU time in subinterpreters. Runs on Python 3.9 and later.

nested    the main interpreter enters a new one, which enters an older one
borrowed  one thread enters an interpreter that another made, while that one works too
"""

import sys
import threading
import time

MODULE = "_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters"
interpreters = __import__(MODULE)

BURN = """
import time
def innermost():
    end = time.thread_time() + 0.2
    while time.thread_time() < end: sum(range(2000))
def in_older(): innermost()
in_older()
"""


def nested():
    older, newer = interpreters.create(), interpreters.create()
    source = f"import {MODULE}\ndef in_newer(): {MODULE}.run_string({int(older)}, {BURN!r})\n"
    interpreters.run_string(newer, source + "in_newer()")


def single():
    made = interpreters.create()
    interpreters.run_string(made, BURN)


def borrower(made):
    interpreters.run_string(made, BURN)


def lender_works():
    end = time.thread_time() + 0.2
    while time.thread_time() < end:
        sum(range(2000))
        time.sleep(0)


def borrowed():
    made = interpreters.create()
    thread = threading.Thread(target=borrower, args=[made])
    thread.start()
    lender_works()
    thread.join()


globals()[sys.argv[1]]()
