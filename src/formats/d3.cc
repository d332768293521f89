#include "formats/json_formats.h"
#include "formats/json_writer.h"
#include "profile/call_tree.h"

namespace unspool::formats {

using namespace profile;

void write_d3(const Profile& profile, EventId shown, const ByteSink& sink) {
  const FrameTable frames(profile, Granularity::source);
  const CallTree tree(profile, frames, {.event = shown});
  JsonWriter json(sink);
  tree.walk(
      [&](NodeId id) {
        const ShownFunction* const frame =
            id == CallTree::kRoot ? nullptr : &frames[tree[id].frame];
        json.open('{').member("name", frame != nullptr ? frame->with_file(frame->name) : "all");
        json.member("value", tree[id].total);
        if (frame != nullptr && frame->kind == FrameKind::kernel) json.member("libtype", "kernel");
        json.key("children").open('[');
        return true;
      },
      [&](NodeId) { json.close().close(); });
}

}  // namespace unspool::formats
