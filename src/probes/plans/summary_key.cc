#include "probes/plans/summary_key.h"

#include <random>

#include "bpf/probe_abi.h"
#include "probes/plans/decoded_text.h"

namespace unspool::probes {
namespace {

PlanSteps hash_of(const Storage& storage) {
  PlanSteps code;
  for (const Storage::Part& part : storage.parts) {
    code += step(PLAN_HASH, {.a = storage.index,
                             .b = storage.shape == Storage::Shape::text ? 1U : 0U,
                             .at = part.at,
                             .number = part.size});
  }
  for (const Storage& text : storage.texts) code += hash_of(text);
  return code;
}

// The seed is random so that no traced program can pick two keys with the same hash. One seed
// serves every plan, so that equal plans stay equal.
uint64_t hash_seed() {
  static const uint64_t kSeed = [] {
    std::random_device random;
    return std::uniform_int_distribution<uint64_t>()(random);
  }();
  return kSeed;
}

}  // namespace

PlanSteps key_code(std::span<const Column> columns) {
  if (columns.empty()) return {};
  PlanSteps code = step(PLAN_CONSTANT, {.number = hash_seed()});
  for (const Column& column : columns) {
    if (!column.meaning.is_behind_pointer()) code += hash_of(column.storage);
    code += hash_of(column.detail);
  }
  return code + step(PLAN_STORE, {.at = offsetof(abi::summary_entry, key.hash)});
}

std::string key_identity(std::span<const Column> columns, const Fetched& fetched) {
  // Text keeps apart the bytes that are not UTF-8, whereas JSON does not.
  std::string identity;
  for (const Column& column : columns) {
    if (!column.meaning.is_behind_pointer())
      append_value(identity, column, fetched, Notation::text);
    append_decoded(identity, column, fetched, Notation::text);
    identity += '\n';
  }
  return identity;
}

}  // namespace unspool::probes
