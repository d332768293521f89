"""With a right or a kernel feature missing, it works, or names what is missing."""

import os
import shutil

import pytest

from harness import needs
from harness.isolation import OWN_PID_NAMESPACE, as_nobody, hiding

pytestmark = needs.bpf

CHAIN = "_start; ...; main; outer; middle; leaf"
READS = "_start; ...; main; reads_zeros; *read"
NO_BTF = hiding("/sys/kernel/btf", "/boot", "/usr/lib/modules", "/usr/lib/debug/boot")


@needs.unprivileged_perf
@pytest.mark.parametrize("limits", [[], ["prlimit", "--memlock=0"]], ids=["", "no-locked-memory"])
def test_without_root_it_uses_perf_and_says_so(unspool, build, limits):
    recording = unspool.record("--", build("chain.c"), 200, wrapper=[*limits, *as_nobody()])
    recording.check(CHAIN, at_least=150)
    assert recording.stats["backend"] == "perf"
    assert recording.stats["finished_in_kernel"] == 0
    assert "perf" in recording.stderr


@needs.unprivileged_perf
def test_without_root_it_attaches_to_the_users_own_process(unspool, build, spawn):
    app = spawn(*as_nobody(), build("mappings.c"), "spins-in-library", build("plugin.c", "-shared"))
    pid = app.wait_for_output("ready").pid
    recording = unspool.record("-p", pid, "-d", "400ms", wrapper=as_nobody())
    recording.check("_start; ...; main; ...; calls; entry; red")


@needs.unprivileged_perf
def test_without_root_a_stack_too_large_to_copy_is_marked(unspool, build):
    recording = unspool.record("--", build("recursion.c"), 200, 1000, wrapper=as_nobody())
    recording.check("[truncated: stack not copied]; recurse x5; ...; leaf", truncated=1)


def test_without_root_bpf_is_refused_with_a_remedy(unspool):
    command = ("record", "--backend", "bpf", "--", "touch", "ran")
    message = unspool.refuses(*command, wrapper=as_nobody())
    assert "sudo" in message or "root" in message
    assert os.listdir() == []


def test_without_root_another_users_process_is_refused(unspool, build, spawn):
    app = spawn(build("chain.c"), 60_000)
    message = unspool.refuses("record", "-p", app.pid, "-d", "100ms", wrapper=as_nobody())
    assert "sudo" in message or "root" in message
    assert os.listdir() == []


def test_without_root_everything_is_refused(unspool):
    wrapper = [*OWN_PID_NAMESPACE, *as_nobody()]
    message = unspool.refuses("record", "-a", "-d", "100ms", wrapper=wrapper)
    assert "sudo" in message or "root" in message


@needs.unprivileged_perf
def test_bpf_and_perfmon_suffice_for_a_command(unspool, build):
    recording = unspool.record("--", build("chain.c"), 500, wrapper=as_nobody("bpf", "perfmon"))
    recording.check(CHAIN, at_least=400)
    assert recording.stats["backend"] == "bpf"
    assert recording.stats["finished_in_kernel"] > 0.8 * recording.stats["taken"]


@needs.unprivileged_perf
def test_without_syslog_only_kernel_names_are_lost(unspool, build):
    command = ("--", build("shapes.c"), "kernel")
    without = unspool.record(*command, wrapper=as_nobody("perfmon"))
    without.check(READS, at_least=200)
    assert without.stderr.count("CAP_SYSLOG") == 1
    assert not without.profile.holding("vfs_read_[k]").stacks
    # Names come from kallsyms, or from the kernel by way of BPF.
    for right in ("syslog", "bpf"):
        granted = unspool.record(*command, wrapper=as_nobody("perfmon", right))
        granted.check(f"{READS}; ...; vfs_read_[k]", at_least=200)


@needs.unprivileged_perf
@pytest.mark.parametrize(
    ("change", "more"),
    [
        ("none", []),
        ("private", ["dac_read_search"]),
        ("deleted", ["dac_read_search", "checkpoint_restore"]),
    ],
)
def test_least_capabilities_for_another_users_process(unspool, build, spawn, change, more):
    library = shutil.copy(build("plugin.c", "-shared"), "./lib.so")
    app = spawn(build("mappings.c"), "spins-in-library", library).wait_for_output("ready")
    if change == "private":
        os.chmod(library, 0o700)
    if change == "deleted":
        os.unlink(library)

    def record(*capabilities):
        wrapper = as_nobody("bpf", "perfmon", "sys_ptrace", *capabilities)
        return unspool.record("-p", app.pid, "-d", "400ms", wrapper=wrapper)

    record(*more).check("_start; ...; main; ...; calls; entry; red")
    if more:
        assert record(*more[:-1]).profile.matching("[truncated: file unreadable]").weight > 20


def test_no_tracefs(unspool, build):
    wrapper = hiding("/sys/kernel/tracing", "/sys/kernel/debug", "/sys/fs/bpf")
    recording = unspool.record("--", build("chain.c"), 100, wrapper=wrapper)
    recording.check(CHAIN, at_least=70)
    assert recording.stats["backend"] == "bpf"


def test_no_btf_falls_back_or_names_the_remedy(unspool, build):
    assert "--btf" in unspool.refuses("record", "--backend", "bpf", "--", "true", wrapper=NO_BTF)
    unspool.record("--", build("chain.c"), 100, wrapper=NO_BTF).check(CHAIN, at_least=70)


def test_btf_from_a_file(unspool, build):
    shutil.copyfile("/sys/kernel/btf/vmlinux", "kernel.btf")
    recording = unspool.record("--btf", "kernel.btf", "--", build("chain.c"), 500, wrapper=NO_BTF)
    recording.check(CHAIN, at_least=400)
    assert recording.stats["finished_in_kernel"] > 0.8 * recording.stats["taken"]


def test_a_btf_file_that_is_not_one(unspool, folder):
    (folder / "junk.btf").write_text("junk")
    assert "junk.btf" in unspool.refuses("record", "--btf", "junk.btf", "--", "touch", "ran")
    assert not (folder / "ran").exists()
