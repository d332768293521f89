#include "runtimes/jit/dotnet.h"

#include <array>
#include <cstdlib>
#include <filesystem>
#include <utility>

namespace unspool::runtimes::jit {
namespace {

namespace fs = std::filesystem;

constexpr auto kVariables = std::to_array<std::pair<const char*, std::string_view>>({
    {"DOTNET_PerfMapEnabled", "1"},
    // A method that is replaced in mid-loop leaves a frame that shows itself in place of its
    // caller.
    {"DOTNET_TC_QuickJitForLoops", "0"},
});

}  // namespace

void prepare_dotnet(process::Launch& launch, Log& log) {
  std::error_code ignored;
  const fs::path program = fs::canonical(process::find_executable(launch.command.at(0)), ignored);
  if (program.filename() != "dotnet" &&
      !fs::exists(program.string() + ".runtimeconfig.json", ignored)) {
    return;
  }
  for (const auto& [variable, value] : kVariables) {
    if (std::getenv(variable) != nullptr) continue;  // NOLINT(*-mt-unsafe): we never set it.
    launch.environment.push_back(fmt::format("{}={}", variable, value));
    log.notice(
        "Setting {} so that compiled code can be named and walked; --no-jit-setup stops this",
        variable);
  }
}

void advise_on_dotnet(const process::System& system, process::Pid pid, Log& log) {
  const std::string settings = system.arguments_and_environment(pid);
  if (!settings.empty() && settings.find("_PerfMapEnabled=") == std::string::npos) {
    log.notice(
        "to name a .NET program's methods, start it with DOTNET_PerfMapEnabled=1 and "
        "DOTNET_TC_QuickJitForLoops=0");
  }
}

}  // namespace unspool::runtimes::jit
