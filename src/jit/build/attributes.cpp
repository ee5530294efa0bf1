// Attributes, by the shapes that the interpreter's caches have seen.
#include "jit/build/builder.h"
#include "runtime/object/module.h"
#include "runtime/object/type_details.h"

namespace eml::jit {
namespace {

using vm::Lookup;
using Way = Lookup::Way;

// The exact types among the built-in ones, or else any object.
TypeSet types_of_class(const Type* type) {
  if (type->spec.kind == rt::Kind::Instance) return kInstance;
  TypeSet types = 0;
  for_each_type(kAnyValue, [&](TypeSet member) { types |= class_of(member) == type ? member : 0; });
  return types != 0 ? types : kHolders & ~kInstance;
}

bool is_function(Value value) { return value.is_exactly<vm::Function>(); }

}  // namespace

// What the name means for any receiver with this shape, which a stand-in shows. General if that takes a real one.
Lookup Builder::resolve_for(rt::Shape* shape, Str* name, Resolver resolve) {
  Type* type = shape->type;
  const rt::Kind kind = type->spec.kind;
  // A class's first shape is never an instance's. A site can name it, once a dead class's shape has been used again.
  const bool has_own =
      kind == rt::Kind::Type || kind == rt::Kind::Module || shape != rt::details_of(type).shapes.front();
  if (has_own != (kind == rt::Kind::Instance)) return {};
  const rt::Instance stand_in{{1, kind, kind, 0, 0, type}, {shape}};
  return resolve(&stand_in, name);
}

bool Builder::assume_attribute(Type* type, Str* name) {
  if (!type->is_class) return true;
  rt::Watchpoint* watchpoint = rt::watch_attribute(type, name);
  if (watchpoint != nullptr) unit_.depend_on(*watchpoint);
  return watchpoint != nullptr;
}

Value Builder::descriptor_method(const Lookup& lookup, Purpose purpose) {
  return assumed_method(rt::type_of(lookup.value),
                        purpose == Purpose::Store ? EML_NAME("__set__") : EML_NAME("__get__"));
}

bool Builder::can_use(const Lookup& lookup, Purpose purpose, Node* receiver, Str* name) {
  bool has_form = false;
  switch (lookup.way) {
    case Way::Slot: has_form = true; break;
    case Way::Position: has_form = lookup.type()->spec.kind == rt::Kind::Instance; break;
    case Way::AddSlot: has_form = true; break;
    case Way::Constant:
    case Way::TupleField:
    case Way::Variable: has_form = purpose != Purpose::Store; break;
    case Way::Method:
    case Way::ClassMethod: has_form = purpose >= Purpose::Method || is_function(lookup.value); break;
    case Way::Property: has_form = purpose != Purpose::Method && is_function(lookup.value); break;
    case Way::Descriptor:
      has_form = (purpose == Purpose::Load || purpose == Purpose::Store) && !lookup.is_for_class() &&
                 !descriptor_method(lookup, purpose).is_absent();
      break;
    case Way::Missing:
      has_form = purpose == Purpose::Load && !assumed_method(lookup.type(), EML_NAME("__getattr__")).is_absent();
      break;
    case Way::NativeGetter: has_form = purpose == Purpose::Load; break;
    case Way::ModuleEntry: {
      if (!receiver->is_constant() || lookup.type() != &rt::module_type) return false;
      const rt::GlobalCell* cell = rt::cell_of(rt::namespace_of(receiver->value().as<rt::Module>()->variables()), name);
      return cell->is_own && !cell->address->is_absent();
    }
    default: break;
  }
  return has_form && assume_attribute(lookup.type(), name) &&
         (!lookup.is_for_class() || assume_attribute(lookup.type()->type, name));
}

bool Builder::find_receivers(const vm::AttributeSite& site, Node* value, Purpose purpose,
                             std::vector<Receiver>& found) {
  const auto resolve = purpose == Purpose::Store ? vm::resolve_store : vm::resolve_load;
  const auto offer = [&](const Lookup& lookup) {
    const bool is_usable = lookup.shape != nullptr && can_use(lookup, purpose, value, site.name);
    if (is_usable) found.push_back({lookup, lookup.is_for_class() ? kHolders : types_of_class(lookup.type())});
    return is_usable;
  };
  std::vector<const Lookup*> seen;
  for (size_t i = 0; i <= site.other_count; ++i) {
    const Lookup& lookup = i < site.other_count ? site.others[i] : site.first;
    if (lookup.shape != nullptr && lookup.shape->type != nullptr) seen.push_back(&lookup);
  }
  if (purpose != Purpose::Super) {
    if (const std::optional<Value> known = known_value(value); known && (known->is<Type>() || known->is<rt::Module>()))
      return offer(resolve(*known, site.name));
    if (Type* type = class_of(value->types))
      return offer(resolve_for(rt::details_of(type).shapes.front(), site.name, resolve));
    auto* hint = static_cast<rt::Shape*>(
        const_cast<void*>(value->types == kInstance ? known_word(value, kInstanceShape) : nullptr));
    const bool is_likely =
        site.is_megamorphic || seen.empty() || root_of(value)->is(Op::New) ||
        std::any_of(seen.begin(), seen.end(), [&](const Lookup* lookup) { return lookup->shape == hint; });
    if (hint != nullptr && is_likely && may_speculate()) return offer(resolve_for(hint, site.name, resolve));
  }
  bool are_all = !seen.empty() && !site.is_megamorphic;
  for (size_t i = 0; i < seen.size() && !site.is_megamorphic; ++i) {
    const Lookup& lookup = *seen[i];
    const auto is_same_receiver = [&](const Lookup* other) {
      return other->shape == lookup.shape && other->is_for_class() == lookup.is_for_class();
    };
    if (std::any_of(seen.begin() + static_cast<ptrdiff_t>(i) + 1, seen.end(), is_same_receiver)) continue;
    if (purpose == Purpose::Super) {
      are_all &= lookup.is_current() && offer(lookup);
    } else if (lookup.is_for_class()) {
      are_all &= offer(resolve(lookup.type(), site.name));
    } else {
      are_all &= offer(resolve_for(lookup.shape, site.name, resolve));
    }
  }
  return are_all;
}

// The class is watched, so no other can take its address.
Node* Builder::check_class(Node* value, Type* type) {
  const TypeSet types = types_of_class(type);
  if (class_of(types) == type) return check_types(value, types);
  return check(holds(tagged(check_types(value, types == kInstance ? kInstance : kCounted)), kTypeField, type,
                     type->is_class || type == &rt::module_type ? kShapes : 0));
}

Node* Builder::check_receiver(Node* value, const Receiver& receiver) {
  const Lookup& lookup = receiver.lookup;
  if (lookup.is_for_class()) return check(is_same(tagged(value), constant(lookup.type())));
  if (receiver.types == kInstance)
    return check(holds(tagged(check_types(value, kInstance)), kInstanceShape, lookup.shape));
  value = check_class(value, lookup.type());
  const bool may_have_own = lookup.type()->spec.has_dict && lookup.way != Way::ModuleEntry &&
                            lookup.way != Way::TupleField && lookup.way != Way::NativeGetter &&
                            lookup.way != Way::Property;
  return may_have_own ? check(!has_flag(value, rt::Object::kHasSideDict, kShapes)) : value;
}

Place Builder::slot_place(Node* instance, const Lookup& lookup) {
  const auto offset_of = [](uint32_t index) { return static_cast<int32_t>(index) * kWordBytes; };
  const uint32_t first_spilled = lookup.shape->first_spilled();
  if (lookup.way != Way::Position) return {instance, kInstanceSlots + offset_of(lookup.index), kSlots};
  Node* spill = load_word(instance, kInstanceSlots + offset_of(first_spilled), kShapes);
  return {spill, kTupleItems - 1 + offset_of(lookup.index - first_spilled), kSlots};
}

// Null if reading it is more than that.
Node* Builder::plain_attribute(Node* receiver, const Lookup& lookup, Str* name) {
  switch (lookup.way) {
    case Way::Slot:
    case Way::Position:
      if (lookup.index >= lookup.shape->declared) return load(slot_place(receiver, lookup));
      return check_types(load(slot_place(receiver, lookup), kAnyType), kAnyValue);
    case Way::Constant: return constant(lookup.value);
    case Way::Variable: return load(global_place(lookup.address));
    case Way::TupleField:
      return item_of(receiver, kTuple, index_into(small(lookup.index), length_of(receiver, kTuple)));
    case Way::ModuleEntry:
      return global_value(
          *rt::cell_of(rt::namespace_of(root_of(receiver)->value().as<rt::Module>()->variables()), name));
    default: return nullptr;
  }
}

Node* Builder::new_bound_method(Node* function, Node* receiver) {
  Recipe recipe = recipe_for<rt::BoundMethod>("method", kBoundMethod, rt::bound_method_type, 0);
  recipe.offsets = {kMethodFunction, kMethodReceiver};
  return make_new(std::move(recipe), {function, receiver});
}

void Builder::load_attribute(Node* object, const Lookup& lookup, Str* name) {
  if (Node* value = plain_attribute(object, lookup, name)) return finish(value);
  switch (lookup.way) {
    case Way::Property: call_function(constant_target(lookup.value), {{object}}, Continuation::Write); break;
    case Way::Missing:
      call_function(constant_target(lookup.value), {{object, constant(name)}}, Continuation::Fallback);
      break;
    case Way::Descriptor:
      call_function(constant_target(descriptor_method(lookup, Purpose::Load)),
                    {{constant(lookup.value), object, constant(lookup.type())}}, Continuation::Write);
      break;
    case Way::NativeGetter:
      return finish(run(EML_RUNS(call_getter), kAnyValue,
                        {graph_.pointer(reinterpret_cast<const void*>(lookup.getter)), object}));
    default:
      finish(new_bound_method(constant(lookup.value), lookup.way == Way::Method ? object : constant(lookup.type())));
  }
}

// For an instance whose Lookup is in the shared table, and goes this way: that Lookup's value, or what its slot holds.
Node* Builder::read_shared_lookup(Node* instance, Str* name, Way way) {
  using vm::SharedLookup;
  const auto ints = [&](Op op, Node* left, size_t right) {
    return emit(op, Form::Tagged, kSmall, {left, small(static_cast<int64_t>(right))});
  };
  // A key is even, and so reads as an int of half its size.
  Node* key = load({load_word(instance, kInstanceShape, kShapes), offsetof(rt::Shape, key), kVolatile}, kSmall);
  Node* place = ints(Op::Add, ints(Op::Multiply, key, SharedLookup::kKeyFactor), SharedLookup::share_of(name));
  place = ints(Op::And, place, SharedLookup::kCount - 1);
  Node* words = ints(Op::Multiply, place, sizeof(SharedLookup) / kWordBytes);
  Node* table = graph_.pointer(vm::shared_lookups[0]);
  const auto part = [&](size_t offset, Width width, TypeSet types) {
    Node* index = width == Width::Byte ? ints(Op::Multiply, place, sizeof(SharedLookup)) : words;
    return load({table, static_cast<int32_t>(offset), kVolatile, index, width}, types);
  };
  constexpr size_t kLookup = offsetof(SharedLookup, storage);
  check(is_same(part(kLookup + offsetof(Lookup, key), Width::Value, kSmall), key));
  check(is_same(part(offsetof(SharedLookup, name), Width::Word, 0), graph_.pointer(name)));
  check(is_same(part(kLookup + offsetof(Lookup, way), Width::Byte, kSmall), small(static_cast<int64_t>(way))));
  if (way == Way::Method) return part(kLookup + offsetof(Lookup, value), Width::Value, kHolders);
  Node* slot = part(kLookup + offsetof(Lookup, index), Width::Count, kSmall);
  return check_types(load({instance, kInstanceSlots, kSlots, slot}, kAnyType), kAnyValue);
}

// Whether the site is better served by the shared table than by the shapes that it knows.
bool Builder::reads_shared_lookups(const vm::AttributeSite& site, Way way) const {
  return site.is_megamorphic && site.first.way == way && (feedback().operands[1] & kInstance) != 0;
}

void Builder::lower_get_attribute() {
  vm::AttributeSite& site = code().attributes[static_cast<size_t>(instruction().c)];
  std::vector<Receiver> receivers;
  const bool are_all = find_receivers(site, second(), Purpose::Load, receivers);
  for (const Receiver& receiver : receivers) {
    attempt(are_all && &receiver == &receivers.back(),
            [&] { load_attribute(check_receiver(second(), receiver), receiver.lookup, site.name); });
  }
  if (reads_shared_lookups(site, Way::Slot))
    attempt(false, [&] { finish(read_shared_lookup(tagged(check_types(second(), kInstance)), site.name, Way::Slot)); });
  if (site.is_megamorphic && (site.first.way <= Way::Position || site.first.way == Way::Constant) &&
      site.first.way != Way::General) {
    attempt(false, [&] {
      finish(check_types(call(EML_LEAF(cached_attribute), kAnyType, {graph_.pointer(&site), second()}), kAnyValue));
    });
  }
  attempt_missing_attribute(second(), constant(site.name));
  if (is_reachable()) finish(run(EML_RUNS(vm::load_attribute), kAnyValue, {graph_.pointer(&site), second()}));
}

// Only the frames know of the instance, so they can as well be given another that has the value from the start.
void Builder::store_in_fresh(Node* instance, const Lookup& lookup, Node* value) {
  Recipe recipe = *instance->recipe;
  if (lookup.way == Way::AddSlot) recipe.image[kInstanceShape / kWordBytes] = reinterpret_cast<uint64_t>(lookup.next);
  std::vector<Node*> parts(instance->inputs.begin(), instance->inputs.begin() + instance->immediate);
  Node* old = std::exchange(parts[lookup.index], moved(value));
  Node* version =
      make_new(std::move(recipe), parts, parts.size() < instance->inputs.size() ? instance->inputs.back() : nullptr);
  if ((old->types & kHolders) != 0 && !root_of(old)->is_fixed()) dropped_.push_back(root_of(old));
  replace_fresh(instance, version);
}

void Builder::store_in_slot(Node* instance, const Lookup& lookup, Node* value, TypeSet seen) {
  if (!is_reachable()) return;
  Node* fresh = root_of(instance);
  if (fresh->is(Op::New) && !fresh->has(Node::kEscaped) && root_of(value) != fresh && lookup.way != Way::Position) {
    store_in_fresh(fresh, lookup, value);
  } else if (lookup.way == Way::AddSlot) {
    store(slot_place(instance, lookup), tagged(moved(value)));
    store({instance, kInstanceShape, kShapes, nullptr, Width::Word}, graph_.pointer(lookup.next));
    note(holds(instance, kInstanceShape, lookup.next));
  } else {
    replace_in(slot_place(instance, lookup), value, seen);
  }
}

void Builder::lower_set_attribute() {
  vm::AttributeSite& site = code().attributes[static_cast<size_t>(instruction().c)];
  std::vector<Receiver> receivers;
  const bool are_all = find_receivers(site, first(), Purpose::Store, receivers);
  for (const Receiver& receiver : receivers) {
    attempt(are_all && &receiver == &receivers.back(), [&] {
      const Lookup& lookup = receiver.lookup;
      Node* object = check_receiver(first(), receiver);
      if (lookup.way == Way::Property)
        return void(call_function(constant_target(lookup.value), {{object, second()}}, Continuation::Discard));
      if (lookup.way == Way::Descriptor) {
        return void(call_function(constant_target(descriptor_method(lookup, Purpose::Store)),
                                  {{constant(lookup.value), object, second()}}, Continuation::Discard));
      }
      store_in_slot(object, lookup, second(), feedback().operands[1]);
      consume();
      finish();
    });
  }
  if (!is_reachable()) return;
  run(EML_RUNS(vm::store_attribute), kNone, {graph_.pointer(&site), first(), second()});
  consume();
  finish();
}

// With a null `self`, the function is to be called as it is.
void Builder::fill_window(Node* function, Node* self) {
  if (self != nullptr && instruction().has(Instruction::kConsumeB)) moved(self);
  consume();
  write(instruction().a, self != nullptr ? function : absent());
  write(instruction().a + 1, self != nullptr ? self : function);
  finish();
}

void Builder::lower_load_method() {
  vm::AttributeSite& site = code().attributes[static_cast<size_t>(instruction().c)];
  std::vector<Receiver> receivers;
  const bool are_all = find_receivers(site, second(), Purpose::Method, receivers);
  for (const Receiver& receiver : receivers) {
    attempt(are_all && &receiver == &receivers.back(), [&] {
      const Lookup& lookup = receiver.lookup;
      Node* object = check_receiver(second(), receiver);
      if (Node* value = plain_attribute(object, lookup, site.name)) return fill_window(value, nullptr);
      fill_window(constant(lookup.value), lookup.way == Way::Method ? object : constant(lookup.type()));
    });
  }
  if (reads_shared_lookups(site, Way::Method)) {
    attempt(false, [&] {
      Node* instance = tagged(check_types(second(), kInstance));
      fill_window(read_shared_lookup(instance, site.name, Way::Method), instance);
    });
  }
  if (site.first.way == Way::Method && (site.is_megamorphic || receivers.empty())) {
    attempt(false, [&] {
      fill_window(check_types(call(EML_LEAF(cached_method), kAnyType, {graph_.pointer(&site), second()}), kHolders),
                  second());
    });
  }
  run_general_step();
}

void Builder::lower_load_super() {
  const vm::AttributeSite& site = code().attributes[static_cast<size_t>(instruction().c)];
  const int32_t window = instruction().a;
  std::vector<Receiver> receivers;
  const bool are_all = find_receivers(site, read(window + 1), Purpose::Super, receivers);
  for (const Receiver& receiver : receivers) {
    attempt(are_all && &receiver == &receivers.back(), [&] {
      const Lookup& lookup = receiver.lookup;
      // The look-up has passed over a class and those before it, so the name is watched on all that follow too.
      const std::vector<Type*>& order = rt::details_of(lookup.type()).mro;
      const auto start = std::find_if(order.begin(), order.end(),
                                      [&](const Type* type) { return type->version == site.super_version; });
      if (start == order.end() ||
          !std::all_of(start, order.end(), [&](Type* type) { return assume_attribute(type, site.name); }))
        return;
      check(is_same(first(), constant(*start)));
      Node* self = check_receiver(read(window + 1), receiver);
      if (lookup.way == Way::Constant) return fill_window(constant(lookup.value), nullptr);
      fill_window(constant(lookup.value), lookup.way == Way::Method ? moved(self) : constant(lookup.type()));
    });
  }
  run_general_step();
}

}  // namespace eml::jit
