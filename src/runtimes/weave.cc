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

auto count_anchors(const Walk& walk, uint32_t anchor) {
  return std::ranges::count(walk.frames, anchor, &abi::runtime_frame::anchor);
}

bool has_chains(const Walk& walk) { return count_anchors(walk, abi::ANCHOR_END_OF_CHAIN) > 0; }

class Placer {
 public:
  Placer(const Walk& walk, std::span<const RoleAndEnd> natives) : walk_(walk), natives_(natives) {}

  // Innermost first.
  std::vector<Group> place() {
    std::vector<Group> groups;
    const uint32_t first = start_counting();
    for (uint32_t begin = first, end = first + 1; end <= walk_.frames.size(); ++end) {
      uint32_t anchor = walk_.frames[end - 1].anchor;
      if (anchor == abi::ANCHOR_AS_CALLER) {
        if (end < walk_.frames.size() || walk_.outcome != abi::RUNTIME_TOO_DEEP) continue;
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
    std::ranges::stable_sort(groups, {}, &Group::native);
    groups.erase(std::ranges::unique(groups, {}, &Group::native).begin(), groups.end());
    return groups;
  }

 private:
  // Where frames are matched to calls of the loop by counting, this passes over the innermost calls
  // that have none. Returns the first frame that can be trusted.
  uint32_t start_counting() {
    if (counted_ == 0 || walk_.outcome != abi::RUNTIME_COMPLETE) return 0;
    const auto loops = std::ranges::count(natives_, Role::loop, &RoleAndEnd::role);
    uint32_t first = 0;
    // The innermost call may have yet to take up its frame, or have dropped it already.
    auto idle = loops == counted_ + 1 ? 1 : 0;
    const auto chains = count_anchors(walk_, abi::ANCHOR_END_OF_CHAIN);
    if (chains > 2 || (chains > 0 && loops != counted_ + idle)) {
      // Nothing says which of two subinterpreters entered the other, or a subinterpreter's state is
      // borrowed by another thread, or from one. The last chain is the main interpreter's, which is
      // this thread's own and the outermost.
      first = static_cast<uint32_t>(walk_.frames.size() - 1);
      while (first > 0 && walk_.frames[first - 1].anchor != abi::ANCHOR_END_OF_CHAIN) --first;
      const auto own = static_cast<int>(walk_.frames.size() - 1 - first);
      if (loops < own) return static_cast<uint32_t>(walk_.frames.size());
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
    // A larger one is a signal frame that leads to another stack.
    constexpr uint32_t kLargestFrame = kMiB;
    for (size_t index = next_; index < natives_.size(); ++index) {
      const uint32_t start = index == 0 ? walk_.stack_pointer : natives_[index - 1].end;
      const uint32_t size = natives_[index].end - start;
      if (size > kLargestFrame || address - start >= size) continue;
      // A frame's unused slots may hold what is left of an earlier one.
      if ((anchor & abi::ANCHOR_FRAME_POINTER) != 0 && address + 16 != natives_[index].end) break;
      return natives_[index].role != Role::unrelated ? std::optional(index) : std::nullopt;
    }
    return std::nullopt;
  }

  const Walk& walk_;
  std::span<const RoleAndEnd> natives_;
  std::ptrdiff_t counted_ = count_anchors(walk_, abi::ANCHOR_NEXT_LOOP);
  size_t next_ = 0;
};

}  // namespace

Walk Walk::parse(ByteSpan record) {
  ByteReader reader(record);
  const auto head = reader.read<abi::runtime_record>();
  Walk walk{head.runtime, head.stack_pointer, static_cast<abi::runtime_outcome>(head.outcome)};
  walk.frame_ends.resize(head.native_frames);
  for (uint32_t& end : walk.frame_ends) end = reader.read<uint32_t>();
  reader.skip(head.native_frames % 2 * sizeof(uint32_t));
  walk.frames.resize(head.frames);
  for (abi::runtime_frame& frame : walk.frames) frame = reader.read<abi::runtime_frame>();
  return walk;
}

std::vector<WovenFrame> weave(const Walk& walk, std::span<const RoleAndEnd> natives,
                              bool show_dispatch) {
  const std::vector<Group> groups = Placer(walk, natives).place();
  std::vector<WovenFrame> woven;
  woven.reserve(natives.size() + walk.frames.size());
  const bool may_lack_chain = has_chains(walk);
  auto group = groups.begin();
  for (uint32_t index = 0; index < natives.size(); ++index) {
    const Role role = natives[index].role;
    const bool is_running = group != groups.end() && group->native == index;
    // Past a torn read, the loop's own frames stay to show that something is missing.
    const bool is_explained =
        !groups.empty() && (group != groups.end() || walk.outcome == abi::RUNTIME_COMPLETE);
    // So they do where a whole chain may be missing.
    const bool shows_gap = role == Role::loop && may_lack_chain;
    const bool is_hidden = role == Role::runner || shows_gap
                               ? is_running
                               : is_explained && (role == Role::loop || role == Role::dispatch);
    if (show_dispatch || !is_hidden) woven.push_back({false, index});
    if (!is_running) continue;
    for (uint32_t frame = group->begin; frame < group->end; ++frame) woven.push_back({true, frame});
    if (++group == groups.end() && walk.outcome == abi::RUNTIME_TOO_DEEP) break;
  }
  return woven;
}

}  // namespace unspool::runtimes
