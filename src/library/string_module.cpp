#include "library/modules.h"
#include "runtime/prelude.h"

namespace eml::rt {
namespace {

// gap(what) stops a run that needs what only Python has.
Ref gap(const Args& arguments) { return raise_gap({EML_TRY(str_of(arguments[0])).as<Str>()}); }

constexpr MethodDef kFunctions[] = {{"gap", gap, Convention::OneArgument}};

}  // namespace

constinit const ModuleDef string_module{"_string", kFunctions};

}  // namespace eml::rt
