#include "capture/deferred_runtimes.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "probes/sites/objects.h"
#include "target/search_area.h"

namespace unspool::capture {
namespace {

// The starter's programs both call functions and make a tail call. That takes the kernel's JIT, and
// on arm64 Linux 6.0.
bool can_replace_programs() {
  return UNSPOOL_X86 && try_read_number("/proc/sys/net/core/bpf_jit_enable").value_or(1) != 0;
}

bool holds_deferred_runtime(const elf::File& file,
                            std::span<const runtimes::ListedRuntime> runtimes) {
  return std::ranges::any_of(runtimes, [&](const runtimes::ListedRuntime& listed) {
    try {
      return listed.is_deferred() && listed.recogniser.in_file(file) != nullptr;
    } catch (const Error&) {
      return false;  // The unknown version is reported when a process maps it.
    }
  });
}

bool names_launcher(std::span<const std::string> command,
                    std::span<const runtimes::ListedRuntime> runtimes) {
  return std::ranges::any_of(runtimes, [&](const runtimes::ListedRuntime& listed) {
    const auto& launchers = listed.recogniser.launchers;
    return std::ranges::find_first_of(command, launchers, {}, base_name) != command.end();
  });
}

bool expects_deferred_runtime(const triggers::Workspace& workspace) {
  const Target& target = workspace.options.target;
  if (names_launcher(target.launch.command, workspace.runtimes.runtimes())) return true;
  elf::DebugFiles debug_files({}, workspace.log);
  probes::Objects objects(target::search_area_of(target), debug_files);
  const auto holds_one = [&](const probes::Object* object) {
    return holds_deferred_runtime(*object->file(), workspace.runtimes.runtimes());
  };
  return std::ranges::any_of(objects.of_target(), holds_one) ||
         std::ranges::any_of(objects.named_in(target.launch.command), holds_one);
}

}  // namespace

kernel::BpfObject::Source choose_bpf_object(
    const triggers::Workspace& workspace,
    std::span<const std::unique_ptr<triggers::Trigger>> triggers) {
  using Source = kernel::BpfObject::Source;
  const auto is_counter = [](const auto& trigger) { return trigger->id() == abi::TRIGGER_COUNTER; };
  if (!workspace.options.target.is_process_tree() || !std::ranges::all_of(triggers, is_counter) ||
      !can_replace_programs()) {
    return Source::whole;
  }
  try {
    return expects_deferred_runtime(workspace) ? Source::whole : Source::starter;
  } catch (const Error& error) {
    workspace.log.verbose("{}", error.what());
    return Source::whole;
  }
}

uint64_t DeferredRuntimes::load() {
  if (worker_.is_started()) return loaded_at_;
  worker_.start("unspool-load", [this](const std::stop_token&) {
    try {
      whole_.emplace(btf_path_, log_).take_over_from(starter_);
      loaded_at_ = monotonic_ns();
    } catch (const Error& error) {
      log_.warn("stacks may be cut, or only native, in runtimes such as Ruby and Java: {}",
                error.what());
    }
  });
  return UINT64_MAX;
}

}  // namespace unspool::capture
