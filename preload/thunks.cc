#include "preload/thunks.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "bpf/memory_abi.h"
#include "preload/sampling.h"

using namespace unspool::abi;
using namespace unspool::preload;

// These are in no namespace of ours, because their names end the stacks that users see.
namespace {

// No allocator's function has more arguments than this, and all of them are whole words.
using Word = uintptr_t;
using Function = Word (*)(Word, Word, Word, Word, Word, Word);

struct Hooked {
  Function function;
  uint32_t cookie;
};

// mimalloc has the most functions, with about 110.
constinit std::array<Hooked, 192> hooked{};
// With no register left for this argument, a thunk would otherwise stay on the stack.
constinit thread_local const Hooked* called = nullptr;

void* pointer(Word word) { return reinterpret_cast<void*>(word); }
Word word_at(Word address) { return address != 0 ? *reinterpret_cast<Word*>(address) : 0; }

uint64_t size_asked(uint32_t cookie, const Word* arguments) {
  if ((cookie & COPIES_ARG0) != 0) {
    const auto* text = static_cast<const char*>(pointer(arguments[0]));
    const size_t most = (cookie & SIZE_IS_ARG1) != 0 ? arguments[1] : SIZE_MAX;
    return text != nullptr ? strnlen(text, most) + 1 : 0;
  }
  uint64_t size = 1;
  for (size_t index = 0; index < 3; ++index) {
    if ((cookie & (SIZE_IS_ARG0 << index)) != 0) size = times(size, arguments[index]);
  }
  return size;
}

// Does for any function what malloc_family.cc does for the common ones. operator new may throw,
// which leaves nothing here to undo.
NEVER_INLINE Word allocate(Word a, Word b, Word c, Word d, Word e, Word f) {
  const Hooked& target = *called;
  const uint32_t cookie = target.cookie;
  const std::array given{a, b, c, d};
  const Word* arguments = &given[(cookie & TAKES_HEAP) != 0 ? 1 : 0];
  const Word heap = (cookie & TAKES_HEAP) != 0 ? a : this_thread.default_heap;
  const bool is_indirect = (cookie & BLOCK_IS_AT_ARG0) != 0;
  void* old = nullptr;
  if ((cookie & FREES_ARG0) != 0) old = pointer(is_indirect ? word_at(arguments[0]) : arguments[0]);
  const bool was_sampled = report_free(old);
  if ((cookie & SETS_DEFAULT_HEAP) != 0) this_thread.default_heap = a;
  if ((cookie & DESTROYS_HEAP) != 0) STAP_PROBE1(unspool, destroyed, a);

  const Word result = target.function(a, b, c, d, e, f);
  if ((cookie & ALLOCATES) == 0) return result;
  const uint64_t size = size_asked(cookie, arguments);
  Word block = result;
  if (is_indirect) block = static_cast<int>(result) == 0 ? word_at(arguments[0]) : 0;
  if ((cookie & STAYS_IN_PLACE) != 0) block = result >= size ? arguments[0] : 0;
  if (block != 0) {
    report_block(pointer(block), size, weigh(size), heap);
  } else if (was_sampled && size != 0 && (cookie & FREES_EVEN_ON_FAILURE) == 0) {
    report_kept(old);
  }
  return result;
}

// Nearly every call is a plain operator new or delete, which goes straight through.
template <size_t kIndex>
Word thunk(Word a, Word b, Word c, Word d, Word e, Word f) {
  const Hooked& target = hooked[kIndex];
  const bool passes = target.cookie == SIZE_IS_ARG0
                          ? this_thread.picker.passes_over(a)
                          : target.cookie == FREES_ARG0 && !may_be_sampled(pointer(a));
  if (passes) return target.function(a, b, c, d, e, f);
  called = &target;
  return allocate(a, b, c, d, e, f);
}

template <size_t... kIndices>
Word thunk_at(size_t index, std::index_sequence<kIndices...> /*all*/) {
  Function found = nullptr;
  ((found = index == kIndices ? thunk<kIndices> : found), ...);
  return reinterpret_cast<Word>(found);
}

// Returns the index of the entry for `function`, or hooked.size(). Entries that are unused have
// zero.
size_t index_of(Word function) {
  return std::ranges::find(hooked, reinterpret_cast<Function>(function), &Hooked::function) -
         hooked.begin();
}

}  // namespace

uintptr_t unspool::preload::find_thunk(uintptr_t function) {
  return thunk_at(index_of(function), std::make_index_sequence<hooked.size()>());
}

uintptr_t unspool::preload::make_thunk(uintptr_t function, uint32_t cookie) {
  if (const size_t unused = index_of(0); unused < hooked.size() && find_thunk(function) == 0) {
    hooked[unused] = {reinterpret_cast<Function>(function), cookie};
  }
  return find_thunk(function);
}
