#include "library/library.h"
#include "library/numbers/decimal/objects.h"

namespace eml::rt {
namespace {

constexpr MethodDef kFunctions[] = {
    {"getcontext", [](const Args&) { return decimal::current_context(); }, Convention::NoArguments},
    of_one("setcontext", decimal::set_context),
    {"localcontext", decimal::local_context},
    of_one("IEEEContext", decimal::ieee_context),
};

Status populate(Module* module) {
  using namespace decimal;
  EML_TRY(prepare_decimal_type(module));
  EML_TRY(add_signals(module));
  EML_TRY(add_contexts(module));
  add_to_module(module, "MAX_PREC", make_int(kMaxPrecision));
  add_to_module(module, "MAX_EMAX", make_int(kMaxExponent));
  add_to_module(module, "MIN_EMIN", make_int(-kMaxExponent));
  add_to_module(module, "MIN_ETINY", make_int(Work().tiny_exponent()));
  add_to_module(module, "HAVE_CONTEXTVAR", Value::boolean(true));
  add_to_module(module, "HAVE_THREADS", Value::boolean(true));
  // The versions of the specification, and of the library whose results these are.
  add_to_module(module, "__version__", make_str("1.70"));
  add_to_module(module, "__libmpdec_version__", make_str("4.0.0"));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef decimal_module{"_decimal", kFunctions, populate};

}  // namespace eml::rt
