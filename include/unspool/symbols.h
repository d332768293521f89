#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "unspool/messages.h"
#include "unspool/options.h"

namespace unspool {

struct SourceFrame {
  std::string function;  // Demangled, without parameters.
  std::string file;      // Empty, and the numbers zero, if unknown.
  uint32_t line = 0;
  uint32_t column = 0;
};

// Names addresses in one executable or library. It needs no rights and no running process.
class ObjectSymbolizer {
 public:
  // Throws Exception if the file can't be read, or is not ELF.
  explicit ObjectSymbolizer(const std::string& path, SymbolOptions options = {},
                            const Messages& messages = {});
  ObjectSymbolizer(ObjectSymbolizer&&) noexcept;
  ObjectSymbolizer& operator=(ObjectSymbolizer&&) noexcept;
  ~ObjectSymbolizer();

  // In lowercase hex; empty if it has none.
  const std::string& build_id() const;

  // For each ELF address, its frames: innermost first, all but the last inlined, none if it has no
  // name. For a caller, pass its return address less one. One batch is quicker than many.
  std::vector<std::vector<SourceFrame>> name(std::span<const uint64_t> addresses);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace unspool
