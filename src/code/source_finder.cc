#include "code/source_finder.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/clock.h"
#include "base/error_text.h"
#include "base/text.h"
#include "base/units.h"
#include "base/user.h"
#include "profile/pattern.h"

namespace unspool::code {
namespace {

using Trust = Source::Trust;

constexpr uint64_t kLargestSource = 64 * kMiB;
constexpr uint64_t kMostKept = 32 * kMiB;

// Whoever wrote a program or a profile chose the paths in it, and could name a key or a password
// file.
void check_is_source(const struct stat& status, std::string_view text, const WantedSource& wanted) {
  static const profile::Pattern kSourcePaths(
      R"((?i)/include/|\.([chi](c|h|pp|xx|\+\+)?|[it](cc|pp|nc|nl)|def|[ly]y?|s|asm|mm?|cuh?|f(9[05]|0[38]|or)?)"
      R"(|rs|go|zig|d|ml[ily]?|hs|swift|nim|ad[bs]|py[xwi]?|[cm]?[jt]sx?|java|kts?|scala|groovy|clj|cs|fs|vb)"
      R"(|rb|rake|erb|php|p[lm]|lua|[eh]rl|exs?)$)");
  const auto is_owner = [&](const Build& build) { return build.owner == status.st_uid; };
  const bool is_private =
      (status.st_mode & S_IROTH) == 0 && !std::ranges::all_of(wanted.builds, is_owner);
  if (!is_private && (kSourcePaths.matches(wanted.path) || text.starts_with("#!"))) return;
  throw Error(ErrorKind::permission, "it {}",
              is_private ? "is private" : "is not named as source files are")
      .with_remedy("to read it all the same, name its folder with --source-dir");
}

// Returns whether every build has a checksum for it.
bool check_checksums(const SourceText& text, const WantedSource& wanted) {
  bool is_certain = true;
  for (const Build& build : wanted.builds) {
    const auto expected = build.md5s.find(wanted.path);
    if (expected == build.md5s.end()) {
      is_certain = false;
    } else if (expected->second != text.md5()) {
      throw Error(ErrorKind::bad_input, "it has changed: its checksum is not the compiled file's");
    }
  }
  return is_certain;
}

void check_lines(const SourceText& text, const WantedSource& wanted) {
  for (const uint32_t line : wanted.code_lines) {
    if (line <= text.line_count() && !(wanted.is_compiled && text.line(line).empty())) continue;
    throw Error(ErrorKind::bad_input, "it has changed: line {} had code, and is now {}", line,
                line <= text.line_count() ? "blank" : "past its end");
  }
}

// Says what the file is newer than; empty if it is older than both the binary and the recording.
std::string_view what_it_follows(const struct stat& status, const WantedSource& wanted) {
  // A file that was moved into place keeps the time of its last writing, but not of its last
  // change.
  const uint64_t changed = std::max(to_ns(status.st_mtim), to_ns(status.st_ctim));
  if (wanted.recorded_at_ns != 0 && changed > wanted.recorded_at_ns) return "the recording began";
  const auto is_older = [&](const Build& build) {
    return build.linked_at_ns != 0 && build.linked_at_ns < to_ns(status.st_mtim);
  };
  return std::ranges::any_of(wanted.builds, is_older) ? "the program was built" : "";
}

}  // namespace

std::vector<SourceFinder::Candidate> SourceFinder::candidates_for(const std::string& path) const {
  std::vector<Candidate> candidates;
  const auto add_under = [&](const std::string& folder, std::string_view ending) {
    const std::filesystem::path rest =
        std::filesystem::path(ending).lexically_normal().relative_path();
    if (!rest.empty() && *rest.begin() != "..") candidates.push_back({folder / rest, true});
  };
  for (const auto& [from, to] : options_.map) {
    const bool is_under = from == "." ? !path.starts_with('/') : path.starts_with(from + '/');
    if (is_under) add_under(to, std::string_view(path).substr(from == "." ? 0 : from.size()));
  }
  candidates.push_back({path});
  for (const std::string& folder : options_.folders) {
    size_t start = 0;
    do {
      add_under(folder, std::string_view(path).substr(start));
    } while ((start = path.find('/', start + 1)) != path.npos);
  }
  return candidates;
}

// It reads no more than the file's size, which is zero for those of /proc.
std::shared_ptr<const SourceText> SourceFinder::read(const UniqueFd& file) {
  const process::FileIdentity identity = process::identity_of(file.get());
  if (const auto known = texts_.find(identity); known != texts_.end()) return known->second;
  if (identity.size > kLargestSource) {
    throw Error(ErrorKind::bad_input, "it is over the limit of {}", format_size(kLargestSource));
  }
  std::string bytes(identity.size, '\0');
  if (!read_exactly(file.get(), 0, {reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()})) {
    throw Error(ErrorKind::system, "it can't be read");
  }
  auto text = std::make_shared<const SourceText>(std::move(bytes));
  if ((bytes_ += identity.size) > kMostKept) {
    texts_.clear();
    bytes_ = identity.size;
  }
  return texts_[identity] = std::move(text);
}

// Throws if the file is not to be shown.
Source SourceFinder::examine(const Candidate& candidate, const WantedSource& wanted) {
  const bool is_in_root =
      wanted.root && !candidate.is_named_by_user && candidate.path.starts_with('/');
  const UniqueFd file = is_in_root ? open_regular_file_in_root(wanted.root.get(), candidate.path)
                                   : open_regular_file(candidate.path);
  const std::shared_ptr<const SourceText> text = read(file);
  if (check_checksums(*text, wanted)) return {Trust::certain, text};

  struct stat status{};
  fstat(file.get(), &status);
  const std::string_view since = what_it_follows(status, wanted);
  if (!candidate.is_named_by_user) {
    check_is_source(status, text->bytes(), wanted);
    if (!since.empty()) {
      throw Error(ErrorKind::bad_input, "it has changed since {}", since)
          .with_remedy("if it is the same text, name its folder with --source-dir");
    }
  }
  check_lines(*text, wanted);
  const std::string path = printable(candidate.path);
  if (since.empty() && wanted.recorded_at_ns != 0) {
    return {Trust::likely, text, path + " has no checksum, but is older than the code that ran."};
  }
  const std::string doubt =
      since.empty() ? "the profile has no date" : fmt::format("was written after {}", since);
  return {Trust::doubtful, text,
          fmt::format("{} may not match: it has no checksum, and {}.", path, doubt)};
}

// The best of the candidates, or else why the first that exists was refused.
Source SourceFinder::find_locally(const WantedSource& wanted) {
  const ActAsUser acting(invoking_user());
  Source best;
  for (const Candidate& candidate : candidates_for(wanted.path)) {
    try {
      Source found = examine(candidate, wanted);
      if (found.trust > best.trust) best = std::move(found);
      if (best.trust >= Trust::likely) break;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::not_found || !best.note.empty()) continue;
      best.note = printable(fmt::format("{} is not shown: {}.", candidate.path, in_full(error)));
    }
  }
  return best;
}

Source SourceFinder::find(const WantedSource& wanted) {
  Source local = find_locally(wanted);
  if (local.trust >= Trust::likely) return local;
  // A server knows a file by the one build that it went into, and so vouches for it.
  const UniqueFd file = wanted.builds.size() == 1
                            ? debug_files_.download_source(wanted.builds[0].id, wanted.path)
                            : UniqueFd();
  try {
    if (file) {
      const std::shared_ptr<const SourceText> text = read(file);
      if (!check_checksums(*text, wanted)) check_lines(*text, wanted);
      return {Trust::certain, text};
    }
  } catch (const Error& error) {
    if (local.note.empty()) {
      local.note =
          printable(fmt::format("debuginfod's {} is not shown: {}.", wanted.path, error.what()));
    }
  }
  if (local.note.empty()) {
    local.note = fmt::format("{} was not found; try --source-dir, --source-map or DEBUGINFOD_URLS.",
                             printable(wanted.path));
  }
  return local;
}

}  // namespace unspool::code
