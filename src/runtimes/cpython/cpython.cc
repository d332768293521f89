#include <memory>
#include <optional>

#include "base/units.h"
#include "runtimes/cpython/asyncio.h"
#include "runtimes/cpython/function.h"
#include "runtimes/cpython/gil.h"
#include "runtimes/cpython/layout.h"
#include "runtimes/cpython/roles.h"
#include "runtimes/cpython/thread_names.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes::cpython {
namespace {

// One build of CPython. The thread that handles records calls it.
class CPython final : public Runtime {
 public:
  explicit CPython(const Version& version) : version_(version) {}

  std::optional<Layout> fixed_layout() const override { return Layout::of(version_.layout, true); }
  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override;

  const Version& version() const { return version_; }

  // Finding the roles is slow, so it waits until the first stack needs them.
  const RoleMap& roles(const process::MappedFile& file, const Services& services) {
    if (!roles_) roles_ = find_roles(*file.elf, *services.frame_info(file));
    return *roles_;
  }

  uint64_t runtime_size(const elf::File& file) {
    if (!runtime_size_) runtime_size_ = size_of_runtime(file);
    return *runtime_size_;
  }

 private:
  Version version_;
  std::optional<uint64_t> runtime_size_;
  std::optional<RoleMap> roles_;
};

// CPython in one process. The thread that handles records calls it.
class PythonProcess final : public Instance {
 public:
  PythonProcess(CPython& build, process::Pid pid, const process::Mapping& mapping,
                const Services& services)
      : build_(build), pid_(pid), file_(mapping.file), bias_(mapping.bias()), services_(services) {}

  // The first thread keeps the program's name, which says more than "MainThread".
  std::string_view thread_name(process::Pid tid, std::string_view /*comm*/,
                               uint64_t time) override {
    if (tid == pid_) return {};
    if (!thread_names_)
      thread_names_ =
          std::make_unique<ThreadNames>(build_.version(), bias_, services_.system, pid_);
    return thread_names_->find(tid, time);
  }

  Tasks* tasks() override {
    if (!asyncio_)
      asyncio_ = std::make_unique<Asyncio>(build_.version(), bias_, Memory(services_.system, pid_));
    return asyncio_->is_in_use() && !asyncio_->has_too_many() ? asyncio_.get() : nullptr;
  }

  // An arena has 256 KiB before 3.10, and 1 MiB since.
  std::string_view describe_mappings(uint64_t size) const override {
    if (build_.version().is_free_threaded || (size != 256 * kKiB && size != kMiB)) return {};
    return "Python's arenas (which show who needed more room for small objects, not who keeps "
           "them: to see that, launch it with Unspool or with PYTHONMALLOC=malloc)";
  }

  std::string_view why_no_tasks() const override {
    return asyncio_ && asyncio_->has_too_many() ? kTooManyTasks : "";
  }

  Locks* locks() override {
    const RuntimeAddress runtime(build_.version().layout.runtime + bias_);
    if (!gil_) gil_.emplace(runtime, build_.runtime_size(*file_->elf));
    return &*gil_;
  }

  std::optional<Layout> layout() const override { return build_.fixed_layout(); }

  CodePtr make_function(const Description& description) override {
    // From 3.13 a constructor returns through such a frame, which tracebacks leave out too.
    if (description.name == "__init__" && description.file == "__init__") return nullptr;
    return std::make_shared<PythonFunction>(build_.version().minor, description);
  }

  // An optimiser may have put parts of the loop anywhere, so any other function may be a runner.
  Role role_of(ElfAddress address) override {
    return build_.roles(*file_, services_).find(address, Role::runner);
  }

 private:
  CPython& build_;
  process::Pid pid_;
  process::MappedFilePtr file_;
  uint64_t bias_;
  const Services& services_;
  std::unique_ptr<Asyncio> asyncio_;
  std::unique_ptr<ThreadNames> thread_names_;
  std::optional<Gil> gil_;
};

std::unique_ptr<Instance> CPython::attach(process::Pid pid, const process::Mapping& mapping,
                                          const Services& services) {
  return std::make_unique<PythonProcess>(*this, pid, mapping, services);
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  const std::optional<Version> version = identify(file);
  return version ? std::make_unique<CPython>(*version) : nullptr;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::cpython
