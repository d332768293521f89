#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "naming/namer.h"
#include "stacks/stack_dictionary.h"

namespace unspool::naming {

// One address of a stack. Its texts are printable.
struct NamedFrame {
  struct Function {
    std::string name;
    std::string label;   // The name with its suffix: _[i], _[k] or _[j].
    std::string source;  // "file:line:column", or as much of that as is known.
  };

  std::vector<Function> functions;  // Innermost first: all but the last were inlined. Never empty.
  std::optional<uint64_t> address;  // None for what is not machine code.
  std::optional<uint64_t> offset;   // From the last function's symbol.
};

using NamedStack = std::shared_ptr<const std::vector<NamedFrame>>;

// Names single stacks for `trace`, with the Namer that names profiles. It remembers the names, so a
// stack that comes again costs one lookup. Only the thread that writes events uses it.
class StackNames {
 public:
  StackNames(const symbols::Options& options, Log& log)
      : namer_(options, Naming::for_display, log), log_(log) {}

  // Names a batch together, which is much quicker than one by one. Null entries are passed over.
  // `calls` lose the frames of the kernel's tracing machinery, and `branches` keep all of theirs.
  void prepare(std::span<const stacks::StackPtr> calls, std::span<const stacks::StackPtr> branches);
  // Of a stack in the latest batch. Null for null.
  NamedStack find(const stacks::StackPtr& stack) const;

  // As Symbolizer::callee_at.
  const std::string& callee_at(const elf::FilePtr& file, ElfAddress call);

 private:
  Namer namer_;
  Log& log_;
  absl::flat_hash_map<stacks::StackPtr, NamedStack> known_;
  absl::flat_hash_map<std::pair<elf::FilePtr, uint64_t>, std::string> callees_;
};

}  // namespace unspool::naming
