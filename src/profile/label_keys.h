#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "unspool/profile.h"

namespace unspool::profile {

// Labels have the names of OpenTelemetry's semantic conventions, where there is one.
namespace key {
constexpr std::string_view kService = "service.name";
constexpr std::string_view kHost = "host.name";
constexpr std::string_view kKernel = "os.version";
constexpr std::string_view kExecutable = "process.executable.path";
constexpr std::string_view kCgroup = "process.linux.cgroup";
constexpr std::string_view kEnvironmentPrefix = "process.environment_variable.";
constexpr std::string_view kUnit = "systemd.unit";
constexpr std::string_view kContainer = "container.id";
constexpr std::string_view kContainerName = "k8s.container.name";
constexpr std::string_view kNamespace = "k8s.namespace.name";
constexpr std::string_view kNode = "k8s.node.name";
constexpr std::string_view kOwnerKind = "k8s.owner.kind";
constexpr std::string_view kOwner = "k8s.owner.name";
constexpr std::string_view kPod = "k8s.pod.name";
constexpr std::string_view kPodUid = "k8s.pod.uid";
// A process without a file, such as a kernel thread, goes by Thread::process_name instead.
constexpr std::string_view kProcessName = "process.executable.name";

// A profile keeps these in each Thread's own fields.
constexpr std::string_view kPid = "process.pid";
constexpr std::string_view kThreadName = "thread.name";

// These are labels of contexts. The two ids are in lowercase hex.
constexpr std::string_view kTrace = "trace_id";
constexpr std::string_view kSpan = "span_id";
constexpr std::string_view kCall = "call";  // Counts the calls that --during chose at their return.
}  // namespace key

// Longer values are cut. Pyroscope refuses a profile for one over 2,048 bytes.
constexpr size_t kMostValueBytes = 512;

// Empty if there is no such label.
inline std::string_view label_in(const profile::Labels& labels, std::string_view name) {
  const auto found = std::ranges::find(labels, name, &profile::Labels::value_type::first);
  return found == labels.end() ? std::string_view() : found->second;
}

// A label of the sample's context hides one of its thread that has the same key.
inline std::string_view label_of(const Profile& profile, const Sample& sample,
                                 std::string_view name) {
  const std::string_view own =
      sample.context == kNoContext ? "" : label_in(profile.contexts[sample.context], name);
  return own.empty() ? label_in(profile.threads[sample.thread].labels, name) : own;
}

// An empty value removes the label.
inline void set_label(profile::Labels& labels, std::string_view name, std::string_view value) {
  std::string copy(value.substr(0, kMostValueBytes));
  std::erase_if(labels, [&](const auto& label) { return label.first == name; });
  if (!copy.empty()) labels.emplace_back(name, std::move(copy));
}

}  // namespace unspool::profile
