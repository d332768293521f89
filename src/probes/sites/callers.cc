#include "probes/sites/callers.h"

#include <algorithm>

namespace unspool::probes {
namespace {

constexpr size_t kMostLandings = 1024;

// Returns the names by which other objects can call the site's function. A variant of an IFUNC is
// called by the IFUNC's name, which is `site.name`.
std::set<std::string> names_of(const Site& site) {
  std::set<std::string> names{site.name};
  for (const elf::Symbol& alias : site.object->symbols_at(site.function)) {
    names.emplace(alias.name);
  }
  return names;
}

}  // namespace

References& Callers::references_in(Object& object) {
  return references_.try_emplace(&object, object).first->second;
}

bool Callers::is_reached_only_from(CodeAddress place, const std::set<CodeAddress>& functions) {
  Object& object = *place.object;
  const auto extent = object.extent_at(place.address);
  // Go's method tables hold offsets, which can't be told from other numbers, so any Go function may
  // have callers that we can't see.
  if (!extent || object.go_function_at(place.address)) return false;
  const auto is_own = [&](const Instruction& instruction) {
    const auto user = object.extent_at(instruction.address);
    const bool keeps_no_pointer = instruction.flow != Instruction::Flow::next;
    return user && keeps_no_pointer &&
           (user->begin == extent->begin || functions.contains({&object, user->begin}));
  };
  References& references = references_in(object);
  return std::ranges::all_of(std::set{extent->begin, place.address}, [&](ElfAddress entry) {
    return !references.is_pointed_to(entry) && std::ranges::all_of(references.to(entry), is_own);
  });
}

void Callers::add_landings(Object& caller, ElfAddress callee, std::set<CodeAddress>& landings) {
  References& references = references_in(caller);
  for (const Instruction& call : references.to(callee)) {
    if (landings.size() == kMostLandings) return;
    if (call.flow != Instruction::Flow::call) continue;
    if (const Instruction* landing = references.landing_of(call))
      landings.insert({&caller, landing->address});
  }
}

std::vector<CodeAddress> Callers::landings(const Site& site) {
  std::set<CodeAddress> landings;
  add_landings(*site.object, site.function, landings);
  std::vector<Object*> callers = objects_.of_target();
  if (std::ranges::count(callers, site.object) == 0) callers.push_back(site.object);
  for (const std::string& name : names_of(site)) {
    if (site.object->exported_function(name) == nullptr) continue;
    for (Object* caller : callers) {
      const std::vector<ElfAddress> ways = caller->stubs_and_slots_of(name);
      if (ways.empty() || objects_.provider(*caller, name) != site.object) continue;
      for (const ElfAddress way : ways) add_landings(*caller, way, landings);
    }
  }
  return {landings.begin(), landings.end()};
}

}  // namespace unspool::probes
