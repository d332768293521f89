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
  bool is_tail_call = false;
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
    const auto first = static_cast<uint32_t>(layout_.steps.size());
    layout_.steps.insert(layout_.steps.end(), code.begin(), code.end());
    return first;
  }

  void add_plan(const Watch& watch, uint32_t flags) {
    const probes::Plan& plan = watch.plan;
    if (plan.is_paired) flags |= abi::SITE_PAIRED;
    if (plan.shows_stack) flags |= abi::SITE_STACK;
    if (plan.shows_branches) flags |= abi::SITE_BRANCHES;
    if (watch.site.in_goroutine) flags |= abi::SITE_IN_GOROUTINE;
    if (plan.decides_on_return) flags |= abi::SITE_DECIDES_ON_RETURN;
    // A call that is filtered on its return may turn out not to be shown, so its entry is sent only
    // if a rejection would be sent too.
    if (plan.decides_on_return && (flags & abi::SITE_SENDS_REJECTION) == 0)
      flags &= ~abi::SITE_SENDS_ENTRY;
    layout_.sites.push_back({.on_entry = add_steps(plan.on_entry),
                             .on_return = add_steps(plan.on_return),
                             .entry_size = static_cast<uint16_t>(plan.entry_size),
                             .size = static_cast<uint16_t>(plan.size),
                             .flags = flags});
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

  void add_user_site(const Watch& watch, uint32_t number) {
    at({watch.site.object, watch.site.address}, watch.site.semaphore).entries.push_back(number);
    if (!watch.plan.is_paired) return;
    for (const CodeAddress place : watch.returns.instructions) at(place).returns.push_back(number);
    for (const probes::Returns::TailCall& call : watch.returns.tail_calls) {
      at(call.jump).returns.push_back(number);
      at(call.jump).is_tail_call = true;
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
    layout_.points.push_back(
        {.first = static_cast<uint32_t>(layout_.point_sites.size()),
         .entries = static_cast<uint16_t>(sites.entries.size()),
         .returns = static_cast<uint16_t>(sites.landings.size() + sites.returns.size()),
         .landings = static_cast<uint16_t>(sites.landings.size()),
         .is_tail_call = sites.is_tail_call});
    for (const auto* list : {&sites.entries, &sites.landings, &sites.returns}) {
      layout_.point_sites.insert(layout_.point_sites.end(), list->begin(), list->end());
    }
  }

  const std::vector<Watch>& watches_;
  std::map<CodeAddress, std::vector<uint32_t>> needing_landings_;  // Site numbers, by function.
  ProbeLayout layout_;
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
