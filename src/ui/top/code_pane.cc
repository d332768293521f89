// The tab with one function's source above its instructions.

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "code/annotator.h"
#include "code/listing_text.h"
#include "ui/top/pane.h"

namespace unspool::ui {
namespace {

using code::Listing;
using code::TextRow;
using Kind = TextRow::Kind;

// One of the two lists. The cursor counts the rows under the heading.
struct List {
  size_t size() const { return rows.empty() ? 0 : rows.size() - 1; }
  const TextRow& at(int index) const { return rows[index + 1]; }
  const TextRow* current() const {
    return std::cmp_less(cursor.index, size()) ? &at(cursor.index) : nullptr;
  }

  // Moves to the next or previous row that passes, if there is one.
  void step_to(int step, const std::function<bool(const TextRow&)>& passes) {
    for (int index = cursor.index + step; index >= 0 && std::cmp_less(index, size());
         index += step) {
      if (passes(at(index))) return show(index);
    }
  }

  // Moves to the row with the highest score, unless every score is negative.
  void go_to_best(const std::function<int64_t(const TextRow&)>& score_of) {
    int64_t best = -1;
    for (int index = 0; std::cmp_less(index, size()); ++index) {
      const int64_t score = score_of(at(index));
      if (score > best) show(index);
      best = std::max(best, score);
    }
  }

  // A row that is off the screen comes to its middle.
  void show(int index) {
    cursor.index = index;
    is_to_be_centred = true;
  }

  void fit() {
    const int height = std::max(0, area.height - 1);
    const bool is_off_screen = cursor.index < cursor.first || cursor.index >= cursor.first + height;
    if (std::exchange(is_to_be_centred, false) && is_off_screen)
      cursor.first = cursor.index - (height / 2);
    cursor.fit(size(), height);
  }

  std::vector<TextRow> rows;
  ListCursor cursor;
  Area area;  // Within the pane's.
  bool is_to_be_centred = false;
};

class CodePane final : public Pane {
 public:
  CodePane(const Focus& focus, const code::Options& options, Log& log)
      : focus_(focus), annotator_(options, log) {}

  void draw(Terminal& terminal, Area area) override {
    const Snapshot& snapshot = focus_.snapshot();
    if (!snapshot.subject) {
      costs_.reset();
      terminal.put(area.top, 0, terminal.columns(), "There are no functions yet.", {Paint::faint});
      return;
    }
    update(snapshot, *snapshot.subject);
    const int row = draw_notes(terminal, area.top);
    const int room = std::max(0, area.height - row);
    const int upper =
        instructions_.rows.empty() ? room : std::min<int>(source_.rows.size(), room / 2);
    source_.area = {row, upper};
    instructions_.area = {row + upper, room - upper};
    for (List* list : {&source_, &instructions_}) draw_list(terminal, area.top, *list);
  }

  bool handle(const Input& input) override {
    if (!costs_) return false;
    if (input.key == kClick) {
      active_ = input.row < instructions_.area.top || instructions_.rows.empty() ? &source_
                                                                                 : &instructions_;
    }
    if (input.key == kEnter && follow_jump()) return true;
    if (input.key == kEnter || input.key == kLeft || input.key == kRight) {
      if (!other().rows.empty()) active_ = &other();
      return true;
    }
    if (input.key == ']' || input.key == '[') {
      active_->step_to(input.key == ']' ? 1 : -1,
                       [](const TextRow& row) { return row.has_cost && row.kind != Kind::block; });
    } else if (!active_->cursor.move({input.key, input.row - active_->area.top - 1})) {
      return false;
    }
    follow_cursor();
    return true;
  }

  std::string description() const override {
    const Snapshot& snapshot = focus_.snapshot();
    if (!costs_) return "";
    const int64_t total = costs_->function.total;
    return fmt::format("total {} ({})  {}  {}", snapshot.share(total), snapshot.value(total),
                       key_.name, key_.file);
  }

  std::string_view hints() const override {
    return "] [ costs  Enter follow  h l switch  Esc back";
  }

 private:
  List& other() { return active_ == &source_ ? instructions_ : source_; }

  // A live profile gains locations all the time, and only then is the function listed again.
  void update(const Snapshot& snapshot, const code::Subject& subject) {
    const bool is_new_function = !costs_ || subject.key != key_;
    if (!is_new_function && snapshot.status.version == version_ && snapshot.query == query_) return;
    const bool has_same_links =
        !is_new_function && snapshot.status.generation == generation_ &&
        std::ranges::equal(listing_.links, subject.spots, {}, &Listing::Link::location,
                           &code::Subject::Spot::location);
    if (!has_same_links) listing_ = annotator_.list(subject);
    key_ = subject.key;
    query_ = snapshot.query;
    version_ = snapshot.status.version;
    generation_ = snapshot.status.generation;
    const code::ListingCosts& costs = costs_.emplace(listing_, snapshot.visits);
    source_.rows = source_rows(listing_, costs, code::Folding::none);
    instructions_.rows = instruction_rows(listing_, costs, code::Folding::none);
    if (!is_new_function) return;
    active_ = source_.rows.empty() ? &instructions_ : &source_;
    active_->cursor = other().cursor = {};
    active_->go_to_best([&](const TextRow& row) { return weight_of(row); });
    follow_cursor();
  }

  int64_t weight_of(const TextRow& row) const {
    if (!costs_ || (row.kind != Kind::source && row.kind != Kind::instruction)) return -1;
    return (row.kind == Kind::source ? costs_->source : costs_->instructions)[row.index].total;
  }

  // Whether the instruction belongs to that source row, or to a call that was inlined there.
  bool belongs_to(const TextRow& instruction, const TextRow& source) const {
    if (instruction.kind != Kind::instruction || source.kind != Kind::source) return false;
    uint32_t row = listing_.instructions[instruction.index].source;
    while (row != Listing::kNone && row != source.index) row = listing_.source[row].parent;
    return row != Listing::kNone;
  }

  // Of the list that is not active.
  bool is_linked(const TextRow& row) const {
    const TextRow* chosen = active_->current();
    if (chosen == nullptr) return false;
    if (active_ == &source_) return belongs_to(row, *chosen);
    return chosen->kind == Kind::instruction && row.kind == Kind::source &&
           listing_.instructions[chosen->index].source == row.index;
  }

  void follow_cursor() {
    other().go_to_best([&](const TextRow& row) { return is_linked(row) ? weight_of(row) : -1; });
  }

  bool follow_jump() {
    const TextRow* jump = active_->current();
    if (jump == nullptr || jump->kind != Kind::instruction) return false;
    const uint32_t block = listing_.instructions[jump->index].target;
    if (block == Listing::kNone) return false;
    instructions_.go_to_best([&](const TextRow& row) {
      return row.kind == Kind::instruction && row.index == listing_.blocks[block].first ? 0 : -1;
    });
    follow_cursor();
    return true;
  }

  // A note may be all that says that the source does not match, so it is wrapped rather than cut.
  // Returns how many rows they took.
  int draw_notes(Terminal& terminal, int top) const {
    constexpr size_t kMostNotes = 3;
    std::vector<std::string> notes = listing_.notes;
    if (notes.size() > kMostNotes) {
      notes.resize(kMostNotes);
      notes.back() = "More files are missing or may not match; 'unspool annotate' lists them.";
    }
    int rows = 0;
    const int width = std::max(1, terminal.columns());
    for (const std::string& note : notes) {
      for (const auto piece : absl::StrSplit(note, absl::ByLength(width))) {
        terminal.put(top + rows++, 0, width, printable({piece.data(), piece.size()}),
                     {Paint::faint});
      }
    }
    return rows;
  }

  void draw_list(Terminal& terminal, int top, List& list) {
    if (list.rows.empty() || list.area.height == 0) return;
    list.fit();
    int screen_row = top + list.area.top;
    terminal.put(screen_row, 0, terminal.columns(), list.rows.front().text, {Paint::strong});
    for (int index = list.cursor.first; index < list.cursor.end; ++index) {
      const TextRow& row = list.at(index);
      const Paint paint = &list == active_ && index == list.cursor.index ? Paint::selected
                          : &list != active_ && is_linked(row)           ? Paint::match
                          : row.has_cost                                 ? Paint::plain
                                                                         : Paint::faint;
      terminal.put(++screen_row, 0, terminal.columns(), row.text, {paint});
    }
  }

  const Focus& focus_;
  code::Annotator annotator_;

  // What the listing and its costs were made from.
  code::FunctionKey key_;
  Query query_;
  uint64_t version_ = 0;
  uint64_t generation_ = 0;

  Listing listing_;
  std::optional<code::ListingCosts> costs_;
  List source_;
  List instructions_;
  List* active_ = &source_;
};

}  // namespace

std::unique_ptr<Pane> make_code_pane(const Focus& focus, const code::Options& options, Log& log) {
  return std::make_unique<CodePane>(focus, options, log);
}

}  // namespace unspool::ui
