#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "push/publisher.h"
#include "symbols/symbolizer.h"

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
  push::PublisherOptions options(const symbols::Options& symbols) const;

 private:
  // A flag of the form `--name [SINK=]VALUE`.
  struct Setting {
    std::string flag;
    std::string sink;  // Empty for every one.
    std::function<void(net::Access&)> apply;
  };
  using Apply = void (*)(net::Access&, const std::string&);

  void declare_access(Syntax& syntax);
  void declare_setting(Syntax& syntax, const std::string& flag, const std::string& value_name,
                       std::string help, Apply apply);
  net::Access access_to(const std::string& sink, net::Access access = {}) const;
  bool uses(std::string_view sink) const;

  push::PublisherOptions options_;
  std::vector<Setting> settings_;
  profile::Labels labels_;
  bool sends_ids_ = false;
};

}  // namespace unspool::cli
