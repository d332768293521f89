"""Stack shapes that unwinders get wrong, from programs whose call chains are known."""

import pytest

from harness import needs

pytestmark = needs.bpf

MAIN = "_start; ...; main"
MAX_FRAMES = 2048
both_backends = pytest.mark.parametrize("backend", ["bpf", "perf"])


@both_backends
@pytest.mark.parametrize(
    ("shape", "flags", "pattern"),
    [
        ("realigned", "-mstackrealign -mforce-drap", f"{MAIN}; realigned; leaf"),
        ("signal", "", f"{MAIN}; interrupted; ...; handler; leaf"),
        (
            "noreturn",
            "-falign-functions=1 -fno-reorder-functions",
            f"{MAIN}*; ends_in_call; never_returns; leaf",
        ),
        ("threads", "", "*clone*; start_thread; worker; leaf"),
        ("fork", "", f"{MAIN}; forks; leaf"),
        ("kernel", "", f"{MAIN}; reads_zeros; *read; ...; vfs_read_[k]"),
    ],
    ids=["realigned", "signal", "noreturn", "threads", "fork", "kernel"],
)
def test_shape(unspool, build, backend, shape, flags, pattern):
    app = build("shapes.c", *flags.split())
    recording = unspool.record("--backend", backend, "--", app, shape)
    recording.check(pattern, at_least=200)
    assert recording.stats["backend"] == backend


@both_backends
def test_a_page_that_is_not_in_memory_is_named_as_the_reason(unspool, build, backend):
    recording = unspool.record("--backend", backend, "--", build("shapes.c"), "absent-page")
    pattern = "[truncated: stack page absent]; hides_caller; leaf"
    recording.check(pattern, at_least=200, truncated=1)


@pytest.mark.parametrize(("backend", "cut"), [("bpf", 0.01), ("perf", 0.25)])
def test_an_untouched_buffer_does_not_hide_its_callers(unspool, build, backend, cut):
    app = build("shapes.c", "-fno-stack-clash-protection")
    recording = unspool.record("--backend", backend, "--", app, "untouched-buffer")
    recording.check(f"{MAIN}; untouched_buffer; leaf", at_least=200, share=1 - cut, truncated=cut)
    assert "stack not copied" not in recording.stats["truncated"]


@both_backends
def test_vdso_frames_are_walked_and_named(unspool, build, backend):
    recording = unspool.record("--backend", backend, "--", build("shapes.c"), "vdso")
    recording.check(f"{MAIN}; reads_clock")
    below_libc = recording.profile.matching(f"{MAIN}; reads_clock; *clock_gettime*; *")
    assert below_libc.weight > 100
    in_vdso = below_libc.where(lambda stack: not stack.frames[-1].endswith("_[k]"))
    assert all("clock_gettime" in s.frames[-1] or "vdso" in s.frames[-1] for s in in_vdso.stacks)


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_plt_and_lazy_binding(unspool, build, linker):
    app = build("shapes.c", f"-fuse-ld={linker}", "-Wl,-z,lazy", compiler="clang-19")
    recording = unspool.record("-F", 4999, "--", "env", "LD_BIND_NOT=1", app, "libc")
    recording.check(f"{MAIN}; calls_libc", truncated=0.002)
    # main calls nothing else for long, so any other callee means that calls_libc was skipped.
    profile = recording.profile.of_process("shapes")
    assert profile.holding("calls_libc").weight > 0.995 * profile.holding("main").weight


@pytest.mark.parametrize(
    ("shape", "pattern"),
    [
        ("nested", f"{MAIN}; nested; ...; outer_handler; ...; inner_handler; leaf"),
        ("alternate-stack", f"{MAIN}; nested; ...; outer_handler; ...; inner_handler; leaf"),
        ("timer", f"{MAIN}; waits_for_timer; spins; *; inner_handler; leaf"),
        ("first-instruction", f"{MAIN}; calls_trap; traps; *; escaping_handler; leaf"),
        ("fiber", "*; fiber_root; leaf"),
    ],
    ids=["nested", "alternate-stack", "timer", "first-instruction", "fiber"],
)
def test_signals_and_fibers(unspool, build, shape, pattern):
    unspool.record("--", build("interruptions.c"), shape).check(pattern, at_least=100)


def test_vfork(unspool, build):
    recording = unspool.record("--", build("interruptions.c"), "vfork")
    recording.check(f"{MAIN}; vforks; *vfork")


def test_exceptions_in_flight(unspool, build):
    recording = unspool.record("--", build("throws.cc"))
    recording.check(f"{MAIN}; catcher; guarded; cleans_up", at_least=5)
    recording.check(f"{MAIN}; catcher; guarded; thrower; __cxa_throw")
    recording.profile.check(f"{MAIN}; catcher", when="_Unwind_*", at_least=100)


def record_handwritten(unspool, build, function, *flags):
    objects = build("handwritten.S", "-c", *flags)
    return unspool.record("--", build("calls_handwritten.c", objects, "-rdynamic"), function)


@pytest.mark.parametrize(
    "function",
    [
        "based_on_rbx",
        "based_on_r14",
        "based_on_memory",
        "based_on_arithmetic",
        "returns_through_r13",
        "undescribed_with_frame_pointer",
    ],
)
def test_handwritten_frames(unspool, build, function):
    recording = record_handwritten(unspool, build, function)
    recording.check(f"{MAIN}; outer; middle; {function}; leaf", at_least=100)


def test_a_stale_return_address_from_a_direct_call_is_not_a_frame(unspool, build):
    recording = record_handwritten(unspool, build, "calls_undescribed")
    chain = "outer; middle; calls_undescribed; undescribed_with_frame_pointer; leaf"
    recording.check(f"{MAIN}; {chain}", at_least=100)


def test_frame_address_in_a_scratch_register(unspool, build):
    recording = record_handwritten(unspool, build, "spins_on_r11")
    recording.check(f"{MAIN}; outer; middle; spins_on_r11", at_least=100)


@pytest.mark.parametrize("flags", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
def test_code_with_no_way_out_is_marked_rather_than_guessed(unspool, build, flags):
    app = build("calls_handwritten.c", build("handwritten.S", "-c"), "-rdynamic", flags)
    profile = unspool.record("--", app, "undescribed").profile.holding("leaf")
    right = profile.matching(f"{MAIN}; outer; middle; undescribed; leaf")
    marked = profile.matching("[truncated: no unwind info*; undescribed; leaf")
    assert right.weight + marked.weight == profile.weight > 100, profile


@pytest.mark.slow
def test_millions_of_rows(unspool, build):
    app = build("calls_handwritten.c", build("handwritten.S", "-c", "-DMANY_ROWS"), "-rdynamic")
    # Several runs, since compiling the table can take as long as one.
    recording = unspool.record("--", "sh", "-ec", "; ".join([f"{app} after_many_rows"] * 8))
    recording.check(f"{MAIN}; outer; middle; after_many_rows; leaf", at_least=100)
    assert recording.stats["finished_in_kernel"] > 0.5 * recording.stats["taken"]


@pytest.mark.parametrize(
    ("depth", "frame_bytes"), [(1024, 16), (2000, 16), (1024, 2000), (3, 1 << 20)]
)
def test_deep_and_large_stacks_are_whole(unspool, build, depth, frame_bytes):
    recording = unspool.record("--", build("recursion.c"), depth, frame_bytes, 1000)
    # Until the loader's libraries are in the kernel, a stack must fit in one copy.
    share = 0.99 if depth * frame_bytes < 100_000 else 0.9
    recording.check(f"{MAIN}; recurse x{depth}; leaf", share=share, truncated=1 - share)
    assert recording.stats["finished_in_kernel"] > 0.8 * recording.stats["taken"]


def test_past_the_limit_the_innermost_frames_stay(unspool, build):
    recording = unspool.record("--", build("recursion.c"), 3000, 16, 500)
    recording.check("[truncated: too deep]; recurse x2000; ...; leaf", share=0.9, truncated=1)
    deep = recording.profile.matching("[truncated: too deep]")
    for stack in deep.stacks:
        assert sum(not frame.endswith("_[k]") for frame in stack.frames[1:]) >= MAX_FRAMES
    assert recording.profile.holding("leaf").truncated().weight > 100


def test_a_steady_run_finishes_in_the_kernel(unspool, build):
    recording = unspool.record("--", build("chain.c"), 2000)
    recording.check(f"{MAIN}; outer; middle; leaf", at_least=1700)
    assert recording.stats["finished_in_kernel"] >= 0.95 * recording.stats["taken"]


@both_backends
def test_frame_pointer_mode(unspool, build, backend):
    flags = ("-O0", "-fno-asynchronous-unwind-tables")
    app = build("chain.c", *flags)
    profile = unspool.record("--backend", backend, "--unwind", "fp", "--", app, 200).profile
    profile.check("...; main; outer; middle; leaf", at_least=100)


def test_frame_pointer_mode_marks_code_without_them(unspool, build):
    profile = unspool.record("--unwind", "fp", "--", build("chain.c"), 200).profile.holding("leaf")
    assert profile.truncated().weight == profile.weight > 100, profile


@both_backends
def test_generated_code_is_walked_by_its_frame_pointer(unspool, build, backend):
    recording = unspool.record("--backend", backend, "--", build("mappings.c"), "generated")
    recording.check(f"{MAIN}; runs_generated; *; leaf", at_least=100)


def test_generated_code_without_one_is_marked(unspool, build):
    recording = unspool.record("--", build("mappings.c"), "generated-bare")
    recording.check("[truncated: *; *; leaf", at_least=100, truncated=1)


@needs.uprobes
def test_return_probes_hide_no_callers(unspool, build):
    recording = unspool.record("--", build("return_probed.c"))
    recording.check(f"{MAIN}; outer; middle; leaf", at_least=200)


@pytest.mark.parametrize("linking", ["-lboost_context", "-l:libboost_context.a"])
def test_a_boost_fibers_stack_is_whole(unspool, build, linking):
    recording = unspool.record("--", build("boost_fiber.cc", linking))
    recording.check("make_fcontext; *fiber_entry*; ...; in_fiber", at_least=150)
    assert recording.stats["finished_in_kernel"] > recording.stats["taken"] / 2
