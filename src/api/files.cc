#include "unspool/files.h"

#include "base/output_file.h"
#include "code/outputs.h"
#include "formats/format.h"
#include "import/read.h"

namespace unspool {
namespace {

void encode(const profile::Profile& profile, std::string_view name, std::string_view shown_event,
            const formats::ByteSink& sink) {
  Log silent;
  code::write_output(name, profile, formats::find_event(profile.events, shown_event), {}, silent,
                     sink);
}

}  // namespace

void write_profile(const profile::Profile& profile, const std::string& path,
                   std::string_view shown_event) {
  code::suffix_for(path);
  OutputFile file(path);
  encode(profile, path, shown_event, [&file](std::string_view piece) { file.write(piece); });
  file.commit();
}

std::string encode_profile(const profile::Profile& profile, std::string_view format,
                           std::string_view shown_event) {
  std::string bytes;
  encode(profile, format, shown_event, formats::append_to(bytes));
  return bytes;
}

profile::Profile read_profile(const std::string& path, const Messages& messages) {
  Log log(messages);
  symbols::Symbolizer symbolizer({}, log);
  return import::read_profile(path, symbolizer, log);
}

}  // namespace unspool
