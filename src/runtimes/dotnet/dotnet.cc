#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "elf/exports.h"
#include "runtimes/dotnet/methods.h"
#include "runtimes/file_search.h"
#include "runtimes/fixed_name.h"
#include "runtimes/warnings.h"

namespace unspool::runtimes::dotnet {
namespace {

constexpr int kOldestVersion = 8;
constexpr int kNewestVersion = 10;

// A child that has just been forked may already have called exec, and so lack that mapping.
bool is_memory_forbidden(const process::System& system, process::Pid pid,
                         const process::Mapping& mapping) {
  const auto is_mapped = [&] {
    return std::ranges::count(system.read_maps(pid).entries, mapping.start,
                              &process::MapsEntry::start) > 0;
  };
  return Memory(system, pid).bytes(mapping.start.value, 1).empty() && is_mapped();
}

// .NET in one process. The thread that handles records calls it.
class DotnetProcess final : public Instance {
 public:
  DotnetProcess(int version, abi::dotnet_layout layout, process::Pid pid,
                const process::Mapping& mapping, const Services& services)
      : layout_(layout), methods_(version, layout.debugger_table + mapping.bias(), pid, services) {
    if (is_memory_forbidden(services.system, pid, mapping)) {
      warn_of_native_frames(services.log, *mapping.file, kMemoryIsUnreadable);
    }
  }

  std::optional<Layout> layout() const override { return Layout::of(layout_, true); }
  bool names_from_memory() const override { return true; }

  // A ReadyToRun image is not ELF, and so counts as having no file. bpf/runtimes/jit.h says why the
  // kernel can't take the step on arm64.
  std::optional<Claim> claim_in(const process::Mapping& mapping,
                                RuntimeAddress /*from*/) const override {
    if (mapping.file) return std::nullopt;
    return Claim{mapping.start, mapping.end, UNSPOOL_X86};
  }

  // The unwind codes are in the process's memory, and go with it.
  unwind::Ending why_stuck(bool lacked_stack) const override {
    return lacked_stack ? unwind::Ending::stack_not_copied : unwind::Ending::unreadable_file;
  }

  // A stub only passes a call on. A `finally` block is a function of its own, and without hiding
  // the frame that calls it, its method would seem to be recursive.
  std::vector<size_t> frames_to_hide(std::span<const RuntimeAddress> addresses,
                                     std::span<const abi::runtime_frame> /*notes*/,
                                     const process::AddressSpace& space, uint64_t time) override {
    std::vector<size_t> hidden;
    uint64_t handlers_method = 0;
    for (size_t index = 0; index < addresses.size(); ++index) {
      const process::Mapping* mapping = space.find(addresses[index]);
      const uint64_t address = addresses[index].value;
      const bool is_managed = mapping != nullptr && !mapping->file;
      const auto function = is_managed ? methods_.find(address, time) : std::nullopt;
      if (function ? function->method_start == handlers_method
                   : is_managed && index == 0 && methods_.is_stub(address)) {
        hidden.push_back(index);
      }
      handlers_method = function && function->is_handler() ? function->method_start : 0;
    }
    return hidden;
  }

  CodeFrame identify(RuntimeAddress address, const abi::runtime_frame* /*note*/,
                     uint64_t time) override {
    std::optional<Methods::Function> function = methods_.find(address.value, time);
    if (!function) return {unnamed_};
    return {std::move(function->code), address.value - function->method_start};
  }

 private:
  abi::dotnet_layout layout_;
  Methods methods_;
  CodePtr unnamed_ = fixed_name("[unknown]");
};

// One build of .NET.
class Dotnet final : public Runtime {
 public:
  Dotnet(int version, abi::dotnet_layout layout) : version_(version), layout_(layout) {}

  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override {
    return std::make_unique<DotnetProcess>(version_, layout_, pid, mapping, services);
  }

 private:
  int version_;
  abi::dotnet_layout layout_;
};

// Returns the major version, or zero.
int read_version(const elf::File& file) {
  constexpr std::string_view kMark = "@(#)Version ";
  const Bytes found = search_variables(file, kMark, kMark.size() + 2);
  const std::string_view text = as_text(found).substr(found.empty() ? 0 : kMark.size());
  int version = 0;
  std::from_chars(text.begin(), text.end(), version);
  return version;
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  const std::optional<ElfAddress> table = elf::find_export(file, "g_dacTable");
  if (!table) return nullptr;
  const int version = read_version(file);
  if (version < kOldestVersion || version > kNewestVersion) {
    throw Error(ErrorKind::unsupported,
                "Unspool knows .NET {} to {}; for another, start it with DOTNET_PerfMapEnabled=1 "
                "and use --runtimes jit",
                kOldestVersion, kNewestVersion);
  }
  return std::make_unique<Dotnet>(version, abi::dotnet_layout{table->value});
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise, .launchers = {"dotnet"}}; }

}  // namespace unspool::runtimes::dotnet
