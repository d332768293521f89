#include "runtimes/jit/managed.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "elf/dynamic.h"

namespace unspool::runtimes::jit {
namespace {

namespace fs = std::filesystem;

// This is true of java, and also of javac and the JDK's other tools.
bool starts_jvm(const fs::path& program) {
  try {
    const auto needed = elf::DynamicSection(*elf::File::open(program)).needed();
    return std::ranges::count(needed, "libjli.so") > 0;
  } catch (const Error&) {
    return false;
  }
}

bool starts_dotnet(const fs::path& program) {
  std::error_code ignored;
  return program.filename() == "dotnet" ||
         fs::exists(program.string() + ".runtimeconfig.json", ignored);
}

struct Managed {
  bool (*is_started_by)(const fs::path& program);
  std::string_view library;
  const char* variable;
  std::string_view value;
  bool is_list = false;  // The user's own value goes after ours, rather than in its place.
  std::string_view key;  // A process that publishes names has this in its arguments or environment.
  std::string_view advice;
};

// The map is written at exit, so without -MethodFlushing it would give freed code its successor's
// name. Older JVMs have no map, and must still start.
constexpr std::array kManaged{
    Managed{starts_jvm, "libjvm.so", "JAVA_TOOL_OPTIONS",
            "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions "
            "-XX:+PreserveFramePointer -XX:+DumpPerfMapAtExit -XX:-MethodFlushing",
            true, "+DumpPerfMapAtExit",
            "to name a JVM's methods, run 'jcmd PID Compiler.perfmap' just before the recording "
            "ends; for whole stacks, it must have been started with -XX:+PreserveFramePointer"},
    Managed{starts_dotnet, "libcoreclr.so", "DOTNET_PerfMapEnabled", "1", false, "_PerfMapEnabled=",
            "to name a .NET program's methods, start it with DOTNET_PerfMapEnabled=1 and "
            "DOTNET_TC_QuickJitForLoops=0"},
    // A method that is replaced in mid-loop leaves a frame that shows itself in place of its
    // caller.
    Managed{starts_dotnet, "", "DOTNET_TC_QuickJitForLoops", "0"},
};

}  // namespace

void prepare_managed_runtime(process::Launch& launch, Log& log) {
  std::error_code ignored;
  const fs::path program = fs::canonical(process::find_executable(launch.command.at(0)), ignored);
  for (const Managed& runtime : kManaged) {
    const char* own = std::getenv(runtime.variable);  // NOLINT(*-mt-unsafe): we never set it.
    if ((own != nullptr && !runtime.is_list) || !runtime.is_started_by(program)) continue;
    std::string setting = fmt::format("{}={}", runtime.variable, runtime.value);
    if (own != nullptr) setting += fmt::format(" {}", own);
    launch.environment.push_back(setting);
    log.notice(
        "Setting {} so that compiled code can be named and walked; --no-jit-setup stops this",
        runtime.variable);
  }
}

bool is_managed_runtime(std::string_view library) {
  return !library.empty() && std::ranges::count(kManaged, library, &Managed::library) > 0;
}

void advise_on_managed_runtime(const process::System& system, process::Pid pid,
                               std::string_view library, Log& log) {
  if (!is_managed_runtime(library)) return;
  const auto* runtime = std::ranges::find(kManaged, library, &Managed::library);
  const std::string settings = system.arguments_and_environment(pid);
  if (!settings.empty() && settings.find(runtime->key) == std::string::npos) {
    log.notice("{}", runtime->advice);
  }
}

}  // namespace unspool::runtimes::jit
