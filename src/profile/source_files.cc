#include "profile/source_files.h"

#include <algorithm>
#include <filesystem>

#include "base/file.h"

namespace unspool::profile {
namespace {

// Takes the last component off `path`.
std::string_view take_last(std::string_view& path) {
  const size_t start = path.rfind('/') + 1;
  const std::string_view last = path.substr(start);
  path = path.substr(0, start == 0 ? 0 : start - 1);
  return last;
}

// Every package has a file of such a name, so only its folder says which it is.
bool is_package_file(std::string_view path) {
  return base_name(path) == "__init__.py" || base_name(path) == "index.js";
}

}  // namespace

std::string normal_path(const std::string& path) {
  if (path.find("./") == std::string::npos) return path;
  return std::filesystem::path(path).lexically_normal();
}

std::string home_of(const Function& function) {
  return normal_path(function.home_file.empty() ? function.file : function.home_file);
}

size_t common_ending(std::string_view path, std::string_view other) {
  size_t count = 0;
  while (!path.empty() && !other.empty() && take_last(path) == take_last(other)) ++count;
  return count;
}

std::string_view telling_ending(std::string_view path,
                                std::span<const std::string_view> namesakes) {
  size_t components = is_package_file(path) ? 2 : 1;
  for (const std::string_view other : namesakes) {
    if (other != path) components = std::max(components, common_ending(path, other) + 1);
  }
  std::string_view folder = path;
  for (; components > 0; --components) take_last(folder);
  return folder.empty() ? path : path.substr(folder.size() + 1);
}

}  // namespace unspool::profile
