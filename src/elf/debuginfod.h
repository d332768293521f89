#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "base/log.h"
#include "base/unique_fd.h"

namespace unspool::elf {

// Downloads from the servers in DEBUGINFOD_URLS, and does nothing if that is unset. Servers that
// stay silent for DEBUGINFOD_TIMEOUT seconds (10 by default) are left alone for ten minutes, and no
// download takes over five. May be used from any thread.
class Debuginfod {
 public:
  enum class Kind : uint8_t { debug_info, executable, source };

  explicit Debuginfod(Log& log);
  ~Debuginfod();

  // None if no server has it. `name` is the path of a source file, or else only for messages.
  UniqueFd fetch(Kind kind, const std::string& build_id, const std::string& name);

 private:
  class Client;

  Log* log_;
  std::mutex mutex_;  // One request at a time, so that a silent server costs one timeout.
  std::unique_ptr<Client> client_;
  uint64_t resume_ns_ = 0;
};

}  // namespace unspool::elf
