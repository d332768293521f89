#include "code/annotator.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error_text.h"
#include "base/text.h"
#include "code/instruction_lister.h"
#include "process/system.h"
#include "profile/source_files.h"

namespace unspool::code {
namespace {

using namespace profile;

// A function of the standard library may be inlined into thousands of others.
constexpr size_t kMostStretches = 50;
constexpr size_t kMostNotesOnFiles = 5;

// Some code that holds spots of the function.
struct Stretch {
  ObjectId object = kNoObject;
  symbols::Extent extent;
  std::vector<uint32_t> spots;
  uint64_t samples = 0;
};

Build build_of(const Binary& binary) {
  // Reproducible builds date their files in 1970 or 1980.
  constexpr uint64_t kEarliestTrueTime = 400'000'000 * kSecond;
  struct stat status{};
  fstat(binary.file->fd(), &status);
  const uint64_t written = to_ns(status.st_mtim);
  return {binary.object.build_id, written < kEarliestTrueTime ? 0 : written, status.st_uid};
}

// The work on one listing.
class Annotation {
 public:
  Annotation(const Subject& subject, Binaries& binaries) : subject_(subject), binaries_(binaries) {}

  Listing make(SourceFinder& sources) && {
    for (const Subject::Spot& spot : subject_.spots) {
      listing_.links.push_back({spot.location, tree_.add_sampled(spot.positions), Listing::kNone,
                                spot.positions.size() > 1});
    }
    find_binaries();
    add_instructions(find_stretches());
    add_source(sources);
    return std::move(listing_);
  }

 private:
  void note(std::string text) {
    if (std::ranges::count(listing_.notes, text) == 0) listing_.notes.push_back(std::move(text));
  }

  void note_no_instructions(const Error& error) {
    note(fmt::format("No instructions: {}.", printable(in_full(error))));
  }

  void find_binaries() {
    for (const Subject::Spot& spot : subject_.spots) {
      const bool is_new = builds_.try_emplace(spot.object).second;
      if (spot.kind == FrameKind::kernel) {
        note("No instructions: the kernel patches its code as it runs, so no file holds it.");
      } else if (spot.kind == FrameKind::jit) {
        note("No instructions: the code was generated at run time.");
      } else if (is_new && spot.kind == FrameKind::native && spot.object != kNoObject) {
        find_binary(spot.object);
      }
    }
  }

  void find_binary(ObjectId id) {
    const Object& object = subject_.objects.at(id);
    builds_[id].id = object.build_id;
    try {
      builds_[id] = build_of(found_[id] = binaries_.find(object, subject_.occasion));
    } catch (const Error& error) {
      note_no_instructions(error);
    }
  }

  // The most sampled first.
  std::vector<Stretch> find_stretches() {
    std::map<std::pair<ObjectId, ElfAddress>, Stretch> by_start;
    for (uint32_t index = 0; index < subject_.spots.size(); ++index) {
      const Subject::Spot& spot = subject_.spots[index];
      const auto binary = found_.find(spot.object);
      if (binary == found_.end()) continue;
      const std::optional<symbols::Extent> extent = binaries_.symbolizer().extent_at(
          binary->second.file, binary->second.address_of(spot.address));
      if (!extent) {
        note("No instructions for some samples: no symbol says where their code begins.");
        continue;
      }
      Stretch& stretch =
          by_start.try_emplace({spot.object, extent->start}, spot.object, *extent).first->second;
      stretch.spots.push_back(index);
      stretch.samples += spot.samples;
    }
    std::vector<Stretch> stretches;
    stretches.reserve(by_start.size());
    for (auto& [start, stretch] : by_start) stretches.push_back(std::move(stretch));
    std::ranges::stable_sort(stretches, std::greater(), &Stretch::samples);
    return stretches;
  }

  void add_instructions(std::vector<Stretch> stretches) {
    if (stretches.size() > kMostStretches) {
      note(fmt::format("The instructions are those of the {} most sampled of its {} copies.",
                       kMostStretches, stretches.size()));
      stretches.resize(kMostStretches);
    }
    InstructionLister lister(subject_, binaries_.symbolizer(), tree_, listing_);
    for (const Stretch& stretch : stretches) {
      const Binary& binary = found_.at(stretch.object);
      for (auto& [path, md5] :
           binaries_.symbolizer().checksums_at(binary.file, stretch.extent.start)) {
        builds_[stretch.object].md5s.try_emplace(normal_path(path), std::move(md5));
      }
      try {
        lister.add(binary, stretch.extent, stretch.spots);
      } catch (const Error& error) {
        note_no_instructions(error);
      }
    }
  }

  // An interpreter read its source in its own root, and ours may have another file at the same
  // path. Returns none if the process has gone.
  UniqueFd root_of_runtime() const {
    const Subject::Spot& busiest =
        *std::ranges::max_element(subject_.spots, {}, &Subject::Spot::samples);
    if (busiest.kind != FrameKind::interpreted && busiest.kind != FrameKind::jit) return {};
    const process::System& system = process::live_system();
    const std::optional<process::Credentials> running = system.credentials_of(busiest.pid);
    if (!running || running->started_ns > subject_.occasion.end_epoch_ns) return {};
    return system.open_root_of_process(busiest.pid);
  }

  SourceTree::Texts read_sources(SourceFinder& sources) {
    WantedSource wanted{.recorded_at_ns = subject_.occasion.start_epoch_ns,
                        .is_compiled = !found_.empty(),
                        .root = root_of_runtime()};
    for (const auto& [object, build] : builds_) wanted.builds.push_back(build);
    SourceTree::Texts texts;
    std::vector<std::string> notes;
    for (auto& [path, lines] : tree_.code_lines()) {
      wanted.path = path;
      wanted.code_lines = std::move(lines);
      Source source = sources.find(wanted);
      if (source.text) texts[path] = source.text;
      if (printable(path) == subject_.key.file && !source.note.empty()) {
        note(std::move(source.note));
      } else if (source.trust < Source::Trust::likely) {
        notes.push_back(std::move(source.note));
      }
    }
    if (notes.size() > kMostNotesOnFiles + 1) {
      const size_t more = notes.size() - kMostNotesOnFiles;
      notes.resize(kMostNotesOnFiles);
      notes.push_back(fmt::format("{} more files are missing or may not match.", more));
    }
    for (std::string& text : notes) note(std::move(text));
    return texts;
  }

  void add_source(SourceFinder& sources) {
    listing_.source = tree_.arrange(read_sources(sources));
    if (listing_.source.empty()) note("No source: there is no debug information with its lines.");
    for (Listing::Instruction& each : listing_.instructions) {
      if (each.source != Listing::kNone) each.source = tree_.row_of(each.source);
    }
    for (Listing::Link& link : listing_.links) {
      link.source = tree_.row_of(link.source);
      // The debug information may have been missing when the profile was named.
      const bool lacks_line =
          link.source == Listing::kNone || listing_.source[link.source].line == 0;
      if (lacks_line && link.instruction != Listing::kNone) {
        link.source = listing_.instructions[link.instruction].source;
      }
    }
  }

  const Subject& subject_;
  Binaries& binaries_;
  std::map<ObjectId, Binary> found_;
  std::map<ObjectId, Build> builds_;  // Also of those that were not found.
  SourceTree tree_;
  Listing listing_;
};

}  // namespace

Listing Annotator::list(const Subject& subject) {
  if (subject.spots.empty()) return {.notes = {"The profile has no code of that function."}};
  Listing listing = Annotation(subject, binaries_).make(sources_);
  binaries_.forget_unused();
  return listing;
}

}  // namespace unspool::code
