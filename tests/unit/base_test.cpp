#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json.h"
#include "base/source.h"
#include "base/storage/archive.h"
#include "base/text.h"

namespace eml {
namespace {

TEST(Json, SpellsNumbersAsJavaScriptDoes) {
  EXPECT_EQ(Json::array({1.5, 100.0, 1e21, 1e20, 1e-7, 0.000001, -0.25, 1.0 / 0.0, -3}).dump(),
            "[1.5,100,1e+21,100000000000000000000,1e-7,0.000001,-0.25,null,-3]");
}

TEST(Json, KeepsOrderAndIndents) {
  const char* text = "{\n  \"b\": [\n    true,\n    {}\n  ],\n  \"a\": []\n}";
  EXPECT_EQ(Json::parse(text)->dump(2), text);
}

TEST(Json, EscapesOnlyWhatItMust) {
  EXPECT_EQ(Json("é\"\n\x01\xED\xA0\x80\xFF").dump(), "\"é\\\"\\n\\u0001\\ud800\uFFFD\"");
}

TEST(Json, RefusesWhatIsNotJson) {
  for (const std::string& text :
       {std::string(), std::string("{"), std::string("1 2"), std::string(600, '[') + std::string(600, ']')}) {
    EXPECT_FALSE(Json::parse(text)) << text;
  }
}

TEST(Json, AnyBytesAndNumbersSurviveWriting) {
  rc::detail::TestParams seeded;
  seeded.seed = 1;
  const auto property = [](const std::string& bytes, double number) {
    const auto parsed = Json::parse(Json::array({bytes, number}).dump());
    RC_ASSERT(parsed.has_value());
    RC_ASSERT(parsed->items()[1].as_double() == number);
    RC_ASSERT(parsed->items()[0].dump() == Json(bytes).dump());
  };
  EXPECT_TRUE(rc::detail::checkTestable(property, rc::detail::TestMetadata(), seeded).is<rc::detail::SuccessResult>());
}

TEST(AtomicFile, LeavesNoMarkUnlessCommitted) {
  const std::string folder = testing::TempDir() + "eml-atomic-" + std::to_string(getpid());
  const std::string path = folder + "/file";
  write_file(path, "old");
  AtomicFile(path).write("half");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(list_directory(folder), std::vector<std::string>{"file"});
  unlink(path.c_str());
  rmdir(folder.c_str());
}

TEST(Source, CountsColumnsInCharactersAndInUtf16) {
  const Source source("", "a\n" + std::string(40, ' ') + "é😀b");
  const auto offset = static_cast<std::uint32_t>(source.text().find('b'));
  EXPECT_EQ(source.position_of(offset).line, 2U);
  EXPECT_EQ(source.position_of(offset).column, 43U);
  EXPECT_EQ(source.utf16_column(offset), 43U);
  EXPECT_EQ(source.line_text(3), "");
}

TEST(Source, RestoresTheFormThatItWasSavedIn) {
  const std::string saved = std::string(kByteOrderMark) + "a\r\nb\r\n";
  const Source source("", saved);
  EXPECT_EQ(source.text(), "a\nb\n");
  EXPECT_EQ(source.in_saved_form(source.text()), saved);
}

TEST(Text, IsCutAndFencedWhole) {
  EXPECT_EQ(shortened("aéb", 2), "a…");
  EXPECT_EQ(indented("a\n\nb", "> "), "> a\n\n> b\n");
  EXPECT_EQ(fenced("text", "````\n"), "`````text\n````\n`````");
  EXPECT_EQ(count_lines("a\n \n\nb"), 2U);
}

TEST(Archive, FindsFilesAndListsFolders) {
  const std::string bytes = pack_archive({{"b/y.py", "why", "code"}, {"a.py", "", ""}, {"b/c/z.py", "zed", ""}});
  const Archive archive(bytes);
  EXPECT_EQ(archive.find("b/y.py")->contents, "why");
  EXPECT_EQ(archive.find("b/y.py")->code, "code");
  EXPECT_FALSE(archive.find("b"));
  EXPECT_FALSE(archive.has_folder("a"));
  EXPECT_EQ(archive.list_folder("b"), (std::vector<std::string_view>{"c", "y.py"}));
}

}  // namespace
}  // namespace eml
