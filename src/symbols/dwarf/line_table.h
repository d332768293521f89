#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/dwarf/unit.h"
#include "symbols/names.h"

namespace unspool::symbols::dwarf {

// A unit's map from addresses to source lines. What precedes any damage is kept.
class LineTable {
 public:
  struct Row {
    uint64_t address = 0;
    uint32_t line = 1;
    uint32_t file = 1;
    uint32_t column = 0;
    uint32_t discriminator = 0;
  };

  // `unit` must outlive the table.
  explicit LineTable(const Unit& unit);

  const Row* find(uint64_t address) const;
  // Empty if there is no such file.
  std::string_view path(uint64_t file);
  // Of the files that have one.
  std::vector<SourceChecksum> checksums();
  size_t bytes() const;

 private:
  struct Header;

  // A folder or file. Its name is fetched only when it is needed, as most never are.
  struct Path {
    Value name;
    uint64_t folder = 0;
    uint64_t checksum_at = 0;  // A position in the header, or zero.
    std::optional<std::string> whole;
  };

  Header read_header(ByteReader& reader);
  void read_old_paths(ByteReader& reader);
  void run(ByteReader reader, const Header& header);
  void add_row(Row& row);
  void end_sequence(uint64_t end);
  std::string text(Value value) const;

  const Unit* unit_;
  Bytes header_bytes_;
  bool counts_from_zero_ = false;
  std::vector<Path> folders_;
  std::vector<Path> files_;
  size_t path_bytes_ = 0;
  std::vector<Row> rows_;
  std::vector<size_t> sequence_starts_{0};  // In `rows_`; the last is that of the next sequence.
  RangeMap sequences_;
};

}  // namespace unspool::symbols::dwarf
