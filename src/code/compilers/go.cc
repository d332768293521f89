// Go's default.pgo: pprof with the frames that runtime/pprof would have given.

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "code/compilers/programs.h"
#include "formats/pprof.h"
#include "profile/builder.h"
#include "profile/pattern.h"

namespace unspool::code {
namespace {

using namespace profile;

bool is_go_function(const Function& function) {
  return function.file.ends_with(".go") ||
         (function.file.ends_with(".s") && function.start_line != 0);
}

// The runtime leaves out the wrappers that the compiler makes for methods, for `go` and `defer`,
// and for each instance of a generic function. The compiler looks for the call without them.
bool is_wrapper(const Function& function) {
  static const Pattern kOfStatement(R"(\.(gowrap|deferwrap)\d+$)");
  const std::string& name = function.name;
  return kOfStatement.matches(name) ||
         (name.find('[') != name.npos && name.find("go.shape") == name.npos &&
          name.find("[...]") == name.npos);
}

void check_is_go(const Profile& profile, ObjectId object) {
  bool is_go = false;
  for (const Location& location : profile.locations) {
    if (location.object != object) continue;
    for (const Line& line : location.lines) {
      const Function& function = profile.functions[line.function];
      if (!function.file.ends_with(".go")) continue;
      if (function.start_line != 0) return;
      is_go = true;
    }
  }
  throw Error(ErrorKind::bad_input, "{} {}", printable(profile.objects[object].path),
              is_go ? "is from a Go before 1.20" : "has no frames of Go with their lines");
}

// Only the two innermost locations of a sample count, so none may be the kernel's, the vDSO's, C's
// or a marker. It keeps no labels, threads or times, since the file goes into a repository.
class GoProfileBuilder {
 public:
  // The builds of one program have the same path, and Go's profiles do not depend on the build.
  GoProfileBuilder(const Profile& whole, const std::string& path) : whole_(whole) {
    for (const Location& location : whole.locations) {
      const bool is_own = location.kind == FrameKind::native && location.object != kNoObject &&
                          whole.objects[location.object].path == path;
      kept_.push_back(is_own ? keep(location) : std::nullopt);
    }
  }

  Profile build(const Feedback& feedback) && {
    std::vector<int64_t> values(whole_.stacks.size());
    for (const Sample& sample : whole_.samples) {
      if (sample.event == feedback.event) values[sample.stack] += sample.value;
    }
    std::map<StackId, int64_t> sums;
    std::vector<LocationId> stack;
    for (StackId id = 0; id < values.size(); ++id) {
      stack.clear();
      for (const LocationId at : whole_.stacks[id]) {
        if (const std::optional<LocationId> kept = kept_[at]) stack.push_back(*kept);
      }
      if (values[id] != 0 && !stack.empty())
        sums[builder_.profile().stacks.intern(stack)] += values[id];
    }
    // Go wants the sample types of its own profiles, and `go tool pprof` merges only those that
    // agree.
    constexpr uint64_t kPeriodOfGo = 10'000'000;
    const uint64_t period = whole_.events[feedback.event].period_ns;
    builder_.profile().events = {{"cpu", Unit::samples, period != 0 ? period : kPeriodOfGo}};
    const ThreadId thread = builder_.intern(Thread{});
    const int64_t one = value_of_one_sample(feedback);
    for (const auto& [id, value] : sums) {
      builder_.add({.value = std::max<int64_t>(1, value / one), .stack = id, .thread = thread});
    }
    return std::move(builder_.profile());
  }

 private:
  std::optional<LocationId> keep(const Location& location) {
    Location copy{.address = location.address};
    for (const Line& line : location.lines) {
      const Function& function = whole_.functions[line.function];
      if (!is_go_function(function) || is_wrapper(function)) continue;
      copy.lines.push_back({builder_.intern(function), line.line});
    }
    if (copy.lines.empty()) return std::nullopt;
    copy.object = builder_.intern(whole_.objects[location.object]);
    return builder_.intern(copy);
  }

  const Profile& whole_;
  Builder builder_;
  std::vector<std::optional<LocationId>> kept_;  // By location of the whole.
};

}  // namespace

void write_go_profile(const Feedback& feedback, const formats::ByteSink& sink) {
  const Profile& profile = feedback.profile;
  const std::vector<Program> programs = candidate_programs(feedback);
  const Program& chosen = use_first_fit(feedback, programs, "Go", [&](const Program& program) {
    check_is_go(profile, program.object);
  });
  formats::write_pprof(
      GoProfileBuilder(profile, profile.objects[chosen.object].path).build(feedback), 0, sink);
}

}  // namespace unspool::code
