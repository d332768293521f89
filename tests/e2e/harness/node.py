"""A Kubernetes node in miniature: real cgroups and namespaces, with the agent in a pod."""

import shlex

import yaml

from harness import ROOT
from harness.cgroups import as_a_container, as_a_node, at, own_cgroup
from harness.isolation import as_nobody
from harness.processes import run
from harness.receivers import CHAIN, Samples


def manifests():
    return list(yaml.safe_load_all((ROOT / "deploy/daemonset.yaml").read_text()))


def daemonset_capabilities():
    container = manifests()[-1]["spec"]["template"]["spec"]["containers"][0]
    return container["securityContext"]["capabilities"]["add"]


def container_cgroup(driver, quality, pod, container):
    """Where the kubelet's cgroup driver and containerd put a container of that QoS class."""
    levels = ["kubepods", *[quality] * (quality != "guaranteed"), f"pod{pod}"]
    if driver == "cgroupfs":
        return "/".join(["", *levels, container])
    levels = [level.replace("-", "_") for level in levels]
    slices = [f"{'-'.join(levels[: depth + 1])}.slice" for depth in range(len(levels))]
    return "/".join(["", *slices, f"cri-containerd-{container}.scope"])


# The programs outlast the agent, so their labels are their own rather than their parent's.
_SCRIPT = """
{programs}
pids=$(jobs -p)
{agent} 2> log & agent=$!
until grep -qs Recording log; do kill -0 $agent || {{ cat log >&2; exit 1; }}; sleep 0.02; done
ticks() {{ cut -d ' ' -f 14 /proc/$1/stat; }}
for pid in $pids; do goals[pid]=$(($(ticks $pid) + 5)); done
for pid in $pids; do until (($(ticks $pid) >= goals[pid])); do sleep 0.02; done; done
kill -STOP $pids
kill $agent
wait $agent
"""


def profile_node(unspool, app, own, paths, *flags, env=None):
    """Runs `app` in each cgroup of `paths`, and an agent in a container whose cgroup is `own`.

    Returns the labels that the app got, by its true path, and what the agent said.
    """
    rights = as_nobody(*map(str.lower, daemonset_capabilities()))
    agent = [unspool.path, "agent", "-F", 999, "--dir", "kept", "--label-env", "PLACE", *flags]
    programs = [[*at(path), "env", f"PLACE={path}", str(app), "60000"] for path in paths]
    script = _SCRIPT.format(
        programs="\n".join(f"{shlex.join(program)} &" for program in programs),
        agent=shlex.join([*as_a_container(own), *rights, *map(str, agent)]),
    )
    with own_cgroup() as (top, _):
        run(*as_a_node(top), "bash", "-ec", script, env=unspool.env | (env or {}))
    labels = (sample["labels"] for sample in Samples.in_folder("kept").through(CHAIN))
    by_path = {each["process.environment_variable.PLACE"]: each for each in labels}
    return by_path, (unspool.folder / "log").read_text()
