#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace unspool::ui {

// Text on the terminal's own background, then the fills of boxes.
enum class Paint : uint8_t {
  plain,
  faint,
  strong,
  good,
  bad,
  selected,
  match,
  native,
  kernel,
  jit,
  interpreted,
  marker,
  truncated,
};

struct Style {
  Paint paint = Paint::plain;
  size_t shade = 0;  // Any number: it picks among like fills, so that neighbours differ.
};

// Keys without a character; they are past the end of Unicode.
enum Key : char32_t {
  kEnter = '\n',
  kEscape = '\033',
  kBackspace = 0x110000,
  kBackTab,
  kLeft,
  kRight,
  kUp,
  kDown,
  kPageUp,
  kPageDown,
  kHome,
  kEnd,
  kClick,
  kWheelUp,
  kWheelDown,
};

struct Input {
  char32_t key = 0;
  int row = 0;  // Of a click.
  int column = 0;
};

// The controlling terminal, whatever our standard streams are. There can be only one.
class Terminal {
 public:
  // Throws if there is none. Sets the locale and blocks signals, so construct it before any thread.
  Terminal();
  ~Terminal();

  // Between these, on one thread, the screen is ours. It is also given back if a signal kills us.
  void enter();
  void leave();

  int rows() const;
  int columns() const;
  bool has_unicode() const;

  void blank();
  // Fills `width` columns with printable UTF-8, cut short or padded.
  void put(int row, int column, int width, std::string_view text, Style style = {});
  void show();

  // Nothing if none comes in time, or the size changed. Throws if the terminal has gone.
  std::optional<Input> next_input(int timeout_ms);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// How many columns printable UTF-8 takes.
int width_of(std::string_view text);

}  // namespace unspool::ui
