#include "naming/locations.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "elf/symbol_table.h"
#include "profile/markers.h"

extern "C" [[gnu::used, gnu::retain]] void function_to_be_named() {}

namespace unspool::naming {
namespace {

using namespace profile;

using testing::ElementsAre;
using testing::HasSubstr;

// As /proc/kallsyms has it; zero if that hides addresses.
uint64_t kernel_address_of(const std::string& symbol) {
  std::ifstream kallsyms("/proc/kallsyms");
  for (std::string line; std::getline(kallsyms, line);) {
    if (line.ends_with(" T " + symbol)) return std::stoull(line, nullptr, 16);
  }
  return 0;
}

class Naming : public testing::Test {
 protected:
  Naming() {
    unsetenv("DEBUGINFOD_URLS");
    profile_.objects = {{.path = self_->path(), .build_id = self_->build_id()},
                        {.path = "/lib/libgone.so"},
                        {.path = std::string(kKernelPath)}};
  }

  std::vector<std::string> names() const {
    std::vector<std::string> result;
    for (const Location& location : profile_.locations) {
      const bool is_named = !location.lines.empty();
      result.push_back(is_named ? profile_.functions[location.lines.back().function].name : "");
    }
    return result;
  }

  elf::FilePtr self_ = elf::File::open(std::filesystem::canonical("/proc/self/exe"));
  uint64_t address_ =
      elf::SymbolTable::read_full(*self_).find("function_to_be_named")->address.value;
  std::vector<elf::FilePtr> files_{self_, nullptr, nullptr};
  Profile profile_;
  std::vector<std::string> warnings_;
  Log log_{Severity::warning, [this](Severity, auto text) { warnings_.emplace_back(text); }};
  symbols::Symbolizer symbolizer_{{}, log_};
};

TEST_F(Naming, EveryLocationGetsANameAndEachFunctionComesOnce) {
  profile_.locations = {{.object = 0, .address = address_},
                        {.object = 1, .address = 0x1a40},
                        {.address = 0x7f0000001000}};
  name_locations(profile_, files_, symbolizer_, log_);
  profile_.locations.push_back({.object = 0, .address = address_ + 1});
  name_locations(profile_, files_, symbolizer_, log_);
  EXPECT_THAT(names(), ElementsAre("function_to_be_named", "libgone.so+0x1a40", "[unknown]",
                                   "function_to_be_named"));
  EXPECT_EQ(profile_.functions.size(), 3);
}

TEST_F(Naming, NamesCanBeAddedLaterButOnlyFromTheSameBuild) {
  profile_.objects[1] = {.path = self_->path(), .build_id = "0123456789"};
  profile_.locations = {{.object = 0, .address = address_}, {.object = 1, .address = address_}};
  defer_names(profile_, files_, symbolizer_, log_);
  EXPECT_THAT(names(), ElementsAre("", ""));
  name_later(profile_, symbolizer_, log_);
  EXPECT_THAT(names(), ElementsAre("function_to_be_named", ""));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("another build"), HasSubstr("0123456789")));
}

TEST_F(Naming, AnotherToolsRuntimeAddressesAreTranslated) {
  constexpr uint64_t kMappedAt = 0x7f0000000000;
  const uint64_t offset = self_->offset_of(ElfAddress(address_)).value_or(FileOffset()).value;
  profile_.objects[0].start = kMappedAt;
  profile_.objects[0].limit = kMappedAt + 0x1000;
  profile_.objects[0].file_offset = offset & ~uint64_t{0xfff};
  profile_.locations = {{.object = 0, .address = kMappedAt + (offset & 0xfff)}};
  name_later(profile_, symbolizer_, log_);
  EXPECT_THAT(names(), ElementsAre("function_to_be_named"));
}

TEST_F(Naming, DeferredKernelAddressesDoNotDependOnKaslr) {
  const uint64_t schedule = kernel_address_of("schedule");
  if (schedule == 0) GTEST_SKIP() << "needs CAP_SYSLOG";
  profile_.locations = {{.kind = FrameKind::kernel, .object = 2, .address = schedule + 1}};
  defer_names(profile_, files_, symbolizer_, log_);
  hide_kernel_addresses(profile_, symbolizer_);
  EXPECT_EQ(profile_.locations[0].address, schedule + 1 - kernel_address_of("_stext"));
  name_later(profile_, symbolizer_, log_);
  EXPECT_THAT(names(), ElementsAre("schedule"));
}

TEST_F(Naming, ASilentDebuginfodIsGivenUpOn) {
  // The kernel completes connections to it, but nothing reads them.
  const UniqueFd server(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(server.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(getsockname(server.get(), reinterpret_cast<sockaddr*>(&address), &size), 0);
  ASSERT_EQ(listen(server.get(), 64), 0);
  std::string cache = std::filesystem::temp_directory_path() / "unspool-XXXXXX";
  setenv("DEBUGINFOD_CACHE_PATH", mkdtemp(cache.data()), 1);
  setenv("DEBUGINFOD_URLS", fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port)).c_str(), 1);
  setenv("DEBUGINFOD_TIMEOUT", "1", 1);
  setenv("no_proxy", "*", 1);

  for (ObjectId id = 3; id < 8; ++id) {
    profile_.objects.push_back({.path = "/lib/libgone.so", .build_id = fmt::format("abcde{}", id)});
    profile_.locations.push_back({.object = id, .address = 0x1000});
  }
  name_later(profile_, symbolizer_, log_);
  unsetenv("DEBUGINFOD_URLS");
  std::filesystem::remove_all(cache);

  int connections = 0;
  while (UniqueFd(accept(server.get(), nullptr, nullptr))) ++connections;
  // For one of the five objects; its library tries up to three times.
  EXPECT_LE(connections, 3);
  EXPECT_THAT(warnings_, testing::Contains(HasSubstr("without debuginfod")).Times(1));
}

}  // namespace
}  // namespace unspool::naming
