#include "process/file_closer.h"

#include <sys/stat.h>

#include "base/units.h"

namespace unspool::process {

void FileCloser::close(std::unique_ptr<const elf::File> file) {
  constexpr size_t kMostThreads = 8;
  struct stat status{};
  if (file->size() < kMiB || fstat(file->fd(), &status) != 0 || status.st_nlink != 0) return;
  const std::scoped_lock lock(mutex_);
  std::erase_if(closings_, [](const std::future<void>& closing) {
    return closing.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  if (closings_.size() == kMostThreads) return;
  try {
    closings_.push_back(
        std::async(std::launch::async, [owned = std::move(file)]() mutable { owned.reset(); }));
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it was closed here instead.
  }
}

}  // namespace unspool::process
