#include "code/compilers/programs.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/system_code.h"

namespace unspool::code {
namespace {

using namespace profile;

void check_event(const Event& event) {
  const bool is_other_time = event.unit == Unit::nanoseconds && event.name != "cpu";
  if (event.unit != Unit::bytes && !is_other_time && !event.name.ends_with("-blocks")) return;
  throw Error(ErrorKind::usage, "a compiler needs to know where code runs, which '{}' does not say",
              printable(event.name))
      .with_remedy("record -e cpu, and choose it with --show cpu");
}

bool is_named(const Object& object, const std::string& name) {
  std::error_code ignored;
  return base_name(object.path) == name || object.build_id == name ||
         object.path == std::filesystem::weakly_canonical(name, ignored);
}

}  // namespace

// Compilers want counts, and a counter's samples each have their period as their value.
int64_t value_of_one_sample(const Feedback& feedback) {
  if (feedback.profile.events[feedback.event].unit == Unit::samples) return 1;
  int64_t total = 0;
  int64_t count = 0;
  for (const Sample& sample : feedback.profile.samples) {
    if (sample.event != feedback.event) continue;
    total += sample.value;
    ++count;
  }
  return count == 0 ? 1 : std::max<int64_t>(1, total / count);
}

std::vector<Program> candidate_programs(const Feedback& feedback) {
  const Profile& profile = feedback.profile;
  check_event(profile.events[feedback.event]);
  std::vector<Program> programs(profile.objects.size());
  for (const Sample& sample : profile.samples) {
    const std::span<const LocationId> stack = profile.stacks[sample.stack];
    if (sample.event != feedback.event || stack.empty()) continue;
    const Location& leaf = profile.locations[stack.front()];
    if (leaf.kind != FrameKind::native || leaf.object == kNoObject) continue;
    Program& program = programs[leaf.object];
    program.object = leaf.object;
    program.counts[leaf.address] += sample.value;
    program.pids.insert(profile.threads[sample.thread].pid);
  }
  const auto one = static_cast<uint64_t>(value_of_one_sample(feedback));
  for (Program& program : programs) {
    for (auto& [address, count] : program.counts) {
      count = (count + (one / 2)) / one;
      program.total += count;
    }
  }

  const std::string& name = feedback.options.program;
  SystemCode system_code(profile);
  std::erase_if(programs, [&](const Program& program) {
    if (program.total == 0) return true;
    return name.empty() ? system_code.holds({.object = program.object}, 0)
                        : !is_named(profile.objects[program.object], name);
  });
  if (programs.empty()) {
    throw Error(ErrorKind::not_found, "no samples are in the code of {}",
                name.empty() ? "a program of your own" : printable(name))
        .with_remedy("give --binary one of those that 'report --by object' lists");
  }
  std::ranges::stable_sort(programs, std::greater(), &Program::total);
  return programs;
}

const Program& use_first_fit(const Feedback& feedback, const std::vector<Program>& programs,
                             std::string_view consumer,
                             const std::function<void(const Program&)>& use) {
  std::optional<Error> first_failure;
  for (const Program& program : programs) {
    try {
      use(program);
    } catch (const Error& error) {
      feedback.log.verbose("{}", error.what());
      if (!first_failure) first_failure = error;
      continue;
    }
    feedback.log.notice("the profile for {} is of {}, with {} samples{}", consumer,
                        printable(feedback.profile.objects[program.object].path),
                        format_count(program.total),
                        programs.size() > 1 ? "; --binary chooses another" : "");
    return program;
  }
  throw first_failure.value().within(fmt::format("no profile for {}", consumer));
}

}  // namespace unspool::code
