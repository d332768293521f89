#include "cli/live_capture.h"

#include "base/clock.h"

namespace unspool::cli {

// Binaries come and go, so what was read of one is dropped once it has been quiet for this long.
constexpr uint64_t kKeepNamesNs = 60 * kSecond;

LiveCapture::LiveCapture(capture::Options options, capture::Plan plan,
                         symbols::Options symbol_options, Log& log)
    : log_(log),
      symbolizer_(std::move(symbol_options), log),
      session_(std::move(options), std::move(plan), log) {}

profile::Profile LiveCapture::take() {
  capture::Recording recording = session_.take();
  const uint64_t now = monotonic_ns();
  for (const elf::FilePtr& file : recording.files) last_sampled_[file] = now;
  absl::erase_if(last_sampled_, [&](const auto& entry) {
    const bool is_stale = now - entry.second > kKeepNamesNs;
    if (is_stale) symbolizer_.forget(entry.first);
    return is_stale;
  });
  return capture::finish_recording(std::move(recording), symbolizer_, log_);
}

}  // namespace unspool::cli
