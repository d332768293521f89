#pragma once

#include <string_view>

#include "base/log.h"
#include "process/child.h"
#include "process/system.h"

namespace unspool::runtimes::jit {

// .NET names its code only if it is asked to as it starts.
inline constexpr std::string_view kDotnetLibrary = "libcoreclr.so";

// If the command runs .NET, adds what that needs to its environment, and says so.
void prepare_dotnet(process::Launch& launch, Log& log);

// Tells the user how to have .NET publish names, unless the process has asked it to.
void advise_on_dotnet(const process::System& system, process::Pid pid, Log& log);

}  // namespace unspool::runtimes::jit
