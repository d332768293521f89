#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/unique_fd.h"
#include "base/user.h"

namespace unspool {

// A file that appears whole or not at all. Constructing one proves that it can be written, so
// commands do that before they start work.
class OutputFile {
 public:
  // For a path that the user named. It is reached, made and renamed with the rights of `owner`, if
  // there is one. A symbolic link is followed. A pipe, a device, and a file that may be written but
  // not replaced are written in place. "-" is standard output.
  explicit OutputFile(std::string path, std::optional<User> owner = std::nullopt);

  // For a name that we chose. Whatever has that name is replaced, since another user may have
  // planted a link there.
  static OutputFile replacing(std::string path);

  OutputFile(OutputFile&& other) noexcept = default;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }

  void write(std::string_view data);
  // For a reader at the other end of a pipe.
  void flush();

  // Gives the file its name. Without this, nothing is left behind.
  void commit();
  // The same, and waits until both the content and the name would outlast a power cut.
  void commit_durably();

 private:
  OutputFile() = default;

  // These return false with errno set.
  bool open_named();
  bool create_temporary(UniqueFd folder, std::string name);

  void write_out(std::string_view data);

  std::string path_;
  std::optional<User> owner_;
  std::string name_;  // Within `folder_`, as is `temporary_name_`.
  std::string temporary_name_;
  bool has_temporary_name_ = false;
  bool has_old_content_ = false;  // A file that is written in place keeps it until the first write.
  UniqueFd folder_;               // Empty when writing in place.
  UniqueFd file_;
  std::string buffer_;
};

// Waits until the names in a folder, which is found as by openat(), are on the disk.
void sync_folder(int base, const char* path);

// Whether what is written to `path` would come out on our standard output.
bool is_standard_output(const std::string& path);

// The error for an output that errno says can't be made. Its remedy fits the rights that this
// thread has, so call it while an ActAsUser lives.
Error cannot_write(std::string_view path);

}  // namespace unspool
