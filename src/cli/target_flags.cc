#include "cli/target_flags.h"

#include <absl/strings/str_split.h>

#include "base/error.h"
#include "base/file.h"
#include "base/units.h"
#include "cli/descriptors.h"
#include "process/child.h"
#include "target/cpus.h"
#include "target/resolved_target.h"
#include "unwind/table_cache.h"

namespace unspool::cli {
namespace {

using Text = const std::string&;

uint64_t parse_size_within(Text text, uint64_t least, uint64_t most) {
  const uint64_t size = parse_size(text);
  if (size >= least && size <= most) return size;
  throw Error(ErrorKind::usage, "{} is not from {} to {}", text, format_size(least),
              format_size(most));
}

// Whether `text` is `second` rather than `first`.
bool choose(Text text, std::string_view first, std::string_view second) {
  if (text == first || text == second) return text == second;
  throw Error(ErrorKind::usage, "'{}' is neither {} nor {}", text, first, second);
}

// These other views of memory cost nothing more to record.
void add_companions(std::vector<std::string>& events) {
  const auto has = [&](const char* name) { return std::ranges::count(events, name) > 0; };
  if (has("alloc")) events.emplace_back("alloc-blocks");
  if (has("leaks")) events.insert(events.end(), {"leaks-blocks", "growth", "peak"});
}

}  // namespace

void add_pids(const std::string& list, std::vector<Pid>& pids) {
  const std::vector<std::string> words = absl::StrSplit(list, ',');
  for (Text word : words) pids.push_back(parse_count(word, 1, abi::PID_LIMIT - 1));
}

void TargetFlags::declare(Syntax& syntax) {
  Target& target = options_.target;
  syntax.command = &target.launch.command;
  syntax.repeated("-p,--pid", "PID[,PID]",
                  "Running processes with their children, or single threads",
                  [&target](Text list) { add_pids(list, target.pids); });
  syntax.option("--cgroup", "PATH", "A cgroup v2 folder, and those beneath it",
                store(target.cgroup));
  syntax.flag("-a,--all", "Everything visible from this PID namespace", target.all);
  syntax.option("--cpu", "LIST", "Only these CPUs, like 0-3,8",
                [&target](Text list) { target.cpus = target::parse_cpu_list(list); });
  syntax.option("--comm", "GLOB", "Only processes and threads with such a name",
                store(target.comm));
  syntax.flag("--idle", "With -a, include idle time", target.include_idle);
  syntax.flag("--exclude-self", "Leave out Unspool's own process", target.exclude_self);
  syntax.flag("--file-wide", "Put user probes into every process that maps their file",
              target.file_wide);
  syntax.option("-d,--duration", "TIME", "Stop after this long, like 10s", [this](Text text) {
    duration_ns_ = parse_duration(text);
    if (duration_ns_ == 0) throw Error(ErrorKind::usage, "the duration must be more than zero");
  });

  syntax.option("--backend", "bpf|perf", "Walk in the kernel, or from perf's stack copies",
                [this](Text text) {
                  options_.backend =
                      choose(text, "bpf", "perf") ? BackendChoice::perf : BackendChoice::bpf;
                });
  syntax.option("--runtimes", "NAME,...",
                "Read only these runtimes' frames, or 'none' (default all)", [this](Text text) {
                  options_.runtimes.emplace();
                  if (text != "none")
                    options_.runtimes = std::vector<std::string>(absl::StrSplit(text, ','));
                });
  syntax.option("--unwind", "dwarf|fp", "Walk by unwind tables (default), or by frame pointers",
                [this](Text text) {
                  options_.unwind = choose(text, "dwarf", "fp") ? UnwindMethod::frame_pointers
                                                                : UnwindMethod::tables;
                });
  syntax.flag("--show-dispatch", "Keep an interpreter's own frames among Python and JavaScript",
              options_.show_dispatch);
  syntax.option(
      "--buffer", "SIZE", "Each CPU's ring (default 4M, or 16M for probes; less with many CPUs)",
      [this](Text text) { options_.buffer_bytes = parse_size_within(text, 4 * kKiB, kGiB); });
  syntax.option(
      "--memory", "SIZE", "The budget for unwind information (default 256M)",
      [this](Text text) { options_.memory_bytes = parse_size_within(text, 64 * kKiB, 64 * kGiB); });
  syntax.option("--btf", "FILE", "Type information, for a kernel without its own",
                [this](Text path) {
                  open_regular_file(path);
                  options_.btf_path = path;
                });
}

void TargetFlags::declare_events(Syntax& syntax) {
  syntax.repeated(
      "-e,--event", "EVENT",
      "cpu (default), off-cpu, wall, contention, critical-path, alloc, leaks, a perf event like "
      "cycles, or a probe",
      append(events_.names));
  syntax.option("-F,--frequency", "HZ", "Samples a second (default 999; 99 with -a)",
                [this](Text text) { events_.frequency = parse_count(text, 1, 100'000); });
  syntax.option("-c,--period", "COUNT", "Sample perf events once in this many, instead of by -F",
                [this](Text text) { events_.period = parse_count(text, 1, INT64_MAX); });
  syntax.option("--alloc-interval", "SIZE",
                "Mean bytes between allocation samples, at any cost (1 is exact)",
                [this](Text text) { events_.alloc_interval = parse_size_within(text, 1, kGiB); });
  syntax.flag("--no-preload", "Sample a command's allocations by breakpoints, which is slow",
              no_preload_);
  syntax.option("--min-block", "TIME", "Leave out shorter waits, in off-cpu and wall",
                [this](Text text) { events_.min_block_ns = parse_duration(text); });
  syntax.option("--max-block", "TIME", "Leave out longer waits",
                [this](Text text) { events_.max_block_ns = parse_duration(text); });
  syntax.flag("--wakers", "Follow each wait into the stack that ended it", events_.wakers);
  syntax.flag("--no-tasks", "Show the waits of threads, not of goroutines and other tasks",
              shows_only_threads_);
  syntax.option(
      "--during", "PROBE",
      "Keep only what happens inside these calls, like 'uprobe:handle if duration > 50ms'",
      store(events_.during));
}

bool TargetFlags::has_target() const {
  return target().is_command() || !target().pids.empty() || !target().is_process_tree();
}

Settings TargetFlags::settings(SymbolOptions symbols, Log& log) const {
  target::check_target(target());
  Options options = options_;
  options.target.waits_for_descendants = duration_ns_ != 0;
  options.cache_folder = unwind::default_cache_folder();
  options.target.launch.user = invoking_user();
  // Every file that targets run code from is held open.
  options.target.launch.open_files = raise_descriptor_limit();
  require_descriptors();
  EventOptions events = events_;
  events.tasks = !shows_only_threads_;
  events.preloads = !no_preload_;
  add_companions(events.names);
  if (events.frequency == 0) events.frequency = target().all ? 99 : 999;
  return {.options = std::move(options),
          .events = std::move(events),
          .symbols = std::move(symbols),
          .messages = log.messages()};
}

}  // namespace unspool::cli
