#include "triggers/memory/allocator_functions.h"

#include <algorithm>
#include <array>
#include <span>

#include "bpf/memory_abi.h"

namespace unspool::triggers {
namespace {

using Function = std::pair<std::string_view, uint32_t>;

constexpr uint32_t kSize0 = abi::SIZE_IS_ARG0;
constexpr uint32_t kSize1 = abi::SIZE_IS_ARG1;
constexpr uint32_t kSize2 = abi::SIZE_IS_ARG2;
constexpr uint32_t kFrees = abi::FREES_ARG0;

// These functions are recognised with or without an allocator's prefix.
constexpr auto kCommonFunctions = std::to_array<Function>({
    {"malloc", kSize0},
    {"calloc", kSize0 | kSize1},
    {"realloc", kFrees | kSize1},
    {"reallocf", kFrees | kSize1 | abi::FREES_EVEN_ON_FAILURE},
    {"reallocarray", kFrees | kSize1 | kSize2},
    {"reallocarr", kFrees | kSize1 | kSize2 | abi::BLOCK_IS_AT_ARG0},
    {"aligned_alloc", kSize1},
    {"memalign", kSize1},
    {"posix_memalign", kSize2 | abi::BLOCK_IS_AT_ARG0},
    {"valloc", kSize0},
    {"pvalloc", kSize0},
    {"free", kFrees},
    {"cfree", kFrees},
    {"free_sized", kFrees},
    {"free_aligned_sized", kFrees},
    // The rest are jemalloc's extensions.
    {"mallocx", kSize0},
    {"rallocx", kFrees | kSize1},
    {"xallocx", kFrees | kSize1 | abi::STAYS_IN_PLACE},
    {"dallocx", kFrees},
    {"sdallocx", kFrees},
});

// These functions are recognised only with mimalloc's or tcmalloc's prefix, since any program might
// use the bare names.
constexpr auto kPrefixedFunctions = std::to_array<Function>({
    {"zalloc", kSize0},
    {"mallocn", kSize0 | kSize1},
    {"reallocn", kFrees | kSize1 | kSize2},
    {"rezalloc", kFrees | kSize1},
    {"recalloc", kFrees | kSize1 | kSize2},
    {"aligned_recalloc", kFrees | kSize1 | kSize2},
    {"aligned_offset_recalloc", kFrees | kSize1 | kSize2},
    {"expand", kFrees | kSize1},
    {"strdup", abi::COPIES_ARG0},
    {"strndup", abi::COPIES_ARG0 | kSize1},
    {"new", kSize0},
    {"newarray", kSize0},
    {"new_n", kSize0 | kSize1},
    {"new_realloc", kFrees | kSize1},
    {"new_reallocn", kFrees | kSize1 | kSize2},
    {"alloc_new", kSize0},
    {"alloc_new_n", kSize0 | kSize1},
    {"free_size", kFrees},
    {"delete", kFrees},
    {"deletearray", kFrees},
    {"destroy", abi::DESTROYS_HEAP},
    {"set_default", abi::SETS_DEFAULT_HEAP},
});

constexpr auto kMappingFunctions = std::to_array<Function>({
    {"mmap", kSize1 | abi::IS_FOR_MAPPINGS},
    {"munmap", kFrees | abi::IS_FOR_MAPPINGS},
    {"mremap", kFrees | kSize2 | abi::IS_FOR_MAPPINGS},
});

uint32_t find_in(std::span<const Function> functions, std::string_view name) {
  const auto found = std::ranges::find(functions, name, &Function::first);
  return found == functions.end() ? 0 : found->second;
}

bool consume_prefix(std::string_view& name, std::initializer_list<std::string_view> prefixes) {
  const auto* found =
      std::ranges::find_if(prefixes, [&](auto each) { return name.starts_with(each); });
  if (found != prefixes.end()) name.remove_prefix(found->size());
  return found != prefixes.end();
}

// Strips the suffixes that mark a variant of a function. A variant takes its extra arguments last,
// so its probe can read it as if it were the plain function.
std::string_view without_variant(std::string_view name) {
  for (const std::string_view suffix :
       {"_nothrow", "_at", "_aligned", "_sized", "_small", "_skip_new_handler"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return name;
}

// Recognises every operator new and delete except the placement forms, which are given their
// memory.
uint32_t cookie_for_operator(std::string_view symbol) {
  if (symbol.ends_with("mPv") || symbol.ends_with("PvS_") ||
      symbol.find('.') != std::string_view::npos) {
    return 0;
  }
  if (consume_prefix(symbol, {"_Znwm", "_Znam"})) return kSize0;
  return consume_prefix(symbol, {"_ZdlPv", "_ZdaPv"}) ? kFrees : 0;
}

}  // namespace

uint32_t allocator_cookie_for(std::string_view symbol) {
  if (symbol.starts_with("_Z")) return cookie_for_operator(symbol);
  const uint32_t heap = consume_prefix(symbol, {"mi_heap_"}) ? abi::TAKES_HEAP : 0;
  if (heap == 0 && !consume_prefix(symbol, {"mi_", "tc_"})) {
    // jemalloc has a prefix in builds that leave the C library's functions alone, such as Rust's
    // and Redis's.
    consume_prefix(symbol, {"je_", "_rjem_"});
    return find_in(kCommonFunctions, symbol);
  }
  const std::string_view name = without_variant(symbol);
  const uint32_t cookie = find_in(kCommonFunctions, name) | find_in(kPrefixedFunctions, name);
  // mi_heap_delete frees no block, but moves them all to another heap.
  return cookie == 0 || (heap != 0 && cookie == kFrees) ? 0 : cookie | heap;
}

uint32_t mapping_cookie_for(std::string_view symbol) { return find_in(kMappingFunctions, symbol); }

bool is_malloc(std::string_view symbol) {
  consume_prefix(symbol, {"je_", "_rjem_", "mi_", "tc_"});
  return symbol == "malloc";
}

}  // namespace unspool::triggers
