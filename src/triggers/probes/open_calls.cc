#include "triggers/probes/open_calls.h"

#include <bpf/bpf.h>

#include "base/clock.h"
#include "runtimes/memory.h"

namespace unspool::triggers {
namespace {

uint64_t age(uint64_t started, uint64_t now) { return now - std::min(now, started); }

}  // namespace

OpenCalls::OpenCalls(const probes::WatchList& watch_list, const kernel::BpfObject& bpf,
                     Workspace& workspace)
    : watch_list_(watch_list), bpf_(bpf), workspace_(workspace) {
  for (const probes::Request& request : watch_list.requests()) {
    const bool is_timed = sure_after_.emplace_back(probes::sure_after(request)) != UINT64_MAX;
    has_timed_alarms_ |= is_timed && request.purpose == probes::Purpose::alarm;
  }
}

// This is the test of bpf/followed_calls.h, which a process that has exited fails too. A system
// call has no frame, and `pid` is then its thread.
bool OpenCalls::is_abandoned(Pid pid, uint64_t goroutine, uint64_t frame,
                             uint64_t return_address) const {
  if (!UNSPOOL_X86 || return_address == 0) return pid != 0 && !workspace_.system.is_running(pid);
  const runtimes::Memory memory(workspace_.system, pid);
  const uint64_t top = goroutine != 0 ? memory.pointer(goroutine + abi::GO_STACK_TOP) : 0;
  return memory.pointer(top + frame) != return_address;
}

void OpenCalls::review_followed(uint64_t now, bool is_ending) {
  stacks::CallFilter& calls = workspace_.recorder.calls();
  if (!calls.is_on()) return;
  absl::flat_hash_map<uint64_t, uint64_t> under_way;
  for (const auto& [caller, call] :
       bpf_.entries<abi::caller, abi::followed_call>("followed_calls")) {
    // A call that began after `now` may not even have pushed its return address.
    if (call.started < now && is_abandoned(caller.tid != 0 ? caller.tid : caller.pid,
                                           caller.goroutine, call.frame, call.return_address)) {
      // It may just as well have returned, and another have taken its place.
      abi::followed_call latest{};
      const int map = bpf_.map_fd("followed_calls");
      if (bpf_map_lookup_elem(map, &caller, &latest) == 0 && latest.started == call.started &&
          call.started + kSecond < now) {
        bpf_map_delete_elem(map, &caller);
      }
      continue;
    }
    uint64_t& since = under_way.try_emplace(call.id, call.started).first->second;
    since = std::min(since, call.started);
    if (age(call.started, now) > sure_after_[watch_list_.watches().at(call.site).request]) {
      calls.choose(call.id);
    }
    if (is_ending) calls.end({call.id, caller.pid, caller.tid, call.started, now, true}, false);
  }
  calls.review(under_way, now);
}

std::vector<OpenCalls::Overdue> OpenCalls::take_overdue(uint64_t now) {
  std::vector<Overdue> found;
  if (!has_timed_alarms_) return found;
  for (const auto& [key, call] : bpf_.entries<abi::call_key, abi::probe_call>("open_calls")) {
    const probes::Watch& watch = watch_list_.watches().at(key.site);
    const uint64_t elapsed = age(call.started, now);
    if (watch.purpose != probes::Purpose::alarm || elapsed <= sure_after_[watch.request] ||
        overdue_.contains(call.started)) {
      continue;
    }
    // A call that has just returned looks abandoned too, but then has a record on its way.
    if (is_abandoned(key.owner, key.goroutine, key.frame, call.return_address)) continue;
    overdue_.insert(call.started);
    found.push_back({key.site, elapsed});
  }
  return found;
}

uint64_t followed_call_of(const kernel::BpfObject& bpf, Pid pid, uint64_t goroutine) {
  const abi::caller caller = abi::caller_of(pid, 0, goroutine);
  abi::followed_call call{};
  bpf_map_lookup_elem(bpf.map_fd("followed_calls"), &caller, &call);
  return call.id;
}

}  // namespace unspool::triggers
