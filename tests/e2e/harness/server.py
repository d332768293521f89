"""A running `unspool serve`."""

import http.client
import re
import signal
from urllib.parse import urlsplit

from harness.stacks import Profile


class Server:
    def __init__(self, unspool, *arguments):
        self.process = unspool.start("serve", *arguments).wait_for_output("until Ctrl-C")
        self.url = re.search(r"http://\S+", self.process.stderr)[0]
        self.address = urlsplit(self.url)

    def ask(self, name="", method="GET", **headers):
        """`name` is relative to the page, unless it starts with a slash."""
        connection = http.client.HTTPConnection("127.0.0.1", self.address.port)
        path = name if name.startswith("/") else self.address.path + name
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def profile(self):
        return Profile.parse(self.ask("profile.folded").body.decode())

    def stop(self, status=0):
        self.process.signal(signal.SIGINT)
        self.process.wait(status)
