#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "symbols/names.h"

namespace unspool::symbols {

// A frame as a symbol table or debug information gives it. The text belongs to that source.
struct SourceFrame {
  std::string_view name;
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t start_line = 0;
  bool is_readable = false;    // The name is shown as it is: Go's "main.cold" is no clone.
  std::string_view shown_as;   // For a name that is made of several, which no demangler can read.
  std::string_view home_file;  // The file that defines the function; empty if unknown.
  uint32_t discriminator = 0;
};

// Collects the answer to a batch, demangling each function once.
class NamesBuilder {
 public:
  explicit NamesBuilder(size_t addresses) { names_.addresses.resize(addresses); }

  void set(size_t index, std::span<const SourceFrame> frames, std::optional<uint64_t> start);
  void add_reading(size_t index, std::span<const SourceFrame> frames, bool is_described);
  Names finish() &&;

 private:
  using Key = std::tuple<std::string_view, std::string_view, uint32_t, std::string_view>;

  std::vector<FunctionLine> intern(std::span<const SourceFrame> frames);
  uint32_t intern(const SourceFrame& frame);

  Names names_;
  std::deque<Function> functions_;  // They stay in place, for the keys point into them.
  absl::flat_hash_map<Key, uint32_t> ids_;
};

}  // namespace unspool::symbols
