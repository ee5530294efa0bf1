#include <unistd.h>

#include "library/files.h"
#include "library/modules.h"
#include "runtime/native.h"

namespace eml::rt {
namespace {

Status populate(Module* module) {
  for (Type* type : {&string_io_type, &bytes_io_type, &text_file_type, &unsupported_operation()}) {
    add_type_to_module(module, *type);
  }
  add_to_module(module, "open", find_builtin("open"));
  add_to_module(module, "SEEK_SET", Value::small(SEEK_SET));
  add_to_module(module, "SEEK_CUR", Value::small(SEEK_CUR));
  add_to_module(module, "SEEK_END", Value::small(SEEK_END));
  add_to_module(module, "DEFAULT_BUFFER_SIZE", Value::small(kDefaultBufferSize));
  return Ok{};
}

}  // namespace

constinit const ModuleDef io_module{"io", {}, populate};

}  // namespace eml::rt
