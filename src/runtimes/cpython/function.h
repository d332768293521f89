#pragma once

#include <utility>

#include "runtimes/cpython/line_table.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes::cpython {

// One Python function. It never changes, so any thread may ask it for names.
class PythonFunction final : public Code {
 public:
  PythonFunction(int minor, Description description)
      : minor_(minor), description_(std::move(description)) {}

  std::vector<SourcePosition> functions_at(uint64_t position) const override {
    const auto& [name, file, lines, detail, owner] = description_;
    const auto first_line = static_cast<uint32_t>(detail);
    return {{name, file, first_line,
             line_of(minor_, lines, first_line, static_cast<int32_t>(position))}};
  }

 private:
  int minor_;
  Description description_;
};

}  // namespace unspool::runtimes::cpython
