#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>

#include "elf/file.h"
#include "unwind/frame_program.h"
#include "unwind/rule_source.h"

namespace unspool::unwind {

// Reads rules from the entries of a .eh_frame or .debug_frame section, and skips damaged entries.
// It is immutable, so threads may share it.
class FrameSection final : public RuleSource {
 public:
  enum class Format : uint8_t { eh_frame, debug_frame };

  FrameSection(Bytes bytes, ElfAddress address, Format format);

  // Each returns null if the file has no such section.
  static std::unique_ptr<FrameSection> eh_frame_of(const elf::File& file);
  static std::unique_ptr<FrameSection> debug_frame_of(const elf::File& file);

  std::vector<Function> functions() const override;
  void visit_rows(uint32_t handle, RowVisitor visit) const override;
  size_t bytes() const override { return bytes_.size(); }

 private:
  struct Entry {
    // This reader ends where the entry does, but counts positions from the start of the section.
    ByteReader body;
    size_t end = 0;
    std::optional<uint64_t> common;  // The position of its CIE; empty if the entry is a CIE.
  };
  struct Description {
    AddressRange range;
    const CommonEntry* common = nullptr;
    ByteReader program;
  };

  std::optional<Entry> entry_at(size_t position) const;
  std::optional<CommonEntry> parse_common(ByteReader body) const;
  std::optional<Description> parse_description(const Entry& entry) const;

  Bytes bytes_;
  ElfAddress address_;
  Format format_;
  size_t entry_count_ = 0;
  absl::flat_hash_map<uint64_t, CommonEntry> common_entries_;  // By position.
};

}  // namespace unspool::unwind
