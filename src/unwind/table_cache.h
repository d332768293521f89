#pragma once

#include <string>

#include "base/unique_fd.h"
#include "unwind/table.h"

namespace unspool::unwind {

// Returns "$XDG_CACHE_HOME/unspool" or else "$HOME/.cache/unspool". The result is empty if neither
// variable holds an absolute path.
std::string default_cache_folder();

// Keeps the tables of large objects on disk between runs. The cache is disposable: a table that is
// missing, damaged or from another version is compiled again, and a folder that is not ours alone
// is not used. Only the table thread calls get().
class TableCache {
 public:
  // An empty `folder` turns the cache off.
  explicit TableCache(std::string folder) : folder_(std::move(folder)) {}

  // Returns the table for `info`, from the cache or newly compiled. `key` goes into a file name,
  // and must identify the object's exact contents. A build ID won't do, as any file can claim one.
  Table get(const CallFrameInfo& info, const std::string& key);

 private:
  UniqueFd open_folder() const;

  std::string folder_;
};

}  // namespace unspool::unwind
