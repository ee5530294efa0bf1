// Reading, writing and making lists, tuples, strings, bytes and dicts.
#include "jit/build/builder.h"
#include "runtime/bytes/bytearray.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/steps.h"

namespace eml::jit {
namespace {

constexpr TypeSet kKeys = kSmall | kStr | kTuple;
constexpr int64_t kByteCount = 256;
// Past this, an offset might not fit in an instruction.
constexpr int64_t kMostConstantIndex = 1 << 20;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
constexpr int32_t kByteArrayStart = offsetof(rt::ByteArray, start);
constexpr int32_t kByteArrayLength = offsetof(rt::ByteArray, length);
#pragma GCC diagnostic pop

bool is_quick_key(TypeSet types) { return types == kSmall || types == kStr; }

const Node* fresh_slice(Node* key) {
  key = root_of(key);
  return key->is(Op::New) && key->recipe->make == make_slice_from ? key : nullptr;
}

}  // namespace

Node* Builder::length_of(Node* container, TypeSet type) {
  if (const Node* fresh = root_of(container);
      fresh->is(Op::New) && !fresh->has(Node::kEscaped) && (type & (kList | kDict)) != 0)
    return small(fresh->immediate);
  return load_count(container, kLength, type == kList ? kListHeads : (type & (kDict | kSet)) != 0 ? kTables : 0);
}

// Where the instruction is known to raise at times, a bad index goes on to the general form.
Node* Builder::index_into(Node* index, Node* length) {
  index = as_int(index, kSmall);
  if (index->is_constant() && std::abs(index->value().as_small()) > kMostConstantIndex) index = narrowed(index, kSmall);
  if (index->is_constant() && index->immediate >= 0) {
    check(!Question{Test::LessEqual, length, index});
    return index;
  }
  if (may_speculate()) return emit_checked(Op::Index, kSmall, {index, length}, Reason::Guard);
  if (index->is_constant()) index = emit(Op::Add, Form::Tagged, kSmall, {length, index});
  return check({Test::Below, index, length});
}

// The index is within it. A string is narrow.
Node* Builder::item_of(Node* sequence, TypeSet type, Node* index) {
  // A constant index has no guard of its own to depend on.
  if (index->is_constant() && !root_of(sequence)->is(Op::New)) sequence = narrowed(sequence, kAnyType);
  if (type == kList) return load({load_word(sequence, kListStorage, kListHeads), 0, kListItems, index});
  if (type == kTuple) return load({sequence, kTupleItems, 0, index});
  Node* byte = load({sequence, kStrBytes, 0, index, Width::Byte}, kSmall);
  return type == kStr ? emit(Op::Character, Form::Tagged, kStr, {byte}) : byte;
}

bool Builder::subject_acts_as_dict(FunctionRef<bool(const rt::TypeSpec&)> test, const char* special_name) {
  Type* type = feedback().subject.only();
  return type != nullptr && type != &rt::dict_type && type->spec.kind == rt::Kind::Dict && test(type->spec) &&
         assume_attribute(type, rt::intern(special_name));
}

Node* Builder::check_dict(Node* value, TypeSet type) {
  return type == kDict ? check_types(value, kDict) : check_class(value, feedback().subject.only());
}

// A key that is expected to be of one simple type has been checked.
Node* Builder::find(Node* dict, Node* key, TypeSet key_types) {
  return emit(Op::Find, Form::Word, 0, {dict, tagged(key)}, is_quick_key(key_types) ? key_types : 0);
}

Place Builder::find_key(Node* dict, Node* key, TypeSet key_types, Path& missing) {
  Node* entry = find(dict, is_quick_key(key_types) ? check_types(key, key_types) : key, key_types);
  Path otherwise;
  Node* found = branch(!Question{Test::Below, entry, graph_.word(kUnsure + 1)}, otherwise);
  std::swap(path_, otherwise);
  if (is_reachable()) graph_.place(path_.block);
  check(is_same(entry, graph_.word(0)));
  missing = std::exchange(path_, std::move(otherwise));
  return {found, kEntryValue, kDictValues};
}

// A dict whose keys and values are all known, as nothing has had it yet.
Node* Builder::fresh_dict(Node* dict) {
  dict = root_of(dict);
  return dict->is(Op::New) && dict->types == kDict && !dict->has(Node::kEscaped) ? dict : nullptr;
}

// Subclasses of dict are often made for missing keys. If this cannot call `__missing__`, the path goes on.
void Builder::call_missing(Node* dict, Type* type, TypeSet key_types) {
  const Value* method = rt::find_in_type(type, EML_NAME("__missing__"));
  if (method == nullptr || !is_reachable() || !assume_attribute(type, EML_NAME("__missing__"))) return;
  if (method->is_exactly<vm::Function>())
    return void(call_function(constant_target(*method), {{dict, third()}}, Continuation::Write));
  if (rt::type_of(*method) != &rt::method_descriptor_type) return;
  const auto* builtin = method->as<rt::Builtin>();
  if (!rt::is_subtype(type, builtin->owner) || !vm::fits_convention(builtin, 2, false)) return;
  Node* function = graph_.pointer(reinterpret_cast<const void*>(builtin->definition->function));
  Node* value = run(EML_RUNS(call_native, 2), kAnyValue, {function, graph_.word(0), dict, third()});
  // For a store that follows, as in `counts[key] += 1`: on each path its entry is then known.
  find(dict, third(), key_types);
  finish(value);
}

void Builder::lower_get_item() {
  const TypeSet containers = expected_of(1, second());
  const TypeSet keys = expected_of(2, third());
  if (Node* dict = fresh_dict(second());
      dict != nullptr && dict->immediate != 0 && third()->is_constant() && keys == kStr) {
    const auto* model = dict->recipe->detail.as<rt::Dict>();
    if (const rt::DictEntry* entry = rt::dict_find_str(model, third()->value().as<Str>()))
      return finish(dict->inputs[static_cast<size_t>(entry - model->entries)]);
  }
  if (const Node* slice = fresh_slice(third())) {
    for_types(containers, kList | kTuple | kStr | kBytes, [&](TypeSet type) {
      finish(run(EML_RUNS(get_slice), type,
                 {check_types(second(), type), slice->inputs[0], slice->inputs[1], slice->inputs[2]}));
    });
    if (!is_reachable()) return;
  }
  Type* subject = feedback().subject.only();
  const bool has_plain_keys = keys != 0 && is_within(keys, kKeys);
  const bool is_dict_like =
      has_plain_keys &&
      subject_acts_as_dict([](const rt::TypeSpec& spec) { return spec.get_item == rt::dict_type.spec.get_item; },
                           "__getitem__");
  const bool is_tuple_like = keys == kSmall && subject != nullptr && subject->spec.kind == rt::Kind::Tuple &&
                             subject->spec.get_item == rt::tuple_type.spec.get_item &&
                             assume_attribute(subject, EML_NAME("__getitem__"));
  TypeSet handled = (keys == kSmall ? kList | kTuple | kStr | kBytes : 0) | (has_plain_keys ? kDict : 0);
  const bool is_packed = keys == kSmall && expects_packed(containers);
  if (is_dict_like || is_tuple_like || is_packed || (keys == kSmall && subject == &rt::bytearray_type))
    handled |= kOtherObject;
  for_types(containers, handled, [&](TypeSet type) {
    if (type == kOtherObject && is_packed)
      return finish(answer(!is_same(load(packed_place(second(), third()), kSmall), small(0))));
    if (type == kDict || (type == kOtherObject && is_dict_like)) {
      Path missing;
      Node* dict = check_dict(second(), type);
      finish(load(find_key(dict, third(), keys, missing)));
      path_ = std::move(missing);
      if (is_reachable()) graph_.place(path_.block);
      // Only one path can go on into the handler, and without speculation that is to be the general form.
      if (type == kDict && may_speculate() && is_expected(&rt::key_error))
        return throw_to_handler(new_exception(&rt::key_error, {third()}), &rt::key_error, true);
      return type == kDict ? miss() : call_missing(dict, subject, keys);
    }
    Node* sequence = type == kOtherObject ? check_class(second(), subject) : check_types(second(), type);
    if (type == kOtherObject && !is_tuple_like) {
      Node* length = emit(Op::FromWord, Form::Tagged, kSmall, {load_word(sequence, kByteArrayLength, kShapes)});
      Node* index = narrowed(index_into(third(), length), kSmall);
      return finish(load({load_word(sequence, kByteArrayStart, kShapes), 0, kRawBytes, index, Width::Byte}, kSmall));
    }
    if (type == kOtherObject) type = kTuple;
    Node* index = index_into(third(), length_of(sequence, type));
    if (type != kStr || (sequence->is_constant() && !sequence->value().as<Str>()->is_wide()))
      return finish(item_of(sequence, type, index));
    if (may_speculate()) return finish(item_of(guard(!has_flag(sequence, Str::kWide, 0)), kStr, index));
    Path wide;
    finish(item_of(branch(!has_flag(sequence, Str::kWide, 0), wide), kStr, index));
    resume(std::move(wide));
    finish(call_or_leave(EML_LEAF(character_at), kStr, {sequence, index}));
  });
  attempt_special(EML_NAME("__getitem__"), {second(), third()}, containers, Continuation::Write);
  if (is_reachable()) finish(run(EML_RUNS(rt::get_item), kAnyValue, {second(), third()}));
}

void Builder::lower_set_item() {
  const TypeSet containers = expected_of(0, first());
  const TypeSet keys = expected_of(1, second());
  const auto done = [&] {
    consume();
    finish();
  };
  if (const Node* slice = fresh_slice(second())) {
    for_types(containers, kList, [&](TypeSet type) {
      run(EML_RUNS(set_slice), kNone,
          {check_types(first(), type), slice->inputs[0], slice->inputs[1], slice->inputs[2], third()});
      done();
    });
    if (!is_reachable()) return;
  }
  Type* subject = feedback().subject.only();
  const bool has_plain_keys = keys != 0 && is_within(keys, kKeys);
  const bool is_dict_like =
      has_plain_keys &&
      subject_acts_as_dict([](const rt::TypeSpec& spec) { return spec.set_item == rt::dict_type.spec.set_item; },
                           "__setitem__");
  const bool is_bytes = keys == kSmall && subject == &rt::bytearray_type && expected_of(2, third()) == kSmall;
  const bool is_packed = keys == kSmall && expects_packed(containers) && expected_of(2, third()) == kBool;
  const TypeSet handled = (keys == kSmall ? kList : 0) | (has_plain_keys ? kDict : 0) |
                          (is_dict_like || is_bytes || is_packed ? kOtherObject : 0);
  for_types(containers, handled, [&](TypeSet type) {
    if (type == kList) {
      Node* list = check_types(first(), kList);
      Node* index = index_into(second(), length_of(list, kList));
      if (root_of(list)->is(Op::New)) root_of(list)->flags |= Node::kEscaped;
      if (index->is_constant()) list = narrowed(list, kList);
      replace_in({load_word(list, kListStorage, kListHeads), 0, kListItems, index}, third(), feedback().operands[2]);
    } else if (type == kOtherObject && is_packed) {
      const Place place = packed_place(first(), second());
      store(place, as_int(third(), kBool));
    } else if (type == kOtherObject && is_bytes) {
      Node* bytes = check_class(first(), subject);
      Node* index =
          index_into(second(), emit(Op::FromWord, Form::Tagged, kSmall, {load_word(bytes, kByteArrayLength, kShapes)}));
      Node* byte = check({Test::Below, as_int(third(), kSmall), small(kByteCount)});
      store({load_word(bytes, kByteArrayStart, kShapes), 0, kRawBytes, index, Width::Byte}, byte);
    } else {
      Path missing;
      Node* dict = check_dict(first(), type);
      // It may have become the globals of some code since its type was checked.
      dict = check(!has_flag(dict, rt::Dict::kWatched, kShapes));
      replace_in(find_key(dict, second(), keys, missing), third(), feedback().operands[2]);
      done();
      resume(std::move(missing));
      call_or_leave(EML_LEAF(insert_entry, 0, kTables | kDictValues), kNone, {dict, second(), third()});
    }
    done();
  });
  attempt_special(EML_NAME("__setitem__"), {first(), second(), third()}, containers, Continuation::Discard);
  if (!is_reachable()) return;
  run(EML_RUNS(rt::set_item), kNone, {first(), second(), third()});
  done();
}

void Builder::lower_get_slice() {
  const int32_t bounds = instruction().c;
  for_types(expected_of(1, second()), kStr | kList, [&](TypeSet type) {
    Node* sequence = check_types(second(), type);
    Node* lower = check_types(read(bounds), kSmall | kNone);
    Node* upper = check_types(read(bounds + 1), kSmall | kNone);
    finish(call_or_leave(EML_LEAF(vm::plain_slice), type, {sequence, lower, upper}));
  });
  for_types(is_reachable() ? expected_of(1, second()) & ~(kStr | kList) : 0, kTuple | kBytes, [&](TypeSet type) {
    finish(run(EML_RUNS(get_slice), type,
               {check_types(second(), type), read(bounds), read(bounds + 1), constant(Value::none())}));
  });
  run_general_step();
}

// The arguments are those of Helper::UnpackStarred.
void Builder::attempt_starred(const std::vector<Node*>& arguments, TypeSet seen) {
  if (!arguments[1]->is_constant() || !arguments[2]->is_constant()) return;
  const int64_t before = arguments[1]->value().as_small();
  const int64_t after = arguments[2]->value().as_small();
  for_types(static_cast<size_t>(before + after) < kMostParts ? seen : 0, kTuple | kList, [&](TypeSet type) {
    Node* sequence = check_types(arguments[0], type);
    Node* length = check(!Question{Test::Less, length_of(sequence, type), small(before + after)});
    const auto from_end = [&](int64_t distance) {
      return emit(Op::Subtract, Form::Tagged, kSmall, {length, small(distance)});
    };
    std::vector<Node*> parts;
    parts.reserve(before + 1 + after);
    for (int64_t i = 0; i < before; ++i) parts.push_back(item_of(sequence, type, small(i)));
    parts.push_back(call_or_leave(EML_LEAF(items_between), kList, {sequence, small(before), from_end(after)}));
    for (int64_t i = after; i > 0; --i) parts.push_back(item_of(sequence, type, from_end(i)));
    finish(new_tuple(std::move(parts)));
  });
}

void Builder::lower_unpack() {
  const Instruction& current = instruction();
  Type* subject = feedback().subject.only();
  const bool is_tuple_like = subject != nullptr && subject->spec.kind == rt::Kind::Tuple &&
                             subject->spec.iterate == rt::tuple_type.spec.iterate &&
                             assume_attribute(subject, EML_NAME("__iter__"));
  for_types(expected_of(1, second()), kTuple | kList | (is_tuple_like ? kOtherObject : 0), [&](TypeSet seen) {
    Node* sequence = seen == kOtherObject ? check_class(second(), subject) : check_types(second(), seen);
    const TypeSet type = seen == kList ? kList : kTuple;
    check(is_same(length_of(sequence, type), small(current.c)));
    std::vector<Node*> items;
    items.reserve(current.c);
    for (int32_t i = 0; i < current.c; ++i) items.push_back(item_of(sequence, type, small(i)));
    consume();
    for (int32_t i = 0; i < current.c; ++i) write(current.a + i, items[static_cast<size_t>(i)]);
    finish();
  });
  run_general_step();
}

std::vector<Node*> Builder::read_run(int32_t first, int32_t count) {
  std::vector<Node*> values;
  values.reserve(count);
  for (int32_t i = 0; i < count; ++i) values.push_back(read(first + i));
  return values;
}

Node* Builder::new_tuple(std::vector<Node*> items) {
  if (items.empty()) return kept(rt::make_tuple({}));
  rt::Tuple* model = nullptr;
  Recipe recipe = recipe_for("tuple", kTuple, rt::tuple_type, items.size(), &model);
  model->size = static_cast<uint32_t>(items.size());
  return make_new(std::move(recipe), std::move(items));
}

Node* Builder::new_list(std::vector<Node*> items) {
  if (items.empty()) return make_new(recipe_for<rt::List>("list", kList, rt::list_type, 0), {});
  return make_new({.name = "list", .types = kList, .make = make_list_from}, std::move(items));
}

Node* Builder::new_dict(Value keys, std::vector<Node*> values) {
  if (values.empty()) return make_new(recipe_for<rt::Dict>("dict", kDict, rt::dict_type, 0), {});
  return make_new({.name = "dict", .types = kDict, .make = make_dict_from, .detail = keys}, std::move(values));
}

void Builder::lower_display() {
  const Instruction& current = instruction();
  if (current.opcode() == Opcode::ListAppend) {
    emit_checked(Op::Append, 0, {first(), tagged(moved(second()))}, Reason::Leave);
    consume();
    return finish();
  }
  if (static_cast<size_t>(current.c) > kMostParts) return run_general_step();
  std::vector<Node*> items = read_run(current.b, current.c);
  if (current.opcode() == Opcode::Join) return lower_join(items);
  for (Node* item : items) moved(item);
  if (current.opcode() == Opcode::MakeTuple) return finish(new_tuple(std::move(items)));
  finish(new_list(std::move(items)));
}

}  // namespace eml::jit
