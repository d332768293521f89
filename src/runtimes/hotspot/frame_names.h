#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <string>
#include <vector>

#include "runtimes/frame.h"

namespace unspool::runtimes::hotspot {

// Gives the methods of a stack while recording, which is when it must be decided what a wait is
// for. Only the thread that handles records calls it.
class FrameNames {
 public:
  // Returns the Java methods of the frames, innermost first, with those that were inlined. The
  // result is valid until the next call.
  std::vector<std::string_view> methods_in(std::span<const Frame> frames) {
    constexpr size_t kMostKnown = 1 << 16;
    if (known_.size() >= kMostKnown) known_.clear();
    std::vector<std::string_view> methods;
    for (const Frame& frame : frames) {
      if (frame.code == nullptr) continue;
      Known& known = known_[{frame.code, frame.address}];
      if (!known.code)
        known = {frame.code->shared_from_this(), frame.code->functions_at(frame.address)};
      for (const SourcePosition& position : known.positions) {
        // Stubs have no class.
        if (position.function.find('.') != std::string::npos) methods.push_back(position.function);
      }
    }
    return methods;
  }

 private:
  struct Known {
    CodePtr code;  // It is held so that no other gets its address.
    std::vector<SourcePosition> positions;
  };

  absl::flat_hash_map<std::pair<const Code*, uint64_t>, Known> known_;
};

}  // namespace unspool::runtimes::hotspot
