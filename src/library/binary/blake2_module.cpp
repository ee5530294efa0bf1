// _blake2, on libb2: OpenSSL's BLAKE2 has no keys, salts or trees.
#include <blake2.h>

#include "library/binary/coder.h"
#include "library/binary/digests.h"
#include "library/library.h"
#include "library/system/system_call.h"
#include "runtime/bytes/packed_numbers.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Wide {
  using State = blake2b_state;
  using Parameters = blake2b_param;
  static constexpr std::string_view kName = "blake2b";
  static constexpr std::string_view kTypeName = "_blake2.blake2b";
  static constexpr std::string_view kPrefix = "BLAKE2B_";
  static constexpr int kBlockSize = BLAKE2B_BLOCKBYTES;
  static constexpr int kMostBytes = BLAKE2B_OUTBYTES;  // of a digest or a key
  static constexpr int kSaltSize = BLAKE2B_SALTBYTES;  // and of a personalisation
  static constexpr auto kStart = blake2b_init_param;
  static constexpr auto kUpdate = blake2b_update;
  static constexpr auto kFinish = blake2b_final;
};

struct Narrow {
  using State = blake2s_state;
  using Parameters = blake2s_param;
  static constexpr std::string_view kName = "blake2s";
  static constexpr std::string_view kTypeName = "_blake2.blake2s";
  static constexpr std::string_view kPrefix = "BLAKE2S_";
  static constexpr int kBlockSize = BLAKE2S_BLOCKBYTES;
  static constexpr int kMostBytes = BLAKE2S_OUTBYTES;
  static constexpr int kSaltSize = BLAKE2S_SALTBYTES;
  static constexpr auto kStart = blake2s_init_param;
  static constexpr auto kUpdate = blake2s_update;
  static constexpr auto kFinish = blake2s_final;
};

Result<uint8_t> to_byte_within(Value value, int fallback, int least, int most, std::string_view name,
                               std::string_view unit = "") {
  const int number = EML_TRY(to_optional_int(value, fallback));
  if (number < least || number > most)
    return raise(value_error, {name, " must be between ", least, " and ", most, unit});
  return static_cast<uint8_t>(number);
}

// Returns how many bytes it copied.
Result<uint8_t> copy_text(void* out, Value value, size_t most, std::string_view name) {
  if (value.is_absent()) return 0;
  const Buffer text = EML_TRY(Buffer::read(value));
  if (text.size() > most) return raise(value_error, {"maximum ", name, " length is ", most, " bytes"});
  return static_cast<uint8_t>(text.bytes().copy(static_cast<char*>(out), most));
}

Status copy_number(void* out, Value value, size_t size, std::string_view name) {
  if (value.is_absent()) return Ok{};
  uint64_t number = 0;
  const Fit fit =
      pack_int(reinterpret_cast<char*>(&number), EML_TRY(to_index(value)), {PackedKind::Unsigned, sizeof number});
  if (fit == Fit::TooLow) return raise(value_error, {"Cannot convert negative int"});
  if (fit == Fit::TooHigh || std::bit_width(number) > 8 * size) return raise(overflow_error, {name, " is too large"});
  std::memcpy(out, &number, size);
  return Ok{};
}

template <class Variant>
struct Blake : Object {
  typename Variant::State state{};
  std::mutex mutex;

  Status update(Value data) {
    EML_TRY(check_hashable_data(data));
    const Buffer buffer = EML_TRY(Buffer::read(data));
    const auto turn = take_turn(mutex);
    run_on_bytes(buffer.size(),
                 [&] { Variant::kUpdate(&state, reinterpret_cast<const uint8_t*>(buffer.data()), buffer.size()); });
    return Ok{};
  }

  typename Variant::State snapshot() {
    const auto turn = take_turn(mutex);
    return state;
  }

  static Ref construct(Type* type, const Args& arguments) {
    const auto [data, size, key, salt, person, fanout, depth, leaf_size, node_offset, node_depth, inner_size, last_node,
                for_security, string] =
        EML_TRY(parse_arguments(arguments, {Variant::kName, 0, 1},
                                {"data", "digest_size", "key", "salt", "person", "fanout", "depth", "leaf_size",
                                 "node_offset", "node_depth", "inner_size", "last_node", "usedforsecurity", "string"}));
    typename Variant::Parameters given{};
    uint8_t key_block[Variant::kBlockSize] = {};
    given.digest_length =
        EML_TRY(to_byte_within(size, Variant::kMostBytes, 1, Variant::kMostBytes, "digest_size", " bytes"));
    EML_TRY(copy_text(given.salt, salt, Variant::kSaltSize, "salt"));
    EML_TRY(copy_text(given.personal, person, Variant::kSaltSize, "person"));
    given.fanout = EML_TRY(to_byte_within(fanout, 1, 0, 255, "fanout"));
    given.depth = EML_TRY(to_byte_within(depth, 1, 1, 255, "depth"));
    EML_TRY(copy_number(&given.leaf_length, leaf_size, sizeof given.leaf_length, "leaf_size"));
    EML_TRY(copy_number(&given.node_offset, node_offset, sizeof given.node_offset, "node_offset"));
    given.node_depth = EML_TRY(to_byte_within(node_depth, 0, 0, 255, "node_depth"));
    given.inner_length = EML_TRY(to_byte_within(inner_size, 0, 0, Variant::kMostBytes, "inner_size"));
    given.key_length = EML_TRY(copy_text(key_block, key, Variant::kMostBytes, "key"));

    Ref result = Ref::adopt(allocate<Blake>(*type));
    auto* hash = result.as<Blake>();
    Variant::kStart(&hash->state, &given);
    hash->state.last_node = EML_TRY(optional_flag(last_node)) ? 1 : 0;
    if (given.key_length != 0) Variant::kUpdate(&hash->state, key_block, sizeof key_block);
    if (const Value first = EML_TRY(data_argument(data, string)); !first.is_absent()) EML_TRY(hash->update(first));
    return result;
  }

  static Ref digest(const Args& arguments) {
    auto last = arguments[0].as<Blake>()->snapshot();
    uint8_t bytes[Variant::kMostBytes];
    const size_t size = last.outlen;
    Variant::kFinish(&last, bytes, size);
    return make_bytes({reinterpret_cast<const char*>(bytes), size});
  }

  static Ref hexdigest(const Args& arguments) { return call_method(digest(arguments), EML_NAME("hex"), {}); }
  static Ref update_method(const Args& arguments) { return none_after(arguments[0].as<Blake>()->update(arguments[1])); }

  static Ref copy(const Args& arguments) {
    const auto current = arguments[0].as<Blake>()->snapshot();
    auto* twin = allocate<Blake>(*type_of(arguments[0]));
    twin->state = current;
    return Ref::adopt(twin);
  }
};

template <class Variant>
constexpr MethodDef kMethods[] = {
    {"copy", Blake<Variant>::copy, Convention::NoArguments},
    {"digest", Blake<Variant>::digest, Convention::NoArguments},
    {"hexdigest", Blake<Variant>::hexdigest, Convention::NoArguments},
    of_one("update", Blake<Variant>::update_method),
    kNoPickling,
};

template <class Variant>
constexpr PropertyDef kProperties[] = {
    {"block_size", [](Value /*self*/) { return make_int(Variant::kBlockSize); }},
    {"digest_size", [](Value self) { return make_int(self.as<Blake<Variant>>()->state.outlen); }},
    {"name", [](Value /*self*/) { return make_str(Variant::kName); }},
};

template <class Variant>
constinit Type blake_type{{
    .name = Variant::kTypeName,
    .methods = table_of<kMethods<Variant>>,
    .properties = table_of<kProperties<Variant>>,
    .dispose = dispose_as<Blake<Variant>>,
    .construct = Blake<Variant>::construct,
}};

template <class Variant>
void add_variant(Module* module) {
  add_type_to_module(module, blake_type<Variant>);
  for (const Constant& size : {Constant{"MAX_DIGEST_SIZE", Variant::kMostBytes},
                               {"MAX_KEY_SIZE", Variant::kMostBytes},
                               {"PERSON_SIZE", Variant::kSaltSize},
                               {"SALT_SIZE", Variant::kSaltSize}}) {
    dict_set_str(attributes_of(&blake_type<Variant>), intern(size.name), Value::small(size.value));
    add_to_module(module, join_pieces({Variant::kPrefix, size.name}), Value::small(size.value));
  }
}

Status populate(Module* module) {
  add_variant<Wide>(module);
  add_variant<Narrow>(module);
  add_to_module(module, "_GIL_MINSIZE", Value::small(kLeastUnlockedBytes));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef blake2_module{"_blake2", {}, populate};

}  // namespace eml::rt
