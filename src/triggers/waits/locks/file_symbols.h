#pragma once

#include <optional>
#include <string>
#include <vector>

#include "elf/debug_files.h"

namespace unspool::triggers {

// How the futex that a function sleeps on leads to its lock.
enum class LockStyle : uint8_t {
  at_futex,             // The futex is the lock's first word.
  read_write,           // It is one of two words of a pthread_rwlock_t.
  word_before,          // It is the lock's second word.
  futex_of_the_thread,  // It belongs to the thread, and says nothing of the lock.
};

// Whether `address` is among the variables of `file`, named or not.
bool is_writable(const elf::File& file, ElfAddress address);

// The few symbols of one file that say whether a wait is for a lock, and for which. They are needed
// while recording, which is too early to use a profile's names.
class LockSymbols {
 public:
  LockSymbols(const elf::File& file, elf::DebugFiles& debug_files);

  // Returns nothing unless `address` is in a function that sleeps only to wait for a lock.
  std::optional<LockStyle> style_at(ElfAddress address) const;
  // Returns a name such as "ledger" or "tables+0x40", or an empty one if no variable is there.
  std::string variable_at(ElfAddress address) const;

 private:
  struct Function {
    ElfAddress start;
    uint64_t size = 0;
    LockStyle style = LockStyle::at_futex;
  };
  struct Variable {
    ElfAddress start;
    uint64_t size = 0;
    std::string symbol;
  };

  std::vector<Function> functions_;
  std::vector<Variable> variables_;  // In order of address.
};

}  // namespace unspool::triggers
