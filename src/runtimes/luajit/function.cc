#include "runtimes/luajit/function.h"

#include <fmt/core.h>

#include "base/file.h"
#include "base/text.h"
#include "bpf/runtimes/luajit.h"

namespace unspool::runtimes::luajit {

Function::Function(const Description& description)
    : prototype_(std::make_shared<const Prototype>(description)) {
  const uint32_t line = prototype_->first_line();
  name_ = line == 0 ? "main chunk" : fmt::format("{}:{}", base_name(prototype_->file()), line);
}

std::vector<SourcePosition> Function::functions_at(uint64_t position) const {
  const auto next = static_cast<uint32_t>(position / 2);
  return {{name_, prototype_->file(), prototype_->first_line(),
           next != 0 ? prototype_->line_at(next - 1) : 0}};
}

CodePtr Function::as_called_by(const Function& caller, uint32_t position,
                               const Memory& memory) const {
  constexpr size_t kMostNames = 64;
  if (prototype_->first_line() == 0) return shared_from_this();
  const std::string name = caller.name_of_callee(position, memory);
  if (name.empty() || (by_name_.size() >= kMostNames && !by_name_.contains(name)))
    return shared_from_this();
  CodePtr& named = by_name_[name];
  if (!named) named = CodePtr(new Function(prototype_, name));
  return named;
}

std::string Function::name_of_callee(uint32_t position, const Memory& memory) const {
  constexpr uint8_t kStringType = 4;
  if (position / 2 == 0) return {};
  const auto [entry, is_new] = callee_names_.try_emplace(position / 2);
  if (!is_new) return entry->second;
  const auto [variable, constant] = prototype_->callee_at((position / 2) - 1);
  const bool is_string =
      constant != 0 && memory.number<uint8_t>(constant + abi::LUA_TYPE) == kStringType;
  return entry->second =
             is_string ? printable(memory.c_string(constant + abi::LUA_STRING_BYTES)) : variable;
}

}  // namespace unspool::runtimes::luajit
