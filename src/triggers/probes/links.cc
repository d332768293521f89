#include "triggers/probes/links.h"

#include <linux/bpf.h>
#include <sys/syscall.h>

#include <algorithm>

namespace unspool::triggers {
namespace {

constexpr size_t kMostClosers = 32;

template <class Attributes>
UniqueFd bpf_call(bpf_cmd command, const Attributes& attributes) {
  return UniqueFd(static_cast<int>(syscall(SYS_bpf, command, &attributes, sizeof attributes)));
}

bool is_about_one_place(const Error& error) {
  const int number = error.error_number();
  return error.kind() != ErrorKind::permission && number != 0 && number != EMFILE &&
         number != ENFILE && number != ENOMEM && number != ESRCH;
}

}  // namespace

UniqueFd link_uprobes(int program, const std::string& path, const UprobeList& list, int pid) {
  const struct {
    int32_t program;
    uint32_t target;
    uint32_t attach_type;
    uint32_t link_flags;
    const char* path;
    const uint64_t* offsets;
    const uint64_t* semaphores;
    const uint64_t* cookies;
    uint32_t count;
    uint32_t flags;
    int32_t pid;
    uint32_t padding;
  } attributes{.program = program,
               .attach_type = kUprobeMultiLink,
               .path = path.c_str(),
               .offsets = list.offsets.data(),
               .semaphores = list.semaphores.data(),
               .cookies = list.cookies.data(),
               .count = static_cast<uint32_t>(list.offsets.size()),
               .pid = pid};
  return bpf_call(BPF_LINK_CREATE, attributes);
}

UniqueFd link_raw_tracepoint(int program, const std::string& tracepoint, uint64_t cookie) {
  const struct {
    const char* name;
    int32_t program;
    uint32_t padding;
    uint64_t cookie;
  } attributes{tracepoint.c_str(), program, 0, cookie};
  return bpf_call(BPF_RAW_TRACEPOINT_OPEN, attributes);
}

std::vector<Refusal> attach_all(size_t count, bool together,
                                absl::FunctionRef<UniqueFd(size_t, size_t)> attach,
                                std::vector<UniqueFd>& links) {
  std::vector<Refusal> refusals;
  std::vector<std::pair<size_t, size_t>> groups{{0, count}};
  while (count > 0 && !groups.empty()) {
    const auto [first, size] = groups.back();
    groups.pop_back();
    try {
      if (together || size == 1) {
        links.push_back(attach(first, size));
        continue;
      }
    } catch (const Error& error) {
      if (error.error_number() == EMFILE) {
        throw error.with_remedy(
            "here each probe takes a descriptor: match fewer, or raise 'ulimit -n'");
      }
      if (!is_about_one_place(error)) throw;
      if (size == 1) {
        refusals.push_back({first, error});
        continue;
      }
    }
    groups.emplace_back(first + (size / 2), size - (size / 2));
    groups.emplace_back(first, size / 2);
  }
  return refusals;
}

void report_refusals(std::span<const Refusal> refusals, size_t count, Log& log) {
  if (refusals.empty()) return;
  if (refusals.size() == count) throw Error(refusals.front().error);
  for (const Refusal& refusal : refusals) log.verbose("{}", refusal.error.what());
  log.warn("left out {} places that the kernel refuses (-v lists them): {}", refusals.size(),
           refusals.front().error.what());
}

void announce_slow_exit(size_t count, Log& log) {
  constexpr size_t kMany = 100;  // The kernel takes up to a tenth of a second to remove each.
  if (count > kMany)
    log.notice("this kernel removes probes one by one, so {} make for a slow exit", count);
}

void LinkCloser::close(std::vector<UniqueFd> links) {
  std::erase_if(workers_, [](const std::future<void>& worker) {
    return worker.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  const std::scoped_lock lock(mutex_);
  for (UniqueFd& link : links) {
    waiting_.push_back(std::move(link));
    if (working_ == kMostClosers) continue;
    workers_.push_back(std::async(std::launch::async, &LinkCloser::work, this));
    ++working_;
  }
}

void LinkCloser::work() {
  for (UniqueFd link;; link.reset()) {
    const std::scoped_lock lock(mutex_);
    if (waiting_.empty()) {
      --working_;
      return;
    }
    link = std::move(waiting_.back());
    waiting_.pop_back();
  }
}

}  // namespace unspool::triggers
