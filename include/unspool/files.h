#pragma once

#include <string>
#include <string_view>

#include "unspool/messages.h"
#include "unspool/profile.h"

namespace unspool {

// The name's ending picks the format, as with -o. The file appears whole or not at all. A format
// with room for one event holds `shown_event`, by default the first.
void write_profile(const profile::Profile& profile, const std::string& path,
                   std::string_view shown_event = {});

// The bytes of such a file. `format` is its ending, like ".pb.gz" or ".otlp".
std::string encode_profile(const profile::Profile& profile, std::string_view format,
                           std::string_view shown_event = {});

// Reads pprof, folded text, perf.data or the text of `perf script`, whatever the file is called.
profile::Profile read_profile(const std::string& path, const Messages& messages = {});

}  // namespace unspool
