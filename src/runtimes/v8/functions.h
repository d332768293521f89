#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/units.h"
#include "runtimes/recent.h"
#include "runtimes/runtime.h"
#include "runtimes/v8/heap.h"
#include "runtimes/v8/positions.h"
#include "runtimes/v8/script.h"

namespace unspool::runtimes::v8 {

// One JavaScript function. It never changes once it has been read, so any thread may ask it for
// names.
struct Function final : Code {
  // A position is one more than the index of a character in the script, or else zero.
  std::vector<SourcePosition> functions_at(uint64_t position) const override {
    return {source_at(static_cast<int32_t>(position - 1))};
  }
  SourcePosition source_at(int32_t character) const {
    return {name, script->name(), script->line_at(start), script->line_at(character)};
  }

  CodeFrame frame_at_bytecode(int32_t offset) const;
  // The collector moves functions, so one may have been read twice.
  bool is_same_as(const Function& other) const;

  std::string name;
  std::shared_ptr<Script> script;
  // The rest is known only if the function could be read from the process.
  uint64_t number = 0;  // Of its script in its worker, and of itself in that script.
  int32_t start = -1;   // The character at which it is defined.
  size_t bytecode_hash = 0;
  std::vector<Position> positions;  // In its bytecode.
};
using FunctionPtr = std::shared_ptr<const Function>;

// Reads functions from their SharedFunctionInfos, which all closures of a function have in common.
// Only the thread that handles records calls it.
class Functions {
 public:
  explicit Functions(const Heap& heap) : heap_(heap) {}

  // Returns null unless `shared` is a function in a script, as a builtin is not.
  FunctionPtr read(uint64_t shared);
  // The kernel has sent the names, so a function that can no longer be read still has those.
  FunctionPtr described(const Description& description);

 private:
  template <class Value>
  struct Sized {
    size_t bytes() const { return size; }

    std::shared_ptr<Value> value;
    size_t size = 0;
  };

  std::shared_ptr<Script> read_script(uint64_t script, uint64_t id);
  void read_scope(uint64_t scope, Function& function) const;
  void read_bytecode(uint64_t shared, Function& function) const;

  const Heap& heap_;
  Recent<Sized<const Function>> functions_{2 * kMiB};
  Recent<Sized<Script>> scripts_{4 * kMiB};
};

size_t hash_of_bytecode(ByteSpan bytecode);

}  // namespace unspool::runtimes::v8
