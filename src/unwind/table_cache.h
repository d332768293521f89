#pragma once

#include <string>

#include "base/unique_fd.h"
#include "unwind/table.h"

namespace unspool::unwind {

// "$XDG_CACHE_HOME/unspool" or "$HOME/.cache/unspool"; empty if neither is set.
std::string default_cache_folder();

// Keeps the tables of large objects between runs. It is disposable: whatever is missing, damaged or
// from another version is compiled again, and a folder that is not ours alone is not used.
class TableCache {
 public:
  // An empty `folder` turns it off.
  explicit TableCache(std::string folder) : folder_(std::move(folder)) {}

  // `key` is a file name that only these very bytes have. A build ID won't do, as anyone can claim
  // one.
  Table get(const CallFrameInfo& info, const std::string& key);

 private:
  UniqueFd open_folder() const;

  std::string folder_;
};

}  // namespace unspool::unwind
