#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/user.h"
#include "elf/file.h"

namespace unspool::store {

// A folder of objects and their debug files, which any number of processes may share:
//
//   buildid/BUILD-ID/executable, debuginfo    as a debuginfod server offers them
//   buildid/BUILD-ID/ranges                   devfiler's symbols, made when first asked for
//   hash/HTLHASH                              a link to one of those folders
class SymbolStore {
 public:
  // It is written with the rights of `owner`, if there is one.
  SymbolStore(std::filesystem::path folder, std::optional<User> owner)
      : folder_(std::move(folder)), owner_(std::move(owner)) {}

  const std::optional<User>& owner() const { return owner_; }

  // Makes the folder if it is missing. Throws if it can't be written to.
  void create() const;

  // Keeps what it lacks of `object`, which must have a build ID, and of `debug_file` if that is not
  // null. To stay under `most_bytes`, it removes the objects that were least recently added or
  // offered again. Throws if this one alone is over that.
  void add(const elf::File& object, const elf::File* debug_file, uint64_t most_bytes,
           const std::stop_token& stop = {});

  // Each gives an object's folder. Anything that is not lowercase hex finds nothing.
  std::optional<std::filesystem::path> find_build_id(std::string_view hex) const;
  std::optional<std::filesystem::path> find_hash(std::string_view hex) const;

 private:
  std::optional<std::filesystem::path> find(const char* index, std::string_view hex) const;
  void make_room(uint64_t bytes, uint64_t most_bytes);

  std::filesystem::path folder_;
  std::optional<User> owner_;
  std::optional<uint64_t> bytes_;  // When last counted, plus what we have added since.
};

}  // namespace unspool::store
