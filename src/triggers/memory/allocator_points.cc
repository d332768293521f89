#include "triggers/memory/allocator_points.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "elf/dynamic.h"
#include "probes/sites/returns.h"
#include "probes/sites/user_site.h"
#include "runtimes/go/heap_records.h"
#include "triggers/memory/allocator_functions.h"
#include "triggers/memory/sampler_points.h"

namespace unspool::triggers {
namespace {

using probes::CodeAddress;
using probes::Object;

// calloc and realloc may end by jumping to one of these functions. The whole program uses them, so
// their returns must not be probed.
bool returns_its_first_argument(std::string_view function) {
  return std::ranges::any_of(std::array{"memset", "memcpy", "memmove"}, [&](const char* name) {
    return function.find(name) != std::string_view::npos;
  });
}

// Finds a function's returns, following tail calls into the allocator's own helpers. Probing those
// helpers slows nothing else, because only the allocator's entry points lead to them.
probes::Returns find_own_returns(Object& object, ElfAddress function) {
  const auto provider = [](Object& user, const std::string& name) {
    return user.exported_function(name) != nullptr ? &user : nullptr;
  };
  const auto may_follow = [](const std::string& name, CodeAddress /*place*/,
                             const auto& /*passed*/) { return !returns_its_first_argument(name); };
  return probes::find_returns({&object, function}, {provider, may_follow});
}

bool is_glibc(Object& object) {
  return std::ranges::any_of(object.functions(), [](const elf::Symbol& symbol) {
    return symbol.name == "gnu_get_libc_version" || symbol.name == "_int_malloc";
  });
}

// Collects the breakpoints of one object, within one call of find_allocator().
class PointFinder {
 public:
  PointFinder(Object& object, const MemoryEvents& events, Log& log)
      : object_(object), events_(events), log_(log) {}

  void add_to(Allocator& allocator) && {
    // In an object without malloc, an operator new only calls the allocator of another object.
    const bool has_malloc = std::ranges::any_of(object_.functions(), is_malloc, &elf::Symbol::name);
    const bool probes_go = needs_go_breakpoint();
    std::map<ElfAddress, std::pair<const elf::Symbol*, uint32_t>> family;
    for (const elf::Symbol& symbol : object_.functions()) {
      uint32_t cookie = has_malloc ? allocator_cookie_for(symbol.name) : 0;
      if (allocator.is_c_library) cookie |= mapping_cookie_for(symbol.name);
      if (probes_go && symbol.name == "runtime.mallocgc") {
        cookie = abi::IS_GO_MALLOC | abi::SIZE_IS_ARG0;
      }
      if (cookie != 0 && !symbol.is_ifunc()) family.try_emplace(symbol.address, &symbol, cookie);
    }
    for (const auto& [address, function] : family) {
      const auto [symbol, cookie] = function;
      try {
        add_function(*symbol, cookie);
      } catch (const Error& error) {
        log_.warn("{} in {} is not counted: {}", symbol->name, object_.file()->path(),
                  error.what());
      }
    }
    for (const auto& [address, cookie] : cookies_) {
      const PointSet set = (cookie & abi::IS_FOR_MAPPINGS) != 0 ? PointSet::mappings
                           : spared_.contains(address)          ? PointSet::spared_returns
                                                                : PointSet::blocks;
      allocator[set].push_back({object_.file(), address, cookie});
    }
    for (std::vector<UprobePoint>& points : allocator.points) {
      std::ranges::stable_partition(
          points, [](const UprobePoint& point) { return (point.cookie & abi::ALLOCATES) == 0; });
    }
  }

 private:
  // Go's linker turns the runtime's own heap records off in a program that never reads them.
  bool needs_go_breakpoint() {
    return events_.counts_allocations() && elf::is_go(*object_.file()) &&
           object_.go_uses_registers() &&
           (events_.needs_contexts ||
            std::ranges::none_of(object_.functions(), runtimes::go::reads_heap_records,
                                 &elf::Symbol::name));
  }

  void add_function(const elf::Symbol& symbol, uint32_t cookie) {
    const bool allocates = (cookie & abi::ALLOCATES) != 0;
    const bool is_remap = (cookie & abi::IS_FOR_MAPPINGS) != 0 && (cookie & abi::FREES_ARG0) != 0;
    if ((!allocates || is_remap) && !events_.follows_blocks()) return;
    const std::string name(symbol.name);
    const ElfAddress entry = probes::entry_site(object_, symbol.address, name, name).address;
    if (allocates && (cookie & abi::IS_GO_MALLOC) == 0) {
      cookie |= add_ends(symbol, cookie & abi::IS_FOR_MAPPINGS);
    }
    cookies_[entry] |= cookie;
  }

  // Adds the function's returns and tail calls. Returns the flags for its entry's cookie that say
  // how a call ends if no probe sees the end.
  uint32_t add_ends(const elf::Symbol& symbol, uint32_t channel) {
    const probes::Returns returns = find_own_returns(object_, symbol.address);
    for (const CodeAddress place : returns.instructions)
      cookies_[place.address] |= channel | abi::IS_RETURN;
    for (const probes::Returns::TailCall& call : returns.tail_calls) {
      cookies_[call.jump.address] |=
          channel |
          (returns_its_first_argument(call.callee) ? abi::CALLEE_RETURNS_ARG0 : abi::IS_TAIL_CALL);
    }
    if (!returns.gap.empty()) {
      if (events_.follows_blocks()) {
        log_.warn("leaks may miss blocks from {} in {}: {}", symbol.name, object_.file()->path(),
                  returns.gap);
      }
      return abi::MAY_END_UNSEEN;
    }
    // glibc's malloc fails only when the kernel refuses it memory, so its returns can go unprobed
    // unless blocks are followed. That hides no other function's end, because the others reach
    // those returns only by way of malloc's entry.
    if (events_.follows_blocks() || symbol.name != "malloc" || returns.functions.size() != 1 ||
        !is_glibc(object_)) {
      return 0;
    }
    for (const CodeAddress place : returns.instructions) spared_.insert(place.address);
    return abi::FAILS_ONLY_FOR_THE_KERNEL;
  }

  Object& object_;
  MemoryEvents events_;
  Log& log_;
  std::map<ElfAddress, uint32_t> cookies_;
  std::set<ElfAddress> spared_;
};

}  // namespace

bool is_program(const elf::File& file) {
  return file.type() == ET_EXEC ||
         (elf::DynamicSection(file).find(DT_FLAGS_1).value_or(0) & DF_1_PIE) != 0;
}

AllocatorPtr find_allocator(Object& object, const MemoryEvents& events, Log& log) {
  Allocator allocator{.file = object.file(), .is_program = is_program(*object.file())};
  add_sampler_points(object, events.follows_blocks(), allocator, log);
  if (allocator.sampler_probes.empty()) {
    allocator.is_c_library = !allocator.is_program && object.exported_function("mmap") != nullptr &&
                             object.exported_function("getpid") != nullptr;
    PointFinder(object, events, log).add_to(allocator);
  }
  if (std::ranges::all_of(allocator.points, &std::vector<UprobePoint>::empty)) return nullptr;
  return std::make_shared<const Allocator>(std::move(allocator));
}

}  // namespace unspool::triggers
