#include "triggers/probes/layout.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "probes/sites/object.h"

namespace unspool::triggers {
namespace {

using probes::CodeAddress;
using probes::ProbeKind;
using probes::Watch;

// The numbers of the sites that begin or end at one point.
struct Sites {
  std::vector<uint32_t> entries;
  std::vector<uint32_t> landings;
  std::vector<uint32_t> returns;
  abi::probe_point point{};  // All but its `first` and its counts.
};

// Builds the layout, within one call of lay_out().
class Builder {
 public:
  explicit Builder(const std::vector<Watch>& watches) : watches_(watches) {
    for (uint32_t number = 0; number < watches.size(); ++number) {
      const Watch& watch = watches[number];
      if (!watch.plan.is_paired || !watch.returns.needs_landings()) continue;
      needing_landings_[{watch.site.object, watch.site.function}].push_back(number);
    }
  }

  void add(uint32_t number, uint32_t flags) {
    const Watch& watch = watches_[number];
    add_plan(watch, flags);
    if (watch.site.object != nullptr) {
      add_user_site(watch, number);
    } else if (watch.site.kind == ProbeKind::syscall) {
      add_system_call(watch, number);
    } else {
      add_kernel_site(watch, number);
    }
  }

  ProbeLayout finish() && {
    if (points_.size() > abi::COOKIE_IS_EVENT) {
      throw Error(ErrorKind::usage, "at most {} places can be probed at once",
                  int{abi::COOKIE_IS_EVENT});
    }
    for (Sites& sites : points_) add_point(sites);
    return std::move(layout_);
  }

 private:
  uint32_t add_steps(const probes::PlanSteps& code) {
    if (code.size() <= 1) return abi::NO_PLAN;
    // The sites of a glob often have the same plan.
    const auto [known, is_new] = plans_.try_emplace(probes::bytes_of(code), layout_.steps.size());
    if (is_new) layout_.steps.insert(layout_.steps.end(), code.begin(), code.end());
    return known->second;
  }

  void add_plan(const Watch& watch, uint32_t flags) {
    const probes::Plan& plan = watch.plan;
    if (plan.is_paired) flags |= abi::SITE_PAIRED;
    if (plan.shows_stack) flags |= abi::SITE_STACK;
    if (plan.shows_branches) flags |= abi::SITE_BRANCHES;
    if (watch.site.in_goroutine) flags |= abi::SITE_IN_GOROUTINE;
    if (plan.decides_on_return) flags |= abi::SITE_DECIDES_ON_RETURN;
    if (!watch.stand_ins.entries.empty()) flags |= abi::SITE_AT_STAND_IN;
    if (watch.purpose == probes::Purpose::alarm) flags |= abi::SITE_SENDS_RECORDS;
    if (watch.purpose == probes::Purpose::during) {
      flags |= abi::SITE_SENDS_RECORDS | abi::SITE_SENDS_REJECTION | abi::SITE_IS_FOLLOWED;
    }
    if (!plan.columns.empty()) flags |= abi::SITE_HAS_KEY;
    if (plan.measures_duration) flags |= abi::SITE_MEASURES_DURATION;
    if (plan.measured && plan.measured->is_signed) flags |= abi::SITE_MEASURE_IS_SIGNED;
    // A call that is filtered on its return may turn out not to be shown, so its entry is sent only
    // if a rejection would be sent too.
    if (plan.decides_on_return && (flags & abi::SITE_SENDS_REJECTION) == 0)
      flags &= ~abi::SITE_SENDS_ENTRY;
    layout_.sites.push_back({.on_entry = add_steps(plan.on_entry),
                             .on_return = add_steps(plan.on_return),
                             .entry_size = static_cast<uint16_t>(plan.entry_size),
                             .size = static_cast<uint16_t>(plan.size),
                             .flags = flags,
                             .reread_values = plan.reread_values});
  }

  uint32_t new_point() {
    points_.emplace_back();
    return static_cast<uint32_t>(points_.size() - 1);
  }

  // Returns the sites of the point at an instruction, adding the point if it is new. One attachment
  // serves everything that happens at an instruction, because the kernel runs several attachments
  // in no set order.
  Sites& at(CodeAddress place, std::optional<ElfAddress> semaphore = std::nullopt) {
    const auto [known, is_new] = uprobes_.try_emplace(place, layout_.uprobes.size());
    if (is_new) layout_.uprobes.push_back({place.object->file(), place.address, new_point()});
    UprobePoint& uprobe = layout_.uprobes[known->second];
    if (semaphore) uprobe.semaphore = semaphore;
    return points_[uprobe.cookie];
  }

  void add_user_entry(const Watch& watch, uint32_t number) {
    const probes::Site& site = watch.site;
    const bool uses_caller = watch.plan.is_paired || !site.folded.empty();
    if (watch.stand_ins.entries.empty()) {
      Sites& own = at({site.object, site.address}, site.semaphore);
      own.entries.push_back(number);
      if (uses_caller) own.point.reads_return_address = 1;
    }
    for (const probes::StandIns::Entry& entry : watch.stand_ins.entries) {
      Sites& other = at({site.object, entry.address});
      other.entries.push_back(number);
      other.point.call_size = entry.call_size;
      other.point.to_site = static_cast<int32_t>(site.address.value - entry.address.value);
      if (uses_caller && entry.call_size == 0) other.point.reads_return_address = 1;
    }
  }

  void add_user_site(const Watch& watch, uint32_t number) {
    add_user_entry(watch, number);
    for (const probes::StandIns::Return& end : watch.stand_ins.returns) {
      Sites& other = at({watch.site.object, end.address});
      if (std::ranges::count(other.landings, number) == 0) other.landings.push_back(number);
      other.point.past_landing = end.past_landing;
    }
    if (!watch.plan.is_paired || !watch.stand_ins.returns.empty()) return;
    for (const CodeAddress place : watch.returns.instructions) at(place).returns.push_back(number);
    for (const probes::Returns::TailCall& call : watch.returns.tail_calls) {
      at(call.jump).returns.push_back(number);
      at(call.jump).point.is_tail_call = 1;
    }
    // A traced function that this one jumps to returns to this one's callers, so its calls can end
    // at the same landings.
    std::set<uint32_t> ending{number};
    for (const CodeAddress function : watch.returns.functions) {
      ending.insert(needing_landings_[function].begin(), needing_landings_[function].end());
    }
    for (const CodeAddress place : watch.returns.landings) {
      std::vector<uint32_t>& landings = at(place).landings;
      std::ranges::copy_if(ending, std::back_inserter(landings),
                           [&](uint32_t each) { return std::ranges::count(landings, each) == 0; });
    }
  }

  void add_system_call(const Watch& watch, uint32_t number) {
    const size_t entry = size_t{2} * watch.site.number;
    layout_.has_system_calls = true;
    layout_.has_system_call_exits |= watch.plan.is_paired;
    points_.at(entry).entries.push_back(number);
    if (watch.plan.is_paired) points_.at(entry + 1).returns.push_back(number);
  }

  void add_kernel_site(const Watch& watch, uint32_t number) {
    const probes::Site& site = watch.site;
    const auto [known, is_new] = kernel_points_.try_emplace(
        {site.kind, site.symbol, site.kernel_address, site.number}, layout_.kernel_points.size());
    if (is_new) layout_.kernel_points.push_back({&site, new_point()});
    KernelPoint& point = layout_.kernel_points[known->second];
    points_[point.entry].entries.push_back(number);
    if (!watch.plan.is_paired) return;
    if (!point.exit) point.exit = new_point();
    points_[*point.exit].returns.push_back(number);
  }

  void add_point(Sites& sites) {
    if (sites.entries.size() > abi::MAX_POINT_ENTRIES) {
      throw Error(ErrorKind::usage, "more than {} probes match {}", int{abi::MAX_POINT_ENTRIES},
                  watches_[sites.entries[0]].site.name);
    }
    for (std::vector<uint32_t>* ending : {&sites.landings, &sites.returns}) {
      if (ending->size() > abi::MAX_POINT_RETURNS) {
        throw Error(ErrorKind::usage,
                    "more than {} traced functions end in the same tail call as {}",
                    int{abi::MAX_POINT_RETURNS}, watches_[ending->front()].site.name)
            .with_remedy("match fewer, or probe their entries alone");
      }
      // A function that was tail-called must end before the function that jumped to it. The jumping
      // function reaches every function that its callee does, and itself besides, so sorting by the
      // number of functions reached puts the callee first.
      std::ranges::stable_sort(
          *ending, {}, [&](uint32_t number) { return watches_[number].returns.functions.size(); });
    }
    std::ranges::stable_partition(
        sites.entries, [&](uint32_t number) { return watches_[number].stand_ins.entries.empty(); });
    abi::probe_point& point = layout_.points.emplace_back(sites.point);
    point.first = static_cast<uint32_t>(layout_.point_sites.size());
    point.entries = static_cast<uint16_t>(sites.entries.size());
    point.returns = static_cast<uint16_t>(sites.landings.size() + sites.returns.size());
    point.landings = static_cast<uint16_t>(sites.landings.size());
    if (!sites.returns.empty()) point.reads_return_address = 1;
    for (const auto* list : {&sites.entries, &sites.landings, &sites.returns}) {
      layout_.point_sites.insert(layout_.point_sites.end(), list->begin(), list->end());
    }
  }

  const std::vector<Watch>& watches_;
  std::map<CodeAddress, std::vector<uint32_t>> needing_landings_;  // Site numbers, by function.
  ProbeLayout layout_;
  std::map<std::string_view, uint32_t> plans_;  // Where each starts, by its bytes.
  std::vector<Sites> points_{size_t{2} * abi::MAX_SYSTEM_CALLS};
  // Each of these maps gives an index into the layout's list of the same name.
  std::map<CodeAddress, size_t> uprobes_;
  std::map<std::tuple<ProbeKind, std::string, RuntimeAddress, uint32_t>, size_t> kernel_points_;
};

}  // namespace

ProbeLayout lay_out(const std::vector<Watch>& watches, uint32_t flags) {
  Builder builder(watches);
  for (uint32_t number = 0; number < watches.size(); ++number) builder.add(number, flags);
  return std::move(builder).finish();
}

}  // namespace unspool::triggers
