#pragma once

#include <cstdint>
#include <string>

#include "base/byte_reader.h"
#include "process/system.h"

namespace unspool::runtimes {

// Reads a process's memory while it runs. What can't be read gives zeros, or too few bytes.
class Memory {
 public:
  Memory(const process::System& system, process::Pid pid) : system_(&system), pid_(pid) {}

  Bytes bytes(uint64_t address, size_t most) const {
    Bytes read(most);
    read.resize(system_->read_memory(pid_, RuntimeAddress(address), read));
    return read;
  }

  // Does the same without allocating, if `buffer` has been as large before.
  ByteSpan read_into(Bytes& buffer, uint64_t address, size_t most) const {
    if (buffer.size() < most) buffer.resize(most);
    const std::span room = std::span(buffer).first(most);
    return room.first(system_->read_memory(pid_, RuntimeAddress(address), room));
  }

  template <class Number>
  Number number(uint64_t address) const {
    return number_at<Number>(bytes(address, sizeof(Number)), 0);
  }
  uint64_t pointer(uint64_t address) const { return number<uint64_t>(address); }

  // Reads one of a runtime's own names, which are short and end in a zero byte.
  std::string c_string(uint64_t address) const {
    constexpr size_t kLongest = 128;
    const Bytes text = bytes(address, kLongest);
    return std::string(ByteReader(text).c_string());
  }

 private:
  const process::System* system_;
  process::Pid pid_;
};

}  // namespace unspool::runtimes
