#pragma once

#include <string_view>

#include "base/log.h"
#include "process/child.h"
#include "process/system.h"

// The JVM and .NET, which name their code only if they are asked to as they start.
namespace unspool::runtimes::jit {

// If the command is one of them, adds what it needs to its environment, and says so.
void prepare_managed_runtime(process::Launch& launch, Log& log);

// `library` is the name of a file, without its folder.
bool is_managed_runtime(std::string_view library);

// If the process has mapped one of them and did not ask it to publish names, tells the user how to.
void advise_on_managed_runtime(const process::System& system, process::Pid pid,
                               std::string_view library, Log& log);

}  // namespace unspool::runtimes::jit
