#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "unspool/profile.h"

namespace unspool::profile {

using FrameId = uint32_t;
constexpr FrameId kNoFrame = UINT32_MAX;

// One box of a flame graph, or one row of a table. Its texts are printable.
struct ShownFunction {
  std::string name;
  FrameKind kind = FrameKind::native;
  bool inlined = false;
  // Each is empty unless all the code that the frame stands for agrees on it.
  std::string object;  // Without its folder.
  std::string file;    // That defines the function, or for Granularity::line holds the line.
  uint32_t line = 0;   // Only for Granularity::line.
  // As much of `file` as a reader needs: none, unless the code is interpreted or has a namesake.
  std::string short_file;

  // The name with its suffix: _[i], _[k] or _[j].
  std::string label() const;
  // `text`, which is the name or the label, and then any short file: "run (mailer.py)".
  std::string with_file(const std::string& text) const;
  bool is_truncation() const;
};

// What tells frames apart, beside their kind.
enum class Granularity : uint8_t {
  label,     // Name, and whether inlined: all that folded text has room for.
  call,      // Name, file, and whether inlined.
  source,    // Name and file, in whichever object.
  function,  // Name, file and object.
  line,      // Name, file, object and line.
  object,    // Object alone, which becomes the name.
};

// Turns a profile's locations into frames: one for each inlined call, and a stand-in for code that
// has no name.
class FrameTable {
 public:
  explicit FrameTable(const Profile& profile, Granularity granularity = Granularity::call);

  const ShownFunction& operator[](FrameId id) const { return frames_[id]; }
  size_t size() const { return frames_.size(); }

  // Outermost first; never empty.
  std::span<const FrameId> of_location(LocationId id) const {
    return std::span(expansions_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }
  // The root of the thread's stacks, or kNoFrame if the profile does not know its process.
  FrameId of_process(ThreadId id) const { return processes_[id]; }

  // Replaces `path` with `root`, unless it is kNoFrame, and the stack's frames, outermost first.
  void expand(FrameId root, std::span<const LocationId> stack, std::vector<FrameId>& path) const;

 private:
  using Key = std::tuple<std::string, FrameKind, bool, std::string, std::string, uint32_t>;

  FrameId intern(ShownFunction frame, absl::flat_hash_map<Key, FrameId>& ids);
  void shorten_files();

  Granularity granularity_;
  std::vector<ShownFunction> frames_;
  std::vector<FrameId> expansions_;
  std::vector<size_t> starts_{0};
  std::vector<FrameId> processes_;
};

// What stands for a location that has no lines: "libfoo.so+0x1a40".
std::string address_name(const Profile& profile, const Location& location);

// Empty if the profile does not know the thread's process.
std::string process_name(const Thread& thread);

// "server/worker 1234", or as much of that as is known.
std::string thread_name(const Thread& thread);

// The summed value of one event's samples with the same process frame and stack.
struct WeightedStack {
  FrameId process = kNoFrame;
  StackId stack = 0;
  int64_t value = 0;
};
std::vector<WeightedStack> weigh_stacks(const Profile& profile, const FrameTable& frames,
                                        EventId event);
// The same with any weights; zero leaves a sample out.
std::vector<WeightedStack> weigh_stacks(const Profile& profile, const FrameTable& frames,
                                        const std::function<int64_t(const Sample&)>& weigh);

}  // namespace unspool::profile
