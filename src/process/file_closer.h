#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <vector>

#include "elf/file.h"

namespace unspool::process {

// The last close of a deleted file frees its blocks, which for a large one can wait half a second
// for the disk. This spares that to whoever lets go last, as the collection thread often does.
class FileCloser {
 public:
  // May be called from any thread.
  void close(std::unique_ptr<const elf::File> file);

 private:
  std::mutex mutex_;
  std::vector<std::future<void>> closings_;
};

}  // namespace unspool::process
