// The library's calendar and binary layouts, against the C library and the compiler.
#include <gtest/gtest.h>

#include <cstddef>
#include <ctime>

#include "library/binary/struct_layout.h"
#include "library/data/datetime/calendar.h"
#include "runtime/strings/str.h"

namespace eml::rt {
namespace {

// The calendar repeats after 400 years, so the days between the first and the last of those are only sampled.
int64_t next_to_check(int64_t ordinal) {
  const bool is_sampled = ordinal > dates::kDaysPer400Years && ordinal < dates::kMaxOrdinal - 1000;
  return ordinal + (is_sampled ? 97 : 1);
}

TEST(Calendar, AgreesWithTheCLibrary) {
  for (int64_t ordinal = 1; ordinal <= dates::kMaxOrdinal; ordinal = next_to_check(ordinal)) {
    const time_t seconds = (ordinal - dates::kEpochOrdinal) * dates::kSecondsPerDay;
    tm known{};
    gmtime_r(&seconds, &known);
    char week[8];
    std::strftime(week, sizeof(week), "%V", &known);
    const dates::Day day = dates::from_ordinal(ordinal);
    const dates::IsoWeekDay iso = dates::to_iso_week(day);
    ASSERT_TRUE(day.year == known.tm_year + 1900 && day.month == known.tm_mon + 1 && day.day == known.tm_mday &&
                dates::day_of_year(day) == known.tm_yday + 1 && iso.weekday % 7 == known.tm_wday &&
                iso.week == std::stoi(week))
        << ordinal;
    ASSERT_EQ(dates::to_ordinal(day), ordinal);
    ASSERT_EQ(dates::to_ordinal(dates::from_iso_week(iso)), ordinal);
  }
}

TEST(StructLayout, AlignsNativeFieldsAsTheCompilerDoes) {
  struct Record {
    char flag;
    double ratio;
    int16_t counts[3];
    int32_t total;
    char tail;
  };
  const Ref compiled = compile_struct(make_str("cd3hic"));
  std::vector<size_t> offsets;
  for (const StructField& field : compiled.as<StructLayout>()->fields) offsets.push_back(field.offset);
  EXPECT_EQ(offsets, (std::vector<size_t>{0, offsetof(Record, ratio), offsetof(Record, counts), offsetof(Record, total),
                                          offsetof(Record, tail)}));
  EXPECT_EQ(compiled.as<StructLayout>()->size, offsetof(Record, tail) + 1);
  EXPECT_EQ(compile_struct(make_str("<cd3hic")).as<StructLayout>()->size, 20);
}

TEST(PackedNumbers, KeepEveryFiniteHalfFloat) {
  constexpr PackedType kHalf{PackedKind::Float, 2};
  for (uint16_t bits = 0; bits < 0x7C00; ++bits) {
    uint16_t again = 0;
    const Ref number = unpack_number(reinterpret_cast<const char*>(&bits), kHalf);
    ASSERT_TRUE(pack_float(reinterpret_cast<char*>(&again), float_value(number), kHalf));
    ASSERT_EQ(again, bits);
  }
  char unused[2];
  EXPECT_FALSE(pack_float(unused, 65520, kHalf));
}

TEST(PackedNumbers, TakeExactlyTheIntsOfTheirType) {
  for (const PackedKind kind : {PackedKind::Signed, PackedKind::Unsigned}) {
    for (const uint8_t size : {1, 2, 4}) {
      const PackedType type{kind, size, true};
      const auto most = static_cast<int64_t>(type.most());
      char bytes[4];
      EXPECT_EQ(pack_int(bytes, Value::small(type.least() - 1), type), Fit::TooLow);
      EXPECT_EQ(pack_int(bytes, Value::small(most + 1), type), Fit::TooHigh);
      for (const int64_t edge : {type.least(), most}) {
        EXPECT_EQ(pack_int(bytes, Value::small(edge), type), Fit::Fits);
        EXPECT_EQ(unpack_number(bytes, type)->as_small(), edge);
      }
    }
  }
}

}  // namespace
}  // namespace eml::rt
