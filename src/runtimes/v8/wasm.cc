#include "runtimes/v8/wasm.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/clock.h"
#include "runtimes/fixed_name.h"
#include "runtimes/v8/wasm_names.h"

namespace unspool::runtimes::v8 {
namespace {

// These are offsets in a node of libstdc++'s std::map, and from its root to the vector that follows
// it in a NativeModule.
constexpr uint64_t kLeft = 16;
constexpr uint64_t kRight = 24;
constexpr uint64_t kKey = 32;
constexpr uint64_t kValue = 40;
constexpr uint64_t kVectorAfterTree = 32;

constexpr size_t kMostModules = 64;

}  // namespace

std::optional<WasmModule> WasmModule::read(const Heap& heap, uint64_t address, std::string url) {
  constexpr uint64_t kSearchedSize = 800;
  constexpr std::string_view kMagic("\0asm", 4);
  const Memory& memory = heap.memory();
  WasmModule module(heap, address, std::move(url));
  const Bytes fields = memory.bytes(address, kSearchedSize);
  for (uint64_t offset = 0; offset < fields.size() && module.tree_field_ == 0; offset += 8) {
    const auto field = number_at<uint64_t>(fields, offset);
    const uint64_t first = memory.pointer(field);
    if (module.bytes_ == 0) {
      if (as_text(memory.bytes(first, kMagic.size())) != kMagic) continue;
      module.bytes_field_ = address + offset;
      module.bytes_ = field;
    } else if (module.owns(first)) {
      module.tree_field_ = address + offset - kVectorAfterTree;
    } else if (module.owns(memory.pointer(field + kValue))) {
      module.tree_field_ = address + offset;
    }
  }
  if (module.tree_field_ == 0) return std::nullopt;
  module.names_ =
      read_wasm_names(memory, memory.pointer(module.bytes_), memory.pointer(module.bytes_ + 8));
  return module;
}

bool WasmModule::is_still_there() const {
  // If nothing can be read, the process has exited since the sample.
  const Bytes field = heap_.memory().bytes(bytes_field_, sizeof bytes_);
  return field.empty() || number_at<uint64_t>(field, 0) == bytes_;
}

CodePtr WasmModule::function_at(uint64_t address) {
  if (known_at(address) == nullptr) search_tree(address);
  if (known_at(address) == nullptr) search_new_code();
  MachineCode* code = known_at(address);
  if (code == nullptr) return nullptr;
  if (code->function) return code->function;
  if (code->index < 0) return code->function = fixed_name("(stub)");
  const auto name = names_.find(static_cast<uint32_t>(code->index));
  return code->function = fixed_name(
             name != names_.end() ? name->second : fmt::format("wasm-function[{}]", code->index),
             url_);
}

WasmModule::MachineCode* WasmModule::known_at(uint64_t address) {
  const auto found = by_end_.upper_bound(address);
  return found != by_end_.end() && found->second.start <= address ? &found->second : nullptr;
}

void WasmModule::learn(uint64_t code) {
  const ObjectLayout& at = heap_.at();
  const Bytes fields = heap_.memory().bytes(code, at.wasm_code_index + sizeof(int32_t));
  if (number_at<uint64_t>(fields, 0) != address_) return;
  const auto start = number_at<uint64_t>(fields, 8);
  by_end_.try_emplace(start + number_at<uint32_t>(fields, at.wasm_code_size),
                      MachineCode{start, nullptr, number_at<int32_t>(fields, at.wasm_code_index)});
}

// The tree also has code that has been superseded, in which a long loop may still be running.
void WasmModule::search_tree(uint64_t address) {
  constexpr int kDeepest = 64;
  uint64_t nearest = 0;
  uint64_t node = heap_.memory().pointer(tree_field_);
  for (int depth = 0; node != 0 && depth < kDeepest; ++depth) {
    const Bytes fields = heap_.memory().bytes(node, kValue + 8);
    const bool is_before = number_at<uint64_t>(fields, kKey) <= address;
    if (is_before) nearest = number_at<uint64_t>(fields, kValue);
    node = number_at<uint64_t>(fields, is_before ? kRight : kLeft);
  }
  if (nearest != 0) learn(nearest);
}

// New code waits in a vector until V8 next needs the tree.
void WasmModule::search_new_code() {
  constexpr uint64_t kMostCodes = 1 << 20;
  const uint64_t begin = heap_.memory().pointer(tree_field_ + kVectorAfterTree);
  const uint64_t size = heap_.memory().pointer(tree_field_ + kVectorAfterTree + 8) - begin;
  if (size > 8 * kMostCodes) return;
  if (size < 8 * new_code_.size()) new_code_.clear();
  const Bytes codes = heap_.memory().bytes(begin, size);
  for (ByteReader reader(codes); !reader.at_end();) {
    if (const auto code = reader.read<uint64_t>(); new_code_.insert(code).second) learn(code);
  }
}

void Wasm::on_instance(uint64_t instance) {
  if (heap_.at().wasm_code_index == 0 || std::ranges::count(instances_, instance) > 0) return;
  if (instances_.size() == kMostModules) instances_.erase(instances_.begin());
  instances_.push_back(instance);
}

CodePtr Wasm::function_at(uint64_t address, uint64_t time) {
  if (time > checked_at_) {
    checked_at_ = monotonic_ns();
    modules_.remove_if([](const WasmModule& module) { return !module.is_still_there(); });
  }
  for (;;) {
    for (WasmModule& module : modules_) {
      if (CodePtr function = module.function_at(address)) return function;
    }
    if (instances_.empty()) return nullptr;
    for (const uint64_t instance : std::exchange(instances_, {})) add_module_of(instance);
  }
}

// Returns the first field of `object` that holds an object of that type, or zero.
uint64_t Wasm::find_field(uint64_t object, uint16_t type) const {
  constexpr uint64_t kSearchedSize = 400;
  if (!abi::v8_is_object(object)) return 0;
  const Bytes fields = heap_.memory().bytes(object - 1, kSearchedSize);
  for (ByteReader reader(fields); !reader.at_end();) {
    if (const auto field = reader.read<uint64_t>(); heap_.type_of(field) == type) return field;
  }
  return 0;
}

// From Node.js 22 a frame has the instance's data, which leads to the instance. Its module object
// has a Foreign, which points to a record that points to a shared_ptr to the NativeModule.
void Wasm::add_module_of(uint64_t instance) {
  constexpr uint64_t kForeign = 24;
  constexpr uint64_t kRecordSize = 56;
  const ObjectLayout& at = heap_.at();
  if (at.wasm_instance_type != 0 && heap_.type_of(instance) != at.wasm_instance_type) {
    instance = find_field(instance, at.wasm_instance_type);
  }
  const uint64_t object = find_field(instance, at.wasm_module_type);
  if (object == 0) return;
  const uint64_t script = find_field(object, heap_.walker().script_type);
  const std::string url = heap_.name_in(heap_.field(script, heap_.walker().script_name));
  const Bytes record =
      heap_.memory().bytes(heap_.field(heap_.field(object, kForeign), 8), kRecordSize);
  for (ByteReader reader(record); !reader.at_end();) {
    const uint64_t address = heap_.memory().pointer(reader.read<uint64_t>());
    if (std::ranges::count(modules_, address, &WasmModule::address) > 0) return;
    if (std::optional<WasmModule> module = WasmModule::read(heap_, address, url)) {
      if (modules_.size() == kMostModules) modules_.pop_back();
      modules_.push_front(std::move(*module));
      return;
    }
  }
}

}  // namespace unspool::runtimes::v8
