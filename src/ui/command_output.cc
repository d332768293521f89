#include "ui/command_output.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/eventfd.h>

#include <array>

#include "base/error.h"
#include "base/file.h"
#include "base/units.h"

namespace unspool::ui {

CommandOutput::CommandOutput()
    : copies_(isatty(STDOUT_FILENO) == 0), stop_(eventfd(0, EFD_CLOEXEC)) {
  // Most programs hold their lines back unless they write to a terminal.
  std::array<int, 2> ends{-1, -1};
  const bool has_terminal = !copies_ && openpty(&ends[0], &ends[1], nullptr, nullptr, nullptr) == 0;
  if (!stop_ || (!has_terminal && pipe(ends.data()) != 0)) {
    throw Error::from_errno("can't take the command's output");
  }
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  reader_.reset(ends[0]);
  writer_.reset(ends[1]);
}

void CommandOutput::start(OutputLog& log, std::function<void()> on_failure) {
  thread_.start(
      "unspool-output", [this, &log](const std::stop_token&) { carry(log); },
      std::move(on_failure));
}

CommandOutput::~CommandOutput() { eventfd_write(stop_.get(), 1); }

void CommandOutput::carry(OutputLog& log) const {
  std::array<char, 64 * kKiB> buffer;  // All that a pipe holds, so one read finishes it.
  std::array<pollfd, 2> fds{{{reader_.get(), POLLIN, 0}, {stop_.get(), POLLIN, 0}}};
  for (bool copies = copies_; fds[1].revents == 0;) {
    if (poll(fds.data(), fds.size(), -1) <= 0 || fds[0].revents == 0) continue;
    const ssize_t size = read(reader_.get(), buffer.data(), buffer.size());
    if (size <= 0) return;
    const std::string_view bytes(buffer.data(), size);
    log.add_output(bytes);
    try {
      if (copies) write_all(STDOUT_FILENO, bytes, "standard output");
    } catch (const Error& error) {
      log.add_message(fmt::format("unspool: warning: {}", error.what()));
      copies = false;
    }
  }
}

}  // namespace unspool::ui
