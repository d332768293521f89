#include "bpf/runtimes/beam.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "elf/exports.h"
#include "elf/symbol_table.h"
#include "runtimes/beam/machine.h"
#include "runtimes/file_search.h"
#include "runtimes/fixed_name.h"

namespace unspool::runtimes::beam {
namespace {

constexpr int kOldestRelease = 25;
constexpr int kNewestRelease = 29;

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

// Returns how many of the return addresses that the walk found lie within a frame of `words`, and
// so are left over from earlier calls. Each note says how far it was to the next of those.
size_t count_stale(std::span<const abi::runtime_frame> notes, std::optional<int32_t> words) {
  int64_t searched = 0;
  for (size_t count = 0; words && count < notes.size(); ++count) {
    searched += notes[count].position;
    if (searched++ == *words) return count;
  }
  return 0;
}

// BEAM in one process, from when its file is mapped. The thread that handles records calls it.
class BeamProcess final : public Instance {
 public:
  BeamProcess(int release, unwind::AddressRange dirty_loop, process::Pid pid,
              const process::Mapping& mapping, const Services& services)
      : machine_(release, pid, mapping, services),
        dirty_loop_{RuntimeAddress(dirty_loop.begin.value + mapping.bias()),
                    RuntimeAddress(dirty_loop.end.value + mapping.bias())} {}

  std::optional<Layout> layout() const override {
    const SharedCode* shared = machine_.shared_code();
    if (shared == nullptr) return std::nullopt;
    const auto [start, end] = machine_.code();
    return Layout::of(abi::beam_layout{.code_start = start,
                                       .code_size = end - start,
                                       .normal_exit = shared->normal_exit,
                                       .scheduler_start = shared->scheduler_start,
                                       .scheduler_size = shared->scheduler_size,
                                       .dirty_start = dirty_loop_.start.value,
                                       .dirty_size = dirty_loop_.end - dirty_loop_.start,
                                       .resume_field = shared->resume_field},
                      false);
  }
  bool names_from_memory() const override { return true; }

  void on_mapping(const process::MapsEntry& entry) override {
    has_new_block_ |= machine_.on_mapping(entry);
    machine_.look(false);
  }

  bool take_change() override {
    machine_.look(std::exchange(has_run_code_, false));
    return is_known() && std::exchange(has_new_block_, false);
  }

  std::optional<Claim> claim_in(const process::Mapping& mapping,
                                RuntimeAddress from) const override {
    if (!mapping.file) {
      if (!machine_.has_block_at(mapping.start.value)) return std::nullopt;
      return Claim{mapping.start, mapping.end, is_known()};
    }
    const bool is_ahead = std::max(from, dirty_loop_.start) < dirty_loop_.end;
    const bool is_here = mapping.start <= dirty_loop_.start && dirty_loop_.end <= mapping.end;
    return is_known() && is_here && is_ahead ? std::optional(dirty_loop_) : std::nullopt;
  }

  unwind::Ending why_stuck(bool lacked_stack) const override {
    if (!is_known()) return unwind::Ending::unknown_runtime;
    return lacked_stack ? unwind::Ending::stack_not_copied : unwind::Ending::between_frames;
  }

  std::vector<size_t> frames_to_hide(std::span<const RuntimeAddress> addresses,
                                     std::span<const abi::runtime_frame> notes,
                                     const process::AddressSpace& space,
                                     uint64_t /*time*/) override {
    const auto is_compiled = [&](RuntimeAddress address) {
      const process::Mapping* mapping = space.find(address);
      return mapping != nullptr && machine_.has_block_at(mapping->start.value) &&
             !is_scheduler(address);
    };
    Modules* modules = machine_.modules();
    if (modules == nullptr || std::ranges::none_of(addresses, is_compiled)) return {};
    modules->refresh();
    std::vector<size_t> hidden;
    bool is_innermost = true;
    for (size_t index = 0; index < addresses.size(); ++index) {
      if (!is_compiled(addresses[index])) continue;
      const uint64_t address = addresses[index].value;
      if (!modules->has_function_at(address)) {
        // Any other such address is in a module that has since been purged, and stays as unknown.
        if (modules->has_helper_at(address) || machine_.shared_code()->holds(address))
          hidden.push_back(index);
      } else if (std::exchange(is_innermost, false)) {
        const auto own = std::ranges::find(notes, index, &abi::runtime_frame::anchor);
        size_t stale = count_stale({own, notes.end()}, modules->frame_words_at(address));
        for (; stale > 0 && index + 1 < addresses.size(); --stale) hidden.push_back(++index);
      }
    }
    return hidden;
  }

  CodeFrame identify(RuntimeAddress address, const abi::runtime_frame* /*note*/,
                     uint64_t /*time*/) override {
    if (dirty_loop_.start <= address && address < dirty_loop_.end) return {};  // It has a symbol.
    has_run_code_ = true;
    if (is_scheduler(address)) return {scheduler_};
    Modules* modules = machine_.modules();
    CodePtr function = modules != nullptr ? modules->function_at(address.value) : nullptr;
    return function ? CodeFrame{std::move(function), address.value} : CodeFrame{unnamed_};
  }

 private:
  bool is_known() const { return machine_.shared_code() != nullptr; }

  bool is_scheduler(RuntimeAddress address) const {
    const SharedCode* shared = machine_.shared_code();
    return shared != nullptr && address.value - shared->scheduler_start < shared->scheduler_size;
  }

  Machine machine_;
  Claim dirty_loop_;
  CodePtr scheduler_ = fixed_name("process_main");
  CodePtr unnamed_ = fixed_name("[unknown]");
  bool has_run_code_ = false;   // Compiled code has been on a stack since the machine last looked.
  bool has_new_block_ = false;  // The kernel has yet to hear of some code.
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
