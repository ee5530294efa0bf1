#include <uuid/uuid.h>

#include "library/system/system_call.h"

namespace eml::rt {
namespace {

Ref generate_from_time(const Args& /*arguments*/) {
  uuid_t bytes;
  const int safety = uuid_generate_time_safe(bytes);
  return make_tuple({make_bytes({reinterpret_cast<const char*>(bytes), sizeof(bytes)}), make_int(safety)});
}

// libuuid asks for the machine's network address, and keeps a clock in a file.
constexpr SystemFunction kFunctions[] = {taking(0, "generate_time_safe", generate_from_time, Reach::Looks)};

// Without a network address, libuuid makes one up in each process.
constexpr Constant kConstants[] = {{"has_uuid_generate_time_safe", 1}, {"has_stable_extractable_node", 0}};

Status populate(Module* module) {
  add_constants(module, kConstants);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef uuid_module{"_uuid", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
