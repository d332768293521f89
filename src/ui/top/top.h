#pragma once

#include <array>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "ui/shared_profile.h"
#include "ui/top/bars.h"
#include "ui/top/prompt.h"

namespace unspool::ui {

// The terminal view: takes input, keeps the snapshot fresh, and draws.
class Top {
 public:
  Top(Terminal& terminal, const SharedProfile& profile, const OutputLog& output, Query query,
      const code::Options& code_options, Log& log);

  // Until the user quits, or `stop`.
  void run(const std::stop_token& stop);

 private:
  void refresh();
  void draw();
  std::string last_line() const;

  void handle(Input input);
  void handle_prompt(char32_t key);
  void handle_command(char32_t key);
  void handle_live_command(char32_t key);
  void show_tab(Tab tab);
  void go_back();
  void save(const std::string& path);

  Terminal& terminal_;
  const SharedProfile& profile_;
  // A copy, since samples arrive late, and live memory is freed, while the view is frozen.
  std::optional<SharedProfile> frozen_;
  code::Options code_options_;
  Log& log_;
  Query query_;
  Focus focus_;
  uint64_t next_refresh_ = 0;

  std::array<std::unique_ptr<Pane>, kTabCount> panes_;
  Tab tab_ = kFlameTab;
  Tab tab_before_code_ = kFlameTab;
  std::optional<Prompt> prompt_;
  std::string message_;  // Shown until the next key.
  bool shows_help_ = false;
  bool has_quit_ = false;
};

}  // namespace unspool::ui
