// _hashlib, and the modules that CPython has for one family of digests each. All make the same objects.
#include <openssl/evp.h>

#include <array>
#include <utility>

#include "library/binary/binary.h"
#include "library/binary/digests.h"
#include "library/collections/collections.h"
#include "runtime/containers/set.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

template <size_t Index>
Ref construct(const Args& arguments) {
  const auto [data, for_security, string] =
      EML_TRY(parse_arguments(arguments, {kAlgorithms[Index].name, 0, 1}, {"data", "usedforsecurity", "string"}));
  return make_hash(kAlgorithms[Index], EML_TRY(data_argument(data, string)));
}

// In the order of kAlgorithms.
constexpr MethodDef kConstructors[] = {
    {"openssl_md5", construct<0>},      {"openssl_sha1", construct<1>},       {"openssl_sha224", construct<2>},
    {"openssl_sha256", construct<3>},   {"openssl_sha384", construct<4>},     {"openssl_sha512", construct<5>},
    {"openssl_sha3_224", construct<6>}, {"openssl_sha3_256", construct<7>},   {"openssl_sha3_384", construct<8>},
    {"openssl_sha3_512", construct<9>}, {"openssl_shake_128", construct<10>}, {"openssl_shake_256", construct<11>},
};

constexpr auto kPlainConstructors = [] {
  std::array<MethodDef, std::size(kConstructors)> all{};
  for (size_t i = 0; i < all.size(); ++i) all[i] = {kAlgorithms[i].name, kConstructors[i].function};
  return all;
}();

Type& unsupported_error() {
  static Type* const type = make_error_class("_hashlib", "UnsupportedDigestmodError", {&value_error});
  return *type;
}

// By a name or by a constructor.
Result<const Algorithm*> to_algorithm(Value given) {
  if (given.is<Str>()) {
    if (const Algorithm* algorithm = find_algorithm(given.as<Str>())) return algorithm;
    return raise(unsupported_error(), {"unsupported hash type ", given.as<Str>()});
  }
  for (size_t i = 0; given.is<Builtin>() && i < std::size(kConstructors); ++i) {
    if (given.as<Builtin>()->definition == &kConstructors[i]) return &kAlgorithms[i];
  }
  return raise(unsupported_error(), {"Unsupported digestmod ", EML_TRY(repr_of(given)).as<Str>()});
}

Result<const Algorithm*> to_fixed_algorithm(Value given) {
  const Algorithm* algorithm = EML_TRY(to_algorithm(given));
  if (algorithm->digest_size == 0) return raise(value_error, {algorithm->name, " has no fixed size"});
  return algorithm;
}

Ref new_hash(const Args& arguments) {
  const auto [name, data, for_security, string] =
      EML_TRY(parse_arguments(arguments, {"new", 1, 2}, {"name", "data", "usedforsecurity", "string"}));
  if (!name.is<Str>()) return raise_bad_argument("new", "argument 'name'", "str", name);
  const Value given = EML_TRY(data_argument(data, string));
  return make_hash(*EML_TRY(to_algorithm(name)), given);
}

Ref hmac_new(const Args& arguments) {
  const auto [key, message, algorithm] =
      EML_TRY(parse_arguments(arguments, {"hmac_new", 1}, {"key", "msg", "digestmod"}));
  const Buffer secret = EML_TRY(Buffer::read(key));
  if (algorithm.is_absent()) return raise(type_error, {"Missing required parameter 'digestmod'."});
  return make_hmac(*EML_TRY(to_fixed_algorithm(algorithm)), secret.bytes(), message);
}

Ref hmac_digest(const Args& arguments) {
  const auto [key, message, algorithm] =
      EML_TRY(parse_arguments(arguments, {"hmac_digest", 3}, {"key", "msg", "digest"}));
  const Buffer secret = EML_TRY(Buffer::read(key));
  EML_TRY(Buffer::read(message));
  return digest_of(EML_TRY(make_hmac(*EML_TRY(to_fixed_algorithm(algorithm)), secret.bytes(), message)));
}

const uint8_t* unsigned_data(const Buffer& buffer) { return reinterpret_cast<const uint8_t*>(buffer.data()); }

Result<int> to_positive_int(Value value, std::string_view what) {
  const int64_t number = EML_TRY(to_int64(value));
  if (number < 1) return raise(value_error, {what, " must be greater than 0."});
  if (number > INT32_MAX) return raise(overflow_error, {what, " is too great."});
  return static_cast<int>(number);
}

Ref pbkdf2_hmac(const Args& arguments) {
  const auto given =
      EML_TRY(parse_arguments(arguments, {"pbkdf2_hmac", 4}, {"hash_name", "password", "salt", "iterations", "dklen"}));
  if (!given[0].is<Str>()) return raise_bad_argument("pbkdf2_hmac", "argument 'hash_name'", "str", given[0]);
  const Buffer password = EML_TRY(Buffer::read(given[1]));
  const Buffer salt = EML_TRY(Buffer::read(given[2]));
  const Algorithm* algorithm = EML_TRY(to_fixed_algorithm(given[0]));
  if (password.size() > INT32_MAX || salt.size() > INT32_MAX)
    return raise(overflow_error, {"password or salt is too long."});
  const int rounds = EML_TRY(to_positive_int(given[3], "iteration value"));
  const int size =
      is_absent_or_none(given[4]) ? algorithm->digest_size : EML_TRY(to_positive_int(given[4], "key length"));
  const EVP_MD* implementation = EML_TRY(implementation_of(*algorithm));
  std::string key(size, 0);
  const int succeeded = run_on_bytes(kLeastUnlockedBytes, [&] {
    return PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), unsigned_data(salt),
                             static_cast<int>(salt.size()), rounds, implementation, size,
                             reinterpret_cast<uint8_t*>(key.data()));
  });
  return succeeded == 1 ? make_bytes(key) : raise(value_error, {"key derivation failed"});
}

Ref scrypt(const Args& arguments) {
  const auto given =
      EML_TRY(parse_arguments(arguments, {"scrypt", 5, 1}, {"password", "salt", "n", "r", "p", "maxmem", "dklen"}));
  const Buffer password = EML_TRY(Buffer::read(given[0]));
  const Buffer salt = EML_TRY(Buffer::read(given[1]));
  std::array<int64_t, 5> numbers{0, 0, 0, 0, 64};
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!given[i + 2].is_absent()) numbers[i] = EML_TRY(to_int64(given[i + 2]));
    if (i < 3 && numbers[i] < 0) return raise(value_error, {"Cannot convert negative int"});
  }
  if (numbers[0] < 2 || (numbers[0] & (numbers[0] - 1)) != 0) return raise(value_error, {"n must be a power of 2."});
  if (numbers[3] < 0 || numbers[3] > INT32_MAX)
    return raise(value_error, {"maxmem must be positive and smaller than ", INT32_MAX});
  if (numbers[4] <= 0 || numbers[4] > INT32_MAX)
    return raise(value_error, {"dklen must be greater than 0 and smaller than ", INT32_MAX});
  EML_TRY(implementation_of(kAlgorithms[0]));  // which starts the library
  std::string key(numbers[4], 0);
  const int succeeded = run_on_bytes(kLeastUnlockedBytes, [&] {
    return EVP_PBE_scrypt(password.data(), password.size(), unsigned_data(salt), salt.size(), numbers[0], numbers[1],
                          numbers[2], numbers[3], reinterpret_cast<uint8_t*>(key.data()), key.size());
  });
  return succeeded == 1 ? make_bytes(key) : raise(value_error, {"Invalid parameter combination for n, r, p, maxmem."});
}

constexpr MethodDef kFunctions[] = {
    of_two("compare_digest", compare_digest),
    {"get_fips_mode", [](const Args& /*arguments*/) { return make_int(0); }, Convention::NoArguments},
    {"hmac_digest", hmac_digest},
    {"hmac_new", hmac_new},
    {"new", new_hash},
    {"pbkdf2_hmac", pbkdf2_hmac},
    {"scrypt", scrypt},
};

Status add_names(Module* module, std::initializer_list<std::string_view> names_of_hash_type) {
  for (const std::string_view name : names_of_hash_type) add_to_module(module, name, &hash_type);
  add_to_module(module, "_GIL_MINSIZE", Value::small(kLeastUnlockedBytes));
  return Ok{};
}

Status populate(Module* module) {
  const Ref constructors = make_dict();
  for (size_t i = 0; i < std::size(kConstructors); ++i) {
    const Ref function = make_builtin(kConstructors[i], "_hashlib");
    add_to_module(module, kConstructors[i].name, function);
    EML_TRY(dict_set(constructors.as<Dict>(), function, make_str(kAlgorithms[i].name)));
  }
  add_to_module(module, "_constructors", make_mapping_proxy(constructors));
  const Ref names = make_list();
  for (const Algorithm& algorithm : kAlgorithms) list_append(names.as<List>(), make_str(algorithm.name));
  add_to_module(module, "openssl_md_meth_names", EML_TRY(frozenset_from(names)));
  for (Type* type : {&extendable_hash_type, &hmac_type}) add_type_to_module(module, *type);
  add_to_module(module, "UnsupportedDigestmodError", &unsupported_error());
  return add_names(module, {"HASH"});
}

constexpr std::span<const MethodDef> constructors(size_t first, size_t count) {
  return std::span<const MethodDef>(kPlainConstructors).subspan(first, count);
}

}  // namespace

extern constinit const ModuleDef hashlib_module{"_hashlib", kFunctions, populate};
extern constinit const ModuleDef md5_module{"_md5", constructors(0, 1),
                                            [](Module* module) { return add_names(module, {"MD5Type"}); }};
extern constinit const ModuleDef sha1_module{"_sha1", constructors(1, 1),
                                             [](Module* module) { return add_names(module, {"SHA1Type"}); }};
extern constinit const ModuleDef sha2_module{
    "_sha2", constructors(2, 4),
    [](Module* module) { return add_names(module, {"SHA224Type", "SHA256Type", "SHA384Type", "SHA512Type"}); }};
extern constinit const ModuleDef sha3_module{"_sha3", constructors(6, 6),
                                             [](Module* module) { return add_names(module, {}); }};

}  // namespace eml::rt
