#include "runtimes/beam/shared_code.h"

#include "base/units.h"

namespace unspool::runtimes::beam {
namespace {

using namespace std::string_view_literals;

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

// The loop loads the variable's address into rdi, and then the number of tables into esi.
uint64_t find_active_index(std::string_view loop) {
  const size_t end = loop.find("\xbe\x03\0\0\0"sv);
  if (end == kNowhere || end < 10) return 0;
  const bool is_wide = loop.substr(end - 10, 2) == "\x48\xbf";
  return is_wide ? number_at<uint64_t>(as_bytes(loop), end - 8)
                 : number_at<uint32_t>(as_bytes(loop), end - 4);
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
  // It ends by switching to the process's stack, and jumping through rax.
  const size_t size = loop.find("\xff\xe0", loop.find("\x49\x8b\x65"));
  const uint64_t active_index = find_active_index(loop);
  const std::optional<size_t> normal_exit = find_normal_exit(code, atoms);
  if (size == kNowhere || active_index == 0 || !normal_exit) return std::nullopt;
  return SharedCode{block + start, size + 2, block + *normal_exit, active_index};
}

}  // namespace unspool::runtimes::beam
