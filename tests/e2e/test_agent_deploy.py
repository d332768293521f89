"""The files in deploy/, and pod labels from a real Kubernetes API server."""

import contextlib
import json
import re
import shutil
import ssl
import urllib.request

import pytest

from harness import CACHE, ROOT, needs
from harness.isolation import OWN_PID_NAMESPACE, after, as_nobody
from harness.node import container_cgroup, daemonset_capabilities, manifests, profile_node
from harness.processes import Process, run, wait_until
from harness.receivers import CHAIN, Samples, fetch, free_address, make_certificates

DEPLOY = ROOT / "deploy"
KUBERNETES = CACHE / "kubernetes/bin"
CONTAINER = "0123456789abcdef" * 4


def unit_setting(name):
    return re.search(f"^{name}=(.*)", (DEPLOY / "unspool-agent.service").read_text(), re.M)[1]


def test_systemd_accepts_the_unit_and_finds_it_confined(binary, folder):
    text = (DEPLOY / "unspool-agent.service").read_text()
    unit = folder / "unspool-agent.service"
    unit.write_text(text.replace("/usr/local/bin/unspool", str(binary)))
    assert "unspool" not in run("systemd-analyze", "verify", unit).stderr
    run("systemd-analyze", "security", "--offline=true", "--threshold=35", unit)


@needs.bpf
def test_the_listed_capabilities_and_config_are_enough(unspool, build):
    capabilities = unit_setting("AmbientCapabilities").replace("CAP_", "").split()
    assert sorted(daemonset_capabilities()) == sorted(capabilities)
    roots_own = after(
        f"cp {build('chain.c')} private; chmod 700 private; ./private 60000 private &"
    )
    wrapper = [*OWN_PID_NAMESPACE, *roots_own, *as_nobody(*map(str.lower, capabilities))]
    flags = ("--config", shutil.copy(DEPLOY / "agent.conf", "."), "--dir", "kept", "--listen", 0)
    agent = unspool.run("agent", *flags, "-F", 499, "-d", "500ms", wrapper=wrapper)
    assert "warning" not in agent.stderr
    assert "perf stack copies" not in agent.stderr
    assert Samples.in_folder("kept").through(CHAIN).total > 0


UNDER_SYSTEMD = f"""
cp -r {DEPLOY} deploy
cat > setup <<'END'
mount -t tmpfs none /var
mkdir -p /var/lib /var/cache /var/tmp /var/work /var/etc/unspool /var/units/unspool-agent.service.d
mount --bind . /var/work
cd /var/work
mount -t tmpfs none /usr/local/bin
cp $U /usr/local/bin/unspool
cp app /var
truncate -s 16M /var/disk
mkfs.ext4 -q /var/disk
mkdir /var/images /var/container
mount -o loop /var/disk /var/images
cp brief /var/images
# The container has come and gone, with its mounts, before the agent can read a sample of it.
cat > /var/run-container <<'EOF'
pkill -STOP -x unspool
unshare --mount sh -ec 'mount --bind /var/images /var/container; chroot /var/container /brief 800'
pkill -CONT -x unspool
EOF
cp /etc/passwd /etc/group /etc/ld.so.cache /etc/os-release /var/etc
mount --bind /var/etc /etc
mount -t tmpfs none /tmp
mount -t tmpfs none /run
umount /sys/fs/cgroup
echo unspool:x:777:777::/:/bin/false >> /etc/passwd
echo unspool:x:777: >> /etc/group
(cat deploy/agent.conf; echo interval = 1s; echo frequency = 49) > /etc/unspool/agent.conf
cp deploy/unspool-agent.service /var/units
cd /var/units
echo [Unit] | tee sysinit.target > basic.target
cat > unspool-agent.service.d/test.conf <<EOF
[Service]
StandardError=append:/var/agent.log
# Without a number to return, a call that the filter forbids kills the agent.
SystemCallErrorNumber=
Restart=no
EOF
cat > check.service <<EOF
[Unit]
Wants=unspool-agent.service
After=unspool-agent.service
SuccessAction=exit-force
FailureAction=exit-force
[Service]
Type=oneshot
TimeoutStartSec=90
ExecStart=sh -c 'until grep -q -e Recording -e error /var/agent.log; do sleep 0.2; done'
ExecStart=/var/app 1500 /var/app
ExecStart=sh -e /var/run-container
ExecStart=sh -c 'pkill -x unspool && while pgrep -x unspool; do sleep 0.2; done'
ExecStopPost=cp -r /var/agent.log /var/lib/unspool/profiles /var/work
EOF
export container=test SYSTEMD_UNIT_PATH=/var/units
exec /lib/systemd/systemd --unit=check.service --log-target=kmsg
END
paranoid=$(cat /proc/sys/kernel/perf_event_paranoid)
trap "echo $paranoid > /proc/sys/kernel/perf_event_paranoid; dmesg | grep systemd >&2 || true" EXIT
echo 2 > /proc/sys/kernel/perf_event_paranoid
mkdir /sys/fs/cgroup/systemd-test
unshare --pid --fork --mount-proc sh -ec '
  echo 0 > /sys/fs/cgroup/systemd-test/cgroup.procs; exec unshare --cgroup bash -e setup'
"""


@pytest.mark.guest(
    UNDER_SYSTEMD, programs={"app": "chain.c", "brief": "chain.c -static"}, kernels=["6.1"]
)
def test_systemd_runs_the_unit(guest):
    assert not re.search("warning|perf stack copies", guest.read("agent.log"))
    assert "delivered" in guest.read("agent.log")
    samples = Samples.in_folder(guest.folder / "profiles")
    assert samples.through(CHAIN).values_of("systemd.unit") == {"check.service"}
    assert samples.through(CHAIN).values_of("process") == {"app", "brief"}
    brief = Samples(sample for sample in samples if sample["labels"]["process"] == "brief")
    assert brief.through(CHAIN).total > 0.8 * brief.total


QUALITIES = ["guaranteed", "burstable", "besteffort"]


@needs.bpf
@needs.cgroup2
@pytest.mark.parametrize("quality", QUALITIES)
@pytest.mark.parametrize("driver", ["systemd", "cgroupfs"])
def test_labels_are_right_from_inside_a_pods_cgroup_namespace(unspool, build, driver, quality):
    def container(quality, pod_digit, digit):
        pod = "-".join(pod_digit * length for length in (8, 4, 4, 4, 12))
        return container_cgroup(driver, quality, pod, digit * 64), (None, digit * 64, pod)

    own, sidecar = container(quality, "a", "a"), container(quality, "a", "b")
    others = [container(each, str(n), str(n)) for n, each in enumerate(QUALITIES)]
    service = "/system.slice/cron.service", ("cron.service", None, None)
    expected = dict([own, sidecar, *others, service])
    labels, _ = profile_node(unspool, build("chain.c"), own[0], expected)
    for path, facts in expected.items():
        names = ("process.linux.cgroup", "systemd.unit", "container.id", "k8s.pod.uid")
        assert tuple(map(labels[path].get, names)) == (path, *facts)


class Cluster:
    def __init__(self, folder):
        self.tls = make_certificates(folder / "tls")
        self.address = free_address()
        context = ssl.create_default_context(cafile=self.tls / "ca.pem")
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        self._opener = urllib.request.build_opener(*handlers)

    def commands(self, folder):
        etcd, peers = f"http://{free_address()}", f"http://{free_address()}"
        (folder / "tokens").write_text("admin-token,admin,admin,system:masters\n")
        yield [KUBERNETES / "etcd", f"--data-dir={folder}/etcd", f"--listen-peer-urls={peers}"] + [
            f"--{name}-client-urls={etcd}" for name in ("listen", "advertise")
        ]
        options = {
            "etcd-servers": etcd,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": self.address.partition(":")[2],
            "tls-cert-file": self.tls / "server.pem",
            "tls-private-key-file": self.tls / "server.key",
            "token-auth-file": folder / "tokens",
            "authorization-mode": "RBAC",
            "service-account-issuer": f"https://{self.address}",
            "service-account-key-file": self.tls / "client.pem",
            "service-account-signing-key-file": self.tls / "client.key",
        }
        yield [KUBERNETES / "kube-apiserver", *(f"--{k}={v}" for k, v in options.items())]

    def ask(self, path, body=None, method=None):
        headers = {"Authorization": "Bearer admin-token", "Content-Type": "application/json"}
        url = f"https://{self.address}{path}?fieldValidation=Strict"
        return fetch(url, body and json.dumps(body).encode(), headers, self._opener, method)

    def is_ready(self):
        with contextlib.suppress(OSError):
            return self.ask("/healthz/poststarthook/rbac/bootstrap-roles")[0] == 200

    def send(self, path, body, method=None):
        status, reply = self.ask(path, body, method)
        assert status in (200, 201), reply
        return json.loads(reply)

    def create(self, thing):
        group = "/api/v1" if thing["apiVersion"] == "v1" else f"/apis/{thing['apiVersion']}"
        space = thing["metadata"].get("namespace")
        return self.send(
            f"{group}{f'/namespaces/{space}' if space else ''}/{thing['kind'].lower()}s", thing
        )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """With everything in daemonset.yaml created, under strict validation."""
    folder = tmp_path_factory.mktemp("cluster")
    cluster = Cluster(folder)
    with contextlib.ExitStack() as stack:
        servers = [Process(command) for command in cluster.commands(folder)]
        for server in servers:
            stack.callback(server.kill)
        wait_until(lambda: cluster.is_ready() or not all(s.running for s in servers), "the API")
        assert cluster.is_ready(), servers
        for thing in manifests():
            cluster.create(thing)
        yield cluster


def start_pod(cluster, name, node):
    """As a Deployment's controllers and a kubelet would. Returns its UID."""
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "shop-5d9c7", "uid": "1"}
    metadata = {"name": name, "namespace": "unspool", "labels": {"pod-template-hash": "5d9c7"}}
    metadata["ownerReferences"] = [owner | {"controller": True}]
    spec = {
        "nodeName": node,
        "serviceAccountName": "unspool",
        "containers": [{"name": "web", "image": "none"}],
    }
    pod = cluster.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    status = {"name": "web", "image": "none", "imageID": "", "ready": True, "restartCount": 0}
    if node == "node-1":
        pod["status"]["containerStatuses"] = [status | {"containerID": f"containerd://{CONTAINER}"}]
        cluster.send(f"/api/v1/namespaces/unspool/pods/{name}/status", pod, "PUT")
    return pod["metadata"]["uid"]


@pytest.mark.slow
@needs.cgroup2
@pytest.mark.parametrize("is_allowed", [True, False])
def test_pods_are_labelled_with_the_daemonsets_rights(unspool, build, folder, cluster, is_allowed):
    token = cluster.send("/api/v1/namespaces/unspool/serviceaccounts/unspool/token", {"spec": {}})
    (folder / "token").write_text(token["status"]["token"] if is_allowed else "revoked")
    shutil.copy(cluster.tls / "ca.pem", folder / "ca.crt")
    host, _, port = cluster.address.partition(":")
    env = {"KUBERNETES_SERVICE_HOST": host, "KUBERNETES_SERVICE_PORT": port}
    name = f"shop-5d9c7-{int(is_allowed)}"
    uid, elsewhere = start_pod(cluster, name, "node-1"), start_pod(cluster, f"far-{name}", "node-2")

    # The agent is in that pod too, where the kernel's relative paths leave out the pod's UID.
    own = container_cgroup("systemd", "burstable", uid, "a" * 64)
    near = container_cgroup("systemd", "burstable", uid, CONTAINER)
    far = f"/kubepods/pod{elsewhere}"
    flags = ("--kubernetes", "node-1", "--kubernetes-account", ".")
    labels, log = profile_node(unspool, build("chain.c"), own, [near, far], *flags, env=env)

    assert labels[far]["k8s.pod.uid"] == elsewhere
    assert "k8s.pod.name" not in labels[far]
    assert ("HTTP 401" in log) != is_allowed
    expected = {"container.id": CONTAINER, "k8s.pod.uid": uid, "k8s.node.name": "node-1"}
    if is_allowed:
        expected |= {"k8s.pod.name": name, "k8s.namespace.name": "unspool"}
        expected |= {"k8s.container.name": "web", "k8s.owner.kind": "Deployment"}
        expected |= dict.fromkeys(["k8s.owner.name", "k8s.deployment.name", "service.name"], "shop")
    assert labels[near].items() >= expected.items()
