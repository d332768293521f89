#include "symbols/dwarf/split_units.h"

#include <dwarf.h>

#include "base/text.h"

namespace unspool::symbols::dwarf {
namespace {

std::optional<SplitUnit> load(const std::shared_ptr<DebugFile>& file, const Contributions& parts,
                              const Unit& skeleton) {
  const std::optional<UnitHeader> header = file->header_at(parts.info);
  if (!header || header->type == DW_UT_split_type) return std::nullopt;
  SplitUnit split{file, Unit(*file, *header, parts, skeleton)};
  if (split.unit.dwo_id() != skeleton.dwo_id()) return std::nullopt;
  return split;
}

}  // namespace

SplitUnits::SplitUnits(elf::FilePtr object, elf::DebugFiles& debug_files, Log& log)
    : object_(std::move(object)), debug_files_(&debug_files), log_(&log) {}

std::optional<SplitUnit> SplitUnits::find(const Unit& skeleton) {
  std::optional<SplitUnit> found = find_in_package(skeleton);
  if (!found) found = find_in_own_file(skeleton);
  if (!found) {
    log_->warn(
        "inlined calls are missing for {}: its .dwo files are gone or from another build; put "
        "them, or its .dwp file, beside it or in a --debug-dir",
        printable(object_->path()));
  }
  return found;
}

// A hash table of IDs, a table of row numbers beside it, then rows of offsets under a heading.
SplitUnits::Index SplitUnits::read_index(const elf::File& package) {
  const elf::Section* section = package.find_section(".debug_cu_index");
  if (section == nullptr) return {};
  const Bytes bytes = package.read(*section);
  ByteReader reader(bytes);
  const auto version = reader.read<uint32_t>();
  const uint64_t column_count = reader.read<uint32_t>();
  const uint64_t row_count = reader.read<uint32_t>();
  const uint64_t slot_count = reader.read<uint32_t>();
  constexpr uint64_t kMaxColumns = 16;
  if (column_count > kMaxColumns) return {};
  ByteReader ids(reader.take(slot_count * 8));
  ByteReader row_numbers(reader.take(slot_count * 4));
  const ByteSpan heading = reader.take(column_count * 4);
  const ByteSpan rows = reader.take(row_count * column_count * 4);

  Index index;
  while (reader.ok() && !ids.at_end()) {
    const auto id = ids.read<uint64_t>();
    const uint64_t row_number = row_numbers.read<uint32_t>();
    if (row_number == 0 || row_number > row_count) continue;
    ByteReader row(rows.subspan((row_number - 1) * column_count * 4));
    Contributions& parts = index[id];
    for (ByteReader columns(heading); !columns.at_end();) {
      const auto column = columns.read<uint32_t>();
      const auto offset = row.read<uint32_t>();
      if (column == DW_SECT_INFO) parts.info = offset;
      if (column == DW_SECT_ABBREV) parts.abbrev = offset;
      if (column == DW_SECT_STR_OFFSETS) parts.str_offsets = offset;
      if (column == DW_SECT_RNGLISTS && version >= 5) parts.rnglists = offset;
    }
  }
  return index;
}

std::optional<SplitUnit> SplitUnits::find_in_package(const Unit& skeleton) {
  if (!std::exchange(has_sought_package_, true)) {
    const elf::FilePtr file = debug_files_->find_split_file(
        *object_, object_->path() + ".dwp", [&](const elf::FilePtr& candidate) {
          index_ = read_index(*candidate);
          return index_.contains(skeleton.dwo_id());
        });
    if (file) {
      package_ = std::make_shared<DebugFile>(file, DebugFile::Kind::split);
      package_path_ = file->path();
    }
  }
  const auto found = index_.find(skeleton.dwo_id());
  if (!package_ || found == index_.end()) return std::nullopt;
  return load(package_, found->second, skeleton);
}

std::optional<SplitUnit> SplitUnits::find_in_own_file(const Unit& skeleton) {
  std::string path = skeleton.text(skeleton.root()[Field::dwo_name]);
  const std::string folder = skeleton.text(skeleton.root()[Field::comp_dir]);
  if (!path.starts_with('/') && !folder.empty()) path = folder + "/" + path;

  std::optional<SplitUnit> found;
  debug_files_->find_split_file(*object_, path, [&](const elf::FilePtr& candidate) {
    const auto file = std::make_shared<DebugFile>(candidate, DebugFile::Kind::split);
    // Type units may come first.
    for (const uint64_t offset : file->unit_offsets()) {
      if (!found) found = load(file, {.info = offset}, skeleton);
    }
    return found.has_value();
  });
  return found;
}

}  // namespace unspool::symbols::dwarf
