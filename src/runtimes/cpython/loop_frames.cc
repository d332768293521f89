#include "runtimes/cpython/loop_frames.h"

#include <fmt/core.h>

#include <algorithm>

namespace unspool::runtimes::cpython {
namespace {

constexpr size_t kMostKnown = 1 << 14;

bool is_python(const Frame& frame) { return frame.kind == profile::FrameKind::interpreted; }

bool is_in_file(const Frame& frame, std::string_view part) {
  return frame.file != nullptr && frame.file->path.find(part) != std::string::npos;
}

bool is_same(const CodeFrame& one, const CodeFrame& other) {
  return one.code == other.code && one.position == other.position;
}

}  // namespace

const LoopFrames::Function& LoopFrames::function_of(const Code& code) {
  if (functions_.size() >= kMostKnown) functions_.clear();
  Function& function = functions_[&code];
  if (!function.key.empty()) return function;
  function.code = code.shared_from_this();
  for (const auto& [name, file, start_line, line] : code.functions_at(0)) {
    function.key = fmt::format("{}:{}:{}", file, start_line, name);
    function.is_select = name.ends_with("select") && file.ends_with("selectors.py");
    function.is_loop = name.ends_with("_run_once") && file.ends_with("asyncio/base_events.py");
    function.is_library =
        file.find("/asyncio/") != std::string::npos || file.find("weakref") != std::string::npos;
  }
  return function;
}

void LoopFrames::note_task(const CodePtr& function, const std::vector<CodeFrame>& awaiters,
                           uint64_t reading) {
  if (roots_.size() >= kMostKnown) roots_.clear();
  const auto [entry, is_new] = roots_.try_emplace(function_of(*function).key);
  Root& root = entry->second;
  const bool differs = !std::ranges::equal(root.awaiters, awaiters, is_same);
  root.ever_differed |= differs && !is_new;
  root.differed_then = root.reading == reading && (root.differed_then || differs);
  root.reading = reading;
  if (differs) root.awaiters = awaiters;
}

// uvloop's loop is native code.
bool LoopFrames::is_idle(std::span<const Frame> frames) {
  const auto innermost = std::ranges::find_if(frames, is_python);
  const auto is_uvloop = [](const Frame& frame) { return is_in_file(frame, "/uvloop/"); };
  if (std::any_of(frames.begin(), innermost, is_uvloop)) return true;
  if (innermost == frames.end() || !function_of(*innermost->code).is_select) return false;
  const auto caller = std::find_if(innermost + 1, frames.end(), is_python);
  return caller != frames.end() && function_of(*caller->code).is_loop;
}

// A sample does not say which task it is of, only which function that started in. So it gets
// awaiters only if they are the same for all such tasks: those just seen, or else all ever seen.
std::optional<TaskRoot> LoopFrames::root_of(std::span<const Frame> frames, uint64_t reading) {
  bool is_called_by_task = false;
  for (size_t index = frames.size(); index-- > 0;) {
    const Frame& frame = frames[index];
    is_called_by_task |= is_in_file(frame, "/_asyncio.");
    if (!is_python(frame)) continue;
    const Function& function = function_of(*frame.code);
    if (const auto found = roots_.find(function.key); found != roots_.end()) {
      const Root& root = found->second;
      const bool is_sure = root.reading == reading ? !root.differed_then : !root.ever_differed;
      return TaskRoot{index + 1, is_sure ? root.awaiters : std::vector<CodeFrame>()};
    }
    // A task also calls the library, to schedule itself.
    if (std::exchange(is_called_by_task, false) && !function.is_library) return TaskRoot{index + 1};
  }
  return std::nullopt;
}

}  // namespace unspool::runtimes::cpython
