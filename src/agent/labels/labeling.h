#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/log.h"
#include "unspool/profile.h"

namespace unspool::agent {

class Pods;

struct LabelOptions {
  profile::Labels fixed;     // These override any others.
  profile::Labels includes;  // Keys and globs. If there are any, a thread must match one.
  profile::Labels excludes;  // It must match none.
  std::string kubernetes_node;
  std::string kubernetes_account = "/var/run/secrets/kubernetes.io/serviceaccount";
};

// From "KEY=VALUE". Throws if the key is not one that every receiver takes.
profile::Labels::value_type parse_label(std::string_view text);

// Completes the labels that the session gave each thread, and selects threads by them.
class Labeling {
 public:
  Labeling(LabelOptions options, Log& log);
  ~Labeling();

  void complete(profile::Profile& profile);
  // Erases the samples of threads that the rules exclude, and returns how many.
  size_t select(profile::Profile& profile) const;

 private:
  bool is_wanted(const profile::Thread& thread) const;

  LabelOptions options_;
  std::unique_ptr<Pods> pods_;
};

}  // namespace unspool::agent
