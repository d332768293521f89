#include "code/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "code/annotator.h"
#include "code/compilers/programs.h"
#include "code/listing_json.h"
#include "formats/format.h"
#include "formats/html.h"
#include "profile/ranking.h"

namespace unspool::code {
namespace {

using namespace profile;

struct CompilerFormat {
  std::string_view suffix;
  void (*write)(const Feedback&, const formats::ByteSink&);
};

constexpr std::array kCompilerFormats{
    CompilerFormat{".llvm.prof", write_llvm_profile},
    CompilerFormat{".pgo", write_go_profile},
    CompilerFormat{".fdata", write_bolt_profile},
};

const CompilerFormat* compiler_format_for(std::string_view path) {
  for (const CompilerFormat& format : kCompilerFormats) {
    if (path.ends_with(format.suffix)) return &format;
  }
  return nullptr;
}

// For each event, the functions with the most self cost and those with the most total cost. They
// are in order of object, so that each binary is read once.
std::vector<FunctionKey> hottest_functions(const Profile& profile, const FunctionIndex& index) {
  constexpr size_t kMostByEachMeasure = 100;
  std::vector<FunctionKey> keys;
  for (EventId event = 0; event < profile.events.size(); ++event) {
    std::vector<profile::Cost> costs = rank_frames(profile, index.frames(), event);
    std::erase_if(costs, [&](const auto& cost) {
      return index.frames()[cost.frame].kind == FrameKind::marker;
    });
    const auto add_first = [&] {
      for (const auto& cost : std::span(costs).first(std::min(costs.size(), kMostByEachMeasure))) {
        keys.push_back(index.key_of(cost.frame));
      }
    };
    add_first();
    sort_by_total(costs);
    add_first();
  }
  std::ranges::sort(
      keys, {}, [](const FunctionKey& key) { return std::tie(key.object, key.file, key.name); });
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return keys;
}

std::string embedded_listings(const Profile& profile, const Options& options, Log& log) {
  const FunctionIndex index(profile);
  Annotator annotator(options, log);
  std::string text;
  const formats::ByteSink sink = formats::append_to(text);
  formats::JsonWriter json(sink);
  json.open('[');
  for (const FunctionKey& key : hottest_functions(profile, index)) {
    write_for_page(json, key, annotator.list(index.subject(key)));
  }
  json.close();
  return text;
}

}  // namespace

std::vector<std::string_view> output_suffixes() {
  std::vector<std::string_view> suffixes;
  for (const formats::Format& format : formats::all_formats()) suffixes.push_back(format.suffix);
  for (const CompilerFormat& format : kCompilerFormats) suffixes.push_back(format.suffix);
  return suffixes;
}

bool is_for_compiler(std::string_view path) { return compiler_format_for(path) != nullptr; }

std::string_view suffix_for(std::string_view path) {
  if (const CompilerFormat* format = compiler_format_for(path)) return format->suffix;
  try {
    return formats::format_for(path).suffix;
  } catch (const Error& error) {
    throw error.with_remedy(
        fmt::format("end it with one of {}", fmt::join(output_suffixes(), ", ")));
  }
}

void write_output(std::string_view path, const Profile& profile, EventId shown,
                  const Options& options, Log& log, const formats::ByteSink& sink) {
  if (const CompilerFormat* format = compiler_format_for(path)) {
    format->write({profile, shown, options, log}, sink);
  } else if (suffix_for(path) == ".html" && options.embeds_source) {
    formats::write_html_with_code(profile, shown, embedded_listings(profile, options, log), sink);
  } else {
    formats::format_for(path).write(profile, shown, sink);
  }
}

}  // namespace unspool::code
