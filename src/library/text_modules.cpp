#include "library/text_modules.h"

namespace eml::rt {

const ModuleDef* find_text_module(std::string_view name) {
  for (const ModuleDef* module : {&csv_module, &io_module, &json_module, &math_module, &random_module, &string_module,
                                  &sys_module, &time_module}) {
    if (module->name == name) return module;
  }
  return nullptr;
}

}  // namespace eml::rt
