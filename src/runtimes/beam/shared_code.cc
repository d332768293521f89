#include "runtimes/beam/shared_code.h"

#include "base/units.h"

namespace unspool::runtimes::beam {
namespace {

constexpr auto kNowhere = std::string_view::npos;

// A function comes just after its module, name and arity.
std::optional<size_t> find_normal_exit(ByteSpan code, const Atoms& atoms) {
  for (size_t offset = 0; offset < code.size(); offset += 8) {
    const auto [module, name, arity] = number_at<std::array<uint64_t, 3>>(code, offset);
    if (arity == 0 && Atoms::is_atom(module) && atoms.name_of(name) == "normal_exit") {
      return offset + 24;
    }
  }
  return std::nullopt;
}

// The loop puts the variable's address in rdi, and soon after reads it: mov (%rdi), %r12d.
uint64_t find_active_index(std::string_view loop) {
  const std::string_view before = loop.substr(0, loop.find("\x44\x8b\x27"));
  if (const size_t wide = before.rfind("\x48\xbf"); wide != kNowhere) {
    return number_at<uint64_t>(as_bytes(loop), wide + 2);
  }
  // An emulator that is not position-independent has its variables at addresses of 32 bits.
  const size_t narrow = before.rfind("\x48\xc7\xc7");
  const size_t operand = narrow != kNowhere ? narrow + 3 : before.rfind('\xbf') + 1;
  return number_at<uint32_t>(as_bytes(loop), operand);
}

}  // namespace

std::optional<SharedCode> SharedCode::find(uint64_t block, const Atoms& atoms,
                                           const Memory& memory) {
  constexpr size_t kLongestLoop = 2 * kKiB;
  const Bytes code = memory.bytes(block, 64 * kKiB);
  // and $-64, %rsp; mov %rsp, (%rdi)
  const size_t start = as_text(code).find("\x48\x83\xe4\xc0\x48\x89\x27");
  if (start == kNowhere) return std::nullopt;
  const std::string_view loop = as_text(code).substr(start, kLongestLoop);
  // It ends by switching to the process's stack, loading rax from a field of the process's, and
  // jumping there.
  const size_t load = loop.find("\x49\x8b\x85", loop.find("\x49\x8b\x65"));
  const size_t jump = loop.find("\xff\xe0", load);
  const uint64_t active_index = find_active_index(loop);
  const std::optional<size_t> normal_exit = find_normal_exit(code, atoms);
  if (jump == kNowhere || active_index == 0 || !normal_exit) return std::nullopt;
  return SharedCode{block,        block + start,
                    jump + 2,     block + *normal_exit,
                    active_index, number_at<uint32_t>(as_bytes(loop), load + 3)};
}

}  // namespace unspool::runtimes::beam
