#include "runtimes/php/layout.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "elf/exports.h"
#include "runtimes/file_search.h"
#include "runtimes/thread_local.h"

namespace unspool::runtimes::php {
namespace {

constexpr auto kVersions =
    std::to_array<std::string_view>({"7.4.", "8.0.", "8.1.", "8.2.", "8.3.", "8.4.", "8.5."});

// These are from zend_globals.h, zend_compile.h and zend_generators.h, which PHP keeps the same in
// all releases of a version. `version` is an index in kVersions.
abi::php_layout layout_of_version(size_t version) {
  const auto by_version = [&](const std::array<uint8_t, kVersions.size()>& values) {
    return values.at(version);
  };
  // clang-format off
  return {
      .globals_frame = static_cast<uint16_t>(kVersions.at(version) >= "8.5" ? 512 : 488),
      //                                   7.4  8.0  8.1  8.2  8.3  8.4  8.5
      .function_op_count =     by_version({ 60,  68,  68,  80,  76,  96,  96}),
      .function_ops =          by_version({ 64,  72,  72,  88,  80, 104, 104}),
      .function_file =         by_version({136, 144, 144, 152, 144, 168, 168}),
      .generator_frame =       by_version({ 64,  56,  56,  56,  56,  56,  56}),
      .generator_inner =       by_version({160, 152, 152, 152, 152, 152, 152}),
      .generator_placeholder = by_version({200, 192, 184, 184, 184, 184, 184}),
  };
  // clang-format on
}

Error unknown(std::string_view what) {
  return {ErrorKind::unsupported, "it is {}, and Unspool knows PHP 7.4 to 8.5", what};
}

// No symbol has the version, but the header that PHP sends does.
size_t read_version(const elf::File& file) {
  constexpr std::string_view kHeader = "X-Powered-By: PHP/";
  constexpr size_t kLength = 4;
  const Bytes header = search_constants(file, kHeader, kHeader.size() + kLength,
                                        [](std::string_view) { return true; });
  if (header.empty()) throw unknown("a PHP that does not say its version");
  const std::string_view version = as_text(header).substr(kHeader.size());
  const auto* const known = std::ranges::find(kVersions, version);
  if (known == kVersions.end()) throw unknown("PHP " + printable(version.substr(0, 3)));
  return static_cast<size_t>(known - kVersions.begin());
}

// Follows the x86-64 prologue of the interpreter's loop, which saves some registers and then makes
// room for its variables. Compilers may put a few other instructions among those.
void describe_loop(const elf::File& file, ElfAddress loop, abi::php_layout& layout) {
  constexpr size_t kLongestPrologue = 48;
  constexpr uint8_t kPush = 0x50;
  constexpr uint8_t kHighRegister = 0x41;
  constexpr uint32_t kSubtractByte = 0xec8348;
  constexpr uint32_t kSubtractWord = 0xec8148;
  constexpr uint32_t kLandingPad = 0xfa1e0ff3;
  constexpr uint32_t kMoveBetweenRegisters = 0xc08948;
  const Bytes code = file.read(loop, kLongestPrologue);
  size_t pushed = 0;
  for (size_t at = 0; at + 8 <= code.size();) {
    const auto next = number_at<uint32_t>(code, at);
    const bool is_byte = (next & 0xffffff) == kSubtractByte;
    if (is_byte || (next & 0xffffff) == kSubtractWord) {
      layout.loop = static_cast<uint32_t>(loop.value + at + (is_byte ? 4 : 7));
      layout.loop_frame_size = static_cast<uint16_t>(
          pushed + (is_byte ? code[at + 3] : number_at<uint16_t>(code, at + 3)));
      return;
    }
    if ((code[at] & 0xf8) == kPush) pushed += 8;
    if ((code[at] & 0xf8) == kPush || code[at] == kHighRegister) {
      ++at;
    } else if (next == kLandingPad) {
      at += 4;
    } else if ((next & 0xc0fff8) == kMoveBetweenRegisters) {
      at += 3;
    } else {
      return;
    }
  }
}

}  // namespace

std::optional<abi::php_layout> identify(const elf::File& file) {
  const std::optional<ElfAddress> loop = elf::find_export(file, "execute_ex");
  if (!loop) return std::nullopt;
  const std::optional<ElfAddress> offset = elf::find_export(file, "executor_globals_offset");
  const std::optional<ElfAddress> globals =
      offset ? offset : elf::find_export(file, "executor_globals");
  if (!globals && !elf::find_export(file, "executor_globals_id")) return std::nullopt;
  abi::php_layout layout = layout_of_version(read_version(file));
  if (offset) layout.storage = find_thread_words(file).value_or(abi::thread_variable{});
  if (!globals || (offset && layout.storage.words == 0))
    throw unknown("an unusual thread-safe build");
  layout.globals = globals->value;
  layout.code = code_around(file, *loop);
  if (UNSPOOL_X86) describe_loop(file, *loop, layout);
  return layout;
}

}  // namespace unspool::runtimes::php
