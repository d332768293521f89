#pragma once

#include <string_view>

#include "base/log.h"
#include "process/child.h"

// The JVM and .NET, which name their code only if they are asked to as they start.
namespace unspool::runtimes {

// If the command is one of them, adds what it needs to its environment, and says so.
void prepare_managed_runtime(process::Launch& launch, Log& log);

// If the library that a process has mapped is one of them, and was not asked, says how to.
void advise_on_managed_runtime(process::Pid pid, std::string_view library, Log& log);

}  // namespace unspool::runtimes
