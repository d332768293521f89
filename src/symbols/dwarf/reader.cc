#include "symbols/dwarf/reader.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/dwarf/function_names.h"

namespace unspool::symbols::dwarf {

Reader::Reader(const elf::FilePtr& object, const elf::FilePtr& holder, elf::DebugFiles& debug_files,
               Log& log)
    : file_(holder, DebugFile::Kind::whole), cache_(SplitUnits(object, debug_files, log)) {
  if (const elf::FilePtr supplement = debug_files.find_supplement(*holder)) {
    file_.supplement = std::make_shared<DebugFile>(supplement, DebugFile::Kind::whole);
    supplement_path_ = supplement->path();
  } else if (holder->find_section(".gnu_debugaltlink") != nullptr) {
    log.warn("some inlined calls are missing for {}: its dwz file was not found; try --debug-dir",
             printable(object->path()));
  }
  if (file_.info.size() == 0) {
    log.warn("no lines or inlined calls for {}: the debug info in {} is damaged or too large",
             printable(object->path()), printable(holder->path()));
  }
  read_address_table(holder);
}

void Reader::look_up(ElfAddress address, std::vector<SourceFrame>& frames) {
  cache_.trim();
  const std::optional<uint64_t> offset = unit_at(address.value);
  OpenUnit* unit = offset ? cache_.open(file_, *offset) : nullptr;
  if (unit == nullptr) return;

  LineTable& lines = unit->lines();
  SourceFrame frame;
  const LineTable::Row* row = lines.find(address.value);
  if (row != nullptr) {
    frame = {.file = lines.path(row->file),
             .line = row->line,
             .column = row->column,
             .discriminator = row->discriminator};
  }
  const std::optional<uint64_t> function = unit->outline().function_at(address.value);
  if (!function) {
    if (row != nullptr) frames.push_back(frame);
    return;
  }

  const auto name_frame = [&](Reference reference) {
    const FunctionName& name = name_function(cache_, *unit, reference);
    frame.name = name.text;
    frame.is_readable = !name.is_linkage_name;
    frame.start_line = name.start_line;
    frame.home_file = name.file;
  };
  const Unit& entries = unit->entries();
  const std::vector<const InlineTree::Call*> calls =
      unit->inlines_of(*function).calls_at(address.value);
  for (size_t i = calls.size(); i-- > 0;) {
    const InlineTree::Call& call = *calls[i];
    if (const std::optional<Reference> callee = entries.reference(call.callee)) name_frame(*callee);
    if (!frame.name.empty()) frames.push_back(frame);
    frame = {.file = lines.path(call.file),
             .line = call.line,
             .column = call.column,
             .discriminator = call.discriminator};
  }
  name_frame({&entries.file(), entries.header().offset + *function});
  frames.push_back(frame);
}

std::string Reader::callee_returning_to(ElfAddress address) {
  cache_.trim();
  const uint64_t call = address.value - 1;
  const std::optional<uint64_t> offset = unit_at(call);
  OpenUnit* unit = offset ? cache_.open(file_, *offset) : nullptr;
  const auto function = unit != nullptr ? unit->outline().function_at(call) : std::nullopt;
  const auto callee =
      function ? find_callee(unit->entries(), *function, address.value) : std::nullopt;
  return callee ? name_function(cache_, *unit, *callee).text : "";
}

std::vector<SourceChecksum> Reader::checksums_at(ElfAddress address) {
  cache_.trim();
  const std::optional<uint64_t> offset = unit_at(address.value);
  OpenUnit* unit = offset ? cache_.open(file_, *offset) : nullptr;
  return unit != nullptr ? unit->lines().checksums() : std::vector<SourceChecksum>();
}

std::string Reader::find_package_path() {
  if (file_.addr.size() == 0) return {};  // Split units keep their addresses there.
  for (const uint64_t offset : file_.unit_offsets()) {
    const std::optional<UnitHeader> header = file_.header_at(offset);
    if (header && Unit(file_, *header, Unit::Extent::root_only).root()[Field::dwo_name]) {
      cache_.open(file_, offset);
      break;
    }
  }
  return cache_.split_units().package_path();
}

void Reader::read_address_table(const elf::FilePtr& holder) {
  const elf::Section* section = holder->find_section(".debug_aranges");
  const Bytes bytes = section != nullptr ? holder->read(*section) : Bytes();
  for (ByteReader sets(bytes); !sets.at_end();) {
    const size_t start = sets.position();
    Format format;
    const uint64_t length = read_length(sets, format);
    const size_t length_size = sets.position() - start;
    ByteReader set(sets.take(length));
    set.skip(2);  // Version.
    const uint64_t unit = read_number(set, format.offset_size);
    const auto width = set.read<uint8_t>();
    set.skip(1);  // Segment selector size.
    if (width != 4 && width != 8) break;
    set.skip(-(length_size + set.position()) % (size_t{2} * width));
    while (!set.at_end()) {
      const uint64_t address = read_number(set, width);
      const Range range{address, address + read_number(set, width)};
      if (!file_.is_live(range)) continue;
      units_.add(range, unit);
      listed_units_.insert(unit);
    }
  }
  units_.sort();
}

// Clang writes no .debug_aranges, so a program may have it for none or only some of its units.
void Reader::read_unlisted_units() {
  std::vector<Range> ranges;
  uint64_t budget = 16 << 20;
  for (const uint64_t offset : file_.unit_offsets()) {
    if (listed_units_.contains(offset)) continue;
    const std::optional<UnitHeader> header = file_.header_at(offset);
    if (!header || (header->type != DW_UT_compile && header->type != DW_UT_skeleton)) continue;
    const Unit unit(file_, *header, Unit::Extent::root_only);
    unit.read_ranges(unit.root(), ranges, budget);
    for (const Range& range : ranges) units_.add(range, offset);
  }
  units_.sort();
  listed_units_ = {};
}

std::optional<uint64_t> Reader::unit_at(uint64_t address) {
  const std::optional<uint64_t> unit = units_.find(address);
  if (unit || std::exchange(has_read_unlisted_units_, true)) return unit;
  read_unlisted_units();
  return units_.find(address);
}

}  // namespace unspool::symbols::dwarf
