#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <future>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/unique_fd.h"

// Making and ending many attachments.
namespace unspool::triggers {

constexpr uint32_t kUprobeMultiLink =
    48;  // BPF_TRACE_UPROBE_MULTI, which is newer than our headers.

// libbpf 1.1 has no wrappers for these. Each is empty on failure, with errno set.
struct UprobeList {
  std::span<const uint64_t> offsets;
  std::span<const uint64_t> semaphores;
  std::span<const uint64_t> cookies;
};
UniqueFd link_uprobes(int program, const std::string& path, const UprobeList& list, int pid);
UniqueFd link_raw_tracepoint(int program, const std::string& tracepoint, uint64_t cookie);

struct Refusal {
  size_t index = 0;
  Error error;
};

// Makes `count` attachments with `attach(first, count)`, all in one link if `together`. Returns
// those that the kernel refuses, which halving singles out. An error that would be the same for all
// is thrown.
std::vector<Refusal> attach_all(size_t count, bool together,
                                absl::FunctionRef<UniqueFd(size_t, size_t)> attach,
                                std::vector<UniqueFd>& links);

// Throws if the kernel refused all `count` attachments, and warns if it refused some.
void report_refusals(std::span<const Refusal> refusals, size_t count, Log& log);

// For attachments that have no multi-link. Says nothing if they are few.
void announce_slow_exit(size_t count, Log& log);

// Closes links on threads of its own: each close waits for RCU, for tens of milliseconds.
class LinkCloser {
 public:
  LinkCloser() = default;
  LinkCloser(const LinkCloser&) = delete;
  LinkCloser& operator=(const LinkCloser&) = delete;
  ~LinkCloser() { wait(); }

  void close(std::vector<UniqueFd> links);
  void wait() { workers_.clear(); }

 private:
  void work();

  std::mutex mutex_;
  std::vector<UniqueFd> waiting_;
  size_t working_ = 0;
  std::vector<std::future<void>> workers_;
};

}  // namespace unspool::triggers
