// Helpers for `import`, and for what statements take from the library.
#include "runtime/core/hooks.h"
#include "runtime/core/native.h"
#include "vm/bytecode/helpers.h"
#include "vm/import/modules.h"
#include "vm/interpreter/steps.h"

namespace eml::vm::helper {

Ref import_name(const Args& arguments) {
  return vm::import_name(arguments[0].as<Str>(), running_globals(), running_locals(), arguments[1],
                         static_cast<int>(arguments[2].as_small()));
}

Ref import_from(const Args& arguments) { return vm::import_from(arguments[0], arguments[1].as<Str>()); }

Ref import_star(const Args& arguments) { return rt::none_after(vm::import_star(arguments[0], running_locals())); }

Ref import_attribute(const Args& arguments) {
  Ref module = EML_TRY(rt::import_module(rt::to_utf8(arguments[0].as<Str>())));
  return arguments[1].is_none() ? module : rt::get_attribute(module, arguments[1].as<Str>());
}

Ref make_cache(const Args& arguments) { return rt::hooks.make_cache(arguments[0]); }

}  // namespace eml::vm::helper
