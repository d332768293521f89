#include "symbols/symbol_index.h"

#include <elf.h>

#include <algorithm>
#include <optional>
#include <tuple>

namespace unspool::symbols {
namespace {

int binding_rank(uint8_t binding) {
  if (binding == STB_LOCAL) return 2;
  return binding == STB_WEAK ? 1 : 0;
}

auto alias_rank(const elf::Symbol& symbol) {
  return std::tuple(symbol.size == 0, symbol.type == STT_NOTYPE, symbol.name.find_first_not_of('_'),
                    symbol.is_old_version, binding_rank(symbol.binding), symbol.name.size(),
                    symbol.name);
}

// The end of the stretch of code that holds `symbol`, if it is in one.
std::optional<ElfAddress> end_of_code(const elf::File& file, const elf::Symbol& symbol) {
  if (symbol.section < file.sections().size()) {
    const elf::Section& section = file.sections()[symbol.section];
    if (!(section.flags & SHF_EXECINSTR) || symbol.address - section.address >= section.size) {
      return std::nullopt;
    }
    return section.address + section.size;
  }
  const elf::Segment* segment = file.segment_at(symbol.address);
  if (segment == nullptr || !(segment->flags & PF_X)) return std::nullopt;
  return segment->address + segment->file_size;
}

// Assembly often leaves its functions untyped, but so are the assembler's and linker's own marks.
bool names_code(const elf::Symbol& symbol) {
  if (symbol.name.empty() || !symbol.is_defined()) return false;
  return symbol.is_function() || (symbol.type == STT_NOTYPE && !symbol.name.starts_with('$') &&
                                  !symbol.name.starts_with('.') && symbol.section != SHN_ABS);
}

}  // namespace

bool is_better_alias(const elf::Symbol& a, const elf::Symbol& b) {
  return alias_rank(a) < alias_rank(b);
}

void SymbolIndex::add_full(const elf::File& file, elf::SymbolTable full) {
  full_ = std::move(full);
  add(file, full_, false);
}

void SymbolIndex::add_dynamic(const elf::File& file, elf::SymbolTable dynamic) {
  dynamic_ = std::move(dynamic);
  add(file, dynamic_, true);
}

void SymbolIndex::add(const elf::File& file, const elf::SymbolTable& table, bool is_exported_only) {
  for (const elf::Symbol& symbol : table) {
    if (!names_code(symbol)) continue;
    const std::optional<ElfAddress> end =
        symbol.size != 0 ? symbol.address + symbol.size : end_of_code(file, symbol);
    if (end) entries_.push_back({&symbol, symbol.address, *end, kNone, is_exported_only});
  }
}

void SymbolIndex::finish() {
  std::ranges::sort(entries_, {}, &Entry::start);
  std::vector<Entry> kept;
  kept.reserve(entries_.size());
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto first = next;
    Entry entry = *next;
    for (++next; next != entries_.end() && next->start == entry.start; ++next) {
      const bool is_exported_only = entry.is_exported_only && next->is_exported_only;
      if (is_better_alias(*next->symbol, *entry.symbol)) entry = *next;
      entry.is_exported_only = is_exported_only;
    }
    const auto differs = [&](const Entry& other) {
      return other.symbol->name != entry.symbol->name;
    };
    if (std::any_of(first, next, differs)) {
      std::ranges::transform(first, next, std::back_inserter(aliases_), &Entry::symbol);
    }
    uint32_t outer = kept.empty() ? kNone : static_cast<uint32_t>(kept.size() - 1);
    while (outer != kNone && kept[outer].end <= entry.start) outer = kept[outer].enclosing;
    entry.enclosing = outer;
    if (!entry.has_size()) {
      if (outer != kNone) continue;  // A label inside a function.
      if (next != entries_.end()) entry.end = std::min(entry.end, next->start);
    }
    kept.push_back(entry);
  }
  entries_ = std::move(kept);
}

const SymbolIndex::Entry* SymbolIndex::find(ElfAddress address) const {
  const auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::start);
  if (after == entries_.begin()) return nullptr;
  constexpr int kMaxNesting = 64;
  const Entry* entry = &after[-1];
  for (int depth = 0; address >= entry->end; ++depth) {
    if (entry->enclosing == kNone || depth == kMaxNesting) return nullptr;
    entry = &entries_[entry->enclosing];
  }
  return entry;
}

std::span<const elf::Symbol* const> SymbolIndex::aliases_of(const Entry& entry) const {
  return std::ranges::equal_range(aliases_, entry.start, {}, &elf::Symbol::address);
}

const elf::Symbol* SymbolIndex::find_by_name(std::string_view name) const {
  const elf::Symbol* symbol = full_.find(name);
  return symbol != nullptr ? symbol : dynamic_.find(name);
}

}  // namespace unspool::symbols
