#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/unique_fd.h"
#include "base/user.h"

namespace unspool {

// A file that appears whole or not at all. Constructing one proves that it can be written, so
// commands do that before they start work. "-" is standard output; a pipe or device is written in
// place.
class OutputFile {
 public:
  // The file will belong to `owner`, if there is one.
  explicit OutputFile(std::string path, const std::optional<User>& owner = std::nullopt);
  OutputFile(OutputFile&& other) noexcept = default;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }

  void write(std::string_view data);
  // For a reader at the other end of a pipe.
  void flush();

  // Gives the file its name. Without this, nothing is left behind.
  void commit();

 private:
  void create_temporary();

  std::string path_;
  std::string name_;  // Within `folder_`, as is `temporary_name_`.
  std::string temporary_name_;
  bool has_temporary_name_ = false;
  UniqueFd folder_;  // Empty when writing in place.
  UniqueFd file_;
  std::string buffer_;
};

}  // namespace unspool
