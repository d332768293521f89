"""Debian's Firefox, driven by WebDriver BiDi.

Playwright needs a Firefox of its own making. So `Tab` here has the few methods of Playwright's
`Page` that `Viewer` uses, under the same names, and a test that keeps to those runs in both.
"""

import contextlib
import itertools
import json
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

from harness.processes import TIMEOUT, Process

# Everything but loopback goes to a proxy on a port where nothing listens, and no name is looked up.
PREFERENCES = {
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 9,
    "network.proxy.socks_remote_dns": True,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "browser.startup.page": 0,
    "browser.newtab.preload": False,
    "ui.prefersReducedMotion": 1,
}
# WebDriver's codes for the keys that are not letters.
KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Escape": "\ue00c",
    "End": "\ue010",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


@contextlib.contextmanager
def start_firefox():
    from websockets.sync.client import connect

    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        lines = (f"user_pref({json.dumps(item)[1:-1]});\n" for item in PREFERENCES.items())
        Path(folder, "user.js").write_text("".join(lines))
        command = ["firefox-esr", "--headless", "--profile", folder, "--remote-debugging-port", 0]
        process = Process(command, env={"HOME": folder, "PATH": "/usr/bin:/bin"})
        stack.callback(process.kill)
        address = re.search(r"ws://\S+", process.wait_for_output("BiDi listening").stderr)[0]
        socket = connect(f"{address}/session", proxy=None, ping_interval=None)
        yield Firefox(stack.enter_context(socket))


class Firefox:
    def __init__(self, socket):
        self._socket = socket
        self._ids = itertools.count()
        self.errors = []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])

    def call(self, method, **parameters):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(TIMEOUT))).get("id") != number:
            if message["params"].get("type") == "javascript":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


class Tab:
    def __init__(self, firefox):
        self._firefox = firefox
        self._id = firefox.call("browsingContext.create", type="tab")["context"]
        self.mouse = _Mouse(self._perform)
        self.keyboard = _Keyboard(self._perform)

    def _call(self, method, **parameters):
        return self._firefox.call(method, context=self._id, **parameters)

    def _perform(self, kind, *actions):
        self._call("input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def goto(self, url):
        self._call("browsingContext.navigate", url=url, wait="complete")

    def add_init_script(self, script):
        call = self._firefox.call
        function = f"() => {{ {script} }}"
        added = call("script.addPreloadScript", functionDeclaration=function, contexts=[self._id])
        return SimpleNamespace(close=lambda: call("script.removePreloadScript", **added))

    def set_viewport_size(self, size):
        self._call("browsingContext.setViewport", viewport=size)

    def evaluate(self, function, argument=None):
        call = f"({function})({json.dumps(argument)})"
        answer = self._firefox.call(
            "script.evaluate",
            expression=f"(async () => JSON.stringify((await {call}) ?? null))()",
            target={"context": self._id},
            awaitPromise=True,
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def close(self):
        self._call("browsingContext.close")


class _Mouse:
    def __init__(self, perform):
        self._perform = perform
        self._place = {"x": 0, "y": 0}

    def move(self, x, y):
        self._place = {"x": round(x), "y": round(y)}
        self._perform("pointer", {"type": "pointerMove", **self._place})

    def down(self):
        self._perform("pointer", {"type": "pointerDown", "button": 0})

    def up(self):
        self._perform("pointer", {"type": "pointerUp", "button": 0})

    def wheel(self, delta_x, delta_y):
        self._perform(
            "wheel", {"type": "scroll", "deltaX": delta_x, "deltaY": delta_y, **self._place}
        )


class _Keyboard:
    def __init__(self, perform):
        self._perform = perform

    def _send(self, keys, *kinds):
        actions = ({"type": kind, "value": KEYS.get(key, key)} for key in keys for kind in kinds)
        self._perform("key", *actions)

    def down(self, key):
        self._send([key], "keyDown")

    def up(self, key):
        self._send([key], "keyUp")

    def press(self, key):
        self.type([key])

    def type(self, text):
        self._send(text, "keyDown", "keyUp")
