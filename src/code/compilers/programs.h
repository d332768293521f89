#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "base/log.h"
#include "code/options.h"
#include "formats/byte_sink.h"
#include "unspool/profile.h"

namespace unspool::code {

// What a compiler's profile is made from.
struct Feedback {
  const profile::Profile& profile;
  profile::EventId event;
  const Options& options;
  Log& log;
};

// Each throws if there is nothing to write, since compilers take an empty profile without a word.
void write_llvm_profile(const Feedback& feedback, const formats::ByteSink& sink);
void write_go_profile(const Feedback& feedback, const formats::ByteSink& sink);
void write_bolt_profile(const Feedback& feedback, const formats::ByteSink& sink);

// The samples that interrupted the code of one executable or library.
struct Program {
  profile::ObjectId object = profile::kNoObject;
  std::map<uint64_t, uint64_t> counts;  // By address, as the profile has it.
  uint64_t total = 0;
  std::set<uint32_t> pids;
};

// Those that Options::program names, or else all but the system's libraries and interpreters; the
// busiest first. Throws if there is none, or if the event does not measure running code.
std::vector<Program> candidate_programs(const Feedback& feedback);

// Returns the first of `programs` for which `use` does not throw, and says which it is. If there is
// none, it throws what the busiest did.
const Program& use_first_fit(const Feedback& feedback, const std::vector<Program>& programs,
                             std::string_view consumer,
                             const std::function<void(const Program&)>& use);

// The value that counts as one sample.
int64_t value_of_one_sample(const Feedback& feedback);

}  // namespace unspool::code
