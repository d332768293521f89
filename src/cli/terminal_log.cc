#include "cli/terminal_log.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <string>

#include "base/text.h"

namespace unspool::cli {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

// Messages quote names that targets choose, which must not be able to drive the terminal.
std::string printable_lines(std::string_view text) {
  std::string result;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find('\n');
    result += printable(text.substr(0, end));
    if (end != std::string_view::npos) result += '\n';
  }
  return result;
}

void print(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

Log::Sink terminal_sink() {
  return [is_terminal = isatty(STDERR_FILENO) == 1, showing_progress = false](
             Severity severity, std::string_view text) mutable {
    if (severity == Severity::progress && !is_terminal) return;
    std::string line(showing_progress ? kClearLine : "");
    showing_progress = severity == Severity::progress && !text.empty();
    if (severity == Severity::progress) {
      line += printable(text);
    } else {
      line += fmt::format("unspool: {}{}\n", severity == Severity::warning ? "warning: " : "",
                          printable_lines(text));
    }
    print(line);
  };
}

size_t terminal_width(int fd) {
  winsize size{};
  return ioctl(fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void print_error(const Error& error) {
  print(fmt::format("unspool: error: {}\n", printable_lines(error.what())));
  if (!error.remedy().empty()) print(fmt::format("  {}\n", printable_lines(error.remedy())));
}

}  // namespace unspool::cli
