#include "agent/labels/cgroup_namespace.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "agent/labels/cgroup.h"

namespace unspool::agent {
namespace {

// A folder that stands for /proc, as seen from the cgroup /pods/ours/agent.
class InACgroupNamespace : public testing::Test {
 protected:
  InACgroupNamespace() { mkdtemp(proc_.data()); }
  ~InACgroupNamespace() override { std::filesystem::remove_all(proc_); }

  void write(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = proc_ + '/' + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  void mount(const std::string& process, const std::string& root, const std::string& type) const {
    write(process + "/mountinfo",
          fmt::format("9 1 0:9 {} /c\\040g rw shared:4 - {}\n", root, type));
    write(process + "/root/c g/pods/ours/agent/cgroup.procs", fmt::format("1\n{}\n", getpid()));
    write(process + "/root/c g/pods/other/agent/cgroup.procs", fmt::format("{}0\n", getpid()));
  }

  std::string path_for(const std::string& line) const {
    write("7/cgroup", line + '\n');
    return read_cgroup_facts(CgroupNamespace(proc_).cgroups_of(7)).path;
  }

 private:
  std::string proc_ = testing::TempDir() + "unspool-test-XXXXXX";
};

TEST_F(InACgroupNamespace, PathsAreMadeWhole) {
  mount("1", "/../../..", "cgroup2 cgroup2 rw");
  write("self/cgroup", "0::/\n");
  EXPECT_EQ(path_for("0::/"), "/pods/ours/agent");
  EXPECT_EQ(path_for("0::/inner"), "/pods/ours/agent/inner");
  EXPECT_EQ(path_for("0::/../sidecar"), "/pods/ours/sidecar");
  EXPECT_EQ(path_for("0::/../sidecar (deleted)"), "/pods/ours/sidecar");
  EXPECT_EQ(path_for("0::/../../other/a:b"), "/pods/other/a:b");
  EXPECT_EQ(path_for("0::/../.."), "/pods");
  EXPECT_EQ(path_for("0::/../../.."), "/");
  EXPECT_EQ(path_for(""), "");
}

TEST_F(InACgroupNamespace, AMountOfOurOwnServesAndWeMayBeBeneathTheRoot) {
  mount("self", "/../..", "cgroup2 cgroup2 rw");
  write("self/cgroup", "0::/agent\n");
  EXPECT_EQ(path_for("0::/sidecar"), "/pods/ours/sidecar");
}

TEST_F(InACgroupNamespace, InVersion1AnExitingProcessIsNotTakenForOurs) {
  mount("1", "/../../..", "cgroup cgroup rw,xattr,name=systemd");
  write("self/cgroup", "2:memory:/\n1:name=systemd:/\n0::/\n");
  EXPECT_EQ(path_for("1:name=systemd:/../sidecar\n0::/"), "/pods/ours/sidecar");
  write("7/stat", "7 (a) b) R 1 7 7 0 -1 4194304 0\n");
  EXPECT_EQ(path_for("1:name=systemd:/\n0::/"), "/pods/ours/agent");
  write("7/stat", "7 (a) b) R 1 7 7 0 -1 4194308 0\n");
  EXPECT_EQ(path_for("1:name=systemd:/\n0::/"), "/");
}

TEST_F(InACgroupNamespace, WithoutAMountThatShowsTheRootPathsStayRelative) {
  write("self/cgroup", "0::/\n");
  EXPECT_EQ(path_for("0::/../sidecar"), "/../sidecar");
  for (const char* root : {"/", "/..", "/../../elsewhere"}) {
    mount("1", root, "cgroup2 cgroup2 rw");
    EXPECT_EQ(path_for("0::/../sidecar"), "/../sidecar") << root;
  }
}

}  // namespace
}  // namespace unspool::agent
