#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory>

#include "base/clock.h"
#include "base/text.h"
#include "elf/go_table.h"
#include "runtimes/go/goroutines.h"
#include "runtimes/go/heap_records.h"
#include "runtimes/go/label_layout.h"

// Go's frames are walked and named from its file, as any native code's are. This runtime adds only
// the goroutines that are not on a thread, their labels, and its heap records.
namespace unspool::runtimes::go {
namespace {

enum class Owner : uint8_t { not_go, program, runtime, scheduler, watchdog };

Owner owner_of(std::string_view function) {
  if (function == "runtime.schedule" || function == "runtime.stoplockedm") return Owner::scheduler;
  if (function == "runtime.sysmon") return Owner::watchdog;
  constexpr auto kRuntimes = std::to_array<std::string_view>(
      {"runtime.", "runtime/internal/", "internal/runtime/", "os/signal.", "unique.runtime_"});
  const auto is_prefix = [&](std::string_view prefix) { return function.starts_with(prefix); };
  // The runtime's assembly has functions of no package.
  const bool is_own =
      std::ranges::any_of(kRuntimes, is_prefix) || function.find('.') == function.npos;
  return is_own ? Owner::runtime : Owner::program;
}

// What the processes of one Go program share while any of them has been asked for its tasks.
struct Program {
  Owner owner_at(ElfAddress address) {
    const auto [entry, is_new] = owners.try_emplace(address.value, Owner::not_go);
    if (const auto function = is_new ? table.find(address) : std::nullopt) {
      entry->second = owner_of(function->name);
    }
    return entry->second;
  }

  elf::GoTable table;
  absl::flat_hash_map<uint64_t, Owner> owners;
};

class GoBuild final : public Runtime {
 public:
  explicit GoBuild(const elf::File& file) : labels_(find_label_layout(file)) {}

  std::optional<Layout> fixed_layout() const override { return Layout::of(labels_, true); }
  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override;

  // Returns null if the file is from a release that we can't read.
  std::shared_ptr<Program> program(const elf::File& file) {
    if (std::shared_ptr<Program> known = program_.lock()) return known;
    std::optional<elf::GoTable> table = elf::GoTable::read(file);
    auto read = table ? std::make_shared<Program>(Program{*std::move(table)}) : nullptr;
    program_ = read;
    return read;
  }

  bool has_heap_records(const elf::File& file) {
    if (!has_heap_records_) {
      const std::shared_ptr<Program> read = program(file);
      has_heap_records_ = read && keeps_heap_records(read->table);
    }
    return *has_heap_records_;
  }

  std::optional<GoroutineLayout> layout;  // It is found in the first process that has started.

 private:
  abi::go_layout labels_;
  std::weak_ptr<Program> program_;
  std::optional<bool> has_heap_records_;
};

// Go in one process. The thread that handles records calls it.
class GoProcess final : public Instance, private Tasks {
 public:
  GoProcess(GoBuild& build, process::Pid pid, const process::Mapping& mapping,
            const Services& services)
      : build_(build), pid_(pid), file_(mapping.file), bias_(mapping.bias()), services_(services) {}

  std::optional<Layout> layout() const override { return build_.fixed_layout(); }

  void add_labels(std::span<const Bytes> pieces, uint64_t /*time*/,
                  profile::Labels& labels) override {
    for (; pieces.size() >= 2; pieces = pieces.subspan(2)) {
      labels.emplace_back(as_text(pieces[0]), as_text(pieces[1]));
    }
  }

  Tasks* tasks() override {
    if (!program_ && why_no_tasks_.empty()) {
      program_ = build_.program(*file_->elf);
      if (!program_) give_up("it is older than Go 1.16, or newer than we know");
    }
    return why_no_tasks_.empty() ? this : nullptr;
  }

  Heap* heap() override {
    if (!build_.has_heap_records(*file_->elf)) {
      services_.log.notice(
          "{} keeps no heap records, so its Go heap can be in alloc, but not in leaks: import "
          "runtime/pprof",
          printable(file_->path));
      return nullptr;
    }
    if (!heap_) heap_.emplace(*file_->elf, bias_, Memory(services_.system, pid_));
    if (heap_->is_turned_off()) {
      services_.log.notice("{} has set runtime.MemProfileRate to 0, so its heap is left out",
                           printable(file_->path));
    }
    return &*heap_;
  }

  std::string_view why_no_tasks() const override { return why_no_tasks_; }

 private:
  std::string_view name() const override { return "goroutines"; }

  std::vector<ParkedTask> list() override {
    const Memory memory(services_.system, pid_);
    if (!build_.layout) search(memory);
    if (!build_.layout) return {};
    if (!goroutines_) {
      goroutines_.emplace(*build_.layout, bias_, memory, !program_->table.may_be_go_1_16());
    }
    return goroutines_->list();
  }

  std::optional<TaskStack> stack_of(ParkedTask& task) override {
    std::optional<TaskStack> stack = goroutines_ ? goroutines_->stack_of(task) : std::nullopt;
    if (!stack || !stack->registers) return std::nullopt;
    // A goroutine that has yet to run is at its function's entry, which is no return address.
    const ElfAddress pc(stack->registers->pc().value - bias_);
    const std::optional<elf::GoFunction> function = program_->table.find(pc);
    stack->registers->interrupted = function && function->entry == pc;
    return stack;
  }

  bool is_idle(std::span<const Frame> frames) override {
    const Owner owner = owner_of_stack(frames);
    return owner != Owner::program && owner != Owner::not_go;
  }

  bool is_watchdog(std::span<const Frame> frames) override {
    return tasks() != nullptr && owner_of_stack(frames) == Owner::watchdog;
  }

  // Any owner may call the runtime's functions, so the innermost of the others decides.
  Owner owner_of_stack(std::span<const Frame> frames) {
    Owner found = Owner::not_go;
    for (const Frame& frame : frames) {
      if (frame.file == nullptr || frame.file->identity != file_->identity) continue;
      const Owner owner = program_->owner_at(ElfAddress(frame.address));
      if (owner == Owner::not_go) continue;
      if (owner != Owner::runtime) return owner;
      found = owner;
    }
    return found;
  }

  void search(const Memory& memory) {
    constexpr uint64_t kLongestStart = 5 * kSecond;
    build_.layout = find_goroutines(*file_->elf, bias_, memory);
    if (first_search_ == 0) first_search_ = monotonic_ns();
    if (!build_.layout && monotonic_ns() > first_search_ + kLongestStart &&
        services_.system.is_running(pid_)) {
      give_up("they can't be found in its memory; reading that needs root or CAP_SYS_PTRACE");
    }
  }

  void give_up(std::string_view reason) {
    why_no_tasks_ = fmt::format("the waits of {} are its threads', not its goroutines': {}",
                                printable(file_->path), reason);
  }

  GoBuild& build_;
  process::Pid pid_;
  process::MappedFilePtr file_;
  uint64_t bias_;
  const Services& services_;
  std::shared_ptr<Program> program_;
  std::optional<Goroutines> goroutines_;
  std::optional<HeapRecords> heap_;
  uint64_t first_search_ = 0;
  std::string why_no_tasks_;
};

std::unique_ptr<Instance> GoBuild::attach(process::Pid pid, const process::Mapping& mapping,
                                          const Services& services) {
  if (labels_.g_labels == 0) {
    services.log.notice(
        "the labels of {} are left out: it is older than Go 1.16, or newer than we know",
        printable(mapping.file->path));
  }
  return std::make_unique<GoProcess>(*this, pid, mapping, services);
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  return file.is_64_bit() && elf::is_go(file) ? std::make_unique<GoBuild>(file) : nullptr;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::go
