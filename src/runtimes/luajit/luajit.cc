#include "bpf/runtimes/luajit.h"

#include "base/error.h"
#include "base/units.h"
#include "elf/exports.h"
#include "runtimes/file_search.h"
#include "runtimes/luajit/function.h"

namespace unspool::runtimes::luajit {
namespace {

// One build of LuaJIT. The thread that handles records calls it.
class LuaJit final : public Runtime {
 public:
  explicit LuaJit(const abi::luajit_layout& layout) : layout_(layout) {}

  std::optional<Layout> fixed_layout() const override { return Layout::of(layout_, true); }
  std::unique_ptr<Instance> attach(process::Pid pid, const process::Mapping& mapping,
                                   const Services& services) override;

  // The interpreter is written in assembly, and has no symbol. It is one very large function, to
  // which lua_call jumps.
  unwind::AddressRange interpreter(const process::MappedFile& file, const Services& services) {
    constexpr uint64_t kLeastSize = 8 * kKiB;
    if (interpreter_) return *interpreter_;
    interpreter_.emplace();
    const auto frame_info = services.frame_info(file);
    const auto call = exported_function(*file.elf, *frame_info, "lua_call");
    if (!call) return {};
    for (const ElfAddress target : calls_from(*file.elf, call->begin, call->size())) {
      const auto function = frame_info->function_at(target);
      if (function && function->begin != target && function->size() >= kLeastSize)
        interpreter_ = *function;
    }
    return *interpreter_;
  }

 private:
  abi::luajit_layout layout_;
  std::optional<unwind::AddressRange> interpreter_;
};

// LuaJIT in one process. The thread that handles records calls it.
class LuaProcess final : public Instance {
 public:
  LuaProcess(LuaJit& build, process::Pid pid, process::MappedFilePtr file, const Services& services)
      : build_(build), memory_(services.system, pid), file_(std::move(file)), services_(services) {}

  std::optional<Layout> layout() const override { return build_.fixed_layout(); }
  bool names_from_memory() const override { return true; }

  // The interpreter's unwind rules are wrong for the helpers in it, which traces call too.
  std::optional<Claim> claim_in(const process::Mapping& mapping,
                                RuntimeAddress from) const override {
    if (mapping.file && mapping.file->identity != file_->identity) return std::nullopt;
    const unwind::AddressRange range = build_.interpreter(*file_, services_);
    if (range.size() == 0) return std::nullopt;
    if (!mapping.file) return Claim{mapping.start, mapping.end};
    const Claim claim{RuntimeAddress(range.begin.value + mapping.bias()),
                      RuntimeAddress(range.end.value + mapping.bias())};
    return from < claim.end ? std::optional(claim) : std::nullopt;
  }

  CodePtr make_function(const Description& description) override {
    return std::make_shared<Function>(description);
  }

  Located locate(const ListedFrame& listed, uint64_t time) override {
    Located located = Instance::locate(listed, time);
    const auto* function = dynamic_cast<const Function*>(&listed.function);
    const auto* caller = dynamic_cast<const Function*>(listed.caller);
    if (function != nullptr && caller != nullptr &&
        (listed.position & abi::LUA_CALLED_BY_BYTECODE) != 0) {
      located.frame.code = function->as_called_by(*caller, listed.caller_position, memory_);
    }
    return located;
  }

  Role role_of(ElfAddress address) override {
    return build_.interpreter(*file_, services_).contains(address) ? Role::runner : Role::unrelated;
  }
  Role role_of_generated_code(const process::Mapping& /*mapping*/) const override {
    return Role::runner;
  }

 private:
  LuaJit& build_;
  Memory memory_;
  process::MappedFilePtr file_;
  const Services& services_;
};

std::unique_ptr<Instance> LuaJit::attach(process::Pid pid, const process::Mapping& mapping,
                                         const Services& services) {
  return std::make_unique<LuaProcess>(*this, pid, mapping.file, services);
}

// lua_gettop takes a coroutine's base from its top, and so shows how those are laid out.
bool has_known_coroutines(const elf::File& file) {
  const Bytes code = file.read(elf::find_export(file, "lua_gettop").value_or(ElfAddress()), 24);
  return UNSPOOL_X86 &&
         as_text(code).find("\x48\x2b\x47\x20") != std::string_view::npos;  // sub 0x20(%rdi), %rax
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  const std::optional<ElfAddress> function = elf::find_export(file, "luaJIT_setmode");
  if (!function) return nullptr;
  const std::string_view version = "LuaJIT 2.1.";
  if (!has_known_coroutines(file) ||
      search_constants(file, version, version.size(), [](std::string_view) {
        return true;
      }).empty()) {
    throw Error(ErrorKind::unsupported,
                "Unspool knows LuaJIT 2.1 on x86-64, with 64-bit references (GC64)");
  }
  return std::make_unique<LuaJit>(abi::luajit_layout{code_around(file, *function)});
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::luajit
