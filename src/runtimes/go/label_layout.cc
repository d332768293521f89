#include "runtimes/go/label_layout.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/units.h"
#include "elf/go_table.h"
#include "runtimes/thread_local.h"

namespace unspool::runtimes::go {
namespace {

// The offsets are those of amd64 and arm64 alike. Each row holds until the next.
struct Release {
  int first_minor;
  uint16_t m_goroutine;
  uint16_t g_labels;
};

constexpr auto kReleases = std::to_array<Release>({{0, 192, 0},
                                                   {16, 192, 344},
                                                   {17, 192, 360},
                                                   {21, 192, 344},
                                                   {23, 192, 352},
                                                   {25, 184, 344},
                                                   {26, 184, 352},
                                                   {28, 184, 0}});
constexpr int kFirstWithSlices = 24;

// Returns the start of what `go version FILE` reads. Without section headers, it is near the start
// of the data.
Bytes read_build_info(const elf::File& file) {
  constexpr std::string_view kMagic = "\xff Go buildinf:";
  constexpr uint64_t kMostSearched = 64 * kKiB;
  constexpr uint64_t kWanted = 128;
  if (const elf::Section* section = file.find_section(".go.buildinfo")) {
    return file.read(section->offset, std::min(section->size, kWanted));
  }
  for (const elf::Segment& segment : file.segments()) {
    if (segment.type != PT_LOAD || (segment.flags & PF_W) == 0) continue;
    Bytes data = file.read(segment.offset, std::min(segment.file_size, kMostSearched));
    const size_t at = as_text(data).find(kMagic);
    if (at != std::string_view::npos)
      return {data.begin() + static_cast<ptrdiff_t>(at), data.end()};
  }
  return {};
}

// Returns the 21 of "go1.21.3" or of "devel go1.21-abcdef", or zero.
int minor_version(const elf::File& file) {
  enum : uint8_t { kFlags = 15, kVersionPointer = 16, kInlineVersion = 32, kIsInline = 2 };
  constexpr uint64_t kLongest = 64;
  Bytes info = read_build_info(file);
  if ((number_at<uint8_t>(info, kFlags) & kIsInline) == 0) {
    // Before Go 1.18 there is only a pointer to a string.
    const Bytes text = file.read(ElfAddress(number_at<uint64_t>(info, kVersionPointer)), 16);
    info = file.read(ElfAddress(number_at<uint64_t>(text, 0)),
                     std::min(number_at<uint64_t>(text, 8), kLongest));
  }
  constexpr std::string_view kPrefix = "go1.";
  const std::string_view text = as_text(info).substr(0, kInlineVersion + kLongest);
  const size_t at = text.find(kPrefix);
  int minor = 0;
  if (at != text.npos) std::from_chars(&text[at] + kPrefix.size(), text.end(), minor);
  return std::max(minor, 0);
}

// Reads the offset from the first instruction of runtime.stackcheck, which loads g. In a library
// that instruction reads the offset from memory, and then this returns zero.
int32_t decode_offset_of_g(const elf::File& file) {
  const std::optional<elf::GoTable> table = elf::GoTable::read(file);
  for (size_t index = 0; table && index < table->size(); ++index) {
    const elf::GoFunction function = table->function(index);
    if (function.name != "runtime.stackcheck") continue;
    const Bytes code = file.read(function.entry, 16);
    // These are `mov %fs:OFFSET, %rax` and `mov $OFFSET, %rcx`.
    for (const std::string_view start : {"\x64\x48\x8b\x04\x25", "\x48\xc7\xc1"}) {
      if (as_text(code).starts_with(start)) return number_at<int32_t>(code, start.size());
    }
  }
  return 0;
}

// Go's own variable comes first in a thread's storage, unless the program's C code has some too.
int32_t offset_of_g(const elf::File& file) {
  const elf::Segment* storage = file.find_segment(PT_TLS);
  if (storage == nullptr) return UNSPOOL_X86 ? -8 : 0;
  if (storage->memory_size == sizeof(uint64_t) && is_executable(file)) return UNSPOOL_X86 ? -8 : 16;
  return UNSPOOL_X86 ? decode_offset_of_g(file) : 0;
}

}  // namespace

abi::go_layout find_label_layout(const elf::File& file) {
  const int minor = minor_version(file);
  const Release& release =
      std::ranges::upper_bound(kReleases, minor, {}, &Release::first_minor)[-1];
  const elf::Section* constants = file.find_section(".rodata");
  return {.constants = constants != nullptr ? constants->address.value : 0,
          .constants_size = constants != nullptr ? constants->size : 0,
          .current_g = offset_of_g(file),
          .m_goroutine = release.m_goroutine,
          .g_labels = release.g_labels,
          .labels_are_map = minor < kFirstWithSlices};
}

}  // namespace unspool::runtimes::go
