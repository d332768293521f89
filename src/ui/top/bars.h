#pragma once

// What `top` draws around its views.

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "ui/top/pane.h"

namespace unspool::ui {

enum Tab : uint8_t { kFlameTab, kFunctionTab, kTreeTab, kTaskTab, kOutputTab, kCodeTab, kTabCount };

// The title, the amount, the quality and whether it is live.
void draw_heading(Terminal& terminal, int row, const Snapshot& snapshot);

// With what narrows the views, on the right.
void draw_tabs(Terminal& terminal, int row, Tab current, const Focus& focus);
std::optional<Tab> tab_at(int column);

void draw_help(Terminal& terminal, Area area);

}  // namespace unspool::ui
