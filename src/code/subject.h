#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/frames.h"

namespace unspool::code {

// A function as the tables show it. Its texts are printable.
struct FunctionKey {
  std::string name;
  std::string file;                   // That defines it; empty if unknown.
  std::optional<std::string> object;  // Without its folder. If it is not given, any object will do.

  auto operator<=>(const FunctionKey&) const = default;
};

// A line of one function. Its paths have no "." or "..".
struct Position {
  Position(const profile::Function& of, uint32_t at);

  std::string function;  // Printable.
  std::string file;
  std::string home;  // The file that defines the function.
  uint32_t start_line;
  uint32_t line;
};

// When a profile was recorded, and of which processes. These help to find its files, and to tell
// whether they have changed since.
struct Occasion {
  explicit Occasion(const profile::Profile& profile);

  uint64_t start_epoch_ns;  // Zero if unknown.
  uint64_t end_epoch_ns;
  std::vector<uint32_t> pids;
};

// All that a profile says of one function's code. It holds nothing of the profile itself, so a live
// view need not keep that locked while files are searched for and read.
struct Subject {
  // A location at which the function was running, or making a call.
  struct Spot {
    profile::LocationId location = 0;
    profile::FrameKind kind = profile::FrameKind::native;
    profile::ObjectId object = profile::kNoObject;
    uint64_t address = 0;
    bool is_inlined = false;
    // The function's own line, and then that of each call that was inlined there. Never empty.
    std::vector<Position> positions;
    uint64_t samples = 0;  // Of any event.
    uint32_t pid = 0;      // Of one of those samples.
  };

  FunctionKey key;
  Occasion occasion;
  std::vector<Spot> spots;  // By location.
  std::map<profile::ObjectId, profile::Object> objects;
};

// Finds the functions of a profile, which must outlive it.
class FunctionIndex {
 public:
  explicit FunctionIndex(const profile::Profile& profile);

  const profile::FrameTable& frames() const { return frames_; }
  FunctionKey key_of(profile::FrameId frame) const;

  // It has no spots if there is no such function.
  Subject subject(const FunctionKey& key) const;

 private:
  const profile::Profile& profile_;
  profile::FrameTable frames_;
  Occasion occasion_;
  // These two are by location.
  std::vector<uint64_t> samples_;
  std::vector<uint32_t> pids_;
};

// A stack that passes through a function. The numbers are indexes into Subject::spots.
struct Visit {
  std::vector<uint32_t> spots;
  std::optional<uint32_t> charged;  // The spot that has the stack's self cost, if any has.
  int64_t value = 0;
};

std::vector<Visit> visits_of(const Subject& subject, const profile::Profile& profile,
                             std::span<const profile::WeightedStack> stacks);

}  // namespace unspool::code
