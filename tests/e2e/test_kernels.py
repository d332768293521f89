"""Real stacks on older kernels and on arm64, and machine-wide states that need a machine."""

import re

import pytest

from harness.guests import ARM64_KERNELS, X86_KERNELS
from harness.stacks import Profile

MAIN = "_start; ...; main"
CHAIN = f"{MAIN}; outer; middle; leaf"
# An emulated CPU spends milliseconds on a sample.
RECORD = "$RECORD -F 99"
NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"
VERIFIER_LIMIT = 1_000_000

SHAPES = {
    "./shapes deep": f"{MAIN}; recurse x900; leaf",
    "./shapes threads": "*; start_thread; worker; leaf",
    "./shapes realigned": f"{MAIN}; realigned; leaf",
    "./shapes vdso": f"{MAIN}; reads_clock",
    "./shapes kernel": f"{MAIN}; reads_zeros; *read; ...; vfs_read_[k]",
    "./interruptions alternate-stack": f"{MAIN}; nested; ...; outer_*; ...; inner_handler; leaf",
    "./interruptions timer": f"{MAIN}; waits_for_timer; spins; *; inner_handler; leaf",
    "./interruptions first-instruction": f"{MAIN}; calls_trap; traps; *; escaping_handler; leaf",
    "./interruptions fiber": "*; fiber_root; leaf",
}


def record_shapes(options=""):
    """One recording holds them all, each under a process name of its own."""
    links = [f"ln {command.split()[0]} app{i}" for i, command in enumerate(SHAPES)]
    commands = [f"./app{i} {command.split()[1]}" for i, command in enumerate(SHAPES)]
    return "\n".join([*links, f"{RECORD} {options} -- sh -ec '{'; '.join(commands)}'"])


def check_shapes(recording):
    recording.check(truncated=0.03)
    for index, pattern in enumerate(SHAPES.values()):
        recording.profile.of_process(f"app{index}").check(pattern, at_least=8, share=0.95)
    # arm64's vDSO has no unwind entries, and its caller in the C library must not be skipped.
    assert not recording.profile.matching("...; reads_clock; __kernel_*").stacks


def shape_programs(flags=""):
    return {"shapes": f"shapes.c {flags}", "interruptions": f"interruptions.c {flags}"}


@pytest.mark.guest(record_shapes("--backend bpf"), programs=shape_programs())
def test_stacks(guest):
    recording = guest.recording()
    check_shapes(recording)
    assert recording.stats["finished_in_kernel"] > 0.3 * recording.stats["taken"]


@pytest.mark.guest(f"{RECORD} --backend bpf -- ./shapes absent-page", programs=shape_programs())
def test_an_absent_page(guest):
    pattern = "[truncated: stack page absent]; hides_caller; leaf"
    guest.recording().check(pattern, at_least=8, share=0.95, truncated=1)


@pytest.mark.guest(
    record_shapes("--backend bpf"),
    programs=shape_programs("-mbranch-protection=pac-ret+leaf -fomit-frame-pointer"),
    kernels=ARM64_KERNELS,
)
def test_pointer_authentication(guest):
    check_shapes(guest.recording())


@pytest.mark.guest(
    f"{RECORD} --backend perf -- ./app signal",
    programs={"app": "shapes.c"},
    kernels=["5.10", "6.1", "6.1-arm64"],
)
def test_perf_backend(guest):
    guest.recording().check(f"{MAIN}; interrupted; ...; handler; leaf", truncated=0.05)


@pytest.mark.guest(
    f"{RECORD} -- sh -ec './chain; ./system dump'",
    programs={"chain": "chain.go '-ldflags=-s -w'", "system": "system_stack.go"},
    kernels=["6.1-arm64"],
)
def test_go(guest):
    main = "runtime.goexit*; runtime.main; main.main"
    guest.recording().check(
        f"{main}; main.middle; main.leaf",
        f"{main}; main.dumpsStack; runtime.Stack; ...; runtime.Stack.func1",
        at_least=5,
        share=0.95,
        truncated=0.05,
    )


# The second CPU idles, and the loop device makes a kernel thread work. The pauses must leave
# that CPU some idle time even when a busy host slows the guest down.
@pytest.mark.guest(
    f"""
    truncate -s 8M /run/disk; disk=$(losetup -f --show /run/disk)
    taskset -c 0 ./app 600000 & app=$!
    (while :; do dd if=$disk of=/dev/null bs=8M iflag=direct status=none; sleep 0.5; done) & dd=$!
    trap 'kill $app $dd' EXIT
    {RECORD} -a --idle -d 5s
    """,
    programs={"app": "chain.c"},
    kernels=["5.10", "6.12", "6.12-arm64"],
)
def test_whole_machine(guest):
    profile = guest.recording().profile
    profile.of_process("app").check(CHAIN, share=0.95)
    idle = profile.holding("do_idle_[k]")
    threads = profile.holding("kthread_[k]")
    assert idle.weight > 10
    assert threads.weight > 0
    assert not any(stack.has_user_frames for stack in idle.stacks + threads.stacks)


@pytest.mark.guest(
    f"""
    echo 0 > /sys/devices/system/cpu/cpu1/online
    trap 'echo 1 > /sys/devices/system/cpu/cpu1/online' EXIT
    ulimit -S -l 0
    {RECORD} -- sh -c './app; grep -h verified_insns /proc/$PPID/fdinfo/* || true'
    """,
    programs={"app": "chain.c"},
)
def test_cpu_offline_and_no_locked_memory(guest):
    recording = guest.recording()
    recording.profile.check(CHAIN, share=0.95)
    assert recording.stats["backend"] == "bpf"
    if guest.kernel != "5.10":  # It does not tell.
        assert max(map(int, re.findall(r"\d+", guest.stdout))) < VERIFIER_LIMIT / 2


# CPU 1 is first new to the recording, and then goes and returns, as it does in a suspend.
HOT_PLUG = """
export cpu=/sys/devices/system/cpu/cpu1/online
trap 'echo 1 > $cpu' EXIT
ln app plugged; ln app replugged
cat > job <<'END'
echo 1 > $cpu
until grep -q "CPU 1 came online" log; do sleep 0.2; done
taskset -c 1 ./plugged 500
echo 0 > $cpu; echo 1 > $cpu
sleep 2
taskset -c 1 ./replugged 500
END
for backend in bpf perf; do
  echo 0 > $cpu
  $U record -F 99 --backend $backend -o $backend.folded -- timeout 60 sh -e job 2> log
done
"""


@pytest.mark.guest(HOT_PLUG, programs={"app": "chain.c"})
def test_cpus_that_come_online_are_sampled_once(guest):
    for backend in ("bpf", "perf"):
        profile = Profile.read(guest.folder / f"{backend}.folded")
        for name in ("plugged", "replugged"):
            profile.of_process(name).check(CHAIN, at_least=25, share=0.95)
            assert profile.of_process(name).holding("leaf").weight < 80


SHALLOW_KERNEL = """
limit=/proc/sys/kernel/perf_event_max_stack
# The kernel refuses a change until the last user of its unwinder has been freed.
set_limit() { for _ in $(seq 100); do echo $1 > $limit && return; sleep 0.2; done; false; }
trap 'set_limit 127' EXIT
set_limit 3
for backend in bpf perf; do
  $U record -F 99 --backend $backend -o $backend.folded -- ./shapes kernel
done
"""


@pytest.mark.guest(SHALLOW_KERNEL, programs={"shapes": "shapes.c"}, kernels=["6.1"])
def test_a_kernel_stack_at_the_limit_is_marked(guest):
    for backend in ("bpf", "perf"):
        profile = Profile.read(guest.folder / f"{backend}.folded").holding("reads_zeros")
        at_limit = profile.where(lambda s: sum(f.endswith("_[k]") for f in s.frames) == 3)
        marked = profile.matching(f"[truncated: kernel stack too deep]; {MAIN}; reads_zeros")
        assert marked.weight == at_limit.weight >= 10


@pytest.mark.guest(
    f"""
    {NOBODY} $RECORD -- touch ran 2> paranoid && exit 1
    $RECORD -e cycles -- touch ran 2> counters && exit 1
    test ! -e ran -a ! -e out.folded
    """,
    kernels=["5.10", "6.1"],
)
def test_stock_debian_without_root_or_counters(guest):
    assert "perf_event_paranoid" in guest.read("paranoid")
    assert "cycles" in guest.read("counters")


@pytest.mark.guest(
    f"{RECORD} -- sh -c 'timeout 1 ./app || true'",
    programs={"app": "thirty_two_bit.c -m32 -nostdlib -static"},
    kernels=X86_KERNELS[:2],
)
def test_32_bit_process_is_marked_or_right(guest):
    profile = guest.recording().profile.of_process("app").where(lambda s: s.has_user_frames)
    marked = profile.matching("[truncated: 32-bit process]").where(
        lambda stack: all(f == "leaf" or f.endswith("_[k]") for f in stack.frames[1:])
    )
    assert (
        marked.weight + profile.matching("_start; middle; leaf").weight > 0.9 * profile.weight > 10
    )


@pytest.mark.guest(
    f"{RECORD} -- ./app || true",
    programs={"app": "chain.c"},
    kernels=["6.1"],
    boot="lockdown=confidentiality",
)
def test_lockdown_works_or_is_named(guest):
    if (guest.folder / "out.folded").exists():
        Profile.read(guest.folder / "out.folded").check(CHAIN, share=0.95)
    else:
        assert "lockdown" in guest.stderr


@pytest.mark.guest(f"{RECORD} -- ./app", programs={"app": "return_probed.c"})
def test_return_probes_hide_no_callers(guest):
    guest.recording().profile.check(CHAIN, at_least=10, share=0.95)
