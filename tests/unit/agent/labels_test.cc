#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <random>

#include "agent/labels/cgroup.h"
#include "agent/labels/pods.h"
#include "base/error.h"
#include "profile/label_keys.h"

namespace unspool::agent {
namespace {

using testing::FieldsAre;

TEST(Cgroup, ReadsEachRuntimesSpelling) {
  const std::string id(64, 'a');
  const std::string uid = "0f5e2b1c-7a3d-4e6f-9b8a-1c2d3e4f5a6b";
  const std::string slice = "kubepods-besteffort-pod0f5e2b1c_7a3d_4e6f_9b8a_1c2d3e4f5a6b.slice";
  const auto expect = [](const std::string& path, const std::string& unit,
                         const std::string& container, const std::string& pod) {
    EXPECT_THAT(read_cgroup_facts("0::" + path + "\n"), FieldsAre(path, unit, container, pod));
    EXPECT_THAT(read_cgroup_facts("4:memory:/other\n1:name=systemd:" + path + "\n0::/\n"),
                FieldsAre(path, unit, container, pod));
  };
  expect("/", "", "", "");
  expect("/system.slice/podman.service", "podman.service", "", "");
  expect("/user.slice/user@1000.service/app.slice/a.scope", "a.scope", "", "");
  expect("/docker/" + id, "", id, "");
  expect("/system.slice/docker-" + id + ".scope", "", id, "");
  expect("/machine.slice/libpod-" + id + ".scope/container", "", id, "");
  expect("/crio-conmon-" + id + ".scope", "crio-conmon-" + id + ".scope", "", "");
  expect("/kubepods/burstable/pod" + uid + "/" + id, "", id, uid);
  expect("/../../" + slice + "/cri-containerd-" + id + ".scope", "", id, uid);
  expect("/containerd.service/" + slice + ":cri-containerd:" + id, "containerd.service", id, uid);
  EXPECT_THAT(read_cgroup_facts(""), FieldsAre("", "", "", ""));
}

TEST(Pods, FindsOwnersAndStaticPods) {
  PodIndex index = index_pods(R"({"items": [
    {"metadata": {"name": "db-0", "uid": "1", "ownerReferences": [
      {"kind": "Other", "name": "x"}, {"kind": "StatefulSet", "name": "db", "controller": true}]},
     "status": {"initContainerStatuses": [{"name": "setup", "containerID": "cri-o://c"}, {}]}},
    {"metadata": {"name": "etcd-n", "uid": "2", "annotations": {"kubernetes.io/config.mirror": "h"},
      "ownerReferences": [{"kind": "Node", "name": "n", "controller": true}]}},
    {"metadata": {"name": 7, "ownerReferences": 7}}, null]})");
  EXPECT_EQ(profile::label_in(index["c"], "k8s.statefulset.name"), "db");
  EXPECT_EQ(profile::label_in(index["c"], profile::key::kContainerName), "setup");
  EXPECT_EQ(profile::label_in(index["h"], profile::key::kPodUid), "2");
  EXPECT_EQ(profile::label_in(index["h"], profile::key::kOwner), "");
  EXPECT_EQ(index.size(), 4);
  EXPECT_THROW(index_pods("<html>"), Error);
  EXPECT_THROW(index_pods("{}"), Error);
}

TEST(Pods, GivesTheRunsOfACronJobOneOwner) {
  const auto labels_of_job = [](const std::string& name) {
    return index_pods(R"({"items": [{"metadata": {"uid": "1", "ownerReferences": [
      {"kind": "Job", "controller": true, "name": ")" +
                      name + R"("}]}}]})")["1"];
  };
  const profile::Labels run = labels_of_job("nightly-report-29541600");
  EXPECT_EQ(profile::label_in(run, profile::key::kOwner), "nightly-report");
  EXPECT_EQ(profile::label_in(run, "k8s.cronjob.name"), "nightly-report");
  EXPECT_EQ(profile::label_in(run, "k8s.job.name"), "nightly-report-29541600");
  for (const char* name : {"migrate", "migrate-7", "backup-20260301", "import-1772323200"}) {
    EXPECT_EQ(profile::label_in(labels_of_job(name), profile::key::kOwner), name);
  }
}

}  // namespace
}  // namespace unspool::agent
