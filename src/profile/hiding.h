#pragma once

#include <span>
#include <string_view>

#include "profile/pattern.h"
#include "unspool/profile.h"

// Each of these takes frames out of the stacks, which gives their cost to their callers. Markers
// stay, so that a truncated stack never passes for a whole one.
namespace unspool::profile {

// All that is left of a stack in which the user wrote nothing.
constexpr std::string_view kSystemCodeFrame = "[system code]";

// Hides the frames whose name or object matches.
void hide_matching(Profile& profile, std::span<const Pattern> patterns);

void hide_system_code(Profile& profile);

}  // namespace unspool::profile
