#pragma once

#include <memory>
#include <string>
#include <utility>

#include "runtimes/code.h"

namespace unspool::runtimes {

// Code that has a name and perhaps a file, but no lines.
class FixedName final : public Code {
 public:
  explicit FixedName(SourcePosition source) : source_(std::move(source)) {}

  std::vector<SourcePosition> functions_at(uint64_t /*position*/) const override {
    return {source_};
  }

 private:
  SourcePosition source_;
};

inline CodePtr fixed_name(std::string name, std::string file = {}) {
  return std::make_shared<FixedName>(SourcePosition{std::move(name), std::move(file)});
}

}  // namespace unspool::runtimes
