// record_capture EVENT: runs ./program, and writes what a replay needs to the current folder.
// scripts/captures calls it.
#include <poll.h>

#include <filesystem>

#include "base/error.h"
#include "base/output_file.h"
#include "capture/session.h"
#include "capture_file.h"

using namespace unspool;

namespace {

template <class T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Kernel frames could be named only by the kernel that they came from.
bool has_kernel_frames(stacks::RecordOrigin origin, ByteSpan record) {
  const auto stack = ByteReader(record).read<unspool::abi::stack_record>();
  return origin == stacks::RecordOrigin::bpf && stack.header.kind == unspool::abi::RECORD_STACK &&
         stack.kernel_frames != 0;
}

void move_perf_map(Pid pid) {
  const std::filesystem::path map = fmt::format("/tmp/perf-{}.map", pid);
  if (!std::filesystem::exists(map)) return;
  std::filesystem::create_directory("tmp");
  std::filesystem::copy(map, "tmp");
  std::filesystem::remove(map);
}

}  // namespace

int main(int argc, char** argv) try {
  std::string records;
  append(records, captures::layout_stamp());
  stacks::Options options;
  options.target.launch.command = {"./program"};
  options.tap = [&records](stacks::RecordOrigin origin, ByteSpan record) {
    if (has_kernel_frames(origin, record)) return;
    append(records, captures::EntryHeader{static_cast<uint32_t>(origin),
                                          static_cast<uint32_t>(record.size())});
    records.append(as_text(record)).append(-record.size() % 8, '\0');
  };

  Log log(Severity::notice, [](Severity, std::string_view text) { fmt::print("{}\n", text); });
  const EventOptions events{.names = {argv + 1, argv + argc}, .frequency = 199};
  capture::Session session(options, triggers::plan_events(events, {}, options, log), log);
  session.start();
  pollfd finished{session.finished_fd(), POLLIN, 0};
  poll(&finished, 1, -1);
  session.stop();

  move_perf_map(session.child()->pid());
  OutputFile file("records");
  file.write(records);
  file.commit();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
