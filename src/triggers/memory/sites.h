#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "stacks/stack_pool.h"

namespace unspool::triggers {

// An estimate of some memory, made from samples.
struct Amount {
  // A sample of a block of `size` bytes, which stands for `weight` bytes of such blocks.
  // If it is the sum of several samples, `each` is the weight of one.
  static Amount of_sample(uint64_t size, uint64_t weight, uint64_t each = 0);

  Amount& operator+=(const Amount& more);
  // Counts the doubt as two standard deviations. It holds only for a total, since doubts add up.
  double whole_variance() const { return variance + (doubt * doubt / 4); }

  uint64_t bytes = 0;
  double blocks = 0;
  double variance = 0;  // Of `bytes`, were each block sampled independently. Ours vary less.
  double doubt = 0;     // The most that `bytes` may be off by, for a cause that all amounts share.
};

// Counts samples. One site has some that the kernel walked, and some that it handed off.
struct SampleCount {
  SampleCount& operator+=(const SampleCount& more) {
    all += more.all;
    finished_in_kernel += more.finished_in_kernel;
    return *this;
  }

  uint64_t all = 0;
  uint64_t finished_in_kernel = 0;
};

// A stack that allocates.
struct Site {
  stacks::StackPtr stack;
  uint64_t first_at = 0;  // When it was first seen to allocate.
  Pid tid = 0;            // The thread that did so last.
  uint64_t live_bytes = 0;
  // What `live_bytes` was at the peak with this number. It is noted only when it next changes.
  uint64_t bytes_at_peak = 0;
  uint64_t peak_number = 0;
};

using SitePtr = std::shared_ptr<Site>;

// Keeps one Site for each distinct stack, with what each has live now and had when their sum was
// greatest. Only the thread that handles records calls it.
class Sites {
 public:
  SitePtr find(stacks::Stack stack, uint64_t time);
  // Forgets the sites that nothing else holds and that had no part in the peak.
  void drop_unused();

  void add_live(Site& site, int64_t bytes, uint64_t time);
  uint64_t live_bytes() const { return live_bytes_; }

  uint64_t peak_time() const { return peak_time_; }
  // Returns each site that had anything live at the peak, and its bytes then.
  std::vector<std::pair<const Site*, uint64_t>> at_peak() const;

 private:
  uint64_t bytes_at_peak(const Site& site) const {
    return site.peak_number == peak_number_ ? site.bytes_at_peak : site.live_bytes;
  }

  stacks::StackPool pool_;
  absl::flat_hash_map<stacks::StackPtr, SitePtr> sites_;
  uint64_t live_bytes_ = 0;
  uint64_t peak_bytes_ = 0;
  uint64_t peak_time_ = 0;
  uint64_t peak_number_ = 0;
};

}  // namespace unspool::triggers
