#pragma once

#include <span>
#include <string_view>

#include "formats/byte_sink.h"
#include "unspool/profile.h"

namespace unspool::formats {

struct Format {
  std::string_view suffix;
  // A format with room for one event holds `shown`; the others open on it.
  void (*write)(const profile::Profile& profile, profile::EventId shown, const ByteSink& sink);
};

std::span<const Format> all_formats();

// The format that a file's name asks for; "-" is folded text. Throws if there is none.
const Format& format_for(std::string_view path);

// The event called `name`, or the first if that is empty. Throws if there is none.
profile::EventId find_event(std::span<const profile::Event> events, std::string_view name);

}  // namespace unspool::formats
