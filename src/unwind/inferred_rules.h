#pragma once

#include <span>
#include <vector>

#include "elf/file.h"
#include "unwind/rule_source.h"

namespace unspool::unwind {

// Infers rules for code that linkers, the loader and the kernel supply without describing it: the
// entry point, _init and _fini, lld's and mold's PLT stubs, and arm64's signal trampoline. It also
// marks the root of a Boost.Context fiber. The object is immutable, so threads may share it.
class InferredRules final : public RuleSource {
 public:
  // `gaps` are stretches of code that have no rules so far, and are searched for the fiber's root.
  InferredRules(const elf::File& file, Architecture architecture,
                std::span<const AddressRange> gaps);

  std::vector<Function> functions() const override;
  void visit_rows(uint32_t handle, RowVisitor visit) const override;
  size_t bytes() const override { return spans_.size() * sizeof(Span); }

 private:
  enum class Role : uint8_t { entry_point, stub, one_word_frame, sigreturn };
  struct Span {
    AddressRange range;
    Role role;
  };

  void add_entry_point(const elf::File& file);
  void add_stubs(const elf::File& file, const elf::Section& section);
  void add_init_or_fini(const elf::File& file, const elf::Section& section);
  void add_vdso_sigreturn(const elf::File& file);

  Architecture architecture_;
  std::vector<Span> spans_;
};

}  // namespace unspool::unwind
