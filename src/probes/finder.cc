#include "probes/finder.h"

#include "probes/kernel_sites.h"
#include "probes/returns.h"
#include "probes/user_sites.h"

namespace unspool::probes {

Finder::Finder(Scope scope, elf::DebugFiles& debug_files, Log& log)
    : objects_(std::move(scope), debug_files),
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

Returns Finder::returns(const Site& site) {
  return find_returns(*site.object, site.function, objects_);
}

}  // namespace unspool::probes
