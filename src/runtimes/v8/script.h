#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtimes/v8/heap.h"

namespace unspool::runtimes::v8 {

// One JavaScript source. V8 works out where its lines end only when it needs to, so we count them.
// The thread that handles records does that, while any thread may ask for lines.
class Script {
 public:
  // For a script that could not be read, and so has no lines.
  explicit Script(std::string name) : name_(std::move(name)) {}
  Script(const Heap& heap, uint64_t object);

  const std::string& name() const { return name_; }
  // Returns zero if the line is not known.
  uint32_t line_at(int32_t character) const;
  size_t bytes() const;

  // A new script's source is young, and the collector may move it while we read it. So each sample
  // in the script calls this, until it has succeeded or been tried a few times.
  void count_lines(const Heap& heap);

 private:
  std::string name_;
  uint64_t object_ = 0;
  uint64_t id_ = 0;
  int64_t first_line_ = 1;
  int tries_left_ = 0;
  uint64_t next_try_ = 0;

  mutable std::mutex mutex_;
  std::optional<std::vector<uint32_t>> line_starts_;  // See LineFinder.
};

}  // namespace unspool::runtimes::v8
