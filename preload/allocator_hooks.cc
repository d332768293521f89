#include "preload/allocator_hooks.h"

#include <algorithm>

#include "preload/loaded_object.h"
#include "preload/thunks.h"
#include "triggers/memory/allocator_functions.h"

namespace unspool::preload {
namespace {

uint32_t cookie_of(const LoadedObject& allocator, const Elf64_Sym& symbol) {
  if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) return 0;
  return triggers::allocator_cookie_for(allocator.name_of(symbol));
}

void hook(const LoadedObject& allocator) {
  const std::span<Elf64_Sym> symbols = allocator.symbols();
  // The allocator's calls to its own functions are parts of a call that has been counted.
  allocator.for_each_binding([&](uintptr_t& word, size_t index) {
    if (index >= symbols.size() || cookie_of(allocator, symbols[index]) == 0) return;
    allocator.overwrite(word, allocator.bias() + symbols[index].st_value);
  });
  for (Elf64_Sym& symbol : symbols) {
    const uint32_t cookie = cookie_of(allocator, symbol);
    if (cookie == 0) continue;
    const uintptr_t thunk = make_thunk(allocator.bias() + symbol.st_value, cookie);
    if (thunk != 0 && !allocator.overwrite(symbol.st_value, thunk - allocator.bias())) return;
  }
  for_each_object([&](const LoadedObject& user) {
    if (user.bias() == allocator.bias() || user.holds(reinterpret_cast<uintptr_t>(&next))) return;
    user.for_each_binding([&](uintptr_t& word, size_t /*index*/) {
      const uintptr_t thunk = allocator.holds(word) ? find_thunk(word) : 0;
      if (thunk != 0) user.overwrite(word, thunk);
    });
  });
}

}  // namespace

void hook_allocators_own_functions() {
  const bool is_c_library = next.allocator.holds(reinterpret_cast<uintptr_t>(next.execvpe));
  if (!is_c_library) hook(next.allocator);
}

}  // namespace unspool::preload
