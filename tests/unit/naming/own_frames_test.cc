#include <gmock/gmock.h>

#include <cstring>

#include "naming/namer.h"
#include "naming/toy_runtime.h"
#include "profile/frames.h"
#include "replay.h"

namespace unspool::naming {
namespace {

using runtimes::Claim;
using runtimes::SourcePosition;
using testing::ElementsAre;

// One anonymous mapping holds the toy's code in its middle, and some other JIT's around that.
constexpr Pid kPid = 100;
constexpr RuntimeAddress kMapped(0x1000);
constexpr RuntimeAddress kToyStart(0x2000);
constexpr RuntimeAddress kToyEnd(0x3000);
constexpr RuntimeAddress kMappedEnd(0x4000);
constexpr uint64_t kStack = 0x7000;

// A method is the address of its name, which is one letter: the address's lowest byte.
class ToySystem final : public replay::FolderSystem {
  size_t read_memory(Pid /*tid*/, RuntimeAddress address, std::span<uint8_t> out) const override {
    out[0] = static_cast<uint8_t>(address.value);
    return 1;
  }
};

// From position 10 on, a method is running a copy of "helper" that was inlined into it.
class ToyMethod final : public runtimes::Code {
 public:
  explicit ToyMethod(char name) : name_(1, name) {}

  std::vector<SourcePosition> functions_at(uint64_t position) const override {
    if (position < 10) return {{name_}};
    return {{"helper"}, {name_}};
  }

 private:
  std::string name_;
};

class ToyProcess final : public runtimes::Instance {
 public:
  ToyProcess(Pid pid, const process::System& system) : pid_(pid), system_(system) {}

  std::optional<runtimes::Layout> layout() const override {
    return runtimes::Layout::of(abi::toy_layout{.frame_size = 24}, false);
  }
  std::optional<Claim> claim_in(const process::Mapping& /*mapping*/,
                                RuntimeAddress from) const override {
    return from < kToyEnd ? std::optional(Claim{kToyStart, kToyEnd}) : std::nullopt;
  }
  runtimes::CodeFrame identify(RuntimeAddress /*address*/, const abi::runtime_frame* note,
                               uint64_t /*time*/) override {
    if (note == nullptr) return {};
    std::array<uint8_t, 1> name{};
    system_.read_memory(pid_, RuntimeAddress(note->function), name);
    return {std::make_shared<ToyMethod>(name[0]), static_cast<uint64_t>(note->position),
            profile::FrameKind::interpreted};
  }

 private:
  Pid pid_;
  const process::System& system_;
};

class Toy final : public runtimes::Runtime {
  std::unique_ptr<runtimes::Instance> attach(Pid pid, const process::Mapping& /*mapping*/,
                                             const runtimes::Services& services) override {
    return std::make_unique<ToyProcess>(pid, services.system);
  }
};

constexpr uint8_t kToyKind = 63;

std::vector<runtimes::ListedRuntime> toy_and_the_rest() {
  const auto recognise = [](const process::MapsEntry&, const process::Mapping&) {
    return std::unique_ptr<runtimes::Runtime>(std::make_unique<Toy>());
  };
  std::vector<runtimes::ListedRuntime> list = runtimes::choose_runtimes(std::nullopt);
  list.insert(list.begin(), {"toy",
                             kToyKind,
                             {abi::toy_unwind, abi::no_frames, abi::no_text},
                             {.in_mapping = recognise}});
  return list;
}

class OwnFrames : public testing::Test {
 protected:
  OwnFrames() {
    instances.publish_to({.process = [this](abi::runtime_key key, const abi::runtime* runtime) {
      published.emplace_back(key.index, runtime != nullptr ? runtime->kind : 0);
    }});
    processes.expect(kPid);
    processes.on_map(kPid, kPid, {.start = kMapped, .end = kMappedEnd, .executable = true});
  }

  // A toy frame returns to another, that to the other JIT's frame, and that to a last toy frame.
  static stacks::StackCopy copy_from(uint64_t pc, uint64_t skipped_words) {
    const std::vector<uint64_t> words{'a', 12, 0x2200, 'b', 3, 0x1100, 0, 0x2300, 'c', 0, 0x1200};
    stacks::StackCopy copy{.pieces = {{kStack, Bytes(words.size() * 8)}}};
    std::memcpy(copy.pieces[0].bytes.data(), words.data(), words.size() * 8);
    copy.registers.set(abi::PC_REGISTER, pc);
    copy.registers.set(abi::SP_REGISTER, kStack + (8 * skipped_words));
    copy.registers.set(abi::FP_REGISTER, kStack + 48);
    return copy;
  }

  std::vector<std::string> names_of(const stacks::RawStack& raw) {
    stacks::Recorder recorder({{"hits", profile::Unit::events}}, options, log);
    recorder.add(builder.build(processes.get(kPid), raw), {}, 0, 1);
    const profile::Profile profile = Namer({}, Naming::now, log).name(recorder.take(0));
    const profile::FrameTable table(profile);
    std::vector<profile::FrameId> path;
    table.expand(profile::kNoFrame, profile.stacks[profile.samples.at(0).stack], path);
    std::vector<std::string> names;
    names.reserve(path.size());
    for (const profile::FrameId id : path) names.push_back(table[id].label());
    return names;
  }

  // On arm64 the other JIT's frame pointer gives no stack pointer, which the toy's last frame
  // needs.
  static std::vector<std::string> whole_stack() {
    const std::string cut = "[truncated: no unwind info]";
    if (!UNSPOOL_X86) return {cut, "[unknown]_[j]", "[unknown]_[j]", "b", "a", "helper_[i]"};
    return {cut, "[unknown]_[j]", "c", "[unknown]_[j]", "b", "a", "helper_[i]"};
  }

  Log log;
  ToySystem system;
  stacks::Options options;
  std::vector<std::pair<uint32_t, int>> published;
  stacks::FrameInfoCache frame_info{0, {}, log};
  runtimes::Instances instances{toy_and_the_rest(), {system, {}, log}};
  process::ProcessTable processes{
      system, true, std::bind_front(&runtimes::Instances::on_process, &instances),
      std::bind_front(&runtimes::Instances::on_mapping, &instances), log};
  stacks::StackBuilder builder{options, system, processes, frame_info, instances};
};

TEST_F(OwnFrames, AreSteppedOverAndNamedInUserSpace) {
  const stacks::StackCopy copy = copy_from(0x2100, 0);
  EXPECT_EQ(names_of({.tid = kPid, .rest = &copy}), whole_stack());
}

TEST_F(OwnFrames, KeepTheirNotesAcrossAHandOff) {
  // The kernel stepped over two frames, but reports only the first, and hands off at the second.
  const runtimes::Findings findings{.notes = {{'a', 12, 0}, {'x', 0, 1}}};
  const std::array<uint64_t, 1> walked{0x2100};
  const stacks::StackCopy copy = copy_from(0x2200, 3);
  EXPECT_EQ(names_of({.tid = kPid, .user_frames = walked, .rest = &copy, .findings = &findings}),
            whole_stack());
}

TEST_F(OwnFrames, GoToTheEarlierRuntimeInAView) {
  std::vector<std::tuple<uint64_t, uint64_t, bool>> ranges;
  for (const auto& [range, kind] :
       instances.claims_in(kPid, *processes.get(kPid).space->find(kMapped))) {
    ranges.emplace_back(range.start.value, range.end.value, kind == kToyKind);
  }
  EXPECT_THAT(ranges,
              ElementsAre(std::tuple(0x1000, 0x2000, false), std::tuple(0x2000, 0x3000, true),
                          std::tuple(0x3000, 0x4000, false)));
}

TEST_F(OwnFrames, HaveTheirLayoutWithdrawnAtExec) {
  EXPECT_EQ(published.back(), std::pair(0U, int{kToyKind}));
  processes.on_rename(kPid, kPid, "other", true);
  EXPECT_EQ(published.back(), std::pair(0U, 0));
}

}  // namespace

}  // namespace unspool::naming
