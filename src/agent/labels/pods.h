#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>

#include "base/log.h"
#include "net/backoff.h"
#include "net/endpoint.h"
#include "unspool/profile.h"

namespace unspool::agent {

// Labels by pod UID and by container ID.
using PodIndex = absl::flat_hash_map<std::string, profile::Labels>;

// From the JSON of a PodList. Throws if it is not one.
PodIndex index_pods(std::string_view list);

// The pods of one node, from the Kubernetes API. What we use of a pod never changes, so the API is
// asked only when a process turns up in one that is new.
class Pods {
 public:
  // `account` is a service account's folder, with `token` and `ca.crt`.
  Pods(std::string node, const std::string& account, Log& log);

  // Adds to a process's labels those of its pod and container, if it has them. This may wait for
  // the API, but for no more than a few seconds, and seldom while that is failing.
  void add_labels(profile::Labels& labels);

 private:
  const profile::Labels* find(const std::string& id) const;
  void refresh();

  std::string node_;
  net::Endpoint api_;
  Log& log_;
  PodIndex index_;
  PodIndex earlier_index_;  // In a rollout, one profile has both the old pod and the new.
  // When each of those that are not in the index was first missed.
  absl::flat_hash_map<std::string, uint64_t> missing_since_;
  uint64_t refreshed_at_ = 0;
  uint64_t next_try_ = 0;
  net::Backoff backoff_;
};

}  // namespace unspool::agent
