// What perf can't easily be made to write. The layouts are from linux/perf_event.h.
#include "import/perf_data.h"

#include <gmock/gmock.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <zstd.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "base/file.h"
#include "formats/folded.h"

namespace unspool::import {
namespace {

using testing::HasSubstr;

constexpr uint64_t kText = 0xffffffff81000000;
constexpr uint64_t kModule = 0xffffffffc0100000;
constexpr uint64_t kProgram = 0xffffffffc0200000;
constexpr uint64_t kProcess = 7 | (uint64_t{7} << 32);

std::string words(std::initializer_list<uint64_t> values) {
  return {reinterpret_cast<const char*>(std::data(values)), values.size() * sizeof(uint64_t)};
}

std::string padded(std::string text) {
  text.resize((text.size() / 8 * 8) + 8);
  return text;
}

std::string record(uint32_t type, uint16_t misc, const std::string& body) {
  return words({type | (uint64_t{misc} << 32) | (uint64_t{body.size() + 8} << 48)}) + body;
}

std::string timed(uint32_t type, uint16_t misc, const std::string& body, uint64_t time) {
  return record(type, misc, body + words({kProcess, time}));
}

std::string renaming(uint64_t time, const std::string& name) {
  return timed(PERF_RECORD_COMM, 0, words({kProcess}) + padded(name), time);
}

std::string kernel_mapping(uint64_t start, const std::string& path) {
  return timed(PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
               words({0, start, 0x10000, start}) + padded(path), 0);
}

std::string sample(uint64_t time, uint64_t address = kProgram) {
  return record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL,
                words({address, kProcess, time, 2, PERF_CONTEXT_KERNEL, address}));
}

std::string end_of_round() { return record(68, 0, ""); }

// In the form for pipes, with one event.
profile::Profile read(const std::string& records) {
  perf_event_attr attr{.type = PERF_TYPE_SOFTWARE, .size = sizeof attr, .sample_period = 1000};
  attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN;
  attr.sample_id_all = 1;
  const std::string event = record(64, 0, {reinterpret_cast<const char*>(&attr), sizeof attr});
  const UniqueFd file(memfd_create("perf.data", MFD_CLOEXEC));
  write_all(file.get(), "PERFILE2" + words({16}) + event + records, "the file");
  Log log;
  symbols::Symbolizer symbolizer({}, log);
  return read_perf_data(file.get(), symbolizer, log);
}

std::string folded(const std::string& records) {
  std::string text;
  formats::write_folded(read(records), 0, formats::append_to(text));
  return text;
}

// A CPU's ring may be copied a whole round after another's.
TEST(PerfData, HandlesRecordsInOrderOfTime) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::vector<std::string>> rounds(11);
    for (uint64_t step = 0; step < 50; ++step) {
      const uint64_t time = 10 * (step + 1);
      rounds[(step / 5) + (random() % 2)].push_back(renaming(time, fmt::format("name{}", step)));
      rounds[step / 5].push_back(sample(time + 1));
    }
    std::string records;
    for (std::vector<std::string>& round : rounds) {
      std::ranges::shuffle(round, random);
      for (const std::string& each : round) records += each;
      records += end_of_round();
    }
    const profile::Profile profile = read(records);
    ASSERT_EQ(profile.samples.size(), 50U);
    for (const profile::Sample& each : profile.samples) {
      EXPECT_EQ(profile.threads[each.thread].name, fmt::format("name{}", each.time_ns / 10))
          << seed;
    }
  }
}

TEST(PerfData, NamesModulesAndBpfProgramsAndKeepsNoKernelAddress) {
  const std::string records =
      renaming(0, "app") + kernel_mapping(kText, "[kernel.kallsyms]_stext") +
      kernel_mapping(kModule, "/lib/modules/6.1/kernel/no-such-module.ko.xz") +
      timed(PERF_RECORD_KSYMBOL, 0,
            words({kProgram}) + padded(std::string("\x40\0\0\0\1\0\0\0", 8) + "bpf_prog_filter"),
            0) +
      sample(1, kModule + 5) + sample(2, kProgram + 5) + sample(3, kProgram + 0x40) +
      sample(4, kText + 0x123);
  const std::string text = folded(records);
  EXPECT_THAT(text, HasSubstr("app;[no_such_module]_[k] 1\n"));
  EXPECT_THAT(text, HasSubstr("app;bpf_prog_filter_[k] 1\n"));
  EXPECT_THAT(text, HasSubstr("app;[unknown]_[k] 1\n"));
  std::vector<uint64_t> addresses;
  for (const profile::Location& location : read(records).locations)
    addresses.push_back(location.address);
  EXPECT_THAT(addresses, testing::UnorderedElementsAre(0, 0, 0, 0x123));
}

TEST(PerfData, CountsEachLossOnce) {
  const profile::Quality quality = read(sample(1) + timed(PERF_RECORD_LOST, 0, words({1, 30}), 2) +
                                        timed(PERF_RECORD_LOST, 0, words({1, 12}), 3) +
                                        timed(PERF_RECORD_LOST_SAMPLES, 0, words({42}), 0))
                                       .quality;
  EXPECT_EQ(quality.lost, 42U);
  EXPECT_EQ(quality.taken, 43U);
}

std::string packed(const std::string& records) {
  std::string bytes(ZSTD_compressBound(records.size()), '\0');
  bytes.resize(ZSTD_compress(bytes.data(), bytes.size(), records.data(), records.size(), 1));
  return bytes;
}

// Recent releases of perf pad its compressed records.
std::string padded_record(const std::string& piece) {
  return record(83, 0, words({piece.size()}) + padded(piece));
}

TEST(PerfData, JoinsRecordsThatSpanCompressedOnes) {
  const std::string records = renaming(0, "app") + sample(1) + sample(2);
  const std::string split =
      padded_record(packed(records.substr(0, 60))) + padded_record(packed(records.substr(60)));
  EXPECT_EQ(folded(split), "app;[unknown]_[k] 2\n");
}

TEST(PerfData, RefusesABomb) {
  std::string filler;
  for (int i = 0; i < 1000; ++i) filler += record(82, 0, std::string(8000, '\0'));
  std::string records;
  for (const std::string piece = padded_record(packed(filler));
       records.size() < 100 * piece.size();)
    records += piece;
  EXPECT_THAT([&] { read(records); }, testing::ThrowsMessage<Error>(HasSubstr("times its size")));
}

}  // namespace
}  // namespace unspool::import
