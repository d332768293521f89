#include "unspool/profiler.h"

#include <utility>

#include "api/capture_state.h"
#include "api/object_files.h"
#include "naming/namer.h"

namespace unspool {
namespace {

stacks::Options capture_options(const Settings& settings) {
  // A debug file may hold the unwind rules as well as the names.
  return {settings.options, settings.symbols.debug_dirs};
}

naming::Naming naming_for(const Settings& settings) {
  if (settings.names_frames) return naming::Naming::now;
  return settings.names_local_frames ? naming::Naming::by_server : naming::Naming::later;
}

}  // namespace

class Profiler::Profiling final : public State {
 public:
  explicit Profiling(const Settings& settings)
      : log(settings.messages),
        namer(settings.symbols, naming_for(settings), log),
        session_(capture_options(settings), plan(settings), log) {}

  capture::Session& session() override { return session_; }

  Log log;
  naming::Namer namer;
  std::vector<profile::Event> events;
  ObjectFiles files;  // Those of the latest profile.

 private:
  triggers::EventPlan plan(const Settings& settings) {
    target::check_target(settings.options.target);
    triggers::EventPlan planned =
        triggers::plan_events(settings.events, capture_options(settings), log);
    events = planned.events;
    return planned;
  }

  capture::Session session_;
};

Profiler::Profiler(const Settings& settings) : Capture(std::make_unique<Profiling>(settings)) {}

Profiler::Profiling& Profiler::profiling() const { return dynamic_cast<Profiling&>(state()); }

profile::Profile Profiler::take() { return take_edited({}); }

profile::Profile Profiler::take_edited(const std::function<void(profile::Profile&)>& edit) {
  const auto keep_files = [this](const profile::Profile&, std::span<const elf::FilePtr> files) {
    profiling().files.state_ = std::make_shared<const ObjectFiles::State>(
        ObjectFiles::State{{files.begin(), files.end()}});
  };
  return profiling().namer.name(state().session().take(), {edit, keep_files});
}

std::span<const profile::Event> Profiler::events() const { return profiling().events; }

ObjectFiles Profiler::take_files() { return std::exchange(profiling().files, {}); }

uint64_t Profiler::take_restarts() { return state().session().take_restarts(); }

void Profiler::limit_memory(MemoryLimits limits) {
  if (limits.has_room_for_symbols)
    profiling().namer.symbolizer().limit_memory(limits.has_room_for_symbols);
  if (!limits.can_grow_by) limits.can_grow_by = [](uint64_t /*bytes*/) { return false; };
  state().session().limit_memory(std::move(limits));
}

MemoryUse Profiler::memory_use() {
  MemoryUse use = state().session().memory_use();
  use.symbol_files = profiling().namer.files_held();
  return use;
}

void Profiler::make_room() { profiling().namer.make_room(); }

}  // namespace unspool
