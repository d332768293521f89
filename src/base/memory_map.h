#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace unspool {

// Owns a mapping of a kernel object, like a ring or a BPF array, which can't shrink as files can.
class MemoryMap {
 public:
  MemoryMap() = default;
  // Empty, with errno set, if that fails.
  MemoryMap(int fd, size_t size, int protection, off_t offset = 0, int flags = MAP_SHARED) {
    void* start = mmap(nullptr, size, protection, flags, fd, offset);
    if (start != MAP_FAILED) bytes_ = {static_cast<uint8_t*>(start), size};
  }
  MemoryMap(MemoryMap&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MemoryMap& operator=(MemoryMap&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MemoryMap() {
    if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
  }

  explicit operator bool() const { return !bytes_.empty(); }
  std::span<uint8_t> bytes() const { return bytes_; }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(bytes_.data());
  }

 private:
  std::span<uint8_t> bytes_;
};

}  // namespace unspool
