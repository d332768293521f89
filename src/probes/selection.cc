#include "probes/selection.h"

#include <algorithm>
#include <span>

#include "probes/field_lookup.h"

namespace unspool::probes {
namespace {

// Gathers what is amiss at a request's sites, to say it once.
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

// A field need only make sense at one of a glob's sites.
void check_mistakes(std::span<const Watch> watches) {
  for (const auto& [position, error] : watches.front().plan.mistakes) {
    const auto has_it = [at = position](const Watch& watch) {
      return watch.plan.mistakes.contains(at);
    };
    if (std::ranges::all_of(watches, has_it)) throw Error(error);
  }
}

}  // namespace

Selection::Selection(std::vector<Request> requests, const SelectionOptions& options, Log& log)
    : requests_(std::move(requests)),
      debug_files_(options.debug_folders, log),
      finder_(options.scope, debug_files_, log) {
  for (size_t index = 0; index < requests_.size(); ++index) add(index, options, log);
}

void Selection::add(size_t index, const SelectionOptions& options, Log& log) {
  const Request& request = requests_[index];
  const bool needs_return =
      is_call(request.probe) && (mentions_return(request) || options.errors_only);
  const bool wants_return = needs_return || (is_call(request.probe) && !options.counts_only &&
                                             (options.always_pair || !request.fields));
  const size_t first = watches_.size();
  Remarks left_out;
  Remarks partial;
  for (Site& site : finder_.find(request.probe)) {
    const bool is_user = site.object != nullptr;
    Returns returns = is_user && site.is_entry && wants_return ? finder_.returns(site) : Returns();
    const bool can_return = is_user ? !returns.points.empty() : site.is_entry;
    if (is_user && needs_return && !can_return) {
      left_out.add(site, why_no_return(site, returns));
      continue;
    }
    if (!returns.gap.empty()) partial.add(site, returns.gap);

    Watch& watch = watches_.emplace_back(Watch{index, std::move(site), {}, std::move(returns)});
    if (options.counts_only) {
      watch.plan = {.is_paired = needs_return, .shows_stack = true};
      continue;
    }
    watch.plan = make_plan(request, watch.site.signature(),
                           {.text_limit = options.text_limit,
                            .errors_only = options.errors_only,
                            .always_pair = options.always_pair,
                            .can_return = can_return,
                            .rereads_text = watch.site.kind == ProbeKind::syscall});
  }
  if (watches_.size() == first) {
    throw Error(ErrorKind::unsupported, "can't see the return of {}", left_out.first())
        .with_remedy("probe its entry alone, naming neither ret nor duration");
  }
  check_mistakes(std::span(watches_).subspan(first));
  left_out.say("left out", log);
  partial.say("may miss returns of", log);
}

}  // namespace unspool::probes
