#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace unspool::process {

struct Process;

using Labels = std::vector<std::pair<std::string, std::string>>;
using LabelsPtr = std::shared_ptr<const Labels>;

// Says what can be known of a process only while it lives. If it has gone, Process::labels are
// still those that it last had, or its parent's.
using Labeler = std::function<LabelsPtr(const Process&)>;

}  // namespace unspool::process
