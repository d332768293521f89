"""What the agent and `record` push, as the receivers' own code reads it."""

import base64
import hashlib
import json
import os
import re
import shutil
import struct

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from harness import needs
from harness.parca import StandIn
from harness.receivers import CHAIN, Receiver, Samples, Scripted, make_certificates

pytestmark = needs.bpf

FAST = ("-F", 499, "--interval", "100ms")
NO_AWS = dict.fromkeys(
    ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_PROFILE"], ""
) | {"AWS_SHARED_CREDENTIALS_FILE": "credentials", "AWS_CONFIG_FILE": "config"}
NO_AWS |= {"AWS_REGION": "", "AWS_DEFAULT_REGION": ""}


def start(kind, spawn, folder):
    return StandIn(spawn, folder) if kind == "parca" else Receiver(spawn, kind)


@pytest.mark.parametrize("otlp", ["otlp-http", "otlp-grpc"])
def test_every_sink_gets_every_sample(unspool, build, spawn, folder, otlp):
    receivers = [start(kind, spawn, folder) for kind in (otlp, "pyroscope", "parca")]
    sinks = [flag for receiver in receivers for flag in receiver.flags]
    more = ("--dir", "kept", "--label", "region=eu", "--tenant", "pyroscope=team-a")
    unspool.run("agent", *FAST, *sinks, *more, "--", build("chain.c"), 400)

    kept = Samples.in_folder("kept")
    assert len(list(folder.glob("kept/*"))) >= 3
    assert kept.through(CHAIN).total >= 0.7 * 0.4 * 499
    for receiver in receivers:
        samples = receiver.samples()
        assert samples.total == kept.total
        hot = samples.through(CHAIN)
        assert hot.total == kept.through(CHAIN).total
        assert hot.values_of("region") == {"eu"}
        path = "process.executable.path" if receiver is receivers[0] else "process_executable_path"
        assert {sample["series"][path] for sample in hot} == {str(build("chain.c"))}
    assert receivers[1].samples().values_of("__name__") == {"process_cpu"}
    assert receivers[1].samples().values_of("tenant") == {"team-a"}


def test_mappings_have_the_hash_that_devfiler_needs(unspool, build, spawn):
    collector = Receiver(spawn, "otlp-grpc")
    app = build("chain.c")
    unspool.run("agent", *FAST, *collector.flags, "--", app, 100)
    data = app.read_bytes()
    expected = hashlib.sha256(data[:4096] + data[-4096:] + struct.pack(">Q", len(data)))
    frames = [frame for sample in collector.samples() for frame in sample["frames"]]
    hashes = {
        f["object"]: f["ids"]["process.executable.build_id.htlhash"] for f in frames if f["ids"]
    }
    assert hashes[str(app)] == expected.hexdigest()[:32]


@pytest.mark.parametrize("has_ids", [False, True])
def test_otlp_has_ids_only_if_asked(unspool, build, spawn, folder, has_ids):
    collector = Receiver(spawn, "otlp-http")
    app = shutil.copy(build("chain.c"), folder / "a-long-name-for-a-program")
    (folder / "job-12345").symlink_to(app)
    unspool.record(*collector.flags, *["--otlp-ids"] * has_ids, "--", "./job-12345", 50)
    hot = collector.samples().through(CHAIN)
    for label in ("process.pid", "thread.id", "cpu.logical_number"):
        assert (hot.values_of(label) == {None}) != has_ids
    assert hot.values_of("thread.name") == {"job-12345" if has_ids else "job-*"}
    assert hot.values_of("process.executable.name") == {"a-long-name-for-a-program"}


def test_record_pushes_once(unspool, build, spawn):
    collector = Receiver(spawn, "otlp-grpc")
    recording = unspool.record(*collector.flags, "--label", "job=ci", "--", build("chain.c"), 100)
    assert collector.samples().total == recording.profile.weight
    assert collector.samples().through(CHAIN).values_of("job") == {"ci"}


def test_record_fails_if_the_push_does_and_keeps_its_files(unspool, build):
    with Scripted(lambda _: (401, b"who are you?")) as server:
        recording = unspool.record("--otlp", server.url, "--", build("chain.c"), 100, status=1)
    assert "HTTP 401: who are you?" in recording.stderr
    assert len(server.requests) == 1
    recording.check(CHAIN)


@pytest.mark.parametrize("kind", ["otlp-http", "otlp-grpc"])
def test_tls(unspool, build, spawn, folder, kind):
    collector = Receiver(spawn, kind, "-tls", make_certificates(folder / "tls"))
    trust = ("--ca-file", "tls/ca.pem")
    identity = ("--cert-file", "tls/client.pem", "--key-file", "tls/client.key")
    app = ("--", build("chain.c"), 250)
    wrong_name = ("--otlp", collector.url.replace("127.0.0.1", "localhost"))
    for flags in [
        (*collector.flags, *trust),
        (*collector.flags, *identity),
        (*wrong_name, *trust, *identity),
    ]:
        unspool.record(*flags, "--flush-timeout", "200ms", "--", build("chain.c"), 20, status=1)
    assert not collector.samples()
    unspool.run("agent", *FAST, *collector.flags, *trust, *identity, "--dir", "kept", *app)
    assert collector.samples().total == Samples.in_folder("kept").total > 0


def test_credentials_go_to_their_own_sink_and_into_no_log(unspool, build, folder):
    def echo(request):
        return 400, json.dumps(request.headers).encode()

    (folder / "token").write_bytes(b"\xef\xbb\xbfpassword-1\r\n\r\n")
    flags = ("--token-file", "pyroscope=token", "--user", "pyroscope=42")
    flags += ("--header", "otlp=X-Key: a=secret-key", "--header", "X-Both: 1")
    with Scripted(echo) as otlp, Scripted(echo) as pyroscope:
        flags += ("--otlp", otlp.url + "/own/path", "--pyroscope", pyroscope.url + "/prefix/")
        env = {"UNSPOOL_OTLP_TOKEN": "token-2"}
        agent = unspool.run("agent", "-v", *FAST, *flags, "--", build("chain.c"), 50, env=env)
    basic = base64.b64encode(b"42:password-1").decode()
    first, second = otlp.requests[0], pyroscope.requests[0]
    assert (first.path, second.path) == ("/own/path", "/prefix/push.v1.PusherService/Push")
    assert first.headers["Authorization"] == "Bearer token-2"
    assert second.headers["Authorization"] == f"Basic {basic}"
    assert (first.headers["X-Key"], second.headers.get("X-Key")) == ("a=secret-key", None)
    assert first.headers["X-Both"] == second.headers["X-Both"] == "1"
    assert "[hidden]" in agent.stderr
    assert not re.search(f"token-2|password-1|secret-key|{basic}", agent.stderr)


def check_signature(request, url, credentials, region):
    sent = request.headers["Authorization"]
    names = re.search(r"SignedHeaders=([^,]+)", sent)[1].split(";")
    headers = {name: value for name, value in request.headers.items() if name.lower() in names}
    copy = AWSRequest("POST", url + request.path, headers, request.body)
    copy.context["timestamp"] = request.headers["X-Amz-Date"]
    signer = SigV4Auth(credentials, "codeguru-profiler", region)
    text = signer.string_to_sign(copy, signer.canonical_request(copy))
    assert sent.endswith(f"Signature={signer.signature(text, copy)}")
    assert f"Credential={signer.scope(copy)}," in sent
    assert request.headers.get("X-Amz-Security-Token") == credentials.token
    assert ("x-amz-security-token" in names) == bool(credentials.token)


def samples_under(node, name=None):
    if name is None:
        children = node.get("children", {}).values()
        return sum(node.get("counts", {}).values()) + sum(map(samples_under, children))
    children = node.get("children", {}).items()
    return sum(samples_under(child, None if key == name else name) for key, child in children)


@pytest.mark.parametrize("source", ["environment", "file", "instance"])
def test_codeguru(unspool, build, folder, source):
    credentials = Credentials(
        "AKIDEXAMPLE", "se/cret+key", None if source == "file" else "sess/ion="
    )
    statuses = iter([500])

    def metadata(request):
        if request.method == "PUT":
            return 200, b"proof"
        if request.headers.get("X-aws-ec2-metadata-token") != "proof":
            return 401, b""
        keys = dict(
            zip(
                ["AccessKeyId", "SecretAccessKey", "Token"],
                credentials.get_frozen_credentials()[:3],
                strict=True,
            )
        )
        return 200, json.dumps(keys).encode() if request.path.endswith("/role") else b"role\n"

    with Scripted(lambda _: (next(statuses, 204), b"")) as aws, Scripted(metadata) as instance:
        env = NO_AWS | {"AWS_ENDPOINT_URL_CODEGURUPROFILER": aws.url}
        env["AWS_EC2_METADATA_SERVICE_ENDPOINT"] = instance.url
        flags = ["--codeguru", "my-group"]
        (folder / "config").write_text(
            "[default]\nregion=eu-west-1\n[profile b]\nregion = eu-west-1\n"
        )
        assert "no AWS credentials" in unspool.refuses("record", *flags, "--", "true", env=env)
        assert not instance.requests
        if source == "environment":
            env |= {"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": "se/cret+key"}
            env["AWS_SESSION_TOKEN"] = credentials.token
        elif source == "file":
            env["AWS_PROFILE"] = "b"
            (folder / "credentials").write_text(
                "[default]\naws_access_key_id = other\naws_secret_access_key = other\n\n"
                "[b]\naws_access_key_id = AKIDEXAMPLE\naws_secret_access_key = se/cret+key\n",
                newline="\r\n",
            )
        else:
            flags.append("--aws-instance-metadata")
        recording = unspool.record(*flags, "--", build("chain.c"), 100, env=env)

    failed, accepted = aws.requests
    assert failed.path == accepted.path
    assert re.fullmatch(
        r"/profilingGroups/my-group/agentProfile\?profileToken=[-0-9a-f]{36}", failed.path
    )
    check_signature(accepted, aws.url, credentials, "eu-west-1")
    assert json.loads(accepted.body)["agentMetadata"]["fleetInfo"]["id"] == os.uname().nodename
    graph = json.loads(accepted.body)["callgraph"]
    assert samples_under(graph) == recording.profile.weight
    assert samples_under(graph, "leaf") >= 70


def test_codeguru_is_sent_only_time(unspool, build):
    with Scripted(lambda _: (204, b"")) as aws:
        env = NO_AWS | {"AWS_ENDPOINT_URL_CODEGURUPROFILER": aws.url, "AWS_REGION": "eu-west-1"}
        env |= {"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": "secret"}
        flags = ("-e", "cpu", "-e", "page-faults", "-c", 1, "--codeguru", "group")
        recording = unspool.record(*flags, "--", build("chain.c"), 50, env=env, status=1)
    assert "page-faults is not sent" in recording.stderr
    [request] = aws.requests
    assert samples_under(json.loads(request.body)["callgraph"]) == recording.profile.weight


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--otlp 127.0.0.1:1", "does not start with http://"),
        ("--otlp http://me:hunter2@127.0.0.1:1", "holds a user or password"),
        ("--pyroscope grpc://127.0.0.1:1", "must start with http://"),
        ("--otlp http://127.0.0.1:1 --token-file missing", "missing"),
        ("--otlp http://127.0.0.1:1 --ca-file missing", "missing"),
        ("--otlp http://127.0.0.1:1 --header hunter2", "Name: value"),
        ("--otlp http://127.0.0.1:1 --tenant parca=a", "does nothing without --parca"),
        ("--dir . --upload-symbols", "does nothing without --parca"),
        ("--dir . --otlp-ids", "does nothing without --otlp"),
        ("--dir /proc/none", "can't write to /proc/none"),
        ("--dir . --label __name__=a", "is not KEY=VALUE"),
        ("--codeguru a/../b", "letters, digits"),
    ],
)
def test_mistakes_are_found_before_the_command_runs(unspool, folder, flags, message):
    error = unspool.refuses("agent", *flags.split(), "--", "touch", "ran")
    assert message in error
    assert "hunter2" not in error
    assert not (folder / "ran").exists()
