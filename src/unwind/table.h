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

// Holds an object file's rules in the form that the kernel searches (see bpf/abi.h), at four bytes
// a row. The table thread builds it during a capture, and the main thread does for `inspect`. It is
// immutable once built.
class Table {
 public:
  // Code more than 4 GiB past the first function gets no rows, so the user-space walk handles it.
  explicit Table(const CallFrameInfo& info);

  // These convert to and from TableCache's files. deserialize() returns nothing unless `bytes` are
  // the undamaged output of this version's serialize().
  std::string serialize() const;
  static std::optional<Table> deserialize(ByteSpan bytes);

  // Returns the code that the table covers. The range starts on a page boundary, and is empty if
  // the object has no rules.
  AddressRange range() const { return range_; }
  std::span<const uint32_t> words() const { return words_; }
  uint32_t rules_position() const { return rules_position_; }

  size_t row_count() const { return rules_position_ - rows_position_ - padding_; }
  size_t rule_count() const { return (words_.size() - rules_position_) / 2; }
  size_t bytes() const { return words_.size() * sizeof(uint32_t); }

  // Visits the rows in order of address. Each row's rule applies up to the next row's address.
  void visit_rows(absl::FunctionRef<void(ElfAddress, abi::rule)> visit) const;

 private:
  Table() = default;

  bool is_consistent() const;

  AddressRange range_;
  std::vector<uint32_t> words_;
  uint32_t rows_position_ = 0;
  uint32_t rules_position_ = 0;
  uint32_t padding_ = 0;  // 0 or 1 words after the rows, so that no rule straddles two blocks.
};

}  // namespace unspool::unwind
