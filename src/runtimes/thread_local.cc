#include "runtimes/thread_local.h"

#include <elf.h>

#include <algorithm>
#include <vector>

#include "elf/dynamic.h"
#include "elf/symbol_table.h"

namespace unspool::runtimes {
namespace {

// An executable's block lies just below the thread pointer on x86-64, and on arm64 just after the
// two words that the thread pointer points at. Either way it keeps the alignment that the file has.
int64_t start_of_executables_block(const elf::Segment& block) {
  constexpr uint64_t kControlBlockSize = 16;
  const uint64_t mask = std::max<uint64_t>(block.alignment, 1) - 1;
  if (UNSPOOL_X86) {
    const uint64_t padding = (-block.address.value - block.memory_size) & mask;
    return -static_cast<int64_t>(block.memory_size + padding);
  }
  return static_cast<int64_t>(kControlBlockSize +
                              ((block.address.value - kControlBlockSize) & mask));
}

std::vector<Elf64_Rela> all_relocations(const elf::File& file) {
  const elf::DynamicSection dynamic(file);
  constexpr uint64_t kMostBytes = 256 << 20;
  auto all = elf::read_relocations(file, dynamic, DT_RELA, DT_RELASZ, kMostBytes);
  const auto lazy = elf::read_relocations(file, dynamic, DT_JMPREL, DT_PLTRELSZ, kMostBytes);
  all.insert(all.end(), lazy.begin(), lazy.end());
  return all;
}

std::optional<abi::tls_model> model_of(uint32_t relocation_type) {
  if (relocation_type == (UNSPOOL_X86 ? R_X86_64_TPOFF64 : R_AARCH64_TLS_TPREL))
    return abi::TLS_INITIAL_EXEC;
  if (relocation_type == (UNSPOOL_X86 ? R_X86_64_DTPMOD64 : R_AARCH64_TLS_DTPMOD))
    return abi::TLS_DYNAMIC;
  if (relocation_type == (UNSPOOL_X86 ? R_X86_64_TLSDESC : R_AARCH64_TLSDESC))
    return abi::TLS_DESCRIPTOR;
  return std::nullopt;
}

// Alpine calls it libc.musl-x86_64.so.1, and Debian libc.so.
CLibrary c_library_named_by(const elf::File& file) {
  const auto is_musl = [](const std::string& name) {
    return name.starts_with("libc.musl") || name == "libc.so";
  };
  return std::ranges::any_of(elf::DynamicSection(file).needed(), is_musl) ? CLibrary::musl
                                                                          : CLibrary::glibc;
}

// `offset` is where the variable is in its file's block. `symbol` is its entry in `exported`, or
// null.
std::optional<abi::thread_variable> describe(const elf::File& file, int64_t offset,
                                             const elf::SymbolTable& exported,
                                             const elf::Symbol* symbol) {
  const elf::Segment* block = file.find_segment(PT_TLS);
  if (block == nullptr || !file.is_64_bit()) return std::nullopt;
  if (is_executable(file))
    return abi::thread_variable{.offset = offset + start_of_executables_block(*block), .words = 1};

  // Any relocation for this library's block will do. But the variable's own is best, because the
  // program may have overridden another of the library's variables with one of its own.
  std::optional<abi::thread_variable> found;
  for (const Elf64_Rela& relocation : all_relocations(file)) {
    const std::optional<abi::tls_model> model = model_of(ELF64_R_TYPE(relocation.r_info));
    const size_t index = ELF64_R_SYM(relocation.r_info);
    if (!model || index >= exported.symbols().size()) continue;
    const elf::Symbol& named = exported.symbols()[index];
    if (index != 0 && (!named.is_defined() || (found && &named != symbol))) continue;
    const int64_t relocated = static_cast<int64_t>(named.address.value) + relocation.r_addend;
    found = {.offset = *model == abi::TLS_DYNAMIC ? offset : offset - relocated,
             .relocation = relocation.r_offset,
             .model = static_cast<uint8_t>(*model),
             .words = 1};
    if (&named == symbol) break;
  }
  if (found) use_c_library(*found, c_library_named_by(file));
  return found;
}

}  // namespace

bool is_executable(const elf::File& file) {
  if (file.type() == ET_EXEC) return true;
  const elf::DynamicSection dynamic(file);
  return dynamic.find(DT_DEBUG) || (dynamic.find(DT_FLAGS_1).value_or(0) & DF_1_PIE) != 0;
}

// Alpine has /lib/ld-musl-x86_64.so.1, and Debian /usr/lib/x86_64-linux-musl/libc.so.
CLibrary c_library_of(std::span<const process::MapsEntry> mapped) {
  const auto is_musl = [](const process::MapsEntry& entry) {
    return entry.path.find("/ld-musl-") != std::string::npos ||
           entry.path.ends_with("musl/libc.so");
  };
  return std::ranges::any_of(mapped, is_musl) ? CLibrary::musl : CLibrary::glibc;
}

void use_c_library(abi::thread_variable& variable, CLibrary library) {
  const bool is_musl = library == CLibrary::musl;
  const int8_t arm64_vector = is_musl ? -8 : 0;
  variable.vector = UNSPOOL_X86 ? int8_t{8} : arm64_vector;
  variable.entry_size = is_musl ? 8 : 16;
  variable.length = is_musl ? 0 : -16;
}

std::optional<abi::thread_variable> find_thread_variable(const elf::File& file,
                                                         std::string_view name) {
  if (file.find_segment(PT_TLS) == nullptr) return std::nullopt;
  const elf::SymbolTable exported = elf::SymbolTable::read_dynamic(file);
  const elf::Symbol* symbol = exported.find(name);
  const elf::SymbolTable all =
      symbol == nullptr ? elf::SymbolTable::read_full(file) : elf::SymbolTable();
  if (symbol == nullptr) symbol = all.find(name);
  if (symbol == nullptr || symbol->type != STT_TLS) return std::nullopt;
  return describe(file, static_cast<int64_t>(symbol->address.value), exported, symbol);
}

std::optional<abi::thread_variable> find_thread_words(const elf::File& file) {
  constexpr uint64_t kMostWords = 512;
  std::optional<abi::thread_variable> first =
      describe(file, 0, elf::SymbolTable::read_dynamic(file), nullptr);
  if (first)
    first->words =
        static_cast<uint32_t>(std::min(file.find_segment(PT_TLS)->memory_size / 8, kMostWords));
  return first;
}

}  // namespace unspool::runtimes
