#include "unspool/profiler.h"

#include <utility>

#include "api/capture_state.h"
#include "api/object_files.h"
#include "base/clock.h"
#include "base/error.h"
#include "naming/joining.h"
#include "naming/namer.h"
#include "stacks/flight_recorder.h"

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
        session_(capture_options(settings), plan(settings), log) {
    if (settings.history.keep_ns != 0) history.emplace(settings.history, log);
  }

  capture::Session& session() override { return session_; }

  stacks::Recording take() {
    if (!history) return session_.take();
    std::vector<stacks::Recording> parts = history->take();
    // What has been collected since the history was watched is the start of the next one.
    if (parts.empty()) parts.push_back(session_.take());
    return naming::join_recordings(std::move(parts), log);
  }

  stacks::FlightRecorder& flight_recorder() {
    if (!history) throw Error(ErrorKind::usage, "there is no history: set HistoryOptions::keep_ns");
    return *history;
  }

  Log log;
  naming::Namer namer;
  std::vector<profile::Event> events;
  ObjectFiles files;  // Those of the latest profile.
  std::optional<stacks::FlightRecorder> history;

 private:
  triggers::EventPlan plan(const Settings& settings) {
    target::check_target(settings.options.target);
    triggers::EventPlan planned =
        triggers::plan_events(settings.events, settings.history, capture_options(settings), log);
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
  return profiling().namer.name(profiling().take(), {edit, keep_files});
}

std::optional<std::string> Profiler::watch_history() {
  stacks::FlightRecorder& history = profiling().flight_recorder();
  capture::Session& session = state().session();
  const uint64_t now = monotonic_ns();
  for (stacks::Alarm& alarm : session.take_alarms()) history.raise(std::move(alarm));
  history.add(session.take(), now);
  return history.due(now, session.has_stopped());
}

void Profiler::request_dump(std::string reason) {
  profiling().flight_recorder().raise({.time = monotonic_ns(), .reason = std::move(reason)});
}

uint64_t Profiler::skipped_dumps() const {
  return profiling().history ? profiling().flight_recorder().skipped() : 0;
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
