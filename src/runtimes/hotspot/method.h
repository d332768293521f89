#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_reader.h"
#include "runtimes/code.h"

namespace unspool::runtimes::hotspot {

// One Java method, with no inlined ones. A position in it is a line. It never changes, so any
// thread may ask it for names.
class Method final : public Code {
 public:
  struct Line {
    uint16_t bytecode = 0;  // The index of the first bytecode of the line.
    uint16_t number = 0;

    bool operator==(const Line&) const = default;
  };

  // `holder` is the class's name as the JVM has it, and `file` has no folder.
  Method(std::string_view holder, std::string_view name, std::string_view file,
         std::vector<Line> lines);
  // Stands for generated code that is no method's.
  explicit Method(std::string name) : name_(std::move(name)) {}

  // Returns zero if the class was compiled without lines.
  uint32_t line_of(uint32_t bytecode) const;
  SourcePosition at(uint32_t line) const;
  bool is_same_as(const Method& other) const;
  size_t bytes() const;

  std::vector<SourcePosition> functions_at(uint64_t position) const override {
    return {at(static_cast<uint32_t>(position))};
  }

 private:
  std::string name_;
  std::string file_;
  std::vector<Line> lines_;  // In order of bytecode.
};

using MethodPtr = std::shared_ptr<const Method>;

// Decodes the table that follows a method's bytecode.
std::vector<Method::Line> read_line_table(ByteSpan table, int java_version);

}  // namespace unspool::runtimes::hotspot
