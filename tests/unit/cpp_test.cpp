#include <gtest/gtest.h>

#include "cpp/code.h"
#include "cpp/helpers.h"
#include "cpp/types.h"

namespace eml {
namespace {

using cpp::Sort;

TEST(CppTypes, WidenOnlyAmongNumbers) {
  cpp::Types types;
  cpp::Type* slot = types.slot();
  EXPECT_TRUE(types.flow(types.make(Sort::Int), slot));
  EXPECT_TRUE(types.flow(types.make(Sort::Float), slot));
  EXPECT_FALSE(types.flow(types.make(Sort::Str), slot));
  EXPECT_EQ(describe(slot), "int | float");
}

TEST(CppTypes, ListsShareTheirItemsAndCannotHoldThemselves) {
  cpp::Types types;
  cpp::Type* list = types.make(Sort::List, {types.slot()});
  cpp::Type* alias = types.slot();
  types.flow(list, alias);
  EXPECT_FALSE(types.flow(list, part_of(list)));
  types.flow(types.make(Sort::Str), part_of(alias));
  EXPECT_EQ(describe(list), "list[str]");
}

TEST(CppCode, OrdersOperandsOnlyWhereThatCouldBeSeen) {
  const auto needs_order = [](unsigned first, unsigned second) {
    return cpp::needs_order({{.effects = first}, {.effects = second}});
  };
  EXPECT_FALSE(needs_order(cpp::kReads, cpp::kReads));
  EXPECT_FALSE(needs_order(cpp::kDivides, cpp::kDivides));
  EXPECT_TRUE(needs_order(cpp::kDivides, cpp::kIndexesList));
  EXPECT_TRUE(needs_order(cpp::kReads, cpp::kWrites));
}

TEST(CppHelpers, ComeOnlyWhenCodeNamesThem) {
  const std::string helpers = cpp::helpers_for("py::mod(a, b);  // py::gcd\n\"py::Wide\"");
  EXPECT_NE(helpers.find("zero_division()"), std::string::npos);
  EXPECT_EQ(helpers.find("gcd"), std::string::npos);
  EXPECT_EQ(helpers.find("Wide"), std::string::npos);
}

}  // namespace
}  // namespace eml
