#include <absl/container/btree_map.h>

#include <algorithm>

#include "elf/symbol_table.h"
#include "runtimes/interpreter.h"
#include "runtimes/v8/layout.h"

namespace unspool::runtimes {
namespace {

class JavaScriptFunction final : public Code {
 public:
  explicit JavaScriptFunction(Description description)
      : place_{description.name.empty() ? "(anonymous)" : std::move(description.name),
               std::move(description.file)} {}

  std::optional<SourcePosition> place_of(uint64_t /*position*/) const override { return place_; }

 private:
  SourcePosition place_;
};

// The others do a function's work for it, like Builtins_ArrayMap and Builtins_LoadIC.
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

class V8 final : public Interpreter {
 public:
  explicit V8(const abi::v8_layout& layout) : layout_(layout) {}

  abi::runtime layout() const override {
    return {.kind = abi::RUNTIME_V8, .layout = {.v8 = layout_}};
  }

  CodePtr make_function(Description description) const override {
    return std::make_shared<JavaScriptFunction>(std::move(description));
  }

  void study(const elf::File& file, const unwind::CallFrameInfo& frame_info) override {
    constexpr std::string_view kPrefix = "Builtins_";
    builtins_ = frame_info.v8_builtins();
    for (const elf::Symbol& symbol : elf::SymbolTable::read_full(file)) {
      if (builtins_.contains(symbol.address) && symbol.name.starts_with(kPrefix)) {
        starts_[symbol.address] =
            is_dispatch(symbol.name.substr(kPrefix.size())) ? Role::dispatch : Role::helper;
      }
    }
  }

  Role role_of(ElfAddress address) const override {
    if (!builtins_.contains(address)) return Role::unrelated;
    // In a stripped file they have no names, and so nothing to show.
    const auto next = starts_.upper_bound(address);
    return next == starts_.begin() ? Role::dispatch : std::prev(next)->second;
  }

  Role role_of_generated_code() const override { return Role::runner; }

 private:
  abi::v8_layout layout_;
  unwind::AddressRange builtins_;
  absl::btree_map<ElfAddress, Role> starts_;
};

}  // namespace

std::unique_ptr<Interpreter> recognise_v8(const elf::File& file) {
  const std::optional<abi::v8_layout> layout = v8::read_layout(file);
  return layout ? std::make_unique<V8>(*layout) : nullptr;
}

}  // namespace unspool::runtimes
