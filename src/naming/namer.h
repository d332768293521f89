#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <span>

#include "process/mapped_file.h"
#include "stacks/recording.h"
#include "symbols/symbolizer.h"

namespace unspool::naming {

enum class Naming : uint8_t {
  now,
  later,      // Build IDs and offsets are kept, for name_stored().
  by_server,  // As `later`, but the kernel is named now: no server has its symbols.
  // As `now`, but kernel addresses stay as they are. They give away where KASLR put the kernel, so
  // the result must not be stored as a profile.
  for_display,
};

// Gives addresses their functions and lines, for every command. Between recordings it decides whose
// symbols to keep. Naming is the slow part of profiling, so it never runs on the collection thread:
// one other thread at a time uses a Namer, which starts workers of its own.
class Namer {
 public:
  // What a caller may do in the middle of name(). Either may be empty.
  struct Hooks {
    // Has the profile before its machine code is named, and may label threads and erase samples.
    std::function<void(profile::Profile&)> edit;
    // Is shown the named profile and its files, by ObjectId, while those still have their symbols.
    std::function<void(const profile::Profile&, std::span<const elf::FilePtr>)> inspect;
  };

  Namer(const symbols::Options& options, Naming naming, Log& log);

  profile::Profile name(stacks::Recording recording, const Hooks& hooks = {});
  // For a profile that was read from a file: names the objects that were left unnamed, finding each
  // by its build ID. One that is not found stays as it is, with a warning.
  void name_stored(profile::Profile& profile);

  symbols::Symbolizer& symbolizer() { return symbolizer_; }
  // Between recordings: gives up symbols for as long as memory is short.
  void make_room();
  size_t files_held() const { return held_.size(); }

 private:
  struct Held {
    elf::FilePtr file;
    uint64_t last_used = 0;
  };

  void name_machine_code(stacks::Recording& recording);
  void release_unused(uint64_t now);
  void release_if(const std::function<bool(const Held&)>& is_unwanted);

  Naming naming_;
  Log& log_;
  symbols::Symbolizer symbolizer_;
  absl::flat_hash_map<process::FileIdentity, Held> held_;
};

}  // namespace unspool::naming
