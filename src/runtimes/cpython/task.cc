#include "runtimes/cpython/task.h"

#include <algorithm>

namespace unspool::runtimes::cpython {
namespace {

using State = Task::State;

constexpr uint64_t kReferenceTag = 3;
constexpr size_t kMostReferents = 64;

struct Coroutine {
  State state = State::done;  // It is `waiting` if the coroutine is suspended.
  uint64_t frame = 0;
  uint64_t top = 0;  // The address past the last of its frame's values.
};

State state_named(int8_t state, const TaskLayout& at) {
  if (state == at.created) return State::unstarted;
  if (state == 0) return State::running;
  return state < 0 ? State::waiting : State::done;
}

Coroutine read_coroutine(Objects& objects, uint64_t coroutine) {
  Snapshot& memory = objects.memory();
  const auto& [minor, layout, at, is_free_threaded] = objects.version();
  if (minor >= 11) {
    const uint64_t frame = coroutine + at.coroutine_frame;
    const uint64_t top = frame + at.frame_top;
    return {state_named(memory.number<int8_t>(coroutine + at.coroutine_state), at), frame,
            minor >= 14 ? memory.pointer(top)
                        : frame + at.frame_values + (uint64_t{8} * memory.number<uint32_t>(top))};
  }
  const uint64_t frame = memory.pointer(coroutine + at.coroutine_frame);
  if (frame == 0) return {};
  if (minor == 10) {
    const uint64_t depth = memory.number<uint32_t>(frame + at.frame_top);
    return {state_named(memory.number<int8_t>(frame + at.frame_state), at), frame,
            memory.pointer(frame + at.frame_values) + (8 * depth)};
  }
  const uint64_t top = memory.pointer(frame + at.frame_top);
  if (top == 0) return {State::running, frame};
  const bool has_run = memory.number<int32_t>(frame + layout.frame_position) >= 0;
  return {has_run ? State::waiting : State::unstarted, frame, top};
}

CodeFrame read_frame(Objects& objects, uint64_t frame) {
  const abi::cpython_layout& layout = objects.version().layout;
  Snapshot& memory = objects.memory();
  const uint64_t code = memory.pointer(frame + layout.frame_code) & ~kReferenceTag;
  uint64_t position = memory.pointer(frame + layout.frame_position);
  if (const uint32_t copy =
          layout.frame_copy != 0 ? memory.number<uint32_t>(frame + layout.frame_copy) : 0) {
    position -=
        memory.pointer(abi::python_copy_entry(memory.pointer(code + layout.code_copies), copy));
  } else if (layout.code_instructions != 0) {
    position -= code + layout.code_instructions;
  }
  return {objects.function_of(code), static_cast<uint32_t>(position),
          profile::FrameKind::interpreted};
}

bool is_pending(Objects& objects, uint64_t future) {
  return objects.memory().number<uint32_t>(future + objects.version().tasks.future_state) == 0;
}

bool is_asyncios_own(Objects& objects, uint64_t function) {
  const uint64_t code = objects.memory().pointer(function + objects.version().tasks.function_code);
  const CodePtr known =
      objects.type_of(function) == Type::function ? objects.function_of(code) : nullptr;
  if (!known) return false;
  const std::string file = known->functions_at(0).front().file;
  return file.ends_with("asyncio/tasks.py") || file.ends_with("asyncio/taskgroups.py");
}

// Returns what one of asyncio's own callbacks holds. The future that it will complete is among
// them.
std::vector<uint64_t> referents_of(Objects& objects, uint64_t callback) {
  Snapshot& memory = objects.memory();
  const Type type = objects.type_of(callback);
  const bool is_bound = type == Type::method || type == Type::partial;
  if (!is_bound && type != Type::function) return {};
  if (!is_asyncios_own(objects, is_bound ? objects.field(callback) : callback)) {
    return {};
  }
  const uint64_t bound = objects.field(callback, 1);
  if (type == Type::method) return objects.attributes_of(bound);
  if (type == Type::partial) return objects.tuple_items(bound);
  std::vector<uint64_t> cells =
      objects.tuple_items(memory.pointer(callback + objects.version().tasks.function_closure));
  for (uint64_t& cell : cells) cell = objects.field(cell);
  return cells;
}

// The first callback is kept apart. The list has the others, each in a tuple with its context.
std::vector<uint64_t> callbacks_of(Objects& objects, uint64_t future) {
  Snapshot& memory = objects.memory();
  const TaskLayout& at = objects.version().tasks;
  std::vector<uint64_t> callbacks =
      objects.list_items(memory.pointer(future + at.future_callbacks));
  callbacks.resize(std::min(callbacks.size(), kMostReferents));
  for (uint64_t& pair : callbacks) pair = memory.pointer(pair + at.tuple_items);
  callbacks.insert(callbacks.begin(), memory.pointer(future + at.future_callback));
  return callbacks;
}

// Returns zero unless the callback is the one that a task has added to the future that it awaits.
uint64_t task_woken_by(Objects& objects, uint64_t callback, uint64_t future) {
  const Type type = objects.type_of(callback);
  if (type != Type::builtin && type != Type::waker) return 0;
  Snapshot& memory = objects.memory();
  const uint64_t task = objects.field(callback, type == Type::builtin ? 1 : 0);
  const bool awaits = objects.type_of(task) == Type::task &&
                      memory.pointer(task + objects.version().tasks.task_awaited) == future;
  return awaits ? task : 0;
}

}  // namespace

uint64_t Task::hash() const {
  uint64_t hash = absl::HashOf(state, awaited);
  for (const CodeFrame& frame : frames) hash = absl::HashOf(hash, frame.code.get(), frame.position);
  return hash;
}

// A suspended coroutine has what it awaits on top of its frame's values.
Task read_task(Objects& objects, uint64_t task) {
  Snapshot& memory = objects.memory();
  const TaskLayout& at = objects.version().tasks;
  // An object that has been freed keeps its type, but its count of references is zero.
  const bool is_alive = objects.type_of(task) == Type::task && objects.is_referenced(task);
  if (!is_alive || !is_pending(objects, task)) return {};
  Task read{State::waiting, memory.pointer(task + at.task_awaited)};
  const Type awaited = objects.type_of(read.awaited);
  const bool is_future = awaited == Type::future || awaited == Type::task;
  if (read.awaited == 0 || (is_future && !is_pending(objects, read.awaited))) {
    read.state = State::ready;
  }

  uint64_t object = memory.pointer(task + at.task_coroutine);
  for (size_t steps = 0; !read.is_too_deep; read.is_too_deep = ++steps == abi::MAX_RUNTIME_FRAMES) {
    const Type type = objects.type_of(object);
    if (type == Type::wrapper) {
      object = objects.field(object);
      continue;
    }
    const Coroutine coroutine =
        type == Type::coroutine ? read_coroutine(objects, object) : Coroutine{};
    CodeFrame frame =
        coroutine.state != State::done ? read_frame(objects, coroutine.frame) : CodeFrame{};
    if (!frame.code) break;
    read.frames.push_back(std::move(frame));
    if (coroutine.state != State::waiting) {
      read.state = coroutine.state;
      break;
    }
    object = memory.pointer(coroutine.top - 8) & ~kReferenceTag;
  }
  std::ranges::reverse(read.frames);
  return read;
}

uint64_t awaiter_of(Objects& objects, uint64_t task) {
  // A gather() of gather()s leads through several futures.
  std::vector<uint64_t> futures{task};
  for (size_t i = 0; i < futures.size() && i < kMostReferents; ++i) {
    for (const uint64_t callback : callbacks_of(objects, futures[i])) {
      if (const uint64_t woken = task_woken_by(objects, callback, futures[i])) return woken;
      for (const uint64_t referent : referents_of(objects, callback)) {
        if (objects.type_of(referent) == Type::future) futures.push_back(referent);
      }
    }
  }
  return 0;
}

}  // namespace unspool::runtimes::cpython
