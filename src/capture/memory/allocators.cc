#include "capture/memory/allocators.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "bpf/memory_abi.h"
#include "capture/probes/probe_trigger.h"
#include "probes/returns.h"
#include "probes/user_site.h"

namespace unspool::capture {
namespace {

using probes::Object;
using Point = probes::Returns::Point;

constexpr uint32_t kSize0 = abi::SIZE_IS_ARG0;
constexpr uint32_t kSize1 = abi::SIZE_IS_ARG1;
constexpr uint32_t kSize2 = abi::SIZE_IS_ARG2;
constexpr uint32_t kFrees = abi::FREES_ARG0;

constexpr auto kFunctions = std::to_array<std::pair<std::string_view, uint32_t>>({
    {"malloc", kSize0},
    {"calloc", kSize0 | kSize1},
    {"realloc", kFrees | kSize1},
    {"reallocarray", kFrees | kSize1 | kSize2},
    {"aligned_alloc", kSize1},
    {"memalign", kSize1},
    {"posix_memalign", abi::RESULT_AT_ARG0 | kSize2},
    {"valloc", kSize0},
    {"pvalloc", kSize0},
    {"free", kFrees},
    {"free_sized", kFrees},
    // jemalloc's own.
    {"mallocx", kSize0},
    {"rallocx", kFrees | kSize1},
    {"dallocx", kFrees},
    {"sdallocx", kFrees},
    // mimalloc's.
    {"zalloc", kSize0},
    {"malloc_aligned", kSize0},
    {"zalloc_aligned", kSize0},
    {"realloc_aligned", kFrees | kSize1},
});

// Builds that don't replace the C library's functions, as Rust's and Redis's don't, add one.
std::string_view without_prefix(std::string_view name) {
  for (const std::string_view prefix : {"je_", "_rjem_", "mi_"}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

// Zero if it is not one of the family.
uint32_t cookie_for(std::string_view symbol) {
  // Every operator new and delete, but those that are given the memory.
  if (symbol.starts_with("_Z") && !symbol.ends_with("mPv") && !symbol.ends_with("PvS_") &&
      symbol.find('.') == std::string_view::npos) {
    if (symbol.starts_with("_Znwm") || symbol.starts_with("_Znam")) return kSize0;
    if (symbol.starts_with("_ZdlPv") || symbol.starts_with("_ZdaPv")) return kFrees;
  }
  const auto* found = std::ranges::find(kFunctions, without_prefix(symbol),
                                        &decltype(kFunctions)::value_type::first);
  return found == kFunctions.end() ? 0 : found->second;
}

bool is_malloc(const elf::Symbol& symbol) { return without_prefix(symbol.name) == "malloc"; }

class PointFinder {
 public:
  PointFinder(probes::Objects& objects, bool follows_blocks, Log& log)
      : objects_(objects), follows_blocks_(follows_blocks), log_(log) {}

  // An operator new in an object without malloc only calls another's.
  void add(Object& object) {
    if (std::ranges::none_of(object.functions(), is_malloc)) return;
    std::map<ElfAddress, const elf::Symbol*> family;
    for (const elf::Symbol& symbol : object.functions()) {
      if (cookie_for(symbol.name) != 0 && !symbol.is_ifunc())
        family.emplace(symbol.address, &symbol);
    }
    std::erase_if(family, [&](const auto& entry) {
      try {
        add_function(object, *entry.second);
        return false;
      } catch (const Error& error) {
        log_.warn("{} in {} is not counted: {}", entry.second->name, object.file()->path(),
                  error.what());
        return true;
      }
    });
    // Such a malloc calls no other, and others reach its returns only by way of its entry. Not
    // probing them halves the cost of most programs' allocations.
    for (const auto& [address, symbol] : family) {
      if (follows_blocks_ || !is_malloc(*symbol)) continue;
      const probes::Returns returns = probes::find_returns(object, address, objects_);
      if (returns.functions != 1) continue;
      for (const Point& point : returns.points) cookies_.erase(point);
      cookies_[entry_of(object, *symbol)] &= ~uint32_t{abi::RETURNS_ARE_PROBED};
    }
  }

  std::vector<UprobePoint> points() const {
    std::vector<UprobePoint> points;
    for (const auto& [point, cookie] : cookies_) {
      points.push_back({point.object->file(), point.address, cookie});
    }
    return points;
  }

 private:
  static Point entry_of(Object& object, const elf::Symbol& symbol) {
    const std::string name(symbol.name);
    return {&object, probes::entry_site(object, symbol.address, name, name).address};
  }

  void add_function(Object& object, const elf::Symbol& symbol) {
    uint32_t cookie = cookie_for(symbol.name);
    if (cookie == kFrees && !follows_blocks_) return;
    if (cookie != kFrees) {
      const probes::Returns returns = probes::find_returns(object, symbol.address, objects_);
      if (returns.gap.empty() || follows_blocks_) {
        for (const Point& point : returns.points) cookies_.emplace(point, abi::IS_RETURN);
        cookie |= abi::RETURNS_ARE_PROBED;
      }
      if (!returns.gap.empty() && follows_blocks_) {
        log_.warn("leaks may miss blocks from {} in {}: {}", symbol.name, object.file()->path(),
                  returns.gap);
      }
    }
    cookies_[entry_of(object, symbol)] = cookie;
  }

  probes::Objects& objects_;
  bool follows_blocks_;
  Log& log_;
  std::map<Point, uint32_t> cookies_;
};

}  // namespace

std::vector<UprobePoint> find_allocator_points(const Options& options, bool follows_blocks,
                                               Log& log) {
  elf::DebugFiles debug_files(options.debug_folders, log);
  probes::Objects objects(scope_of(options.target), debug_files);
  PointFinder finder(objects, follows_blocks, log);
  for (Object* object : objects.has_target() ? objects.of_target() : objects.named("libc")) {
    finder.add(*object);
  }
  std::vector<UprobePoint> points = finder.points();
  if (points.empty()) {
    throw Error(ErrorKind::not_found, "neither the target nor its libraries have a malloc")
        .with_remedy(
            "a static program must keep its symbols; for Go, try -e uprobe:runtime.mallocgc");
  }
  return points;
}

}  // namespace unspool::capture
