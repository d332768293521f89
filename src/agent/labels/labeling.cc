#include "agent/labels/labeling.h"

#include <absl/strings/ascii.h>
#include <sys/utsname.h>

#include "agent/labels/pods.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "profile/label_keys.h"

namespace unspool::agent {
namespace {

using namespace profile;

Labels machine_labels() {
  utsname system{};
  uname(&system);
  return {{std::string(profile::key::kHost), system.nodename},
          {std::string(profile::key::kKernel), system.release}};
}

std::string_view service_of(const Thread& thread) {
  const std::string own_variable =
      std::string(profile::key::kEnvironmentPrefix) + "OTEL_SERVICE_NAME";
  for (const std::string_view name : {std::string_view(own_variable), profile::key::kService,
                                      profile::key::kOwner, profile::key::kPod}) {
    if (const std::string_view value = profile::label_in(thread.labels, name); !value.empty())
      return value;
  }
  // A container's unit is its runtime's, and a user's manager runs anything at all.
  const std::string_view unit = profile::label_in(thread.labels, profile::key::kUnit);
  if (unit.ends_with(".service") && !unit.starts_with("user@") &&
      profile::label_in(thread.labels, profile::key::kContainer).empty()) {
    return unit.substr(0, std::min(unit.find('@'), unit.rfind('.')));
  }
  // The kernel numbers its threads: "kworker/3:1".
  const std::string_view name = thread.process_name;
  return name.empty() || name[0] == '/' ? "unknown_service" : name.substr(0, name.find('/'));
}

bool matches_rule(const Thread& thread, const Labels::value_type& rule) {
  const auto& [name, glob] = rule;
  if (name == profile::key::kThreadName) return matches_glob(glob, thread.name);
  if (name == profile::key::kPid) return matches_glob(glob, std::to_string(thread.pid));
  // People know a script by the name that ps shows, and not by its interpreter's file.
  if (name == profile::key::kProcessName && matches_glob(glob, thread.process_name)) return true;
  return matches_glob(glob, std::string(profile::label_in(thread.labels, name)));
}

}  // namespace

Labels::value_type parse_label(std::string_view text) {
  const size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
  if (equals == std::string_view::npos || name.empty() || !absl::ascii_isalpha(name[0]) ||
      !std::ranges::all_of(name, is_allowed)) {
    throw Error(ErrorKind::usage, "'{}' is not KEY=VALUE", text)
        .with_remedy("a key is a letter, and then letters, digits, '_' and '.'");
  }
  if (std::max(equals, text.size() - equals - 1) > profile::kMostValueBytes) {
    throw Error(ErrorKind::usage, "a key or value is over the limit of {} bytes",
                profile::kMostValueBytes);
  }
  return {std::string(name), std::string(text.substr(equals + 1))};
}

Labeling::Labeling(LabelOptions options, Log& log) : options_(std::move(options)) {
  if (options_.kubernetes_node.empty()) return;
  pods_ = std::make_unique<Pods>(options_.kubernetes_node, options_.kubernetes_account, log);
}

Labeling::~Labeling() = default;

void Labeling::complete(Profile& profile) {
  const Labels machine = machine_labels();
  for (Thread& thread : profile.threads) {
    for (const auto& [name, value] : machine) profile::set_label(thread.labels, name, value);
    profile::set_label(thread.labels, profile::key::kProcessName,
                       base_name(profile::label_in(thread.labels, profile::key::kExecutable)));
    if (pods_) pods_->add_labels(thread.labels);
    profile::set_label(thread.labels, profile::key::kService, service_of(thread));
    for (const auto& [name, value] : options_.fixed) profile::set_label(thread.labels, name, value);
    std::ranges::sort(thread.labels);
  }
}

bool Labeling::is_wanted(const Thread& thread) const {
  const auto matches = [&](const Labels::value_type& rule) { return matches_rule(thread, rule); };
  return (options_.includes.empty() || std::ranges::any_of(options_.includes, matches)) &&
         std::ranges::none_of(options_.excludes, matches);
}

size_t Labeling::select(Profile& profile) const {
  std::vector<bool> wanted;
  wanted.reserve(profile.threads.size());
  for (const Thread& thread : profile.threads) wanted.push_back(is_wanted(thread));
  return std::erase_if(profile.samples,
                       [&](const Sample& sample) { return !wanted[sample.thread]; });
}

}  // namespace unspool::agent
