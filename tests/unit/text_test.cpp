// The runtime's text and number primitives, against the plainest way to get the same answer.
#include <gtest/gtest.h>

#include <charconv>
#include <random>

#include "runtime/formatting/punctuation.h"
#include "runtime/numbers/nan.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text.h"
#include "runtime/strings/utf8.h"

namespace eml::rt {
namespace {

// Few letters, so that near matches are common. The wider ones share their low byte with 'a'.
std::u32string random_text(std::mt19937& random, size_t longest) {
  const std::u32string_view letters = U"ab\u00E9\u0161\U00010061";
  const size_t used = 1 + random() % letters.size();
  std::u32string text(random() % (longest + 1), 0);
  for (char32_t& code : text) code = letters[random() % used];
  return text;
}

TEST(Text, FindsWhatAPlainSearchFindsAtEveryWidth) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    const std::u32string whole = random_text(random, 150);
    const std::u32string part = random_text(random, 6);
    const size_t stop = random() % (whole.size() + 1);
    const size_t start = random() % (stop + 1);
    const std::u32string window = whole.substr(start, stop - start);
    const auto in_whole = [&](size_t place) { return place == window.npos ? kNotFound : start + place; };
    const Ref text = make_str_from_code_points(whole);
    const Ref wanted = make_str_from_code_points(part);
    ASSERT_EQ(Text(text.get()).find(Text(wanted.get()), start, stop), in_whole(window.find(part))) << round;
    ASSERT_EQ(Text(text.get()).find_last(Text(wanted.get()), start, stop), in_whole(window.rfind(part))) << round;
  }
}

TEST(StrBuilder, MakesTheSameStrAsThePiecesJoined) {
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    StrBuilder builder;
    std::u32string joined;
    for (int count = 0; count < round % 20; ++count) {
      const std::u32string piece = random_text(random, 60);
      const size_t start = random() % (piece.size() + 1);
      builder.append(make_str_from_code_points(piece).as<Str>(), start, piece.size());
      joined += piece.substr(start);
    }
    ASSERT_TRUE(str_equal(builder.finish().as<Str>(), make_str_from_code_points(joined).as<Str>())) << round;
  }
}

TEST(Utf8, ReadsEveryCharacterBackAndNoPartOfOne) {
  for (char32_t code = 0; code <= 0x10FFFF; code += code < 0x11000 ? 1 : 251) {
    std::string bytes;
    append_utf8_character(bytes, code);
    ASSERT_EQ(read_utf8(bytes, true).code, code);
    ASSERT_EQ(read_utf8(bytes, false).fault != nullptr, code >= 0xD800 && code <= 0xDFFF);
    bytes.pop_back();
    ASSERT_TRUE(bytes.empty() || read_utf8(bytes, true).fault == &kUnexpectedEnd[0]);
  }
}

TEST(FloatText, HasTheShortestDigitsThatReadBack) {
  std::mt19937_64 random(3);
  const auto digits_of = [](std::string_view text) {
    std::string digits(text.substr(0, text.find('e')));
    std::erase(digits, '.');
    digits.erase(digits.find_last_not_of('0') + 1);
    return digits.substr(digits.find_first_not_of("-0"));
  };
  for (int round = 0; round < 20000; ++round) {
    const double number = round % 2 == 0 ? std::bit_cast<double>(random()) : (1 + random() % 1000000) / 1000.0;
    if (!std::isfinite(number)) continue;
    DigitBuffer buffer;
    const std::string_view text = float_repr(buffer, number);
    char plain[32];
    const char* end = std::to_chars(plain, std::end(plain), number, std::chars_format::scientific).ptr;
    ASSERT_EQ(digits_of(text), digits_of({plain, end}));
    ASSERT_EQ(*parse_float(make_str(text)), number) << text;
  }
}

TEST(Nan, IsFreshOnlyUntilItIsStored) {
  const auto bits = [](double number) { return std::bit_cast<uint64_t>(number); };
  EXPECT_NE(bits(fresh_nan()), bits(fresh_nan()));
  EXPECT_EQ(bits(as_stored(fresh_nan())), 0x7FF8000000000000);
  EXPECT_EQ(bits(as_stored(-fresh_nan())), 0xFFF8000000000000);
  EXPECT_EQ(bits(as_stored(std::nan("1954"))), 0x7FF80000000007A2);
}

TEST(Punctuation, GroupsDigitsAndTheirPadding) {
  EXPECT_EQ(grouped_digits("1234567", {".", ",", "\3"}, 0), "1,234,567");
  EXPECT_EQ(grouped_digits("1234567", {".", ",", "\3\2"}, 0), "12,34,567");
  EXPECT_EQ(grouped_digits("1234567", {".", ",", "\3\177"}, 0), "1234,567");
  EXPECT_EQ(grouped_digits("12", {".", ",", "\3"}, 4), "0,012");
  EXPECT_EQ(grouped_digits("12", {".", "\u202F", "\3"}, 6), "00\u202F012");
  EXPECT_EQ(grouped_digits("12", {".", "", "\3"}, 5), "00012");
}

}  // namespace
}  // namespace eml::rt
