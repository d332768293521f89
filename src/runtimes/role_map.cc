#include "runtimes/role_map.h"

#include <algorithm>
#include <optional>

#include "elf/symbol_table.h"

namespace unspool::runtimes {
namespace {

// The compiler moves the loop's rare paths to a function of their own, which in a stripped file has
// no name. On x86-64 it is where most of the loop's long conditional jumps go that leave it.
std::optional<unwind::AddressRange> find_cold_part(const elf::File& file,
                                                   const unwind::CallFrameInfo& frame_info,
                                                   unwind::AddressRange loop) {
  constexpr size_t kJumpSize = 6;
  constexpr int kLeastJumps = 16;
  if (frame_info.architecture() != unwind::Architecture::x86_64) return std::nullopt;
  const Bytes code = file.read(loop.begin, loop.size());
  absl::btree_map<ElfAddress, int> jumps;
  for (size_t at = 0; at + kJumpSize <= code.size(); ++at) {
    if (code[at] != 0x0f || (code[at + 1] & 0xf0) != 0x80) continue;
    const int64_t distance = ByteReader(ByteSpan(code).subspan(at + 2)).read<int32_t>();
    const ElfAddress target = loop.begin + at + kJumpSize + static_cast<uint64_t>(distance);
    if (loop.contains(target)) continue;
    if (const auto function = frame_info.function_at(target)) ++jumps[function->begin];
  }
  const auto most = std::ranges::max_element(jumps, {}, [](const auto& to) { return to.second; });
  if (most == jumps.end() || most->second < kLeastJumps) return std::nullopt;
  return frame_info.function_at(most->first);
}

}  // namespace

RoleMap RoleMap::by_names(const elf::File& file, const unwind::CallFrameInfo& frame_info,
                          std::string_view loop, bool (*is_dispatch)(std::string_view name)) {
  elf::SymbolTable symbols = elf::SymbolTable::read_full(file);
  if (symbols.empty()) symbols = elf::SymbolTable::read_dynamic(file);
  RoleMap roles;
  for (const elf::Symbol& symbol : symbols) {
    if (!symbol.is_function()) continue;
    const unwind::AddressRange range{symbol.address, symbol.address + symbol.size};
    if (symbol.name == loop) {
      if (const auto cold = find_cold_part(file, frame_info, range)) roles.add(*cold, Role::loop);
    }
    // The compiler gives the parts and copies of a function suffixes, such as ".cold".
    if (symbol.name.substr(0, symbol.name.find('.')) == loop) {
      roles.add(range, Role::loop);
    } else if (is_dispatch(symbol.name)) {
      roles.add(range, Role::dispatch);
    }
  }
  return roles;
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace unspool::runtimes
