#pragma once

#include <deque>
#include <vector>

#include "runtime/containers/dict.h"
#include "runtime/core/watchpoint.h"

// Global variables. They live in a real dict, which tells its Namespace of every change (Dict::kWatched).
// Invariant: whenever the program's code runs, each cell points at what a look-up of its name would find.
namespace eml::rt {

struct GlobalCell {
  // After this many changes a variable is no longer taken for a constant.
  static constexpr uint8_t kMostChanges = 2;
  static constinit Value nowhere;  // always absent

  // The value in the dict or else in the builtins. It is absent if unbound, or if only a full look-up can tell.
  Value* address = &nowhere;
  // `address`, once a store there need tell nobody; else null.
  Value* writable = nullptr;
  Ref name;
  Value last_seen;  // only compared
  uint8_t changes = 0;
  bool is_own = false;       // in the dict itself, and not a builtin
  Watchpoint same_value;     // fires when the name means something else; watch it only while is_constant()
  Watchpoint same_location;  // fires when `address` or `writable` changes

  bool is_constant() const { return changes < kMostChanges && !address->is_absent(); }
};

// The cells of one dict. It does not keep the dict alive, and outlives it only as a husk.
struct Namespace : Object {
  Dict* dict = nullptr;  // null once freed
  Ref builtins;          // the Namespace of the dict that `__builtins__` names, or empty for any other mapping
  Ref positions;         // a Dict from each name to its cell's index
  std::deque<GlobalCell> cells;
  std::vector<Namespace*> clients;  // those whose `builtins` this is
  size_t client_index = 0;          // where this one is among its builtins' clients
  GlobalCell* module_name = nullptr;
};

// Starts watching the dict, if that is not yet done.
Namespace* namespace_of(Dict* dict);
// It lasts as long as the namespace.
GlobalCell* cell_of(Namespace* space, Str* name);
// The mapping that global look-ups fall back on.
Value builtins_of(const Dict* globals);

// The dict of the `builtins` module, which the engine fills. Setting another starts afresh.
Dict* default_builtins();
void set_default_builtins(Dict* builtins);

}  // namespace eml::rt
