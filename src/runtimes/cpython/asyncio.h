#pragma once

#include "base/clock.h"
#include "runtimes/cpython/loop_frames.h"
#include "runtimes/cpython/task_graph.h"
#include "runtimes/cpython/task_registry.h"

namespace unspool::runtimes::cpython {

// The asyncio tasks of one process. A task that awaits another is not listed, since its frames
// begin that one's stack. A task's id is its address.
class Asyncio final : public Tasks {
 public:
  Asyncio(const Version& version, uint64_t bias, Memory memory)
      : version_(version),
        memory_(memory),
        registry_(version.layout.runtime + bias, version.minor) {}

  // Whether the process has imported asyncio, or is so new that it may be about to.
  bool is_in_use();
  bool has_too_many() const { return has_too_many_; }

  std::string_view name() const override { return "asyncio tasks"; }
  std::vector<ParkedTask> list() override;
  std::optional<TaskStack> stack_of(ParkedTask& task) override;
  bool is_idle(std::span<const Frame> frames) override {
    return registry_.is_found() && loop_frames_.is_idle(frames);
  }
  std::optional<TaskRoot> root_of(std::span<const Frame> frames) override {
    return registry_.is_found() ? loop_frames_.root_of(frames, readings_) : std::nullopt;
  }

 private:
  Objects snapshot() { return {version_, memory_, known_}; }
  const std::vector<uint64_t>& update_tasks(Objects& objects, TaskGraph& graph);

  const Version& version_;
  Memory memory_;
  KnownObjects known_;
  TaskRegistry registry_;
  LoopFrames loop_frames_;
  uint64_t first_asked_at_ = monotonic_ns();
  uint64_t next_search_ = 0;
  uint64_t readings_ = 0;
  bool has_too_many_ = false;
  std::vector<uint64_t> tasks_;  // Those that were pending at the latest list.
  // For each task of the latest list that another awaits directly, that other.
  absl::flat_hash_map<uint64_t, uint64_t> direct_awaiters_;
};

}  // namespace unspool::runtimes::cpython
