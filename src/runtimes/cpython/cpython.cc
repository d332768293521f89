#include "runtimes/cpython/layout.h"
#include "runtimes/cpython/line_table.h"
#include "runtimes/cpython/roles.h"

namespace unspool::runtimes {
namespace {

class PythonFunction final : public Code {
 public:
  PythonFunction(int minor, Description description)
      : minor_(minor), description_(std::move(description)) {}

  std::optional<SourcePosition> place_of(uint64_t position) const override {
    const auto& [name, file, lines, first_line] = description_;
    return SourcePosition{
        name, file, first_line,
        cpython::line_of(minor_, lines, first_line, static_cast<int32_t>(position))};
  }

 private:
  int minor_;
  Description description_;
};

class CPython final : public Interpreter {
 public:
  explicit CPython(const cpython::Build& build) : build_(build) {}

  abi::runtime layout() const override {
    return {.kind = abi::RUNTIME_CPYTHON, .layout = {.cpython = build_.layout}};
  }

  CodePtr make_function(Description description) const override {
    // From 3.13 a constructor returns through such a frame, which tracebacks leave out too.
    if (description.name == "__init__" && description.file == "__init__") return nullptr;
    return std::make_shared<PythonFunction>(build_.minor, std::move(description));
  }

  void study(const elf::File& file, const unwind::CallFrameInfo& frame_info) override {
    roles_ = cpython::find_roles(file, frame_info);
  }

  // An optimiser may have put parts of the loop anywhere.
  Role role_of(ElfAddress address) const override { return roles_.find(address, Role::runner); }
  Role role_of_generated_code() const override { return Role::unrelated; }

 private:
  cpython::Build build_;
  cpython::RoleMap roles_;
};

}  // namespace

std::unique_ptr<Interpreter> recognise_cpython(const elf::File& file) {
  const std::optional<cpython::Build> build = cpython::identify(file);
  return build ? std::make_unique<CPython>(*build) : nullptr;
}

}  // namespace unspool::runtimes
