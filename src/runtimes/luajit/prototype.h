#pragma once

#include <string>

#include "runtimes/runtime.h"

namespace unspool::runtimes::luajit {

// What LuaJIT compiled one function to. It never changes, so any thread may use it. Each `index` is
// that of a bytecode.
class Prototype {
 public:
  // What a call's function was taken from: a variable, or a global or field whose name is a
  // constant.
  struct Callee {
    std::string variable;
    uint64_t constant = 0;  // The address of a string in the process, or zero.
  };

  explicit Prototype(const Description& description);

  const std::string& file() const { return file_; }
  uint32_t first_line() const;
  // Returns zero if it is not known.
  uint32_t line_at(uint32_t index) const;
  Callee callee_at(uint32_t index) const;

 private:
  // Returns the rest of the block from where one of its fields points.
  ByteSpan part(size_t field) const;
  uint32_t bytecode(uint32_t index) const;
  uint64_t constant(uint32_t number) const;
  std::string_view local_name(uint32_t index, uint32_t slot) const;
  std::string_view upvalue_name(uint32_t number) const;

  std::string file_;
  Bytes block_;
  uint64_t address_;
};

}  // namespace unspool::runtimes::luajit
