#include "triggers/waits/locks/file_symbols.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "elf/symbol_table.h"
#include "symbols/demangle.h"

namespace unspool::triggers {
namespace {

// A function whose symbol holds both texts. C++'s locks are made of pthread's.
struct LockFunction {
  std::string_view type;
  std::string_view action;
  LockStyle style;
};

constexpr auto kLockFunctions = std::to_array<LockFunction>({
    {"pthread_mutex_", "lock", LockStyle::at_futex},
    {"pthread_rwlock_", "rdlock", LockStyle::read_write},
    {"pthread_rwlock_", "wrlock", LockStyle::read_write},
    {"5Mutex", "14lock_contended", LockStyle::at_futex},  // These three are Rust's own.
    {"6RwLock", "14read_contended", LockStyle::at_futex},
    {"6RwLock", "15write_contended", LockStyle::word_before},
    {"11parking_lot9raw_mutex", "lock_slow", LockStyle::futex_of_the_thread},
    {"11parking_lot10raw_rwlock", "_slow", LockStyle::futex_of_the_thread},
    {"11parking_lot10raw_rwlock", "wait_for_readers", LockStyle::futex_of_the_thread},
});

std::optional<LockStyle> style_of(std::string_view symbol) {
  const auto holds = [&](std::string_view text) { return symbol.find(text) != symbol.npos; };
  if (!holds("lock") && !holds("RwLock")) return std::nullopt;
  for (const auto& [type, action, style] : kLockFunctions) {
    if (holds(type) && holds(action)) return style;
  }
  return std::nullopt;
}

elf::SymbolTable fullest_symbols(const elf::File& file, elf::DebugFiles& debug_files) {
  elf::SymbolTable table = elf::SymbolTable::read_full(file);
  if (!table.empty()) return table;
  if (const elf::FilePtr debug_file = debug_files.find_local_debug_file(file)) {
    table = elf::SymbolTable::read_full(*debug_file);
  }
  return table.empty() ? elf::SymbolTable::read_dynamic(file) : std::move(table);
}

}  // namespace

bool is_writable(const elf::File& file, ElfAddress address) {
  return std::ranges::any_of(file.segments(), [&](const elf::Segment& segment) {
    return segment.type == PT_LOAD && (segment.flags & PF_W) != 0 &&
           address - segment.address < segment.memory_size;
  });
}

LockSymbols::LockSymbols(const elf::File& file, elf::DebugFiles& debug_files) {
  for (const elf::Symbol& symbol : fullest_symbols(file, debug_files)) {
    if (symbol.is_function()) {
      if (const std::optional<LockStyle> style = style_of(symbol.name)) {
        functions_.push_back({symbol.address, symbol.size, *style});
      }
    } else if (symbol.type == STT_OBJECT && symbol.is_defined() &&
               is_writable(file, symbol.address)) {
      variables_.push_back({symbol.address, symbol.size, std::string(symbol.name)});
    }
  }
  std::ranges::sort(variables_, {}, &Variable::start);
}

std::optional<LockStyle> LockSymbols::style_at(ElfAddress address) const {
  for (const Function& function : functions_) {
    if (address - function.start < function.size) return function.style;
  }
  return std::nullopt;
}

std::string LockSymbols::variable_at(ElfAddress address) const {
  const auto after = std::ranges::upper_bound(variables_, address, {}, &Variable::start);
  if (after == variables_.begin() || address - after[-1].start >= after[-1].size) return {};
  const std::string name = symbols::display_name(after[-1].symbol);
  const uint64_t offset = address - after[-1].start;
  return offset == 0 ? name : fmt::format("{}+{:#x}", name, offset);
}

}  // namespace unspool::triggers
