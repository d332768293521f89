#include "unspool/symbols.h"

#include "symbols/symbolizer.h"

namespace unspool {

struct ObjectSymbolizer::State {
  State(const std::string& path, SymbolOptions options, const Messages& messages)
      : log(messages), symbolizer(std::move(options), log), file(elf::File::open(path)) {}

  Log log;
  symbols::Symbolizer symbolizer;
  elf::FilePtr file;
};

ObjectSymbolizer::ObjectSymbolizer(const std::string& path, SymbolOptions options,
                                   const Messages& messages)
    : state_(std::make_unique<State>(path, std::move(options), messages)) {}
ObjectSymbolizer::ObjectSymbolizer(ObjectSymbolizer&&) noexcept = default;
ObjectSymbolizer& ObjectSymbolizer::operator=(ObjectSymbolizer&&) noexcept = default;
ObjectSymbolizer::~ObjectSymbolizer() = default;

const std::string& ObjectSymbolizer::build_id() const { return state_->file->build_id(); }

std::vector<std::vector<SourceFrame>> ObjectSymbolizer::name(std::span<const uint64_t> addresses) {
  const symbols::Names names = state_->symbolizer.name(
      state_->file, std::vector<ElfAddress>(addresses.begin(), addresses.end()));
  std::vector<std::vector<SourceFrame>> all(addresses.size());
  for (size_t index = 0; index < names.addresses.size(); ++index) {
    for (const symbols::FunctionLine& frame : names.addresses[index].frames) {
      const symbols::Function& function = names.function(frame);
      all[index].push_back({function.name, function.file, frame.line, frame.column});
    }
  }
  return all;
}

}  // namespace unspool
