#pragma once

#include <map>
#include <optional>

#include "probes/sites/kernel_functions.h"
#include "probes/sites/site.h"
#include "probes/sites/tracefs.h"
#include "probes/types/kernel_types.h"
#include "probes/types/tracepoint_format.h"

namespace unspool::probes {

// Finds the sites of probes in the running kernel, on the caller's thread. The sites refer to this
// object, and must not outlive it.
class KernelSites {
 public:
  // Throws an Error that suggests similar names if nothing matches.
  Matches find(const Probe& probe);
  std::optional<Variable> global(const std::string& name);

 private:
  Matches functions(const Probe& probe);
  Matches tracepoints(const Probe& probe);
  Matches raw_tracepoints(const Probe& probe);
  Matches system_calls(const Probe& probe);

  Signature function_signature(const Site& site);
  Signature system_call_signature(const std::string& name);
  std::optional<TracepointFormat> format(const std::string& group, const std::string& name);
  const std::vector<KernelFunction>& all_functions();
  const Tracefs& tracefs();

  KernelTypes types_;
  std::optional<Tracefs> tracefs_;
  std::optional<std::vector<KernelFunction>> functions_;
  std::map<std::string, std::optional<RuntimeAddress>> globals_;
};

}  // namespace unspool::probes
