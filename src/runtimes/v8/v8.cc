#include <memory>
#include <optional>

#include "runtimes/fixed_name.h"
#include "runtimes/runtime.h"
#include "runtimes/v8/builtins.h"
#include "runtimes/v8/compilations.h"
#include "runtimes/v8/layout.h"
#include "runtimes/v8/wasm.h"

namespace unspool::runtimes::v8 {
namespace {

// One build of V8. The thread that handles records calls it.
class V8 final : public Runtime {
 public:
  explicit V8(const Layouts& layouts) : layouts_(layouts) {}

  // The layout must hold no address: V8 maps part of its file a second time, so it has no one bias.
  std::optional<Layout> fixed_layout() const override { return Layout::of(layouts_.walker, false); }
  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override;

  const Layouts& layouts() const { return layouts_; }

  // Each of these is slow to find, so it waits until the first stack needs it.
  const Builtins& builtins(const process::MappedFile& file, const Services& services) {
    if (!builtins_) builtins_.emplace(*file.elf, services.frame_info(file)->v8_builtins());
    return *builtins_;
  }
  ByteSpan bytecode_sizes(const process::MappedFile& file) {
    if (!bytecode_sizes_) bytecode_sizes_ = find_bytecode_sizes(*file.elf);
    return *bytecode_sizes_;
  }

 private:
  Layouts layouts_;
  std::optional<Builtins> builtins_;
  std::optional<Bytes> bytecode_sizes_;
};

// V8 in one process. The thread that handles records calls it.
class V8Process final : public Instance {
 public:
  V8Process(V8& build, process::Pid pid, process::MappedFilePtr file, const Services& services)
      : build_(build),
        file_(std::move(file)),
        services_(services),
        heap_(build.layouts(), Memory(services.system, pid)),
        compilations_(heap_, functions_, [this] { return build_.bytecode_sizes(*file_); }) {}

  // A pending async function is only an object in the heap, which nothing lists.
  std::string_view why_no_tasks() const override {
    return "JavaScript's pending async functions can't be seen from outside, so their waits show "
           "as the event loop's, in uv__io_poll";
  }

  std::optional<Layout> layout() const override { return build_.fixed_layout(); }
  bool names_from_memory() const override { return true; }

  CodePtr make_function(const Description& description) override {
    return functions_.described(description);
  }

  void take_hints(std::span<const Hint> hints, const process::AddressSpace& space) override {
    return_address_ = regexp_data_ = 0;
    for (const auto [kind, value] : hints) {
      if (kind == abi::V8_RETURN_ADDRESS) {
        const process::Mapping* code = space.find(RuntimeAddress(value));
        if (code != nullptr && !code->file) return_address_ = value;
      }
      if (kind == abi::V8_REGEXP_DATA) regexp_data_ = value;
      if (kind == abi::V8_WASM_INSTANCE) wasm_.on_instance(value);
    }
  }

  Located locate(const ListedFrame& listed, uint64_t time) override {
    const auto* function = dynamic_cast<const Function*>(&listed.function);
    if (function == nullptr) return Instance::locate(listed, time);
    function->script->count_lines(heap_);
    if (listed.generated_code) {
      if (auto frame = compiled_frame(*function, listed.generated_code->value, time))
        return {std::move(*frame)};
    }
    // The innermost code may be a builtin that needs no frame, or a function that is building or
    // has removed its own. The frame pointer is then its caller's.
    Located located;
    if (listed.is_innermost) {
      if (listed.generated_code) located.callee = identify(*listed.generated_code, nullptr, time);
      if (return_address_ != 0)
        located.frame = compiled_frame(*function, return_address_ - 1, time).value_or(CodeFrame());
    }
    if (!located.frame.code) located.frame = interpreted_frame(*function, listed.position);
    return located;
  }

  CodeFrame identify(RuntimeAddress address, const abi::runtime_frame* /*note*/,
                     uint64_t time) override {
    if (CodePtr function = wasm_.function_at(address.value, time)) return {std::move(function)};
    Compilation* compilation = compilations_.find(address.value, time);
    if (compilation == nullptr) return {};
    if (compilation->kind == Compilation::Kind::regexp && !compilation->name &&
        !name_regexp(*compilation)) {
      return {unnamed_regexp_};
    }
    return compilation->frame_at(address.value);
  }

  Role role_of(ElfAddress address) override {
    return build_.builtins(*file_, services_).role_of(address);
  }
  Role role_of_generated_code(const process::Mapping& /*mapping*/) const override {
    return Role::runner;
  }

 private:
  std::optional<CodeFrame> compiled_frame(const Function& function, uint64_t address,
                                          uint64_t time) {
    const Compilation* compilation = compilations_.find(address, time);
    return compilation != nullptr ? compilation->frame_of(function, address) : std::nullopt;
  }

  // `position` counts from the BytecodeArray's address plus one, and is zero if there is none.
  CodeFrame interpreted_frame(const Function& function, uint32_t position) const {
    return function.frame_at_bytecode(
        static_cast<int32_t>(position + 1 - heap_.at().bytecode_start));
  }

  // The hint's object is believed only if it points to this code, or to a wrapper of it.
  bool name_regexp(Compilation& compilation) const {
    constexpr uint64_t kLastCodeField = 64;
    for (uint64_t offset = 8; abi::v8_is_object(regexp_data_) && offset <= kLastCodeField;
         offset += 8) {
      const uint64_t field = heap_.field(regexp_data_, offset);
      if (field != compilation.object && heap_.field(field, 8) != compilation.object) continue;
      const std::string pattern =
          heap_.name_in(heap_.field(regexp_data_, heap_.at().regexp_source));
      if (!pattern.empty()) compilation.name = fixed_name("RegExp: " + pattern);
      break;
    }
    return compilation.name != nullptr;
  }

  V8& build_;
  process::MappedFilePtr file_;
  const Services& services_;
  Heap heap_;
  Functions functions_{heap_};
  Compilations compilations_;
  Wasm wasm_{heap_};
  CodePtr unnamed_regexp_ = fixed_name("RegExp");
  // These are from the hints of the stack that is being built.
  uint64_t return_address_ = 0;
  uint64_t regexp_data_ = 0;
};

std::unique_ptr<Instance> V8::attach(process::Pid pid, const process::Mapping& mapping,
                                     const Services& services) {
  return std::make_unique<V8Process>(*this, pid, mapping.file, services);
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  const std::optional<Layouts> layouts = read_layouts(file);
  return layouts ? std::make_unique<V8>(*layouts) : nullptr;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::v8
