#include "store/symbol_store.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "base/folders.h"
#include "base/output_file.h"
#include "elf/debug_files.h"
#include "store/hashes.h"
#include "store/pieces.h"

namespace unspool::store {
namespace {

namespace fs = std::filesystem;

bool is_hex(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

void copy(const elf::File& file, const fs::path& path, const std::stop_token& stop) {
  OutputFile output = OutputFile::replacing(path);
  const net::BodyStream next = pieces_of(file);
  for (std::string piece = next(); !piece.empty(); piece = next()) {
    if (stop.stop_requested()) throw Error(ErrorKind::system, "there was no time to copy it");
    output.write(piece);
  }
  output.commit();
}

}  // namespace

void SymbolStore::create() const {
  const ActAsUser acting(owner_);
  make_folder(folder_);
}

void SymbolStore::add(const elf::File& object, const elf::File* debug_file, uint64_t most_bytes,
                      const std::stop_token& stop) {
  constexpr size_t kLongestBuildId = 128;
  if (object.build_id().size() > kLongestBuildId) {
    throw Error(ErrorKind::bad_input, "the build ID of {} is too long", object.path());
  }
  const ActAsUser acting(owner_);
  const fs::path relative = fs::path("buildid") / object.build_id();
  const fs::path home = folder_ / relative;
  // The object may be a debug file itself, or the unstripped twin of one that is here.
  const bool is_own_debug_file =
      !elf::has_code(object) || (elf::has_dwarf(object) && fs::exists(home / "executable") &&
                                 fs::file_size(home / "executable") < object.size());
  if (is_own_debug_file) debug_file = &object;
  const bool needs_object = elf::has_code(object) && !fs::exists(home / "executable");
  const bool needs_debug_file = debug_file != nullptr && !fs::exists(home / "debuginfo");
  const uint64_t bytes = (needs_object ? disk_bytes(object.size()) : 0) +
                         (needs_debug_file ? disk_bytes(debug_file->size()) : 0);
  if (bytes > most_bytes) {
    throw Error(ErrorKind::usage, "its {} are more than the whole store may hold",
                format_size(bytes));
  }

  std::error_code ignored;
  fs::last_write_time(home, fs::file_time_type::clock::now(), ignored);
  if (bytes > 0) make_room(bytes, most_bytes);
  make_folder(folder_ / "hash");
  fs::create_directories(home);
  if (needs_object) copy(object, home / "executable", stop);
  if (needs_debug_file) {
    copy(*debug_file, home / "debuginfo", stop);
    fs::remove(home / "ranges", ignored);
  }
  fs::create_directory_symlink(".." / relative, folder_ / "hash" / file_hash(object), ignored);
}

void SymbolStore::make_room(uint64_t bytes, uint64_t most_bytes) {
  if (bytes_ && (*bytes_ += bytes) <= most_bytes) return;
  std::error_code ignored;
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> objects;
  uint64_t total = bytes;
  for (const std::string& name : names_in(folder_ / "buildid")) {
    if (!is_hex(name)) continue;
    const fs::path home = folder_ / "buildid" / name;
    uint64_t size = 0;
    for (const std::string& file : names_in(home)) {
      std::error_code error;
      if (const uint64_t one = fs::file_size(home / file, error); !error) size += disk_bytes(one);
    }
    objects.emplace_back(fs::last_write_time(home, ignored), size, home);
    total += size;
  }
  bytes_ = total;
  if (total <= most_bytes) return;

  std::ranges::sort(objects);
  // Well under the limit, so as not to count again for each object.
  for (const auto& [time, size, home] : objects) {
    if (*bytes_ <= most_bytes - (most_bytes / 8)) break;
    fs::remove_all(home, ignored);
    *bytes_ -= size;
  }
  for (const std::string& name : names_in(folder_ / "hash")) {
    if (is_hex(name) && !find_hash(name)) fs::remove(folder_ / "hash" / name, ignored);
  }
}

std::optional<fs::path> SymbolStore::find(const char* index, std::string_view hex) const {
  std::error_code ignored;
  const fs::path home = folder_ / index / hex;
  return is_hex(hex) && fs::is_directory(home, ignored) ? std::optional(home) : std::nullopt;
}

std::optional<fs::path> SymbolStore::find_build_id(std::string_view hex) const {
  return find("buildid", hex);
}

std::optional<fs::path> SymbolStore::find_hash(std::string_view hex) const {
  return find("hash", hex);
}

}  // namespace unspool::store
