// Holds both of Unspool's walkers to an independent stack, in a real process.
//
//   referee random COUNT COMMAND...   stops it at COUNT random moments, and asks libdw
//   referee steps COMMAND...          steps through it, and knows the stack from its calls
//
// Prints counts as JSON, and each difference on stderr.
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <cstdlib>
#include <exception>
#include <random>
#include <string_view>

#include "tracee.h"
#include "truth.h"
#include "unwind/kernel_walk.h"
#include "unwind/walk.h"

namespace unspool::referee {
namespace {

class Comparison {
 public:
  void judge(Tracee& tracee, const Frames& truth) {
    Frames in_user_space;
    const bool whole = finish(tracee.registers(), tracee, in_user_space);

    Frames in_kernel;
    unwind::Registers registers = tracee.registers();
    const bool finished = kernel_.walk(registers, tracee, in_kernel) == abi::WALK_COMPLETE;
    const bool kernel_whole = finished || finish(registers, tracee, in_kernel);

    ++compared_;
    if (finished) ++finished_in_kernel_;
    if (whole && kernel_whole && in_user_space == truth && in_kernel == truth) {
      ++agreed_;
      return;
    }
    print("truth ", truth, true, tracee);
    print("user  ", in_user_space, whole, tracee);
    print("kernel", in_kernel, kernel_whole, tracee);
  }

  void print_counts(int stops) const {
    fmt::print(R"({{"stops": {}, "compared": {}, "agreed": {}, "finished_in_kernel": {}}})"
               "\n",
               stops, compared_, agreed_, finished_in_kernel_);
  }

 private:
  static bool finish(const unwind::Registers& registers, Tracee& tracee, Frames& frames) {
    return unwind::walk(registers, tracee, unwind::Method::tables, frames) ==
           unwind::Ending::complete;
  }

  static void print(std::string_view label, const Frames& frames, bool whole, Tracee& tracee) {
    constexpr size_t kShown = 4;
    std::string text = fmt::format("{} {:3} frames{}:", label, frames.size(), whole ? "" : ", cut");
    for (size_t i = 0; i < std::min(frames.size(), kShown); ++i) {
      text += " " + tracee.describe(frames[i]);
    }
    fmt::print(stderr, "{}\n", text);
  }

  unwind::testing::KernelWalk kernel_;
  int compared_ = 0;
  int agreed_ = 0;
  int finished_in_kernel_ = 0;
};

void stop_at_random(int count, char** command) {
  Objects objects;
  Comparison comparison;
  std::minstd_rand random;
  for (int stops = 0; stops < count;) {
    Tracee tracee(command, objects);
    Libdw libdw;
    for (; stops < count && tracee.run_for(random() % 400); ++stops) {
      if (const auto truth = libdw.stack(tracee)) comparison.judge(tracee, *truth);
    }
  }
  comparison.print_counts(count);
}

// Compares the first time that each instruction runs.
void step_through(char** command) {
  Objects objects;
  Comparison comparison;
  Tracee tracee(command, objects);
  ShadowStack shadow;
  absl::flat_hash_set<RuntimeAddress> seen;
  int steps = 0;
  do {
    ++steps;
    const unwind::Registers registers = tracee.registers();
    shadow.observe(registers, tracee);
    if (!seen.insert(registers.pc()).second) continue;
    if (tracee.code_at(registers.pc()).info == nullptr) tracee.refresh_mappings();
    comparison.judge(tracee, shadow.stack());
  } while (tracee.step());
  comparison.print_counts(steps);
}

}  // namespace
}  // namespace unspool::referee

int main(int argc, char** argv) try {
  const std::string_view mode = argc > 2 ? argv[1] : "";
  if (mode == "random" && argc > 3) {
    unspool::referee::stop_at_random(std::atoi(argv[2]), argv + 3);
  } else if (mode == "steps") {
    unspool::referee::step_through(argv + 2);
  } else {
    fmt::print(stderr, "usage: referee random COUNT COMMAND... | referee steps COMMAND...\n");
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "referee: {}\n", error.what());
  return 1;
}
