#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/unique_fd.h"
#include "kernel/bpf_object.h"

namespace unspool::triggers {

// A BPF program that is attached many times, and tells its attachments apart by a number, the
// cookie (bpf/cookies.h). On kernels that keep no cookies, a stub program for each cookie passes it
// in. Each attachment lasts as long as its descriptor.
//
// The caller's thread sets it up. The collection thread makes any later attachments, under the
// collector's lock.
class CookieProgram {
 public:
  // Enables the program, so it must run before the BPF object is loaded.
  CookieProgram(kernel::BpfObject& bpf, std::string name);

  // Restricts the program to links of this type. Call it before the BPF object is loaded.
  void expect_links(uint32_t attach_type);

  int fd() const { return bpf_.program_fd(name_); }

  bool has_whole_cookies() const { return kernel_keeps_cookies_; }

  // The upper half of `cookie` is dropped if the kernel keeps no cookies.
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
