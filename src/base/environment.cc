#include "base/environment.h"

#include <absl/strings/str_split.h>
#include <unistd.h>

#include <cstdlib>

namespace unspool {

Environment own_environment() {
  Environment entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

Environment parse_environment(std::string_view text) {
  if (text.ends_with('\0')) text.remove_suffix(1);
  return absl::StrSplit(std::string(text), '\0');
}

std::optional<std::string> find_variable(const Environment& environment, std::string_view name) {
  for (const std::string_view entry : environment) {
    if (entry.starts_with(name) && entry.substr(name.size()).starts_with('=')) {
      return std::string(entry.substr(name.size() + 1));
    }
  }
  return std::nullopt;
}

std::string first_in_environment(std::initializer_list<const char*> names, std::string otherwise) {
  for (const char* name : names) {
    const char* value = secure_getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return otherwise;
}

}  // namespace unspool
