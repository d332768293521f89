#include "triggers/probes/cookies.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "base/error.h"
#include "bpf/probe_abi.h"
#include "triggers/probes/links.h"
#include "triggers/probes/small_programs.h"

namespace unspool::triggers {

CookieProgram::CookieProgram(kernel::BpfObject& bpf, std::string name)
    : bpf_(bpf), name_(std::move(name)) {
  const abi::cookie_settings settings{
      .for_events = static_cast<bool>(load_cookie_reader(BPF_PROG_TYPE_KPROBE)),
      .for_raw_tracepoints = static_cast<bool>(load_cookie_reader(BPF_PROG_TYPE_RAW_TRACEPOINT))};
  const bool is_raw = bpf_program__type(bpf.program(name_)) == BPF_PROG_TYPE_RAW_TRACEPOINT;
  kernel_keeps_cookies_ = (is_raw ? settings.for_raw_tracepoints : settings.for_events) != 0;
  bpf.set_section(".rodata.cookies", settings);
  bpf.enable(name_);
}

void CookieProgram::expect_links(uint32_t attach_type) {
  bpf_program__set_expected_attach_type(bpf_.program(name_),
                                        static_cast<bpf_attach_type>(attach_type));
}

int CookieProgram::stub_for(uint32_t cookie) {
  if (!jump_table_) {
    const uint32_t first = 0;
    const int program = fd();
    jump_table_.reset(bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "unspool_jump", sizeof first,
                                     sizeof program, 1, nullptr));
    if (!jump_table_ || bpf_map_update_elem(jump_table_.get(), &first, &program, BPF_ANY) != 0) {
      throw Error::from_errno("can't make a jump table for {}", name_);
    }
  }
  UniqueFd& stub = stubs_[cookie];
  if (!stub) {
    stub = load_cookie_stub(bpf_program__type(bpf_.program(name_)), cookie,
                            bpf_.map_fd("passed_cookies"), jump_table_.get());
  }
  if (!stub) throw Error::from_errno("can't load a stub for {}", name_);
  return stub.get();
}

UniqueFd CookieProgram::attach_to_event(UniqueFd event, uint64_t cookie) {
  if (!kernel_keeps_cookies_) {
    if (ioctl(event.get(), PERF_EVENT_IOC_SET_BPF, stub_for(static_cast<uint32_t>(cookie))) != 0) {
      throw Error::from_errno("can't attach {}", name_);
    }
    return event;
  }
  bpf_link_create_opts options{};
  options.sz = sizeof options;
  options.perf_event.bpf_cookie = cookie;
  // The link keeps the event alive, so the event's own descriptor can be closed.
  UniqueFd link(bpf_link_create(fd(), event.get(), BPF_PERF_EVENT, &options));
  if (!link) throw Error::from_errno("can't attach {}", name_);
  return link;
}

UniqueFd CookieProgram::attach_to_raw_tracepoint(const std::string& tracepoint, uint32_t cookie) {
  UniqueFd link = kernel_keeps_cookies_ ? link_raw_tracepoint(fd(), tracepoint, cookie)
                                        : link_raw_tracepoint(stub_for(cookie), tracepoint, 0);
  if (!link) throw Error::from_errno("can't attach to the tracepoint {}", tracepoint);
  return link;
}

}  // namespace unspool::triggers
