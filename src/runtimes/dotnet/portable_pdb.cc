#include "runtimes/dotnet/portable_pdb.h"

#include <algorithm>

#include "bpf/runtimes/walker.h"

namespace unspool::runtimes::dotnet {
namespace {

// A path is kept as its separator, and the blobs of its parts.
std::string document_name(const Metadata& pdb, uint32_t row) {
  const Bytes parts = pdb.blob(pdb.cell(Table::document, row, 0));
  ByteReader reader(ByteSpan(parts).first(std::min<size_t>(parts.size(), abi::MAX_NAME_LENGTH)));
  const auto separator = reader.read<char>();
  std::string name;
  while (!reader.at_end() && name.size() < abi::MAX_NAME_LENGTH) {
    if (reader.position() > 1 && separator != 0) name += separator;
    name += as_text(pdb.blob(read_compressed(reader)));
  }
  return name.substr(0, abi::MAX_NAME_LENGTH);
}

}  // namespace

uint32_t MethodLines::at(uint32_t offset) const {
  const auto after = std::ranges::upper_bound(lines, offset, {}, &Line::offset);
  return after == lines.begin() ? 0 : std::prev(after)->line;
}

bool has_id(const Metadata& pdb, const PdbId& id) {
  return std::ranges::equal(pdb.read_stream("#Pdb", 0, id.size()), id);
}

MethodLines read_lines(const Metadata& pdb, uint32_t method_row) {
  const Bytes points = pdb.blob(pdb.cell(Table::method_lines, method_row, 1));
  ByteReader reader(points);
  read_compressed(reader);  // The signature of its locals.
  uint32_t document = pdb.cell(Table::method_lines, method_row, 0);
  if (document == 0) document = read_compressed(reader);

  MethodLines method;
  uint32_t own_document = 0;
  uint32_t offset = 0;
  uint32_t line = 0;
  for (bool is_first = true; !reader.at_end(); is_first = false) {
    const uint32_t advance = read_compressed(reader);
    if (advance == 0 && !is_first) {
      document = read_compressed(reader);
      continue;
    }
    offset += advance;
    const uint32_t height = read_compressed(reader);
    // A point with no extent is for the compiler's own code, which keeps the line before it.
    if (read_compressed(reader) == 0 && height == 0) continue;
    line += method.lines.empty() ? read_compressed(reader)
                                 : static_cast<uint32_t>(read_signed_compressed(reader));
    read_compressed(reader);  // The column.
    if (!reader.ok()) break;
    if (method.lines.empty()) own_document = document;
    // A line of another file would be taken for one in the method's own.
    method.lines.push_back({offset, document == own_document ? line : 0});
  }
  method.file = document_name(pdb, own_document);
  return method;
}

}  // namespace unspool::runtimes::dotnet
