// Probes processes through perf events that their threads and children inherit. The kernel puts a
// uprobe into exactly those address spaces that have such an event, at fork and at mmap, so a child
// is probed from its first instruction and no other user of the file is touched. Only a uprobe that
// is defined in tracefs can be inherited.

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include <algorithm>
#include <map>

#include "bpf/probe_abi.h"
#include "perf/perf_event.h"
#include "triggers/probes/links.h"
#include "triggers/probes/uprobe_definitions.h"

namespace unspool::triggers {
namespace {

// The points are limited because the kernel compares each new definition with all the others.
constexpr size_t kMostPoints = 16384;
// A perf event on one thread is enough to probe a whole process. Events on its other threads serve
// only the children that those threads start, so their number can be limited.
constexpr size_t kMostThreads = 256;

// Packs points into as few trace events as possible, since each event costs every fork a little and
// takes a tenth of a second to remove. The BPF program tells an event's points apart by their
// offsets within a page, so points with the same offset and different cookies need different
// events.
std::vector<std::vector<UprobePoint>> group_into_events(std::span<const UprobePoint> points) {
  std::vector<std::vector<UprobePoint>> events;
  std::map<uint32_t, std::vector<uint32_t>> cookies_by_place;  // One for each event.
  for (const UprobePoint& point : points) {
    std::vector<uint32_t>& cookies = cookies_by_place[UPROBE_KEY(0, point.address.value)];
    const auto event =
        static_cast<size_t>(std::ranges::find(cookies, point.cookie) - cookies.begin());
    if (event == cookies.size()) cookies.push_back(point.cookie);
    if (event == events.size()) events.emplace_back();
    events[event].push_back(point);
  }
  return events;
}

// The events count nothing, so they stay disabled: the BPF program runs regardless.
perf_event_attr idle_event(uint32_t type, uint64_t config) {
  perf_event_attr attr = perf::new_perf_attr(type, config);
  attr.disabled = 1;
  return attr;
}

// When the scheduler switches between two tasks whose perf events are all copies of each other's,
// it swaps the events to save time. The task that exits first then takes the other's probes with
// it. From Linux 6.12, an inherited event with this sample type forbids the swap.
constexpr uint64_t kNeverSwapped = PERF_SAMPLE_READ | PERF_SAMPLE_TID;

bool can_forbid_swaps() {
  perf_event_attr attr = idle_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  attr.inherit = 1;
  attr.sample_type = kNeverSwapped;
  try {
    return static_cast<bool>(perf::open_perf_event(attr, 0, -1, "a trial"));
  } catch (const Error& error) {
    if (error.error_number() != EINVAL) throw;
    return false;
  }
}

// Defines the points as trace events, and opens inheritable perf events for them on the target's
// threads. The caller's thread adds the first points; the collection thread then calls it under the
// collector's lock.
class InheritedUprobes final : public UprobeMethod {
 public:
  InheritedUprobes(kernel::BpfObject& bpf, CookieProgram& program, Log& log)
      : bpf_(bpf), program_(program), log_(log) {}

  UprobeGroup add(std::span<const UprobePoint> points, UprobeLinks& links) override {
    std::vector<uint32_t> ids;
    std::map<std::pair<const elf::File*, ElfAddress>, uint32_t> event_of;
    std::vector<Refusal> refusals;
    for (const std::vector<UprobePoint>& group : group_into_events(points)) {
      const auto open = [&](size_t first, size_t count) {
        const auto part = std::span(group).subspan(first, count);
        UniqueFd holder = add_event(part, links, ids);
        for (const UprobePoint& each : part) event_of[{each.file.get(), each.address}] = ids.back();
        return holder;
      };
      std::ranges::move(attach_all(group.size(), true, open, holders_),
                        std::back_inserter(refusals));
    }
    log_.verbose("attaching to {} instructions by inherited perf events", points.size());
    report_refusals(refusals, points.size(), log_);
    for (const UprobePoint& point : points) {
      const auto event = event_of.find({point.file.get(), point.address});
      if (event != event_of.end()) put_to_use(event->second, point);
    }
    groups_.push_back(std::move(ids));
    return groups_.size() - 1;
  }

  // A child that has inherited its parent's perf events gets its own too, because the parent's may
  // be closed while the child still runs.
  void enter(UprobeGroup group, Pid pid, Heirs heirs, std::vector<UniqueFd>& links) override {
    open_in_threads(groups_[group], pid, heirs, "a new process's probes", links);
  }

  bool is_inherited() const override { return true; }
  std::vector<UniqueFd> release() override { return std::move(holders_); }

 private:
  // Defines a trace event, opens it in each process, and returns the descriptor that holds the BPF
  // program. A trace event runs its program once for a hit in any process that has one of its perf
  // events, so the holder can be on the janitor, which never hits a probe.
  UniqueFd add_event(std::span<const UprobePoint> points, UprobeLinks& links,
                     std::vector<uint32_t>& ids) {
    const uint32_t id = definitions_.define(points);
    const std::string name =
        fmt::format("{} at {:#x}", points.front().file->path(), points.front().address.value);
    perf_event_attr attr = idle_event(PERF_TYPE_TRACEPOINT, id);
    attr.enable_on_exec = 1;  // This spares the kernel a search for the janitor's mappings.
    UniqueFd holder = program_.attach_to_event(
        perf::open_perf_event(attr, static_cast<int>(definitions_.janitor()), -1, name),
        abi::COOKIE_IS_EVENT | id);
    UprobeLinks opened;
    for (const auto& [pid, own] : links) {
      open_in_threads({&id, 1}, pid, Heirs::children, name, opened[pid]);
    }
    for (auto& [pid, events] : opened) std::ranges::move(events, std::back_inserter(links[pid]));
    ids.push_back(id);
    return holder;
  }

  void open_in_threads(std::span<const uint32_t> ids, Pid pid, Heirs heirs, const std::string& name,
                       std::vector<UniqueFd>& links) const {
    size_t opened = 0;
    for (const Pid tid : process::threads_of(pid)) {
      try {
        open_in_thread(ids, static_cast<int>(tid), heirs, name, links);
        if (++opened == (heirs == Heirs::children ? kMostThreads : 1)) return;
      } catch (const Error& error) {
        if (error.error_number() == EMFILE && opened > 0) return;
        if (error.error_number() != ESRCH) throw;
      }
    }
  }

  void open_in_thread(std::span<const uint32_t> ids, int tid, Heirs heirs, const std::string& name,
                      std::vector<UniqueFd>& links) const {
    const bool is_inherited = heirs == Heirs::children;
    if (is_inherited && !can_forbid_swaps_ && !ids.empty()) {
      // Give the thread one event that its children don't inherit. Their events are then not copies
      // of the thread's, so the scheduler can't swap them (see kNeverSwapped).
      links.push_back(perf::open_perf_event(idle_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY),
                                            tid, -1, name));
    }
    for (const uint32_t id : ids) {
      perf_event_attr attr = idle_event(PERF_TYPE_TRACEPOINT, id);
      attr.inherit = is_inherited ? 1 : 0;
      attr.sample_type = is_inherited && can_forbid_swaps_ ? kNeverSwapped : 0;
      links.push_back(perf::open_perf_event(attr, tid, -1, name));
    }
  }

  void put_to_use(uint32_t event, const UprobePoint& point) const {
    const uint32_t key = UPROBE_KEY(event, point.address.value);
    if (bpf_map_update_elem(bpf_.map_fd("uprobe_cookies"), &key, &point.cookie, BPF_ANY) != 0) {
      throw Error::from_errno("can't probe more instructions in {}", point.file->path());
    }
  }

  kernel::BpfObject& bpf_;
  CookieProgram& program_;
  Log& log_;
  bool can_forbid_swaps_ = can_forbid_swaps();
  UprobeDefinitions definitions_;
  std::vector<UniqueFd> holders_;
  std::vector<std::vector<uint32_t>> groups_;  // The ids of each group's trace events.
};

}  // namespace

std::unique_ptr<UprobeMethod> make_inherited_uprobes(kernel::BpfObject& bpf, CookieProgram& program,
                                                     Workspace& workspace, size_t most_points) {
  if (most_points > kMostPoints) {
    throw Error(ErrorKind::unsupported, "at most {} probed instructions can be inherited",
                format_count(kMostPoints));
  }
  auto method = std::make_unique<InheritedUprobes>(bpf, program, workspace.log);
  // Another trigger may use the map too.
  bpf.set_max_entries("uprobe_cookies",
                      bpf_map__max_entries(bpf.map("uprobe_cookies")) + most_points);
  return method;
}

}  // namespace unspool::triggers
