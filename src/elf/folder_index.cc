#include "elf/folder_index.h"

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "elf/file.h"

namespace unspool::elf {
namespace {

namespace fs = std::filesystem;

std::string build_id_of(const std::string& path) {
  try {
    return File::open(path)->build_id();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

FolderIndex index_folders(const std::vector<std::string>& folders, Log& log) {
  constexpr size_t kMaxEntries = 50'000;
  FolderIndex index;
  for (const std::string& folder : folders) {
    std::error_code error;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                           error);
    for (size_t count = 0; entry != fs::end(entry); entry.increment(error)) {
      if (++count > kMaxEntries) {
        log.warn("searched only {} files in {}; give a smaller --debug-dir", kMaxEntries,
                 printable(folder));
        break;
      }
      if (entry->path().filename() == ".build-id") entry.disable_recursion_pending();
      if (!entry->is_regular_file(error)) continue;
      if (std::string id = build_id_of(entry->path()); !id.empty()) {
        index.emplace(std::move(id), entry->path());
      }
    }
  }
  return index;
}

}  // namespace unspool::elf
