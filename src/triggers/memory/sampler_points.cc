#include "triggers/memory/sampler_points.h"

#include <algorithm>

#include "base/text.h"
#include "probes/sites/usdt.h"
#include "probes/sites/usdt_arguments.h"

namespace unspool::triggers {
namespace {

struct KnownProbe {
  std::string_view name;
  abi::block_change change;
  size_t arguments;
};

constexpr auto kKnownProbes = std::to_array<KnownProbe>({
    {"otel_memory:alloc", abi::BLOCK_ALLOCATED, 3},
    {"otel_memory:free", abi::BLOCK_FREED, 1},
    {"unspool:kept", abi::BLOCK_KEPT, 1},
    {"unspool:in_heap", abi::BLOCK_IN_HEAP, 2},
    {"unspool:destroyed", abi::HEAP_DESTROYED, 1},
    {"unspool:mapped", abi::RANGE_MAPPED, 3},
    {"unspool:unmapped", abi::RANGE_UNMAPPED, 2},
    {"unspool:remapped", abi::RANGE_REMAPPED, 4},
});

// Returns none unless the argument's place is a sum of registers and a constant.
std::optional<abi::probe_operand> operand_of(const probes::Variable& argument) {
  if (argument.place.pieces.size() != 1 || argument.type->size == 0) return std::nullopt;
  const probes::Place::Piece& piece = argument.place.pieces.front();
  abi::probe_operand operand{.is_in_memory = piece.in_memory,
                             .bytes = static_cast<uint8_t>(argument.type->size)};
  for (const plan_step& step : piece.code) {
    if (step.operation == PLAN_CONSTANT || step.operation == PLAN_ADD) {
      operand.offset += step.number;
    } else if (step.operation != PLAN_REGISTER && step.operation != PLAN_ADD_REGISTER) {
      return std::nullopt;
    } else if (step.operation == PLAN_REGISTER || (step.number == 1 && operand.has_base == 0)) {
      operand.base = step.a;
      operand.has_base = 1;
    } else {
      operand.index = step.a;
      operand.scale = static_cast<uint8_t>(step.number);
    }
  }
  return operand;
}

std::optional<abi::sampler_probe> probe_of(const KnownProbe& known,
                                           const probes::Signature& signature) {
  if (signature.parameters.size() < known.arguments) return std::nullopt;
  abi::sampler_probe probe{.change = known.change};
  for (size_t index = 0; index < known.arguments; ++index) {
    const std::optional<abi::probe_operand> operand = operand_of(signature.parameters[index]);
    if (!operand) return std::nullopt;
    probe.arguments[index] = *operand;
  }
  return probe;
}

}  // namespace

void add_sampler_points(probes::Object& object, bool follows_blocks, Allocator& allocator,
                        Log& log) {
  const elf::FilePtr& file = object.file();
  for (const probes::UsdtNote& note : probes::read_usdt_notes(*file)) {
    const std::string name = note.provider + ':' + note.name;
    const auto* known = std::ranges::find(kKnownProbes, name, &KnownProbe::name);
    if (known == kKnownProbes.end() || !object.is_code(note.address)) continue;
    const bool is_sample = abi::is_sample(known->change);
    if (!is_sample && !follows_blocks) continue;
    const auto probe =
        probe_of(*known, probes::usdt_signature(note.arguments, object.architecture()));
    if (!probe) {
      log.warn("can't read the arguments of {} in {}, so it is not used", name,
               printable(file->path()));
      continue;
    }
    // Samples come into use last, as the entries of functions that allocate do.
    std::vector<UprobePoint>& points = allocator[PointSet::sampler];
    const auto place = static_cast<ptrdiff_t>(is_sample ? points.size() : 0);
    points.insert(points.begin() + place, {file, note.address, 0, note.semaphore});
    allocator.sampler_probes.insert(allocator.sampler_probes.begin() + place, *probe);
  }
  if (allocator.sampler_probes.empty()) return;
  const elf::SymbolTable symbols = elf::SymbolTable::read_full(*file);
  if (const elf::Symbol* next = symbols.find("unspool_next"))
    allocator.sampled_malloc = next->address;
}

}  // namespace unspool::triggers
