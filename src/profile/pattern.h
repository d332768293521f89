#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace unspool::profile {

// A regular expression that may match anywhere in a name, in time linear in the name.
class Pattern {
 public:
  // Throws if `text` is not a regular expression.
  explicit Pattern(const std::string& text);

  // For a search box: what is not a regular expression is plain text, and case matters only if
  // there is a capital.
  static Pattern as_typed(const std::string& text);

  // The same, but always plain text.
  static Pattern literal(const std::string& text);

  // The text of a pattern that matches `name` and nothing else.
  static std::string exactly(const std::string& name);

  bool matches(std::string_view name) const;

 private:
  Pattern() = default;

  std::shared_ptr<const re2::RE2> regex_;
};

}  // namespace unspool::profile
