#include <absl/strings/escaping.h>
#include <fnmatch.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "probes/plans_fixture.h"

namespace unspool::probes {
namespace {

class Globs : public Plans {
 protected:
  bool matches(const std::string& text, const std::string& glob) {
    entry_[kSi] = address_of(text.c_str());
    return holds("text ~ \"" + absl::CEscape(glob) + "\"");
  }
};

std::string some_of(const std::vector<std::string>& parts, size_t most) {
  std::string text;
  for (size_t i = *rc::gen::resize(100, rc::gen::inRange<size_t>(0, most)); i > 0; --i)
    text += *rc::gen::resize(100, rc::gen::elementOf(parts));
  return text;
}

TEST_F(Globs, AgreeWithTheCLibrary) {
  EXPECT_TRUE(rc::check([&] {
    const std::string start = some_of({"/long/at"}, 3);
    const std::string glob =
        start +
        some_of({"a", "b", "*", "*", "?", "[ab]", "[!a]", "[]a-b]", "\\*", "[[:digit:]]"}, 6);
    for (int i = 0; i < 20; ++i) {
      const std::string text = start.substr(i == 0 && !start.empty() ? 1 : 0) +
                               some_of({"a", "a", "b", "*", "7", "]", "bbbbbbbbb"}, 6);
      RC_ASSERT(matches(text, glob) == (fnmatch(glob.c_str(), text.c_str(), 0) == 0));
    }
  }));
}

TEST_F(Globs, TakeWholeCharacters) {
  EXPECT_TRUE(matches("Zoë", "Zo?"));
  EXPECT_TRUE(matches("Zoë€", "Zo[!a]€"));
  EXPECT_FALSE(matches("Zoë", "Zo??"));
  EXPECT_THAT(mistake("if text ~ '[ë]'"), testing::HasSubstr("only ASCII"));
}

TEST_F(Globs, SeePastTheLengthThatIsShown) {
  const std::string folder(300, 'd');
  EXPECT_TRUE(matches(std::string(4000, 'a') + ".log", "*.log"));
  EXPECT_TRUE(matches(folder + "/x.log", folder + "/*.log"));
  EXPECT_FALSE(matches(folder.substr(9), folder + "*"));
  // Of a longer string, only a match that its start settles is believed.
  EXPECT_TRUE(matches(std::string(5000, 'a'), "aa*"));
  EXPECT_FALSE(matches(std::string(5000, 'a') + "b", "*a"));
}

TEST_F(Globs, ExplainTheirMistakes) {
  EXPECT_EQ(mistake("if text ~ '1234567*" + std::string(55, 'a') + "'"), "");
  EXPECT_THAT(mistake("if text ~ '*" + std::string(64, 'a') + "'"), testing::HasSubstr("at most"));
  EXPECT_THAT(mistake("if text ~ number"), testing::HasSubstr("a glob in quotes"));
  EXPECT_THAT(mistake("if number ~ 'a*'"), testing::HasSubstr("can't be compared with a string"));
}

}  // namespace
}  // namespace unspool::probes
