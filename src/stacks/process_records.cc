#include "stacks/process_records.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

namespace unspool::stacks {
namespace {

struct ThreadIds {
  Pid pid;
  Pid tid;
};

struct TaskRecord {
  Pid pid;
  Pid parent;
  Pid tid;
  Pid parent_tid;
};

struct MappingRecord {
  ThreadIds ids;
  uint64_t start;
  uint64_t size;
  uint64_t offset;
  uint32_t major;
  uint32_t minor;
  uint64_t inode;
  uint64_t inode_generation;
  uint32_t protection;
  uint32_t flags;
};

void handle_mapping(ByteReader& body, process::ProcessTable& processes) {
  const auto mapping = body.read<MappingRecord>();
  processes.on_map(mapping.ids.pid, mapping.ids.tid,
                   {.start = RuntimeAddress(mapping.start),
                    .end = RuntimeAddress(mapping.start + mapping.size),
                    .offset = FileOffset(mapping.offset),
                    .device = makedev(mapping.major, mapping.minor),
                    .inode = mapping.inode,
                    .executable = (mapping.protection & PROT_EXEC) != 0,
                    .path = std::string(process::without_deleted_mark(body.c_string())),
                    .generation = static_cast<uint32_t>(mapping.inode_generation)});
}

}  // namespace

void handle_process_record(ByteSpan record, Assembly& assembly) {
  if (assembly.options.tap) assembly.options.tap(RecordOrigin::perf, record);
  process::ProcessTable& processes = assembly.processes;
  ByteReader body(record);
  const auto header = body.read<perf_event_header>();
  if (header.type == PERF_RECORD_MMAP2) {
    handle_mapping(body, processes);
  } else if (header.type == PERF_RECORD_COMM) {
    const auto ids = body.read<ThreadIds>();
    processes.on_rename(ids.pid, ids.tid, std::string(body.c_string()),
                        (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0);
  } else if (header.type == PERF_RECORD_FORK) {
    const auto task = body.read<TaskRecord>();
    processes.on_fork(task.parent, task.parent_tid, task.pid, task.tid);
  } else if (header.type == PERF_RECORD_EXIT) {
    const auto task = body.read<TaskRecord>();
    processes.on_exit(task.pid, task.tid);
  } else if (header.type == PERF_RECORD_LOST) {
    assembly.log.verbose("process events were lost; reading /proc again");
    processes.on_records_lost(ByteReader(record).read<LostRecord>().time);
  }
}

}  // namespace unspool::stacks
