#include "probes/sites/user_site.h"

#include <algorithm>

#include "probes/sites/go_generics.h"
#include "probes/types/debug_info.h"
#include "probes/types/dwarf/signatures.h"
#include "symbols/demangle.h"

namespace unspool::probes {
namespace {

using Flow = Instruction::Flow;
using Stage = dwarf::Position::Stage;

constexpr uint64_t kEntryBytes = 96;

std::optional<PlanSteps> frame_address(Object& object, ElfAddress address) {
  const auto rules = object.frames().rules_at(address);
  const auto index = rules && !rules->cfa_is_expression
                         ? register_index(object.architecture(), rules->cfa_register)
                         : std::nullopt;
  if (!index) return std::nullopt;
  return step(PLAN_REGISTER, {.a = *index}) +
         step(PLAN_ADD, {.number = static_cast<uint64_t>(rules->cfa_offset)});
}

// Returns the DWARF entry of the function at `address`, if it describes the parameters. Assembly
// functions have entries too, but those say nothing about parameters.
std::optional<dwarf::Die> described_function(Object& object, ElfAddress address) {
  DebugInfo* info = object.debug_info();
  auto function = info != nullptr ? info->functions().at(address) : std::nullopt;
  if (!function || function->unit().number(DW_AT_language) == DW_LANG_Mips_Assembler)
    return std::nullopt;
  resolve_pointer_shapes(object, *function);
  // Entries made with -g1 are of no use either, as they list no parameters or types.
  bool has_types = dwarf::is_go(function->unit()) || function->reference(DW_AT_type) ||
                   function->flag(DW_AT_prototyped) ||
                   std::ranges::count(function->origin().children(), DW_TAG_formal_parameter,
                                      &dwarf::Die::tag) > 0;
  if (!has_types)
    has_types =
        std::ranges::count(function->unit().children(), DW_TAG_base_type, &dwarf::Die::tag) > 0;
  return has_types ? function : std::nullopt;
}

bool is_changed_clone(std::string_view symbol) {
  return std::ranges::any_of(
      std::array{".isra.", ".part.", ".constprop.", ".specialized."},
      [&](const char* mark) { return symbol.find(mark) != std::string_view::npos; });
}

Convention convention_at(Object& object, ElfAddress address, std::string_view symbol) {
  const auto go = object.go_function_at(address);
  if (!go) return Convention::c;
  const bool on_stack = symbol.ends_with(".abi0") ||
                        (go->flags & elf::GoFunction::kAssembly) != 0 ||
                        !object.go_uses_registers();
  return on_stack ? Convention::go_stack : Convention::go;
}

Signature without_places(Signature signature) {
  for (Variable& parameter : signature.parameters) parameter.place = {};
  if (signature.result) signature.result->place = {};
  return signature;
}

Signature signature_at_entry(Object& object, ElfAddress start, const std::string& symbol) {
  const Architecture architecture = object.architecture();
  const Convention convention = convention_at(object, start, symbol);
  const bool is_clone = convention == Convention::c && is_changed_clone(symbol);
  auto function = described_function(object, start);
  // The debug info at folded code may be another function's, with other parameters.
  const std::string name = symbols::display_name(symbol);
  if (function && !object.folded_at(start).empty() &&
      symbols::display_name(dwarf::symbol_of(*function)) != name) {
    function = object.debug_info()->functions().defining(name);
  }
  if (!function || (convention == Convention::go_stack && function->children().empty())) {
    const Signature untyped = untyped_signature(convention, architecture);
    return is_clone ? without_places(untyped) : untyped;
  }
  const dwarf::Position position{architecture, start, Stage::entry, *function,
                                 frame_address(object, start)};
  Signature signature = dwarf::entry_signature(
      position, is_clone ? std::nullopt : std::optional(convention), object.debug_info()->types());
  // GCC drops a clone's result only in clones that it names .isra or .part.
  const bool keeps_result = is_clone && symbol.find(".isra.") == std::string::npos &&
                            symbol.find(".part.") == std::string::npos;
  if (keeps_result && signature.result) {
    Signature only_result{.result = signature.result};
    assign_places(only_result, Convention::c, architecture);
    signature.result = only_result.result;
  }
  return signature;
}

Signature signature_within(Object& object, ElfAddress address,
                           const std::optional<dwarf::Instance>& instance) {
  const auto function = described_function(object, address);
  if (!function) return without_places(untyped_signature(Convention::c, object.architecture()));
  const ElfAddress entry = function->entry().value_or(address);
  const bool in_prologue =
      entry <= address && address < dwarf::Functions::end_of_prologue(*function, entry);
  const dwarf::Position position{object.architecture(), address,
                                 address == entry ? Stage::entry
                                 : in_prologue    ? Stage::prologue
                                                  : Stage::body,
                                 *function, frame_address(object, address)};
  return dwarf::inner_signature(instance ? instance->die : *function, position,
                                object.debug_info()->types());
}

// Returns the index of the first instruction after a Go function's stack check, or 0 if there is no
// check. The function restarts after its stack has grown, so an earlier probe would fire twice.
size_t past_go_stack_check(const std::vector<Instruction>& code) {
  constexpr size_t kLongestCheck = 8;
  const auto end = code.begin() + static_cast<ptrdiff_t>(std::min(code.size(), kLongestCheck));
  const auto check = std::find_if(code.begin(), end, [](const Instruction& instruction) {
    return instruction.reads_go_stack_limit;
  });
  const auto branch = std::find_if(
      check, end, [](const Instruction& instruction) { return instruction.flow != Flow::next; });
  if (branch == end || branch->flow != Flow::branch) return 0;
  // On arm64, a function with a huge frame also checks for overflow, so a second branch to the same
  // target may follow.
  auto last = branch;
  for (auto other = branch; other != end && other - branch <= 2; ++other) {
    if (other->flow == Flow::branch && other->target == branch->target) last = other;
  }
  return static_cast<size_t>(last - code.begin()) + 1;
}

// Returns the first address from `code[index]` on that can be probed. It skips only instructions
// that change nothing that a probe can see, and throws if that is not enough.
ElfAddress first_that_can_be_probed(const std::vector<Instruction>& code, size_t index) {
  while (index < code.size() && !code[index].can_be_probed && code[index].keeps_registers) ++index;
  if (index >= code.size()) throw Error(ErrorKind::unsupported, "its code can't be decoded");
  if (!code[index].can_be_probed)
    throw Error(ErrorKind::unsupported, "the kernel can't probe the instruction there");
  return code[index].address;
}

}  // namespace

Site entry_site(Object& object, ElfAddress function, std::string name, std::string_view symbol) {
  const elf::Segment* segment = object.file()->segment_at(function);
  const uint64_t room = segment != nullptr ? segment->file_size - (function - segment->address) : 0;
  const auto code = object.decode({function, function + std::min(room, kEntryBytes)});
  const Convention convention = convention_at(object, function, symbol);
  return {.name = std::move(name),
          .is_entry = true,
          .signature =
              [&object, function, own = std::string(symbol)] {
                return signature_at_entry(object, function, own);
              },
          .object = &object,
          .address = first_that_can_be_probed(
              code, convention == Convention::c ? 0 : past_go_stack_check(code)),
          .function = function,
          .in_goroutine = convention == Convention::go};
}

Site inner_site(Object& object, ElfAddress address, std::string name,
                const std::optional<dwarf::Instance>& instance) {
  const auto extent = object.is_code(address) ? object.extent_at(address) : std::nullopt;
  if (!extent) throw Error(ErrorKind::usage, "it is in no function");
  const auto code = object.decode(*extent);
  const auto found = std::ranges::upper_bound(code, address, {}, &Instruction::end);
  if (found != code.end() && found->address != address) {
    throw Error(ErrorKind::usage,
                "it is in the middle of an instruction; the nearest begin at +{} and +{}",
                found->address - extent->begin, found->end() - extent->begin);
  }
  return {.name = std::move(name),
          .signature = [&object, address,
                        instance] { return signature_within(object, address, instance); },
          .object = &object,
          .address = first_that_can_be_probed(code, static_cast<size_t>(found - code.begin())),
          .function = extent->begin};
}

}  // namespace unspool::probes
