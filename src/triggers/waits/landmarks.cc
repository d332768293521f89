#include "triggers/waits/landmarks.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "symbols/kernel_symbols.h"

namespace unspool::triggers {
namespace {

struct Named {
  std::string_view name;
  abi::landmark_kind kind;
};

// Kernels differ in which of these they have, or have inlined, so most are backed by another.
constexpr auto kLandmarks = std::to_array<Named>({
    {"hrtimer_wakeup", abi::LANDMARK_TIMER},
    {"__hrtimer_run_queues", abi::LANDMARK_TIMER},
    {"call_timer_fn", abi::LANDMARK_TIMER},
    {"run_timer_softirq", abi::LANDMARK_TIMER},
    {"blk_update_request", abi::LANDMARK_DISK},
    {"blk_mq_end_request", abi::LANDMARK_DISK},
    {"__blk_mq_end_request", abi::LANDMARK_DISK},
    {"blk_mq_end_request_batch", abi::LANDMARK_DISK},
    {"blk_complete_reqs", abi::LANDMARK_DISK},
    {"blk_done_softirq", abi::LANDMARK_DISK},
    {"net_rx_action", abi::LANDMARK_NETWORK},
    {"net_tx_action", abi::LANDMARK_NETWORK},
    {"process_backlog", abi::LANDMARK_LOOPBACK},
    {"hrtimer_interrupt", abi::LANDMARK_HANDLER},
    {"__handle_irq_event_percpu", abi::LANDMARK_HANDLER},
    {"handle_irq_event", abi::LANDMARK_HANDLER},
    {"handle_percpu_irq", abi::LANDMARK_HANDLER},
    {"handle_percpu_devid_irq", abi::LANDMARK_HANDLER},
    {"irq_thread", abi::LANDMARK_HANDLER},
    {"irq_work_single", abi::LANDMARK_HANDLER},
    {"irq_work_run_list", abi::LANDMARK_HANDLER},
    {"flush_smp_call_function_queue", abi::LANDMARK_HANDLER},
    {"__flush_smp_call_function_queue", abi::LANDMARK_HANDLER},
    {"gic_handle_irq", abi::LANDMARK_HANDLER},
    {"__do_softirq", abi::LANDMARK_SOFT},
    {"handle_softirqs", abi::LANDMARK_SOFT},
    {"__local_bh_enable_ip", abi::LANDMARK_SOFT_ENABLE},
});

abi::landmark_kind kind_of(std::string_view symbol) {
  // These handle x86's interrupts that come from no device.
  if (symbol.starts_with("__sysvec_")) return abi::LANDMARK_HANDLER;
  // The compiler names its own copy of a function "name.constprop.0", or the like.
  const auto* const found =
      std::ranges::find(kLandmarks, symbol.substr(0, symbol.find('.')), &Named::name);
  return found != kLandmarks.end() ? found->kind : abi::LANDMARK_NONE;
}

abi::landmarks find_landmarks(const symbols::KernelSymbols& symbols) {
  std::vector<abi::landmark> found;
  for (const symbols::KernelSymbols::Entry& entry : symbols.entries()) {
    const abi::landmark_kind kind = kind_of(symbols.name(entry));
    if (kind == abi::LANDMARK_NONE || found.size() + 1 == abi::MAX_LANDMARKS) continue;
    found.push_back({entry.start.value, static_cast<uint32_t>(entry.end - entry.start), kind});
  }
  abi::landmarks landmarks{};
  std::ranges::copy_backward(found, std::end(landmarks.all));
  for (const abi::landmark& landmark : found) {
    for (uint64_t offset = 0; offset <= landmark.size; ++offset) {
      const uint64_t bit = abi::landmark_bit(landmark.start + offset);
      landmarks.nearby[bit / 64] |= uint64_t{1} << (bit % 64);
    }
  }
  return landmarks;
}

}  // namespace

abi::landmarks read_landmarks() {
  const symbols::KernelSymbols symbols(try_read_file("/proc/kallsyms").value_or(""), {});
  if (!symbols.empty()) return find_landmarks(symbols);
  throw Error(ErrorKind::unsupported,
              "can't tell interrupts from the threads that they hit, as the kernel hides its "
              "addresses")
      .with_remedy("run with CAP_SYSLOG, and with kernel.kptr_restrict below 2");
}

}  // namespace unspool::triggers
