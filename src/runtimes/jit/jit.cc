#include <memory>
#include <optional>
#include <utility>

#include "base/file.h"
#include "runtimes/jit/jit_process.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes::jit {
namespace {

// A JIT announces its dump by mapping it as code.
bool is_dump(std::string_view name) { return name.starts_with("jit-") && name.ends_with(".dump"); }

// Claims all the code that one process has made at run time, and names it from the perf map or
// jitdump that the process writes. The thread that handles records calls it.
class GeneratedCode final : public Instance {
 public:
  GeneratedCode(process::Pid pid, const Services& services)
      : names_(std::make_shared<JitProcess>(pid, services.system, services.log)) {}

  void on_mapping(const process::MapsEntry& entry) override {
    if (is_dump(base_name(entry.path))) names_->add_dump(entry.path);
  }

  bool take_change() override {
    if (has_unwind_rules_) return false;
    return has_unwind_rules_ = names_->has_unwind_rules();
  }

  // If no stack is waiting for names, the files need not be read again.
  void on_end() override {
    if (names_.use_count() > 1) names_->finish();
  }

  // A JIT that publishes unwind rules may have no frame pointers, and only user space has its
  // rules. bpf/runtimes/jit.h says why the kernel can't take the step on arm64.
  std::optional<Claim> claim_in(const process::Mapping& mapping,
                                RuntimeAddress /*from*/) const override {
    if (mapping.file) return std::nullopt;
    return Claim{mapping.start, mapping.end, UNSPOOL_X86 && !has_unwind_rules_};
  }

  std::optional<unwind::FrameRules> rules_at(RuntimeAddress address, uint64_t time) override {
    // The rules may point into the function, so it is held until the next call.
    unwound_ = names_->find(address.value, time);
    return unwound_ ? unwound_->rules_at(address.value) : std::nullopt;
  }

  CodeFrame identify(RuntimeAddress address, const abi::runtime_frame* /*note*/,
                     uint64_t time) override {
    CodePtr function = names_->find(address.value, time);
    return {function ? std::move(function) : names_, address.value};
  }

 private:
  std::shared_ptr<JitProcess> names_;
  std::shared_ptr<const Function> unwound_;
  bool has_unwind_rules_ = false;
};

// Stands for any JIT at all, and so has nothing to share between processes.
class AnyJit final : public Runtime {
 public:
  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& /*mapping*/,
                                   const Services& services) override {
    return std::make_unique<GeneratedCode>(pid, services);
  }
};

// The instance is made at the first sign, while the process is there to say where its files will
// be.
std::unique_ptr<Runtime> recognise(const process::MapsEntry& entry,
                                   const process::Mapping& mapping) {
  if (mapping.file && !is_dump(base_name(entry.path))) return nullptr;
  return std::make_unique<AnyJit>();
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_mapping = recognise}; }

}  // namespace unspool::runtimes::jit
