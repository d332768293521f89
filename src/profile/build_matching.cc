#include "profile/build_matching.h"

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "profile/source_files.h"

namespace unspool::profile {
namespace {

// The functions of one name in one profile.
struct Namesakes {
  absl::btree_map<std::string, std::vector<FunctionId>> by_file;
  bool is_interpreted = false;
};

absl::flat_hash_map<std::string, Namesakes> namesakes_in(const Profile& profile) {
  absl::flat_hash_map<std::string, Namesakes> all;
  std::vector<bool> is_listed(profile.functions.size());
  for (const Location& location : profile.locations) {
    for (const Line& line : location.lines) {
      if (is_listed[line.function]) continue;
      is_listed[line.function] = true;
      const Function& function = profile.functions[line.function];
      Namesakes& namesakes = all[function.name];
      namesakes.by_file[home_of(function)].push_back(line.function);
      namesakes.is_interpreted |= location.kind == FrameKind::interpreted;
    }
  }
  return all;
}

using Pairs = absl::flat_hash_map<std::string, std::string>;

// Gives files their counterparts among `known`. Those with the longest endings in common go first.
Pairs pair_up(const Namesakes& namesakes, const std::vector<std::string>& known) {
  // Compiled code has few namesakes, so one of each is a function that moved or lost its file.
  if (!namesakes.is_interpreted && namesakes.by_file.size() == 1 && known.size() == 1) {
    return {{namesakes.by_file.begin()->first, known.front()}};
  }
  absl::flat_hash_map<std::string_view, std::vector<const std::string*>> by_base_name;
  for (const std::string& file : known) by_base_name[base_name(file)].push_back(&file);
  std::vector<std::tuple<size_t, const std::string*, const std::string*>> candidates;
  for (const auto& [file, functions] : namesakes.by_file) {
    for (const std::string* other : by_base_name[base_name(file)]) {
      candidates.emplace_back(file == *other ? SIZE_MAX : common_ending(file, *other), &file,
                              other);
    }
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const auto& candidate) { return std::get<0>(candidate); });
  Pairs pairs;
  absl::flat_hash_set<const std::string*> taken;
  for (const auto& [length, file, other] : candidates) {
    if (!pairs.contains(*file) && taken.insert(other).second) pairs.emplace(*file, *other);
  }
  return pairs;
}

void move_home(Function& function, const std::string& home) {
  if (function.home_file.empty() || home.empty()) {
    function.file = home;
    function.home_file.clear();
  } else {
    function.home_file = home;
  }
}

}  // namespace

void FileMatcher::match(Profile& profile) {
  for (const auto& [name, namesakes] : namesakes_in(profile)) {
    std::vector<std::string>& known = known_[name];
    const Pairs pairs = pair_up(namesakes, known);
    for (const auto& [file, functions] : namesakes.by_file) {
      const auto pair = pairs.find(file);
      if (pair == pairs.end()) known.push_back(file);
      if (pair == pairs.end() || pair->second == file) continue;
      for (const FunctionId id : functions) {
        move_home(profile.functions[id], pair->second);
      }
    }
  }
}

bool has_files(const Profile& profile) {
  return std::ranges::any_of(profile.functions,
                             [](const Function& function) { return !function.file.empty(); });
}

void forget_files(Profile& profile) {
  for (Function& function : profile.functions) function.file = function.home_file = "";
}

void pool_unnamed_code(Profile& profile) {
  absl::flat_hash_map<std::string_view, absl::flat_hash_set<std::string_view>> builds;
  for (const Object& object : profile.objects)
    builds[base_name(object.path)].insert(object.build_id);
  absl::flat_hash_map<std::string_view, FunctionId> pools;
  for (Location& location : profile.locations) {
    if (location.object == kNoObject) continue;
    const std::string_view object = base_name(profile.objects[location.object].path);
    if (builds.at(object).size() == 1) continue;
    const bool is_unnamed = location.lines.empty() ||
                            profile.functions[location.lines.back().function].name.starts_with(
                                fmt::format("{}+0x", object));
    if (!is_unnamed) continue;
    const auto [pool, is_new] = pools.try_emplace(object, profile.functions.size());
    if (is_new) profile.functions.push_back({.name = fmt::format("[unnamed in {}]", object)});
    location.lines = {{pool->second}};
  }
}

}  // namespace unspool::profile
