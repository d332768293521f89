#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "code/options.h"
#include "code/source_text.h"
#include "elf/debug_files.h"
#include "process/mapped_file.h"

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
  UniqueFd root;  // In which to look for an absolute path, if not in ours.
};

struct Source {
  enum class Trust : uint8_t {
    none,      // It is missing, or differs. It then has no text.
    doubtful,  // The user named its folder, but it is newer than the code.
    likely,    // It has no checksum, and nothing speaks against it.
    certain,
  };

  Trust trust = Trust::none;
  std::shared_ptr<const SourceText> text;
  std::string note;  // A sentence on what was found; empty if it is certain.
};

// Finds source files, and judges whether they are those that ran. One thread at a time may use it.
class SourceFinder {
 public:
  SourceFinder(SourceOptions options, elf::DebugFiles& debug_files)
      : options_(std::move(options)), debug_files_(debug_files) {}

  // Looks through the map, at the file's own path and in the folders, and then asks debuginfod.
  Source find(const WantedSource& wanted);

 private:
  struct Candidate {
    std::string path;
    bool is_named_by_user = false;
  };

  std::vector<Candidate> candidates_for(const std::string& path) const;
  Source find_locally(const WantedSource& wanted);
  Source examine(const Candidate& candidate, const WantedSource& wanted);
  std::shared_ptr<const SourceText> read(const UniqueFd& file);

  SourceOptions options_;
  elf::DebugFiles& debug_files_;
  // Many functions come from one file, which may be large.
  absl::flat_hash_map<process::FileIdentity, std::shared_ptr<const SourceText>> texts_;
  uint64_t bytes_ = 0;
};

}  // namespace unspool::code
