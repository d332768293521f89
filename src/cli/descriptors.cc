#include "cli/descriptors.h"

#include <filesystem>

#include "base/error.h"
#include "target/cpus.h"

namespace unspool::cli {
namespace {

// Maps, programs, outputs and a small program's files take the first, and rings the second.
constexpr uint64_t kLeastDescriptors = 72;
constexpr uint64_t kDescriptorsPerCpu = 3;

// The limit counts those that we inherited, too.
uint64_t open_descriptors() {
  std::error_code error;
  uint64_t count = 0;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error), end; entry != end;
       entry.increment(error)) {
    ++count;
  }
  return count;
}

}  // namespace

// Many of the files that start-up looks for may be absent, so a failure to open one would pass for
// a missing feature rather than for what it is.
void require_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  const uint64_t needed =
      open_descriptors() + kLeastDescriptors + (kDescriptorsPerCpu * target::online_cpus().size());
  if (limit.rlim_max >= needed) return;
  throw Error(ErrorKind::system, "only {} files may be open at once, and capturing needs over {}",
              limit.rlim_max, needed)
      .with_remedy("raise the hard 'ulimit -n', or a service's LimitNOFILE");
}

std::optional<rlimit> raise_descriptor_limit() {
  rlimit old{};
  if (getrlimit(RLIMIT_NOFILE, &old) != 0) return std::nullopt;
  const rlimit raised{.rlim_cur = old.rlim_max, .rlim_max = old.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
  return old;
}

}  // namespace unspool::cli
