#pragma once

#include <memory>
#include <string>
#include <utility>

#include "runtimes/code.h"

namespace unspool::runtimes {

// Code that is nothing but a name, such as a marker's.
class FixedName final : public Code {
 public:
  explicit FixedName(std::string name) : name_(std::move(name)) {}

  std::vector<SourcePosition> functions_at(uint64_t /*position*/) const override {
    return {{name_}};
  }

 private:
  std::string name_;
};

inline CodePtr fixed_name(std::string name) { return std::make_shared<FixedName>(std::move(name)); }

}  // namespace unspool::runtimes
