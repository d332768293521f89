#include "code/source_tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"

namespace unspool::code {

SourceTree::LineId SourceTree::add(std::span<const Position> positions, bool is_sampled) {
  const Position& own = positions.front();
  if (calls_.empty()) calls_.push_back({own.function, own.home});
  // Some code has no line, but its function's start is known.
  const uint32_t reached = own.file == calls_[0].home ? std::max(own.line, own.start_line) : 0;
  if (reached != 0 && !own.file.empty()) {
    const uint32_t start = own.start_line != 0 ? own.start_line : reached;
    auto& [first, last] = bodies_.try_emplace(own.start_line, start, reached).first->second;
    first = std::min(first, start);
    last = std::max(last, reached);
  }
  LineId line = line_of(0, own.file, own.line);
  for (const Position& inner : positions.subspan(1)) {
    auto& calls = lines_[line].calls;
    if (!is_sampled && !calls.contains({inner.function, inner.home})) break;
    const auto [call, is_new] = calls.try_emplace({inner.function, inner.home}, calls_.size());
    if (is_new) calls_.push_back({inner.function, inner.home});
    line = line_of(call->second, inner.file, inner.line);
  }
  return line;
}

SourceTree::LineId SourceTree::line_of(uint32_t call, const std::string& file, uint32_t number) {
  const std::string& home = calls_[call].home;
  const std::string& path = number == 0 ? home : file;
  const auto [line, is_new] =
      calls_[call].lines.try_emplace({path != home, path, number}, lines_.size());
  if (is_new) lines_.emplace_back();
  return line->second;
}

std::map<std::string, std::set<uint32_t>> SourceTree::code_lines() const {
  std::map<std::string, std::set<uint32_t>> by_file;
  if (!bodies_.empty()) by_file.try_emplace(calls_[0].home);
  for (const Call& call : calls_) {
    for (const auto& [key, line] : call.lines) {
      const auto& [is_elsewhere, file, number] = key;
      if (number != 0 && !file.empty()) by_file[file].insert(number);
    }
  }
  return by_file;
}

void SourceTree::fill_in_own_lines(const SourceText& text) {
  const std::string home = calls_[0].home;
  for (const auto& [start_line, body] : bodies_) {
    // A runtime may not say where a function starts, so a few lines around the samples are
    // given.
    constexpr uint32_t kAround = 3;
    const uint32_t first =
        start_line != 0 ? start_line : std::max(body.first, kAround + 1) - kAround;
    const size_t last = start_line != 0 ? text.end_of_function(start_line, body.second)
                                        : size_t{body.second} + kAround;
    for (uint32_t number = first; number <= std::min(last, text.line_count()); ++number) {
      line_of(0, home, number);
    }
  }
}

std::vector<Listing::SourceRow> SourceTree::arrange(const Texts& texts) {
  std::vector<Listing::SourceRow> rows;
  if (code_lines().empty() && calls_.size() <= 1) return rows;
  if (const auto text = texts.find(calls_[0].home); text != texts.end()) {
    fill_in_own_lines(*text->second);
  }
  add_rows(calls_[0], Listing::kNone, texts, rows);
  return rows;
}

void SourceTree::add_rows(const Call& call, uint32_t parent, const Texts& texts,
                          std::vector<Listing::SourceRow>& rows) {
  const uint32_t depth = parent == Listing::kNone ? 0 : rows[parent].depth;
  for (const auto& [key, id] : call.lines) {
    const auto& [is_elsewhere, file, number] = key;
    Listing::SourceRow row{parent, depth, false, call.function, printable(file), number};
    row.label = number == 0              ? "?"
                : file == calls_[0].home ? std::to_string(number)
                                         : fmt::format("{}:{}", base_name(row.file), number);
    if (const auto text = texts.find(file); text != texts.end())
      row.text = text->second->line(number);
    const auto index = static_cast<uint32_t>(rows.size());
    lines_[id].row = index;
    rows.push_back(std::move(row));
    for (const auto& [callee, inner] : lines_[id].calls) {
      rows.push_back({index, depth + 1, true, callee.first, printable(callee.second)});
      add_rows(calls_[inner], static_cast<uint32_t>(rows.size() - 1), texts, rows);
    }
  }
}

}  // namespace unspool::code
