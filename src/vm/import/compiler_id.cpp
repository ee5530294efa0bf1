#include "vm/import/module_code.h"

namespace eml::vm {

std::string_view compiler_id() {
  return
#include "compiler_id.inc"
      ;
}

}  // namespace eml::vm
