#include "probes/plan_runner.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>

#include "bpf/plan_step.h"
#include "probes/plans/decoded_text.h"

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

namespace {

// The plan that is being run, which the machine's own interface has no way to pass.
const unspool::probes::PlanSteps*& running_code() {
  static const unspool::probes::PlanSteps* code = nullptr;  // NOLINT(*-non-const-global-variables)
  return code;
}

}  // namespace

uint64_t plan_table_row(uint32_t step) { return running_code()->at(step).number; }
uint64_t plan_thread_pointer() { return reinterpret_cast<uint64_t>(__builtin_thread_pointer()); }
uint64_t plan_now() { return unspool::probes::kPlanTime; }

namespace unspool::probes {

std::optional<PlanOutput> fetch_with(const Plan& plan, const RegisterFile& on_entry,
                                     const RegisterFile& on_return,
                                     const std::function<void()>& between) {
  constexpr __u64 kLeftOver = 0x5a5a5a5a5a5a5a5a;
  std::vector<__u64> data(PLAN_BUFFER_WORDS, kLeftOver);
  plan_results results{};
  const auto accepts = [&](const PlanSteps& code, const RegisterFile& registers) {
    plan_machine machine{};
    std::ranges::copy(registers, machine.registers);
    running_code() = &code;
    plan_status status = PLAN_RUNNING;
    for (int runs = 0; status == PLAN_RUNNING && runs < PLAN_MAX_RUNS; ++runs) {
      const plan_step* step = &code.at(machine.next++);
      status = plan_run_common_step(&machine, step, &results, data.data());
      if (status == PLAN_NOT_COMMON)
        status = plan_run_other_step(&machine, step, &results, data.data());
    }
    return status == PLAN_ACCEPTED;
  };
  if (!accepts(plan.on_entry, on_entry)) return std::nullopt;
  if (plan.is_paired) {
    if (between) between();
    std::fill(data.begin() + static_cast<ptrdiff_t>(plan.entry_size / 8), data.end(), kLeftOver);
    if (!accepts(plan.on_return, on_return)) return std::nullopt;
  }
  const auto* bytes = reinterpret_cast<const uint8_t*>(data.data());
  return PlanOutput{results.kept, {bytes, bytes + plan.size}};
}

std::optional<std::string> run_plan(const Plan& plan, const RegisterFile& on_entry,
                                    const RegisterFile& on_return,
                                    const std::function<void()>& between) {
  const auto output = fetch_with(plan, on_entry, on_return, between);
  if (!output) return std::nullopt;
  std::string json;
  for (const Column& column : plan.columns) {
    if (!json.empty()) json += ' ';
    const Fetched fetched{output->kept, output->data};
    if (!append_value(json, column, fetched, Notation::json)) json += "(cut)";
    if (std::string meaning; append_decoded(meaning, column, fetched, Notation::text))
      json += "<" + meaning + ">";
  }
  return json;
}

}  // namespace unspool::probes
