#include "runtimes/interpreter.h"

#include <optional>
#include <utility>

#include "runtimes/fixed_name.h"

namespace unspool::runtimes {
namespace {

// It never changes, so any thread may ask it for names.
class FunctionWithLines final : public Code {
 public:
  explicit FunctionWithLines(SourcePosition source) : source_(std::move(source)) {}

  std::vector<SourcePosition> functions_at(uint64_t line) const override {
    return {{source_.function, source_.file, source_.start_line, static_cast<uint32_t>(line)}};
  }

 private:
  SourcePosition source_;
};

// One build of an interpreter. The thread that handles records calls it.
class InterpreterBuild final : public Runtime {
 public:
  explicit InterpreterBuild(Interpreter interpreter) : interpreter_(std::move(interpreter)) {}

  std::optional<Layout> fixed_layout() const override { return interpreter_.layout; }
  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override;

  const Interpreter& interpreter() const { return interpreter_; }
  const CodePtr& compiled_code() const { return compiled_code_; }
  const RoleMap& roles(const process::MappedFile& file, const Services& services) {
    if (!roles_) roles_ = interpreter_.find_roles(*file.elf, *services.frame_info(file));
    return *roles_;
  }

 private:
  Interpreter interpreter_;
  std::optional<RoleMap> roles_;
  CodePtr compiled_code_ = fixed_name(interpreter_.own_code_name);
};

// An interpreter in one process. The thread that handles records calls it.
class InterpreterProcess final : public Instance {
 public:
  InterpreterProcess(InterpreterBuild& build, process::MappedFilePtr file, const Services& services)
      : build_(build), file_(std::move(file)), services_(services) {}

  std::optional<Layout> layout() const override { return build_.fixed_layout(); }

  std::optional<Claim> claim_in(const process::Mapping& mapping,
                                RuntimeAddress /*from*/) const override {
    // On arm64 these JITs are left to the step that goes by frame pointers.
    if (!UNSPOOL_X86 || mapping.file || !build_.interpreter().is_own_code(mapping))
      return std::nullopt;
    return Claim{mapping.start, mapping.end};
  }

  CodeFrame identify(RuntimeAddress /*address*/, const abi::runtime_frame* /*note*/,
                     uint64_t /*time*/) override {
    return {build_.compiled_code()};
  }

  CodePtr make_function(const Description& description) override {
    return build_.interpreter().make_function(description);
  }

  Role role_of(ElfAddress address) override {
    return build_.roles(*file_, services_).find(address, Role::unrelated);
  }
  Role role_of_generated_code(const process::Mapping& mapping) const override {
    const Interpreter& interpreter = build_.interpreter();
    return interpreter.make_function && interpreter.is_own_code(mapping) ? Role::dispatch
                                                                         : Role::unrelated;
  }

 private:
  InterpreterBuild& build_;
  process::MappedFilePtr file_;
  const Services& services_;
};

std::unique_ptr<Instance> InterpreterBuild::attach(process::Pid /*pid*/,
                                                   const process::Mapping& mapping,
                                                   const Services& services) {
  return std::make_unique<InterpreterProcess>(*this, mapping.file, services);
}

}  // namespace

std::unique_ptr<Runtime> make_runtime(Interpreter interpreter) {
  return std::make_unique<InterpreterBuild>(std::move(interpreter));
}

CodePtr function_with_lines(std::string name, std::string file, uint32_t start_line) {
  return std::make_shared<FunctionWithLines>(
      SourcePosition{std::move(name), std::move(file), start_line});
}

}  // namespace unspool::runtimes
