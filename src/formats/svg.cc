#include "formats/svg.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <ranges>

#include "formats/change_report.h"
#include "formats/web_assets.h"
#include "formats/wording.h"
#include "profile/call_tree.h"

namespace unspool::formats {
namespace {

using namespace profile;

constexpr uint32_t kHeaderHeight = 78;
constexpr uint32_t kRowHeight = 18;
// Browsers crawl beyond this many, so the narrowest are left out.
constexpr size_t kMostBoxes = 15'000;

constexpr std::string_view kStyle = R"(
text{font:12px system-ui,sans-serif;fill:#1c1917;pointer-events:none}
#title{font-size:16px;font-weight:600}.note{fill:#57534e}
#boxes svg{cursor:pointer}#boxes rect{stroke:#fff}
#boxes svg:hover rect{stroke:#1c1917;stroke-width:2}
#boxes .above{opacity:.55}#boxes .match rect{fill:#e879f9}
input{font:12px system-ui,sans-serif;box-sizing:border-box;width:100%;height:24px})";

struct Colour {
  std::string_view meaning;
  int hue;
  int saturation;
  int lightness;

  std::string css() const { return fmt::format("hsl({},{}%,{}%)", hue, saturation, lightness); }
};

// In the order of FrameKind, then the two special cases.
constexpr std::array kKindColours{
    Colour{"native", 27, 92, 73},
    Colour{"kernel", 208, 75, 74},
    Colour{"JIT", 135, 48, 66},
    Colour{"interpreted", 262, 70, 80},
    Colour{"", 30, 8, 84},
    Colour{"inlined", 47, 88, 78},
    Colour{"truncated", 348, 90, 67},
};

Colour colour_of(const ShownFunction& frame) {
  if (frame.is_truncation()) return kKindColours[6];
  const bool inlined = frame.inlined && frame.kind == FrameKind::native;
  Colour colour = kKindColours[inlined ? 5 : static_cast<size_t>(frame.kind)];
  // Neighbours differ a little, and a function looks the same everywhere.
  const size_t hash = std::hash<std::string>()(frame.name);
  colour.hue += static_cast<int>(hash % 15) - 7;
  colour.lightness += static_cast<int>(hash / 15 % 9) - 4;
  return colour;
}

// From -1, deep blue, through grey to 1, deep red.
Colour colour_of_growth(double growth) {
  const double strength = std::sqrt(std::abs(growth));
  return {growth > 0 ? "grew" : "shrank", growth > 0 ? 2 : 215,
          static_cast<int>(90 * std::sqrt(strength)), static_cast<int>(90 - (24 * strength))};
}

// What differs between the picture of one profile and that of a change.
struct Picture {
  std::string title;
  std::string subtitle;
  std::vector<Colour> legend;
  std::function<double(const CallTree::Node&)> width;  // In percent.
  std::function<Colour(const CallTree::Node&, const ShownFunction&)> colour;
  std::function<std::string(const CallTree::Node&)> amount;
  std::function<std::string(const CallTree::Node&)> attributes;  // For the script, if any.
};

double narrowest_drawn(const CallTree& tree, const Picture& picture) {
  if (tree.size() <= kMostBoxes) return 0;
  std::vector<double> widths;
  widths.reserve(tree.size());
  for (NodeId id = 0; id < tree.size(); ++id) widths.push_back(picture.width(tree[id]));
  std::ranges::nth_element(widths, widths.begin() + kMostBoxes, std::greater());
  return widths[kMostBoxes];
}

std::string header(const Picture& picture, uint32_t rows) {
  std::string text = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="{0}" style="background:#fff">
<title>{1}</title><style>{2}</style>
<text id="title" x="8" y="22">{1}</text><text class="note" x="8" y="42">{3}</text>
<text id="details" x="8" y="68"/>
<svg x="100%" overflow="visible"><rect x="-250" width="250" height="30" fill="#fff"/>
<foreignObject id="search" x="-240" y="5" width="232" height="24"/>)",
      kHeaderHeight + (rows * kRowHeight) + 8, escape_markup(picture.title), kStyle,
      escape_markup(picture.subtitle));
  int x = 0;
  for (const Colour& colour : std::views::reverse(picture.legend)) {
    if (colour.meaning.empty()) continue;
    x -= 26 + (6 * static_cast<int>(colour.meaning.size()));
    text += fmt::format(R"(<rect x="{}" y="33" width="10" height="10" fill="{}"/>)"
                        R"(<text class="note" x="{}" y="42">{}</text>)",
                        x, colour.css(), x + 14, colour.meaning);
  }
  return text + "</svg>\n";
}

void draw(const CallTree& tree, const FrameTable& frames, const Picture& picture,
          const ByteSink& sink) {
  const ShownFunction root{.name = "all", .kind = FrameKind::marker};
  const double narrowest = narrowest_drawn(tree, picture);
  std::string boxes;
  std::vector<double> next_x{0};  // By depth.
  uint32_t rows = 1;
  tree.walk([&](NodeId id) {
    const CallTree::Node& node = tree[id];
    const double width = id == CallTree::kRoot ? 100 : picture.width(node);
    if (id != CallTree::kRoot && width <= narrowest) return false;
    const ShownFunction& frame = id == CallTree::kRoot ? root : frames[node.frame];
    const double x = next_x[node.depth];
    next_x.resize(node.depth + 2);
    next_x[node.depth] = x + width;
    next_x[node.depth + 1] = x;
    rows = std::max(rows, node.depth + 1);
    // An inner <svg> clips its text, at any width of window.
    boxes +=
        fmt::format(R"(<svg x="{:.6f}%" y="{}" width="{:.6f}%" height="{}"{}>)"
                    R"(<title>{} ({})</title><rect width="100%" height="100%" fill="{}"/>)"
                    R"(<text x="4" y="13">{}</text></svg>)"
                    "\n",
                    x, node.depth * kRowHeight, width, kRowHeight,
                    picture.attributes ? picture.attributes(node) : "",
                    escape_markup(frame.with_file(frame.label())), picture.amount(node),
                    picture.colour(node, frame).css(), escape_markup(frame.with_file(frame.name)));
    return true;
  });
  sink(header(picture, rows));
  sink(fmt::format("<svg id=\"boxes\" x=\"0.5%\" y=\"{}\" width=\"99%\">\n", kHeaderHeight));
  sink(boxes);
  sink(fmt::format("</svg>\n<script><![CDATA[{}]]></script>\n</svg>\n", svg_script()));
}

}  // namespace

void write_svg(const Profile& profile, EventId shown, const ByteSink& sink) {
  const FrameTable frames(profile);
  const CallTree tree(profile, frames, {.event = shown});
  const Event& event = profile.events[shown];
  const int64_t whole = tree[CallTree::kRoot].total;
  draw(
      tree, frames,
      {.title = profile.title.empty() ? "Flame graph" : profile.title,
       .subtitle = describe_event(profile, shown) + describe_quality(profile, shown, " · "),
       .legend = {kKindColours.begin(), kKindColours.end()},
       .width = [&](const CallTree::Node& node) { return percent(node.total, whole); },
       .colour = [](const CallTree::Node&, const ShownFunction& frame) { return colour_of(frame); },
       .amount =
           [&](const CallTree::Node& node) {
             return fmt::format("{}, {:.2f}%", format_amount(node.total, event.unit),
                                percent(node.total, whole));
           }},
      sink);
}

void write_comparison_svg(const Comparison& comparison, const ByteSink& sink) {
  const Profile& profile = comparison.profile;
  const FrameTable frames(profile, Granularity::source);
  const CallTree tree(profile, frames,
                      {.event = Comparison::kAfter, .baseline = Comparison::kBefore});
  const Changes changes = find_changes(comparison, frames, Measure::self);
  const auto change_at = [&](const CallTree::Node& node) {
    return Change{node.frame,
                  comparison.amount(Comparison::kBefore, static_cast<double>(node.baseline)),
                  comparison.amount(Comparison::kAfter, static_cast<double>(node.total))};
  };
  // Changes of less than a hundredth of the total stay pale, even if there are no others.
  double largest = changes.total.before / 100;
  for (NodeId id = 0; id < tree.size(); ++id) {
    largest = std::max(largest, std::abs(change_at(tree[id]).growth()));
  }
  draw(tree, frames,
       {.title = profile.title,
        .subtitle = describe_comparison(comparison, changes) + " · widths are the mean of both",
        .legend = {colour_of_growth(1), colour_of_growth(-1)},
        // So that code shows whichever side it is on.
        .width =
            [&](const CallTree::Node& node) {
              const Change change = change_at(node);
              return 100 * (change.before + change.after) /
                     (changes.total.before + changes.total.after);
            },
        .colour =
            [&](const CallTree::Node& node, const ShownFunction&) {
              return colour_of_growth(change_at(node).growth() / largest);
            },
        .amount =
            [&](const CallTree::Node& node) {
              const Change change = change_at(node);
              return fmt::format("{} to {}, {}", format_compared(comparison, change.before),
                                 format_compared(comparison, change.after),
                                 format_growth(comparison, change.growth()));
            },
        .attributes =
            [&](const CallTree::Node& node) {
              const Change change = change_at(node);
              return fmt::format(R"( data-before="{:.4f}" data-after="{:.4f}")",
                                 changes.relative(change.before), changes.relative(change.after));
            }},
       sink);
}

}  // namespace unspool::formats
