#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "unspool/profile.h"

namespace unspool::formats::otlp {

using Value = std::variant<std::string_view, int64_t>;

// Adds an AnyValue. Strings go inline, since not every receiver reads them from the table.
void add_value(protozero::pbf_writer& message, protozero::pbf_tag_type field, const Value& value);

// A ProfilesDictionary that is filled as entries are asked for. Each function returns an index.
class Dictionary {
 public:
  Dictionary(const profile::Profile& profile, std::span<const std::string> file_hashes);

  int32_t string(std::string_view text);
  int32_t attribute(std::string_view key, const Value& value);
  int32_t stack(profile::StackId id);
  // The ids are bytes.
  int32_t link(std::string_view trace, std::string_view span);

  const std::string& encoded() const { return encoded_; }

 private:
  enum Table : uint8_t {
    kMappings = 1,
    kLocations,
    kFunctions,
    kLinks,
    kStrings,
    kAttributes,
    kStacks
  };

  int32_t intern(Table table, const std::string& entry);
  int32_t mapping(profile::ObjectId id);
  int32_t function(const profile::Function& function);
  int32_t location(profile::LocationId id);

  const profile::Profile& profile_;
  std::span<const std::string> file_hashes_;
  std::string encoded_;
  std::array<absl::flat_hash_map<std::string, int32_t>, kStacks + 1> indices_;
  std::array<int32_t, kStacks + 1> sizes_{};
  absl::flat_hash_map<profile::ObjectId, int32_t> mappings_;
  absl::flat_hash_map<profile::LocationId, int32_t> locations_;
  absl::flat_hash_map<profile::StackId, int32_t> stacks_;
};

}  // namespace unspool::formats::otlp
