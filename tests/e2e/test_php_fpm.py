"""PHP as servers run it: forked workers that compile and free each request's scripts."""

import signal
import socket
import struct

import pytest

from harness import needs
from harness.runtimes import located_stacks

pytestmark = needs.bpf

CONFIG = """
[global]
error_log = /proc/self/fd/2
[pool]
listen = {folder}/socket
pm = static
pm.max_children = 2
"""
SCRIPT = """<?php
function {name}($sum) {{
    for ($i = 0; $i < {rounds}; $i++) $sum = ($sum * 31 + $i) & 0xffff;
    return $sum;
}}
echo {name}(1);
"""
JIT = ("-dzend_extension=opcache", "-dopcache.jit_buffer_size=16M", "-dopcache.jit=tracing")


def request(folder, script):
    """Speaks just enough FastCGI: a beginning, the parameters and their end, and an empty body."""
    parameters = {"SCRIPT_FILENAME": str(folder / script), "REQUEST_METHOD": "GET"}
    pairs = b"".join(bytes([len(k), len(v)]) + (k + v).encode() for k, v in parameters.items())
    records = [(1, struct.pack(">HB5x", 1, 0)), (4, pairs), (4, b""), (5, b"")]
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(folder / "socket"))
        for kind, body in records:
            connection.sendall(struct.pack(">BBHH2x", 1, kind, 1, len(body)) + body)
        assert b"Status:" not in connection.makefile("rb").read()


@pytest.mark.parametrize("flags", [(), JIT], ids=["without opcache", "with the JIT"])
def test_each_request_has_its_own_functions(unspool, spawn, folder, flags):
    (folder / "fpm.conf").write_text(CONFIG.format(folder=folder))
    for name, rounds in ("cart", 1_000_000), ("shop", 3_000_000):
        (folder / f"{name}.php").write_text(SCRIPT.format(name=name, rounds=rounds))
    options = ("-n", "-F", "-R", "-dopcache.file_update_protection=0", *flags)
    server = spawn("/usr/sbin/php-fpm8.2", *options, "-y", folder / "fpm.conf")
    server.wait_for_output("ready to handle connections")
    recorder = unspool.start_recording("-o", "out.pb.gz", "-p", server.pid)
    recorder.wait_until_recording()
    for script in ["cart.php", "shop.php"] * 40:
        request(folder, script)
    recorder.signal(signal.SIGINT)
    profile = unspool.finish_recording(recorder).profile

    profile.check_whole(0.99)
    profile.check("_start; ...; php_execute_script; ...; {main}; shop", at_least=100)
    assert 2.2 < profile.holding("shop").weight / profile.holding("cart").weight < 4
    frames = {frame[:2] for stack in located_stacks("out.pb.gz") for frame in stack}
    assert {(name, file) for name, file in frames if name in ("cart", "shop")} == {
        (name, str(folder / f"{name}.php")) for name in ("cart", "shop")
    }
