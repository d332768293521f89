#pragma once

#include <absl/container/flat_hash_map.h>

#include "capture/session.h"
#include "symbols/symbolizer.h"

namespace unspool::cli {

// A session whose samples are named as they come.
class LiveCapture {
 public:
  LiveCapture(capture::Options options, capture::Plan plan, symbols::Options symbol_options,
              Log& log);

  capture::Session& session() { return session_; }

  // What has been collected since the last call.
  profile::Profile take();

 private:
  Log& log_;
  symbols::Symbolizer symbolizer_;
  capture::Session session_;
  absl::flat_hash_map<elf::FilePtr, uint64_t> last_sampled_;
};

}  // namespace unspool::cli
