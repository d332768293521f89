#pragma once

#include <string_view>

namespace unspool::formats {

// The build makes these from web/src.
std::string_view svg_script();

}  // namespace unspool::formats
