#pragma once

#include <array>
#include <map>
#include <string>

#include "runtimes/dotnet/source.h"

namespace unspool::runtimes::dotnet {

// These are numbered as in ECMA-335, and in the specification of portable PDBs.
enum class Table : uint8_t {
  type = 0x02,
  method_pointer = 0x05,
  method = 0x06,
  nesting = 0x29,
  document = 0x30,
  method_lines = 0x31,
};

// The tables and heaps of an assembly or a portable PDB. They may be large, so only what is asked
// for is read. Whatever is missing or damaged reads as zeros or as empty.
class Metadata {
 public:
  explicit Metadata(Source source);

  // Rows count from 1, and columns from 0.
  uint32_t rows(Table table) const { return tables_[static_cast<size_t>(table)].rows; }
  uint32_t cell(Table table, uint32_t row, size_t column) const;
  std::vector<uint32_t> column(Table table, size_t column) const;

  std::string string(uint32_t index) const;
  Bytes blob(uint32_t index) const;
  Bytes read_stream(const std::string& name, uint64_t offset, size_t most) const;

 private:
  struct Stream {
    uint64_t offset = 0;
    uint64_t size = 0;
  };
  struct TableLayout {
    uint32_t rows = 0;
    uint64_t offset = 0;  // In the stream of tables.
    std::vector<uint8_t> widths;
  };

  std::vector<uint32_t> cells(Table table, uint32_t first_row, uint32_t count, size_t column) const;
  void read_streams();
  void lay_out_tables();
  uint8_t width_of(std::string_view column, uint8_t wide_heaps) const;

  Source source_;
  std::map<std::string, Stream> streams_;
  std::array<TableLayout, 64> tables_{};
};

// Read the numbers of one, two or four bytes that blobs are made of.
uint32_t read_compressed(ByteReader& reader);
int32_t read_signed_compressed(ByteReader& reader);

}  // namespace unspool::runtimes::dotnet
