#include "probes/types/registers.h"

#include <array>
#include <charconv>

namespace unspool::probes {
namespace {

constexpr std::array<uint8_t, 16> kX86ByNumber{kAx, kDx, kCx,  kBx,  kSi,  kDi,  kBp,  kSp,
                                               kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15};

}  // namespace

std::optional<unsigned> register_index(Architecture architecture, uint64_t dwarf_number) {
  if (architecture == Architecture::arm64) {
    return dwarf_number <= abi::ARM64_SP ? std::optional(static_cast<unsigned>(dwarf_number))
                                         : std::nullopt;
  }
  return dwarf_number < kX86ByNumber.size() ? std::optional<unsigned>(kX86ByNumber[dwarf_number])
                                            : std::nullopt;
}

std::optional<unsigned> register_index(Architecture architecture, std::string_view name) {
  if (name.size() < 2) return std::nullopt;
  uint64_t number = 0;
  const auto [rest, error] = std::from_chars(name.begin() + 1, name.end(), number);
  if (architecture == Architecture::arm64) {
    if (name == "sp") return abi::ARM64_SP;
    const bool numbered =
        error == std::errc() && rest == name.end() && (name[0] == 'x' || name[0] == 'w');
    return numbered && number < abi::ARM64_SP ? register_index(architecture, number) : std::nullopt;
  }
  if (error == std::errc()) {
    return name[0] == 'r' && number >= 8 && number < 16 ? register_index(architecture, number)
                                                        : std::nullopt;
  }
  constexpr std::array<std::string_view, 8> kWords{"ax", "dx", "cx", "bx", "si", "di", "bp", "sp"};
  constexpr std::array<std::string_view, 8> kBytes{"al",  "dl",  "cl",  "bl",
                                                   "sil", "dil", "bpl", "spl"};
  if (name[0] == 'r' || name[0] == 'e') name.remove_prefix(1);
  for (size_t i = 0; i < kWords.size(); ++i) {
    if (name == kWords[i] || name == kBytes[i]) return kX86ByNumber[i];
  }
  return std::nullopt;
}

unsigned stack_pointer_index(Architecture architecture) {
  return architecture == Architecture::x86_64 ? unsigned{kSp} : unsigned{abi::ARM64_SP};
}

unsigned program_counter_index(Architecture architecture) {
  return architecture == Architecture::x86_64 ? unsigned{kIp} : unsigned{abi::ARM64_PC};
}

unsigned goroutine_index(Architecture architecture) {
  constexpr unsigned kArm64Goroutine = 28;
  return architecture == Architecture::x86_64 ? unsigned{kR14} : kArm64Goroutine;
}

}  // namespace unspool::probes
