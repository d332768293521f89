#include "probes/syntax/pattern.h"

#include <re2/re2.h>

#include "base/text.h"

namespace unspool::probes {
namespace {

// Function names have stars and brackets of their own: Go's "(*T).Run", "operator*", "f(char*)" and
// "operator[]". Returns `text` as a glob with those characters escaped, or an empty string if no
// wildcard is left.
std::string as_glob(std::string_view text) {
  std::string glob;
  bool wild = false;
  int parentheses = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    parentheses += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (c == '*' || c == '?' || c == '[') {
      const std::string_view rest = text.substr(at);
      const bool literal = parentheses > 0 || text.substr(0, at).ends_with("operator") ||
                           rest.starts_with("[]") || rest.starts_with("[go.shape") ||
                           rest.starts_with("[...]") || rest.starts_with("[abi:");
      if (literal) glob += '\\';
      wild = wild || !literal;
    }
    glob += c;
  }
  return wild ? glob : "";
}

}  // namespace

NamePattern::NamePattern(const Probe& probe) : text_(probe.name) {
  if (!probe.is_regex) {
    glob_ = as_glob(text_);
    return;
  }
  regex_ = std::make_shared<RE2>(text_, RE2::Quiet);
  if (!regex_->ok()) {
    throw mistake_at(probe.text, {probe.text.size() - text_.size() - 2, probe.text.size()},
                     fmt::format("bad regex: {}", regex_->error()));
  }
}

bool NamePattern::matches(std::string_view name) const {
  if (regex_) return RE2::PartialMatch({name.data(), name.size()}, *regex_);
  return name == text_ || (!glob_.empty() && matches_glob(glob_, std::string(name)));
}

}  // namespace unspool::probes
