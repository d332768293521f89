#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/environment.h"
#include "elf/file.h"

namespace unspool::probes {

// Finds files as the kernel and the dynamic loader would for one program. Files that are missing,
// or are built for another architecture, are passed over. It is used on the caller's thread.
class Loader {
 public:
  // `root` is the program's root directory, or null if that is the same as ours.
  Loader(std::shared_ptr<const UniqueFd> root, Environment environment)
      : root_(std::move(root)), environment_(std::move(environment)) {}

  // Returns null unless `path` is a readable 64-bit ELF file for this architecture.
  elf::FilePtr open(const std::string& path) const;
  // Returns the file that running `command` would execute. The command is looked up on the PATH,
  // and a script gives its interpreter.
  elf::FilePtr find_program(const std::string& command) const;
  // Returns `program` and every library that it starts with, in the order of symbol lookup.
  std::vector<elf::FilePtr> with_libraries(const elf::FilePtr& program);
  // Returns the programs and libraries that a command line names, and those that its scripts name
  // by path. A launcher such as `env`, `nice` or a shell is likely to run or preload one of them.
  std::vector<elf::FilePtr> named_in(const std::vector<std::string>& command);
  // Returns the libraries that `program` could load by a name that `wanted` accepts. `program` may
  // be null.
  std::vector<elf::FilePtr> find_libraries(const elf::FilePtr& program,
                                           absl::FunctionRef<bool(std::string_view)> wanted);
  // The name and path of each library in ld.so.cache.
  const std::vector<std::pair<std::string, std::string>>& cache();

 private:
  std::string variable(const std::string& name) const;
  std::string find_on_path(const std::string& name) const;
  std::vector<std::string> own_folders(const elf::File* user, const elf::File* program) const;
  elf::FilePtr find_needed(const std::string& name, const elf::File& user,
                           const elf::File& program);

  std::shared_ptr<const UniqueFd> root_;
  Environment environment_;
  std::optional<std::vector<std::pair<std::string, std::string>>> cache_;
};

// The names and paths in an ld.so.cache, in the loader's order of preference.
std::vector<std::pair<std::string, std::string>> parse_loader_cache(ByteSpan bytes);

// Whether "libc", "c" or "libc.so" is a way to name the file "libc.so.6".
bool is_short_name_of(std::string_view short_name, std::string_view file_name);

}  // namespace unspool::probes
