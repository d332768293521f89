#include "runtimes/v8/functions.h"

#include <absl/hash/hash.h>

namespace unspool::runtimes::v8 {
namespace {

std::string name_or_anonymous(std::string name) {
  return name.empty() ? "(anonymous)" : std::move(name);
}

}  // namespace

size_t hash_of_bytecode(ByteSpan bytecode) { return absl::HashOf(as_text(bytecode)); }

CodeFrame Function::frame_at_bytecode(int32_t offset) const {
  const std::optional<size_t> index = index_at(positions, offset);
  const int32_t character = index ? positions[*index].place.character : -1;
  return {shared_from_this(), static_cast<uint64_t>(character + 1),
          profile::FrameKind::interpreted};
}

bool Function::is_same_as(const Function& other) const {
  return (number == other.number || number == 0 || other.number == 0) && name == other.name &&
         script->name() == other.script->name();
}

FunctionPtr Functions::read(uint64_t shared) {
  const abi::v8_layout& at = heap_.walker();
  const uint64_t script = heap_.field(shared, at.shared_script);
  if (heap_.type_of(shared) != at.shared_type || heap_.type_of(script) != at.script_type)
    return nullptr;
  const uint64_t script_id = heap_.field(script, at.script_id);
  const auto literal_id = static_cast<uint32_t>(heap_.field(shared, at.shared_literal_id));
  const uint64_t key = absl::HashOf(shared, script_id, literal_id);
  if (const auto* known = functions_.find(key)) return known->value;

  auto function = std::make_shared<Function>();
  function->number = script_id | literal_id;
  function->script = read_script(script, script_id);
  read_scope(heap_.field(shared, at.shared_name), *function);
  if (literal_id == 0) function->name.clear();  // It is the whole script.
  function->name = name_or_anonymous(std::move(function->name));
  read_bytecode(shared, *function);
  // If the collector moved the function meanwhile, some of that may have been something else.
  if (heap_.type_of(shared) != at.shared_type || heap_.type_of(script) != at.script_type)
    return nullptr;
  const size_t size =
      sizeof(Function) + function->name.size() + std::span(function->positions).size_bytes();
  return functions_.add(key, {std::move(function), size}).value;
}

FunctionPtr Functions::described(const Description& description) {
  auto named = std::make_shared<Function>();
  named->name = name_or_anonymous(description.name);
  named->script = std::make_shared<Script>(description.file);
  FunctionPtr whole = read(description.detail);
  return whole && whole->is_same_as(*named) ? whole : named;
}

std::shared_ptr<Script> Functions::read_script(uint64_t script, uint64_t id) {
  const uint64_t key = absl::HashOf(script, id);
  if (const auto* known = scripts_.find(key)) return known->value;
  const auto read = std::make_shared<Script>(heap_, script);
  return scripts_.add(key, {read, read->bytes()}).value;
}

// See v8_function_name() in the walker, which this must agree with.
void Functions::read_scope(uint64_t scope, Function& function) const {
  const abi::v8_layout& at = heap_.walker();
  if (heap_.type_of(scope) != at.scope_type) {
    function.name = heap_.name_in(scope);
    return;
  }
  const uint64_t names =
      at.scope_locals + (8 * abi::v8_local_words(heap_.field(scope, at.scope_local_count) >> 32));
  const bool has_names = !abi::v8_is_object(heap_.field(scope, names + 8));
  if (has_names) function.name = heap_.name_in(heap_.field(scope, names));
  if (has_names && function.name.empty())
    function.name = heap_.name_in(heap_.field(scope, names + 16));

  const uint64_t position = heap_.at().has_early_scope_position ? at.scope_locals - 16 : names + 24;
  const bool is_whole_script = static_cast<uint32_t>(function.number) == 0;
  function.start = is_whole_script ? 0 : heap_.integer(scope, position);
}

void Functions::read_bytecode(uint64_t shared, Function& function) const {
  const ObjectLayout& at = heap_.at();
  uint64_t bytecode = heap_.field(shared, at.shared_data);
  if (heap_.type_of(bytecode) == at.code_type) bytecode = heap_.field(bytecode, at.code_data);
  if (heap_.type_of(bytecode) != heap_.walker().bytecode_type) return;
  function.bytecode_hash = hash_of_bytecode(heap_.bytes_of(bytecode, at.bytecode_start));
  function.positions = read_positions(heap_.bytes_of(heap_.field(bytecode, at.bytecode_positions)),
                                      at.has_breakable_positions);
}

}  // namespace unspool::runtimes::v8
