#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <map>

#include "formats/format.h"
#include "naming/namer.h"
#include "replay.h"
#include "tests/captures/capture_file.h"

namespace unspool::naming {

// The captures hold x86-64 registers and code, and the walk is compiled for one architecture.
#if UNSPOOL_X86
namespace {

namespace fs = std::filesystem;
using profile::Profile;
using testing::Contains;
using testing::HasSubstr;
using testing::UnorderedElementsAreArray;

fs::path programs() { return fs::path(TESTS_FOLDER) / "programs/replayed"; }
fs::path capture(const std::string& name) { return fs::path(TESTS_FOLDER) / "captures" / name; }

std::vector<std::string> lines_of(const std::string& text) {
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

// Returns the rest of each comment in the program's source that starts with "WORD: ".
std::vector<std::string> stated(const std::string& name, const std::string& word) {
  const std::string start = "// " + word + ": ";
  std::vector<std::string> found;
  for (const std::string& line : lines_of(read_file(programs() / (name + ".c"), 1 << 20))) {
    if (line.starts_with(start)) found.push_back(line.substr(start.size()));
  }
  return found;
}

using Filter = std::function<bool(stacks::RecordOrigin, ByteSpan)>;

// `files` stands for the machine that the capture was made on. Records that `keeps` refuses are
// lost.
Profile replayed(const std::string& name, const fs::path& files,
                 const stacks::Options& options = {}, const Filter& keeps = {}) {
  const std::string bytes = read_file(capture(name) / "records", 1 << 20);
  ByteReader reader(as_bytes(bytes));
  if (reader.read<uint64_t>() != captures::layout_stamp()) {
    ADD_FAILURE() << "the records' layouts have changed: run scripts/captures --all";
    return {};
  }
  replay::Replay replay(files, options);
  while (!reader.at_end()) {
    const auto header = reader.read<captures::EntryHeader>();
    const auto origin = static_cast<stacks::RecordOrigin>(header.origin);
    const ByteSpan record = reader.take(header.size);
    reader.skip(-header.size % 8);
    if (!keeps || keeps(origin, record)) replay.handle(origin, record);
  }
  return Namer({}, Naming::now, replay.log).name(replay.take());
}

Profile replayed(const std::string& name) { return replayed(name, capture(name)); }

Filter losing(abi::record_kind kind) {
  return [kind](stacks::RecordOrigin origin, ByteSpan record) {
    return origin != stacks::RecordOrigin::bpf ||
           ByteReader(record).read<abi::record_header>().kind != kind;
  };
}

std::vector<std::string> folded(const Profile& profile) {
  std::string text;
  formats::format_for(".folded").write(profile, 0, formats::append_to(text));
  return lines_of(text);
}

// The line that each function of the profile was seen at.
std::map<std::string, uint32_t> lines_by_function(const Profile& profile) {
  std::map<std::string, uint32_t> lines;
  for (const profile::Location& location : profile.locations) {
    if (location.kind == profile::FrameKind::native && location.lines.size() < 2) continue;
    for (const profile::Line& line : location.lines)
      lines[profile.functions[line.function].name] = line.line;
  }
  return lines;
}

std::vector<std::string> all_names() {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(programs())) {
    if (entry.path().extension() == ".c") names.push_back(entry.path().stem());
  }
  return names;
}

class Capture : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, Capture, testing::ValuesIn(all_names()),
                         [](const auto& each) { return each.param; });

TEST_P(Capture, GivesTheStacksThatItsProgramStates) {
  const Profile profile = replayed(GetParam());
  const std::vector<std::string> heaviest = stated(GetParam(), "heaviest");
  if (heaviest.empty()) {
    EXPECT_THAT(folded(profile), UnorderedElementsAreArray(stated(GetParam(), "expect")));
    return;
  }
  const auto is_heaviest = [&](const std::string& line) {
    const size_t gap = line.rfind(' ');
    return line.substr(0, gap) == heaviest[0] &&
           2 * std::stoul(line.substr(gap)) > profile.quality.taken;
  };
  EXPECT_THAT(folded(profile), Contains(testing::Truly(is_heaviest)));
}

TEST(Replay, CoversWalksInTheKernelAndInUserSpace) {
  for (const std::string name : {"calls", "clock", "jit", "python", "signal"}) {
    const profile::Quality quality = replayed(name).quality;
    EXPECT_GT(quality.finished_in_kernel, 0) << name;
    EXPECT_GT(quality.complete, quality.finished_in_kernel) << name;
  }
}

TEST(Replay, GivesLines) {
  const auto source =
      lines_of(absl::StrReplaceAll(read_file(programs() / "calls.c", 1 << 20), {{"\n", " \n"}}));
  const std::map<std::string, uint32_t> native = lines_by_function(replayed("calls"));
  EXPECT_THAT(source.at(native.at("inlined") - 1), HasSubstr("grows(100)"));
  EXPECT_THAT(source.at(native.at("descend") - 1), HasSubstr("inlined();"));
  EXPECT_EQ(lines_by_function(replayed("python")),
            (std::map<std::string, uint32_t>{{"main", 11}, {"total", 21}}));
}

TEST(Replay, SaysWhyAStackIsCut) {
  const auto reasons = [](const Profile& profile) { return profile.quality.truncated; };
  using Counts = std::map<std::string, uint64_t>;
  EXPECT_EQ(reasons(replayed("calls", {})), (Counts{{"file unreadable", 1}}));
  EXPECT_EQ(reasons(replayed("calls", capture("calls"), {}, losing(abi::RECORD_STACK_PAGE))),
            (Counts{{"stack not copied", 1}}));
  const auto without_mappings = [](stacks::RecordOrigin origin, ByteSpan /*record*/) {
    return origin != stacks::RecordOrigin::perf;
  };
  EXPECT_EQ(reasons(replayed("calls", capture("calls"), {}, without_mappings)),
            (Counts{{"unknown code", 4}}));
}

TEST(Replay, MarksFunctionsWhoseDescriptionsWereLost) {
  EXPECT_THAT(folded(replayed("python", capture("python"), {}, losing(abi::RECORD_RUNTIME_TEXT))),
              testing::ElementsAre("program;_start;main;[unknown];[unknown];mark 2"));
}

TEST(Replay, ShowsOnlyNativeFramesOfARuntimeThatIsSwitchedOff) {
  stacks::Options options;
  options.runtimes = {{"v8"}};
  EXPECT_THAT(folded(replayed("python", capture("python"), options)),
              testing::ElementsAre("program;_start;main;PyEval_EvalCode;_PyEval_EvalFrameDefault;"
                                   "_PyEval_EvalFrameDefault;mark 2"));
}

}  // namespace
#endif

}  // namespace unspool::naming
