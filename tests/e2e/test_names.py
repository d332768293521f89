"""Addresses get their names, lines and inlines from every form of debug info, and no wrong ones."""

import random
import re
import shutil
import struct
import zlib
from pathlib import Path

import pytest

from harness import PROGRAMS, needs
from harness.debuginfod import serve_debug_files
from harness.machine_code import build_id
from harness.names import Referee, address_of, functions, our_frames, parse_frames, random_addresses
from harness.processes import run
from harness.runtimes import located_stacks

SOURCE = PROGRAMS / "named.cc"
LINES = {
    mark[1]: number
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
    if (mark := re.search(r"; +// at: (\w+)", line))
}
INLINED = [
    ("shop::(anonymous namespace)::round_off", str(SOURCE), LINES["round_off"]),
    ("shop::Cart::add_tax<double>", str(SOURCE), LINES["add_tax"]),
    ("shop::pay", str(SOURCE), LINES["pay"]),
    ("shop::Cart::checkout", str(SOURCE), LINES["checkout"]),
]
LIBC = Path("/lib/x86_64-linux-gnu/libc.so.6")
LINKERS = ["bfd", "gold", "lld-19", "mold"]


def linked_by(linker):
    return f"--ld-path={shutil.which('ld.' + linker)}"


def frames_at(unspool, path, address, *options, **run_options):
    output = unspool.run("inspect", *options, path, hex(address), **run_options).stdout
    return [(frame.name, frame.file, frame.line) for frame in parse_frames(output)[address]]


def name_at(unspool, path, address):
    """With its offset."""
    return unspool.run("inspect", path, hex(address)).stdout.splitlines()[-1].split("\t")[1]


def summary(unspool, path, *options):
    rows = unspool.run("inspect", *options, path).stdout.splitlines()
    return {row[:14].strip(): row[14:] for row in rows}


def section(path, name):
    """Its offset and size."""
    found = re.search(
        rf"{re.escape(name)} +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", path).stdout
    )
    return int(found[1], 16), int(found[2], 16)


def split_off_debug_file(program, debug_file, link=False):
    """Leaves ./app stripped."""
    Path(debug_file).parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", program, debug_file)
    run("objcopy", "--strip-all", *[f"--add-gnu-debuglink={debug_file}"] * link, program, "app")


def remove_section_headers(path):
    image = bytearray(Path(path).read_bytes())
    image[0x28:0x30] = bytes(8)
    image[0x3C:0x40] = bytes(4)
    Path(path).write_bytes(image)


@pytest.fixture
def program(build):
    return build("named.cc", "-g")


@pytest.fixture
def spot(program):
    return address_of(program, "spot_inlined")


# ---- Forms of debug info ----


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
@pytest.mark.parametrize(
    "flags",
    [
        "-gdwarf-2",
        "-gdwarf-4",
        "-gdwarf-5",
        "-gdwarf-5 -gdwarf64",
        "-g -no-pie -ffunction-sections -Wl,--gc-sections",
        "-g -flto",
        "-gdwarf-4 -gsplit-dwarf",
        "-gdwarf-5 -gsplit-dwarf -ffunction-sections",
        "-g -Wl,--compress-debug-sections=zlib",
        "-g -Wl,--compress-debug-sections=zlib-gnu",
        "-g -Wl,--compress-debug-sections=zstd",
    ],
)
def test_inlines_and_lines(unspool, build, compiler, flags):
    app = build("named.cc", *flags.split(), compiler=compiler)
    assert frames_at(unspool, app, address_of(app, "spot_inlined")) == INLINED
    main = [("main", str(SOURCE), LINES["main"])]
    assert frames_at(unspool, app, address_of(app, "spot_main")) == main


def test_without_aranges(unspool, program, spot):
    run("objcopy", "--remove-section=.debug_aranges", program, "app")
    assert frames_at(unspool, "app", spot) == INLINED


def test_aranges_for_only_some_units(unspool, build):
    other = build("plugin.c", "-g", "-c", name="other.o")
    app = build("named.cc", "-g", str(other), compiler="clang++-19")
    assert section(app, ".debug_aranges")
    assert frames_at(unspool, app, address_of(app, "spot_inlined")) == INLINED


# llvm-dwp never finishes on GCC's DWARF 5, and GNU dwp does not know that version.
@pytest.mark.parametrize(
    ("compiler", "version"), [("g++", 4), ("clang++-19", 4), ("clang++-19", 5)]
)
def test_dwp(unspool, folder, compiler, version):
    flags = ("-O2", f"-gdwarf-{version}", "-gsplit-dwarf", "-ffunction-sections")
    run(compiler, *flags, "-xc++", f"-I{PROGRAMS}", "-c", PROGRAMS / "plugin.c", "-o", "first.o")
    run(compiler, *flags, "-c", SOURCE, "-o", "second.o")
    run(compiler, "first.o", "second.o", "-o", "app")
    run("llvm-dwp-19", "first.dwo", "second.dwo", "-o", "app.dwp")
    for unit in folder.glob("*.dwo"):
        unit.unlink()
    address = address_of("app", "spot_inlined")
    assert frames_at(unspool, "app", address) == INLINED
    assert summary(unspool, "app")["dwp file"] == str(folder / "app.dwp")


def test_a_dwo_from_another_build_is_refused(unspool):
    run("g++", "-O2", "-g", "-gsplit-dwarf", "-c", SOURCE, "-o", "unit.o")
    run("g++", "unit.o", "-o", "app")
    run("g++", "-O2", "-g", "-gsplit-dwarf", "-Dpay=other", "-c", SOURCE, "-o", "unit.o")
    result = unspool.run("inspect", "app", hex(address_of("app", "spot_inlined")))
    assert "shop::Cart::checkout" in result.stdout
    assert "other" not in result.stdout
    assert ".dwo files are gone or from another build" in result.stderr


@pytest.mark.parametrize("link", ["{folder}/shared.debug", "shared.debug"])
def test_dwz(unspool, folder, program, spot, link):
    for copy in ("app", "twin"):
        shutil.copy(program, copy)
    run("dwz", "-m", "shared.debug", "-M", link.format(folder=folder), "app", "twin")
    assert frames_at(unspool, "app", spot) == INLINED
    assert summary(unspool, "app")["dwz file"] == str(folder / "shared.debug")

    Path("shared.debug").unlink()
    result = unspool.run("inspect", "app", hex(spot))
    assert "shop::Cart::checkout" in result.stdout
    assert "dwz file was not found" in result.stderr


def test_mini_debug_info(unspool, program, spot):
    run("objcopy", "--only-keep-debug", program, "mini")
    run("objcopy", "--strip-debug", "mini")
    run("xz", "mini")
    run("objcopy", "--strip-all", "--add-section=.gnu_debugdata=mini.xz", program, "app")
    assert frames_at(unspool, "app", spot) == [("shop::Cart::checkout", "", 0)]
    assert ".gnu_debugdata" in summary(unspool, "app")["Symbols"]


def test_gigabytes_of_dwarf_are_not_read(unspool, program, spot):
    """The program's unit is followed by a 3 GiB one, in an address space of 1 GiB."""
    image = bytearray(program.read_bytes())
    offset, size = section(program, ".debug_info")
    huge = 3 << 30
    header = image.rindex(struct.pack("<QQ", offset, size))
    image[header : header + 16] = struct.pack("<QQ", len(image), size + 4 + huge)
    with open("app", "wb") as app:
        app.write(image + image[offset : offset + size] + struct.pack("<IHBBI", huge, 5, 1, 8, 0))
        app.truncate(len(image) + size + 4 + huge)
    limited = ("prlimit", f"--as={1 << 30}")
    assert frames_at(unspool, "app", spot, wrapper=limited) == INLINED
    assert (
        frames_at(unspool, "app", address_of(program, "_start"), wrapper=limited)[0][0] == "_start"
    )


# ---- Finding debug files ----


@pytest.mark.parametrize("place", ["app.dbg", ".debug/app.dbg"])
@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_debuglink(unspool, build, folder, place, identity):
    program = build("named.cc", "-g", f"-Wl,--build-id={identity}")
    split_off_debug_file(program, place, link=True)
    assert frames_at(unspool, "app", address_of(program, "spot_inlined")) == INLINED
    assert summary(unspool, "app")["Debug file"] == str(folder / place)


@pytest.mark.parametrize("layout", [".build-id/{head}/{tail}.debug", "app.debug", "any/name"])
def test_debug_dir(unspool, program, spot, layout):
    identity = build_id(program)
    split_off_debug_file(program, "store/" + layout.format(head=identity[:2], tail=identity[2:]))
    assert summary(unspool, "app")["Debug info"] == "none"
    assert frames_at(unspool, "app", spot, "--debug-dir", "store") == INLINED


@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_a_debug_file_from_another_build_is_refused(unspool, build, identity):
    program = build("named.cc", "-g", f"-Wl,--build-id={identity}")
    other = build("named.cc", "-g", f"-Wl,--build-id={identity}", "-Dshop=mall")
    split_off_debug_file(program, "app.dbg", link=True)
    run("objcopy", "--only-keep-debug", other, "app.dbg")
    result = unspool.run("inspect", "app", hex(address_of(program, "spot_inlined")))
    assert re.fullmatch(r"0x\w+\tapp\+0x\w+\n", result.stdout)
    assert result.stderr.count("app.dbg: it is from another build") == 1


def test_a_fifo_in_place_of_a_debug_file_is_not_opened(unspool, program):
    split_off_debug_file(program, "app.dbg", link=True)
    Path("app.dbg").unlink()
    run("mkfifo", "app.dbg")
    assert summary(unspool, "app")["Debug info"] == "none"


def test_debuginfod(unspool, spawn, program, spot):
    split_off_debug_file(program, "served/app.debug")
    env = serve_debug_files(unspool, spawn, "served", program)
    assert len(frames_at(unspool, "app", spot, env=env | {"DEBUGINFOD_URLS": ""})) == 1
    assert frames_at(unspool, "app", spot, env=env) == INLINED


# ---- Symbols ----


def test_never_the_nearest_wrong_name(unspool, build):
    library = build("unsized.S", "-shared", "-nostdlib")
    at = {name: start for start, _, name in functions(library)}
    for name in at.keys() - {"a_label"}:
        assert name_at(unspool, library, at[name] + 1).startswith(name + "+0x1")
    assert name_at(unspool, library, at["a_label"] + 1) == "sized+0x2"

    run("strip", library, "-o", "lib.so")
    assert name_at(unspool, "lib.so", at["sized"] + 1) == "sized+0x1"
    assert name_at(unspool, "lib.so", at["unsized"] + 1) == "unsized+0x1"
    for name in ("after_sized", "after_unsized"):
        assert name_at(unspool, "lib.so", at[name] + 1) == f"lib.so+{at[name]:#x}"
    assert name_at(unspool, "lib.so", at["after_undescribed"] + 1).startswith("lib.so+")


@pytest.mark.parametrize("style", ["gnu", "sysv"])
def test_without_section_headers(unspool, build, style):
    program = build("named.cc", "-rdynamic", f"-Wl,--hash-style={style}")
    shutil.copy(program, "app")
    remove_section_headers("app")
    assert summary(unspool, "app")["Build ID"] == build_id(program)
    for start, size, name in functions(program, "-D"):
        if size:
            assert frames_at(unspool, "app", start, "--no-demangle")[0][0] == name


def test_aliases_give_the_name_that_users_know(unspool):
    known = ["read", "write", "malloc", "free", "calloc", "open", "raise", "nanosleep", "fork"]
    known += ["__libc_start_main", "pthread_mutex_lock", "printf", "mmap", "strtol"]
    every = functions(summary(unspool, LIBC)["Debug file"])
    known += [symbol for _, _, symbol in every if symbol == "clone3"]  # Newer ones lack this alias.
    for name in known:
        start = max((size, start) for start, size, symbol in every if symbol == name)[1]
        assert name_at(unspool, LIBC, start) == name


@pytest.mark.parametrize(
    "flags",
    [[linked_by(linker)] for linker in LINKERS]
    + [["-fcf-protection", "-Wl,-z,ibtplt"], ["--target=aarch64-linux-gnu", linked_by("lld-19")]],
)
def test_plt_stubs(unspool, folder, flags):
    Path("calls.c").write_text("void one(void), two(void); void f(void) { one(); two(); one(); }")
    run("clang-19", "-shared", "-fPIC", "-nostdlib", *flags, "calls.c", "-o", "lib.so")
    code = run("llvm-objdump-19", "--disassemble-symbols=f", "lib.so").stdout
    targets = [int(target, 16) for target in re.findall(r"(?:callq|bl)\s+(0x\w+)", code)]
    run("llvm-strip-19", "lib.so")
    names = [name_at(unspool, "lib.so", target + 4) for target in targets]
    assert names == ["one@plt+0x4", "two@plt+0x4", "one@plt+0x4"]


def test_a_template_nested_500_deep(unspool):
    Path("deep.cc").write_text(
        "template <class T> struct W {};"
        "template <int N> struct Nest { using type = W<typename Nest<N - 1>::type>; };"
        "template <> struct Nest<0> { using type = int; };"
        "template <class T> void f() {}"
        "int main() { f<Nest<500>::type>(); }"
    )
    run("g++", "-g", "deep.cc", "-o", "app")
    start, _, symbol = next(entry for entry in functions("app") if entry[2].startswith("_Z1f"))
    readable = "f<" + "W<" * 500 + "int" + ">" * 501
    assert name_at(unspool, "app", start).replace(" ", "") in (readable, symbol)


# ---- Languages ----


@pytest.mark.parametrize(
    ("source", "flags", "name"),
    [
        ("chain.c", ["-g"], "leaf"),
        ("chain.rs", ["-g"], "chain::leaf"),
        ("chain.rs", ["-g", "-Csymbol-mangling-version=v0"], "chain::leaf"),
        pytest.param("chain.zig", ["-fno-strip"], "chain.leaf", marks=pytest.mark.slow),
        ("chain.ml", ["-g"], r"Chain\.leaf_\d+"),
    ],
)
def test_languages(unspool, build, source, flags, name):
    app = build(source, *flags)
    start = next(
        start for start, _, symbol in functions(app) if re.search("hain.*leaf|^leaf$", symbol)
    )
    found, file, line = frames_at(unspool, app, start)[-1]
    assert re.fullmatch(name, found)
    assert "leaf" in (PROGRAMS / Path(file).name).read_text().splitlines()[line - 1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["-buildmode=pie"],
        ["-ldflags=-linkmode=external"],
        ["-buildmode=pie", "-ldflags=-linkmode=external -extldflags=-fuse-ld=mold"],
    ],
)
def test_stripped_go_agrees_with_its_runtime(unspool, build, flags):
    program = build("named.go", *flags)
    distance, *rows = run(program).stdout.splitlines()
    expected = [(name, file, int(line)) for name, file, line in map(str.split, rows)]
    assert [name for name, _, _ in expected] == ["main.cart.cold", "main.addTax", "main.checkout"]
    address = address_of(program, "main.checkout") + int(distance)
    run("strip", program, "-o", "app")
    assert frames_at(unspool, "app", address) == expected
    if "external" not in str(flags):
        remove_section_headers("app")
        assert frames_at(unspool, "app", address) == expected


def go_table(build, magic, fields_before):
    flags = (f"-DMAGIC={magic}", f"-DFIELDS_BEFORE={fields_before}")
    return build("go_table.S", "-shared", "-nostdlib", *flags)


def test_a_go_table_whose_inlined_calls_are_not_found_gives_no_wrong_line(unspool, build):
    library = go_table(build, "0xfffffff1", 40)
    result = unspool.run("inspect", library, hex(address_of(library, "code") + 8))
    assert result.stdout.split()[1:] == ["main.outer+0x8"]
    assert "inlined calls are missing" in result.stderr


@pytest.mark.parametrize(
    ("magic", "fields_before"),
    [("0xfffffffa", 0), ("0xfffffff0", 0), ("0xfffffff1", 2), ("0xfffffff1", 5)],
    ids=["1.16", "1.18", "1.20", "1.27"],
)
def test_each_layout_of_the_go_table(unspool, build, magic, fields_before):
    library = go_table(build, magic, fields_before)
    code = address_of(library, "code")
    outer = ("main.outer", "a.go", 10)
    assert frames_at(unspool, library, code + 7) == [outer]
    assert frames_at(unspool, library, code + 8) == [("main.inner", "a.go", 20), outer]


# ---- Damage ----


def test_damage_costs_only_names(unspool, program, spot):
    image = program.read_bytes()
    rng = random.Random(1)
    for _ in range(60):
        damaged = bytearray(image)
        for _ in range(40):
            damaged[rng.randrange(64, len(image))] = rng.choice([0, 0x80, 0xFF, rng.randrange(256)])
        Path("app").write_bytes(damaged[: rng.choice([len(image), rng.randrange(64, len(image))])])
        assert frames_at(unspool, "app", spot)


def test_a_compression_bomb_is_not_unpacked(unspool, program, spot):
    size = 64 << 20
    Path("bomb").write_bytes(b"ZLIB" + struct.pack(">Q", size) + zlib.compress(bytes(size)))
    run("llvm-objcopy-19", "--strip-debug", "--add-section=.zdebug_info=bomb", program, "app")
    result = unspool.run("inspect", "app", hex(spot))
    assert "shop::Cart::checkout" in result.stdout
    assert "damaged or too large" in result.stderr


# ---- The referee ----


@pytest.mark.slow
@pytest.mark.parametrize("case", [*LINKERS, "gcc", "rust"])
def test_agrees_with_llvm_symbolizer(binary, build, folder, case):
    if case == "rust":
        app = build("chain.rs", "-g")
    elif case == "gcc":
        app = build("workload.cc", "-g")
    else:
        unit = build("workload.cc", "-g", "-c", "-ffunction-sections", compiler="clang++-19")
        app = folder / "app"
        run("clang++-19", linked_by(case), "-Wl,--gc-sections", unit, "-o", app)
    ours = our_frames(binary, app, random_addresses(app, 10_000), "--no-demangle")
    assert sum(len(frames) > 2 for frames in ours.values()) > len(ours) / 10
    differences = Referee(app).differences(ours)
    assert len(differences) <= len(ours) / 1000, differences[:3]


# ---- The command ----


def test_the_summary_agrees_with_the_rows(unspool, program):
    fields = summary(unspool, program)
    assert fields["Build ID"] == build_id(program)
    assert fields["Type"] == "x86-64 position-independent executable"
    rows = re.findall(r"^0x.*", unspool.run("inspect", "--unwind", program).stdout, re.MULTILINE)
    assert fields["Unwind table"].startswith(f"{len(rows)} rows, ")


def test_the_rule_at_an_address(unspool, program):
    main = address_of(program, "main")
    output = unspool.run("inspect", "--unwind", program, hex(main)).stdout
    assert output.splitlines()[-1] == f"{main:#x}\tcfa=rsp+8 ra=[cfa-8]"


def test_addresses_from_standard_input(unspool, program, spot):
    Path("list").write_bytes(f"\ufeff{spot:#x}\r\n\r\n {spot:X}".encode())
    with open("list") as addresses:
        output = unspool.run("inspect", program, "-", stdin=addresses).stdout
    assert output == 2 * unspool.run("inspect", program, hex(spot)).stdout


def test_refusals(unspool, program):
    assert "not an ELF file" in unspool.refuses("inspect", SOURCE)
    assert "No such file" in unspool.refuses("inspect", "missing")
    assert "'main' is not an address" in unspool.refuses("inspect", program, "main")
    assert "--debug-dir missing" in unspool.refuses("inspect", "--debug-dir", "missing", program)


def made_up_vmlinux(build_id):
    """Laid out like the running kernel, but elsewhere. Only do_syscall_64 is on line 42."""
    rows = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
    address = {row[2]: int(row[0], 16) for row in rows}
    start = address["do_syscall_64"]
    end = min(other for other in address.values() if other > start)
    lines = {1: address["_stext"], 42: start, 2: end}
    Path("kernel.s").write_text(
        '.file 1 "/linux/entry.c"\n.globl _stext\n.type _stext, @function\n_stext:\n'
        + "".join(
            f".org {at - address['_stext']}\n.loc 1 {line}\nnop\n" for line, at in lines.items()
        )
    )
    flags = ("-g", "-nostdlib", "-static", f"-Wl,-e,_stext,--build-id=0x{build_id}")
    run("gcc", *flags, "kernel.s", "-o", "vmlinux")
    return "vmlinux"


@needs.bpf
def test_vmlinux_gives_kernel_frames_their_lines(unspool):
    def places(build_id):
        copy = ("dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=4000")
        recording = unspool.record(
            "--vmlinux", made_up_vmlinux(build_id), "-o", "k.pb.gz", "--", *copy
        )
        frames = {frame for stack in located_stacks("k.pb.gz") for frame in stack}
        return {frame[1:] for frame in frames if frame[0] == "do_syscall_64"}, recording.stderr

    notes = Path("/sys/kernel/notes").read_bytes()
    running = notes.partition(struct.pack("III4s", 4, 20, 3, b"GNU"))[2][:20].hex()
    assert places(running)[0] == {("/linux/entry.c", 42)}
    found, errors = places("ab" * 20)
    assert found == {("", 0)}
    assert "from another build" in errors
