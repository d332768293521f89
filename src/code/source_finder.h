#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "code/options.h"
#include "elf/debug_files.h"

namespace unspool::code {

// What one build of a function says of its source files. Interpreted code has a blank one.
struct Build {
  std::string id;
  uint64_t linked_at_ns = 0;  // Zero if unknown.
  std::optional<uid_t> owner;
  std::map<std::string, std::string> md5s;  // By path.
};

// A source file as the debug information or a runtime names it, and what it must agree with.
struct WantedSource {
  std::string path;
  std::vector<Build> builds;    // Those that the samples came from.
  uint64_t recorded_at_ns = 0;  // Zero if unknown.
  std::set<uint32_t> code_lines;
  bool is_compiled = false;
};

struct Source {
  enum class Trust : uint8_t {
    none,      // It is missing, or differs. It then has no lines.
    doubtful,  // The user named its folder, but it is newer than the code.
    likely,    // It has no checksum, and nothing speaks against it.
    certain,
  };

  Trust trust = Trust::none;
  std::vector<std::string> lines;
  std::string note;  // A sentence on what was found; empty if it is certain.
};

// Looks for the file through the map, at its own path, in the folders, and then asks debuginfod.
Source find_source(const WantedSource& wanted, const SourceOptions& options,
                   elf::DebugFiles& debug_files);

}  // namespace unspool::code
