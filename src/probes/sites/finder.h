#pragma once

#include <memory>
#include <set>

#include "base/log.h"
#include "probes/sites/callers.h"
#include "probes/sites/objects.h"
#include "probes/sites/site.h"
#include "probes/sites/stand_ins.h"

namespace unspool::probes {

class KernelSites;

// Finds the sites of probes, in the kernel or in the target's files, and attaches nothing. It is
// used on the caller's thread. Sites, signatures and plans refer to the Finder, and must not
// outlive it.
class Finder {
 public:
  enum class Inlined : uint8_t { included, left_out };

  Finder(SearchArea search_area, elf::DebugFiles& debug_files, Log& log);
  ~Finder();

  // Returns at least one site, or else throws Error, which suggests similar names if nothing
  // matched. Warns of matches that can't be probed.
  std::vector<Site> find(const Probe& probe, Inlined inlined = Inlined::included);

  // Returns what can be read at a site that find() gave, global variables included.
  Signature signature(const Site& site);

  // Finds where calls end, for a user site that is a function's entry. A probe on a return slows
  // every call that ends there, so a tail call is followed only to code that has no other caller,
  // or to the functions in `timed`, whose returns are probed anyway.
  Returns returns(const Site& site, const std::set<CodeAddress>& timed);

  StandIns stand_ins(const Site& site, const StandInNeeds& needs) {
    return find_stand_ins(site, needs, callers_);
  }

 private:
  Objects objects_;
  Callers callers_{objects_};
  std::unique_ptr<KernelSites> kernel_;
  Log& log_;
};

}  // namespace unspool::probes
