"""A real Parca server, which UNSPOOL_PARCA names, and a stand-in that can be made to fail."""

import base64
import json
import os
import urllib.parse

from harness.processes import wait_until
from harness.receivers import Samples, fetch, free_address, json_lines, programs

BINARY = os.environ.get("UNSPOOL_PARCA")
CONFIG = {"object_storage": {"bucket": {"type": "FILESYSTEM", "config": {"directory": "bucket"}}}}


class Parca:
    def __init__(self, spawn, folder):
        self.address = free_address()
        self.flags = ("--parca", f"grpc://{self.address}")
        home = folder / "parca"
        home.mkdir()
        (home / "parca.yaml").write_text(json.dumps(CONFIG))
        # By default it would ask public servers for debug files.
        flags = ("--debuginfod-upstream-servers=", f"--debuginfo-cache-dir={home}")
        self.process = spawn(BINARY, f"--http-address={self.address}", *flags, cwd=home)
        wait_until(self._is_ready, "Parca")

    def _is_ready(self):
        assert self.process.running, self.process
        try:
            return fetch(f"http://{self.address}/api/profiles/types")[0] == 200
        except OSError:
            return False

    def _get(self, path, **query):
        url = f"http://{self.address}/api/profiles/{path}?{urllib.parse.urlencode(query)}"
        status, body = fetch(url)
        assert status == 200, body
        return json.loads(body)

    def types(self):
        """What its menu offers."""
        fields = ("name", "sampleType", "sampleUnit", "periodType", "periodUnit")
        return [
            ":".join(entry.get(field, "") for field in fields) + ":delta" * entry.get("delta", 0)
            for entry in self._get("types").get("types", [])
        ]

    def values_of(self, label):
        return set(self._get(f"labels/{label}/values").get("labelValues", []))

    def query(self, selector):
        times = {"merge.start": "2020-01-01T00:00:00Z", "merge.end": "2100-01-01T00:00:00Z"}
        query = {"mode": "MODE_MERGE", "reportType": "REPORT_TYPE_PPROF", "merge.query": selector}
        return Samples.of_pprof(base64.b64decode(self._get("query", **query, **times)["pprof"]))

    def samples(self, period_ns):
        """All that it shows, by thread name. It gives a count of samples as their time."""
        found = Samples()
        for kind in self.types():
            column = kind.split(":")[1]
            for thread in self.values_of("thread_name") if column != "cpu" else ():
                for sample in self.query(f"{kind}{{thread_name={json.dumps(thread)}}}"):
                    value = sample["value"] / (period_ns if column == "samples" else 1)
                    labels = {"thread_name": thread}
                    found.append(sample | {"type": column, "value": value, "labels": labels})
        return found


class StandIn:
    """See tests/receivers/parca.js for the options."""

    def __init__(self, spawn, uploads, **options):
        address = free_address()
        self.flags = ("--parca", f"grpc://{address}")
        script = programs() / "parca.cjs"
        self.process = spawn("node", script, address, uploads, json.dumps(options))
        self.process.wait_for_output("ready")

    def calls(self, name):
        return [entry for entry in json_lines(self.process.stdout) if entry["call"] == name]

    def samples(self):
        """As in Parca, the labels of samples are gone."""
        return Samples(
            sample | {"labels": {}}
            for write in self.calls("WriteRaw")
            for sample in Samples.of_pprof(base64.b64decode(write["pprof"]), write["series"])
        )
