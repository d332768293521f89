#pragma once

#include <string_view>

namespace unspool::formats {

// The build makes these from web/src.
std::string_view svg_script();
std::string_view page_markup();
std::string_view page_script();
std::string_view page_style();

}  // namespace unspool::formats
