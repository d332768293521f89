#include "profile/pattern.h"

#include <re2/re2.h>

#include "base/error.h"

namespace unspool::profile {

Pattern::Pattern(const std::string& text) : regex_(std::make_shared<RE2>(text, RE2::Quiet)) {
  if (!regex_->ok()) {
    throw Error(ErrorKind::usage, "'{}' is not a regular expression: {}", text, regex_->error())
        .with_remedy("put a backslash before any of .+*?()[]{}|^$ that stands for itself");
  }
}

Pattern Pattern::as_typed(const std::string& text) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(RE2::PartialMatch(text, R"((^|[^\\])[A-Z])"));
  Pattern pattern;
  pattern.regex_ = std::make_shared<RE2>(text, options);
  if (!pattern.regex_->ok()) pattern.regex_ = std::make_shared<RE2>(RE2::QuoteMeta(text), options);
  return pattern;
}

Pattern Pattern::literal(const std::string& text) { return as_typed(RE2::QuoteMeta(text)); }

std::string Pattern::exactly(const std::string& name) {
  // QuoteMeta would also escape every colon and space, and people read this.
  std::string text = name;
  RE2::GlobalReplace(&text, R"([\\^$.*+?()\[\]{}|])", R"(\\\0)");
  return "^" + text + "$";
}

bool Pattern::matches(std::string_view name) const {
  return RE2::PartialMatch({name.data(), name.size()}, *regex_);
}

}  // namespace unspool::profile
