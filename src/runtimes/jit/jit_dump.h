#pragma once

#include <optional>

#include "runtimes/jit/code_map.h"

namespace unspool::runtimes::jit {

// Follows a jitdump file: tools/perf/Documentation/jitdump-specification.txt in Linux.
class JitDumpReader {
 public:
  // Applies the records up to `until` of a file that is now `size` bytes long, and was last changed
  // by `changed`. A damaged record ends the file.
  void read(int fd, uint64_t size, uint64_t changed, uint64_t until, CodeMap& map);

  // When the first record that was held back takes effect.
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
  // Whether the writer adds an ELF header's size to the addresses of lines; none until that shows.
  std::optional<bool> shifts_lines_;
  bool has_own_clock_ = false;
  bool has_unwind_rules_ = false;
  // These records come before the code that they are for.
  Function described_;
  Bytes eh_frame_;
};

}  // namespace unspool::runtimes::jit
