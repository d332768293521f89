#include <elf.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "base/error.h"
#include "elf/dynamic.h"
#include "elf/notes.h"
#include "elf/symbol_table.h"
#include "symbols/demangle.h"
#include "symbols/kernel_symbols.h"
#include "symbols/symbolizer.h"

namespace unspool::symbols {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;

TEST(Demangle, GivesTheDisplayForm) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"_ZN4shop4Cart5totalIdEEvT_", "shop::Cart::total<double>"},
      {"_ZNK4shop4Cart8checkoutEi.isra.0.cold", "shop::Cart::checkout"},
      {"_ZN4shop4nameB5cxx11Ev", "shop::name"},
      {"_ZN4shop4CartclEi", "shop::Cart::operator()"},
      {"_ZThn8_N4shop4CartclEi", "non-virtual thunk to shop::Cart::operator()"},
      {"_ZL3payv.__uniq.123456.llvm.789", "pay"},
      {"_ZN5chain4leaf17h0123456789abcdefE", "chain::leaf"},
      {"_ZN4core3ptr13drop_in_place17h9a3c1f0e7b5d2468E.llvm.42", "core::ptr::drop_in_place"},
      {"_RNvCs15kBYyAo9fc_7mycrate7example", "mycrate::example"},
      {"camlStdlib__List__map_482", "Stdlib.List.map_482"},
      {"camlChain.leaf_270", "Chain.leaf_270"},
      {"caml_alloc_small", "caml_alloc_small"},
      {"tcp_sendmsg.constprop.0.part.3", "tcp_sendmsg"},
      {"work._omp_fn.0", "work._omp_fn.0"},
      {"_Znot_a_name", "_Znot_a_name"},
      {".cold", ".cold"},
      {"", ""},
  };
  for (const auto& [symbol, shown] : cases) EXPECT_EQ(display_name(symbol), shown);
  EXPECT_EQ(full_signature("_ZNK4shop4Cart8checkoutEi"), "shop::Cart::checkout(int) const");
}

TEST(Demangle, LeavesAloneWhatIsTooDeepOrTooLong) {
  for (const size_t depth : {4000, 8000, 1000000}) {
    const std::string symbol = "_Z1fI" + std::string(depth, 'P') + "iEvv";
    EXPECT_EQ(display_name(symbol), symbol);
    const std::string rust = "_RINvC1a1f" + std::string(depth, 'R') + "hE";
    EXPECT_EQ(display_name(rust), rust);
  }
  // Each argument is a pair of the one before: 2^30 names in all.
  std::string doubling = "_Z1fI1PIiiE";
  for (const char previous : std::string_view("123456789ABCDEFGHIJKLMNOPQRSTU")) {
    doubling += fmt::format("S0_IS{0}_S{0}_E", previous);
  }
  doubling += "Evv";
  EXPECT_EQ(display_name(doubling), doubling);
  EXPECT_EQ(display_name("_Z1fI1PIiiES0_IS1_S1_EEvv"),
            "f<P<int, int>, P<P<int, int>, P<int, int> > >");
}

std::string kernel_name(const KernelSymbols& symbols, uint64_t address) {
  const KernelSymbols::Entry* entry = symbols.find(RuntimeAddress(address));
  return entry != nullptr ? std::string(symbols.name(*entry)) : "none";
}

TEST(KernelSymbols, EndWithTheirImageModuleOrProgram) {
  const KernelSymbols symbols(
      "ffffffff81000000 T _stext\n"
      "ffffffff81000000 T startup_64\n"
      "ffffffff81000100 t __do_sys_getpid\n"
      "ffffffff81000100 T __x64_sys_getpid\n"
      "ffffffff81000100 T __ia32_sys_getpid\n"
      "ffffffff81000200 T _etext\n"
      "ffffffff82000000 D jiffies\n"
      "ffffffffc0002000 t bpf_prog_6deef7357e7b4530_on_tick\t[bpf]\n"
      "ffffffffc0000000 t ext4_lookup\t[ext4]\n",
      {{RuntimeAddress(0xffffffffc0000000), 0x1000}, {RuntimeAddress(0xffffffffc0002000), 0x40}});
  EXPECT_EQ(kernel_name(symbols, 0xffffffff80ffffff), "none");
  EXPECT_EQ(kernel_name(symbols, 0xffffffff810000ff), "startup_64");
  EXPECT_EQ(kernel_name(symbols, 0xffffffff810001ff), "__x64_sys_getpid");
  EXPECT_EQ(kernel_name(symbols, 0xffffffff81000200), "none");
  EXPECT_EQ(kernel_name(symbols, 0xffffffff82000000), "none");
  EXPECT_EQ(kernel_name(symbols, 0xffffffffc0000fff), "ext4_lookup");
  EXPECT_EQ(kernel_name(symbols, 0xffffffffc0001000), "none");
  EXPECT_EQ(kernel_name(symbols, 0xffffffffc000203f), "bpf_prog_6deef7357e7b4530_on_tick");
  EXPECT_EQ(kernel_name(symbols, 0xffffffffc0002040), "none");
}

TEST(KernelSymbols, HiddenAddressesGiveNoNames) {
  EXPECT_TRUE(
      KernelSymbols("0000000000000000 T _stext\n0000000000000000 T schedule\n", {}).empty());
}

TEST(Notes, StopAtDamage) {
  const Bytes note{4, 0, 0, 0, 3, 0, 0, 0, NT_GNU_BUILD_ID, 0, 0, 0, 'G', 'N', 'U', 0, 0xab, 1, 2};
  EXPECT_EQ(elf::build_id_in(note), "ab0102");
  for (size_t size = 0; size < note.size(); ++size) {
    EXPECT_EQ(elf::build_id_in(ByteSpan(note).first(size)), "");
  }
}

// NAMED_PROGRAM is tests/programs/named.cc, and NAMED_STRIPPED the same without its symbols.
class Files : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = fs::temp_directory_path() / "unspool-XXXXXX";
    folder_ = mkdtemp(name.data());
    const elf::FilePtr program = elf::File::open(NAMED_PROGRAM);
    spot_ = elf::SymbolTable::read_full(*program).find("spot_inlined")->address;
    build_id_ = program->build_id();
  }
  void TearDown() override { fs::remove_all(folder_); }

  size_t frame_count(Symbolizer& symbolizer, const elf::FilePtr& file) const {
    return symbolizer.name(file, {&spot_, 1}).addresses.at(0).frames.size();
  }

  elf::FilePtr stripped_in_root() const {
    const auto root = std::make_shared<UniqueFd>(open((folder_ / "root").c_str(), O_PATH));
    return std::make_shared<elf::File>(open_regular_file(NAMED_STRIPPED),
                                       elf::Origin{"/bin/app", root});
  }

  fs::path debug_path_in_root() const {
    const fs::path parent = folder_ / "root/usr/lib/debug/.build-id" / build_id_.substr(0, 2);
    fs::create_directories(parent);
    return parent / (build_id_.substr(2) + ".debug");
  }

  fs::path folder_;
  ElfAddress spot_;
  std::string build_id_;
  Log log_;
};

TEST_F(Files, TheDynamicSectionIsRead) {
  const elf::FilePtr file = elf::File::open(NAMED_STRIPPED);
  EXPECT_THAT(elf::DynamicSection(*file).needed(), Contains("libc.so.6"));
  EXPECT_EQ(elf::DynamicSection(*file).runpath(), "/opt/shop/lib");
  EXPECT_THAT(elf::interpreter(*file), HasSubstr("/ld-linux"));
}

TEST_F(Files, DebugFilesAreFoundInsideTheTargetsRoot) {
  fs::copy(NAMED_PROGRAM, debug_path_in_root());
  Symbolizer symbolizer({}, log_);
  EXPECT_EQ(frame_count(symbolizer, stripped_in_root()), 4);
}

TEST_F(Files, LinksDoNotLeadOutOfTheTargetsRoot) {
  fs::create_symlink(NAMED_PROGRAM, debug_path_in_root());
  Symbolizer symbolizer({}, log_);
  EXPECT_EQ(frame_count(symbolizer, stripped_in_root()), 0);
}

TEST_F(Files, AFileThatShrinksLosesOnlyNames) {
  const fs::path path = folder_ / "app";
  for (uint64_t size = 0; size < fs::file_size(NAMED_PROGRAM); size += 256) {
    fs::copy(NAMED_PROGRAM, path, fs::copy_options::overwrite_existing);
    const elf::FilePtr file = elf::File::open(path);
    Symbolizer symbolizer({}, log_);
    ASSERT_TRUE(symbolizer.sources(file).has_dwarf);
    fs::resize_file(path, size);
    EXPECT_THAT(frame_count(symbolizer, file), testing::AllOf(testing::Ge(1), testing::Le(4)));
  }
}

TEST_F(Files, WhatWasReadIsKeptUntilItIsForgotten) {
  const fs::path path = folder_ / "app";
  fs::copy(NAMED_PROGRAM, path);
  const elf::FilePtr file = elf::File::open(path);
  Symbolizer symbolizer({}, log_);
  EXPECT_EQ(frame_count(symbolizer, file), 4);
  fs::resize_file(path, 0);
  EXPECT_EQ(frame_count(symbolizer, file), 4);
  symbolizer.forget(file);
  EXPECT_EQ(file.use_count(), 1);
}

TEST_F(Files, VmlinuxMustBeAKernel) {
  EXPECT_THROW(Symbolizer({.vmlinux = NAMED_STRIPPED}, log_), Error);
  EXPECT_THROW(Symbolizer({.vmlinux = folder_ / "missing"}, log_), Error);
}

}  // namespace
}  // namespace unspool::symbols
