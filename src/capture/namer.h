#pragma once

#include <absl/container/flat_hash_map.h>

#include "capture/recording.h"
#include "process/mapped_file.h"

namespace unspool::capture {

// Names one recording after another, and decides whose symbols to keep in between.
class Namer {
 public:
  Namer(const symbols::Options& options, Naming naming, Log& log);

  profile::Profile name(Recording recording);

  // As Symbolizer::limit_memory.
  void limit_memory(const symbols::HasRoom& has_room);
  // Between recordings: gives up symbols for as long as memory is short.
  void make_room();

  size_t files_held() const { return held_.size(); }

 private:
  struct Held {
    elf::FilePtr file;
    uint64_t last_used = 0;
  };

  void release_unused(uint64_t now);
  void release_if(const std::function<bool(const Held&)>& is_unwanted);

  Naming naming_;
  Log& log_;
  symbols::Symbolizer symbolizer_;
  absl::flat_hash_map<process::FileIdentity, Held> held_;
};

}  // namespace unspool::capture
