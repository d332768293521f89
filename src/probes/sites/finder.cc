#include "probes/sites/finder.h"

#include "probes/sites/globals.h"
#include "probes/sites/kernel_sites.h"
#include "probes/sites/returns.h"
#include "probes/sites/user_sites.h"

namespace unspool::probes {

Finder::Finder(SearchArea search_area, elf::DebugFiles& debug_files, Log& log)
    : objects_(std::move(search_area), debug_files),
      kernel_(std::make_unique<KernelSites>()),
      log_(log) {}

Finder::~Finder() = default;

std::vector<Site> Finder::find(const Probe& probe, Inlined inlined) {
  Matches matches = probe.is_user() ? find_user_sites(probe, objects_, inlined == Inlined::included)
                                    : kernel_->find(probe);
  if (matches.sites.empty())
    throw Error(ErrorKind::unsupported, "can't probe {}", matches.refused.at(0));
  for (const std::string& refusal : matches.refused) log_.verbose("left out {}", refusal);
  if (matches.refused.size() == 1) {
    log_.warn("left out {}", matches.refused[0]);
  } else if (!matches.refused.empty()) {
    log_.warn("left out {} matches of {} (-v lists them), such as {}", matches.refused.size(),
              probe.text, matches.refused[0]);
  }
  return std::move(matches.sites);
}

Signature Finder::signature(const Site& site) {
  Signature signature = site.signature();
  if (site.object != nullptr) {
    signature.global = [object = site.object, probed = site.address](const std::string& name) {
      return object->globals().find(name, probed);
    };
  } else if (site.kind != ProbeKind::syscall) {
    signature.global = std::bind_front(&KernelSites::global, kernel_.get());
  }
  return signature;
}

Returns Finder::returns(const Site& site, const std::set<CodeAddress>& timed) {
  const auto may_follow = [&](const std::string& /*name*/, CodeAddress place,
                              const std::set<CodeAddress>& passed) {
    const auto extent = place.object->extent_at(place.address);
    if (extent && timed.contains({place.object, extent->begin})) return true;
    return place.object == site.object && callers_.is_reached_only_from(place, passed);
  };
  Returns returns = find_returns({site.object, site.function},
                                 {std::bind_front(&Objects::provider, &objects_), may_follow});
  if (returns.needs_landings()) returns.landings = callers_.landings(site);
  return returns;
}

}  // namespace unspool::probes
