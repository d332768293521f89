#include "runtimes/thread_local.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "base/file.h"
#include "process/process_table.h"

namespace unspool::runtimes {
namespace {

struct Case {
  std::string name;
  std::string library_flags;  // Empty if the variable is in the program.
  std::string program_flags;
  bool loads_late = false;
};

std::vector<Case> all_cases() {
  const std::string traditional = UNSPOOL_X86 ? "-mtls-dialect=gnu" : "-mtls-dialect=trad";
  const std::string descriptors = UNSPOOL_X86 ? "-mtls-dialect=gnu2" : "-mtls-dialect=desc";
  const std::vector<std::pair<std::string, std::string>> models{
      {"general_dynamic", traditional},
      {"local_dynamic", traditional + " -DLINKAGE=static"},
      {"descriptor", descriptors},
      {"local_descriptor", descriptors + " -DLINKAGE=static"},
      // glibc has spare room beside the thread pointer only for small blocks.
      {"large_descriptor", descriptors + " -DPADDING=100000"}};
  std::vector<Case> cases{{"pie", "", "-fPIE -pie"},
                          {"fixed", "", "-no-pie"},
                          {"static", "", "-static"},
                          {"initial_exec", "-ftls-model=initial-exec"},
                          {"local_initial_exec", "-ftls-model=initial-exec -DLINKAGE=static"}};
  for (const auto& [name, flags] : models) {
    cases.push_back({name, flags});
    cases.push_back({name + "_late", flags, "", true});
  }
  return cases;
}

struct ChildWalk final : abi::host_walk {
  bool read(void* out, uint64_t size, uint64_t address) override {
    return process::read_memory(pid, RuntimeAddress(address), {static_cast<uint8_t*>(out), size}) ==
           size;
  }
  void on_text(uint64_t /*piece_size*/) override {}

  Pid pid = 0;
};

// The expected addresses are those that the program's own threads print.
class ThreadLocal : public testing::TestWithParam<std::tuple<std::string, Case>> {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    const auto& [compiler, each] = GetParam();
    const std::string compile =
        compiler + " -O2 -pthread " TESTS_FOLDER "/programs/thread_local.c ";
    std::string script = "cd " + folder + " && ";
    if (each.library_flags.empty()) {
      script += compile + each.program_flags + " -o holder && echo $$ && exec ./holder";
    } else {
      script += compile + each.library_flags + " -DLIBRARY -shared -fPIC -o holder && " + compile +
                "-DSPLIT -o program " + (each.loads_late ? "" : "-Wl,--no-as-needed ./holder") +
                " && echo $$ && exec ./program " + (each.loads_late ? "./holder" : "");
    }
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
    input.reset(ends[1]);
    const UniqueFd inherited(dup(ends[0]));
    close(ends[0]);
    script += fmt::format(" < /dev/fd/{}", inherited.get());
    output.reset(popen(script.c_str(), "r"));  // NOLINT(cert-env33-c)
  }

  void TearDown() override {
    input.reset();
    output.reset();
    std::filesystem::remove_all(folder);
  }

  std::string folder = testing::TempDir() + "unspool-tls-XXXXXX";
  UniqueFd input;
  std::unique_ptr<FILE, int (*)(FILE*)> output{nullptr, pclose};
};

INSTANTIATE_TEST_SUITE_P(EachModel, ThreadLocal,
                         testing::Combine(testing::Values("gcc", "musl-gcc"),
                                          testing::ValuesIn(all_cases())),
                         [](const auto& each) {
                           return (std::get<0>(each.param) == "gcc" ? "glibc_" : "musl_") +
                                  std::get<1>(each.param).name;
                         });

TEST_P(ThreadLocal, IsFoundInEachThread) {
  const auto walk = std::make_unique<ChildWalk>();
  ASSERT_EQ(fscanf(output.get(), "%u", &walk->pid), 1);
  std::array<std::pair<uint64_t, uint64_t>, 3> threads{};
  for (auto& [pointer, address] : threads) {
    ASSERT_EQ(fscanf(output.get(), "%" SCNx64 "%" SCNx64, &pointer, &address), 2);
  }

  Log log;
  const auto ignore = [](const auto&...) {};
  process::ProcessTable processes(process::live_system(), true, ignore, ignore, log);
  const process::AddressSpace& space = *processes.get(walk->pid).space;
  std::optional<abi::thread_variable> located;
  for (const auto& [end, mapping] : space.mappings()) {
    if (!mapping.file || base_name(mapping.file->path) != "holder") continue;
    EXPECT_FALSE(find_thread_variable(*mapping.file->elf, "address_of_wanted"));
    located = find_thread_variable(*mapping.file->elf, "wanted");
    walk->runtime.bias = mapping.bias();
  }
  ASSERT_TRUE(located);
  abi::thread_variable variable = located.value_or(abi::thread_variable{});
  use_c_library(variable, c_library_of(process::read_maps(walk->pid).entries));

  for (const auto& [pointer, address] : threads) {
    walk->thread_pointer = pointer;
    const uint64_t found = abi::thread_variable_address(walk.get(), &variable);
    if (address != 0) {
      EXPECT_EQ(found, address);
    } else if (found != 0) {
      // A thread that has never touched the variable has either no copy, or a fresh one.
      uint64_t value = 1;
      EXPECT_TRUE(walk->read(&value, sizeof value, found));
      EXPECT_EQ(value, 0);
    }
  }
}

}  // namespace

}  // namespace unspool::runtimes
