#include <memory>
#include <optional>

#include "runtimes/cpython/layout.h"
#include "runtimes/cpython/line_table.h"
#include "runtimes/cpython/roles.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes::cpython {
namespace {

// One Python function. It never changes, so any thread may ask it for names.
class PythonFunction final : public Code {
 public:
  PythonFunction(int minor, Description description)
      : minor_(minor), description_(std::move(description)) {}

  std::vector<SourcePosition> functions_at(uint64_t position) const override {
    const auto& [name, file, lines, first_line] = description_;
    return {{name, file, first_line,
             line_of(minor_, lines, first_line, static_cast<int32_t>(position))}};
  }

 private:
  int minor_;
  Description description_;
};

// One build of CPython. The thread that handles records calls it.
class CPython final : public Runtime {
 public:
  explicit CPython(const Version& version) : version_(version) {}

  std::optional<Layout> fixed_layout() const override { return Layout::of(version_.layout, true); }
  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override;

  int minor_version() const { return version_.minor; }

  // Finding the roles is slow, so it waits until the first stack needs them.
  const RoleMap& roles(const process::MappedFile& file, const Services& services) {
    if (!roles_) roles_ = find_roles(*file.elf, *services.frame_info(file));
    return *roles_;
  }

 private:
  Version version_;
  std::optional<RoleMap> roles_;
};

// CPython in one process. The thread that handles records calls it.
class PythonProcess final : public Instance {
 public:
  PythonProcess(CPython& build, process::MappedFilePtr file, const Services& services)
      : build_(build), file_(std::move(file)), services_(services) {}

  std::optional<Layout> layout() const override { return build_.fixed_layout(); }

  CodePtr make_function(const Description& description) const override {
    // From 3.13 a constructor returns through such a frame, which tracebacks leave out too.
    if (description.name == "__init__" && description.file == "__init__") return nullptr;
    return std::make_shared<PythonFunction>(build_.minor_version(), description);
  }

  // An optimiser may have put parts of the loop anywhere, so any other function may be a runner.
  Role role_of(ElfAddress address) override {
    return build_.roles(*file_, services_).find(address, Role::runner);
  }

 private:
  CPython& build_;
  process::MappedFilePtr file_;
  const Services& services_;
};

std::unique_ptr<Instance> CPython::attach(process::Pid /*pid*/, const process::Mapping& mapping,
                                          const Services& services) {
  return std::make_unique<PythonProcess>(*this, mapping.file, services);
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  const std::optional<Version> version = identify(file);
  return version ? std::make_unique<CPython>(*version) : nullptr;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::cpython
