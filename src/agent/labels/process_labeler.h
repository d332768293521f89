#pragma once

#include <string>
#include <vector>

#include "unspool/observers.h"

namespace unspool::agent {

// Labels a process with its executable, what its cgroup says of it, and the environment variables
// named. If none is, no environment is read.
decltype(Observers::labels) process_labeler(std::vector<std::string> variables);

}  // namespace unspool::agent
