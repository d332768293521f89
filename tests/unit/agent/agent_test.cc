#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <random>

#include "agent/delivery/backoff.h"
#include "agent/delivery/queue.h"
#include "agent/labels/cgroup.h"
#include "agent/labels/keys.h"
#include "agent/labels/pods.h"
#include "agent/net/grpc.h"
#include "base/error.h"
#include "capture/stack_dictionary.h"

namespace unspool::agent {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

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
  EXPECT_EQ(label_in(index["c"], "k8s.statefulset.name"), "db");
  EXPECT_EQ(label_in(index["c"], key::kContainerName), "setup");
  EXPECT_EQ(label_in(index["h"], key::kPodUid), "2");
  EXPECT_EQ(label_in(index["h"], key::kOwner), "");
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
  EXPECT_EQ(label_in(run, key::kOwner), "nightly-report");
  EXPECT_EQ(label_in(run, "k8s.cronjob.name"), "nightly-report");
  EXPECT_EQ(label_in(run, "k8s.job.name"), "nightly-report-29541600");
  for (const char* name : {"migrate", "migrate-7", "backup-20260301", "import-1772323200"}) {
    EXPECT_EQ(label_in(labels_of_job(name), key::kOwner), name);
  }
}

TEST(Backoff, DoublesToItsLimitAndSpreadsOut) {
  Backoff backoff;
  std::set<uint64_t> waits;
  uint64_t ceiling = Backoff::kFirst;
  for (int i = 0; i < 20; ++i, ceiling = std::min(2 * ceiling, Backoff::kLongest)) {
    const uint64_t wait = backoff.next();
    EXPECT_TRUE(ceiling / 2 <= wait && wait <= ceiling);
    waits.insert(wait);
  }
  EXPECT_GT(waits.size(), 15);
  backoff.reset();
  EXPECT_GE(backoff.next(7 * kSecond), 7 * kSecond);
  EXPECT_LE(backoff.next(UINT64_MAX), Backoff::kLongestAsked + kSecond);
}

TEST(Http, RetryAfterIsSecondsOrADate) {
  const auto wait = [](const char* text) {
    return HttpReply{.headers = {{"retry-after", text}}}.retry_after_ns();
  };
  EXPECT_EQ(wait("120"), 120 * kSecond);
  EXPECT_EQ(wait("-1") + wait("soon") + wait("Wed, 21 Oct 2015 07:28:00 GMT"), 0);
  const uint64_t start_of_2065 = 2'997'993'600 * kSecond;
  const uint64_t moment = wait("Thu, 01 Jan 2065 00:00:00 GMT") + epoch_ns();
  EXPECT_TRUE(start_of_2065 <= moment && moment < start_of_2065 + (600 * kSecond));
}

TEST(Grpc, TellsSizeFromOtherExhaustion) {
  const auto kind = [](const char* code, const char* message) {
    return read_grpc_reply({200, "", {{"grpc-status", code}, {"grpc-message", message}}})
        .outcome.kind;
  };
  using Kind = Outcome::Kind;
  EXPECT_EQ(kind("8", "grpc: received message larger%20than max (5 vs. 4)"), Kind::too_large);
  EXPECT_EQ(kind("11", "Error, decoded message length too large"), Kind::too_large);
  EXPECT_EQ(kind("8", "quota %"), Kind::refused);
  EXPECT_EQ(kind("11", "%4"), Kind::failed);
  EXPECT_EQ(read_grpc_reply({200}).outcome.kind, Kind::refused);
  EXPECT_EQ(read_grpc_reply({503}).outcome.kind, Kind::failed);
}

class QueueTest : public testing::TestWithParam<bool> {};

// Whatever is pushed, sent in parts, dropped or found again after a restart, no sample is seen
// twice or goes uncounted, and the order holds.
TEST_P(QueueTest, AccountsForEverySample) {
  std::string folder = testing::TempDir() + "unspool-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const bool has_spool = GetParam();
  const QueueLimits limits{40'000, has_spool ? folder : "", 40'000};
  Log log;
  std::optional<Queue> queue(std::in_place, limits, log);
  std::mt19937 random(1);
  uint64_t pushed = 0;
  uint64_t gone = 0;
  uint64_t next_sample = 0;
  for (int step = 0; step < 2000; ++step) {
    if (random() % 3 == 0) {
      const Parcel parcel{pushed, 0, 1 + (random() % 9), std::string(1 + (random() % 9000), 'x')};
      queue->push(std::make_shared<const Parcel>(parcel));
      pushed += parcel.samples;
      EXPECT_LE(queue->bytes(), 40'000);
    } else if (has_spool && random() % 20 == 0) {
      gone += queue->losses().overflow;
      queue.emplace(limits, log);
    } else if (const auto front = queue->front()) {
      const uint64_t count = random() % (front->parcel->samples - front->done.samples + 1);
      ASSERT_GE(front->parcel->id + front->done.samples, next_sample);
      next_sample = front->parcel->id + front->done.samples + count;
      gone += count;
      queue->advance(count);
    }
    ASSERT_EQ(pushed, gone + queue->losses().overflow + queue->samples());
  }
  std::filesystem::remove_all(folder);
}

INSTANTIATE_TEST_SUITE_P(WithAndWithoutSpool, QueueTest, testing::Bool());

TEST(Queue, GivesBackMemoryWhileThatIsScarce) {
  Log log;
  Queue queue({.memory_bytes = 40'000}, log);
  const auto parcel = std::make_shared<const Parcel>(Parcel{1, 0, 1, std::string(1000, 'x')});
  const auto bytes_after = [&](int pushes, Memory memory) {
    for (int push = 0; push < pushes; ++push) queue.push(parcel, memory);
    return queue.bytes();
  };
  EXPECT_EQ(bytes_after(40, Memory::enough), 40'000);
  EXPECT_EQ(bytes_after(1, Memory::scarce), 35'000);
  EXPECT_EQ(bytes_after(29, Memory::scarce), 10'000);
  EXPECT_EQ(bytes_after(30, Memory::enough), 40'000);
  EXPECT_EQ(queue.samples() + queue.losses().overflow, 100);
}

TEST(StackDictionary, ForgetsOnlyWhatTheKernelWillSendAgain) {
  capture::StackDictionary stacks;
  for (const uint64_t key : {1, 2, 3}) stacks.define(key, {});
  const auto age_using_1 = [&] {
    stacks.find(1);
    return stacks.age(0);
  };
  EXPECT_THAT(age_using_1(), IsEmpty());
  EXPECT_THAT(age_using_1(), testing::UnorderedElementsAre(2, 3));
  EXPECT_THAT(age_using_1(), IsEmpty());
  EXPECT_NE(stacks.find(2), nullptr);
  EXPECT_THAT(age_using_1(), IsEmpty());
  EXPECT_EQ(stacks.find(3), nullptr);
  EXPECT_THAT(age_using_1(), ElementsAre(2));
}

TEST(StackDictionary, AgesSoonerUnderAFlood) {
  capture::StackDictionary stacks;
  stacks.define(1, {});
  EXPECT_FALSE(stacks.is_due_to_age(kSecond));
  for (uint64_t key = 2; key < 20'000; ++key) stacks.define(key, {});
  EXPECT_FALSE(stacks.is_due_to_age(200 * kMillisecond));
  EXPECT_TRUE(stacks.is_due_to_age(kSecond));
}

}  // namespace
}  // namespace unspool::agent
