#pragma once

// The environment variables that OpenTelemetry defines for its exporters. An empty one is unset.

#include "base/environment.h"
#include "base/log.h"
#include "unspool/profile.h"
#include "unspool/push_settings.h"

namespace unspool::agent {

struct OtlpExporter {
  Receiver receiver;
  OtlpDialect dialect;
};

// Whether the variables name a server, and do not switch exporting off.
bool asks_for_otlp(const Environment& environment);

// The server that the variables name, or else OpenTelemetry's default. Throws if one is unusable.
OtlpExporter otlp_exporter(const Environment& environment);

// The server at `url`. The variables say how to reach it, unless they are meant for another.
OtlpExporter otlp_exporter(const Environment& environment, const std::string& url);

// From OTEL_RESOURCE_ATTRIBUTES and OTEL_SERVICE_NAME.
profile::Labels resource_labels(const Environment& environment, Log& log);

}  // namespace unspool::agent
