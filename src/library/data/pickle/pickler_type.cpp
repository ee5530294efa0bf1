// Pickler, dump and dumps.
#include "library/data/pickle/writer.h"
#include "runtime/containers/containers.h"
#include "runtime/object/object_model.h"

namespace eml::rt::pickle {
namespace {

Status set_up(Pickler& pickler, Value file, Value protocol, Value fix_imports, Value buffer_callback) {
  const bool fixes_imports = EML_TRY(optional_flag(fix_imports, true));
  const int64_t number = is_absent_or_none(protocol) ? kHighestProtocol : EML_TRY(to_int64(protocol));
  if (number > kHighestProtocol) return raise(value_error, {"pickle protocol must be <= ", kHighestProtocol});
  pickler.protocol = number < 0 ? kHighestProtocol : static_cast<int>(number);
  pickler.is_binary = number != 0;
  pickler.fixes_imports = fixes_imports && pickler.protocol < 3;
  if (!file.is_absent()) {
    Ref write = EML_TRY(find_attribute(file, EML_NAME("write")));
    if (write->is_exhausted()) return raise(type_error, {"file must have a 'write' attribute"});
    pickler.write = std::move(write);
  }
  if (!is_absent_or_none(buffer_callback) && pickler.protocol < 5) {
    return raise(value_error, {"buffer_callback needs protocol >= 5"});
  }
  pickler.buffer_callback = buffer_callback.is_none() ? Value::absent() : buffer_callback;
  return Ok{};
}

Status require_idle(const Pickler* pickler) {
  if (pickler->is_running) return raise(runtime_error, {"Pickler object is already used"});
  return Ok{};
}

Status initialize(Value self, const Args& arguments) {
  const auto [file, protocol, fix_imports, buffer_callback] =
      EML_TRY(parse_arguments(arguments, {"Pickler", 1}, {"file", "protocol", "fix_imports", "buffer_callback"}));
  auto* pickler = self.as<Pickler>();
  EML_TRY(require_idle(pickler));
  const Running running(pickler->is_running);
  if (pickler->write) pickler->memo.clear();
  pickler->is_fast = false;
  EML_TRY(set_up(*pickler, file, protocol, fix_imports, buffer_callback));
  Ref table = EML_TRY(find_attribute(self, EML_NAME("dispatch_table")));
  if (!table->is_exhausted()) pickler->dispatch_table = std::move(table);
  return Ok{};
}

Ref no_persistent_id(const Args& /*arguments*/) { return none(); }

Ref dump_method(const Args& arguments) {
  auto* pickler = arguments[0].as<Pickler>();
  if (!pickler->write) {
    return raise_pickling({"Pickler.__init__() was not called by ", type_name(arguments[0]), ".__init__()"});
  }
  EML_TRY(require_idle(pickler));
  const Running running(pickler->is_running);
  const Ref persistent_id = EML_TRY(get_attribute(pickler, EML_NAME("persistent_id")));
  const bool has_no_ids =
      persistent_id->is<Builtin>() && persistent_id.as<Builtin>()->definition->function == no_persistent_id;
  const Ref reducer = EML_TRY(find_attribute(pickler, EML_NAME("reducer_override")));
  return Writer(*pickler, has_no_ids ? Value::absent() : persistent_id.get(),
                reducer->is_exhausted() ? Value::absent() : reducer.get())
      .dump(arguments[1]);
}

Ref clear_memo(Value pickler) {
  pickler.as<Pickler>()->memo.clear();
  return none();
}

constinit Type memo_type{memo_proxy_spec<Pickler>("_pickle.PicklerMemoProxy")};

Status set_memo(Value self, Value given) {
  if (given.is_absent()) return raise(type_error, {"attribute deletion is not supported"});
  const Ref source = type_of(given) == &memo_type ? EML_TRY(call_method(given, EML_NAME("copy"), {})) : Ref(given);
  if (!source->is<Dict>()) {
    return raise(type_error, {"'memo' attribute must be a PicklerMemoProxy object or dict, not ", type_name(given)});
  }
  const Ref entries = dict_copy(source.as<Dict>());
  WriterMemo& memo = self.as<Pickler>()->memo;
  memo.clear();
  size_t position = 0;
  while (const DictEntry* entry = entries.as<Dict>()->next_entry(position)) {
    if (!entry->value.is<Tuple>() || entry->value.as<Tuple>()->size != 2) {
      return raise(type_error, {"'memo' values must be 2-item tuples"});
    }
    const int64_t number = EML_TRY(to_int64(items_of(entry->value)[0]));
    if (number < 0 || number > UINT32_MAX) return raise(value_error, {"memo id is out of range"});
    memo.add(items_of(entry->value)[1], number);
  }
  return Ok{};
}

template <bool Pickler::* Flag>
constexpr PropertyDef flag_property(std::string_view name) {
  return {name, [](Value self) { return make_int(self.as<Pickler>()->*Flag ? 1 : 0); },
          [](Value self, Value given) -> Status {
            if (given.is_absent()) return raise(type_error, {"can't delete numeric/char attribute"});
            self.as<Pickler>()->*Flag = EML_TRY(to_int64(given)) != 0;
            return Ok{};
          }};
}

Ref get_dispatch_table(Value self) {
  const Ref& table = self.as<Pickler>()->dispatch_table;
  return table ? table : raise_no_attribute(self, EML_NAME("dispatch_table"));
}

constexpr PropertyDef kProperties[] = {
    flag_property<&Pickler::is_binary>("bin"),
    flag_property<&Pickler::is_fast>("fast"),
    {"dispatch_table", get_dispatch_table, set_member_of<&Pickler::dispatch_table>},
    {"memo", [](Value self) { return make_memo_proxy(memo_type, self); }, set_memo},
};

constexpr MethodDef kMethods[] = {
    of_one("persistent_id", no_persistent_id),
    of_one("dump", dump_method),
    {"clear_memo", [](const Args& a) { return clear_memo(a[0]); }, Convention::NoArguments},
};

Ref dump_once(Value value, Value file, Value protocol, Value fix_imports, Value buffer_callback) {
  Pickler pickler;
  EML_TRY(set_up(pickler, file, protocol, fix_imports, buffer_callback));
  return Writer(pickler, Value::absent(), Value::absent()).dump(value);
}

}  // namespace

constinit Type pickler_type{{
    .name = "_pickle.Pickler",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Pickler>,
    .traverse = traverse_as<Pickler>,
    .construct = construct_empty<Pickler, &pickler_type>,
    .initialize = initialize,
    .get_attribute =
        [](Value self, Str* name) {
          const Ref& own = self.as<Pickler>()->own_persistent_id;
          return own && name->bytes() == "persistent_id" ? own : default_get_attribute(self, name);
        },
    .set_attribute =
        [](Value self, Str* name, Value value) {
          return name->bytes() == "persistent_id" ? set_member_of<&Pickler::own_persistent_id>(self, value)
                                                  : default_set_attribute(self, name, value);
        },
}};

Ref dump(const Args& arguments) {
  const auto [value, file, protocol, fix_imports, buffer_callback] = EML_TRY(
      parse_arguments(arguments, {"dump", 2, 3}, {"obj", "file", "protocol", "fix_imports", "buffer_callback"}));
  return dump_once(value, file, protocol, fix_imports, buffer_callback);
}

Ref dumps(const Args& arguments) {
  const auto [value, protocol, fix_imports, buffer_callback] =
      EML_TRY(parse_arguments(arguments, {"dumps", 1, 2}, {"obj", "protocol", "fix_imports", "buffer_callback"}));
  return dump_once(value, Value::absent(), protocol, fix_imports, buffer_callback);
}

}  // namespace eml::rt::pickle
