#include "probes/watch_list.h"

#include <algorithm>
#include <span>

#include "probes/plans/field_lookup.h"
#include "probes/sites/object.h"
#include "symbols/demangle.h"

namespace unspool::probes {
namespace {

// Gathers one kind of problem from all of a request's sites, so that the user gets a single
// warning. It lives for one call of WatchList::add, on the caller's thread.
class Remarks {
 public:
  void add(const Site& site, std::string_view reason) {
    texts_.push_back(fmt::format("{}{}: {}", site.name,
                                 site.note.empty() ? "" : fmt::format(" ({})", site.note), reason));
  }

  const std::string& first() const { return texts_.at(0); }

  void say(std::string_view what, Log& log) const {
    if (texts_.empty()) return;
    for (const std::string& text : std::span(texts_).subspan(1)) log.verbose("{} {}", what, text);
    const size_t more = texts_.size() - 1;
    log.warn("{} {}{}", what, first(), more == 0 ? "" : fmt::format(" (-v lists {} more)", more));
  }

 private:
  std::vector<std::string> texts_;
};

std::string why_no_return(const Site& site, const Returns& returns) {
  if (!site.is_entry) return "it has no return of its own";
  return returns.gap.empty() ? "it never returns" : "its return can't be probed, as " + returns.gap;
}

std::string why_untimed(const Returns::TailCall& call) {
  return fmt::format("it has no direct caller, and can end by jumping to {}; trace that too",
                     call.callee.empty() ? "another function" : symbols::display_name(call.callee));
}

bool needs_return(const Request& request, const WatchOptions& options) {
  return is_call(request.probe) &&
         (mentions_return(request) || options.errors_only || request.purpose == Purpose::during);
}

bool wants_return(const Request& request, const WatchOptions& options) {
  return needs_return(request, options) ||
         (is_call(request.probe) && (options.always_pair || !request.fields));
}

// Whether the code reads the thread's own registers or memory.
bool reads_thread(const PlanSteps& code) {
  return std::ranges::any_of(code, [](const plan_step& step) {
    const std::array readers{PLAN_ADD_REGISTER, PLAN_LOAD,  PLAN_COPY,   PLAN_TEXT,
                             PLAN_COUNTED_TEXT, PLAN_TEXTS, PLAN_GATHER, PLAN_DESCRIPTOR};
    return step.operation == PLAN_REGISTER ? step.a < PLAN_CPU_REGISTERS
                                           : std::ranges::count(readers, step.operation) > 0;
  });
}

// Throws the first mistake that all of a request's sites share. Other mistakes are tolerated, since
// a field need only make sense at one of a glob's sites.
void check_mistakes(std::span<const Watch> watches) {
  for (const auto& [position, error] : watches.front().plan.mistakes) {
    const auto has_it = [at = position](const Watch& watch) {
      return watch.plan.mistakes.contains(at);
    };
    if (std::ranges::all_of(watches, has_it)) throw Error(error);
  }
}

}  // namespace

WatchList::WatchList(std::vector<Request> requests, const WatchOptions& options, Log& log)
    : requests_(std::move(requests)),
      debug_files_(options.debug_folders, log),
      finder_(options.search_area, debug_files_, log) {
  std::vector<std::vector<Site>> sites;
  std::set<CodeAddress> timed;
  for (const Request& request : requests_) {
    sites.push_back(finder_.find(request.probe));
    if (!wants_return(request, options)) continue;
    for (const Site& site : sites.back()) {
      if (site.is_entry) timed.insert({site.object, site.function});
    }
  }
  for (size_t index = 0; index < requests_.size(); ++index) {
    add(index, std::move(sites[index]), timed, options, log);
  }
  choose_stand_ins(log);
}

void WatchList::choose_stand_ins(Log& log) {
  // A function's callers may be many times as many as its own instructions, and each probe takes a
  // while to attach.
  constexpr size_t kMostWatches = 64;
  if (watches_.size() > kMostWatches) return;
  // A call that ends in a tail call has to end in step with the traced calls that it jumped to.
  const auto shares_ends = [&](const Watch& watch) {
    return watch.returns.needs_landings() || std::ranges::any_of(watches_, [&](const Watch& other) {
             return other.site.function != watch.site.function &&
                    std::ranges::count(watch.returns.functions,
                                       CodeAddress{other.site.object, other.site.function}) > 0;
           });
  };
  for (Watch& watch : watches_) {
    const Plan& plan = watch.plan;
    watch.stand_ins = finder_.stand_ins(
        watch.site, {.is_inside = plan.shows_stack || plan.shows_branches,
                     .has_returns = plan.is_paired && !plan.shows_branches && !shares_ends(watch),
                     .sees_results = reads_thread(plan.on_return)});
    const auto& [entries, returns] = watch.stand_ins;
    if (entries.empty() && returns.empty()) continue;
    log.verbose("probing {} at cheaper instructions: {} for its entry, {} for its return",
                watch.site.name, entries.size(), returns.size());
  }
}

void WatchList::add(size_t index, std::vector<Site> sites, const std::set<CodeAddress>& timed,
                    const WatchOptions& options, Log& log) {
  const Request& request = requests_[index];
  const bool is_return_needed = needs_return(request, options);
  const bool is_return_wanted = wants_return(request, options);
  const bool is_counted = request.purpose == Purpose::count;
  const size_t first = watches_.size();
  Remarks left_out;
  Remarks partial;
  Remarks folded;
  Remarks untimed;
  for (Site& site : sites) {
    const bool is_user = site.object != nullptr;
    Returns returns =
        is_user && site.is_entry && is_return_wanted ? finder_.returns(site, timed) : Returns();
    const bool can_return = is_user ? returns.can_be_seen() : site.is_entry;
    if (is_user && is_return_needed && !can_return) {
      left_out.add(site, why_no_return(site, returns));
      continue;
    }
    if (!std::ranges::all_of(site.folded, &FoldedFunction::is_wanted)) {
      folded.add(site, "the linker folded them into one, so only a caller's debug info can tell");
    }
    if ((!is_counted || request.condition) && !returns.tail_calls.empty() &&
        returns.landings.empty()) {
      untimed.add(site, why_untimed(returns.tail_calls.front()));
    }
    if (!returns.gap.empty()) partial.add(site, returns.gap);

    Watch& watch = watches_.emplace_back(Watch{index, std::move(site), {}, std::move(returns)});
    watch.purpose = request.purpose;
    // With no fields, only a condition needs types.
    if (request.purpose != Purpose::trace && !request.condition) {
      watch.plan = {.is_paired = is_return_needed, .shows_stack = is_counted};
      continue;
    }
    PlanOptions how{.text_limit = options.text_limit,
                    .errors_only = options.errors_only,
                    .always_pair = options.always_pair || request.purpose == Purpose::during,
                    .can_return = can_return,
                    .rereads_text = watch.site.kind == ProbeKind::syscall};
    if (watch.site.in_goroutine)
      how.goroutine_register = goroutine_index(watch.site.object->architecture());
    watch.plan = make_plan(request, finder_.signature(watch.site), how);
    watch.plan.shows_stack = watch.plan.shows_stack || is_counted;
  }
  if (watches_.size() == first) {
    throw Error(ErrorKind::unsupported, "can't see the return of {}", left_out.first())
        .with_remedy(request.purpose == Purpose::during
                         ? "name a function that calls it, or one that it calls"
                         : "probe its entry alone, naming neither ret nor duration");
  }
  check_mistakes(std::span(watches_).subspan(first));
  left_out.say("left out", log);
  folded.say("a hit may be of", log);
  untimed.say("may have no result or duration for", log);
  partial.say("may miss returns of", log);
}

}  // namespace unspool::probes
