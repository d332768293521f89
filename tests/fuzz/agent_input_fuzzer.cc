// What the agent reads from servers, from its spool, and from /proc.

#include <cstddef>
#include <cstdint>
#include <string>

#include "agent/labels/cgroup.h"
#include "agent/labels/pods.h"
#include "base/error.h"
#include "net/grpc.h"
#include "push/delivery/parcel.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace unspool::agent;
  const std::string text(reinterpret_cast<const char*>(data), size);
  read_cgroup_facts(text);
  unspool::net::read_grpc_reply({200, "", {{"grpc-status", "0"}}, text});
  unspool::net::read_grpc_reply(
      {200, "", {{"grpc-status", "8"}, {"grpc-message", text}, {"grpc-status-details-bin", text}}});
  try {
    if (text.starts_with('{')) {
      index_pods(text);
    } else {
      unspool::push::Parcel::deserialize(text).unpack();
    }
  } catch (const unspool::Error&) {  // NOLINT(bugprone-empty-catch): refusing is right.
  }
  return 0;
}
