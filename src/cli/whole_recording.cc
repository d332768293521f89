#include "cli/whole_recording.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/byte_reader.h"
#include "base/error.h"
#include "base/file.h"
#include "formats/pprof.h"
#include "formats/read.h"

namespace unspool::cli {
namespace {

using namespace profile;

constexpr size_t kSamplesInBatch = 20'000;

}  // namespace

void WholeRecording::add(const Profile& latest, bool is_last) {
  if (!has_failed_ && batch_.profile().samples.size() >= kSamplesInBatch) write_batch();
  batch_.merge(latest, [&](const Sample& sample) {
    return is_last || !latest.events[sample.event].is_snapshot();
  });
}

void WholeRecording::write_batch() {
  std::string pprof;
  formats::write_pprof(batch_.profile(), 0, formats::append_to(pprof));
  try {
    if (!file_) file_ = make_temporary_file();
    write_all(file_.get(), pprof, "a temporary file");
  } catch (const Error& error) {
    log_.warn("{}, so the recording for -o is kept in memory; set TMPDIR", error.what());
    has_failed_ = true;
    return;
  }
  sizes_.push_back(pprof.size());
  batch_ = {};
}

Profile WholeRecording::finish() && {
  Builder whole;
  uint64_t offset = 0;
  for (const uint64_t size : sizes_) {
    Bytes pprof(size);
    if (!read_exactly(file_.get(), std::exchange(offset, offset + size), pprof)) {
      throw Error::from_errno("can't read the recording back from its temporary file");
    }
    whole.merge(formats::parse_profile(as_text(pprof), log_));
  }
  whole.merge(batch_.profile());
  return std::move(whole.profile());
}

}  // namespace unspool::cli
