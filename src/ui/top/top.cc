#include "ui/top/top.h"

#include <fmt/core.h>

#include <ctime>

#include "base/error_text.h"
#include "base/output_file.h"
#include "base/text.h"
#include "code/outputs.h"

namespace unspool::ui {
namespace {

using namespace profile;
using Status = SharedProfile::Status;

constexpr int kTabsRow = 1;
constexpr int kRowsAbove = 2;
constexpr int kRowsBelow = 2;

char32_t without_vim(char32_t key) {
  switch (key) {
    case 'h': return kLeft;
    case 'j': return kDown;
    case 'k': return kUp;
    case 'l': return kRight;
    case 'g': return kHome;
    case 'G': return kEnd;
    case 'B' - '@': return kPageUp;
    case 'F' - '@': return kPageDown;
    default: return key;
  }
}

std::string fresh_file_name() {
  const time_t now = time(nullptr);
  tm local{};
  std::array<char, 64> name{};
  strftime(name.data(), name.size(), "profile-%Y%m%d-%H%M%S.html", localtime_r(&now, &local));
  return name.data();
}

}  // namespace

Top::Top(Terminal& terminal, const SharedProfile& profile, const OutputLog& output, Query query,
         const code::Options& code_options, Log& log)
    : terminal_(terminal),
      profile_(profile),
      code_options_(code_options),
      log_(log),
      query_(std::move(query)) {
  panes_[kFlameTab] = make_flame_pane(focus_);
  panes_[kFunctionTab] = make_function_pane(focus_, [this] {
    focus_.move_to(CallTree::kRoot);
    focus_.step_to_match(1);
    tab_ = kFlameTab;
  });
  panes_[kTreeTab] = make_tree_pane(focus_);
  panes_[kTaskTab] = make_task_pane(focus_, [this](const Task& task) {
    query_.task = task;
    tab_ = kFlameTab;
  });
  panes_[kOutputTab] = make_output_pane(output);
  panes_[kCodeTab] = make_code_pane(focus_, code_options, log);
}

void Top::run(const std::stop_token& stop) {
  constexpr int kLongestWaitMs = 100;
  refresh();
  while (!has_quit_ && !stop.stop_requested()) {
    draw();
    if (const std::optional<Input> input = terminal_.next_input(kLongestWaitMs)) handle(*input);
    const Snapshot& shown = focus_.snapshot();
    if (query_ != shown.query || (!query_.is_frozen && monotonic_ns() >= next_refresh_ &&
                                  profile_.status().version != shown.status.version)) {
      refresh();
    }
  }
}

void Top::refresh() {
  // A large profile is refreshed less often, so that it takes a tenth of a CPU at most.
  constexpr uint64_t kRestPerWork = 9;
  const uint64_t started = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  focus_.show([&] {
    return (frozen_ ? *frozen_ : profile_).read([&](const Profile& profile, const Status& status) {
      return std::make_unique<Snapshot>(profile, status, query_);
    });
  });
  next_refresh_ = monotonic_ns() + (kRestPerWork * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - started));
}

void Top::draw() {
  const Area area{kRowsAbove, std::max(0, terminal_.rows() - kRowsAbove - kRowsBelow)};
  const int below = area.top + area.height;
  const int columns = terminal_.columns();
  terminal_.blank();
  if (shows_help_) {
    draw_help(terminal_, area);
  } else {
    panes_[tab_]->draw(terminal_, area);
    terminal_.put(below, 0, columns, panes_[tab_]->description());
  }
  draw_heading(terminal_, 0, focus_.snapshot());
  draw_tabs(terminal_, kTabsRow, tab_, focus_);
  const bool is_hint = !prompt_ && message_.empty() && focus_.search().empty();
  terminal_.put(below + 1, 0, columns, printable(last_line()),
                {is_hint ? Paint::faint : Paint::strong});
  terminal_.show();
}

std::string Top::last_line() const {
  if (shows_help_) return "Any key goes back";
  if (!message_.empty()) return message_;
  if (prompt_ && prompt_->purpose == Prompt::Purpose::save) {
    return fmt::format("Save as: {}_", prompt_->text);
  }
  if (prompt_ || !focus_.search().empty()) {
    return fmt::format("/{}{}  {} matched{}", focus_.search(), prompt_ ? "_" : "",
                       focus_.snapshot().share(focus_.matched_weight()),
                       prompt_ ? "" : "  n N next, previous  Esc clear");
  }
  const bool is_live = focus_.snapshot().status.stage == Stage::live;
  return fmt::format("? help  q quit  / search  {}{}", panes_[tab_]->hints(),
                     is_live ? "  Space freeze  m mode" : "");
}

void Top::handle(Input input) {
  message_.clear();
  if (std::exchange(shows_help_, false)) return;
  if (prompt_) {
    handle_prompt(input.key);
  } else if (input.key == kClick && input.row == kTabsRow) {
    show_tab(tab_at(input.column).value_or(tab_));
  } else if (!panes_[tab_]->handle(
                 {without_vim(input.key), input.row - kRowsAbove, input.column})) {
    handle_command(input.key);
  }
}

void Top::handle_prompt(char32_t key) {
  const bool is_search = prompt_->purpose == Prompt::Purpose::search;
  if (key == kEscape) prompt_->text.clear();
  prompt_->edit(key);
  if (is_search) focus_.set_search(prompt_->text);
  if (key != kEnter && key != kEscape) return;
  const std::string text = std::exchange(prompt_, std::nullopt)->text;
  if (text.empty()) return;
  if (is_search) {
    panes_[tab_]->handle({'n'});
  } else {
    save(text);
  }
}

void Top::handle_command(char32_t key) {
  if (key >= '1' && key < '1' + kTabCount) show_tab(static_cast<Tab>(key - '1'));
  switch (key) {
    case '\t': show_tab(static_cast<Tab>((tab_ + 1) % kTabCount)); break;
    case kBackTab: show_tab(static_cast<Tab>((tab_ + kTabCount - 1) % kTabCount)); break;
    case 'a': show_tab(tab_ == kCodeTab ? tab_before_code_ : kCodeTab); break;
    case kEscape: go_back(); break;
    case '/':
      prompt_.emplace();
      focus_.set_search("");
      break;
    case '*': focus_.search_for(focus_.snapshot().frame_of(focus_.cursor())); break;
    case 'i': query_.inverted = !query_.inverted; break;
    case 'e': query_.event = (query_.event + 1) % focus_.snapshot().events.size(); break;
    case 'w': prompt_ = {Prompt::Purpose::save, fresh_file_name()}; break;
    case '?': shows_help_ = true; break;
    case 'q': has_quit_ = true; break;
    default:
      if (focus_.snapshot().status.stage != Stage::file) handle_live_command(key);
  }
}

void Top::handle_live_command(char32_t key) {
  if (key == ' ' || key == 'z') {
    query_.is_frozen = !query_.is_frozen;
    frozen_.reset();
    if (query_.is_frozen) {
      profile_.read([&](const Profile& profile, const Status& status) {
        frozen_.emplace(profile, status.stage);
      });
    }
  } else if (key == 'm') {
    query_.mode = static_cast<Mode>((static_cast<size_t>(query_.mode) + 1) % kModeNames.size());
  } else if (key == 'r' && focus_.snapshot().status.stage == Stage::live) {
    query_.reset_at_ns = focus_.snapshot().end_ns;
  }
}

// The code is that of the function under the cursor, or else of the one with the most self cost.
void Top::show_tab(Tab tab) {
  if (tab == tab_) return;
  query_.annotated.reset();
  if (tab == kCodeTab) {
    const Snapshot& snapshot = focus_.snapshot();
    const ShownFunction* function = panes_[tab_]->function();
    for (const Cost& cost : snapshot.costs) {
      if (function != nullptr && function->kind != FrameKind::marker) break;
      function = &snapshot.frames[cost.frame];
    }
    if (function != nullptr) query_.annotated = {function->name, function->file};
    tab_before_code_ = tab_;
  }
  tab_ = tab;
}

void Top::go_back() {
  if (tab_ == kCodeTab) {
    show_tab(tab_before_code_);
  } else if (!focus_.search().empty()) {
    focus_.set_search("");
  } else if (focus_.zoom() != CallTree::kRoot) {
    focus_.zoom_to(CallTree::kRoot);
  } else {
    query_.task.reset();
  }
}

void Top::save(const std::string& path) {
  try {
    if (path == "-" || path == "/dev/stdout") throw Error(ErrorKind::usage, "name a file");
    code::suffix_for(path);
    OutputFile file(path, invoking_user());
    profile_.read([&](const Profile& profile, const Status&) {
      code::write_output(path, profile, query_.event, code_options_, log_,
                         [&](std::string_view piece) { file.write(piece); });
    });
    file.commit();
    message_ = "Wrote " + path;
  } catch (const Error& error) {
    message_ = in_full(error);
  }
}

}  // namespace unspool::ui
