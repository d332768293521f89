// The archives of elfutils 0.192, which Debian 13 has, call these but don't hold them (sourceware
// bug 32293). With any other version the linker leaves this file out.
//
// Its trees are those of <search.h>, with the root as their first member. The lock after it goes
// unused: no handle of ours is shared between threads.
#include <search.h>

using Compare = int (*)(const void*, const void*);

extern "C" {

void eu_search_tree_init(void** root) { *root = nullptr; }

void eu_tdestroy(void** root, void (*free_key)(void*)) {
  tdestroy(*root, free_key);
  *root = nullptr;
}

void eu_search_tree_fini(void** root, void (*free_key)(void*)) { eu_tdestroy(root, free_key); }

void* eu_tsearch(const void* key, void** root, Compare compare) {
  return tsearch(key, root, compare);
}

void* eu_tdelete(const void* key, void** root, Compare compare) {
  return tdelete(key, root, compare);
}

void* eu_tfind(const void* key, void** root, Compare compare) { return tfind(key, root, compare); }
}
