#include <algorithm>
#include <memory>
#include <optional>

#include "base/clock.h"
#include "elf/exports.h"
#include "runtimes/hotspot/java_locks.h"
#include "runtimes/hotspot/virtual_threads.h"
#include "runtimes/runtime.h"
#include "runtimes/warnings.h"

namespace unspool::runtimes::hotspot {
namespace {

constexpr int kOldestVersion = 8;
constexpr int kNewestVersion = 25;
constexpr int kMostEarlyStacks = 1000;

// A JVM in one process, from when its library is mapped. The thread that handles records calls it.
class JvmProcess final : public Instance {
 public:
  JvmProcess(process::Pid pid, const process::Mapping& mapping, const Services& services)
      : pid_(pid),
        library_(mapping.file),
        library_start_(mapping.start.value),
        bias_(mapping.bias()),
        services_(services),
        memory_(services.system, pid) {}

  std::optional<Layout> layout() const override {
    return jvm_ ? std::optional(Layout::of(jvm_->layout, false)) : std::nullopt;
  }

  // A starting JVM maps more libraries and code, so it is usually read before its first stack.
  void on_mapping(const process::MapsEntry& /*entry*/) override { try_to_read(); }

  bool names_from_memory() const override { return true; }

  bool take_change() override {
    try_to_read();
    return jvm_ && !std::exchange(has_told_, true);
  }

  // Until we know where the code cache is, it may be any generated code. Leaving that to be walked
  // by frame pointers would skip frames, since compiled Java keeps none.
  std::optional<Claim> claim_in(const process::Mapping& mapping,
                                RuntimeAddress from) const override {
    if (!jvm_ && mapping.file) return std::nullopt;
    if (!jvm_) return Claim{mapping.start, mapping.end, false};
    const RuntimeAddress cache(jvm_->layout.code_start);
    const Claim claim{std::max(mapping.start, cache),
                      std::min(mapping.end, cache + jvm_->layout.code_size)};
    return claim.start < claim.end && from < claim.end ? std::optional(claim) : std::nullopt;
  }

  unwind::Ending why_stuck(bool lacked_stack) const override {
    if (!jvm_) return unwind::Ending::unknown_runtime;
    return lacked_stack ? unwind::Ending::stack_not_copied : unwind::Ending::between_frames;
  }

  CodeFrame identify(RuntimeAddress address, const abi::runtime_frame* note,
                     uint64_t time) override {
    has_run_code_ = true;
    CodeFrame frame;
    if (jvm_ && note != nullptr) frame = jvm_->identify(address.value, *note, time);
    return frame.code ? frame : CodeFrame{unnamed_};
  }

  std::string_view thread_name(process::Pid tid, std::string_view comm, uint64_t time) override {
    return jvm_ ? jvm_->thread_names.find(tid, comm, time) : "";
  }

  Tasks* tasks() override {
    if (!virtual_threads_ || !virtual_threads_->is_in_use()) return nullptr;
    if (uses_zgc_) {
      why_no_tasks_ =
          "with ZGC, parked virtual threads are left out: it moves objects while they are read";
    }
    if (virtual_threads_->has_too_many()) why_no_tasks_ = kTooManyTasks;
    return why_no_tasks_.empty() ? &*virtual_threads_ : nullptr;
  }

  std::string_view why_no_tasks() const override { return why_no_tasks_; }

  Locks* locks() override {
    if (jvm_ && !locks_) locks_.emplace(*jvm_, library_, memory_);
    return locks_ ? &*locks_ : nullptr;
  }

  bool is_watchdog(std::span<const Frame> frames) override {
    return locks() != nullptr && locks_->is_watchdog(frames);
  }

 private:
  void try_to_read() {
    const bool has_run_code = std::exchange(has_run_code_, false);
    if (jvm_ || is_unknown_ || !(has_run_code || monotonic_ns() >= attempts_.due())) return;
    const uint64_t start = monotonic_ns();
    try {
      if (has_started()) {
        read();
      } else if (has_run_code && ++early_stacks_ > kMostEarlyStacks) {
        throw unknown_jvm("never finishes starting");
      }
    } catch (const Error& error) {
      // The tables are not all there until the library's constructors have run. They have by the
      // time that the JVM runs code that it has generated.
      if (has_run_code) give_up(error);
    }
    attempts_.charge(start, monotonic_ns() - start);
  }

  // The JVM has generated its interpreter and loaded its own classes by the time that it runs Java
  // code. A thread that is between two calls of such code shows that only by having an object,
  // which the first thread gets a few milliseconds later.
  bool has_started() const {
    constexpr uint32_t kFew = 16;
    const ThreadList threads(Tables(*library_->elf, bias_, memory_), memory_);
    return std::ranges::any_of(threads.newest(kFew), [&](uint64_t thread) {
      return threads.has_java_frames(thread) || threads.object_of(thread) != 0;
    });
  }

  // The tables are read afresh, because earlier they may have been only partly filled in.
  void read() {
    const Tables tables(*library_->elf, bias_, memory_);
    if (tables.version() < kOldestVersion || tables.version() > kNewestVersion) {
      throw unknown_jvm(fmt::format("is for Java {}", tables.version()));
    }
    jvm_.emplace(*library_->elf, bias_, tables, memory_, services_.system);
    if (jvm_->layout.thaw_size != 0) virtual_threads_.emplace(tables, *jvm_, memory_);
    uses_zgc_ = tables.is_on("UseZGC");
  }

  void give_up(const Error& error) {
    is_unknown_ = true;
    if (!memory_.bytes(library_start_, 1).empty()) {
      warn_of_native_frames(
          services_.log, *library_,
          fmt::format("{}; if it writes a perf map, try --runtimes jit", error.what()));
    } else if (services_.system.is_running(pid_)) {
      warn_of_native_frames(services_.log, *library_, kMemoryIsUnreadable);
    }
  }

  process::Pid pid_;
  process::MappedFilePtr library_;
  uint64_t library_start_;
  uint64_t bias_;
  const Services& services_;
  Memory memory_;
  std::optional<Jvm> jvm_;
  std::optional<VirtualThreads> virtual_threads_;
  std::optional<JavaLocks> locks_;
  bool uses_zgc_ = false;
  std::string_view why_no_tasks_;
  MethodPtr unnamed_ = std::make_shared<const Method>("[unknown]");
  TimeShare attempts_{20};
  int early_stacks_ = 0;
  bool has_run_code_ = false;  // Generated code has been on a stack since the last attempt.
  bool is_unknown_ = false;
  bool has_told_ = false;
};

// All that we need to know is in each process's memory, so processes share nothing.
class AnyJvm final : public Runtime {
 public:
  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override {
    return std::make_unique<JvmProcess>(pid, mapping, services);
  }
};

// Every JVM that runs the JDK's libraries exports this, so one that is not HotSpot is met too.
std::unique_ptr<Runtime> recognise(const elf::File& file) {
  return elf::find_export(file, "JVM_Halt") ? std::make_unique<AnyJvm>() : nullptr;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() {
  return {
      .in_file = recognise, .launchers = {"java", "javac", "mvn", "gradle"}, .needs_notes = true};
}

}  // namespace unspool::runtimes::hotspot
