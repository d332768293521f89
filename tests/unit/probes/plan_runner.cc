#include "probes/plan_runner.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>

#include "bpf/plan_step.h"
#include "probes/plans/value_text.h"

// Fails, as the kernel's helper does, instead of crashing.
long plan_read(void* to, uint32_t size, uint64_t address, int /*in_kernel*/) {
  const iovec local{to, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == size ? 0 : -1;
}

long plan_read_text(void* to, uint32_t size, uint64_t address, int in_kernel) {
  char* text = static_cast<char*>(to);
  for (uint32_t i = 0; i < size; ++i) {
    if (plan_read(text + i, 1, address + i, in_kernel) != 0) return -1;
    if (text[i] == 0) return i + 1;
  }
  text[size - 1] = 0;
  return size;
}

namespace unspool::probes {

std::optional<std::string> run_plan(const Plan& plan, const RegisterFile& on_entry,
                                    const RegisterFile& on_return,
                                    const std::function<void()>& between) {
  constexpr __u64 kLeftOver = 0x5a5a5a5a5a5a5a5a;
  std::vector<__u64> data(PLAN_BUFFER_WORDS, kLeftOver);
  plan_results results{};
  const auto accepts = [&](const PlanSteps& code, const RegisterFile& registers) {
    plan_machine machine{};
    std::ranges::copy(registers, machine.registers);
    plan_status status = PLAN_RUNNING;
    while (status == PLAN_RUNNING)
      status = plan_run_step(&machine, &code.at(machine.next), &results, data.data());
    return status == PLAN_ACCEPTED;
  };
  if (!accepts(plan.on_entry, on_entry)) return std::nullopt;
  if (plan.is_paired) {
    if (between) between();
    std::fill(data.begin() + static_cast<ptrdiff_t>(plan.entry_size / 8), data.end(), kLeftOver);
    if (!accepts(plan.on_return, on_return)) return std::nullopt;
  }
  std::string json;
  for (const Column& column : plan.columns) {
    if (!json.empty()) json += ' ';
    const bool whole = append_value(
        json, column, {results.kept, {reinterpret_cast<const uint8_t*>(data.data()), plan.size}},
        Notation::json);
    if (!whole) json += "(cut)";
  }
  return json;
}

}  // namespace unspool::probes
