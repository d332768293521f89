"""OpenTelemetry's OTEL_* variables."""

import pytest

from harness import needs
from harness.receivers import CHAIN, Receiver, Samples, Scripted, make_certificates

pytestmark = needs.bpf


def exporter(**options):
    return {f"OTEL_EXPORTER_OTLP_{name}": value for name, value in options.items()}


@pytest.fixture
def agent(unspool, build):
    def run_with(env, *flags):
        return unspool.run("agent", "-F", 499, *flags, "--", build("chain.c"), 30, env=env)

    return run_with


def test_the_agent_needs_no_flag(agent, spawn, folder):
    collector = Receiver(spawn, "otlp-grpc", "-tls", make_certificates(folder / "tls"))
    env = exporter(ENDPOINT=collector.address, PROTOCOL="grpc", CERTIFICATE="tls/ca.pem")
    env |= exporter(CLIENT_CERTIFICATE="tls/client.pem", PROFILES_CLIENT_KEY="tls/client.key")
    env["OTEL_RESOURCE_ATTRIBUTES"] = "team=a%2Cb+c, service.name=loses,my-zone = é,region=us,"
    agent(env | {"OTEL_SERVICE_NAME": "shop"}, "--label", "region=eu")
    labels = {"service.name": "shop", "team": "a,b+c", "my-zone": "é", "region": "eu"}
    assert collector.samples().through(CHAIN)[0]["series"].items() >= labels.items()


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ({"ENDPOINT": "http://{}"}, "/v1development/profiles"),
        ({"ENDPOINT": "http://{}/base/", "PROFILES_ENDPOINT": ""}, "/base/v1development/profiles"),
        ({"ENDPOINT": "http://{}/base", "PROFILES_ENDPOINT": "http://{}"}, "/"),
        ({"PROFILES_ENDPOINT": "http://{}/own/"}, "/own/"),
    ],
)
def test_paths(agent, options, path):
    with Scripted(lambda _: (200, b"")) as server:
        address = server.url.removeprefix("http://")
        agent(exporter(**{name: value.format(address) for name, value in options.items()}))
    assert server.requests[0].path == path


@pytest.mark.parametrize("is_its_server", [True, False])
def test_headers_go_only_to_their_server(agent, is_its_server):
    with Scripted(lambda _: (200, b"")) as server:
        env = exporter(HEADERS="api-key=a%20b=,Authorization=Basic%20c", COMPRESSION="none")
        env |= exporter(ENDPOINT=server.url if is_its_server else "http://127.0.0.1:1")
        agent(env | {"UNSPOOL_TOKEN": "wins"}, "--otlp", server.url)
    headers = server.requests[0].headers
    assert headers.get("api-key") == ("a b=" if is_its_server else None)
    assert ("Content-Encoding" in headers) != is_its_server
    assert headers["Authorization"] == "Bearer wins"


def test_the_timeout_is_in_milliseconds(unspool, build):
    with Scripted(
        lambda _: (200, b"") if len(slow.requests) > 1 else slow.closed.wait(60) and None
    ) as slow:
        env = exporter(ENDPOINT=slow.url, TIMEOUT="500")
        unspool.record("--otlp", "env", "--", build("chain.c"), 20, env=env)
    assert len(slow.requests) > 1


def test_nothing_is_pushed_unasked(unspool, agent, build):
    with Scripted(lambda _: (200, b"")) as server:
        env = exporter(ENDPOINT=server.url) | {"OTEL_RESOURCE_ATTRIBUTES": "a=1,b"}
        unspool.record("--", build("chain.c"), 20, env=env)
        assert "OTEL_RESOURCE_ATTRIBUTES is not" in agent(env, "--dir", "kept").stderr
        disabled = env | {"OTEL_SDK_DISABLED": "TRUE"}
        assert "--spool does nothing" in unspool.refuses(
            "agent", "--spool", "spool", "--", "true", env=disabled
        )
    assert not server.requests
    assert Samples.in_folder("kept").values_of("a") == {None}


def test_a_process_can_name_its_own_service(unspool, build):
    flags = ("-F", 499, "--dir", "kept", "--label-env", "OTEL_SERVICE_NAME")
    unspool.run("agent", *flags, "--", "env", "OTEL_SERVICE_NAME=cart", build("chain.c"), 200)
    assert Samples.in_folder("kept").through(CHAIN).values_of("service.name") == {"cart"}


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("PROTOCOL", "http/json"),
        ("PROFILES_ENDPOINT", "hunter2:4317"),
        ("HEADERS", "hunter2"),
        ("HEADERS", "key=hunter2%0d%0aOther: 1"),
        ("TIMEOUT", "10s"),
        ("COMPRESSION", "zstd"),
    ],
)
def test_a_bad_value_is_named(unspool, option, value):
    env = exporter(ENDPOINT="http://127.0.0.1:1") | exporter(**{option: value})
    error = unspool.refuses("agent", "--", "true", env=env)
    assert f"OTEL_EXPORTER_OTLP_{option}" in error
    assert "hunter2" not in error
