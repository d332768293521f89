#include "elf/debug_files.h"

#include <libdeflate.h>
#include <linux/limits.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/environment.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "elf/compression.h"
#include "elf/damage.h"
#include "elf/notes.h"
#include "elf/vdso.h"

namespace unspool::elf {
namespace {

constexpr std::string_view kSystemFolder = "/usr/lib/debug";

// With its last slash.
std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

// A build ID may come from a profile, and becomes part of paths and URLs.
bool is_usable(const std::string& build_id) {
  return build_id.size() > 2 && build_id.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.find('/') == std::string_view::npos;
}

FilePtr try_open(const Origin& place, Log& log) {
  try {
    UniqueFd fd = place.root ? open_regular_file_in_root(place.root->get(), place.path)
                             : open_regular_file(place.path);
    return std::make_shared<const File>(std::move(fd), place);
  } catch (const Error& error) {
    warn_if_out_of_descriptors(error, log);
    return nullptr;
  }
}

Bytes read_link(const File& file, std::string_view section_name) {
  const Section* section = file.find_section(section_name);
  if (section == nullptr || section->size > uint64_t{2} * PATH_MAX) return {};
  return file.read(*section);
}

std::optional<uint32_t> checksum_of(const File& file) {
  constexpr uint64_t kMaxSize = 16 * kGiB;
  if (file.size() > kMaxSize) return std::nullopt;
  uint32_t checksum = 0;
  for (uint64_t at = 0; at < file.size(); at += kMiB) {
    const Bytes block = file.read(FileOffset(at), std::min(kMiB, file.size() - at));
    if (block.empty()) return std::nullopt;
    checksum = libdeflate_crc32(checksum, block.data(), block.size());
  }
  return checksum;
}

void append(std::vector<Origin>& places, const std::vector<Origin>& more) {
  places.insert(places.end(), more.begin(), more.end());
}

}  // namespace

struct DebugFiles::Wanted {
  std::string owner;  // For messages.
  std::string build_id;
  std::optional<uint32_t> checksum;  // Decides where either file has no build ID.
  bool (*is_useful)(const File&) = [](const File&) { return true; };
};

DebugFiles::DebugFiles(std::vector<std::string> folders, Log& log)
    : folders_(std::move(folders)), log_(&log), debuginfod_(log) {}

FilePtr DebugFiles::find_debug_file(const File& file) {
  warn_of_cut(file, *log_);
  Wanted wanted{.owner = file.path(), .build_id = file.build_id(), .is_useful = has_dwarf};
  std::vector<Origin> places = places_of_debug_file(file, wanted);
  if (FilePtr found = first_match(places, wanted)) return found;
  const std::vector<Origin> elsewhere = places_in_folders(file.build_id());
  if (FilePtr found = first_match(elsewhere, wanted)) return found;

  wanted.is_useful = [](const File& candidate) {
    return has_dwarf(candidate) || candidate.find_section(".symtab") != nullptr;
  };
  if (FilePtr found = download(Debuginfod::Kind::debug_info, wanted)) return found;
  append(places, elsewhere);
  return file.find_section(".symtab") != nullptr ? nullptr : first_match(places, wanted);
}

FilePtr DebugFiles::find_local_debug_file(const File& file) {
  Wanted wanted{.owner = file.path(), .build_id = file.build_id(), .is_useful = has_dwarf};
  const std::vector<Origin> places = places_of_debug_file(file, wanted);
  return first_match(places, wanted);
}

FilePtr DebugFiles::find_object(const std::string& path, const std::string& build_id) {
  if (!is_usable(build_id)) return nullptr;
  const Wanted wanted{.owner = path, .build_id = build_id};
  if (FilePtr found = find_local_object(wanted)) return found;
  if (FilePtr found = download(Debuginfod::Kind::debug_info, wanted)) return found;
  return download(Debuginfod::Kind::executable, wanted);
}

FilePtr DebugFiles::find_code(const std::string& path, const std::string& build_id) {
  if (!is_usable(build_id)) return nullptr;
  const Wanted wanted{.owner = path, .build_id = build_id, .is_useful = has_code};
  if (path == kVdsoPath && !own_vdso().empty()) {
    FilePtr own = File::from_memory(own_vdso(), path);
    if (own->build_id() == build_id) return own;
  }
  if (FilePtr found = find_local_object(wanted)) return found;
  const std::string copy =
      fmt::format("{}/.debug/.build-id/{}/{}/{}", first_in_environment({"HOME"}),
                  build_id.substr(0, 2), build_id.substr(2), path == kVdsoPath ? "vdso" : "elf");
  if (FilePtr found = first_match(std::array{Origin{copy}}, wanted)) return found;
  return download(Debuginfod::Kind::executable, wanted);
}

FilePtr DebugFiles::find_local_object(const Wanted& wanted) {
  const Origin origin{.path = wanted.owner};
  const std::string name(base_name(origin.path));
  std::vector<Origin> places = places_by_name(origin, name);
  append(places, places_by_build_id(origin, wanted.build_id));
  append(places, places_by_name(origin, name + ".debug"));
  if (FilePtr found = first_match(places, wanted)) return found;
  return first_match(places_in_folders(wanted.build_id), wanted);
}

UniqueFd DebugFiles::download_source(const std::string& build_id, const std::string& path) {
  if (!is_usable(build_id) || !path.starts_with('/')) return {};
  return debuginfod_.fetch(Debuginfod::Kind::source, build_id, path);
}

FilePtr DebugFiles::find_supplement(const File& debug_file) {
  const Bytes link = read_link(debug_file, ".gnu_debugaltlink");
  ByteReader reader(link);
  const std::string path(reader.c_string());
  const Wanted wanted{.owner = debug_file.path(),
                      .build_id = to_hex(reader.take(reader.remaining()))};
  if (!is_usable(wanted.build_id)) return nullptr;

  const Origin& origin = debug_file.origin();
  std::vector<Origin> places = places_by_build_id(origin, wanted.build_id);
  places.push_back({path.starts_with('/') ? path : folder_of(origin.path) + path, origin.root});
  append(places, places_by_name(origin, std::string(base_name(path))));
  if (FilePtr found = first_match(places, wanted)) return found;
  if (FilePtr found = first_match(places_in_folders(wanted.build_id), wanted)) return found;
  return download(Debuginfod::Kind::debug_info, wanted);
}

FilePtr DebugFiles::find_split_file(const File& file, const std::string& path,
                                    const std::function<bool(const FilePtr&)>& accepts) {
  const Origin& origin = file.origin();
  std::vector<Origin> places{{path, origin.root}};
  if (!path.starts_with('/')) places.push_back({folder_of(origin.path) + path, origin.root});
  append(places, places_by_name(origin, std::string(base_name(path))));
  for (const Origin& place : places) {
    FilePtr candidate = try_open(place, *log_);
    if (candidate && !warn_of_cut(*candidate, *log_) && accepts(candidate)) return candidate;
  }
  return nullptr;
}

// Also notes the checksum that the file's debug link asks for.
std::vector<Origin> DebugFiles::places_of_debug_file(const File& file, Wanted& wanted) const {
  std::vector<Origin> places = places_by_build_id(file.origin(), file.build_id());

  const Bytes link = read_link(file, ".gnu_debuglink");
  ByteReader reader(link);
  const std::string linked_name(reader.c_string());
  reader.seek((reader.position() + 3) & ~size_t{3});
  const auto checksum = reader.read<uint32_t>();
  if (reader.ok() && is_plain_name(linked_name)) {
    wanted.checksum = checksum;
    append(places, places_by_name(file.origin(), linked_name));
  }
  if (!file.build_id().empty()) {
    const std::string name(base_name(file.path()));
    append(places, places_by_name(file.origin(), name + ".debug"));
  }
  return places;
}

std::vector<Origin> DebugFiles::places_in_folders(const std::string& build_id) {
  if (!is_usable(build_id)) return {};
  std::call_once(indexing_, [&] { index_ = index_folders(folders_, *log_); });
  std::vector<Origin> places;
  for (auto [at, end] = index_.equal_range(build_id); at != end; ++at)
    places.push_back({at->second});
  return places;
}

std::vector<Origin> DebugFiles::places_by_build_id(const Origin& near,
                                                   const std::string& build_id) const {
  if (!is_usable(build_id)) return {};
  const std::string stem =
      fmt::format("/.build-id/{}/{}", build_id.substr(0, 2), build_id.substr(2));
  std::vector<Origin> places;
  for (const std::string& folder : folders_) {
    places.push_back({folder + stem + ".debug"});
    places.push_back({folder + stem});
  }
  const std::string installed = fmt::format("{}{}.debug", kSystemFolder, stem);
  if (near.root) places.push_back({installed, near.root});
  places.push_back({installed});
  return places;
}

std::vector<Origin> DebugFiles::places_by_name(const Origin& near, const std::string& name) const {
  const std::string home = folder_of(near.path);
  const bool can_mirror = home.starts_with('/') && home.find("/../") == std::string::npos;
  std::vector<Origin> places{{home + name, near.root}, {home + ".debug/" + name, near.root}};
  for (const std::string& folder : folders_) {
    places.push_back({fmt::format("{}/{}", folder, name)});
    if (can_mirror) places.push_back({fmt::format("{}{}{}", folder, home, name)});
  }
  if (can_mirror) places.push_back({fmt::format("{}{}{}", kSystemFolder, home, name), near.root});
  return places;
}

FilePtr DebugFiles::first_match(std::span<const Origin> places, const Wanted& wanted) {
  for (const Origin& place : places) {
    FilePtr candidate = try_open(place, *log_);
    if (candidate && matches(*candidate, wanted)) return candidate;
  }
  return nullptr;
}

FilePtr DebugFiles::download(Debuginfod::Kind kind, const Wanted& wanted) {
  if (!is_usable(wanted.build_id)) return nullptr;
  try {
    UniqueFd fd = debuginfod_.fetch(kind, wanted.build_id, wanted.owner);
    if (!fd) return nullptr;
    FilePtr candidate =
        std::make_shared<const File>(std::move(fd), Origin{"debuginfod:" + wanted.build_id});
    if (matches(*candidate, wanted)) return candidate;
  } catch (const Error& error) {
    log_->warn("{}", error.what());
  }
  return nullptr;
}

bool DebugFiles::matches(const File& candidate, const Wanted& wanted) {
  // What is left of a file that lost only its last sections is still worth having.
  if (warn_of_cut(candidate, *log_) && candidate.sections().empty()) return false;
  if (!wanted.is_useful(candidate)) return false;
  const bool same_build = !wanted.build_id.empty() && !candidate.build_id().empty()
                              ? candidate.build_id() == wanted.build_id
                              : wanted.checksum && checksum_of(candidate) == wanted.checksum;
  if (!same_build) {
    log_->warn("ignoring {}: it is from another build than {}", printable(candidate.path()),
               candidate.path() == wanted.owner ? "the one that ran" : printable(wanted.owner));
  }
  return same_build;
}

bool has_dwarf(const File& file) { return file.find_section(".debug_info") != nullptr; }

bool has_code(const File& file) {
  return file.sections().empty() || file.find_section(".text") != nullptr;
}

FilePtr read_mini_debug_info(const File& file) {
  const Section* section = file.find_section(".gnu_debugdata");
  if (section == nullptr) return nullptr;
  try {
    return File::from_memory(decompress_xz(file.read(*section)), file.path());
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace unspool::elf
