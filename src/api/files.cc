#include "unspool/files.h"

#include "base/output_file.h"
#include "formats/format.h"
#include "formats/read.h"

namespace unspool {

void write_profile(const profile::Profile& profile, const std::string& path,
                   std::string_view shown_event) {
  const formats::Format& format = formats::format_for(path);
  OutputFile file(path);
  format.write(profile, formats::find_event(profile.events, shown_event),
               [&file](std::string_view piece) { file.write(piece); });
  file.commit();
}

std::string encode_profile(const profile::Profile& profile, std::string_view format,
                           std::string_view shown_event) {
  std::string bytes;
  formats::format_for(format).write(profile, formats::find_event(profile.events, shown_event),
                                    formats::append_to(bytes));
  return bytes;
}

profile::Profile read_profile(const std::string& path, const Messages& messages) {
  Log log(messages);
  return formats::read_profile(path, log);
}

}  // namespace unspool
