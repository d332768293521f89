#include "symbols/dwarf/line_table.h"

#include <dwarf.h>

#include <algorithm>
#include <functional>

#include "base/units.h"
#include "elf/notes.h"

namespace unspool::symbols::dwarf {
namespace {

constexpr uint64_t kMaxPaths = 1 << 20;
constexpr size_t kMaxPathSize = 4 * kKiB;
constexpr size_t kMaxRows = 64 << 20;

std::string join(std::string folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  if (!folder.ends_with('/') && !name.empty()) folder += '/';
  return folder += name;
}

// Since DWARF 5, a list of paths begins by describing its columns.
template <class Path>
std::vector<Path> read_paths(ByteReader& reader, Format format) {
  std::vector<std::pair<uint64_t, uint16_t>> columns(reader.read<uint8_t>());
  for (auto& [content, form] : columns) {
    content = reader.uleb();
    form = static_cast<uint16_t>(reader.uleb());
  }
  const uint64_t count = reader.uleb();
  if (count > std::min<uint64_t>(kMaxPaths, reader.remaining())) reader.fail();
  std::vector<Path> paths(reader.ok() ? count : 0);
  for (Path& path : paths) {
    for (const auto& [content, form] : columns) {
      if (content == DW_LNCT_MD5 && form == DW_FORM_data16) path.checksum_at = reader.position();
      const Value value = read_value(reader, form, format);
      if (content == DW_LNCT_path) path.name = value;
      if (content == DW_LNCT_directory_index) path.folder = value.number;
    }
  }
  return paths;
}

}  // namespace

struct LineTable::Header {
  uint64_t program = 0;
  uint8_t instruction_size = 1;
  int8_t line_base = 0;
  uint8_t line_range = 0;
  uint8_t first_special = 0;
  ByteSpan operand_counts;
};

LineTable::LineTable(const Unit& unit) : unit_(&unit) {
  const Value offset = unit.root()[Field::stmt_list];
  if (!offset) return;
  Format format;
  ByteReader start(unit.file().line.peek(offset.number, 12));
  const uint64_t length = read_length(start, format);
  const Bytes bytes = unit.file().line.copy(offset.number, start.position() + length);

  ByteReader reader(bytes);
  const Header header = read_header(reader);
  reader.seek(header.program);
  if (!reader.ok() || header.line_range == 0) return;
  header_bytes_.assign(bytes.data(), bytes.data() + header.program);
  run(reader, header);
  sequences_.sort();
}

LineTable::Header LineTable::read_header(ByteReader& reader) {
  Format format;
  read_length(reader, format);
  format.version = reader.read<uint16_t>();
  if (format.version < 2 || format.version > 5) reader.fail();
  counts_from_zero_ = format.version >= 5;
  if (format.version >= 5) {
    format.address_size = reader.read<uint8_t>();
    reader.skip(1);  // Segment selector size.
  }
  Header header;
  header.program = read_number(reader, format.offset_size);
  header.program += reader.position();
  header.instruction_size = reader.read<uint8_t>();
  reader.skip(format.version >= 4 ? 2 : 1);  // Operations per instruction, default is_stmt.
  header.line_base = reader.read<int8_t>();
  header.line_range = reader.read<uint8_t>();
  header.first_special = reader.read<uint8_t>();
  header.operand_counts = reader.take(uint64_t{header.first_special} - 1);
  if (format.version >= 5) {
    folders_ = read_paths<Path>(reader, format);
    files_ = read_paths<Path>(reader, format);
  } else {
    read_old_paths(reader);
  }
  return header;
}

void LineTable::read_old_paths(ByteReader& reader) {
  const auto read_name = [&](std::vector<Path>& paths) {
    const Value name{DW_FORM_string, reader.position()};
    if (reader.c_string().empty() || paths.size() == kMaxPaths) return false;
    paths.push_back({name});
    return true;
  };
  folders_.emplace_back();
  files_.emplace_back();
  while (read_name(folders_)) {
  }
  while (read_name(files_)) {
    files_.back().folder = reader.uleb();
    reader.uleb();  // Time.
    reader.uleb();  // Size.
  }
}

void LineTable::run(ByteReader reader, const Header& header) {
  Row row;
  const auto advance = [&](uint64_t count) { row.address += count * header.instruction_size; };
  while (!reader.at_end() && rows_.size() < kMaxRows) {
    const auto opcode = reader.read<uint8_t>();
    if (opcode >= header.first_special) {
      const int special = opcode - header.first_special;
      advance(special / header.line_range);
      row.line += header.line_base + (special % header.line_range);
      add_row(row);
      continue;
    }
    switch (opcode) {
      case 0: {
        ByteReader operands(reader.take(reader.uleb()));
        const auto extended = operands.read<uint8_t>();
        if (extended == DW_LNE_set_address) {
          row.address = read_number(operands, static_cast<uint8_t>(operands.remaining()));
        } else if (extended == DW_LNE_set_discriminator) {
          row.discriminator = static_cast<uint32_t>(operands.uleb());
        } else if (extended == DW_LNE_end_sequence) {
          end_sequence(std::exchange(row, {}).address);
        }
        break;
      }
      case DW_LNS_copy: add_row(row); break;
      case DW_LNS_advance_pc: advance(reader.uleb()); break;
      case DW_LNS_advance_line: row.line += static_cast<uint32_t>(reader.sleb()); break;
      case DW_LNS_set_file: row.file = static_cast<uint32_t>(reader.uleb()); break;
      case DW_LNS_set_column: row.column = static_cast<uint32_t>(reader.uleb()); break;
      case DW_LNS_const_add_pc: advance((255 - header.first_special) / header.line_range); break;
      case DW_LNS_fixed_advance_pc: row.address += reader.read<uint16_t>(); break;
      default:
        for (int i = 0; i < header.operand_counts[opcode - 1]; ++i) reader.uleb();
    }
  }
}

void LineTable::add_row(Row& row) {
  // Of several rows for one address, the last describes the instruction.
  if (rows_.size() > sequence_starts_.back() && rows_.back().address >= row.address) {
    if (rows_.back().address == row.address) rows_.back() = row;
  } else {
    rows_.push_back(row);
  }
  row.discriminator = 0;  // Unlike the other columns, it does not carry over to the next row.
}

void LineTable::end_sequence(uint64_t end) {
  const size_t first = sequence_starts_.back();
  if (first == rows_.size() || !unit_->file().is_live({rows_[first].address, end})) {
    rows_.resize(first);
    return;
  }
  sequences_.add({rows_[first].address, end}, sequence_starts_.size() - 1);
  sequence_starts_.push_back(rows_.size());
}

const LineTable::Row* LineTable::find(uint64_t address) const {
  const std::optional<uint64_t> sequence = sequences_.find(address);
  if (!sequence) return nullptr;
  const Row* first = rows_.data() + sequence_starts_[*sequence];
  const Row* last = rows_.data() + sequence_starts_[*sequence + 1];
  return std::ranges::upper_bound(first, last, address, {}, &Row::address) - 1;
}

std::string_view LineTable::path(uint64_t file) {
  if (file >= files_.size() || !files_[file].name) return {};
  Path& path = files_[file];
  if (path.whole) return *path.whole;
  std::string folder = path.folder < folders_.size() ? text(folders_[path.folder].name) : "";
  // Since DWARF 5, folder 0 is the compiler's own.
  if (!counts_from_zero_ || path.folder != 0) {
    folder = join(unit_->text(unit_->root()[Field::comp_dir]), folder);
  }
  const std::string& whole = path.whole.emplace(join(std::move(folder), text(path.name)));
  path_bytes_ += whole.size();
  return whole;
}

std::vector<SourceChecksum> LineTable::checksums() {
  constexpr size_t kMd5Size = 16;
  std::vector<SourceChecksum> found;
  for (uint64_t file = 0; file < files_.size(); ++file) {
    if (files_[file].checksum_at == 0) continue;
    ByteReader reader(header_bytes_);
    reader.seek(files_[file].checksum_at);
    const ByteSpan md5 = reader.take(kMd5Size);
    // The column is there for all files or none, so assemblers fill it with zeros.
    if (std::ranges::all_of(md5, std::logical_not())) continue;
    found.push_back({std::string(path(file)), elf::to_hex(md5)});
  }
  return found;
}

std::string LineTable::text(Value value) const {
  if (value.form != DW_FORM_string) return unit_->text(value);
  return std::string(elf::string_at(header_bytes_, value.number, kMaxPathSize));
}

size_t LineTable::bytes() const {
  return header_bytes_.size() + ((folders_.size() + files_.size()) * sizeof(Path)) + path_bytes_ +
         (rows_.capacity() * sizeof(Row)) + sequences_.bytes();
}

}  // namespace unspool::symbols::dwarf
