#include "unwind/frame_section.h"

#include <dwarf.h>
#include <elf.h>

#include <algorithm>

#include "base/large_buffer.h"
#include "base/units.h"
#include "unwind/encoded_pointer.h"

namespace unspool::unwind {
namespace {

// Chromium's .eh_frame is about 30 MiB. Positions must also fit RegisterRule::value.
constexpr uint64_t kMaxSectionSize = kGiB;
// Linkers merge equal common entries in .eh_frame, but .debug_frame may have one for each source
// file.
constexpr size_t kMaxCommonEntries = 1 << 18;
constexpr size_t kLengthSize = 4;

// Without section headers, .eh_frame_hdr says where the section starts.
std::optional<ElfAddress> start_from_header(const elf::File& file) {
  const elf::Segment* segment = file.find_segment(PT_GNU_EH_FRAME);
  if (segment == nullptr) return std::nullopt;
  const Bytes header = file.read(segment->offset, std::min<uint64_t>(segment->file_size, 16));
  ByteReader reader(header);
  const auto version = reader.read<uint8_t>();
  const auto encoding = reader.read<uint8_t>();
  reader.skip(2);
  const ElfAddress start = read_encoded_pointer(reader, encoding, segment->address);
  if (!reader.ok() || version != 1) return std::nullopt;
  return start;
}

// Finds .eh_frame in a file with neither section headers nor .eh_frame_hdr, such as a fully
// stripped static program. GCC and Clang start the section with a recognizable entry: identifier 0,
// version 1, augmentation "zR".
std::optional<ElfAddress> start_from_signature(const elf::File& file) {
  constexpr std::string_view kSignature("\0\0\0\0\0\0\0\1zR\0", 11);
  for (const elf::Segment& segment : file.segments()) {
    if (segment.type != PT_LOAD || (segment.flags & PF_W)) continue;
    const Bytes bytes = file.read(segment.offset, std::min(segment.file_size, kMaxSectionSize));
    const size_t found = as_text(bytes).find(kSignature);
    if (found != std::string_view::npos && found % 4 == 1) return segment.address + (found - 1);
  }
  return std::nullopt;
}

// Cuts off whatever follows the terminator.
void trim_to_terminator(Bytes& bytes) {
  ByteReader reader(bytes);
  while (const auto length = reader.read<uint32_t>()) reader.skip(length);
  bytes.resize(reader.position());
  bytes.shrink_to_fit();
}

}  // namespace

FrameSection::FrameSection(Bytes bytes, ElfAddress address, Format format)
    : bytes_(std::move(bytes)), address_(address), format_(format) {
  size_t position = 0;
  while (const std::optional<Entry> entry = entry_at(position)) {
    if (!entry->common && common_entries_.size() < kMaxCommonEntries) {
      if (auto common = parse_common(entry->body)) common_entries_.emplace(position, *common);
    }
    position = entry->end;
    ++entry_count_;
  }
}

std::unique_ptr<FrameSection> FrameSection::eh_frame_of(const elf::File& file) {
  if (const elf::Section* section = file.find_section(".eh_frame")) {
    if (section->size > kMaxSectionSize) return nullptr;
    return std::make_unique<FrameSection>(file.read(*section), section->address, Format::eh_frame);
  }
  std::optional<ElfAddress> start = start_from_header(file);
  if (!start && file.sections().empty()) start = start_from_signature(file);
  const elf::Segment* segment = start ? file.segment_at(*start) : nullptr;
  if (!start || segment == nullptr) return nullptr;
  const uint64_t rest = segment->file_size - (*start - segment->address);
  Bytes bytes = file.read(*start, std::min(rest, kMaxSectionSize));
  trim_to_terminator(bytes);
  return std::make_unique<FrameSection>(std::move(bytes), *start, Format::eh_frame);
}

std::unique_ptr<FrameSection> FrameSection::debug_frame_of(const elf::File& file) {
  const elf::Section* section = file.find_section(".debug_frame");
  if (section == nullptr) return nullptr;
  Bytes bytes = file.read(*section);
  if (bytes.size() > kMaxSectionSize) return nullptr;
  return std::make_unique<FrameSection>(std::move(bytes), ElfAddress(), Format::debug_frame);
}

std::vector<RuleSource::Function> FrameSection::functions() const {
  std::vector<Function> functions;
  reserve_to_fill(functions, entry_count_);
  size_t position = 0;
  while (const std::optional<Entry> entry = entry_at(position)) {
    if (const auto description = parse_description(*entry)) {
      functions.push_back({description->range, static_cast<uint32_t>(position)});
    }
    position = entry->end;
  }
  return functions;
}

void FrameSection::visit_rows(uint32_t handle, RowVisitor visit) const {
  const std::optional<Entry> entry = entry_at(handle);
  if (const auto description = entry ? parse_description(*entry) : std::nullopt) {
    run_frame_program(description->program, address_, *description->common, description->range,
                      visit);
  }
}

// BOLT leaves a terminator in the middle of the section, so a terminator must not end the scan. It
// is returned as a common entry, which then fails to parse.
std::optional<FrameSection::Entry> FrameSection::entry_at(size_t position) const {
  ByteReader reader(bytes_);
  reader.seek(position);
  uint64_t length = reader.read<uint32_t>();
  const bool is_64_bit = length == UINT32_MAX;
  if (is_64_bit) length = reader.read<uint64_t>();
  if (!reader.ok() || length > reader.remaining()) return std::nullopt;

  const size_t body = reader.position();
  Entry entry{.body = ByteReader(ByteSpan(bytes_).first(body + length)), .end = body + length};
  entry.body.seek(body);
  if (length < kLengthSize) return entry;
  if (format_ == Format::eh_frame) {
    if (const auto distance = entry.body.read<uint32_t>()) entry.common = body - distance;
  } else {
    const uint64_t id = is_64_bit ? entry.body.read<uint64_t>() : entry.body.read<uint32_t>();
    if (id != (is_64_bit ? UINT64_MAX : UINT32_MAX)) entry.common = id;
  }
  return entry;
}

std::optional<CommonEntry> FrameSection::parse_common(ByteReader body) const {
  CommonEntry common;
  const auto version = body.read<uint8_t>();
  const std::string_view augmentation = body.c_string();
  if (version == 4) body.skip(2);  // Address and segment sizes.
  common.code_alignment = body.uleb();
  common.data_alignment = body.sleb();
  const uint64_t return_address = version == 1 ? body.read<uint8_t>() : body.uleb();
  common.has_augmentation_data = augmentation.starts_with('z');
  if (!body.ok() || version == 0 || version > 4 || return_address >= abi::REGISTER_COUNT ||
      (!augmentation.empty() && augmentation != "S" && !common.has_augmentation_data)) {
    return std::nullopt;
  }
  common.initial.return_address_register = static_cast<uint8_t>(return_address);
  common.initial.expressions = bytes_;

  ByteReader data(common.has_augmentation_data ? body.take(body.uleb()) : ByteSpan());
  for (const char letter : augmentation) {
    if (letter == 'R') common.pointer_encoding = data.read<uint8_t>();
    if (letter == 'L') data.skip(1);
    if (letter == 'P') read_encoded_pointer(data, data.read<uint8_t>() & 0x0f, {});
    if (letter == 'S') common.initial.kind = FrameRules::Kind::signal;
  }

  std::optional<FrameRules> initial;
  run_frame_program(body, address_, common, {ElfAddress(0), ElfAddress(1)},
                    [&](AddressRange, const FrameRules& rules) {
                      initial = rules;
                      return false;
                    });
  if (!initial || !data.ok()) return std::nullopt;
  common.initial = *initial;
  return common;
}

std::optional<FrameSection::Description> FrameSection::parse_description(const Entry& entry) const {
  const auto found = entry.common ? common_entries_.find(*entry.common) : common_entries_.end();
  if (found == common_entries_.end()) return std::nullopt;
  const CommonEntry& common = found->second;
  ByteReader body = entry.body;
  const ElfAddress begin = read_encoded_pointer(body, common.pointer_encoding, address_);
  const uint64_t size = read_encoded_pointer(body, common.pointer_encoding & 0x0f, {}).value;
  if (common.has_augmentation_data) body.skip(body.uleb());
  if (!body.ok() || begin + size <= begin) return std::nullopt;
  return Description{{begin, begin + size}, &common, body};
}

}  // namespace unspool::unwind
