#include "bpf/runtimes/otel.h"

#include <elf.h>

#include <memory>

#include "elf/exports.h"
#include "runtimes/otel/process_context.h"
#include "runtimes/otel/thread_record.h"
#include "runtimes/runtime.h"
#include "runtimes/thread_local.h"

// An OpenTelemetry SDK that publishes its threads' contexts (OTEP 4947). It has no frames, and adds
// only labels: the ids of the trace and the span, and the record's attributes.
namespace unspool::runtimes::otel {
namespace {

constexpr std::string_view kVariable = "otel_thread_ctx_v1";

Layout layout_for(const abi::thread_variable& variable) {
  return Layout::of(abi::otel_layout{variable}, variable.model != abi::TLS_LOCAL_EXEC);
}

// The SDK in one process. The thread that handles records calls it.
class SdkProcess final : public Instance {
 public:
  SdkProcess(const abi::thread_variable& variable, process::Pid pid, const process::System& system)
      : variable_(variable), context_(system, pid) {}

  std::optional<Layout> layout() const override { return layout_for(variable_); }

  void add_labels(std::span<const Bytes> pieces, uint64_t time, profile::Labels& labels) override {
    // The process may have added a key since we last looked.
    const auto key_at = [&](size_t index) {
      if (context_.published().thread_key(index).empty()) context_.update(time);
      return context_.published().thread_key(index);
    };
    read_thread_record(pieces.front(), key_at, labels);
  }

 private:
  abi::thread_variable variable_;
  ProcessContext context_;
};

class Sdk final : public Runtime {
 public:
  explicit Sdk(const abi::thread_variable& variable) : variable_(variable) {}

  std::optional<Layout> fixed_layout() const override {
    return depends_on_c_library() ? std::nullopt : std::optional(layout_for(variable_));
  }

  // An SDK's library need not name a C library, so the process is asked which it has.
  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& /*mapping*/,
                                   const Services& services) override {
    abi::thread_variable variable = variable_;
    if (depends_on_c_library())
      use_c_library(variable, c_library_of(services.system.read_maps(pid).entries));
    return std::make_unique<SdkProcess>(variable, pid, services.system);
  }

 private:
  bool depends_on_c_library() const {
    return variable_.model == abi::TLS_DYNAMIC || variable_.model == abi::TLS_DESCRIPTOR;
  }

  abi::thread_variable variable_;
};

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  if (file.find_segment(PT_TLS) == nullptr || !elf::find_export(file, kVariable)) return nullptr;
  const std::optional<abi::thread_variable> variable = find_thread_variable(file, kVariable);
  return variable ? std::make_unique<Sdk>(*variable) : nullptr;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::otel
