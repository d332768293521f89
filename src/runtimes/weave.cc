#include "runtimes/weave.h"

#include <algorithm>
#include <optional>

#include "base/units.h"

namespace unspool::runtimes {
namespace {

// Consecutive interpreted frames that one native frame is running.
struct Group {
  uint32_t begin = 0;
  uint32_t end = 0;
  size_t native = 0;
};

auto count_anchors(const FrameList& list, uint32_t anchor) {
  return std::ranges::count(list.frames, anchor, &abi::runtime_frame::anchor);
}

bool has_chains(const FrameList& list) { return count_anchors(list, abi::ANCHOR_END_OF_CHAIN) > 0; }

// Finds the native frame that is running each group of listed frames, for one call of weave().
class Placer {
 public:
  Placer(const FrameList& list, uint32_t stack_pointer, std::span<const RoleAndEnd> natives)
      : list_(list), stack_pointer_(stack_pointer), natives_(natives) {}

  // Returns the groups, innermost first.
  std::vector<Group> place() {
    std::vector<Group> groups;
    const uint32_t first = start_counting();
    for (uint32_t begin = first, end = first + 1; end <= list_.frames.size(); ++end) {
      uint32_t anchor = list_.frames[end - 1].anchor;
      if (anchor == abi::ANCHOR_AS_CALLER) {
        if (end < list_.frames.size() || list_.outcome != abi::RUNTIME_TOO_DEEP) continue;
        anchor = abi::ANCHOR_NEXT_LOOP;
      }
      if (anchor == abi::ANCHOR_END_OF_CHAIN) {
        if (counted_ == 0) next_ = 0;
      } else if (const auto native =
                     anchor == abi::ANCHOR_NEXT_LOOP ? next_loop() : holder_of(anchor)) {
        groups.push_back({begin, end, *native});
        next_ = *native + 1;
      }
      begin = end;
    }
    // If there are fewer calls of the loop than expected, the outermost has the remaining frames.
    if (counted_ > 0 && list_.outcome == abi::RUNTIME_COMPLETE && !has_chains(list_) &&
        !groups.empty()) {
      groups.back().end = static_cast<uint32_t>(list_.frames.size());
    }
    std::ranges::stable_sort(groups, {}, &Group::native);
    groups.erase(std::ranges::unique(groups, {}, &Group::native).begin(), groups.end());
    return groups;
  }

 private:
  // Where frames are matched to calls of the loop by counting, this passes over the innermost calls
  // that have no frame. Returns the first frame that can be trusted.
  uint32_t start_counting() {
    if (counted_ == 0 || list_.outcome != abi::RUNTIME_COMPLETE) return 0;
    const auto loops = std::ranges::count(natives_, Role::loop, &RoleAndEnd::role);
    uint32_t first = 0;
    // The innermost call may have yet to take up its frame, or have dropped it already.
    auto idle = loops == counted_ + 1 ? 1 : 0;
    const auto chains = count_anchors(list_, abi::ANCHOR_END_OF_CHAIN);
    // Or the innermost frame may be waiting for its call to begin.
    if (chains == 0 && loops == counted_ - 1 && list_.frames[0].anchor == abi::ANCHOR_NEXT_LOOP)
      return 1;
    if (chains > 2 || (chains > 0 && loops != counted_ + idle)) {
      // Nothing says which of two subinterpreters entered the other, or whether a subinterpreter's
      // state is being used by a thread that did not make it. The last chain is the main
      // interpreter's, which is this thread's own and the outermost.
      first = static_cast<uint32_t>(list_.frames.size() - 1);
      while (first > 0 && list_.frames[first - 1].anchor != abi::ANCHOR_END_OF_CHAIN) --first;
      const auto own = static_cast<int>(list_.frames.size() - 1 - first);
      if (loops < own) return static_cast<uint32_t>(list_.frames.size());
      idle = static_cast<int>(loops - own);
    }
    for (; idle > 0; --idle) next_ = next_loop().value_or(0) + 1;
    return first;
  }

  std::optional<size_t> next_loop() const {
    for (size_t index = next_; index < natives_.size(); ++index) {
      if (natives_[index].role == Role::loop) return index;
    }
    return std::nullopt;
  }

  std::optional<size_t> holder_of(uint32_t anchor) const {
    const uint32_t address = anchor & ~uint32_t{7};
    // A frame that seems larger than this is a signal frame that leads to another stack.
    constexpr uint32_t kLargestFrame = kMiB;
    for (size_t index = next_; index < natives_.size(); ++index) {
      const uint32_t start = index == 0 ? stack_pointer_ : natives_[index - 1].end;
      const uint32_t size = natives_[index].end - start;
      if (size > kLargestFrame || address - start >= size) continue;
      // A frame's unused words may hold what is left of an earlier frame.
      if ((anchor & abi::ANCHOR_FRAME_POINTER) != 0 && address + 16 != natives_[index].end) break;
      return natives_[index].role != Role::unrelated ? std::optional(index) : std::nullopt;
    }
    return std::nullopt;
  }

  const FrameList& list_;
  uint32_t stack_pointer_;
  std::span<const RoleAndEnd> natives_;
  std::ptrdiff_t counted_ = count_anchors(list_, abi::ANCHOR_NEXT_LOOP);
  size_t next_ = 0;
};

}  // namespace

std::vector<WovenFrame> weave(const FrameList& list, uint32_t stack_pointer,
                              std::span<const RoleAndEnd> natives, bool show_dispatch) {
  const std::vector<Group> groups = Placer(list, stack_pointer, natives).place();
  std::vector<WovenFrame> woven;
  woven.reserve(natives.size() + list.frames.size());
  const bool may_lack_chain = has_chains(list);
  auto group = groups.begin();
  for (uint32_t index = 0; index < natives.size(); ++index) {
    const Role role = natives[index].role;
    const bool is_running = group != groups.end() && group->native == index;
    // Past a torn read, the loop's own frames stay to show that something is missing.
    const bool is_explained =
        !groups.empty() && (group != groups.end() || list.outcome == abi::RUNTIME_COMPLETE);
    // They also stay where a whole chain of frames may be missing.
    const bool shows_gap = role == Role::loop && may_lack_chain;
    const bool is_hidden = role == Role::runner || shows_gap
                               ? is_running
                               : is_explained && (role == Role::loop || role == Role::dispatch);
    if (show_dispatch || !is_hidden) woven.push_back({false, index});
    if (!is_running) continue;
    for (uint32_t frame = group->begin; frame < group->end; ++frame)
      woven.push_back({true, frame, index});
    if (++group == groups.end() && list.outcome == abi::RUNTIME_TOO_DEEP) break;
  }
  return woven;
}

}  // namespace unspool::runtimes
