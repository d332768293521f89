#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/log.h"

namespace unspool::cli {

// What a command accepts, as data. Only parse.cc knows the parsing library.
struct Syntax {
  // Called once for each value given. It may throw Error, which is reported under the option's
  // name.
  using Take = std::function<void(const std::string&)>;

  enum class Count : uint8_t {
    optional,
    one,
    any,
    at_least_one,
    list,  // An option that takes all the words up to the next one.
  };

  struct Option {
    std::string names;       // "-o,--output"; for a positional argument, "FILE".
    std::string value_name;  // Empty for a flag.
    std::string help;
    Count count = Count::optional;
    Take take;
    std::string optional_value;  // Names the value that a flag may be given after "=".
  };

  void flag(std::string names, std::string help, bool& value);
  // `take` gets an empty string if no value is given.
  void flag_with_value(std::string names, std::string value_name, std::string help, Take take);
  void option(std::string names, std::string value_name, std::string help, Take take);
  void repeated(std::string names, std::string value_name, std::string help, Take take);
  void positional(std::string value_name, std::string help, Count count, Take take);

  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  // Receives the words after "--". If null, they are ordinary positional arguments.
  std::vector<std::string>* command = nullptr;
  int error_status = 1;  // The exit status for an error, other than one of usage.
};

Syntax::Take store(std::string& value);
Syntax::Take append(std::vector<std::string>& values);

class Command {
 public:
  virtual ~Command() = default;

  // The result's callbacks fill in this object.
  virtual Syntax syntax() = 0;

  // Returns the exit status, or throws Error.
  virtual int run(Log& log) = 0;
};

// In the order that --help lists them.
std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace unspool::cli
