#include "runtime/object/namespace.h"

#include <unordered_map>

#include "runtime/core/prelude.h"
#include "runtime/object/module.h"

namespace eml::rt {
namespace {

constinit Type namespace_type{{.name = "globals", .dispose = dispose_as<Namespace>}};

struct Registry {
  std::unordered_map<const Dict*, Ref> spaces;
  Namespace* recent = nullptr;
  Ref default_builtins;
};

Registry& registry() {
  // Never destroyed: dicts are still freed while the process exits.
  static auto* const known = new Registry;
  return *known;
}

Namespace* find_space(const Dict* dict) {
  Registry& known = registry();
  if (known.recent == nullptr || known.recent->dict != dict) known.recent = known.spaces.at(dict).as<Namespace>();
  return known.recent;
}

// A subclass of dict may have its own way of finding a key, so it is always asked.
bool is_plain(const Namespace* space) {
  return space != nullptr && space->dict != nullptr && space->dict->type == &dict_type;
}

Value* place_in(const Namespace* space, Str* name) {
  DictEntry* entry = is_plain(space) ? dict_find_str(space->dict, name) : nullptr;
  return entry != nullptr ? &entry->value : nullptr;
}

void refresh(const Namespace* space, GlobalCell& cell) {
  Str* name = cell.name.as<Str>();
  Value* address = place_in(space, name);
  cell.is_own = address != nullptr;
  if (address == nullptr && is_plain(space) && space->builtins)
    address = place_in(space->builtins.as<Namespace>(), name);
  if (address == nullptr) address = &GlobalCell::nowhere;
  const bool has_changed = *address != cell.last_seen;
  if (has_changed && !cell.last_seen.is_absent() && cell.changes < GlobalCell::kMostChanges) ++cell.changes;
  cell.last_seen = *address;
  const bool is_free = cell.is_own && cell.changes == GlobalCell::kMostChanges && space->clients.empty() &&
                       !str_equal(name, EML_NAME("__builtins__"));
  Value* const writable = is_free ? address : nullptr;
  const bool has_moved = std::exchange(cell.address, address) != address;
  if (std::exchange(cell.writable, writable) != writable || has_moved) cell.same_location.fire();
  if (has_changed) cell.same_value.fire();
}

// Every cell, if `name` is null.
void refresh(Namespace* space, Str* name) {
  if (name == nullptr) {
    for (GlobalCell& cell : space->cells) refresh(space, cell);
  } else if (const DictEntry* entry = dict_find_str(space->positions.as<Dict>(), name)) {
    refresh(space, space->cells[static_cast<size_t>(entry->value.as_small())]);
  }
}

void leave_builtins(Namespace* space) {
  if (!space->builtins) return;
  std::vector<Namespace*>& clients = space->builtins.as<Namespace>()->clients;
  EML_ASSERT(clients[space->client_index] == space);
  clients[space->client_index] = clients.back();
  clients.back()->client_index = space->client_index;
  clients.pop_back();
  space->builtins = {};
}

void follow_builtins(Namespace* space) {
  const Value mapping = builtins_of(space->dict);
  const Dict* wanted = mapping.is<Dict>() && mapping.as<Dict>() != space->dict ? mapping.as<Dict>() : nullptr;
  if (space->builtins && wanted != nullptr && space->builtins.as<Namespace>()->dict == wanted) return;
  leave_builtins(space);
  if (wanted == nullptr) return;
  Namespace* builtins = namespace_of(mapping.as<Dict>());
  space->client_index = builtins->clients.size();
  builtins->clients.push_back(space);
  space->builtins = builtins;
  if (builtins->clients.size() == 1) refresh(builtins, nullptr);
}

}  // namespace

constinit Value GlobalCell::nowhere;

Namespace* namespace_of(Dict* dict) {
  if ((dict->flags & Dict::kWatched) != 0) return find_space(dict);
  const Ref made = Ref::adopt(allocate<Namespace>(namespace_type));
  auto* space = made.as<Namespace>();
  space->dict = dict;
  space->positions = make_dict();
  registry().spaces.emplace(dict, made);
  dict->flags |= Dict::kWatched;
  dict->exact = Kind::Other;
  follow_builtins(space);
  return space;
}

GlobalCell* cell_of(Namespace* space, Str* name) {
  auto* positions = space->positions.as<Dict>();
  if (const DictEntry* entry = dict_find_str(positions, name))
    return &space->cells[static_cast<size_t>(entry->value.as_small())];
  GlobalCell& cell = space->cells.emplace_back();
  cell.name = name;
  refresh(space, cell);
  dict_set_str(positions, name, Value::small(static_cast<int64_t>(space->cells.size()) - 1));
  return &cell;
}

Value builtins_of(const Dict* globals) {
  const DictEntry* entry = dict_find_str(globals, EML_NAME("__builtins__"));
  if (entry == nullptr) return default_builtins();
  return entry->value.is<Module>() ? entry->value.as<Module>()->dict.get() : entry->value;
}

Dict* default_builtins() {
  Ref& builtins = registry().default_builtins;
  if (!builtins) builtins = make_dict();
  return builtins.as<Dict>();
}

void set_default_builtins(Dict* builtins) { registry().default_builtins = builtins; }

void note_dict_changed(Dict* dict, Value key) noexcept {
  Namespace* space = find_space(dict);
  Str* name = key.is_exactly<Str>() ? key.as<Str>() : nullptr;
  if (name == nullptr || str_equal(name, EML_NAME("__builtins__"))) {
    name = nullptr;
    try {
      follow_builtins(space);
    } catch (const std::bad_alloc&) {
      leave_builtins(space);  // builtins are then looked up in full
    }
  }
  refresh(space, name);
  for (Namespace* client : space->clients) refresh(client, name);
}

void note_dict_freed(Dict* dict) noexcept {
  const Ref held = find_space(dict);
  auto* space = held.as<Namespace>();
  registry().recent = nullptr;
  registry().spaces.erase(dict);
  space->dict = nullptr;
  leave_builtins(space);
  refresh(space, nullptr);
  for (Namespace* client : space->clients) refresh(client, nullptr);
}

}  // namespace eml::rt
