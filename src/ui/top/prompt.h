#pragma once

#include <cstdint>
#include <string>

#include "ui/terminal.h"

namespace unspool::ui {

// A line that the user is typing.
struct Prompt {
  enum class Purpose : uint8_t { search, save };

  void edit(char32_t key);

  Purpose purpose = Purpose::search;
  std::string text;
};

}  // namespace unspool::ui
