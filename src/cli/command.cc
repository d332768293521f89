#include "cli/command.h"

namespace unspool::cli {

void Syntax::flag(std::string names, std::string help, bool& value) {
  option(std::move(names), "", std::move(help), [&value](const std::string&) { value = true; });
}

void Syntax::flag_with_value(std::string names, std::string value_name, std::string help,
                             Take take) {
  option(std::move(names), "", std::move(help), std::move(take));
  options.back().optional_value = std::move(value_name);
}

void Syntax::option(std::string names, std::string value_name, std::string help, Take take) {
  options.push_back(
      {std::move(names), std::move(value_name), std::move(help), Count::optional, std::move(take)});
}

void Syntax::repeated(std::string names, std::string value_name, std::string help, Take take) {
  options.push_back(
      {std::move(names), std::move(value_name), std::move(help), Count::any, std::move(take)});
}

void Syntax::positional(std::string value_name, std::string help, Count count, Take take) {
  options.push_back({value_name, std::move(value_name), std::move(help), count, std::move(take)});
}

Syntax::Take store(std::string& value) {
  return [&value](const std::string& text) { value = text; };
}

Syntax::Take append(std::vector<std::string>& values) {
  return [&values](const std::string& text) { values.push_back(text); };
}

}  // namespace unspool::cli
