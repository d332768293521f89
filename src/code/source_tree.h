#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>

#include "code/listing.h"
#include "code/source_text.h"
#include "code/subject.h"

namespace unspool::code {

// Arranges a function's lines, with each inlined call's lines under the line that makes it.
class SourceTree {
 public:
  using LineId = uint32_t;
  using Texts = std::map<std::string, std::shared_ptr<const SourceText>>;  // By path.

  // `positions` start with the function's own. Returns the innermost line.
  LineId add_sampled(std::span<const Position> positions) { return add(positions, true); }
  // The same, but it stops at the line of a call in which no sample was taken. Most calls are such.
  LineId add_unsampled(std::span<const Position> positions) { return add(positions, false); }

  // The lines that have code, by file.
  std::map<std::string, std::set<uint32_t>> code_lines() const;

  // Call this last. The function's own lines are all given, and an inlined call's only if they have
  // code.
  std::vector<Listing::SourceRow> arrange(const Texts& texts);
  uint32_t row_of(LineId line) const { return lines_[line].row; }

 private:
  struct Call {
    std::string function;
    std::string home;
    // By whether they are outside `home`, by file and by number.
    std::map<std::tuple<bool, std::string, uint32_t>, LineId> lines;
  };

  struct Line {
    std::map<std::pair<std::string, std::string>, uint32_t> calls;  // By function and home.
    uint32_t row = Listing::kNone;
  };

  LineId add(std::span<const Position> positions, bool is_sampled);
  LineId line_of(uint32_t call, const std::string& file, uint32_t number);
  void fill_in_own_lines(const SourceText& text);
  void add_rows(const Call& call, uint32_t parent, const Texts& texts,
                std::vector<Listing::SourceRow>& rows);

  std::vector<Call> calls_;  // The first is the function itself.
  std::vector<Line> lines_;
  // The first and last known lines of each of the function's bodies. Overloads have one each.
  std::map<uint32_t, std::pair<uint32_t, uint32_t>> bodies_;  // By start line.
};

}  // namespace unspool::code
