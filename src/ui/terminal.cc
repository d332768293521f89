#include "ui/terminal.h"

#include <fcntl.h>
#include <langinfo.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <csignal>
#include <cwchar>
#include <string>

#include "base/error.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <term.h>

// term.h makes a macro of every capability's name.
#undef columns

namespace unspool::ui {
namespace {

constexpr size_t kShades = 3;

struct Look {
  attr_t attributes;
  short ink;                         // Negative for the terminal's own.
  short fill;                        // Among eight colours.
  std::array<short, kShades> fills;  // Among 256.
};

// In the order of Paint.
constexpr std::array<Look, 13> kLooks{{
    {A_NORMAL, -1, -1, {-1, -1, -1}},
    {A_DIM, -1, -1, {-1, -1, -1}},
    {A_BOLD, -1, -1, {-1, -1, -1}},
    {A_NORMAL, COLOR_GREEN, -1, {-1, -1, -1}},
    {A_BOLD, COLOR_RED, -1, {-1, -1, -1}},
    {A_REVERSE | A_BOLD, -1, -1, {-1, -1, -1}},
    {A_UNDERLINE, COLOR_BLACK, COLOR_MAGENTA, {213, 213, 213}},
    {A_NORMAL, COLOR_BLACK, COLOR_YELLOW, {215, 216, 214}},
    {A_NORMAL, COLOR_BLACK, COLOR_CYAN, {111, 117, 153}},
    {A_NORMAL, COLOR_BLACK, COLOR_GREEN, {114, 115, 150}},
    {A_NORMAL, COLOR_BLACK, COLOR_GREEN, {147, 141, 183}},
    {A_NORMAL, COLOR_BLACK, COLOR_WHITE, {250, 252, 248}},
    {A_NORMAL, COLOR_BLACK, COLOR_RED, {210, 203, 210}},
}};

constexpr std::array<std::pair<wint_t, Key>, 11> kKeys{{
    {KEY_ENTER, kEnter},
    {KEY_BACKSPACE, kBackspace},
    {KEY_BTAB, kBackTab},
    {KEY_LEFT, kLeft},
    {KEY_RIGHT, kRight},
    {KEY_UP, kUp},
    {KEY_DOWN, kDown},
    {KEY_PPAGE, kPageUp},
    {KEY_NPAGE, kPageDown},
    {KEY_HOME, kHome},
    {KEY_END, kEnd},
}};

// All that a signal handler needs to give the screen back, since it may not call ncurses.
struct {
  int fd = -1;
  termios modes{};
  std::string sequence;
} rescue;

constexpr std::array kFatalSignals{SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,  SIGFPE,
                                   SIGSEGV, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGSYS};

void restore_and_die(int signal) {
  [[maybe_unused]] const ssize_t written =
      write(rescue.fd, rescue.sequence.data(), rescue.sequence.size());
  tcsetattr(rescue.fd, TCSANOW, &rescue.modes);
  raise(signal);
}

void handle_fatal_signals(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESETHAND;
  for (const int signal : kFatalSignals) sigaction(signal, &action, nullptr);
}

// ncurses' handlers for these must run on the thread that draws.
void mask_screen_signals(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGWINCH, SIGTSTP}) sigaddset(&signals, signal);
  pthread_sigmask(how, &signals, nullptr);
}

void define_colours() {
  constexpr short kTrueBlack = 16;
  if (!has_colors() || start_color() != OK || use_default_colors() != OK) return;
  for (size_t index = 0; index < kLooks.size() * kShades; ++index) {
    const Look& look = kLooks[index / kShades];
    const bool is_rich = COLORS >= 256 && look.fill >= 0;
    init_pair(static_cast<short>(index + 1), is_rich ? kTrueBlack : look.ink,
              is_rich ? look.fills[index % kShades] : look.fill);
  }
}

// Takes one character off the front; '?' stands for one that the locale can't show.
wchar_t take_character(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const size_t size = std::clamp<size_t>(std::countl_one(lead), 1, text.size());
  wchar_t character = size == 1 ? lead : lead & (0x7f >> size);
  for (const char next : text.substr(1, size - 1)) character = (character << 6) | (next & 0x3f);
  text.remove_prefix(size);
  return wcwidth(character) < 0 ? L'?' : character;
}

// A press and its release can come as one key, as from a tap; the newest is given first.
std::optional<Input> read_mouse() {
  std::optional<Input> input;
  for (MEVENT event{}; getmouse(&event) == OK;) {
    if (event.bstate & BUTTON4_PRESSED) input = {kWheelUp};
    if (event.bstate & BUTTON5_PRESSED) input = {kWheelDown};
    if (event.bstate & BUTTON1_PRESSED) input = {kClick, event.y, event.x};
  }
  return input;
}

}  // namespace

struct Terminal::State {
  std::unique_ptr<FILE, int (*)(FILE*)> file{fopen("/dev/tty", "r+e"), fclose};
  const char* type = nullptr;  // $TERM, if null.
  SCREEN* screen = nullptr;
};

Terminal::Terminal() : state_(std::make_unique<State>()) {
  if (!state_->file) {
    throw Error(ErrorKind::usage, "there is no terminal to draw on")
        .with_remedy("use 'unspool report' or 'unspool serve', or ssh -t");
  }
  setlocale(LC_CTYPE, "");
  mask_screen_signals(SIG_BLOCK);
  // Servers seldom know the newest terminals, which all understand xterm's sequences.
  const int fd = fileno(state_->file.get());
  int reason = 0;
  if (setupterm(nullptr, fd, &reason) != OK) state_->type = "xterm-256color";
  if (setupterm(state_->type, fd, &reason) != OK || cursor_address == nullptr) {
    throw Error(ErrorKind::unsupported, "the terminal that TERM names can't move its cursor")
        .with_remedy("set TERM, such as to xterm-256color");
  }
}

Terminal::~Terminal() { leave(); }

void Terminal::enter() {
  FILE* const file = state_->file.get();
  rescue.fd = fileno(file);
  tcgetattr(rescue.fd, &rescue.modes);
  rescue.sequence = "\033[?1006;1000l";  // No mouse.
  for (const char* part : {exit_attribute_mode, cursor_normal, keypad_local, exit_ca_mode}) {
    if (part != nullptr) rescue.sequence += part;
  }
  state_->screen = newterm(state_->type, file, file);
  if (state_->screen == nullptr) throw Error(ErrorKind::system, "can't set the terminal up");
  handle_fatal_signals(restore_and_die);
  mask_screen_signals(SIG_UNBLOCK);
  cbreak();
  noecho();
  curs_set(0);
  keypad(stdscr, true);
  set_escdelay(25);
  mouseinterval(0);
  mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, nullptr);
  define_colours();
}

void Terminal::leave() {
  if (state_->screen == nullptr) return;
  endwin();
  handle_fatal_signals(SIG_DFL);
  mask_screen_signals(SIG_BLOCK);
  state_->screen = nullptr;
}

int Terminal::rows() const { return getmaxy(stdscr); }

int Terminal::columns() const { return getmaxx(stdscr); }

bool Terminal::has_unicode() const { return std::string_view(nl_langinfo(CODESET)) == "UTF-8"; }

void Terminal::blank() { werase(stdscr); }

void Terminal::put(int row, int column, int width, std::string_view text, Style style) {
  int room = std::min(width, columns() - column);
  if (room <= 0 || wmove(stdscr, row, column) != OK) return;
  // In a narrow box, one more letter tells more than the mark of a cut.
  const int mark = width_of(text) > room && room > 4 ? 1 : 0;
  std::wstring cells;
  while (!text.empty()) {
    const wchar_t character = take_character(text);
    if (wcwidth(character) > room - mark) break;
    room -= wcwidth(character);
    cells += character;
  }
  cells.append(mark, has_unicode() ? L'…' : L'~').append(room - mark, L' ');

  const auto paint = static_cast<size_t>(style.paint);
  const auto pair = static_cast<short>((paint * kShades) + (style.shade % kShades) + 1);
  wattr_set(stdscr, kLooks[paint].attributes, COLORS > 0 ? pair : short{0}, nullptr);
  waddwstr(stdscr, cells.c_str());
}

void Terminal::show() { wrefresh(stdscr); }

std::optional<Input> Terminal::next_input(int timeout_ms) {
  wtimeout(stdscr, timeout_ms);
  wint_t key = 0;
  const int kind = wget_wch(stdscr, &key);
  if (kind == OK) return Input{key == '\x7f' || key == '\b' ? kBackspace : char32_t{key}};
  if (kind == ERR) {
    pollfd hung_up{fileno(state_->file.get()), 0, 0};
    if (poll(&hung_up, 1, 0) > 0) throw Error(ErrorKind::system, "the terminal has gone");
    return std::nullopt;
  }
  if (key == KEY_MOUSE) return read_mouse();
  const auto* const known = std::ranges::find(kKeys, key, &std::pair<wint_t, Key>::first);
  return known == kKeys.end() ? std::nullopt : std::optional(Input{known->second});
}

int width_of(std::string_view text) {
  int width = 0;
  while (!text.empty()) width += wcwidth(take_character(text));
  return width;
}

}  // namespace unspool::ui
