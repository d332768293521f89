#include "unwind/table_cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/file.h"
#include "base/output_file.h"
#include "base/units.h"

namespace unspool::unwind {
namespace {

namespace fs = std::filesystem;

// An object with fewer functions is not cached, since it compiles in a millisecond or two.
constexpr size_t kLeastFunctions = 5000;
constexpr uint64_t kMostBytes = 256 * kMiB;

// Under sudo, HOME may be another user's: we must neither trust nor litter it.
bool make_own_folder(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) return status.st_uid == geteuid();
  return path.has_relative_path() && make_own_folder(path.parent_path()) &&
         mkdir(path.c_str(), 0700) == 0;
}

// Removes the least recently written files until the rest fit in kMostBytes.
void prune(const fs::path& folder) {
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    files.emplace_back(entry.last_write_time(), entry.path());
  }
  std::ranges::sort(files, std::greater());
  uint64_t bytes = 0;
  for (const auto& [time, path] : files) {
    bytes += fs::file_size(path);
    if (bytes > kMostBytes) fs::remove(path);
  }
}

}  // namespace

std::string default_cache_folder() {
  const char* cache = secure_getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return fmt::format("{}/unspool", cache);
  const char* home = secure_getenv("HOME");
  return home != nullptr && *home == '/' ? fmt::format("{}/.cache/unspool", home) : "";
}

UniqueFd TableCache::open_folder() const {
  const fs::path path = fs::path(folder_) / "tables";
  if (folder_.empty() || !make_own_folder(path)) return {};
  UniqueFd folder(open(path.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  const bool is_private = folder && fstat(folder.get(), &status) == 0 &&
                          status.st_uid == geteuid() && (status.st_mode & 077) == 0;
  return is_private ? std::move(folder) : UniqueFd();
}

Table TableCache::get(const CallFrameInfo& info, const std::string& key) {
  const UniqueFd folder = info.function_count() >= kLeastFunctions ? open_folder() : UniqueFd();
  if (!folder) return Table(info);
  // Paths go through the descriptor, so that the folder can't be swapped after it was checked.
  const fs::path base = descriptor_path(folder.get());
  const std::string path = base / fmt::format("{}-{}", key, info.function_count());
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) {
    std::optional<Table> table = Table::deserialize(as_bytes(try_read_file(path).value_or("")));
    if (table) return std::move(*table);
    fs::remove(path, ignored);
  }
  Table table(info);
  try {
    OutputFile file = OutputFile::replacing(path);
    file.write(table.serialize());
    file.commit();
    prune(base);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run compiles again.
  }
  return table;
}

}  // namespace unspool::unwind
