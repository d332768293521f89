#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/log.h"
#include "elf/debug_files.h"
#include "probes/plans/plan.h"
#include "probes/sites/finder.h"

namespace unspool::probes {

// One request as it applies to one of the sites that it matched.
struct Watch {
  size_t request = 0;
  Site site;
  Plan plan;
  Returns returns;  // Where calls end. Found only for a user function whose return is wanted.
  StandIns stand_ins;
  Purpose purpose = Purpose::trace;  // The request's.
};

struct WatchOptions {
  SearchArea search_area;
  std::vector<std::string> debug_folders;
  uint64_t text_limit = kDefaultTextLimit;
  bool errors_only = false;
  bool always_pair = false;  // Pairs entry with return at every site that returns.
};

// Resolves requests into sites and plans that are checked and ready to attach. It is built on the
// caller's thread and never changes afterwards, so the collection thread and the writing thread
// read it without a lock.
class WatchList {
 public:
  // Throws if a request matches nothing that can be probed, or has a mistake at all of its sites.
  WatchList(std::vector<Request> requests, const WatchOptions& options, Log& log);

  const std::vector<Request>& requests() const { return requests_; }
  const std::vector<Watch>& watches() const { return watches_; }

 private:
  void add(size_t index, std::vector<Site> sites, const std::set<CodeAddress>& timed,
           const WatchOptions& options, Log& log);
  void choose_stand_ins(Log& log);

  std::vector<Request> requests_;
  elf::DebugFiles debug_files_;
  Finder finder_;
  std::vector<Watch> watches_;
};

}  // namespace unspool::probes
