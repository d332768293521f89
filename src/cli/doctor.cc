#include <linux/capability.h>
#include <sys/utsname.h>

#include <cstdio>
#include <filesystem>
#include <functional>

#include "base/byte_reader.h"
#include "base/error.h"
#include "base/file.h"
#include "cli/command.h"
#include "perf/perf_event.h"
#include "symbols/kernel_lookup.h"
#include "target/rights.h"
#include "unspool/profiler.h"

namespace unspool::cli {
namespace {

struct Check {
  std::string_view feature;
  std::function<void()> test;  // Throws what stands in the way.
};

Error missing_right(std::string_view loss, std::string_view capability) {
  return Error(ErrorKind::permission, "{}", loss)
      .with_remedy(target::remedy_for_lacking(capability));
}

Check capability_check(std::string_view feature, int capability, std::string_view name) {
  return {feature, [=] {
            if (!target::has_capability(capability)) throw missing_right("not allowed", name);
          }};
}

// Really profiles this process for an instant.
void try_backend(BackendChoice backend, const std::string& btf_path, Log& log) {
  Profiler profiler({.options = {.target = {.pids = {static_cast<Pid>(getpid())}},
                                 .backend = backend,
                                 .btf_path = btf_path},
                     .events = {.frequency = 99},
                     .messages = log.shows(Severity::verbose) ? log.messages() : Messages()});
  profiler.start();
  profiler.stop();
}

void try_counter(uint32_t type, uint64_t config, std::string_view name, int pid) {
  perf_event_attr attr = perf::new_perf_attr(type, config);
  attr.disabled = 1;
  attr.exclude_kernel = 1;
  perf::open_perf_event(attr, pid, pid == -1 ? sched_getcpu() : -1, name);
}

void check_kernel_names() {
  if (symbols::KernelLookup::load()) return;
  const UniqueFd symbols = open_regular_file("/proc/kallsyms");
  std::array<uint8_t, 65536> start{};
  read_exactly(symbols.get(), 0, start);
  // Hidden addresses all read as zero. So do per-CPU symbols, but those are never code.
  if (as_text(start).find("0000000000000000 T ") == std::string_view::npos) return;
  throw missing_right("/proc/kallsyms hides its addresses",
                      "CAP_SYSLOG; kernel.kptr_restrict must be below 2");
}

void check_probe_source(const std::string& source, std::string_view option) {
  if (!std::filesystem::exists("/sys/bus/event_source/devices/" + source)) {
    throw Error(ErrorKind::unsupported, "this kernel has no {} events", source)
        .with_remedy(fmt::format("use a kernel built with {}", option));
  }
  if (!target::has_capability(CAP_SYS_ADMIN)) throw missing_right("not allowed", "CAP_SYS_ADMIN");
}

// Returns whether it passed.
bool report(const Check& check) {
  try {
    check.test();
    fmt::print("ok       {}\n", check.feature);
    return true;
  } catch (const Error& error) {
    fmt::print("missing  {}: {}\n", check.feature, error.what());
    if (!error.remedy().empty()) fmt::print("         {}\n", error.remedy());
    return false;
  }
}

class Doctor final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{.name = "doctor",
                  .summary = "Say what works on this machine, and the remedy for what doesn't",
                  .examples = {"unspool doctor", "sudo unspool doctor"}};
    syntax.option("--btf", "FILE", "Type information, for a kernel without its own",
                  store(btf_path_));
    return syntax;
  }

  int run(Log& log) override {
    utsname system{};
    uname(&system);
    fmt::print("Linux {} on {}, user {}, perf_event_paranoid {}\n\n", system.release,
               system.machine, geteuid(), target::perf_event_paranoid());
    const bool has_bpf = report({"bpf back end (whole stacks, walked in the kernel; needs BTF)",
                                 [&] { try_backend(BackendChoice::bpf, btf_path_, log); }});
    const bool has_perf = report({"perf back end (stack copies; cpu and perf events only)",
                                  [&] { try_backend(BackendChoice::perf, "", log); }});
    for (const Check& check : std::initializer_list<Check>{
             {"whole machine and cgroups",
              [] {
                try_counter(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, "all processes", -1);
              }},
             capability_check("other users' processes", CAP_SYS_PTRACE, "CAP_SYS_PTRACE"),
             capability_check("other users' private files", CAP_DAC_READ_SEARCH,
                              "CAP_DAC_READ_SEARCH"),
             capability_check("deleted and replaced libraries", CAP_CHECKPOINT_RESTORE,
                              "CAP_CHECKPOINT_RESTORE"),
             {"kernel function names", check_kernel_names},
             {"hardware counters",
              [] { try_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cycles", 0); }},
             {"user probes", [] { check_probe_source("uprobe", "CONFIG_UPROBE_EVENTS"); }},
             {"kernel probes", [] { check_probe_source("kprobe", "CONFIG_KPROBE_EVENTS"); }},
         }) {
      report(check);
    }
    return has_bpf || has_perf ? 0 : 1;
  }

 private:
  std::string btf_path_;
};

}  // namespace

std::unique_ptr<Command> make_doctor() { return std::make_unique<Doctor>(); }

}  // namespace unspool::cli
