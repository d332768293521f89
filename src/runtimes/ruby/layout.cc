#include "runtimes/ruby/layout.h"

#include <elf.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "elf/exports.h"
#include "runtimes/file_search.h"
#include "runtimes/thread_local.h"

namespace unspool::runtimes::ruby {
namespace {

// Ruby installs none of the headers that these come from: vm_core.h, iseq.h and internal/class.h.
// They hold for all releases of a version, on both processors. `version` is 27 for 2.7.
abi::ruby_layout layout_of_version(int version) {
  const auto by_version = [&](const std::array<uint8_t, 7>& values) {
    return values.at(version == 27 ? 0 : std::min(version - 29, 6));
  };
  // clang-format off
  return {
      .singleton_flag = static_cast<uint16_t>(version >= 34 ? 1 << 13 : 1 << 12),
      //                             2.7  3.0  3.1  3.2  3.3  3.4  4.0
      .last_operator =   by_version({168, 168, 169, 169, 169, 170, 171}),
      .context_thread =  by_version({ 56,  56,  48,  48,  48,  48,  48}),
      .thread_context =  by_version({ 32,  40,  40,  48,  48,  48,  48}),
      .frame_size =      by_version({ 56,  56,  64,  64,  56,  56,  56}),
      .body_lines =      by_version({120, 120, 120, 112, 112, 112, 112}),
      .line_entry_size = by_version({  8,   8,  12,  12,  12,  12,  12}),
      .has_tagged_line = by_version({  1,   1,   1,   0,   0,   0,   0}),
      .has_old_strings = by_version({  1,   1,   1,   0,   0,   0,   0}),
      .class_path =      by_version({  0,   0,   0,   0, 152, 152, 152}),
      .class_attached =  by_version({  0,   0,   0,   0, 128, 128, 136}),
      .class_variables = by_version({  0,   0,   0,  32,   0,   0,   0}),
  };
  // clang-format on
}

Error unknown(std::string_view what) {
  return {ErrorKind::unsupported, "it is {}, and Unspool knows Ruby 2.7 to 4.0", what};
}

int read_version(const elf::File& file, ElfAddress text) {
  constexpr auto kKnown =
      std::to_array<std::string_view>({"2.7.", "3.0.", "3.1.", "3.2.", "3.3.", "3.4.", "4.0."});
  const Bytes bytes = file.read(text, 6);
  const std::string_view version = as_text(bytes).substr(0, 4);
  if (std::ranges::count(kKnown, version) == 0)
    throw unknown("Ruby " + printable(version.substr(0, 3)));
  return (10 * (version[0] - '0')) + (version[2] - '0');
}

// In the file, the table holds only the number of the last symbol that is built in.
bool looks_like_symbol_table(const elf::File& file, ElfAddress address, uint32_t last_operator) {
  const elf::Segment* segment = file.segment_at(address);
  if (segment == nullptr || (segment->flags & PF_W) == 0 || address.value % 8 != 0) return false;
  const auto words = number_at<std::array<uint64_t, 3>>(file.read(address, 24), 0);
  return words[0] > last_operator && words[0] < 2 * uint64_t{last_operator} && words[1] == 0 &&
         words[2] == 0;
}

// The table is not exported, but the function that looks up a symbol's name is, and soon uses it.
uint64_t find_symbol_table(const elf::File& file, ElfAddress look_up, uint32_t last_operator) {
  constexpr size_t kSearchedSize = 320;
  constexpr size_t kMostFunctions = 24;
  std::vector<ElfAddress> functions{look_up};
  for (size_t next = 0; next < functions.size() && next < kMostFunctions; ++next) {
    for (const ElfAddress data : data_used_by(file, functions[next], kSearchedSize)) {
      if (looks_like_symbol_table(file, data, last_operator)) return data.value;
    }
    for (const ElfAddress callee : calls_from(file, functions[next], kSearchedSize)) {
      if (file.segment_at(callee) != nullptr) functions.push_back(callee);
    }
  }
  return 0;
}

}  // namespace

std::optional<abi::ruby_layout> identify(const elf::File& file) {
  const std::optional<ElfAddress> text = elf::find_export(file, "ruby_version");
  const auto look_up = text ? elf::find_export(file, "rb_id2str") : std::nullopt;
  if (!text || !look_up || !elf::find_export(file, "rb_iseq_eval")) return std::nullopt;
  const int version = read_version(file, *text);
  abi::ruby_layout layout = layout_of_version(version);
  layout.symbols = find_symbol_table(file, *look_up, layout.last_operator);
  layout.code = code_around(file, *look_up);
  if (const auto running = elf::find_export(file, "ruby_current_execution_context_ptr")) {
    layout.running_context = running->value;
  } else if (const auto words = find_thread_words(file)) {
    layout.context = *words;
  } else {
    throw unknown("a build without thread-local variables");
  }
  return layout;
}

}  // namespace unspool::runtimes::ruby
