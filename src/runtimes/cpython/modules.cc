#include "runtimes/cpython/modules.h"

namespace unspool::runtimes::cpython {

// The newest interpreter comes first.
uint64_t ModuleVariable::main_interpreter(Objects& objects) const {
  constexpr size_t kMostInterpreters = 1024;
  const abi::cpython_layout& layout = objects.version().layout;
  uint64_t interpreter = objects.memory().pointer(runtime_ + layout.runtime_interpreters);
  for (size_t count = 0; count < kMostInterpreters; ++count) {
    const uint64_t next = objects.memory().pointer(interpreter + layout.interpreter_next);
    if (next == 0) break;
    interpreter = next;
  }
  return interpreter;
}

// An interpreter's state differs between releases and processors, so the field is looked for near
// where one build has it.
uint64_t ModuleVariable::find_modules(Objects& objects) const {
  constexpr uint64_t kFarthest = 256;
  const uint64_t expected = main_interpreter(objects) + objects.version().tasks.interpreter_modules;
  for (uint64_t distance = 0; distance <= kFarthest; distance += 8) {
    for (const uint64_t field : {expected + distance, expected - distance}) {
      const uint64_t dict = objects.memory().pointer(field);
      if (objects.type_of(dict) == Type::dict && objects.find_in_dict(dict, "__main__") != 0) {
        return dict;
      }
    }
  }
  return 0;
}

void ModuleVariable::search(Objects& objects) {
  if (modules_ == 0) modules_ = find_modules(objects);
  const uint64_t count = objects.memory().pointer(modules_ + objects.version().tasks.dict_used);
  if (count == module_count_) return;
  const uint64_t module = objects.find_in_dict(modules_, module_);
  // A module that is still being imported is looked at again.
  if (module == 0) module_count_ = count;
  value_ = objects.find_in_dict(objects.field(module), name_);
}

}  // namespace unspool::runtimes::cpython
