#include "runtimes/list.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "bpf/runtimes/list.h"

namespace unspool::runtimes {

#define DECLARE_RECOGNISER(name, ...) \
  namespace name {                    \
  Recogniser recogniser();            \
  }
FOR_EACH_RUNTIME(DECLARE_RECOGNISER)

bool ListedRuntime::lists_frames() const { return hooks.next_frame != abi::no_frames; }

bool ListedRuntime::has_frames() const { return lists_frames() || hooks.unwind != abi::no_unwind; }

bool ListedRuntime::is_deferred() const {
  return ((uint64_t{abi::DEFERRED_RUNTIMES} >> kind) & 1) != 0;
}

std::vector<ListedRuntime> choose_runtimes(const std::optional<std::vector<std::string>>& names) {
#define LISTED_RUNTIME(name, unwind, next_frame, next_text, next_label) \
  {#name,                                                               \
   abi::RUNTIME_##name,                                                 \
   {abi::unwind, abi::next_frame, abi::next_text, abi::next_label},     \
   name::recogniser()},
  std::vector<ListedRuntime> runtimes{FOR_EACH_RUNTIME(LISTED_RUNTIME)};
  if (!names) return runtimes;

  for (const std::string& name : *names) {
    if (std::ranges::count(runtimes, name, &ListedRuntime::name) > 0) continue;
    const auto add_name = [](std::string* text, const ListedRuntime& each) { *text += each.name; };
    throw Error(ErrorKind::usage, "there is no runtime '{}'", printable(name))
        .with_remedy("choose among " + absl::StrJoin(runtimes, ", ", add_name));
  }
  std::erase_if(runtimes, [&](const ListedRuntime& runtime) {
    return std::ranges::count(*names, runtime.name) == 0;
  });
  return runtimes;
}

}  // namespace unspool::runtimes
