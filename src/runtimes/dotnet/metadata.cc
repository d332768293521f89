#include "runtimes/dotnet/metadata.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/units.h"
#include "bpf/runtimes/walker.h"

namespace unspool::runtimes::dotnet {
namespace {

constexpr size_t kLargestBlob = kMiB;
constexpr uint32_t kMostRows = 1 << 20;

// The columns of each table, up to the last table that we read. A column is a number of 2 or 4
// bytes; an index into the heap of Strings, Guids or Blobs; or an index into one of some tables,
// whose numbers are given in hex. 3f stands for a code that no table has.
#define TYPE "02|01|1b"
constexpr auto kColumns = std::to_array<std::string_view>({
    "2 S G G G",             // 00 Module
    "00|1a|23|01 S S",       // 01 TypeRef
    "4 S S " TYPE " 04 06",  // 02 TypeDef
    "04",                    // 03 FieldPtr
    "2 S B",                 // 04 Field
    "06",                    // 05 MethodPtr
    "4 2 2 S B 08",          // 06 MethodDef
    "08",                    // 07 ParamPtr
    "2 2 S",                 // 08 Param
    "02 " TYPE,              // 09 InterfaceImpl
    "02|01|1a|06|1b S B",    // 0a MemberRef
    "2 04|08|17 B",          // 0b Constant
    ("06|04|01|02|08|09|0a|00|0e|17|14|11|1a|1b|20|23|26|27|28|2a|2c|2b "
     "3f|3f|06|0a|3f B"),  // 0c CustomAttribute
    "04|08 B",             // 0d FieldMarshal
    "2 02|06|20 B",        // 0e DeclSecurity
    "2 4 02",              // 0f ClassLayout
    "4 04",                // 10 FieldLayout
    "B",                   // 11 StandAloneSig
    "02 14",               // 12 EventMap
    "14",                  // 13 EventPtr
    "2 S " TYPE,           // 14 Event
    "02 17",               // 15 PropertyMap
    "17",                  // 16 PropertyPtr
    "2 S B",               // 17 Property
    "2 06 14|17",          // 18 MethodSemantics
    "02 06|0a 06|0a",      // 19 MethodImpl
    "S",                   // 1a ModuleRef
    "B",                   // 1b TypeSpec
    "2 04|06 S 1a",        // 1c ImplMap
    "4 04",                // 1d FieldRVA
    "4 4",                 // 1e EncLog
    "4",                   // 1f EncMap
    "4 2 2 2 2 4 B S S",   // 20 Assembly
    "4",                   // 21 AssemblyProcessor
    "4 4 4",               // 22 AssemblyOS
    "2 2 2 2 4 B S S B",   // 23 AssemblyRef
    "4 23",                // 24 AssemblyRefProcessor
    "4 4 4 23",            // 25 AssemblyRefOS
    "4 S B",               // 26 File
    "4 4 S S 26|23|27",    // 27 ExportedType
    "4 4 S 26|23|27",      // 28 ManifestResource
    "02 02",               // 29 NestedClass
    "",
    "",
    "",
    "",
    "",
    "",         // A PDB has none of these, and in an assembly they come last.
    "B G B G",  // 30 Document
    "30 B",     // 31 MethodDebugInformation
});
#undef TYPE

}  // namespace

Metadata::Metadata(Source source) : source_(std::move(source)) {
  read_streams();
  lay_out_tables();
}

void Metadata::read_streams() {
  const Bytes root = source_(0, kKiB);
  ByteReader reader(root);
  if (as_text(reader.take(4)) != "BSJB") return;
  reader.skip(8);
  reader.skip(uint64_t{reader.read<uint32_t>()} + 2);  // A version, and flags.
  for (auto count = reader.read<uint16_t>(); count > 0 && reader.ok(); --count) {
    const Stream stream{reader.read<uint32_t>(), reader.read<uint32_t>()};
    const std::string_view name = reader.c_string();
    streams_.emplace(name == "#-" ? "#~" : name, stream);
    reader.skip(-reader.position() % 4);
  }
}

void Metadata::lay_out_tables() {
  constexpr uint8_t kHasExtraWord = 0x40;
  const Bytes header = read_stream("#~", 0, kKiB);
  const auto heaps = number_at<uint8_t>(header, 6);
  const auto present = number_at<uint64_t>(header, 8);
  uint64_t offset = 24;
  for (size_t number = 0; number < tables_.size(); ++number) {
    if ((present >> number & 1) == 0) continue;
    tables_[number].rows = number_at<uint32_t>(header, offset);
    offset += 4;
  }
  if ((heaps & kHasExtraWord) != 0) offset += 4;
  for (size_t number = 0; number < kColumns.size(); ++number) {
    TableLayout& table = tables_[number];
    table.offset = offset;
    for (const auto column :
         absl::StrSplit(std::string(kColumns[number]), ' ', absl::SkipEmpty())) {
      table.widths.push_back(width_of({column.data(), column.size()}, heaps));
      offset += uint64_t{table.widths.back()} * table.rows;
    }
  }
}

uint8_t Metadata::width_of(std::string_view column, uint8_t wide_heaps) const {
  if (column.size() == 1) {
    const size_t heap = std::string_view("SGB").find(column);
    const bool is_wide =
        heap == std::string_view::npos ? column == "4" : (wide_heaps >> heap & 1) != 0;
    return is_wide ? 4 : 2;
  }
  // The lowest bits of an index say which of the tables it is for.
  uint32_t most_rows = 0;
  for (size_t at = 0; at < column.size(); at += 3) {
    const size_t number = std::stoul(std::string(column.substr(at, 2)), nullptr, 16);
    most_rows = std::max(most_rows, tables_[number].rows);
  }
  return most_rows < 0x10000U >> std::bit_width(column.size() / 3) ? 2 : 4;
}

Bytes Metadata::read_stream(const std::string& name, uint64_t offset, size_t most) const {
  const auto stream = streams_.find(name);
  if (stream == streams_.end() || offset >= stream->second.size) return {};
  return source_(stream->second.offset + offset, std::min(most, stream->second.size - offset));
}

std::vector<uint32_t> Metadata::cells(Table table, uint32_t first_row, uint32_t count,
                                      size_t column) const {
  const auto& [rows, offset, widths] = tables_[static_cast<size_t>(table)];
  if (first_row == 0 || first_row > rows) return {};
  const auto size_of = [](ByteSpan some) {
    return std::accumulate(some.begin(), some.end(), size_t{0});
  };
  const size_t row_size = size_of(widths);
  const Bytes bytes = read_stream("#~", offset + ((first_row - 1) * row_size), count * row_size);
  std::vector<uint32_t> values;
  for (size_t at = size_of(ByteSpan(widths).first(column)); at < bytes.size(); at += row_size) {
    values.push_back(widths[column] == 2 ? number_at<uint16_t>(bytes, at)
                                         : number_at<uint32_t>(bytes, at));
  }
  return values;
}

uint32_t Metadata::cell(Table table, uint32_t row, size_t column) const {
  const std::vector<uint32_t> one = cells(table, row, 1, column);
  return one.empty() ? 0 : one.front();
}

std::vector<uint32_t> Metadata::column(Table table, size_t column) const {
  return rows(table) <= kMostRows ? cells(table, 1, rows(table), column) : std::vector<uint32_t>();
}

std::string Metadata::string(uint32_t index) const {
  const Bytes bytes = read_stream("#Strings", index, abi::MAX_NAME_LENGTH);
  return {bytes.begin(), std::ranges::find(bytes, 0)};
}

Bytes Metadata::blob(uint32_t index) const {
  const Bytes start = read_stream("#Blob", index, 4);
  ByteReader reader(start);
  const size_t size = read_compressed(reader);
  return read_stream("#Blob", index + reader.position(), std::min(size, kLargestBlob));
}

uint32_t read_compressed(ByteReader& reader) {
  uint32_t value = reader.read<uint8_t>();
  if (value < 0x80) return value;
  const int more = value < 0xc0 ? 1 : 3;
  value &= more == 1 ? 0x3f : 0x1f;
  for (int i = 0; i < more; ++i) value = value << 8 | reader.read<uint8_t>();
  return value;
}

// The sign has been rotated into the lowest bit.
int32_t read_signed_compressed(ByteReader& reader) {
  const size_t start = reader.position();
  const uint32_t value = read_compressed(reader);
  const size_t size = std::min<size_t>(reader.position() - start, 4);
  return static_cast<int32_t>(value >> 1) -
         ((value & 1) != 0 ? (1 << (size == 4 ? 28 : (7 * size) - 1)) : 0);
}

}  // namespace unspool::runtimes::dotnet
