#include "agent/labels/pods.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <nlohmann/json.hpp>

#include <set>

#include "base/environment.h"
#include "base/error.h"
#include "profile/label_keys.h"

namespace unspool::agent {
namespace {

using nlohmann::json;
using profile::Labels;

constexpr uint64_t kMostListBytes = 32 * kMiB;
constexpr uint64_t kLeastInterval = kSecond;
constexpr uint64_t kLongestInterval = 600 * kSecond;
constexpr size_t kMostMissing = 4096;

net::Endpoint connect(const std::string& account) {
  std::string host = first_in_environment({"KUBERNETES_SERVICE_HOST"});
  if (host.empty()) {
    throw Error(ErrorKind::usage, "--kubernetes needs the address of the API")
        .with_remedy("run in a pod, or set KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT");
  }
  if (host.find(':') != std::string::npos) host = '[' + host + ']';
  return {
      fmt::format("https://{}:{}", host, first_in_environment({"KUBERNETES_SERVICE_PORT"}, "443")),
      {.transport = {.ca_file = account + "/ca.crt",
                     .timeout_ns = 3 * kSecond,
                     .ignores_proxies = true},
       .token_file = account + "/token"}};
}

// Most of a list is of no use to us, and would take ten times its size as a tree.
json parse_what_is_needed(std::string_view list) {
  static const std::set<std::string, std::less<>> kUnused{"spec",  "managedFields", "conditions",
                                                          "state", "lastState",     "volumeMounts"};
  return json::parse(list, [](int /*depth*/, json::parse_event_t event, const json& value) {
    return event != json::parse_event_t::key || !kUnused.contains(value.get<std::string>());
  });
}

const json& member(const json& object, const char* name) {
  static const json kNothing;
  return object.contains(name) ? object[name] : kNothing;
}

std::string text(const json& object, const char* name) {
  const json& value = member(object, name);
  return value.is_string() ? value.get<std::string>() : "";
}

// A CronJob names each Job for the minute that it was due, counted from 1970. Empty for other Jobs.
std::string cron_job_of(const std::string& job) {
  // A date such as 20260301 is less, and so is not taken for a minute.
  constexpr uint64_t kMinuteIn2019 = 26'000'000;
  constexpr uint64_t kMinutesInDay = uint64_t{24} * 60;
  const size_t dash = job.rfind('-');
  uint64_t minute = 0;
  const bool is_due = dash != std::string::npos &&
                      absl::SimpleAtoi(job.substr(dash + 1), &minute) && minute >= kMinuteIn2019 &&
                      minute < (epoch_ns() / (60 * kSecond)) + kMinutesInDay;
  return is_due ? job.substr(0, dash) : "";
}

Labels labels_of_pod(const json& metadata) {
  Labels labels;
  profile::set_label(labels, profile::key::kPod, text(metadata, "name"));
  profile::set_label(labels, profile::key::kPodUid, text(metadata, "uid"));
  profile::set_label(labels, profile::key::kNamespace, text(metadata, "namespace"));
  profile::set_label(
      labels, profile::key::kService,
      text(member(metadata, "annotations"), "resource.opentelemetry.io/service.name"));
  for (const json& owner : member(metadata, "ownerReferences")) {
    std::string kind = text(owner, "kind");
    std::string name = text(owner, "name");
    // A static pod's owner is its node, which says nothing of what it runs.
    if (member(owner, "controller") != true || kind == "Node") continue;
    // A Deployment names its ReplicaSets so, which saves us the right to read them.
    const std::string suffix = '-' + text(member(metadata, "labels"), "pod-template-hash");
    if (kind == "ReplicaSet" && name.ends_with(suffix)) {
      kind = "Deployment";
      name.resize(name.size() - suffix.size());
    }
    if (const std::string cron_job = cron_job_of(name); kind == "Job" && !cron_job.empty()) {
      profile::set_label(labels, "k8s.job.name", name);
      kind = "CronJob";
      name = cron_job;
    }
    profile::set_label(labels, profile::key::kOwnerKind, kind);
    profile::set_label(labels, profile::key::kOwner, name);
    profile::set_label(labels, fmt::format("k8s.{}.name", absl::AsciiStrToLower(kind)), name);
  }
  return labels;
}

void index_pod(const json& pod, PodIndex& index) {
  const json& metadata = member(pod, "metadata");
  const Labels labels = index[text(metadata, "uid")] = labels_of_pod(metadata);
  // A static pod's cgroup has this instead of its UID.
  index[text(member(metadata, "annotations"), "kubernetes.io/config.mirror")] = labels;
  for (const char* group :
       {"containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses"}) {
    for (const json& container : member(member(pod, "status"), group)) {
      const std::string id = text(container, "containerID");  // "containerd://ID"
      profile::set_label(index[id.substr(id.rfind('/') + 1)] = labels, profile::key::kContainerName,
                         text(container, "name"));
    }
  }
  index.erase("");
}

}  // namespace

PodIndex index_pods(std::string_view list) {
  PodIndex index;
  try {
    const json parsed = parse_what_is_needed(list);
    for (const json& pod : parsed.at("items")) index_pod(pod, index);
  } catch (const json::exception&) {
    throw Error(ErrorKind::bad_input, "the reply is not a list of pods");
  }
  return index;
}

Pods::Pods(std::string node, const std::string& account, Log& log)
    : node_(std::move(node)), api_(connect(account)), log_(log) {
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-'; };
  if (!std::ranges::all_of(node_, is_allowed)) {
    throw Error(ErrorKind::usage, "--kubernetes: '{}' is not the name of a node", node_);
  }
}

void Pods::add_labels(Labels& labels) {
  profile::set_label(labels, profile::key::kNode, node_);
  const std::string uid(profile::label_in(labels, profile::key::kPodUid));
  if (uid.empty()) return;
  const std::string container(profile::label_in(labels, profile::key::kContainer));
  if (const std::string& wanted = container.empty() ? uid : container; !find(wanted)) {
    // Some never appear, like a pod's sandbox: the longer one is missing, the less often we ask.
    if (missing_since_.size() >= kMostMissing) missing_since_.clear();
    const uint64_t now = monotonic_ns();
    const uint64_t since = missing_since_.try_emplace(wanted, now).first->second;
    const uint64_t missed_for = refreshed_at_ - std::min(refreshed_at_, since);
    const uint64_t interval = std::clamp(missed_for, kLeastInterval, kLongestInterval);
    if (now >= next_try_ && now - refreshed_at_ >= interval) refresh();
  }
  const Labels* found = find(container);
  if (found == nullptr) found = find(uid);
  if (found == nullptr) return;
  for (const auto& [name, value] : *found) profile::set_label(labels, name, value);
}

const Labels* Pods::find(const std::string& id) const {
  for (const PodIndex* index : {&index_, &earlier_index_}) {
    if (const auto found = index->find(id); found != index->end()) return &found->second;
  }
  return nullptr;
}

void Pods::refresh() {
  try {
    // Version 0 is answered from the API server's cache rather than from etcd.
    const net::HttpReply reply = api_.perform(
        {.method = "GET",
         .url = "/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName%3D" + node_,
         .headers = {"Accept: application/json"},
         .most_reply_bytes = kMostListBytes});
    if (!reply.is_success()) throw Error(ErrorKind::system, "{}", reply.summary());
    earlier_index_ = std::exchange(index_, index_pods(reply.body));
    refreshed_at_ = monotonic_ns();
    backoff_.reset();
  } catch (const Error& error) {
    next_try_ = monotonic_ns() + backoff_.next(kLeastInterval);
    log_.warn("new pods have no labels, because they can't be listed: {}", error.what());
  }
}

}  // namespace unspool::agent
