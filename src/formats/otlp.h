#pragma once

#include <span>
#include <string>

#include "formats/sink.h"
#include "profile/profile.h"

namespace unspool::formats {

// An ExportProfilesServiceRequest, which is also a ProfilesData, in the layout of OTLP 1.10. It has
// a resource for each process and holds only what `samples` refer to, so a large profile can be
// sent in parts. `resource` adds attributes to every process, and may override service.name.
std::string encode_otlp(const profile::Profile& profile, std::span<const profile::Sample> samples,
                        const profile::Labels& resource = {});

void write_otlp(const profile::Profile& profile, profile::EventId shown, const Sink& sink);

}  // namespace unspool::formats
