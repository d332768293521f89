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

// The SDK in one process. The thread that handles records calls it.
class SdkProcess final : public Instance {
 public:
  SdkProcess(const ThreadVariable& variable, process::Pid pid, uint64_t bias,
             const process::System& system)
      : variable_(variable), pid_(pid), bias_(bias), system_(system), context_(system, pid) {
    take_change();
  }

  std::optional<Layout> layout() const override {
    return located_ ? std::optional(Layout::of(abi::otel_layout{*located_}, false)) : std::nullopt;
  }

  // A library's variable can be found only once the loader has relocated the library.
  bool take_change() override {
    if (located_) return false;
    located_ = variable_.locate(system_, pid_, bias_, CLibrary::glibc);
    // Only a library with a block of its own depends on the C library, which is slow to find out.
    if (located_ && located_->module != 0) {
      located_ =
          variable_.locate(system_, pid_, bias_, c_library_of(system_.read_maps(pid_).entries));
    }
    return located_.has_value();
  }

  void add_labels(std::span<const Bytes> pieces, uint64_t time, profile::Labels& labels) override {
    // The process may have added a key since we last looked.
    const auto key_at = [&](size_t index) {
      if (context_.published().thread_key(index).empty()) context_.update(time);
      return context_.published().thread_key(index);
    };
    read_thread_record(pieces.front(), key_at, labels);
  }

 private:
  const ThreadVariable& variable_;
  process::Pid pid_;
  uint64_t bias_;
  const process::System& system_;
  ProcessContext context_;
  std::optional<abi::thread_variable> located_;
};

class Sdk final : public Runtime {
 public:
  explicit Sdk(ThreadVariable variable) : variable_(variable) {}

  std::optional<Layout> fixed_layout() const override {
    const std::optional<abi::thread_variable> fixed = variable_.fixed();
    return fixed ? std::optional(Layout::of(abi::otel_layout{*fixed}, false)) : std::nullopt;
  }

  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override {
    return std::make_unique<SdkProcess>(variable_, pid, mapping.bias(), services.system);
  }

 private:
  ThreadVariable variable_;
};

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  if (file.find_segment(PT_TLS) == nullptr || !elf::find_export(file, kVariable)) return nullptr;
  const std::optional<ThreadVariable> variable = ThreadVariable::find(file, kVariable);
  return variable ? std::make_unique<Sdk>(*variable) : nullptr;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::otel
