#include "runtimes/dotnet/methods.h"

#include <algorithm>
#include <bit>

#include "base/clock.h"

namespace unspool::runtimes::dotnet {
namespace {

constexpr size_t kMostFunctions = 100'000;
constexpr size_t kMostModules = 2048;
constexpr uint64_t kMostHandlers = 256;

// The start of a MethodDesc. Those of one type come in chunks, which hold what they have in common.
struct Descriptor {
  uint16_t low_token;
  uint8_t index, entry_flags;
  uint16_t slot, flags;

  bool is_dynamic() const { return (flags & 7) == 7; }
};

struct Chunk {
  uint64_t type, next;
  uint8_t size, count;
  uint16_t high_token;
};

class Method final : public Code {
 public:
  // `source` goes by offsets in the intermediate language.
  Method(std::string name, const MethodLines& source, std::span<const CodeOffset> offsets)
      : name_(name.empty() ? "[unknown]" : std::move(name)), lines_{source.file} {
    if (!source.lines.empty()) start_line_ = source.lines.front().line;
    for (const auto [native, intermediate] : offsets)
      lines_.lines.push_back({native, source.at(intermediate)});
  }

  std::vector<SourcePosition> functions_at(uint64_t position) const override {
    return {{name_, lines_.file, start_line_, lines_.at(static_cast<uint32_t>(position))}};
  }

 private:
  std::string name_;
  MethodLines lines_;
  uint32_t start_line_ = 0;
};

CodePtr name_only(std::string name) {
  return std::make_shared<Method>(std::move(name), MethodLines(), std::span<const CodeOffset>());
}

std::string dynamic_name(uint64_t descriptor, int version, const Memory& memory) {
  if (!memory.number<Descriptor>(descriptor).is_dynamic()) return {};
  return memory.c_string(memory.pointer(descriptor + (version < 9 ? 24 : 32)));
}

// Returns the module that defines a type, given its MethodTable. .NET 8 has there the module that
// loaded it. If the two differ, the other follows the type's virtual methods and some optional
// fields, two of which have places of their own.
uint64_t module_of(uint64_t type, int version, const Memory& memory) {
  constexpr uint16_t kHasOtherModule = 0x10;
  const auto flags = memory.number<uint16_t>(type + 8);
  if (version >= 9 || (flags & kHasOtherModule) == 0) return memory.pointer(type + 24);
  const auto earlier = static_cast<uint64_t>(std::popcount(flags & 0xfU));
  const uint64_t virtual_groups = (memory.number<uint16_t>(type + 12) + 7U) / 8;
  return memory.pointer(type + 48 + (8 * (earlier + (earlier < 2 ? 0 : virtual_groups))));
}

}  // namespace

Methods::Methods(int version, uint64_t debugger_table, process::Pid pid, const Services& services)
    : version_(version),
      pid_(pid),
      services_(services),
      memory_(services.system, pid),
      search_(std::make_unique<CodeSearch>(debugger_table, memory_)) {}

std::optional<Methods::Function> Methods::find(uint64_t address, uint64_t time) {
  if (const auto known = by_end_.upper_bound(address);
      known != by_end_.end() && known->second.function.start <= address) {
    auto& [function, fingerprint, next_check] = known->second;
    if (!fingerprint || time < next_check) return function;
    next_check = time + (10 * kMillisecond);
    const std::string now = read_fingerprint(function.method_start);
    if (now.empty() || now == *fingerprint) return function;
    by_end_.erase(known);
  }

  const std::optional<abi::dotnet_cursor> found = search_->find(address);
  if (!found) return std::nullopt;
  const abi::dotnet_cursor& at = *found;
  Function function = at.header != 0 ? read_compiled(at) : read_precompiled(at);
  function.start = at.section.start + at.function.start;
  Entry entry{function};
  if ((at.section.flags & abi::DOTNET_COLLECTIBLE) != 0) {
    entry.fingerprint = read_fingerprint(function.method_start);
  }
  if (by_end_.size() >= kMostFunctions) by_end_.clear();
  // On arm64 we know only that the function reaches as far as this address.
  const uint64_t end = UNSPOOL_X86 ? at.section.start + at.function.end : address + 1;
  by_end_.erase(by_end_.upper_bound(function.start), by_end_.upper_bound(end));
  by_end_.emplace(end, std::move(entry));
  return function;
}

// The result is empty if the process or the code has gone.
std::string Methods::read_fingerprint(uint64_t method_start) const {
  const Bytes pointer = memory_.bytes(method_start - 8, 8);
  const Bytes header =
      memory_.bytes(number_at<uint64_t>(pointer, 0),
                    size_t{abi::DOTNET_HEADER_FUNCTIONS} + abi::DOTNET_FUNCTION_SIZE);
  return fmt::format(
      "{}{}{}", as_text(pointer), as_text(header),
      dynamic_name(number_at<uint64_t>(header, abi::DOTNET_HEADER_METHOD), version_, memory_));
}

Methods::Function Methods::read_compiled(const abi::dotnet_cursor& at) {
  const auto read_offsets = [&] {
    const uint64_t debug_info = memory_.pointer(at.header + abi::DOTNET_HEADER_DEBUG_INFO);
    const auto source = [&](uint64_t offset, size_t size) {
      return memory_.bytes(debug_info + offset, size);
    };
    return read_compiled_offsets(source, version_);
  };
  return {read_method(memory_.pointer(at.header + abi::DOTNET_HEADER_METHOD), read_offsets),
          start_of(at, 0)};
}

// The runtime knows a method by its first function. Its handlers follow that in the table.
Methods::Function Methods::read_precompiled(const abi::dotnet_cursor& at) {
  Module& image = module_at(at.section.module);
  for (uint64_t back = 0; back <= std::min<uint64_t>(at.index, kMostHandlers); ++back) {
    const auto index = static_cast<uint32_t>(at.index - back);
    const uint64_t start = start_of(at, index);
    const uint64_t descriptor = image.precompiled_method_at(start);
    if (descriptor == 0) continue;
    const auto read_offsets = [&] {
      return read_precompiled_offsets(module_at(at.section.module).precompiled_debug_info(), index,
                                      version_);
    };
    return {read_method(descriptor, read_offsets), start};
  }
  return {name_only({}), at.section.start + at.function.start};
}

uint64_t Methods::start_of(const abi::dotnet_cursor& at, uint64_t index) const {
  return at.section.start +
         memory_.number<uint32_t>(at.functions + (index * abi::DOTNET_FUNCTION_SIZE));
}

CodePtr Methods::read_method(uint64_t descriptor,
                             absl::FunctionRef<std::vector<CodeOffset>()> read_offsets) {
  constexpr uint32_t kHalfToken = 0xfff;
  const auto method = memory_.number<Descriptor>(descriptor);
  if (method.is_dynamic()) return name_only(dynamic_name(descriptor, version_, memory_));
  const auto chunk =
      memory_.number<Chunk>(descriptor - (uint64_t{8} * method.index) - sizeof(Chunk));
  const uint64_t address = module_of(chunk.type, version_, memory_);
  if (address == 0) return name_only({});
  const Module& module = module_at(address);
  const uint32_t row = (chunk.high_token & kHalfToken) << 12 | (method.low_token & kHalfToken);
  std::string name = module.name_of(row);
  const MethodLines lines = module.lines_of(row);
  return std::make_shared<Method>(std::move(name), lines,
                                  lines.lines.empty() ? std::vector<CodeOffset>() : read_offsets());
}

// A module that was unloaded may have left its address to another. The result is valid until the
// next call.
Module& Methods::module_at(uint64_t address) {
  if (const auto known = modules_.find(address); known != modules_.end()) {
    if (known->second.is_loaded()) return known->second;
    modules_.erase(known);
  }
  if (modules_.size() >= kMostModules) modules_.clear();
  return modules_.try_emplace(address, address, pid_, services_).first->second;
}

}  // namespace unspool::runtimes::dotnet
