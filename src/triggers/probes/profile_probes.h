#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "probes/watch_list.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// The probes of a profile, as the user wrote them.
struct ProfileProbes {
  bool empty() const { return counted.empty() && during.empty() && alarms.empty(); }

  std::vector<std::string> counted;
  std::string during;
  std::vector<std::string> alarms;
};

// The counted probes are the result's first requests. Throws if a probe matches nothing.
std::shared_ptr<const probes::WatchList> find_probes(const ProfileProbes& probes,
                                                     const stacks::Options& options, Log& log);

// Makes the trigger that counts hits by stack, follows the calls of --during, and raises the alarms
// of --when. Request `i` is recorded as `events[i]`, and `twins` are for CallFilter::turn_on.
std::unique_ptr<Trigger> make_profile_probes(
    const std::shared_ptr<const probes::WatchList>& watch_list,
    std::vector<profile::EventId> events, std::vector<std::optional<profile::EventId>> twins);

}  // namespace unspool::triggers
