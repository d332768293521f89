#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

// What this process may do on this kernel, and the remedy for what it may not.
namespace unspool::target {

// `capability` is a CAP_* number.
bool has_capability(int capability);

int perf_event_paranoid();

// Says how to get `capabilities`. It advises sudo only if the user is not root already.
std::string remedy_for_lacking(std::string_view capabilities);

std::string perf_remedy(bool own_processes_only);

// Returns the reason why the BPF back end can't be used, if one can be found without trying it.
std::optional<Error> bpf_obstacle(const std::string& btf_path);

// Whether bpf_probe_read_user can deadlock in an interrupt, given `uname -r` and `uname -v`.
bool deadlocks_on_user_reads(std::string_view release, std::string_view version);

}  // namespace unspool::target
