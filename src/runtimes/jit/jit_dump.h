#pragma once

#include <optional>

#include "runtimes/jit/code_map.h"

namespace unspool::runtimes::jit {

// Reads a jitdump file as it grows. The format is in Linux's
// tools/perf/Documentation/jitdump-specification.txt. The lock of its JitProcess guards it.
class JitDumpReader {
 public:
  // Applies the records up to `until` of a file that is now `size` bytes long, and was last changed
  // by `changed`. A damaged record ends the file.
  void read(int fd, uint64_t size, uint64_t changed, uint64_t until, CodeMap& map);

  // Returns the time of the first record that read() has held back.
  uint64_t next_time() const { return next_time_; }
  bool has_unwind_rules() const { return has_unwind_rules_; }

 private:
  bool read_header(int fd);
  void load(ByteReader body, uint64_t time, CodeMap& map);
  void take_lines(ByteReader body);
  void align_lines(Function& function);
  void take_unwind_rules(ByteReader body);

  uint64_t position_ = 0;
  uint64_t next_time_ = UINT64_MAX;
  // Whether the writer adds an ELF header's size to the addresses of lines, once that is known.
  std::optional<bool> shifts_lines_;
  bool has_own_clock_ = false;
  bool has_unwind_rules_ = false;
  // Lines and unwind rules come before the record of their code, and wait here for it.
  Function described_;
  Bytes eh_frame_;
};

}  // namespace unspool::runtimes::jit
