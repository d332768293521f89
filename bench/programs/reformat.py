"""A workload of ordinary Python: parses, rewrites and compares some of the standard library."""

import argparse
import ast
import difflib
import inspect
import io
import time
import tokenize
import typing

start = time.monotonic()
for module in (argparse, difflib, inspect, typing) * 3:
    source = inspect.getsource(module)
    rewritten = ast.unparse(ast.parse(source))
    tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    changes = list(difflib.ndiff(source.splitlines()[:700], rewritten.splitlines()[:450]))
print(f"seconds: {time.monotonic() - start}")
