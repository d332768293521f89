#include "symbols/dwarf/outline.h"

#include <dwarf.h>

#include <algorithm>

namespace unspool::symbols::dwarf {
namespace {

constexpr size_t kMaxDepth = 4096;
constexpr uint32_t kOther = UINT32_MAX;

uint64_t range_budget(const Unit& unit) { return unit.header().size + (1 << 20); }

bool is_scope(uint16_t tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
         tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

void skip_children(const Abbreviations& abbreviations, ByteReader& reader) {
  for (size_t depth = 1; depth > 0 && !reader.at_end();) {
    const Abbreviation* abbreviation = abbreviations.begin_entry(reader);
    if (abbreviation == nullptr) {
      --depth;
      continue;
    }
    abbreviations.skip(*abbreviation, reader);
    if (abbreviation->has_children) ++depth;
  }
}

}  // namespace

Outline::Outline(const Unit& unit) {
  const Abbreviations& abbreviations = unit.abbreviations();
  ByteReader reader = unit.reader_at(unit.header().root);
  std::vector<bool> opened_scope;  // For each entry whose children we are among.
  uint32_t scope = kNone;
  std::vector<Range> ranges;
  uint64_t budget = range_budget(unit);
  while (!reader.at_end() && opened_scope.size() < kMaxDepth) {
    const auto position = static_cast<uint32_t>(reader.position());
    const Abbreviation* abbreviation = abbreviations.begin_entry(reader);
    if (abbreviation == nullptr) {
      if (opened_scope.empty()) break;
      if (opened_scope.back()) {
        scopes_[scope].end = position;
        scope = scopes_[scope].parent;
      }
      opened_scope.pop_back();
      continue;
    }
    if (abbreviation->tag == DW_TAG_subprogram && abbreviation->has_code) {
      unit.read_ranges(abbreviations.read(*abbreviation, reader), ranges, budget);
      for (const Range& range : ranges) functions_.add(range, position);
    } else {
      abbreviations.skip(*abbreviation, reader);
    }
    if (!abbreviation->has_children) continue;
    opened_scope.push_back(is_scope(abbreviation->tag));
    if (opened_scope.back()) {
      scopes_.push_back({position, UINT32_MAX, scope, abbreviation->tag});
      scope = static_cast<uint32_t>(scopes_.size() - 1);
    }
  }
  functions_.sort();
}

const Outline::Scope* Outline::scope_around(uint64_t position) const {
  const auto after = std::ranges::lower_bound(scopes_, position, {}, &Scope::start);
  if (after == scopes_.begin()) return nullptr;
  const Scope* scope = &after[-1];
  while (position >= scope->end) {
    if (scope->parent == kNone) return nullptr;
    scope = &scopes_[scope->parent];
  }
  return scope;
}

InlineTree::InlineTree(const Unit& unit, uint64_t function) : function_(function) {
  const Abbreviations& abbreviations = unit.abbreviations();
  ByteReader reader = unit.reader_at(function);
  const Abbreviation* root = abbreviations.begin_entry(reader);
  if (root == nullptr || !root->has_children) return;
  abbreviations.skip(*root, reader);

  std::vector<uint32_t> open{kOther};  // The entries whose children we are among.
  std::vector<Range> ranges;
  uint64_t budget = range_budget(unit);
  while (!open.empty() && open.size() < kMaxDepth && !reader.at_end()) {
    const Abbreviation* abbreviation = abbreviations.begin_entry(reader);
    if (abbreviation == nullptr) {
      if (open.back() != kOther) calls_[open.back()].next = static_cast<uint32_t>(calls_.size());
      open.pop_back();
      continue;
    }
    if (abbreviation->tag != DW_TAG_inlined_subroutine) {
      abbreviations.skip(*abbreviation, reader);
      if (!abbreviation->has_children) continue;
      // A nested function has code of its own.
      if (abbreviation->tag == DW_TAG_subprogram) {
        skip_children(abbreviations, reader);
      } else {
        open.push_back(kOther);
      }
      continue;
    }
    const Entry entry = abbreviations.read(*abbreviation, reader);
    unit.read_ranges(entry, ranges, budget);
    const auto index = static_cast<uint32_t>(calls_.size());
    calls_.push_back({
        .callee = entry[Field::origin],
        .file = entry[Field::call_file] ? static_cast<uint32_t>(entry[Field::call_file].number)
                                        : UINT32_MAX,
        .line = static_cast<uint32_t>(entry[Field::call_line].number),
        .column = static_cast<uint32_t>(entry[Field::call_column].number),
        .discriminator = static_cast<uint32_t>(entry[Field::discriminator].number),
        .first_range = static_cast<uint32_t>(ranges_.size()),
        .range_count = static_cast<uint32_t>(ranges.size()),
        .next = index + 1,
    });
    ranges_.insert(ranges_.end(), ranges.begin(), ranges.end());
    if (abbreviation->has_children) open.push_back(index);
  }
}

std::vector<const InlineTree::Call*> InlineTree::calls_at(uint64_t address) const {
  std::vector<const Call*> found;
  for (size_t i = 0, end = calls_.size(); i < end;) {
    const Call& call = calls_[i];
    if (std::ranges::any_of(std::span(ranges_).subspan(call.first_range, call.range_count),
                            [&](Range range) { return range.contains(address); })) {
      found.push_back(&call);
      end = call.next;
      ++i;
    } else {
      i = call.next;
    }
  }
  return found;
}

std::optional<Reference> find_callee(const Unit& unit, uint64_t function, uint64_t return_address) {
  const Abbreviations& abbreviations = unit.abbreviations();
  ByteReader reader = unit.reader_at(function);
  size_t depth = 0;
  do {
    const Abbreviation* abbreviation = abbreviations.begin_entry(reader);
    if (abbreviation == nullptr) {
      if (depth-- == 0) break;
      continue;
    }
    if (abbreviation->tag == DW_TAG_call_site || abbreviation->tag == DW_TAG_GNU_call_site) {
      const Entry call = abbreviations.read(*abbreviation, reader);
      if (call[Field::low_pc] && unit.address(call[Field::low_pc]) == return_address) {
        return unit.reference(call[Field::origin]);
      }
    } else {
      abbreviations.skip(*abbreviation, reader);
    }
    if (abbreviation->has_children) ++depth;
  } while (depth > 0 && !reader.at_end());
  return std::nullopt;
}

}  // namespace unspool::symbols::dwarf
