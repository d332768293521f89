#include "runtimes/cpython/objects.h"

#include <algorithm>
#include <array>
#include <bit>

#include "runtimes/characters.h"
#include "runtimes/cpython/function.h"

namespace unspool::runtimes::cpython {
namespace {

constexpr uint64_t kMostItems = 1 << 21;
constexpr size_t kMostKnown = 1 << 14;

Type type_named(std::string_view name) {
  constexpr auto kTypes = std::to_array<std::pair<std::string_view, Type>>({
      {"_asyncio.Task", Type::task},
      {"_asyncio.Future", Type::future},
      {"coroutine", Type::coroutine},
      {"generator", Type::coroutine},
      {"async_generator", Type::coroutine},
      {"coroutine_wrapper", Type::wrapper},
      {"async_generator_asend", Type::wrapper},
      {"async_generator_athrow", Type::wrapper},
      {"anext_awaitable", Type::wrapper},
      {"function", Type::function},
      {"method", Type::method},
      {"functools.partial", Type::partial},
      {"builtin_function_or_method", Type::builtin},
      {"TaskWakeupMethWrapper", Type::waker},
      {"set", Type::set},
      {"dict", Type::dict},
  });
  const auto* const found = std::ranges::find(kTypes, name, [](auto row) { return row.first; });
  return found != kTypes.end() ? found->second : Type::other;
}

}  // namespace

Type Objects::type_of(uint64_t object) {
  constexpr int kMostBases = 16;
  constexpr size_t kLongestName = 32;
  if (known_.types.size() >= kMostKnown) known_.types.clear();
  uint64_t type = memory_.pointer(object + version_.layout.object_type);
  const auto [entry, is_new] = known_.types.try_emplace(type, Type::other);
  for (int bases = 0; is_new && type != 0 && entry->second == Type::other && bases < kMostBases;
       ++bases) {
    const Bytes name = memory_.bytes(memory_.pointer(type + at_.type_name), kLongestName);
    entry->second = type_named(ByteReader(name).c_string());
    type = memory_.pointer(type + at_.type_base);
  }
  return entry->second;
}

// A free-threaded build counts the references of the owning thread apart from all others.
bool Objects::is_referenced(uint64_t object) {
  if (!version_.is_free_threaded) return memory_.number<uint32_t>(object) != 0;
  return memory_.number<uint32_t>(object + 12) != 0 || memory_.pointer(object + 16) >> 2 != 0;
}

std::string Objects::text_of(uint64_t string) {
  const abi::cpython_layout& layout = version_.layout;
  uint16_t width = 0;
  const uint64_t start = abi::python_characters_by_state(
      &layout, string, memory_.number<uint32_t>(string + layout.string_state), &width);
  if (start == 0 || !std::has_single_bit(width)) return {};
  const uint64_t length =
      std::min<uint64_t>(memory_.pointer(string + layout.string_length), abi::MAX_NAME_LENGTH);
  std::string text;
  append_characters(text, memory_.bytes(start, length * width), width);
  return text;
}

CodePtr Objects::function_of(uint64_t code) {
  CodePtr& recent = known_.recent_functions[code];
  if (!recent) recent = read_function(code);
  return recent;
}

CodePtr Objects::read_function(uint64_t code) {
  const abi::cpython_layout& layout = version_.layout;
  const uint64_t name = memory_.pointer(code + layout.code_name);
  const uint64_t file = memory_.pointer(code + layout.code_file);
  const uint64_t lines = memory_.pointer(code + layout.code_lines);
  const auto first_line = memory_.number<uint32_t>(code + layout.code_first_line);
  // A new function may get the addresses of one that was freed, but seldom its name's hash too.
  const uint64_t identity =
      absl::HashOf(code, name, file, lines, first_line, memory_.pointer(name + layout.string_hash));
  if (known_.functions.size() >= kMostKnown) known_.functions.clear();
  CodePtr& function = known_.functions[identity];
  if (function) return function;

  const uint64_t size = memory_.pointer(lines + layout.bytes_length);
  Description description{
      text_of(name), text_of(file),
      memory_.bytes(lines + layout.bytes_data, std::min<uint64_t>(size, abi::MAX_LINE_TABLE_SIZE)),
      first_line};
  if (description.name.empty()) return nullptr;
  return function = std::make_shared<PythonFunction>(version_.minor, std::move(description));
}

std::vector<uint64_t> Objects::words(uint64_t first, uint64_t count, uint64_t stride) {
  std::vector<uint64_t> found;
  for (uint64_t i = 0; i < count && count <= kMostItems; ++i) {
    if (const uint64_t word = memory_.pointer(first + (i * stride))) found.push_back(word);
  }
  return found;
}

std::vector<uint64_t> Objects::tuple_items(uint64_t tuple) {
  return words(tuple + at_.tuple_items, field(tuple));
}

std::vector<uint64_t> Objects::list_items(uint64_t list) {
  return words(memory_.pointer(list + at_.list_items), field(list));
}

// Each slot of the table is an item and its hash.
std::vector<uint64_t> Objects::set_items(uint64_t set) {
  return words(memory_.pointer(set + at_.set_table), memory_.pointer(set + at_.set_mask) + 1, 16);
}

// A dictionary's keys are a header, a hash table of indices, and then the entries in order.
Objects::Entries Objects::entries_of(uint64_t keys) {
  if (version_.minor >= 11) {
    const uint64_t index_bytes = uint64_t{1} << (memory_.number<uint8_t>(keys + 9) % 64);
    const uint64_t hash_size = memory_.number<uint8_t>(keys + 10) == 0 ? 8 : 0;
    return {keys + 32 + index_bytes + hash_size, 16 + hash_size, memory_.pointer(keys + 24)};
  }
  const uint64_t slots = memory_.pointer(keys + 8);
  const uint64_t index_size = slots <= UINT8_MAX ? 1 : slots <= UINT16_MAX ? 2 : 4;
  return {keys + 40 + (slots * index_size) + 8, 24, memory_.pointer(keys + 32)};
}

// The instances of a class share their keys, and each has only an array of values. From 3.13 that
// array has a header. Any other dictionary has each value after its key.
Objects::Table Objects::table_of_dict(uint64_t dict) {
  const Entries entries = entries_of(memory_.pointer(dict + at_.dict_keys));
  const uint64_t values = memory_.pointer(dict + at_.dict_values);
  if (values == 0) return {entries, entries.first_key + 8, entries.stride};
  return {entries, values + (version_.minor >= 13 ? 8 : 0), 8};
}

// From 3.11 an instance has no dictionary until one is asked for.
Objects::Table Objects::table_of_instance(uint64_t instance) {
  const uint64_t type = memory_.pointer(instance + version_.layout.object_type);
  if (version_.minor < 11) {
    return table_of_dict(memory_.pointer(instance + memory_.pointer(type + at_.type_dict_offset)));
  }
  const uint64_t dict = memory_.pointer(instance - (version_.is_free_threaded ? 8 : 24));
  const bool is_values = version_.minor == 12 && dict % 2 == 1;
  if (dict != 0 && !is_values) return table_of_dict(dict);
  uint64_t values = instance + at_.first_field + 8;
  if (version_.minor < 13) values = is_values ? dict + 1 : memory_.pointer(instance - 32);
  return {entries_of(memory_.pointer(type + at_.type_keys)), values, 8};
}

uint64_t Objects::find_in(const Table& table, std::string_view key) {
  const Entries& entries = table.entries;
  for (uint64_t i = 0; i < entries.count && entries.count <= kMostItems; ++i) {
    const uint64_t string = memory_.pointer(entries.first_key + (i * entries.stride));
    if (memory_.pointer(string + version_.layout.string_length) == key.size() &&
        text_of(string) == key) {
      return memory_.pointer(table.first_value + (i * table.value_stride));
    }
  }
  return 0;
}

uint64_t Objects::find_in_dict(uint64_t dict, std::string_view key) {
  return find_in(table_of_dict(dict), key);
}

uint64_t Objects::attribute(uint64_t instance, std::string_view name) {
  return find_in(table_of_instance(instance), name);
}

std::vector<uint64_t> Objects::dict_values(uint64_t dict) {
  const Table table = table_of_dict(dict);
  return words(table.first_value, table.entries.count, table.value_stride);
}

std::vector<uint64_t> Objects::attributes_of(uint64_t instance) {
  const Table table = table_of_instance(instance);
  return words(table.first_value, table.entries.count, table.value_stride);
}

}  // namespace unspool::runtimes::cpython
