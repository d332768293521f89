#include "runtimes/beam/modules.h"

#include <algorithm>

#include "base/units.h"

namespace unspool::runtimes::beam {
namespace {

constexpr uint64_t kMostModules = 1 << 20;
constexpr size_t kBudget = 16 * kMiB;

}  // namespace

Modules::Modules(uint64_t tables, uint64_t active_index, Atoms atoms, Memory memory)
    : tables_(tables),
      active_index_(active_index),
      atoms_(atoms),
      memory_(memory),
      entries_(kBudget) {}

std::optional<size_t> Modules::find_tables(ByteSpan variables, Module::Range code,
                                           const Memory& memory) {
  const auto is_table = [&](const Table& table) {
    return table.count != 0 && table.count <= table.room && table.room < kMostModules &&
           table.last_found - table.ranges < table.count * sizeof(Module::Range) &&
           memory.pointer(table.ranges) - code.start < code.end - code.start;
  };
  for (size_t offset = 0; offset < variables.size(); offset += 8) {
    if (std::ranges::all_of(number_at<Tables>(variables, offset), is_table)) return offset;
  }
  return std::nullopt;
}

void Modules::refresh() {
  const uint64_t active = memory_.number<uint32_t>(active_index_) % 3;
  const auto tables = memory_.number<Tables>(tables_);
  const Table& table = tables[active];
  const std::array state{active,          tables[0].ranges, tables[0].count, tables[1].ranges,
                         tables[1].count, tables[2].ranges, tables[2].count};
  if (table.count == 0 || table.count >= kMostModules || state == state_) return;
  const Bytes ranges = memory_.bytes(table.ranges, table.count * sizeof(Module::Range));
  if (ranges.empty()) return;
  state_ = state;
  ++generation_;
  ranges_.resize(ranges.size() / sizeof(Module::Range));
  for (ByteReader reader(ranges); Module::Range & range : ranges_)
    range = reader.read<Module::Range>();
}

CodePtr Modules::function_at(uint64_t address) {
  Module* module = module_with_function_at(address);
  return module != nullptr ? module->function_at(address, atoms_, memory_) : nullptr;
}

std::optional<int32_t> Modules::frame_words_at(uint64_t address) {
  Module* module = module_with_function_at(address);
  return module != nullptr ? module->frame_words_at(address, memory_) : std::nullopt;
}

bool Modules::has_helper_at(uint64_t address) {
  const Module* module = module_at(address);
  return module != nullptr && module->is_read() && !module->has_function_at(address);
}

Module* Modules::module_with_function_at(uint64_t address) {
  Module* module = module_at(address);
  return module != nullptr && module->has_function_at(address) ? module : nullptr;
}

Module* Modules::module_at(uint64_t address) {
  const auto after = std::ranges::upper_bound(ranges_, address, {}, &Module::Range::start);
  if (after == ranges_.begin() || address >= std::prev(after)->end) return nullptr;
  const Module::Range range = *std::prev(after);
  Entry* entry = entries_.find(range.start);
  // Once the process has gone, no module seems to be what it was.
  const auto was_replaced = [&] {
    return !entry->module.is_at(range, memory_) && !memory_.bytes(range.start, 1).empty();
  };
  if (entry == nullptr || (entry->checked_in != generation_ && was_replaced())) {
    entry = &entries_.add(range.start, {Module(range, memory_)});
    entry->charged = entry->bytes();
  }
  entry->checked_in = generation_;
  entries_.charge(entry->bytes() - entry->charged);
  entry->charged = entry->bytes();
  return &entry->module;
}

}  // namespace unspool::runtimes::beam
