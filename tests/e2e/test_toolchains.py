"""One call chain gives the same stacks whatever compiled, linked or rewrote it."""

import shutil
import struct

import pytest

from harness import needs
from harness.processes import run

pytestmark = needs.bpf

CHAIN = "_start; ...; main; outer; middle; leaf"
NO_EH_FRAME = "-fno-asynchronous-unwind-tables -fno-unwind-tables"


@pytest.mark.parametrize("layout", ["-pie", "-no-pie", "-static"])
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_linkers(unspool, build, linker, layout):
    app = build("chain.c", f"-fuse-ld={linker}", layout, compiler="clang-19")
    unspool.record("--", app, 100).check(CHAIN, at_least=70)


@pytest.mark.parametrize(
    "flags",
    [
        "-O0",
        "-static-pie",
        "-Os -fcf-protection=full -fno-plt",
        "-Wl,--no-eh-frame-hdr",
        "-Wl,--build-id=none",
        "-Wl,--build-id=0x01",
        f"-Wl,--build-id=0x{'ab' * 100}",
        "-Wl,-z,noseparate-code,-z,max-page-size=0x200000",
        "-no-pie -Wl,-Ttext-segment=0x70000000",
        f"-g {NO_EH_FRAME}",
        f"-O0 {NO_EH_FRAME}",
    ],
    ids=lambda flags: flags[:50],
)
def test_build_flags(unspool, build, flags):
    unspool.record("--", build("chain.c", *flags.split()), 100).check(CHAIN, at_least=70)


def test_debug_frame_in_a_separate_debug_file(unspool, build):
    shutil.copy(build("chain.c", "-g", *NO_EH_FRAME.split()), "app")
    run("objcopy", "--only-keep-debug", "app", "app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
    unspool.record("--", "./app", 100).check(CHAIN, at_least=70)


@pytest.mark.parametrize("flags", ["", "-static"])
def test_musl_is_whole_or_marked_below_main(unspool, build, flags):
    app = build("chain.c", *flags.split(), compiler="musl-gcc")
    profile = unspool.record("--", app, 100).profile
    profile.check("...; main; outer; middle; leaf", at_least=70, share=0.95)
    for stack in profile.holding("leaf").stacks:
        assert stack.truncated or stack.holds("_start*"), stack


def test_library_with_a_base_other_than_zero(unspool, build):
    library = build("plugin.c", "-shared", "-fPIC", "-Wl,-Ttext-segment=0x3000000")
    recording = unspool.record("--", build("mappings.c"), "library", library, 10)
    recording.check("_start; ...; main; calls; entry; red", at_least=70)


def test_started_through_the_loader(unspool, build):
    recording = unspool.record("--", "/lib64/ld-linux-x86-64.so.2", build("chain.c"), 100)
    recording.check(CHAIN, at_least=70)


def test_no_section_headers(unspool, build, folder):
    original = build("chain.c", "-rdynamic")
    image = bytearray(original.read_bytes())
    struct.pack_into("<Q", image, 0x28, 0)  # e_shoff
    struct.pack_into("<HH", image, 0x3C, 0, 0)  # e_shnum, e_shstrndx
    shutil.copy(original, "app")
    (folder / "app").write_bytes(image)
    unspool.record("--", "./app", 100).check(CHAIN, at_least=70)


def test_stripped_functions_are_named_by_their_start(unspool, build):
    original = build("chain.c")
    run("strip", original, "-o", "app")
    symbols = [line.split() for line in run("nm", "--defined-only", original).stdout.splitlines()]
    frame = {name: f"app+{int(address, 16):#x}" for address, _, name in symbols}
    pattern = "; ".join(frame.get(name, name) for name in CHAIN.split("; "))
    recording = unspool.record("--", "./app", 100)
    recording.check(pattern, at_least=70)
    assert "app has no names for its own functions" in recording.stderr
    assert "has no names" not in unspool.record("--", original, 100).stderr


@pytest.mark.parametrize("relocations", [[], ["-Wl,--emit-relocs"]], ids=["in-place", "moved"])
def test_bolt(unspool, build, relocations):
    run("llvm-bolt-19", build("chain.c", *relocations), "-reorder-blocks=reverse", "-o", "app")
    unspool.record("--", "./app", 100).check(CHAIN, at_least=70)


def test_damaged_unwind_info_costs_only_its_own_stacks(unspool, build, folder):
    run("objcopy", "--dump-section", ".eh_frame=rules", build("chain.c"), "app")
    rules = (folder / "rules").read_bytes()
    image = (folder / "app").read_bytes()
    (folder / "app").write_bytes(image.replace(rules, bytes(reversed(rules))))
    recording = unspool.record("--", "sh", "-c", f"./app 100; {build('chain.c')} 100")
    recording.check_counts()
    recording.profile.of_process("chain").check(CHAIN, at_least=70)
    damaged = recording.profile.of_process("app").holding("leaf")
    assert damaged.truncated().weight + damaged.matching(CHAIN).weight == damaged.weight > 70


def test_cpp_inlines(unspool, build):
    unspool.record("--", build("inlined.cc", "-g")).check(
        "_start; ...; main; shop::checkout; shop::add_tax_[i]; shop::Cart::total<double>"
    )


@pytest.mark.parametrize("flags", [[], ["-Csymbol-mangling-version=v0"]], ids=["default", "v0"])
def test_rust(unspool, build, flags):
    recording = unspool.record("--", build("chain.rs", *flags))
    recording.check("_start; ...; chain::main; chain::middle; chain::leaf")


@pytest.mark.slow
def test_zig(unspool, build):
    recording = unspool.record("--", build("chain.zig", "-fomit-frame-pointer"))
    recording.check("*_start; ...; *main; *middle; *leaf", at_least=100)


def test_a_call_to_another_stack_that_is_marked_as_a_signal(unspool, build):
    recording = unspool.record("--", build("switched.c"))
    # Until the kernel has the tables, the stack that was left is not copied.
    recording.check("_start; ...; main; call_on; leaf", at_least=200, share=0.8, truncated=0.2)


def test_ocaml(unspool, build):
    recording = unspool.record("--", build("chain.ml"))
    pattern = (
        "_start; ...; main; ...; caml_program; ...; *Chain*outer*; *Chain*middle*; *Chain*leaf*"
    )
    recording.check(pattern, at_least=100)
    recording.profile.check(pattern, when="caml_call_gc")
