#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/log.h"
#include "elf/debug_files.h"
#include "probes/plans/plan.h"
#include "probes/sites/finder.h"

namespace unspool::probes {

// One request at one site.
struct Watch {
  size_t request = 0;
  Site site;
  Plan plan;
  Returns returns;  // Of a paired user site.
};

struct SelectionOptions {
  SearchArea search_area;
  std::vector<std::string> debug_folders;
  uint64_t text_limit = kDefaultTextLimit;
  bool errors_only = false;
  bool always_pair = false;  // Wherever the site returns.
  bool counts_only = false;  // Nothing is fetched, so no types are read.
};

// Everything that some requests come to, checked and ready to attach.
class Selection {
 public:
  // Throws if a request matches nothing that can be probed, or has a mistake at all of its sites.
  Selection(std::vector<Request> requests, const SelectionOptions& options, Log& log);

  const std::vector<Request>& requests() const { return requests_; }
  const std::vector<Watch>& watches() const { return watches_; }

 private:
  void add(size_t index, std::vector<Site> sites, const std::set<CodePlace>& timed,
           const SelectionOptions& options, Log& log);

  std::vector<Request> requests_;
  elf::DebugFiles debug_files_;
  Finder finder_;
  std::vector<Watch> watches_;
};

}  // namespace unspool::probes
