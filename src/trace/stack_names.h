#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "capture/probes/tracer.h"
#include "symbols/symbolizer.h"

namespace unspool::trace {

// One address of a stack. Its texts are printable.
struct Place {
  struct Function {
    std::string name;
    std::string label;   // The name with its suffix: _[i], _[k] or _[j].
    std::string source;  // "file:line:column", or as much of that as is known.
  };

  std::vector<Function> functions;  // Innermost first: all but the last were inlined. Never empty.
  std::optional<uint64_t> address;  // None for what is not machine code.
  std::optional<uint64_t> offset;   // From the last function's symbol.
};

using Places = std::shared_ptr<const std::vector<Place>>;

// Names stacks as a profile's are named, each once.
class StackNames {
 public:
  StackNames(symbols::Symbolizer& symbolizer, Log& log) : symbolizer_(symbolizer), log_(log) {}

  // Names the events' stacks and branches together, which is much quicker than one by one.
  void prepare(std::span<const capture::TraceEvent> events);

  // Of a stack in the latest batch. Null for null.
  Places find(const capture::StackPtr& stack) const;

  // As Symbolizer::callee_at.
  const std::string& callee_at(const elf::FilePtr& file, ElfAddress call);

 private:
  symbols::Symbolizer& symbolizer_;
  Log& log_;
  absl::flat_hash_map<capture::StackPtr, Places> known_;
  absl::flat_hash_map<std::pair<elf::FilePtr, uint64_t>, std::string> callees_;
};

}  // namespace unspool::trace
