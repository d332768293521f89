#pragma once

#include <functional>
#include <string_view>

#include "base/log.h"
#include "import/perf_header.h"

namespace unspool::import {

// Whether these first bytes are those of a perf.data file, of either byte order.
bool is_perf_data(std::string_view start);

// The container of perf.data, as perf writes it to a file or to a pipe, compressed or not. One that
// is cut short is read as far as it goes, with a warning. Any other damage is thrown as an Error.
class PerfFile {
 public:
  // perf's own record that marks the end of one pass over all CPUs' rings.
  static constexpr uint32_t kFinishedRound = 68;

  // Is given a record with its header. The bytes last until it returns.
  using Visit = std::function<void(ByteSpan)>;

  // `fd` must be a regular file, and outlive this.
  PerfFile(int fd, Log& log);

  const PerfHeader& header() const { return header_; }

  // In the file's order, which is not that of time.
  void read_records(const Visit& visit) const;

 private:
  struct Section {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  Bytes read(Section section) const;
  void read_file_header();
  void read_features(ByteSpan bits);
  void read_pipe_header();
  void read_stored_records(const Visit& visit) const;

  int fd_;
  Log& log_;
  uint64_t size_ = 0;
  Section records_;
  PerfHeader header_;
};

}  // namespace unspool::import
