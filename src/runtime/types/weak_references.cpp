#include "runtime/object/weak_references.h"

#include "runtime/core/prelude.h"
#include "runtime/heap/heap_walk.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

bool is_builtin_type(const Object* object) {
  return object->kind == Kind::Type && !static_cast<const Type*>(object)->is_class;
}

WeakReference*& list_of(Object* object) {
  if (is_builtin_type(object)) return details_of(static_cast<Type*>(object)).weak_references;
  return ensure_side_record(object).weak_references;
}

bool is_proxy(const Type* type) { return type == &weak_proxy_type || type == &weak_callable_proxy_type; }

// Where it goes in the list. Those of the first two ranks are shared.
int rank_of(const Type* type, bool has_callback) {
  if (has_callback) return 2;
  return type == &weak_reference_type ? 0 : is_proxy(type) ? 1 : 2;
}
int rank_of(const WeakReference* reference) { return rank_of(reference->type, static_cast<bool>(reference->callback)); }

Ref refer_to(Type* type, Value value, Value callback) {
  if (!can_be_weakly_referenced(value)) {
    return raise(type_error, {"cannot create weak reference to '", type_name(value), "' object"});
  }
  const bool has_callback = !is_absent_or_none(callback);
  const int rank = rank_of(type, has_callback);
  WeakReference*& first = list_of(value.object());
  WeakReference* previous = nullptr;
  WeakReference* next = first;
  while (next != nullptr && rank_of(next) < rank) previous = std::exchange(next, next->next);
  if (rank < 2 && next != nullptr && rank_of(next) == rank && next->references != 0) return next;

  auto* reference =
      is_proxy(type) ? allocate<WeakReference>(*type) : allocate_as<WeakReference>(weak_reference_type, type);
  reference->referent = value.object();
  if (has_callback) reference->callback = callback;
  reference->previous = previous;
  reference->next = next;
  (previous != nullptr ? previous->next : first) = reference;
  if (next != nullptr) next->previous = reference;
  return Ref::adopt(reference);
}

Ref construct_reference(Type* type, const Args& arguments) {
  EML_TRY(check_count(arguments, "__new__", 1, 2));
  return refer_to(type, arguments[0], arguments.optional(1));
}

Status initialize_reference(Value /*self*/, const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "ref"));
  return check_count(arguments, "__init__", 1, 2);
}

Ref call_reference(Value self, const Args& arguments) {
  EML_TRY(check_positional(arguments, "weakref", 0, 0));
  return or_none(self.as<WeakReference>()->target());
}

Ref reference_repr(Value self) {
  const Ref target = self.as<WeakReference>()->target();
  std::string text = "<weakref at " + address_text(self);
  if (!target) return make_str(text + "; dead>");
  text += join_pieces({"; to '", qualified_type_name(target), "' at ", address_text(target)});
  const Ref name = EML_TRY(find_special(target, EML_NAME("__name__")));
  if (name->is<Str>()) text += join_pieces({" (", name.as<Str>(), ")"});
  return make_str(text + ">");
}

Result<int64_t> hash_reference(Value self) {
  auto* reference = self.as<WeakReference>();
  if (reference->hash != -1) return reference->hash;
  const Ref target = reference->target();
  if (!target) return raise(type_error, {"weak object has gone away"});
  return reference->hash = EML_TRY(hash_of(target));
}

Ref compare_references(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || !is_instance(other, weak_reference_type)) return not_implemented();
  const Ref left = self.as<WeakReference>()->target();
  const Ref right = other.as<WeakReference>()->target();
  return left && right ? compare(op, left, right) : make_bool((self == other) == (op == CompareOp::Equal));
}

constexpr MethodDef kMethods[] = {kClassGetItem};
constexpr PropertyDef kProperties[] = {
    {"__callback__",
     [](Value self) {
       return self.as<WeakReference>()->referent != nullptr ? or_none(self.as<WeakReference>()->callback) : none();
     },
     refuse_readonly},
};

}  // namespace

void WeakReference::clear() noexcept {
  if (referent == nullptr) return;
  (previous != nullptr ? previous->next : list_of(referent)) = next;
  if (next != nullptr) next->previous = previous;
  referent = nullptr;
  previous = next = nullptr;
}

bool can_be_weakly_referenced(Value value) { return type_of(value)->spec.has_weak_references; }

Ref make_weak_reference(Value value, Value callback) { return refer_to(&weak_reference_type, value, callback); }

Ref make_weak_proxy(Value value, Value callback) {
  return refer_to(type_of(value)->spec.call != nullptr ? &weak_callable_proxy_type : &weak_proxy_type, value, callback);
}

WeakReference* first_weak_reference(Value value) {
  if (!value.is_object() || (!has_side_record(value.object()) && !is_builtin_type(value.object()))) return nullptr;
  return list_of(value.object());
}

void clear_weak_references(Object* object) noexcept {
  // The cleared ones that have callbacks wait in a list of their own, through the same links.
  WeakReference* waiting = nullptr;
  WeakReference** end = &waiting;
  while (WeakReference* reference = side_record(object).weak_references) {
    reference->clear();
    if (!reference->callback || reference->references == 0) continue;
    ++reference->references;
    *std::exchange(end, &reference->next) = reference;
  }
  while (WeakReference* reference = waiting) {
    waiting = std::exchange(reference->next, nullptr);
    call_weak_callback(reference);
    release(reference);
  }
}

void call_weak_callback(WeakReference* reference) noexcept {
  const CleanupScope scope;
  try {
    const Ref callback = std::exchange(reference->callback, {});
    if (callback && !call(callback, {reference})) report_cleanup_failure("calling weakref callback", callback);
  } catch (const std::bad_alloc&) {
    return;  // There is no memory for a report either.
  }
}

constinit Type weak_reference_type{{
    .name = "weakref.ReferenceType",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<WeakReference>,
    .traverse = traverse_as<WeakReference>,
    .construct = construct_reference,
    .initialize = initialize_reference,
    .call = call_reference,
    .repr = reference_repr,
    .hash = hash_reference,
    .compare = compare_references,
}};

}  // namespace eml::rt
