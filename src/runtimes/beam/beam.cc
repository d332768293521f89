#include "bpf/runtimes/beam.h"

#include <elf.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "base/time_share.h"
#include "base/units.h"
#include "elf/exports.h"
#include "elf/symbol_table.h"
#include "runtimes/beam/modules.h"
#include "runtimes/beam/shared_code.h"
#include "runtimes/file_search.h"
#include "runtimes/fixed_name.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes::beam {
namespace {

constexpr int kOldestRelease = 25;
constexpr int kNewestRelease = 29;
constexpr int kMostEarlyStacks = 1000;

// Compiled code is in shared memory that is mapped twice, or with +JMsingle in anonymous memory.
bool is_code_block(const process::MapsEntry& entry) {
  return entry.executable && !entry.path.starts_with('[') &&
         (!entry.has_file() || entry.path.starts_with("/memfd:") ||
          entry.path.starts_with("/dev/shm/"));
}

// The schedulers that run slow native functions have no compiled code on their stacks, only this.
unwind::AddressRange find_dirty_loop(const elf::File& file) {
  for (const auto read : {elf::SymbolTable::read_dynamic, elf::SymbolTable::read_full}) {
    const elf::SymbolTable table = read(file);
    if (const elf::Symbol* loop = table.find("erts_dirty_process_main")) {
      return {loop->address, loop->address + loop->size};
    }
  }
  return {};
}

// BEAM in one process, from when its file is mapped. The thread that handles records calls it.
class BeamProcess final : public Instance {
 public:
  BeamProcess(int release, unwind::AddressRange dirty_loop, process::Pid pid,
              const process::Mapping& mapping, const Services& services)
      : release_(release),
        pid_(pid),
        emulator_(mapping),
        services_(services),
        memory_(services.system, pid),
        layout_{.dirty_start = dirty_loop.begin.value + mapping.bias(),
                .dirty_size = dirty_loop.size()} {}

  std::optional<Layout> layout() const override {
    return shared_ ? std::optional(Layout::of(layout_, false)) : std::nullopt;
  }
  bool names_from_memory() const override { return true; }

  void on_mapping(const process::MapsEntry& entry) override {
    if (is_code_block(entry)) {
      const uint64_t end = std::max(layout_.code_start + layout_.code_size, entry.end.value);
      blocks_.insert(entry.start.value);
      layout_.code_start = *blocks_.begin();
      layout_.code_size = end - layout_.code_start;
      has_changed_ = true;
    }
    try_to_read();
  }

  bool take_change() override {
    try_to_read();
    return shared_ && std::exchange(has_changed_, false);
  }

  std::optional<Claim> claim_in(const process::Mapping& mapping,
                                RuntimeAddress from) const override {
    if (!mapping.file) {
      if (!blocks_.contains(mapping.start.value)) return std::nullopt;
      return Claim{mapping.start, mapping.end, shared_.has_value()};
    }
    const RuntimeAddress start(layout_.dirty_start);
    const Claim dirty{start, start + layout_.dirty_size};
    const bool is_here = shared_ && mapping.start <= start && dirty.end <= mapping.end;
    return is_here && from < dirty.end && start < dirty.end ? std::optional(dirty) : std::nullopt;
  }

  unwind::Ending why_stuck(bool lacked_stack) const override {
    if (!shared_) return unwind::Ending::unknown_runtime;
    return lacked_stack ? unwind::Ending::stack_not_copied : unwind::Ending::between_frames;
  }

  std::vector<size_t> frames_to_hide(std::span<const RuntimeAddress> addresses,
                                     std::span<const abi::runtime_frame> notes,
                                     const process::AddressSpace& /*space*/,
                                     uint64_t /*time*/) override {
    if (notes.empty() || !modules_) return {};
    modules_->refresh();
    if (!modules_->is_current()) return {};
    std::vector<size_t> hidden;
    bool is_innermost = true;
    for (size_t index = notes.front().anchor; index < addresses.size(); ++index) {
      const uint64_t address = addresses[index].value;
      if (!is_compiled(address)) continue;
      if (Module* module = modules_->with_function_at(address); module == nullptr) {
        hidden.push_back(index);  // It is one of the helpers that all modules share.
      } else if (std::exchange(is_innermost, false)) {
        const auto own = std::ranges::find(notes, index, &abi::runtime_frame::anchor);
        size_t stale = count_stale({own, notes.end()}, module->frame_words_at(address, memory_));
        for (; stale > 0 && index + 1 < addresses.size(); --stale) hidden.push_back(++index);
      }
    }
    return hidden;
  }

  CodeFrame identify(RuntimeAddress address, const abi::runtime_frame* /*note*/,
                     uint64_t /*time*/) override {
    if (address.value - layout_.dirty_start < layout_.dirty_size) return {};
    has_run_code_ = true;
    if (!is_compiled(address.value) && shared_) return {scheduler_};
    Module* module = modules_ ? modules_->with_function_at(address.value) : nullptr;
    CodePtr function =
        module && atoms_ ? module->function_at(address.value, *atoms_, memory_) : nullptr;
    return function ? CodeFrame{std::move(function), address.value} : CodeFrame{unnamed_};
  }

 private:
  // Whether an address is in generated code, other than the scheduler's loop.
  bool is_compiled(uint64_t address) const {
    return address - layout_.code_start < layout_.code_size &&
           address - layout_.scheduler_start >= layout_.scheduler_size;
  }

  // Returns how many of the return addresses that the walk found lie within a frame of `words`, and
  // so are left over from earlier calls. Each note says how far it was to the next of those.
  static size_t count_stale(std::span<const abi::runtime_frame> notes,
                            std::optional<int32_t> words) {
    int64_t searched = 0;
    for (size_t count = 0; words && count < notes.size(); ++count) {
      searched += notes[count].position;
      if (searched++ == *words) return count;
    }
    return 0;
  }

  void try_to_read() {
    const bool has_run_code = std::exchange(has_run_code_, false);
    const uint64_t start = monotonic_ns();
    if (modules_ || blocks_.empty() || early_stacks_ > kMostEarlyStacks) return;
    if (!has_run_code && start < attempts_.due()) return;
    for (const elf::Segment& segment : emulator_.file->elf->segments()) {
      if (segment.type == PT_LOAD && segment.memory_size > segment.file_size) read(segment);
    }
    attempts_.charge(start, monotonic_ns() - start);
    if (modules_ || !has_run_code) return;
    const bool is_readable = !memory_.bytes(emulator_.start.value, 1).empty();
    if (is_readable ? ++early_stacks_ <= kMostEarlyStacks : !services_.system.is_running(pid_))
      return;
    early_stacks_ = kMostEarlyStacks + 1;
    services_.log.warn("only native frames are shown for {}: {}", printable(emulator_.file->path),
                       is_readable ? "Unspool can't find the modules of this build of BEAM"
                                   : "its process's memory can't be read; run as root, or with "
                                     "CAP_SYS_PTRACE");
  }

  // Finds whatever BEAM has set up by now. `segment` has its variables.
  void read(const elf::Segment& segment) {
    const uint64_t address = segment.address.value + emulator_.bias();
    const Bytes variables =
        memory_.bytes(address, std::min<uint64_t>(segment.memory_size, 16 * kMiB));
    if (!atoms_) atoms_ = Atoms::find(variables, release_, memory_);
    for (auto block = blocks_.begin(); atoms_ && !shared_ && block != blocks_.end(); ++block) {
      shared_ = SharedCode::find(*block, *atoms_, memory_);
    }
    if (!shared_) return;
    layout_.normal_exit = shared_->normal_exit;
    layout_.resume_field = shared_->resume_field;
    layout_.scheduler_start = shared_->scheduler_start;
    layout_.scheduler_size = shared_->scheduler_size;
    modules_ = Modules::find(variables, address,
                             {layout_.code_start, layout_.code_start + layout_.code_size},
                             shared_->active_index, memory_);
  }

  int release_;
  process::Pid pid_;
  process::Mapping emulator_;
  const Services& services_;
  Memory memory_;
  abi::beam_layout layout_;
  std::set<uint64_t> blocks_;  // Where each block of compiled code starts.
  std::optional<Atoms> atoms_;
  std::optional<SharedCode> shared_;
  std::optional<Modules> modules_;
  CodePtr scheduler_ = fixed_name("process_main");
  CodePtr unnamed_ = fixed_name("[unknown]");
  TimeShare attempts_{20};
  int early_stacks_ = 0;
  bool has_run_code_ = false;  // Generated code has been on a stack since the last attempt.
  bool has_changed_ = false;
};

// One build of BEAM. The thread that handles records calls it.
class Beam final : public Runtime {
 public:
  explicit Beam(int release) : release_(release) {}

  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override {
    if (!dirty_loop_) dirty_loop_ = find_dirty_loop(*mapping.file->elf);
    return std::make_unique<BeamProcess>(release_, *dirty_loop_, pid, mapping, services);
  }

 private:
  int release_;
  std::optional<unwind::AddressRange> dirty_loop_;
};

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  if (!elf::find_export(file, "enif_make_atom")) return nullptr;
  constexpr std::string_view kStart = "Erlang/OTP ";
  const Bytes banner = search_variables(file, kStart, 200);
  const std::string_view text = ByteReader(banner).c_string();
  int release = 0;
  if (!text.empty()) std::from_chars(text.begin() + kStart.size(), text.end(), release);
  if (!UNSPOOL_X86 || text.find("[jit") == std::string_view::npos || release < kOldestRelease ||
      release > kNewestRelease) {
    throw Error(ErrorKind::unsupported,
                "Unspool knows Erlang/OTP {} to {}, with its JIT, on x86-64", kOldestRelease,
                kNewestRelease);
  }
  return std::make_unique<Beam>(release);
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() {
  return {.in_file = recognise,
          .launchers = {"erl", "erlc", "escript", "rebar3", "dialyzer", "elixir", "elixirc", "iex",
                        "mix"},
          .needs_notes = true};
}

}  // namespace unspool::runtimes::beam
