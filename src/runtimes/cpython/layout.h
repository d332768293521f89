#pragma once

#include <optional>

#include "bpf/runtimes/cpython.h"
#include "elf/file.h"

namespace unspool::runtimes::cpython {

// What only user space needs, to find asyncio's tasks and threads' names. Each field is an offset
// in bytes, unless its comment says not, and is zero if the version has no such thing.
struct TaskLayout {
  uint16_t first_field;  // Every object has a header, and this is where its own fields start.
  uint32_t interpreter_modules;
  uint16_t type_name, type_base, type_dict_offset, type_keys;
  uint16_t dict_used, dict_keys, dict_values;
  uint16_t set_mask, set_table;
  uint16_t tuple_items, list_items;
  uint16_t function_code, function_closure;
  uint16_t coroutine_frame, coroutine_state;
  uint16_t frame_values, frame_top, frame_state;
  int8_t created;  // The state of a coroutine that has yet to run. One that is running has zero.
  uint16_t future_callback, future_callbacks, future_state;
  uint16_t task_awaited, task_coroutine, task_link;
  uint16_t thread_tasks;
};

struct Version {
  int minor = 0;               // The MINOR of Python 3.MINOR.
  abi::cpython_layout layout;  // Its addresses are as the file has them.
  TaskLayout tasks{};
  bool is_free_threaded = false;
};

// Returns nothing if the file is not CPython. Throws if its layout is unknown.
std::optional<Version> identify(const elf::File& file);

}  // namespace unspool::runtimes::cpython
