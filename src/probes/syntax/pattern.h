#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "probes/syntax/request.h"

namespace re2 {
class RE2;
}

namespace unspool::probes {

// Matches names against the last part of a probe, which is an exact name, a glob or a regex. It is
// used on the caller's thread.
class NamePattern {
 public:
  explicit NamePattern(const Probe& probe);

  // Whether the pattern is an exact name rather than a glob or a regex.
  bool is_exact() const { return !regex_ && glob_.empty(); }
  const std::string& text() const { return text_; }
  bool matches(std::string_view name) const;

 private:
  std::string text_;
  std::string glob_;
  std::shared_ptr<const re2::RE2> regex_;
};

}  // namespace unspool::probes
