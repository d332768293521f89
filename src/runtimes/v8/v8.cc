#include <absl/container/btree_map.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include "elf/symbol_table.h"
#include "runtimes/runtime.h"
#include "runtimes/v8/layout.h"

namespace unspool::runtimes::v8 {
namespace {

// One JavaScript function. It never changes, so any thread may ask it for names.
class JavaScriptFunction final : public Code {
 public:
  explicit JavaScriptFunction(const Description& description)
      : source_{description.name.empty() ? "(anonymous)" : description.name, description.file} {}

  std::vector<SourcePosition> functions_at(uint64_t /*position*/) const override {
    return {source_};
  }

 private:
  SourcePosition source_;
};

// Whether a builtin only passes calls on or runs bytecode. The other builtins do a function's work
// for it, as Builtins_ArrayMap and Builtins_LoadIC do.
bool is_dispatch(std::string_view builtin) {
  constexpr auto kPrefixes = std::to_array<std::string_view>({
      "Adaptor",
      "Baseline",
      "CEntry",
      "CallApiCallback",
      "CallFunction",
      "Call_",
      "Construct",
      "Interpreter",
      "JSBuiltinsConstruct",
      "JSConstruct",
      "JSEntry",
      "JSRunMicrotasksEntry",
  });
  const bool runs_bytecode = builtin.ends_with("Handler") && !builtin.ends_with("ByHandler");
  return runs_bytecode ||
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return builtin.starts_with(prefix); });
}

// Holds the roles of V8's builtins, by address. The thread that handles records uses it.
class Builtins {
 public:
  Builtins(const elf::File& file, unwind::AddressRange range) : range_(range) {
    constexpr std::string_view kPrefix = "Builtins_";
    for (const elf::Symbol& symbol : elf::SymbolTable::read_full(file)) {
      if (range_.contains(symbol.address) && symbol.name.starts_with(kPrefix)) {
        starts_[symbol.address] =
            is_dispatch(symbol.name.substr(kPrefix.size())) ? Role::dispatch : Role::helper;
      }
    }
  }

  Role role_of(ElfAddress address) const {
    if (!range_.contains(address)) return Role::unrelated;
    // In a stripped file the builtins have no names, and so nothing to show.
    const auto next = starts_.upper_bound(address);
    return next == starts_.begin() ? Role::dispatch : std::prev(next)->second;
  }

 private:
  unwind::AddressRange range_;
  absl::btree_map<ElfAddress, Role> starts_;
};

// One build of V8. The thread that handles records calls it.
class V8 final : public Runtime {
 public:
  explicit V8(const abi::v8_layout& layout) : layout_(layout) {}

  // The layout must hold no address: V8 maps part of its file a second time, so it has no one bias.
  std::optional<Layout> fixed_layout() const override { return Layout::of(layout_, false); }
  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override;

  // Reading the builtins' names is slow, so it waits until the first stack needs them.
  const Builtins& builtins(const process::MappedFile& file, const Services& services) {
    if (!builtins_) builtins_.emplace(*file.elf, services.frame_info(file)->v8_builtins());
    return *builtins_;
  }

 private:
  abi::v8_layout layout_;
  std::optional<Builtins> builtins_;
};

// V8 in one process. The thread that handles records calls it.
class V8Process final : public Instance {
 public:
  V8Process(V8& build, process::MappedFilePtr file, const Services& services)
      : build_(build), file_(std::move(file)), services_(services) {}

  // A pending async function is only an object in the heap, which nothing lists.
  std::string_view why_no_tasks() const override {
    return "JavaScript's pending async functions can't be seen from outside, so their waits show "
           "as the event loop's, in uv__io_poll";
  }

  std::optional<Layout> layout() const override { return build_.fixed_layout(); }

  CodePtr make_function(const Description& description) const override {
    return std::make_shared<JavaScriptFunction>(description);
  }

  Role role_of(ElfAddress address) override {
    return build_.builtins(*file_, services_).role_of(address);
  }
  Role role_of_generated_code() const override { return Role::runner; }

 private:
  V8& build_;
  process::MappedFilePtr file_;
  const Services& services_;
};

std::unique_ptr<Instance> V8::attach(process::Pid /*pid*/, const process::Mapping& mapping,
                                     const Services& services) {
  return std::make_unique<V8Process>(*this, mapping.file, services);
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  const std::optional<abi::v8_layout> layout = read_layout(file);
  return layout ? std::make_unique<V8>(*layout) : nullptr;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::v8
