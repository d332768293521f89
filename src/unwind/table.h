#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bpf/abi.h"
#include "unwind/call_frame_info.h"

namespace unspool::unwind {

// An object's rules in the form that the kernel searches (see bpf/abi.h): four bytes a row.
class Table {
 public:
  // Code more than 4 GiB past the first function is left out, and so to the user-space walk.
  explicit Table(const CallFrameInfo& info);

  // For the cache. Anything but this version's own output, undamaged, gives none.
  std::string serialize() const;
  static std::optional<Table> deserialize(ByteSpan bytes);

  // Starts on a page boundary. Empty if the object has no rules.
  AddressRange range() const { return range_; }
  std::span<const uint32_t> words() const { return words_; }
  uint32_t rules_position() const { return rules_position_; }

  size_t row_count() const { return rules_position_ - rows_position_ - padding_; }
  size_t rule_count() const { return (words_.size() - rules_position_) / 2; }
  size_t bytes() const { return words_.size() * sizeof(uint32_t); }

  // Each row holds until the next.
  void visit_rows(absl::FunctionRef<void(ElfAddress, abi::rule)> visit) const;

 private:
  Table() = default;

  bool is_consistent() const;

  AddressRange range_;
  std::vector<uint32_t> words_;
  uint32_t rows_position_ = 0;
  uint32_t rules_position_ = 0;
  uint32_t padding_ = 0;  // Keeps each rule within one block.
};

}  // namespace unspool::unwind
