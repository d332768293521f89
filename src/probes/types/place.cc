#include "probes/types/place.h"

#include <algorithm>

namespace unspool::probes {
namespace {

PlanSteps plus(PlanSteps address, uint64_t offset) {
  if (offset == 0) return address;
  if (address.empty() || address.back().operation != PLAN_ADD) address += step(PLAN_ADD);
  address.back().number += offset;
  return address;
}

}  // namespace

PlanSteps& operator+=(PlanSteps& first, const PlanSteps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

PlanSteps operator+(PlanSteps first, const PlanSteps& second) { return std::move(first += second); }

std::string_view bytes_of(const PlanSteps& code) {
  return {reinterpret_cast<const char*>(code.data()), code.size() * sizeof(plan_step)};
}

PlanSteps step(plan_operation operation, StepOperands operands) {
  return {{.operation = static_cast<uint8_t>(operation),
           .a = static_cast<uint8_t>(operands.a),
           .b = static_cast<uint8_t>(operands.b),
           .at = static_cast<uint32_t>(operands.at),
           .number = operands.number}};
}

PlanSteps address_near(Architecture architecture, ElfAddress probed, ElfAddress address) {
  return step(PLAN_REGISTER, {.a = program_counter_index(architecture)}) +
         step(PLAN_ADD, {.number = address.value - probed.value});
}

Place Place::in_register(unsigned index) { return computed(step(PLAN_REGISTER, {.a = index})); }

Place Place::computed(PlanSteps value) { return {{{.size = 8, .code = std::move(value)}}}; }

Place Place::in_memory(PlanSteps address, uint64_t offset) {
  return {{{.size = kUnbounded, .in_memory = true, .code = plus(std::move(address), offset)}}};
}

Place Place::part(uint64_t offset, uint64_t size) const {
  Place result;
  for (const Piece& piece : pieces) {
    const uint64_t begin = std::max(offset, piece.offset);
    const uint64_t end = std::min(offset + size, piece.offset + piece.size);
    if (begin >= end) continue;
    const uint64_t skipped = begin - piece.offset;
    PlanSteps code = piece.code;
    if (piece.in_memory) {
      code = plus(std::move(code), skipped);
    } else if (skipped > 0) {
      const auto bits = static_cast<unsigned>(skipped * 8);
      code += step(PLAN_BITS, {.a = bits, .b = 64 - bits});
    }
    result.pieces.push_back({begin - offset, end - begin, piece.in_memory, std::move(code)});
  }
  return result;
}

std::optional<PlanSteps> Place::address() const {
  if (pieces.size() != 1 || !pieces[0].in_memory || pieces[0].offset != 0) return std::nullopt;
  return pieces[0].code;
}

std::optional<PlanSteps> Place::load(uint64_t size, plan_memory memory) const {
  if (pieces.empty() || pieces[0].offset != 0 || pieces[0].size < size) return std::nullopt;
  PlanSteps code = pieces[0].code;
  if (!pieces[0].in_memory) return code;
  uint64_t offset = 0;
  if (code.back().operation == PLAN_ADD) {
    offset = code.back().number;
    code.pop_back();
  }
  return code + step(PLAN_LOAD, {.a = memory, .b = static_cast<unsigned>(size), .number = offset});
}

std::string Signature::text(const std::string& name) const {
  if (!is_typed) return name;
  std::string call = name + "(";
  for (const Variable& parameter : parameters) {
    if (&parameter != parameters.data()) call += ", ";
    call += is_go ? parameter.name + " " + parameter.type->name
                  : declaration(parameter.type->name, parameter.name);
  }
  call += ")";
  if (!result) return call;
  return is_go ? call + " " + result->type->name : declaration(result->type->name, call);
}

}  // namespace unspool::probes
