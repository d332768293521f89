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

// Helpers that make and close many attachments at once.
namespace unspool::triggers {

constexpr uint32_t kUprobeMultiLink =
    48;  // BPF_TRACE_UPROBE_MULTI, which is newer than our headers.

// libbpf 1.1 has no wrappers for the two kinds of link below. On failure, each function returns an
// empty descriptor and sets errno.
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

// Makes `count` attachments by calling `attach(first, count)`, all in one link if `together` is
// set. Returns the attachments that the kernel refuses, which it singles out by halving each group
// that fails. Throws an error that would be the same for every attachment.
std::vector<Refusal> attach_all(size_t count, bool together,
                                absl::FunctionRef<UniqueFd(size_t, size_t)> attach,
                                std::vector<UniqueFd>& links);

// Throws if the kernel refused all `count` attachments, and warns if it refused some.
void report_refusals(std::span<const Refusal> refusals, size_t count, Log& log);

// Tells the user that exit will be slow, because `count` attachments have no multi-link and must be
// removed one by one. Says nothing if they are few.
void announce_slow_exit(size_t count, Log& log);

// Closes links on workers of its own, because each close waits tens of milliseconds for RCU.
//
// The collection thread calls close() under the collector's lock, and the destructor waits for the
// workers. `mutex_` guards `waiting_` and `working_`, which the workers share.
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
