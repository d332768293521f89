"""A real debuginfod server, on loopback."""

import socket
import urllib.request
from pathlib import Path

from harness.machine_code import build_id
from harness.processes import wait_until


def serve_debug_files(unspool, spawn, folder, program):
    """Returns the environment of a client, once the server has found `program` in `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    spawn("debuginfod", "-F", "-p", port, "-d", ":memory:", folder, env=unspool.env)
    address = f"{url}/buildid/{build_id(program)}/debuginfo"

    def is_served():
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            return direct.open(address).status == 200
        except OSError:
            return False

    wait_until(is_served, "debuginfod to index the file")
    cache = str(Path("downloads").resolve())
    return {"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": cache, "no_proxy": "*"}
