#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "net/http_server.h"
#include "unspool/profile.h"
#include "unspool/pusher.h"

namespace unspool::agent {

// How the agent is doing, at one moment.
struct Status {
  profile::Quality samples;  // Since it started.
  uint64_t excluded = 0;
  uint64_t profiles = 0;
  uint64_t skipped_dumps = 0;
  uint64_t restarts = 0;
  uint64_t files_held = 0;
  bool is_paused = false;
  bool is_stuck = false;

  uint64_t budget_bytes = 0;
  uint64_t own_bytes = 0;
  uint64_t kernel_bytes = 0;
  std::vector<DeliveryStats> deliveries;
  std::vector<ShippingStats> shipments;
};

// /metrics, in Prometheus's text format, and /healthz.
net::HttpResponse status_page(const std::string& path, const Status& status);

}  // namespace unspool::agent
