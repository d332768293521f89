#include "runtimes/thread_local.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <utility>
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

// Gives zeros for what can't be read.
template <class T>
T read_value(const process::System& system, process::Pid tid, uint64_t address) {
  T value{};
  system.read_memory(tid, RuntimeAddress(address),
                     {reinterpret_cast<uint8_t*>(&value), sizeof value});
  return value;
}

// A descriptor's argument is either an offset from the thread pointer, or a pointer to a module and
// an offset. On x86-64 only the first is negative. On arm64 it shows in the function, which then
// does nothing but return the argument.
bool is_static_descriptor(const process::System& system, process::Pid tid, uint64_t function,
                          uint64_t argument) {
  if (UNSPOOL_X86) return static_cast<int64_t>(argument) < 0;
  constexpr std::array<uint32_t, 2> kReturnsArgument{0xf9400400,
                                                     0xd65f03c0};  // ldr x0, [x0, 8]; ret
  // A landing pad for branch protection may come first.
  const auto code = read_value<std::array<uint32_t, 3>>(system, tid, function);
  return !std::ranges::search(code, kReturnsArgument).empty();
}

std::optional<abi::thread_variable> in_module(uint64_t module, int64_t offset, CLibrary library) {
  if (module == 0 || module > UINT32_MAX) return std::nullopt;
  const bool is_musl = library == CLibrary::musl;
  const int16_t arm64_vector = is_musl ? -8 : 0;
  return abi::thread_variable{.offset = offset,
                              .module = static_cast<uint32_t>(module),
                              .vector = UNSPOOL_X86 ? int16_t{8} : arm64_vector,
                              .entry_size = is_musl ? uint8_t{8} : uint8_t{16},
                              .length = is_musl ? int8_t{0} : int8_t{-16}};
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

std::optional<ThreadVariable::Model> ThreadVariable::model_of(uint32_t relocation_type) {
  switch (relocation_type) {
    case UNSPOOL_X86 ? R_X86_64_TPOFF64:
    R_AARCH64_TLS_TPREL:
      return Model::initial_exec;
    case UNSPOOL_X86 ? R_X86_64_DTPMOD64:
    R_AARCH64_TLS_DTPMOD:
      return Model::dynamic;
    case UNSPOOL_X86 ? R_X86_64_TLSDESC:
    R_AARCH64_TLSDESC:
      return Model::descriptor;
    default: return std::nullopt;
  }
}

std::optional<ThreadVariable> ThreadVariable::find(const elf::File& file, std::string_view name) {
  const elf::Segment* block = file.find_segment(PT_TLS);
  if (block == nullptr || !file.is_64_bit()) return std::nullopt;
  const elf::SymbolTable exported = elf::SymbolTable::read_dynamic(file);
  const elf::Symbol* symbol = exported.find(name);
  const elf::SymbolTable all =
      symbol == nullptr ? elf::SymbolTable::read_full(file) : elf::SymbolTable();
  if (symbol == nullptr) symbol = all.find(name);
  if (symbol == nullptr || symbol->type != STT_TLS) return std::nullopt;

  ThreadVariable variable;
  variable.offset_ = static_cast<int64_t>(symbol->address.value);
  if (is_executable(file)) {
    variable.offset_ += start_of_executables_block(*block);
    return variable;
  }

  // Any relocation for this library's block will do. But the variable's own is best, because the
  // program may have overridden another of the library's variables with one of its own.
  std::optional<ThreadVariable> found;
  for (const Elf64_Rela& relocation : all_relocations(file)) {
    const std::optional<Model> model = model_of(ELF64_R_TYPE(relocation.r_info));
    const size_t index = ELF64_R_SYM(relocation.r_info);
    if (!model || index >= exported.symbols().size()) continue;
    const elf::Symbol& named = exported.symbols()[index];
    if (index != 0 && (!named.is_defined() || (found && &named != symbol))) continue;
    variable.model_ = *model;
    variable.relocated_ = ElfAddress(relocation.r_offset);
    variable.relocated_offset_ = static_cast<int64_t>(named.address.value) + relocation.r_addend;
    found = variable;
    if (&named == symbol) break;
  }
  return found;
}

std::optional<abi::thread_variable> ThreadVariable::fixed() const {
  if (model_ != Model::local_exec) return std::nullopt;
  return abi::thread_variable{.offset = offset_};
}

std::optional<abi::thread_variable> ThreadVariable::locate(const process::System& system,
                                                           process::Pid tid, uint64_t bias,
                                                           CLibrary library) const {
  if (model_ == Model::local_exec) return fixed();
  const auto [first, second] =
      read_value<std::array<uint64_t, 2>>(system, tid, relocated_.value + bias);
  if (first == 0) return std::nullopt;
  const auto beside = [this](uint64_t relocated) {
    return abi::thread_variable{.offset =
                                    static_cast<int64_t>(relocated) + offset_ - relocated_offset_};
  };
  if (model_ == Model::initial_exec) return beside(first);
  if (model_ == Model::dynamic) return in_module(first, offset_, library);
  if (is_static_descriptor(system, tid, first, second)) return beside(second);

  const auto [module, offset] = read_value<std::array<uint64_t, 2>>(system, tid, second);
  // Older glibc fills in a descriptor only when it is first used.
  if (std::cmp_not_equal(offset, relocated_offset_)) return std::nullopt;
  return in_module(module, offset_, library);
}

}  // namespace unspool::runtimes
