#pragma once

// Every file that -o can write: the formats that need only the profile, and those that need its
// programs too.

#include <string_view>
#include <vector>

#include "base/log.h"
#include "code/options.h"
#include "formats/byte_sink.h"
#include "unspool/profile.h"

namespace unspool::code {

std::vector<std::string_view> output_suffixes();

// The one that a file's name asks for. Throws if there is none.
std::string_view suffix_for(std::string_view path);

// Such a file keeps little of a profile, and can't be made of every one.
bool is_for_compiler(std::string_view path);

void write_output(std::string_view path, const profile::Profile& profile, profile::EventId shown,
                  const Options& options, Log& log, const formats::ByteSink& sink);

}  // namespace unspool::code
