#pragma once

#include "runtime/bytes/buffer.h"
#include "runtime/core/prelude.h"

// What the parts of `_pickle` share.
namespace eml::rt::pickle {

inline constexpr int kHighestProtocol = 5;

// As pickletools describes them.
enum class Op : uint8_t {
  Mark = '(',
  Stop = '.',
  Pop = '0',
  PopMark = '1',
  Dup = '2',
  Float = 'F',
  Int = 'I',
  BinInt = 'J',
  BinInt1 = 'K',
  Long = 'L',
  BinInt2 = 'M',
  None = 'N',
  PersistentId = 'P',
  BinPersistentId = 'Q',
  Reduce = 'R',
  String = 'S',
  BinString = 'T',
  ShortBinString = 'U',
  Unicode = 'V',
  BinUnicode = 'X',
  Append = 'a',
  Build = 'b',
  Global = 'c',
  Dict = 'd',
  EmptyDict = '}',
  Appends = 'e',
  Get = 'g',
  BinGet = 'h',
  Instance = 'i',
  LongBinGet = 'j',
  List = 'l',
  EmptyList = ']',
  Object = 'o',
  Put = 'p',
  BinPut = 'q',
  LongBinPut = 'r',
  SetItem = 's',
  Tuple = 't',
  EmptyTuple = ')',
  SetItems = 'u',
  BinFloat = 'G',
  BinBytes = 'B',
  ShortBinBytes = 'C',
  Protocol = 0x80,
  NewObject,
  Extension1,
  Extension2,
  Extension4,
  Tuple1,
  Tuple2,
  Tuple3,
  True,
  False,
  Long1,
  Long4,
  ShortBinUnicode,
  BinUnicode8,
  BinBytes8,
  EmptySet,
  AddItems,
  FrozenSet,
  NewObjectWithKeywords,
  StackGlobal,
  Memoize,
  Frame,
  ByteArray8,
  NextBuffer,
  ReadOnlyBuffer,
};

// The module's exception classes, and the dicts of `copyreg`.
struct Shared {
  Type* pickling_error = nullptr;
  Type* unpickling_error = nullptr;
  Value dispatch_table;
  Value extension_codes;
  Value extension_names;
  Value extension_cache;
};
extern constinit Shared shared;

[[gnu::cold]] inline Failure raise_pickling(std::initializer_list<Piece> message) {
  return raise(*shared.pickling_error, message);
}
[[gnu::cold]] inline Failure raise_unpickling(std::initializer_list<Piece> message) {
  return raise(*shared.unpickling_error, message);
}

// A global's module and name.
struct GlobalName {
  Ref module;
  Ref name;
};
// Between the names of Python 2 and 3.
Status translate_name(GlobalName& global, bool to_old);
Ref import_named(Value module_name);
Ref split_at_dots(Value name);
Ref follow_path(Value start, const List* path);

// Marks a Pickler or Unpickler as running, since it cannot be entered twice.
class Running {
 public:
  explicit Running(bool& flag) : flag_(flag) { flag_ = true; }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { flag_ = false; }

 private:
  bool& flag_;
};

// The `memo` of a Pickler or Unpickler: a view with `clear` and `copy`.
struct MemoProxy : Object {
  Ref owner;

  void traverse(Visitor visitor) { visitor(owner); }
};
Ref make_memo_proxy(Type& type, Value owner);
Ref reduce_memo_proxy(const Args& arguments);

template <class Owner>
auto& memo_of(Value proxy) {
  return proxy.as<MemoProxy>()->owner.template as<Owner>()->memo;
}

template <class Owner>
constexpr MethodDef kMemoMethods[] = {
    {"clear",
     [](const Args& arguments) {
       memo_of<Owner>(arguments[0]).clear();
       return none();
     },
     Convention::NoArguments},
    {"copy", [](const Args& arguments) { return memo_of<Owner>(arguments[0]).copy(); }, Convention::NoArguments},
    {"__reduce__", reduce_memo_proxy, Convention::NoArguments},
};

template <class Owner>
constexpr TypeSpec memo_proxy_spec(std::string_view name) {
  return {.name = name,
          .methods = table_of<kMemoMethods<Owner>>,
          .dispose = dispose_as<MemoProxy>,
          .traverse = traverse_as<MemoProxy>,
          .hash = hash_unhashable};
}

struct PickleBuffer : Object {
  Buffer buffer;

  void traverse(Visitor visitor) { buffer.traverse(visitor); }
};
Result<const Buffer*> buffer_of(Value pickle_buffer);

extern constinit Type pickler_type, unpickler_type, pickle_buffer_type;

Ref dump(const Args& arguments);
Ref dumps(const Args& arguments);
Ref load(const Args& arguments);
Ref loads(const Args& arguments);

}  // namespace eml::rt::pickle
