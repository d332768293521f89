#include "probes/sites/stand_ins.h"

#include <absl/functional/function_ref.h>
#include <elf.h>

#include <algorithm>

#include "base/units.h"
#include "probes/sites/x86_effects.h"
#include "probes/types/debug_info.h"

namespace unspool::probes {
namespace {

using Flow = Instruction::Flow;

constexpr size_t kMostCallers = 32;
constexpr size_t kLongestSlide = 12;  // In instructions.
// Searching a file for references takes a few milliseconds for each megabyte.
constexpr uint64_t kLargestSearched = 32 * kMiB;

uint64_t loaded_size(const elf::File& file) {
  uint64_t size = 0;
  for (const elf::Segment& segment : file.segments()) {
    if (segment.type == PT_LOAD) size += segment.file_size;
  }
  return size;
}

// Other languages keep pointers to functions in forms that a search for references can't see.
bool has_plain_pointers(Object& object, ElfAddress function) {
  DebugInfo* info = object.debug_info();
  const auto die = info != nullptr ? info->functions().at(function) : std::nullopt;
  const uint64_t language = die ? die->unit().number(DW_AT_language).value_or(0) : 0;
  return std::ranges::count(
             std::array{DW_LANG_C, DW_LANG_C89, DW_LANG_C99, DW_LANG_C11, DW_LANG_C_plus_plus,
                        DW_LANG_C_plus_plus_11, DW_LANG_C_plus_plus_14, DW_LANG_Rust},
             static_cast<int>(language)) > 0;
}

// Finds the stand-ins of one function. It lives for one call of find_stand_ins.
class Search {
 public:
  Search(const Site& site, Callers& callers)
      : site_(site), object_(*site.object), callers_(callers) {}

  std::vector<StandIns::Entry> entries(bool is_inside) {
    const auto keeps_everything = [](const Effects& effects) {
      return effects.registers == 0 && !effects.loads;
    };
    const std::optional<ElfAddress> inside = slide(site_.address, keeps_everything);
    if (inside == site_.address) return {};
    if (inside && object_.decode({*inside, *inside + kLongest}).at(0).flow != Flow::call)
      return {{*inside}};
    std::vector<StandIns::Entry> entries;
    if (is_inside || !may_probe_calls_) return entries;
    for (const Instruction& call : all_calls()) {
      if (!is_cheap(call)) return {};
      entries.push_back({call.address, call.size});
    }
    return entries;
  }

  std::vector<StandIns::Return> returns(bool sees_results) {
    const auto keeps_enough = [&](const Effects& effects) {
      return (effects.registers & Effects::kStackPointer) == 0 &&
             !(sees_results && (effects.stores || (effects.registers & Effects::kResults) != 0));
    };
    std::vector<StandIns::Return> returns;
    bool has_gain = false;
    for (const Instruction& call : all_calls()) {
      const Instruction* landing = references().landing_of(call);
      if (landing == nullptr) return {};
      // A landing that can't slide is single-stepped, as the function's own return would be.
      const std::optional<ElfAddress> cheap = slide(landing->address, keeps_enough);
      const ElfAddress address = cheap.value_or(landing->address);
      returns.push_back({address, static_cast<uint16_t>(address - landing->address)});
      has_gain = has_gain || cheap.has_value();
    }
    return has_gain ? returns : std::vector<StandIns::Return>();
  }

 private:
  static constexpr uint64_t kLongest = 15;

  // The first use scans the whole object, which a function that is cheap already never needs.
  References& references() { return callers_.references_in(object_); }

  Bytes bytes_of(const Instruction& instruction) const {
    return object_.file()->read(instruction.address, instruction.size);
  }

  bool is_cheap(const Instruction& instruction) const {
    return is_emulated_by_kernel(bytes_of(instruction)) &&
           (instruction.flow != Flow::call || may_probe_calls_);
  }

  // Returns the first cheap instruction from `start` on, if all before it are harmless.
  std::optional<ElfAddress> slide(ElfAddress start,
                                  absl::FunctionRef<bool(const Effects&)> is_harmless) {
    const std::vector<Instruction> first = object_.decode({start, start + kLongest});
    const Instruction* instruction = first.empty() ? nullptr : first.data();
    for (size_t count = 0; instruction != nullptr && count < kLongestSlide; ++count) {
      if (is_cheap(*instruction)) return instruction->address;
      const auto effects = effects_of(bytes_of(*instruction));
      if (!effects || !is_harmless(*effects)) break;
      instruction = references().only_after(*instruction);
    }
    return std::nullopt;
  }

  // Returns every call of the function, or none unless direct calls are the only way into it.
  std::vector<Instruction> all_calls() {
    if (site_.address != site_.function || !site_.folded.empty() ||
        object_.exported_function(object_.name_at(site_.function)) != nullptr ||
        !has_plain_pointers(object_, site_.function))
      return {};
    std::vector<Instruction> calls = references().to(site_.function);
    const bool are_all_calls = std::ranges::all_of(calls, [&](const Instruction& each) {
      return each.flow == Flow::call && each.target == site_.function;
    });
    const bool is_whole = are_all_calls && !references().is_pointed_to(site_.function);
    return is_whole && calls.size() <= kMostCallers ? calls : std::vector<Instruction>();
  }

  const Site& site_;
  Object& object_;
  Callers& callers_;
  bool may_probe_calls_ = !object_.may_have_shadow_stack();
};

}  // namespace

StandIns find_stand_ins(const Site& site, const StandInNeeds& needs, Callers& callers) {
  if (site.object == nullptr || !site.is_entry || site.in_goroutine ||
      site.object->architecture() != Architecture::x86_64 ||
      loaded_size(*site.object->file()) > kLargestSearched)
    return {};
  Search search(site, callers);
  StandIns found{search.entries(needs.is_inside)};
  if (needs.has_returns) found.returns = search.returns(needs.sees_results);
  return found;
}

}  // namespace unspool::probes
