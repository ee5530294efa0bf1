// _contextvars. Copies of a context share one table, until one of them changes it.
#include "library/collections/context_variables.h"
#include "library/library.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/iterators.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Context : Object {
  Ref values;  // a Dict by variable, which is never changed while it is shared
  bool is_entered = false;

  void traverse(Visitor visitor) { visitor(values); }
};

struct Variable : Object {
  Ref name;
  Ref fallback;

  void traverse(Visitor visitor) {
    visitor(name);
    visitor(fallback);
  }
};

struct Token : Object {
  Ref context;
  Ref variable;
  Ref old_value;
  bool is_used = false;

  void traverse(Visitor visitor) {
    for (Ref* part : {&context, &variable, &old_value}) visitor(*part);
  }
};

extern constinit Type context_type, variable_type, token_type;

constinit thread_local Value running_context;  // owned; absent until the thread needs one

Ref make_context(Ref values) {
  auto* context = allocate<Context>(context_type);
  context->values = std::move(values);
  return Ref::adopt(context);
}

Context* current_context() {
  if (running_context.is_absent()) running_context = make_context(make_dict()).take();
  return running_context.as<Context>();
}

// Variables equal only themselves, so the search cannot fail.
DictEntry* entry_in(const Context* context, Value variable) {
  // Most contexts hold a few, and every operation on a Decimal looks one up.
  const Dict* values = context->values.as<Dict>();
  for (uint32_t i = 0; i < std::min(values->used, 4U); ++i) {
    if (values->entries[i].key == variable) return &values->entries[i];
  }
  return *dict_find(context->values.as<Dict>(), variable, hash_identity(variable));
}

// An absent value removes the variable.
void store(Context* context, Value variable, Value value) {
  if (context->values->object()->references > 1) context->values = dict_copy(context->values.as<Dict>());
  auto* values = context->values.as<Dict>();
  DictEntry* entry = entry_in(context, variable);
  if (entry == nullptr) {
    if (!value.is_absent()) dict_insert_new(values, variable, hash_identity(variable), value);
  } else if (value.is_absent()) {
    dict_remove(values, entry);
  } else {
    dict_overwrite(values, entry, value);
  }
}

Result<DictEntry*> find_key(Value context, Value key) {
  if (type_of(key) == &variable_type) return entry_in(context.as<Context>(), key);
  return raise(type_error, {"a ContextVar key was expected, got ", EML_TRY(repr_of(key)).as<Str>()});
}

// Raises with the object's repr between two texts.
Failure raise_about(Type& type, std::string_view before, Value object, std::string_view after) {
  return raise(type, {before, EML_TRY(repr_of(object)).as<Str>(), after});
}

Ref construct_context(Type* /*type*/, const Args& arguments) {
  if (arguments.count + keyword_count(arguments) != 0)
    return raise(type_error, {"Context() does not accept any arguments"});
  return make_context(make_dict());
}

// Makes a context the running one for as long as it lives.
class Entry {
 public:
  explicit Entry(Context* context) : context_(context), outer_(std::exchange(running_context, retain(context))) {
    context->is_entered = true;
  }
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry() {
    context_->is_entered = false;
    replace(running_context, outer_);
  }

 private:
  Context* context_;
  Value outer_;
};

Ref run(const Args& arguments) {
  if (arguments.count < 2) return raise(type_error, {"run() missing 1 required positional argument"});
  if (arguments[0].as<Context>()->is_entered)
    return raise_about(runtime_error, "cannot enter context: ", arguments[0], " is already entered");
  const Entry entry(arguments[0].as<Context>());
  return call(arguments[1], arguments.after_first().after_first());
}

Ref get_from_context(const Args& arguments) {
  const DictEntry* entry = EML_TRY(find_key(arguments[0], arguments[1]));
  return entry != nullptr ? entry->value : arguments.count == 3 ? arguments[2] : Value::none();
}

Ref context_get_item(Value self, Value key) {
  const DictEntry* entry = EML_TRY(find_key(self, key));
  return entry != nullptr ? Ref(entry->value) : raise_key_error(key);
}

Ref compare_contexts(CompareOp op, Value self, Value other) {
  if (type_of(other) != &context_type) return not_implemented();
  return dict_compare(op, Ref(self.as<Context>()->values), Ref(other.as<Context>()->values));
}

// An iterator that also has a length. It shares the context's table, which therefore stays as it is.
struct Listing : Object {
  Ref iterator;

  void traverse(Visitor visitor) { visitor(iterator); }
};

constexpr TypeSpec listing_spec(std::string_view name) {
  TypeSpec spec = iterator_spec<Listing>(name, [](Value self) { return next_item(self.as<Listing>()->iterator); });
  spec.length = [](Value self) -> Result<int64_t> {
    return self.as<Listing>()->iterator.as<DictIterator>()->expected_size;
  };
  return spec;
}

constinit Type listing_types[] = {Type(listing_spec("keys")), Type(listing_spec("values")),
                                  Type(listing_spec("items"))};

Ref list_context(Value self, DictPart part) {
  Ref iterator = iterate_dict(self.as<Context>()->values, part, false);
  auto* listing = allocate<Listing>(listing_types[static_cast<size_t>(part)]);
  listing->iterator = std::move(iterator);
  return Ref::adopt(listing);
}

constexpr MethodDef kContextMethods[] = {
    {"copy", [](const Args& a) { return make_context(a[0].as<Context>()->values); }, Convention::NoArguments},
    {"get", get_from_context, Convention::Positional, 1, 2},
    {"items", [](const Args& a) { return list_context(a[0], DictPart::Items); }, Convention::NoArguments},
    {"keys", [](const Args& a) { return list_context(a[0], DictPart::Keys); }, Convention::NoArguments},
    {"run", run},
    {"values", [](const Args& a) { return list_context(a[0], DictPart::Values); }, Convention::NoArguments},
};

constinit Type context_type{{
    .name = "_contextvars.Context",
    .methods = table_of<kContextMethods>,
    .dispose = dispose_as<Context>,
    .traverse = traverse_as<Context>,
    .construct = construct_context,
    .hash = hash_unhashable,
    .compare = compare_contexts,
    .length = [](Value self) { return dict_length(self.as<Context>()->values); },
    .get_item = context_get_item,
    .contains = [](Value self, Value key) -> Result<bool> { return EML_TRY(find_key(self, key)) != nullptr; },
    .iterate = [](Value self) { return list_context(self, DictPart::Keys); },
    .has_weak_references = true,
}};

Ref construct_variable(Type* /*type*/, const Args& arguments) {
  const auto [name, fallback] = EML_TRY(parse_arguments(arguments, {"ContextVar", 1, 1}, {"", "default"}));
  if (!name.is<Str>()) return raise(type_error, {"context variable name must be a str"});
  EML_TRY(hash_of(name));
  Ref variable = make_context_variable(name.as<Str>());
  variable.as<Variable>()->fallback = fallback;
  return variable;
}

Ref get_variable(const Args& arguments) {
  for (const Value value :
       {context_variable_value(arguments[0]), arguments.optional(1), arguments[0].as<Variable>()->fallback.get()}) {
    if (!value.is_absent()) return value;
  }
  return raise_with(lookup_error, arguments[0]);
}

Ref set_variable(const Args& arguments) {
  Ref result = Ref::adopt(allocate<Token>(token_type));
  auto* token = result.as<Token>();
  token->context = current_context();
  token->variable = arguments[0];
  token->old_value = context_variable_value(arguments[0]);
  store(current_context(), arguments[0], arguments[1]);
  return result;
}

Ref reset_variable(Value variable, Value given) {
  if (type_of(given) != &token_type) return raise_about(type_error, "expected an instance of Token, got ", given, "");
  auto* token = given.as<Token>();
  if (token->is_used) return raise_about(runtime_error, "", given, " has already been used once");
  if (token->variable.get() != variable)
    return raise_about(value_error, "", given, " was created by a different ContextVar");
  if (token->context.get() != Value(current_context()))
    return raise_about(value_error, "", given, " was created in a different Context");
  token->is_used = true;
  if (!token->old_value && context_variable_value(variable).is_absent()) return raise_with(lookup_error, variable);
  store(current_context(), variable, token->old_value);
  return none();
}

Ref variable_repr(Value self) {
  const auto* variable = self.as<Variable>();
  std::string text = "<ContextVar name=";
  EML_TRY(append_repr(text, variable->name));
  if (variable->fallback) EML_TRY(append_repr(text += " default=", variable->fallback));
  return make_str(join_pieces({text, " at ", address_text(self), ">"}));
}

constexpr MethodDef kVariableMethods[] = {
    {"get", get_variable, Convention::Positional, 0, 1},
    of_one("reset", [](const Args& arguments) { return reset_variable(arguments[0], arguments[1]); }),
    of_one("set", set_variable),
    kClassGetItem,
};
constexpr PropertyDef kVariableProperties[] = {{"name", get_member_of<&Variable::name>, refuse_readonly}};

constinit Type variable_type{{
    .name = "_contextvars.ContextVar",
    .methods = table_of<kVariableMethods>,
    .properties = table_of<kVariableProperties>,
    .dispose = dispose_as<Variable>,
    .traverse = traverse_as<Variable>,
    .construct = construct_variable,
    .repr = variable_repr,
}};

constinit Type missing_type{{
    .name = "Token.MISSING",
    .repr = [](Value /*self*/) { return make_str("<Token.MISSING>"); },
}};
constinit Object missing{Object::kImmortal, Kind::Other, Kind::Other, 0, 0, &missing_type};

Ref token_repr(Value self) {
  std::string text = self.as<Token>()->is_used ? "<Token used var=" : "<Token var=";
  EML_TRY(append_repr(text, self.as<Token>()->variable));
  return make_str(join_pieces({text, " at ", address_text(self), ">"}));
}

constexpr MethodDef kTokenMethods[] = {
    {"__enter__", [](const Args& arguments) { return Ref(arguments[0]); }, Convention::NoArguments},
    {"__exit__", [](const Args& arguments) { return reset_variable(arguments[0].as<Token>()->variable, arguments[0]); },
     Convention::Positional, 3, 3},
    kClassGetItem,
};
constexpr PropertyDef kTokenProperties[] = {
    {"old_value", [](Value self) { return self.as<Token>()->old_value ? self.as<Token>()->old_value : Ref(&missing); }},
    {"var", get_member_of<&Token::variable>},
};

constinit Type token_type{{
    .name = "_contextvars.Token",
    .methods = table_of<kTokenMethods>,
    .properties = table_of<kTokenProperties>,
    .dispose = dispose_as<Token>,
    .traverse = traverse_as<Token>,
    .construct = [](Type* /*type*/, const Args& /*arguments*/) -> Ref {
      return raise(runtime_error, {"Tokens can only be created by ContextVars"});
    },
    .repr = token_repr,
    .hash = hash_unhashable,
}};

constexpr MethodDef kFunctions[] = {
    {"copy_context", [](const Args& /*arguments*/) { return make_context(current_context()->values); },
     Convention::NoArguments},
};

Status populate(Module* module) {
  dict_set_str(attributes_of(&token_type), intern("MISSING"), &missing);
  for (Type* type : {&context_type, &variable_type, &token_type}) add_type_to_module(module, *type);
  return Ok{};
}

}  // namespace

Ref make_context_variable(Str* name) {
  auto* variable = allocate<Variable>(variable_type);
  variable->name = name;
  return Ref::adopt(variable);
}

Value context_variable_value(Value variable) {
  const DictEntry* entry = running_context.is_absent() ? nullptr : entry_in(running_context.as<Context>(), variable);
  return entry != nullptr ? entry->value : Value::absent();
}

Status set_context_variable(Value variable, Value value) {
  store(current_context(), variable, value);
  return Ok{};
}

void release_thread_context() { replace(running_context, Value::absent()); }

extern constinit const ModuleDef contextvars_module{"_contextvars", kFunctions, populate};

}  // namespace eml::rt
