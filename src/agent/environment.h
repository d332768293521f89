#pragma once

#include <cstdlib>
#include <initializer_list>
#include <string>

namespace unspool::agent {

// The value of the first of our own environment's variables that is set and not empty.
inline std::string first_in_environment(std::initializer_list<const char*> names,
                                        std::string otherwise = {}) {
  for (const char* name : names) {
    const char* value = secure_getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return otherwise;
}

}  // namespace unspool::agent
