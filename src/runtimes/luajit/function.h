#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "runtimes/luajit/prototype.h"
#include "runtimes/memory.h"

namespace unspool::runtimes::luajit {

// One Lua function. It has no name of its own, so it is named as Lua's tracebacks name it: by what
// its caller calls it. Any thread may ask it for names, but only the thread that handles records
// may call the rest.
class Function final : public Code {
 public:
  explicit Function(const Description& description);

  // `position` is the walker's.
  std::vector<SourcePosition> functions_at(uint64_t position) const override;
  // Returns this function under the name that `caller` has for it at `position`, if it has one.
  CodePtr as_called_by(const Function& caller, uint32_t position, const Memory& memory) const;

 private:
  Function(std::shared_ptr<const Prototype> prototype, std::string name)
      : prototype_(std::move(prototype)), name_(std::move(name)) {}

  std::string name_of_callee(uint32_t position, const Memory& memory) const;

  std::shared_ptr<const Prototype> prototype_;
  std::string name_;
  mutable absl::flat_hash_map<uint32_t, std::string> callee_names_;  // By the index of the call.
  mutable absl::flat_hash_map<std::string, CodePtr> by_name_;
};

}  // namespace unspool::runtimes::luajit
