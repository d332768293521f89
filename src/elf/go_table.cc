#include "elf/go_table.h"

#include <algorithm>

namespace unspool::elf {
namespace {

// From internal/abi/symtab.go.
constexpr uint32_t kInlineIndexTable = 2;  // PCDATA_InlTreeIndex
constexpr uint32_t kInlineTreeData = 3;    // FUNCDATA_InlTree

constexpr size_t kMaxInlineDepth = 256;
constexpr size_t kMaxNameSize = 65536;

}  // namespace

// The runtime's `_func`. Its tables are positions in GoModule::values; zero means none.
struct GoTable::Record {
  int32_t name = 0;
  uint32_t stack_table = 0;
  uint32_t file_table = 0;
  uint32_t line_table = 0;
  uint32_t table_count = 0;
  uint32_t unit = 0;
  uint32_t start_line = 0;
  uint8_t flags = 0;
  uint8_t data_count = 0;
  uint64_t tables = 0;  // Where its further tables are listed, and after them its data.
};

struct GoTable::InlinedCall {
  int32_t name = 0;
  uint32_t call_site = 0;  // From the entry: an instruction that has the call's file and line.
  uint32_t start_line = 0;
};

std::optional<GoTable> GoTable::read(const File& file) {
  std::optional<GoModule> module = find_go_module(file);
  if (!module) return std::nullopt;
  GoTable table(*std::move(module));
  table.function_data_ = table.find_function_data(file);
  return table;
}

template <class T>
T GoTable::read_at(uint64_t position) const {
  ByteReader reader(module_.table);
  reader.seek(position);
  return reader.read<T>();
}

ElfAddress GoTable::entry(size_t index) const {
  return module_.layout == GoLayout::go1_16
             ? ElfAddress(read_at<uint64_t>(module_.functions + (16 * index)))
             : module_.text + read_at<uint32_t>(module_.functions + (8 * index));
}

GoFunction GoTable::function(size_t index) const {
  const uint64_t offset = module_.layout == GoLayout::go1_16
                              ? read_at<uint64_t>(module_.functions + (16 * index) + 8)
                              : read_at<uint32_t>(module_.functions + (8 * index) + 4);
  const uint64_t position = module_.functions + offset;
  const Record fields = record(position);
  const ElfAddress start = entry(index);
  return {start, std::max(start, entry(index + 1)), name_at(fields.name), fields.flags, position};
}

std::optional<GoFunction> GoTable::find(ElfAddress address) const {
  size_t low = 0;
  for (size_t high = size(); high - low > 1;) {
    const size_t middle = low + ((high - low) / 2);
    (entry(middle) <= address ? low : high) = middle;
  }
  if (size() == 0 || address < entry(low) || address >= entry(low + 1)) return std::nullopt;
  return function(low);
}

GoTable::Record GoTable::record(uint64_t position) const {
  ByteReader reader(module_.table);
  reader.seek(position);
  reader.skip(module_.layout == GoLayout::go1_16 ? 8 : 4);  // The entry, again.
  Record fields;
  fields.name = reader.read<int32_t>();
  reader.skip(8);  // The size of its arguments, and its call of deferreturn.
  fields.stack_table = reader.read<uint32_t>();
  fields.file_table = reader.read<uint32_t>();
  fields.line_table = reader.read<uint32_t>();
  fields.table_count = reader.read<uint32_t>();
  fields.unit = reader.read<uint32_t>();
  if (module_.layout == GoLayout::go1_20) fields.start_line = reader.read<uint32_t>();
  reader.skip(1);  // Its FuncID, whose numbering changes with each release.
  fields.flags = reader.read<uint8_t>();
  reader.skip(1);
  fields.data_count = reader.read<uint8_t>();
  fields.tables = reader.position();
  return reader.ok() ? fields : Record{.name = -1};
}

std::string_view GoTable::name_at(int32_t offset) const {
  if (offset < 0 || static_cast<uint64_t>(offset) >= module_.units - module_.names) return {};
  return string_at(module_.table, module_.names + static_cast<uint64_t>(offset), kMaxNameSize);
}

// A table is pairs of varints: the change in value, zigzag encoded, and the length of the run.
template <class Visit>
void GoTable::for_each_run(uint32_t values, const GoFunction& function, Visit visit) const {
  if (values == 0) return;
  ByteReader reader(module_.table);
  reader.seek(module_.values + values);
  uint32_t value = UINT32_MAX;
  for (ElfAddress start = function.entry; start < function.end;) {
    const auto change = static_cast<uint32_t>(reader.uleb());
    if (change == 0 && start != function.entry) return;
    value += (change >> 1) ^ -(change & 1);
    const uint64_t length =
        std::min(reader.uleb() * module_.instruction_size, function.end - start);
    if (!reader.ok() || (change == 0 && length == 0)) return;
    if (length > 0 && !visit(start, start + length, static_cast<int32_t>(value))) return;
    start = start + length;
  }
}

int32_t GoTable::value_at(uint32_t values, const GoFunction& function, ElfAddress address) const {
  int32_t found = -1;
  for_each_run(values, function, [&](ElfAddress, ElfAddress end, int32_t value) {
    if (address < end) found = value;
    return address >= end;
  });
  return found;
}

std::vector<GoStackRun> GoTable::stack_runs(const GoFunction& function) const {
  std::vector<GoStackRun> runs;
  for_each_run(record(function.record).stack_table, function,
               [&](ElfAddress start, ElfAddress end, int32_t delta) {
                 runs.push_back({start, end, delta});
                 return true;
               });
  return runs;
}

std::optional<uint64_t> GoTable::inline_tree_offset(const Record& record) const {
  if (record.table_count <= kInlineIndexTable || record.data_count <= kInlineTreeData) {
    return std::nullopt;
  }
  const uint64_t data = record.tables + (uint64_t{4} * record.table_count);
  if (module_.layout == GoLayout::go1_16) {
    const uint64_t aligned = (data + 7) & ~uint64_t{7};
    const auto pointer = read_at<uint64_t>(aligned + (uint64_t{8} * kInlineTreeData));
    return pointer != 0 ? std::optional(pointer) : std::nullopt;
  }
  const auto offset = read_at<uint32_t>(data + (uint64_t{4} * kInlineTreeData));
  return offset != UINT32_MAX ? std::optional<uint64_t>(offset) : std::nullopt;
}

// The right field is the one by which functions' first inlined calls make sense.
std::optional<ElfAddress> GoTable::find_function_data(const File& file) const {
  if (module_.layout == GoLayout::go1_16) return ElfAddress(0);
  constexpr size_t kWitnesses = 12;
  std::vector<std::pair<GoFunction, uint64_t>> trees;
  for (size_t index = 0; index < size() && trees.size() < kWitnesses; ++index) {
    const GoFunction witness = function(index);
    if (const auto offset = inline_tree_offset(record(witness.record))) {
      trees.emplace_back(witness, *offset);
    }
  }
  const auto found = std::ranges::find_if(module_.later_fields, [&](ElfAddress base) {
    const auto makes_sense = [&](const std::pair<GoFunction, uint64_t>& tree) {
      const std::optional<InlinedCall> call = inlined_call(file, base + tree.second, 0);
      return call && call->name != 0 && call->call_site < tree.first.end - tree.first.entry;
    };
    // The name at offset zero, which zeros anywhere would give, may be the true one for a few.
    return static_cast<size_t>(std::ranges::count_if(trees, makes_sense)) * 4 >= trees.size() * 3;
  });
  return found != module_.later_fields.end() ? std::optional(*found) : std::nullopt;
}

std::optional<GoTable::InlinedCall> GoTable::inlined_call(const File& file, ElfAddress tree,
                                                          int32_t index) const {
  const bool is_compact = module_.layout == GoLayout::go1_20;
  const uint64_t size = is_compact ? 16 : 20;
  const Bytes bytes = file.read(tree + (size * static_cast<uint64_t>(index)), size);
  ByteReader reader(bytes);
  reader.skip(is_compact ? 4 : 12);
  InlinedCall call;
  call.name = reader.read<int32_t>();
  call.call_site = reader.read<uint32_t>();
  if (is_compact) call.start_line = reader.read<uint32_t>();
  // The tree's place is not in the table itself, so check that this is the start of a name.
  const bool is_name =
      call.name == 0 || (!name_at(call.name).empty() && name_at(call.name - 1).empty());
  return reader.ok() && is_name ? std::optional(call) : std::nullopt;
}

std::vector<GoFrame> GoTable::frames_at(const File& file, ElfAddress address) const {
  const std::optional<GoFunction> outer = find(address);
  if (!outer || outer->name.empty()) return {};
  const Record fields = record(outer->record);
  // Padding, or foreign code that the linker put between two functions.
  if (value_at(fields.line_table, *outer, address) < 0) return {};

  const auto frame = [&](std::string_view name, uint32_t start_line) {
    GoFrame result{.function = name, .start_line = start_line};
    result.line = static_cast<uint32_t>(std::max(0, value_at(fields.line_table, *outer, address)));
    if (const int32_t index = value_at(fields.file_table, *outer, address); index >= 0) {
      const uint64_t slot = uint64_t{fields.unit} + static_cast<uint64_t>(index);
      const auto offset = read_at<uint32_t>(module_.units + (4 * slot));
      result.file = string_at(module_.table, module_.files + offset, kMaxNameSize);
    }
    return result;
  };

  std::vector<GoFrame> frames;
  if (const std::optional<uint64_t> offset = inline_tree_offset(fields)) {
    const auto indexes = read_at<uint32_t>(fields.tables + (uint64_t{4} * kInlineIndexTable));
    while (frames.size() < kMaxInlineDepth) {
      const int32_t index = value_at(indexes, *outer, address);
      if (index < 0) break;
      const auto call =
          function_data_ ? inlined_call(file, *function_data_ + *offset, index) : std::nullopt;
      if (!call) {
        // The line here is that of some inlined function, and not the outer one's.
        frames.push_back({.function = outer->name, .start_line = fields.start_line});
        return frames;
      }
      frames.push_back(frame(name_at(call->name), call->start_line));
      address = outer->entry + call->call_site;
    }
  }
  frames.push_back(frame(outer->name, fields.start_line));
  return frames;
}

}  // namespace unspool::elf
