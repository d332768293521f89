#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/unique_fd.h"
#include "kernel/bpf_object.h"

namespace unspool::triggers {

// A program that is attached in many places and tells them apart by number (bpf/cookies.h), also on
// kernels that keep no cookies. Each attachment lasts as long as its descriptor.
class CookieProgram {
 public:
  // Before the object is loaded. Enables the program.
  CookieProgram(kernel::BpfObject& bpf, std::string name);

  // Before the object is loaded: makes it a program for links of this type, and for nothing else.
  void expect_links(uint32_t attach_type);

  int fd() const { return bpf_.program_fd(name_); }

  bool has_whole_cookies() const { return kernel_keeps_cookies_; }

  // The upper half of `cookie` is dropped where the kernel keeps none.
  UniqueFd attach_to_event(UniqueFd event, uint64_t cookie);
  UniqueFd attach_to_raw_tracepoint(const std::string& tracepoint, uint32_t cookie);

 private:
  int stub_for(uint32_t cookie);

  kernel::BpfObject& bpf_;
  std::string name_;
  bool kernel_keeps_cookies_ = false;
  UniqueFd jump_table_;
  std::map<uint32_t, UniqueFd> stubs_;
};

}  // namespace unspool::triggers
