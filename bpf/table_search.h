// Finds the rule for an address in a table, which is laid out in abi.h.
#pragma once

#include "segments.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// `offset` counts from the table's first page. Returns the position of the rule's first word.
INLINE u32 search_table(segment_ref segment, u32 table, u32 rules, u32 offset) {
  const u32 page = table + (offset >> TABLE_PAGE_BITS);
  const u32 last_match = offset << ROW_RULE_BITS | ((1U << ROW_RULE_BITS) - 1);
  // The answer is the last row of this page that starts at or before the offset or, if none does,
  // the row before them all. Every table has a row at its very start.
  u32 low = table + segment_word(segment, page);
  u32 high = table + segment_word(segment, page + 1);
  for (int halvings = 0; halvings <= TABLE_PAGE_BITS && low < high; halvings++) {
    const u32 middle = (low + high) / 2;
    if (segment_word(segment, middle) <= last_match) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return table + rules + 2 * (segment_word(segment, low - 1) & ((1U << ROW_RULE_BITS) - 1));
}

END_SHARED
// NOLINTEND
