"""Each sample is walked and named from what was mapped when it was taken."""

import shutil

import pytest

from harness import needs
from harness.processes import run

pytestmark = needs.bpf

MAIN = "_start; ...; main"
CHAIN = f"{MAIN}; outer; middle; leaf"
both_backends = pytest.mark.parametrize("backend", ["bpf", "perf"])


def plugin(build, name, pad):
    flags = ("-shared", "-fPIC", f"-DNAME={name}", f"-DPAD={pad}")
    return build("plugin.c", *flags, name=f"lib{name}.so")


def twins(build, *flags):
    pads = {"red": 200, "blue": 600}
    return [
        build("twin.c", "-no-pie", f"-DNAME={n}", f"-DPAD={pads[n]}", *flags, name=n) for n in pads
    ]


def check_twins(recording, at_least):
    recording.check(f"{MAIN}; red", f"{MAIN}; blue", at_least=at_least)
    assert not recording.profile.of_process("red").holding("blue").stacks
    assert not recording.profile.of_process("blue").holding("red").stacks


def distinct_copies(program, folder, names):
    """Each has its own build ID, so nothing known of one serves for another."""
    build_id = bytes.fromhex(run("readelf", "-n", program).stdout.split("Build ID: ")[1].split()[0])
    image = program.read_bytes()
    for number, name in enumerate(names):
        (folder / name).write_bytes(image.replace(build_id, number.to_bytes(len(build_id), "big")))
        (folder / name).chmod(0o755)


@both_backends
def test_processes_that_live_for_milliseconds(unspool, build, folder, backend):
    distinct_copies(build("chain.c"), folder, (f"app{i}" for i in range(80)))
    loop = "for app in ./app*; do $app 5; done"
    unspool.record("--backend", backend, "--", "sh", "-c", loop).check(CHAIN, at_least=300)


def test_threads_that_live_for_milliseconds(unspool, build):
    recording = unspool.record("--", build("lifetimes.c"), "brief-threads")
    recording.check("*clone*; start_thread; worker; leaf", at_least=100)


def test_constructor(unspool, build):
    recording = unspool.record("--", build("lifetimes.c"), "constructor")
    recording.check("_start; ...; constructor; leaf", at_least=6, share=1)


def test_exit_handler(unspool, build):
    recording = unspool.record("--", build("lifetimes.c"), "at-exit")
    recording.check("_start; ...; *exit; ...; at_exit; leaf", at_least=70)


@both_backends
def test_dlopen_reuses_an_address(unspool, build, backend):
    shutil.copy(plugin(build, "red", 200), ".")
    shutil.copy(plugin(build, "blue", 600), ".")
    unspool.record("--backend", backend, "--", build("host.c")).check(
        f"{MAIN}; run_red; entry; red", f"{MAIN}; run_blue; entry; blue", at_least=140, share=1
    )


@both_backends
def test_exec_reuses_an_address(unspool, build, backend):
    red, blue = twins(build)
    check_twins(unspool.record("--backend", backend, "--", *[red, 20, blue, 20] * 8), 120)


def test_two_files_with_one_build_id(unspool, build):
    red, blue = twins(build, f"-Wl,--build-id=0x{'5a' * 20}")
    check_twins(unspool.record("--", red, 100, blue, 100), 70)


def test_a_thread_other_than_the_first_calls_exec(unspool, build):
    recording = unspool.record("--", build("lifetimes.c"), "thread-execs", build("chain.c"), 100)
    recording.profile.of_process("lifetimes").check("*clone*; start_thread; execs; leaf")
    recording.profile.of_process("chain").check(CHAIN, at_least=70)


def test_a_pid_is_reused(unspool, build):
    red, blue = twins(build)
    loop = f"""for app in {red} {blue} {red} {blue}; do
        echo 5000 > /proc/sys/kernel/ns_last_pid; $app 60 & echo $!; wait
    done"""
    inside = ["unshare", "--pid", "--fork", "--mount-proc"]
    recording = unspool.record("--", "sh", "-ec", loop, wrapper=inside)
    assert len(set(recording.stdout.split())) < 4
    check_twins(recording, 80)


def test_main_thread_has_exited(unspool, build):
    recording = unspool.record("--", build("lifetimes.c"), "main-exits", 200)
    recording.check("*clone*; start_thread; worker; leaf", at_least=150)


@both_backends
def test_attaching_after_the_main_thread_has_exited(unspool, build, spawn, backend):
    app = spawn(build("lifetimes.c"), "main-exits", 60_000).wait_for_state("Z")
    recording = unspool.record("--backend", backend, "-p", app.pid, "-d", "400ms")
    recording.check("*clone*; start_thread; worker; leaf")


@pytest.mark.slow
def test_60000_mappings(unspool, build):
    recording = unspool.record(
        "--", build("mappings.c"), "many-mappings", plugin(build, "red", 200)
    )
    recording.check(f"{MAIN}; calls; entry; red", at_least=750)


@pytest.mark.slow
def test_attaching_to_60000_mappings(unspool, build, spawn):
    app = spawn(build("mappings.c"), "many-mappings", plugin(build, "red", 200), "spin")
    recording = unspool.record("-p", app.wait_for_output("ready").pid, "-d", "1s")
    recording.check(f"{MAIN}; ...; calls; entry; red")


@pytest.mark.slow
def test_more_libraries_than_the_soft_limit(unspool, build, folder):
    distinct_copies(plugin(build, "red", 200), folder, (f"lib{i}.so" for i in range(2000)))
    command = (build("mappings.c"), "many-libraries", 2000)
    recording = unspool.record("--", *command, wrapper=["prlimit", "--nofile=1024:"])
    recording.check(f"{MAIN}; ...; calls; entry; red", at_least=150)


@pytest.mark.slow
def test_more_executables_than_the_soft_limit(unspool, build, folder):
    distinct_copies(build("chain.c"), folder, (f"app{i}" for i in range(1500)))
    loop = "for app in ./app*; do $app 1; done"
    recording = unspool.record("--", "sh", "-c", loop, wrapper=["prlimit", "--nofile=1024:"])
    recording.check(CHAIN, at_least=900)


def test_past_the_hard_limit_on_descriptors_stacks_are_marked(unspool, build, folder):
    distinct_copies(build("chain.c"), folder, (f"app{i}" for i in range(200)))
    loop = "for app in ./app*; do $app 3; done"
    recording = unspool.record("--", "sh", "-c", loop, wrapper=["prlimit", "--nofile=128"])
    recording.check_counts()
    recording.profile.check(CHAIN)
    assert recording.stats["truncated"]["file unreadable"] > 0
    assert recording.stderr.count("ulimit -n") == 1


def test_code_moved_to_anonymous_memory(unspool, build):
    recording = unspool.record("--", build("mappings.c"), "huge-pages")
    recording.check(f"{MAIN}; calls; leaf", at_least=150)


def test_attaching_to_code_in_anonymous_memory(unspool, build, spawn):
    app = spawn(build("mappings.c"), "huge-pages", "spin").wait_for_output("ready")
    unspool.record("-p", app.pid, "-d", "400ms").check(f"{MAIN}; ...; calls; leaf")


@both_backends
def test_executable_deletes_itself(unspool, build, backend):
    shutil.copy(build("chain.c"), "app")
    unspool.record("--backend", backend, "--", "./app", 200, "app").check(CHAIN, at_least=150)


@pytest.mark.parametrize("change", ["deleted", "replaced", "fifo"])
def test_files_changed_before_attaching(unspool, build, spawn, change):
    shutil.copy(build("mappings.c"), "app")
    shutil.copy(plugin(build, "red", 200), "lib.so")
    app = spawn("./app", "spins-in-library", "./lib.so").wait_for_output("ready")
    run("rm", "app", "lib.so")
    if change == "replaced":
        shutil.copy(build("chain.c"), "app")
        shutil.copy(plugin(build, "blue", 600), "lib.so")
    if change == "fifo":
        run("mkfifo", "app", "lib.so", "app (deleted)", "lib.so (deleted)")
    unspool.record("-p", app.pid, "-d", "400ms").check(f"{MAIN}; ...; calls; entry; red")


def test_executable_overwritten_in_place_between_runs(unspool, build):
    red, blue = twins(build)
    script = f"cp {red} app; ln app red; ln app blue; ./red 200; cp {blue} app; ./blue 200"
    check_twins(unspool.record("--", "sh", "-ec", script), 150)


def test_executable_in_a_memfd(unspool, build):
    shutil.copy(build("chain.c"), "app")
    unspool.record("--", build("mappings.c"), "memfd", "app", 200).check(CHAIN, at_least=150)


def test_libraries_shrink_after_use(unspool, build, folder):
    names = [f"./lib{i}.so" for i in range(16)]
    distinct_copies(build("plugin.c", "-g", "-shared", "-fPIC"), folder, names)
    script = f"{build('mappings.c')} shrinks {' '.join(names)}; {build('chain.c')} 100"
    recording = unspool.record("--", "sh", "-ec", script)
    recording.check_counts()
    recording.profile.check(CHAIN, at_least=70)
    assert recording.profile.of_process("mappings").weight > 100


@pytest.mark.parametrize("name", ["a b;c", "new\nline", "x (deleted)"])
def test_odd_paths(unspool, build, spawn, folder, name):
    (folder / name).mkdir()
    library = shutil.copy(plugin(build, "red", 200), folder / name / name)
    app = spawn(build("mappings.c"), "spins-in-library", library).wait_for_output("ready")
    unspool.record("-p", app.pid, "-d", "400ms").check(f"{MAIN}; ...; calls; entry; red")
