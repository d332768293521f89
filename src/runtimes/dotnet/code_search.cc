#include "runtimes/dotnet/code_search.h"

#include <algorithm>

#include "runtimes/runtime.h"

namespace unspool::runtimes::dotnet {

CodeSearch::CodeSearch(uint64_t debugger_table, Memory memory) : memory_(memory), images_(memory) {
  const Layout layout = Layout::of(abi::dotnet_layout{debugger_table}, false);
  std::ranges::copy(layout.words, std::begin(runtime.layout));
}

std::optional<abi::dotnet_cursor> CodeSearch::find(uint64_t address) {
  if (images_.is_used_up()) images_ = Snapshot(memory_);
  if (!abi::dotnet_find_function(this, address)) return std::nullopt;
  return *abi::dotnet_cursor_of(this);
}

bool CodeSearch::is_stub(uint64_t address) {
  return !find(address) && abi::dotnet_cursor_of(this)->has_failed_read == 0;
}

bool CodeSearch::read(void* out, uint64_t size, uint64_t address) {
  const std::span bytes(static_cast<uint8_t*>(out), size);
  const abi::dotnet_section& section = abi::dotnet_cursor_of(this)->section;
  if (section.flags == 0 && address >= section.start && address < section.end) {
    images_.read(address, bytes);
    return true;
  }
  const Bytes found = memory_.bytes(address, size);
  std::ranges::copy(found, bytes.begin());
  return found.size() == size;
}

}  // namespace unspool::runtimes::dotnet
