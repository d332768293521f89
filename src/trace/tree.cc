#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "base/clock.h"
#include "base/units.h"
#include "trace/hit.h"
#include "trace/text.h"

namespace unspool::trace {
namespace {

// A tree is held back until its root returns, so that each call can be shown with its result.
constexpr size_t kMostHeldLines = 10'000;
constexpr uint64_t kLongestHold = kSecond;
constexpr size_t kDeepestIndent = 100;

bool is_same_call(const abi::probe_record& entry, const abi::probe_record& end) {
  return entry.site == end.site && entry.call.started == end.call.started;
}

// Whether `open`'s frame must be gone, by a throw or a jump, for `next` to begin where it does. A
// tail call takes over both the frame and the return address.
bool is_abandoned(const abi::probe_record& open, const abi::probe_record& next) {
  if (open.call.return_address == 0 || next.call.return_address == 0 ||
      next.phase != abi::PHASE_ENTRY)
    return false;
  if (next.call.frame != open.call.frame) return next.call.frame > open.call.frame;
  return next.site == open.site || next.call.return_address != open.call.return_address;
}

// The calls of one thread or goroutine.
class Tree {
 public:
  explicit Tree(uint64_t origin_ns) : origin_ns_(origin_ns) {}

  bool is_finished() const { return open_.empty(); }
  bool is_full() const { return lines_.size() >= kMostHeldLines; }
  bool has_waited(uint64_t now) const {
    return !lines_.empty() && now >= lines_.front().event.start_ns() + kLongestHold;
  }

  void add(const Hit& event) {
    if (event.is_entry() || event.record.phase == abi::PHASE_HIT) return begin(event);
    const auto call = std::find_if(open_.rbegin(), open_.rend(), [&](const Open& open) {
      return is_same_call(open.entry, event.record);
    });
    // Without its entry, which was lost, a call goes where it ended.
    const bool is_held = call != open_.rend() && call->line >= lines_written_;
    const size_t line = is_held ? call->line - lines_written_ : lines_.size();
    const bool was_shown = call != open_.rend() && !is_held && !event.plan().decides_on_return;
    if (call != open_.rend()) open_.erase(std::prev(call.base()), open_.end());
    if (is_held) {
      lines_[line].event = event;
    } else {
      lines_.push_back({event, open_.size(), was_shown});
    }
  }

  void flush(std::string& out) {
    for (const Line& line : lines_) {
      const Hit& event = line.event;
      if (event.record.phase == abi::PHASE_REJECTED_RETURN) continue;
      // Nor is a call shown that its return might have rejected.
      if (event.is_entry() && event.plan().decides_on_return) continue;
      append_columns(out, event, line.is_repeat ? event.end_ns() : event.start_ns(), origin_ns_);
      const std::string duration = event.is_return()  ? format_duration(event.record.duration)
                                   : event.is_entry() ? "..."
                                   : event.is_end()   ? "?"
                                                      : "";
      fmt::format_to(std::back_inserter(out), "{:>10}  {:{}}{}", duration, "",
                     2 * std::min(line.depth, kDeepestIndent), line.is_repeat ? "<- " : "");
      append_call(out, event);
      if (!event.is_entry()) append_results(out, event);
      out += '\n';
      if (!line.is_repeat) append_stack(out, event);
      append_branches(out, event);
    }
    lines_written_ += lines_.size();
    lines_.clear();
  }

 private:
  struct Line {
    Hit event;
    size_t depth = 0;
    bool is_repeat = false;  // The call was shown before it returned.
  };

  struct Open {
    abi::probe_record entry;
    size_t line = 0;  // Counting those written.
  };

  void begin(const Hit& event) {
    const auto gone = std::ranges::find_if(
        open_, [&](const Open& open) { return is_abandoned(open.entry, event.record); });
    open_.erase(gone, open_.end());
    lines_.push_back({event, open_.size()});
    if (event.is_entry()) open_.push_back({event.record, lines_written_ + lines_.size() - 1});
  }

  uint64_t origin_ns_;
  std::vector<Line> lines_;
  size_t lines_written_ = 0;
  std::vector<Open> open_;  // Outermost first.
};

class TreeWriter final : public Writer {
 public:
  explicit TreeWriter(const WriterOptions& options) : origin_ns_(options.origin_ns) {}

  void write(const Hit& event, std::string& out) override {
    const abi::probe_record& record = event.record;
    const uint64_t owner = record.call.goroutine != 0 ? record.call.goroutine : record.header.tid;
    const auto tree = trees_.try_emplace({record.header.pid, owner}, origin_ns_).first;
    tree->second.add(event);
    if (tree->second.is_finished() || tree->second.is_full()) tree->second.flush(out);
    if (tree->second.is_finished()) trees_.erase(tree);
  }

  void pass_time(uint64_t now, std::string& out) override {
    for (auto& [owner, tree] : trees_) {
      if (tree.has_waited(now)) tree.flush(out);
    }
  }

 private:
  uint64_t origin_ns_;
  std::map<std::pair<uint32_t, uint64_t>, Tree> trees_;
};

}  // namespace

std::unique_ptr<Writer> make_tree_writer(const WriterOptions& options) {
  return std::make_unique<TreeWriter>(options);
}

}  // namespace unspool::trace
