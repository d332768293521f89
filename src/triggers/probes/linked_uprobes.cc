// Probes each process through links of its own, or every user of a file at once. Children inherit
// no link. Nor can these uprobes' perf events be made inheritable, as that would make the target's
// fork fail.

#include <algorithm>

#include "base/file.h"
#include "perf/perf_event.h"
#include "triggers/probes/links.h"
#include "triggers/probes/small_programs.h"
#include "triggers/probes/uprobe_method.h"

namespace unspool::triggers {
namespace {

// Whether the kernel has uprobe multi-links that work. Linux 6.6 to 6.9 have them, but take a
// process id to mean its first thread alone. The fix for that also made a negative id invalid,
// which is how it is detected here.
bool has_multi_links() {
  const UniqueFd program = load_idle_program(BPF_PROG_TYPE_KPROBE, kUprobeMultiLink);
  const uint64_t offset = 0;
  const auto fails_with = [&](int pid, int number) {
    return !link_uprobes(program.get(), "/", {.offsets = {&offset, 1}}, pid) && errno == number;
  };
  return program && fails_with(0, EBADF) && fails_with(-1, EINVAL);
}

// The kernel picks out a process by the address space of one thread. The first thread gives up its
// address space if it exits before the others, and is then of no use for that.
bool has_first_thread(Pid pid) {
  char first = 0;
  return readlink(process::proc_path(pid, "exe").c_str(), &first, 1) > 0 ||
         process::threads_of(pid).size() <= 1;
}

// The points in one file, as the parallel arrays that the kernel takes.
struct FilePoints {
  elf::FilePtr file;
  std::vector<ElfAddress> addresses;
  std::vector<uint64_t> offsets;
  std::vector<uint64_t> semaphores;
  std::vector<uint64_t> cookies;
};

std::vector<FilePoints> by_file(std::span<const UprobePoint> points) {
  std::vector<FilePoints> files;
  for (const UprobePoint& point : points) {
    auto file = std::ranges::find(files, point.file, &FilePoints::file);
    if (file == files.end()) file = files.insert(file, {point.file});
    file->addresses.push_back(point.address);
    file->offsets.push_back(offset_in(*point.file, point.address));
    file->semaphores.push_back(point.semaphore ? offset_in(*point.file, *point.semaphore) : 0);
    file->cookies.push_back(point.cookie);
  }
  return files;
}

// Attaches by multi-links where they work, and otherwise by a perf event for each point. The
// caller's thread adds the first points; the collection thread then calls it under the collector's
// lock.
class LinkedUprobes final : public UprobeMethod {
 public:
  LinkedUprobes(CookieProgram& program, Workspace& workspace)
      : program_(program), workspace_(workspace) {
    if (has_multi_links_) {
      program.expect_links(kUprobeMultiLink);
    } else if (const auto type = try_read_number("/sys/bus/event_source/devices/uprobe/type")) {
      event_type_ = static_cast<uint32_t>(*type);
    } else {
      throw Error(ErrorKind::unsupported, "this kernel has no uprobes")
          .with_remedy("use one built with CONFIG_UPROBE_EVENTS, and mount /sys");
    }
  }

  UprobeGroup add(std::span<const UprobePoint> points, UprobeLinks& links) override {
    workspace_.log.verbose("attaching to {} instructions by {}", points.size(),
                           has_multi_links_ ? "multi-links" : "perf events");
    if (!has_multi_links_) announce_slow_exit(points.size(), workspace_.log);
    groups_.push_back(by_file(points));
    for (auto& [pid, own] : links) enter(groups_.size() - 1, pid, Heirs::none, own);
    return groups_.size() - 1;
  }

  void enter(UprobeGroup group, Pid pid, Heirs /*heirs*/, std::vector<UniqueFd>& links) override {
    for (const FilePoints& file : groups_[group]) attach(file, pid, links);
  }

  bool is_inherited() const override { return false; }

 private:
  // Returns the thread by which the kernel is to pick out the process, or zero for no thread. With
  // zero the probes go into every process, and the BPF program picks out `pid` by the cookie.
  Pid thread_to_go_by(Pid pid) const {
    if (pid == kEveryProcess || has_first_thread(pid)) return pid;
    if (!program_.has_whole_cookies()) {
      workspace_.log.notice(
          "process {} has lost its first thread, so its probes will end with another", pid);
      return process::read_maps(pid).tid;
    }
    workspace_.log.notice("process {} has lost its first thread, so it is probed file-wide", pid);
    return 0;
  }

  void attach(const FilePoints& points, Pid pid, std::vector<UniqueFd>& links) {
    const std::string path = descriptor_path(points.file->fd());
    std::vector<uint64_t> cookies = points.cookies;
    for (uint64_t& cookie : cookies) cookie |= uint64_t{pid} << 32;
    const auto filter = static_cast<int>(thread_to_go_by(pid));

    const auto link = [&](size_t first, size_t count) {
      const std::string name =
          fmt::format("{} at {:#x}", points.file->path(), points.addresses[first].value);
      if (has_multi_links_) {
        UniqueFd made = link_uprobes(program_.fd(), path,
                                     {std::span(points.offsets).subspan(first, count),
                                      std::span(points.semaphores).subspan(first, count),
                                      std::span(cookies).subspan(first, count)},
                                     filter);
        if (!made) throw Error::from_errno("can't probe {}", name);
        return made;
      }
      perf_event_attr attr = perf::new_perf_attr(event_type_, points.semaphores[first] << 32);
      attr.uprobe_path = reinterpret_cast<uintptr_t>(path.c_str());
      attr.probe_offset = points.offsets[first];
      // The program runs on every CPU, whichever CPU the event is opened on.
      const int cpu = filter != 0 ? -1 : static_cast<int>(workspace_.target.cpus().front());
      return program_.attach_to_event(
          perf::open_perf_event(attr, filter != 0 ? filter : -1, cpu, name), cookies[first]);
    };
    try {
      report_refusals(attach_all(cookies.size(), has_multi_links_, link, links), cookies.size(),
                      workspace_.log);
    } catch (const Error& error) {
      if (error.error_number() != ESRCH) throw;
    }
  }

  CookieProgram& program_;
  Workspace& workspace_;
  bool has_multi_links_ = has_multi_links();
  uint32_t event_type_ = 0;
  std::vector<std::vector<FilePoints>> groups_;
};

}  // namespace

std::unique_ptr<UprobeMethod> make_linked_uprobes(CookieProgram& program, Workspace& workspace) {
  return std::make_unique<LinkedUprobes>(program, workspace);
}

}  // namespace unspool::triggers
