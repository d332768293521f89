"""A stand-in for `unspool serve` whose updates come when a test says, and hold what it says."""

import base64
import contextlib
import gzip
import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import shop
from harness.processes import TIMEOUT

_DATA = re.compile(r'(?<=<script id="data" type="text/plain">)[^<]*')


def _with_header(data, **fields):
    """The data of web/src/wire.ts, with those fields of its header changed."""
    data = gzip.decompress(data)
    start = next(at for at, byte in enumerate(data) if byte < 128) + 1
    end = start + sum((byte & 127) << 7 * at for at, byte in enumerate(data[:start]))
    header = json.dumps(json.loads(data[start:end]) | fields).encode()
    return gzip.compress(shop.varint(len(header)) + header + data[end:])


class ScriptedServer:
    """Each answer is a new generation, so the page can rely on no index staying the same."""

    def __init__(self, unspool):
        self._unspool = unspool
        self._generations = itertools.count()
        self._gate = threading.Lock()
        self._asked = threading.Event()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = outer._update() if self.path.startswith("/data") else outer._page
                self.send_response(200)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=[0.02]).start()

    def publish(self, rows, mode="live"):
        """Serves those rows of harness/shop.py from now on."""
        self._unspool.run("report", shop.write(cpu=rows), "-o", "live.html")
        text = Path("live.html").read_text()
        self._page = _DATA.sub("", text).encode()
        self._profile = base64.b64decode(_DATA.search(text)[0]), mode

    @contextlib.contextmanager
    def holding_a_request(self):
        """Waits for the page to ask, and answers only at the end of the block."""
        with self._gate:
            assert self._asked.wait(TIMEOUT)
            yield

    def _update(self):
        self._asked.set()
        with self._gate:
            self._asked.clear()
            data, mode = self._profile
        return _with_header(data, mode=mode, generation=next(self._generations), exports=[".pb.gz"])

    def close(self):
        self._server.shutdown()
        self._server.server_close()
