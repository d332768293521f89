#pragma once

#include <string>
#include <vector>

#include "base/log.h"
#include "cli/command.h"
#include "symbols/symbolizer.h"
#include "unspool/profile.h"
#include "unspool/push_settings.h"

namespace unspool::cli {

// Where to push profiles and symbols, and how: the same in `agent` and `record`.
class SinkFlags {
 public:
  void declare(Syntax& syntax);
  // Adds the flags that matter only to a command that goes on and on.
  void declare_limits(Syntax& syntax);

  bool is_used() const;
  // For a command that is there to push. A recording must not leave the machine merely because the
  // program's own OTEL_* variables are set.
  void default_to_otel_variables(Log& log);
  // Those of the flags come last, and so override those of the environment.
  profile::Labels labels(Log& log) const;

  // Throws if a flag is for a sink that is not in use.
  PushSettings options(const symbols::Options& symbols, Log& log) const;

 private:
  // A flag of the form `--name [SINK=]VALUE`.
  struct Setting {
    std::string flag;
    std::string sink;  // Empty for every one.
    std::function<void(Access&)> apply;
  };
  using Apply = void (*)(Access&, const std::string&);

  void declare_access(Syntax& syntax);
  void declare_setting(Syntax& syntax, const std::string& flag, const std::string& value_name,
                       std::string help, Apply apply);
  Access access_to(const std::string& sink, Access access = {}) const;
  bool uses(std::string_view sink) const;

  PushSettings options_;
  std::vector<Setting> settings_;
  profile::Labels labels_;
  bool sends_ids_ = false;
};

}  // namespace unspool::cli
