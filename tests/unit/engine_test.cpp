#include <gtest/gtest.h>

#include "base/failure.h"
#include "engine/environment.h"
#include "engine/import_uses.h"
#include "engine/module_index.h"

namespace eml {
namespace {

TEST(ImportUses, SayHowSureEachImportIs) {
  const auto program = load_program(Source("", R"(import certain
try: import tried
except ImportError: pass
try: import explained
except ImportError: raise SystemExit("install it")
def f(name):
    from . import later
    __import__(name)
if TYPE_CHECKING: import never
if sys.platform == "win32": import never
if __name__ == "__main__": import for_main
)"),
                                    Dialect::Python);
  std::string uses;
  for (const engine::ImportUse& use : engine::import_uses_of(*program))
    uses += use.module + (use.is_guarded ? "?" : "") + (use.is_conditional ? "~" : "") + (use.is_for_main ? "! " : " ");
  EXPECT_EQ(uses, "certain tried? explained .~ ~ for_main~! ");
}

TEST(ModuleNames, AreMadeAbsolute) {
  EXPECT_EQ(engine::absolute_name("a.b", "c"), "c");
  EXPECT_EQ(engine::absolute_name("a.b", "."), "a.b");
  EXPECT_EQ(engine::absolute_name("a.b", "..c.d"), "a.c.d");
  EXPECT_EQ(engine::absolute_name("a.b", "...c"), "");
}

TEST(Settings, FollowFromOptions) {
  rt::InterpreterSettings settings;
  settings.ignore_environment = true;
  settings.x_options = {"dev", "int_max_str_digits=700"};
  engine::complete_settings(settings);
  EXPECT_EQ(settings.warning_options, std::vector<std::string>{"default"});
  EXPECT_EQ(settings.max_str_digits, 700);
  settings.x_options = {"int_max_str_digits=5"};
  EXPECT_THROW(engine::complete_settings(settings), Failure);
}

}  // namespace
}  // namespace eml
