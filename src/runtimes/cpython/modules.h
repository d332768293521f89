#pragma once

#include <string_view>

#include "runtimes/cpython/objects.h"

namespace unspool::runtimes::cpython {

// Finds one variable of one module in a process's main interpreter, once that has been imported.
class ModuleVariable {
 public:
  // `runtime` is the address of _PyRuntime in the process. The texts must outlive this.
  ModuleVariable(uint64_t runtime, std::string_view module, std::string_view name)
      : runtime_(runtime), module_(module), name_(name) {}

  // Looks for the module, if any have been imported since the last call.
  void search(Objects& objects);
  // It is zero until search() has found it.
  uint64_t value() const { return value_; }
  uint64_t main_interpreter(Objects& objects) const;

 private:
  uint64_t find_modules(Objects& objects) const;

  uint64_t runtime_;
  std::string_view module_;
  std::string_view name_;
  uint64_t modules_ = 0;  // The address of sys.modules.
  uint64_t module_count_ = 0;
  uint64_t value_ = 0;
};

}  // namespace unspool::runtimes::cpython
