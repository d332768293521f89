#include "unwind/instructions.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace unspool::unwind {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kEndbr64 = "\xf3\x0f\x1e\xfa"sv;

// Returns the length of an x86 instruction whose opcode is one byte, given the two bytes after the
// opcode.
size_t x86_length(uint8_t modrm, uint8_t sib) {
  const int mode = modrm >> 6;
  const int operand = modrm & 7;
  if (mode == 3) return 2;
  const bool has_sib = operand == 4;
  const bool absolute = mode == 0 && (operand == 5 || (has_sib && (sib & 7) == 5));
  return 2 + (has_sib ? 1 : 0) + (mode == 1 ? 1 : 0) + (mode == 2 || absolute ? 4 : 0);
}

std::optional<Call> trailing_x86_call(ByteSpan code) {
  const size_t size = code.size();
  if (size >= 5 && code[size - 5] == 0xe8) return Call{number_at<int32_t>(code, size - 4)};
  for (size_t length = 2; length <= 7 && length <= size; ++length) {
    const ByteSpan call = code.last(length);
    const bool is_indirect_call = call[0] == 0xff && ((call[1] >> 3) & 7) == 2;
    if (is_indirect_call && x86_length(call[1], number_at<uint8_t>(call, 2)) == length) {
      return Call{};
    }
  }
  return std::nullopt;
}

std::optional<Call> trailing_arm64_call(ByteSpan code) {
  const auto word = number_at<uint32_t>(code, code.size() - 4);
  if (word >> 26 == 0x25) return Call{(static_cast<int32_t>(word << 6) >> 4) - 4};  // bl
  if ((word & 0xfefff000) == 0xd63f0000) return Call{};  // blr, and its authenticated forms
  return std::nullopt;
}

}  // namespace

size_t stub_size(Architecture architecture, ByteSpan code) {
  if (architecture == Architecture::arm64) {
    const size_t start = number_at<uint32_t>(code, 0) == 0xd503245f ? 4 : 0;  // bti c
    const bool loads_x16 = (number_at<uint32_t>(code, start) & 0x9f00001f) == 0x90000010;
    return loads_x16 ? start + 16 : 0;
  }
  std::string_view rest = as_text(code);
  if (rest.starts_with(kEndbr64)) rest.remove_prefix(kEndbr64.size());
  if (rest.size() > 6 && rest.starts_with("\x41\xbb")) rest.remove_prefix(6);  // mold: mov $n,%r11d
  if (rest.starts_with("\xf2")) rest.remove_prefix(1);                         // bnd
  return rest.starts_with("\xff\x25") ? code.size() - rest.size() + 6 : 0;
}

bool is_sigreturn(Architecture architecture, ByteSpan code) {
  const std::string_view text = as_text(code);
  if (architecture == Architecture::arm64) {
    return text.starts_with("\x68\x11\x80\xd2\x01\x00\x00\xd4"sv);  // mov x8, #139; svc #0
  }
  return text.starts_with("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"sv) ||  // mov $15,%rax; syscall
         text.starts_with("\xb8\x0f\x00\x00\x00\x0f\x05"sv);
}

// The root is the call of _exit(0) at the end of make_fcontext. In a build with shadow stacks, it
// is a jump to that call.
std::optional<size_t> find_boost_fiber_root(Architecture architecture, ByteSpan code) {
  const auto find = [&](std::string_view before, std::string_view root) -> std::optional<size_t> {
    const size_t at = as_text(code).find(std::string(before) + std::string(root));
    return at != std::string_view::npos ? std::optional(at + before.size()) : std::nullopt;
  };
  if (architecture == Architecture::arm64) {
    // ret; mov x0, #0; bl
    const auto at = find("\xc0\x03\x5f\xd6", "\x00\x00\x80\xd2"sv);
    return at && *at + 8 <= code.size() && code[*at + 7] >> 2 == 0x25 ? at : std::nullopt;
  }
  // push %rbp; jmp *%rbx; perhaps endbr64; xor %rdi, %rdi; call
  for (const std::string_view root : {"\x48\x31\xff\xe8", "\xf3\x0f\x1e\xfa\x48\x31\xff\xe8"}) {
    if (const auto at = find("\x55\xff\xe3", root)) return at;
  }
  // call .+7; jmp *%rbp; jmp *%rbx
  return find("\xe8\x02\x00\x00\x00"sv, "\xff\xe5\xff\xe3");
}

bool is_outside_frame(Architecture architecture, ByteSpan code) {
  if (architecture == Architecture::arm64) {
    const auto word = number_at<uint32_t>(code, 0);
    return word == 0xd65f03c0 ||                        // ret
           word == 0xd503233f || word == 0xd50323bf ||  // paciasp, autiasp
           word == 0xd503245f ||                        // bti c
           (word & 0xffc07fff) == 0xa9807bfd;           // stp x29, x30, [sp, #-n]!
  }
  const std::string_view text = as_text(code);
  return text.starts_with("\xc3") || text.starts_with("\xf3\xc3") || text.starts_with(kEndbr64) ||
         text.starts_with("\x55\x48\x89\xe5");  // push %rbp; mov %rsp,%rbp
}

bool ends_in_system_call(Architecture architecture, ByteSpan code) {
  return as_text(code).ends_with(architecture == Architecture::arm64 ? "\x01\x00\x00\xd4"sv
                                                                     : "\x0f\x05"sv);
}

Locals locals_after(ByteSpan code) {
  // kReserves holds sub $n, and $-n, add $-128 and sub %rax, each with %rsp as its destination.
  // kReleases holds add $n,%rsp, leave and ret.
  constexpr std::array kReserves = {"\x48\x83\xec"sv, "\x48\x81\xec"sv,     "\x48\x83\xe4"sv,
                                    "\x48\x81\xe4"sv, "\x48\x83\xc4\x80"sv, "\x48\x29\xc4"sv};
  constexpr std::array kReleases = {"\x48\x83\xc4"sv, "\x48\x81\xc4"sv, "\xc9"sv, "\xc3"sv};
  Locals locals = Locals::none;
  for (std::string_view rest = as_text(code); !rest.empty(); rest.remove_prefix(1)) {
    const auto is_next = [rest](std::string_view pattern) { return rest.starts_with(pattern); };
    if (std::ranges::any_of(kReserves, is_next) && !is_next("\x48\x83\xec\x08")) {
      locals = Locals::held;
    } else if (locals == Locals::held && std::ranges::any_of(kReleases, is_next)) {
      locals = Locals::maybe_released;
    }
  }
  return locals;
}

size_t entry_code_size(Architecture architecture, ByteSpan code) {
  if (architecture == Architecture::arm64) {
    for (size_t offset = 0; offset + 4 <= code.size(); offset += 4) {
      const auto word = number_at<uint32_t>(code, offset);
      const bool jumps = (word & 0xfffffc1f) == 0xd61f0000 || word >> 26 == 0x05;  // br, b
      if (jumps) return offset + 4;
    }
    return code.size();
  }
  // Code that starts a program makes its calls within a few instructions. It ends in jmp *%r12, in
  // jmp *%rax, or in a hlt after a call.
  size_t size = code.size();
  for (const std::string_view last : {"\x41\xff\xe4"sv, "\xff\xe0"sv, "\x00\xf4"sv, "\xff\xf4"sv}) {
    const size_t found = as_text(code).find(last);
    if (found != std::string_view::npos) size = std::min(size, found + last.size());
  }
  if (size < code.size()) return size;
  for (size_t end = 5; end <= code.size(); ++end) {
    if (code[end - 5] == 0xe8) return end;  // The entry code's only call never returns.
  }
  return 0;
}

std::optional<Call> trailing_call(Architecture architecture, ByteSpan code) {
  return architecture == Architecture::arm64 ? trailing_arm64_call(code) : trailing_x86_call(code);
}

}  // namespace unspool::unwind
