#pragma once

#include <span>
#include <string>

#include "formats/byte_sink.h"
#include "unspool/profile.h"

namespace unspool::formats {

struct OtlpOptions {
  // Threads' labels are those of their process, and so go on its resource instead of its samples.
  bool labels_describe_process = false;
  std::span<const std::string> file_hashes;  // Each object's "htlhash", by ObjectId; or none.
};

// An ExportProfilesServiceRequest, which is also a ProfilesData, in the layout of OTLP 1.10. It has
// a resource for each process.
std::string encode_otlp(const profile::Profile& profile, const OtlpOptions& options = {});

void write_otlp(const profile::Profile& profile, profile::EventId shown, const ByteSink& sink);

}  // namespace unspool::formats
