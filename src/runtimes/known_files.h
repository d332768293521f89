#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <memory>
#include <span>
#include <vector>

#include "runtimes/list.h"

namespace unspool::runtimes {

// A runtime that has been recognised.
struct Build {
  const ListedRuntime* listed = nullptr;
  std::unique_ptr<Runtime> runtime;
  uint32_t fingerprint = 0;  // Copies of the file, as in containers, have the same.

  // What the kernel is told of this build, without what differs between processes.
  abi::runtime for_kernel(const Layout& layout) const;
};
using BuildPtr = std::shared_ptr<const Build>;

// Remembers which runtimes each file holds, so that the recognisers see a file only once. Only the
// thread that handles records calls it.
class KnownFiles {
 public:
  KnownFiles(std::span<const ListedRuntime> runtimes, Log& log) : runtimes_(runtimes), log_(log) {}

  // Warns of a runtime that can't be walked, and leaves it out. That is so for every runtime that
  // lists frames, unless `walks_in_kernel`. The result is valid until the next call.
  std::span<const BuildPtr> runtimes_in(const process::MappedFile& file, bool walks_in_kernel);
  // Whether runtimes_in() has found a build that it does not know in any of the files.
  bool has_unknown_runtime(std::span<const process::MappedFilePtr> files) const;

 private:
  std::span<const ListedRuntime> runtimes_;
  Log& log_;
  absl::flat_hash_map<process::FileIdentity, std::vector<BuildPtr>> builds_;
  absl::flat_hash_set<process::FileIdentity> unknown_;
};

}  // namespace unspool::runtimes
