// clang's sample profile. A compiler wants to know how often each line ran, and samples say where
// time went. So a basic block's count is taken to be its samples over its number of instructions.

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "code/binaries.h"
#include "code/compilers/llvm_samples.h"
#include "code/compilers/programs.h"
#include "symbols/demangle.h"

namespace unspool::code {
namespace {

using namespace profile;
using Flow = machine::Instruction::Flow;

// Counts are whole numbers, and one sample in a long block must not round to none.
constexpr uint64_t kCountOfOneSample = 100;

// The name that a function has while clang reads the profile. Suffixes come later, but for the one
// that -funique-internal-linkage-names adds.
std::string linkage_name(std::string_view symbol) {
  constexpr std::string_view kUnique = ".__uniq.";
  const size_t unique = symbol.find(kUnique);
  if (unique == symbol.npos) return std::string(symbols::without_clone_suffix(symbol));
  return std::string(symbol.substr(0, symbol.find('.', unique + kUnique.size())));
}

// Outermost first.
std::vector<LlvmSamples::Frame> frames_at(const symbols::Names& names, size_t instruction) {
  const symbols::NamedAddress& named = names.addresses[instruction];
  const auto described = std::ranges::find(named.readings, true, &symbols::Reading::is_described);
  std::vector<LlvmSamples::Frame> frames;
  for (const symbols::FunctionLine& frame :
       std::views::reverse(described != named.readings.end() ? described->frames : named.frames)) {
    const symbols::Function& function = names.function(frame);
    frames.push_back(
        {linkage_name(function.system_name.empty() ? function.name : function.system_name),
         function.start_line, frame.line, frame.discriminator});
  }
  return frames;
}

// Works out the counts of one executable or library.
class ProgramCounter {
 public:
  ProgramCounter(const Feedback& feedback, const Program& program, Binaries& binaries)
      : program_(program),
        symbolizer_(binaries.symbolizer()),
        binary_(
            binaries.find(feedback.profile.objects[program.object], Occasion(feedback.profile))) {
    find_callees(feedback);
  }

  LlvmSamples count() && {
    std::map<ElfAddress, uint64_t> samples;
    for (const auto& [address, count] : program_.counts)
      samples[binary_.address_of(address)] += count;
    std::optional<Error> failure;
    for (auto next = samples.begin(); next != samples.end();) {
      const std::optional<symbols::Extent> extent =
          symbolizer_.extent_at(binary_.file, next->first);
      const auto first =
          std::exchange(next, extent ? samples.lower_bound(extent->end) : std::next(next));
      try {
        if (extent) count_routine(Routine(binary_, *extent), {first, next});
      } catch (const Error& error) {
        failure = error;
      }
    }
    if (!counts_.empty()) return std::move(counts_);
    throw failure.value_or(Error(ErrorKind::bad_input,
                                 "{} has no debug information for its samples",
                                 printable(binary_.object.path))
                               .with_remedy("build it with -g -fdebug-info-for-profiling"));
  }

 private:
  using Samples = std::ranges::subrange<std::map<ElfAddress, uint64_t>::iterator>;

  // The two innermost frames of a sample show where a call through a pointer went.
  void find_callees(const Feedback& feedback) {
    const Profile& profile = feedback.profile;
    std::map<std::pair<uint64_t, uint64_t>, uint64_t> by_addresses;
    for (const Sample& sample : profile.samples) {
      const std::span<const LocationId> stack = profile.stacks[sample.stack];
      if (sample.event != feedback.event || stack.size() < 2) continue;
      const Location& callee = profile.locations[stack[0]];
      const Location& caller = profile.locations[stack[1]];
      if (callee.object != program_.object || caller.object != program_.object) continue;
      by_addresses[{caller.address, callee.address}] += sample.value;
    }
    for (const auto& [addresses, value] : by_addresses) {
      const auto callee = symbolizer_.extent_at(binary_.file, binary_.address_of(addresses.second));
      if (callee)
        callees_[binary_.address_of(addresses.first) + 1][linkage_name(callee->symbol)] += value;
    }
  }

  // Shares out the `count` calls that an instruction made.
  std::map<std::string, uint64_t> calls_of(const machine::Instruction& call, uint64_t count) {
    if (call.flow != Flow::call || count == 0) return {};
    if (call.target) {
      const auto callee = symbolizer_.extent_at(binary_.file, *call.target);
      if (!callee || callee->symbol.ends_with("@plt")) return {};
      return {{linkage_name(callee->symbol), count}};
    }
    std::map<std::string, uint64_t> calls = callees_[call.end()];
    double seen = 0;
    for (const auto& [callee, value] : calls) seen += static_cast<double>(value);
    for (auto& [callee, value] : calls) {
      value = static_cast<uint64_t>(static_cast<double>(count) * static_cast<double>(value) / seen);
    }
    return calls;
  }

  void count_routine(const Routine& routine, Samples samples) {
    const std::vector<machine::Instruction>& instructions = routine.code.instructions();
    const symbols::Names names = routine.name(binary_, symbolizer_);
    std::vector<uint64_t> hits(instructions.size());
    for (const auto& [address, count] : samples) {
      if (const auto index = routine.code.instruction_at(address)) hits[*index] += count;
    }
    for (const auto& [first, end] : routine.code.blocks()) {
      const uint64_t in_block = std::reduce(hits.begin() + first, hits.begin() + end);
      const uint64_t count = round_up(in_block * kCountOfOneSample, end - first) / (end - first);
      for (uint32_t index = first; index < end; ++index) {
        // Padding has the line of whatever comes before it.
        if (instructions[index].is_padding) continue;
        counts_.add(frames_at(names, index), count, calls_of(instructions[index], count));
      }
      const bool is_entry = first == 0 && routine.extent.symbol.find(".cold") == std::string::npos;
      if (is_entry) counts_.add_entries(linkage_name(routine.extent.symbol), count);
    }
  }

  const Program& program_;
  symbols::Symbolizer& symbolizer_;
  Binary binary_;
  std::map<ElfAddress, std::map<std::string, uint64_t>> callees_;  // By return address.
  LlvmSamples counts_;
};

bool share_a_process(const Program& one, const Program& other) {
  return std::ranges::any_of(one.pids, [&](uint32_t pid) { return other.pids.contains(pid); });
}

}  // namespace

// A program's own libraries are often built along with it, and its other builds have the same
// source.
void write_llvm_profile(const Feedback& feedback, const formats::ByteSink& sink) {
  Binaries binaries(feedback.options.debug_folders, feedback.log);
  const std::vector<Program> programs = candidate_programs(feedback);
  LlvmSamples counts;
  const auto add = [&](const Program& program) {
    counts.merge(ProgramCounter(feedback, program, binaries).count());
    binaries.forget_unused();
  };
  const Program& chosen = use_first_fit(feedback, programs, "clang", add);
  const auto path_of = [&](const Program& program) {
    return feedback.profile.objects[program.object].path;
  };
  for (const Program& other : std::span(programs).subspan(&chosen - programs.data() + 1)) {
    if (path_of(other) != path_of(chosen) && !share_a_process(other, chosen)) continue;
    try {
      add(other);
      feedback.log.notice("it also has {} samples of {}", format_count(other.total),
                          printable(path_of(other)));
    } catch (const Error& error) {
      feedback.log.verbose("{}", error.what());
    }
  }
  sink(counts.text());
}

}  // namespace unspool::code
