#include <sys/random.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <numbers>
#include <vector>

#include "library/modules.h"
#include "library/sha512.h"
#include "runtime/big_int.h"
#include "runtime/prelude.h"
#include "runtime/text.h"

namespace eml::rt {
namespace {

// MT19937. std::mt19937 can neither be seeded from a key as Python seeds it, nor show its state.
struct Twister : Object {
  static constexpr size_t kWords = 624;

  uint32_t words[kWords];
  size_t next = kWords;
  Ref spare_normal = none();             // gauss_next
  uint64_t plain_at_epoch = UINT64_MAX;  // the class epoch in which its class was last seen to override nothing

  void seed(std::span<const uint32_t> key) {
    words[0] = 19650218;
    for (uint32_t i = 1; i < kWords; ++i) words[i] = 1812433253 * (words[i - 1] ^ words[i - 1] >> 30) + i;
    uint32_t i = 1;
    const auto stir = [&](uint32_t multiplier, uint32_t addend) {
      words[i] = (words[i] ^ (words[i - 1] ^ words[i - 1] >> 30) * multiplier) + addend;
      if (++i < kWords) return;
      words[0] = words[kWords - 1];
      i = 1;
    };
    for (size_t step = 0; step < std::max(kWords, key.size()); ++step) {
      stir(1664525, key[step % key.size()] + static_cast<uint32_t>(step % key.size()));
    }
    for (size_t step = 1; step < kWords; ++step) stir(1566083941, 0 - i);
    words[0] = 0x80000000;
    next = kWords;
  }

  [[gnu::noinline]] void twist() {
    const auto renew = [this](size_t i, size_t following, size_t far) {
      const uint32_t joined = (words[i] & 0x80000000) | (words[following] & 0x7FFFFFFF);
      words[i] = words[far] ^ joined >> 1 ^ (0x9908B0DF & (0 - (joined & 1)));
    };
    constexpr size_t kReach = 397;
    for (size_t i = 0; i < kWords - kReach; ++i) renew(i, i + 1, i + kReach);
    for (size_t i = kWords - kReach; i < kWords - 1; ++i) renew(i, i + 1, i + kReach - kWords);
    renew(kWords - 1, 0, kReach - 1);
    next = 0;
  }

  uint32_t draw() {
    if (next >= kWords) twist();
    uint32_t word = words[next++];
    word ^= word >> 11;
    word ^= word << 7 & 0x9D2C5680;
    word ^= word << 15 & 0xEFC60000;
    return word ^ word >> 18;
  }

  double draw_fraction() {
    const uint64_t high = draw() >> 5;
    return static_cast<double>(static_cast<int64_t>(high << 26 | draw() >> 6)) * 0x1p-53;
  }

  // From 1 to 64 bits.
  uint64_t draw_bits(uint64_t count) {
    if (count <= 32) return draw() >> (32 - count);
    const uint64_t low = draw();
    return low | uint64_t{draw() >> (64 - count)} << 32;
  }

  int64_t draw_below(int64_t limit) {
    for (const int bits = std::bit_width(static_cast<uint64_t>(limit));;) {
      if (const auto number = static_cast<int64_t>(draw_bits(bits)); number < limit) return number;
    }
  }
};

Status seed_from(Twister* twister, Value seed) {
  std::vector<uint32_t> key;
  if (is_absent_or_none(seed)) {
    key.resize(64);
    if (getentropy(key.data(), key.size() * sizeof(uint32_t)) != 0) return raise_os_error(errno);
  } else {
    const Ref number = is_int(seed) ? Ref(seed) : int_from_pair(static_cast<uint64_t>(EML_TRY(hash_of(seed))), false);
    const IntView view(number);
    key.resize(std::max<size_t>((view.bit_length() + 31) / 32, 1));
    for (size_t i = 0; i < key.size(); ++i) key[i] = static_cast<uint32_t>(view.limb(i / 2) >> (i % 2 * 32));
  }
  twister->seed(key);
  return Ok{};
}

Ref seed(const Args& arguments) {
  EML_TRY(seed_from(arguments[0].as<Twister>(), arguments.optional(1)));
  return none();
}

Ref random(const Args& arguments) { return make_float(arguments[0].as<Twister>()->draw_fraction()); }

Ref getrandbits(const Args& arguments) {
  const Ref wanted = EML_TRY(to_index(arguments[1]));
  const IntView view(wanted);
  if (view.negative()) return raise(value_error, {"Cannot convert negative int"});
  if (view.size() > 1) return raise(overflow_error, {"Python int too large for C uint64_t"});
  const uint64_t count = view.limb(0);
  LimbBuffer limbs(count / 64 + (count % 64 != 0 ? 1 : 0));
  for (uint64_t done = 0; done < count; done += 64) {
    limbs[done / 64] = arguments[0].as<Twister>()->draw_bits(std::min<uint64_t>(count - done, 64));
  }
  return limbs.finish(false);
}

Ref getstate(const Args& arguments) {
  const auto* twister = arguments[0].as<Twister>();
  Tuple* saved = allocate_tuple(Twister::kWords + 1);
  std::transform(std::begin(twister->words), std::end(twister->words), saved->items(), Value::small);
  saved->items()[Twister::kWords] = Value::small(static_cast<int64_t>(twister->next));
  return Ref::adopt(saved);
}

Ref setstate(const Args& arguments) {
  if (!arguments[1].is<Tuple>()) return raise(type_error, {"state vector must be a tuple"});
  const std::span<const Value> saved = arguments[1].as<Tuple>()->span();
  if (saved.size() != Twister::kWords + 1) return raise(value_error, {"state vector is the wrong size"});
  for (const Value word : saved.first(Twister::kWords)) {
    if (!is_int(word)) return raise(type_error, {"an integer is required"});
    if (IntView(word).negative()) return raise(overflow_error, {"can't convert negative value to unsigned int"});
  }
  const auto next = static_cast<size_t>(EML_TRY(to_c_long(saved.back())));
  if (next > Twister::kWords) return raise(value_error, {"invalid state"});
  auto* twister = arguments[0].as<Twister>();
  for (size_t i = 0; i < Twister::kWords; ++i) twister->words[i] = static_cast<uint32_t>(IntView(saved[i]).limb(0));
  twister->next = next;
  return none();
}

bool is_overridden(const Twister* twister, Str* method) {
  return !find_in_type(twister->type, method)->has_kind(Kind::Builtin);
}

template <class Test>
bool is_true_of_any_source(Test test) {
  return test(EML_NAME("random")) || test(EML_NAME("getrandbits")) || test(EML_NAME("_randbelow"));
}

// Whether numbers come straight from the generator, as they do unless a subclass or an instance has its own source.
bool is_plain(Twister* twister) {
  if ((twister->flags & Object::kHasSideDict) != 0) [[unlikely]] {
    const Dict* own = side_dict(twister, false);
    if (is_true_of_any_source([&](Str* name) { return dict_find_str(own, name) != nullptr; })) return false;
  }
  if (twister->plain_at_epoch == state.class_epoch) return true;
  if (is_true_of_any_source([&](Str* name) { return is_overridden(twister, name); })) return false;
  twister->plain_at_epoch = state.class_epoch;
  return true;
}

// _randbelow(limit), where the limit is a positive int.
Ref below(const Args& arguments) {
  auto* twister = arguments[0].as<Twister>();
  const Value limit = arguments[1];
  if (!is_int(limit) || compare_ints(limit, Value::small(0)) <= 0) return raise(value_error, {"empty range"});
  if (is_plain(twister)) {
    if (limit.is_small()) return Value::small(twister->draw_below(limit.as_small()));
  } else if (is_overridden(twister, EML_NAME("random")) && !is_overridden(twister, EML_NAME("getrandbits"))) {
    return call_method(twister, EML_NAME("_below_from_floats"), {limit});
  }
  const Value bits = Value::small(static_cast<int64_t>(IntView(limit).bit_length()));
  for (;;) {
    Ref number = EML_TRY(call_method(twister, EML_NAME("getrandbits"), {bits}));
    if (!EML_TRY(compare_truth(CompareOp::GreaterEqual, number, limit))) return number;
    EML_TRY(poll());
  }
}

// _between(low, high, inclusive) gives an int of that range, or None unless this is the everyday case.
Ref between(const Args& arguments) {
  auto* twister = arguments[0].as<Twister>();
  if (!arguments[1].is_small() || !arguments[2].is_small() || !is_plain(twister)) return none();
  const int64_t span = arguments[2].as_small() - arguments[1].as_small();
  if (span < (arguments[3].is_true() ? 0 : 1) || span == INT64_MAX) return none();
  return Value::small(arguments[1].as_small() + twister->draw_below(span + (arguments[3].is_true() ? 1 : 0)));
}

// _shuffle_list(items) says whether this was the everyday case, which it has then dealt with.
Ref shuffle_list(const Args& arguments) {
  auto* twister = arguments[0].as<Twister>();
  if (!arguments[1].is_exactly<List>() || !is_plain(twister)) return make_bool(false);
  List* list = arguments[1].as<List>();
  for (int64_t left = list->size; left > 1; --left) {
    std::swap(list->items[left - 1], list->items[twister->draw_below(left)]);
  }
  return make_bool(true);
}

// _standard_normal() is Box and Muller's transform, which makes two numbers at a time.
Ref standard_normal(const Args& arguments) {
  auto* twister = arguments[0].as<Twister>();
  if (!twister->spare_normal->is_none()) return std::exchange(twister->spare_normal, none());
  double fractions[2];
  for (double& fraction : fractions) {
    fraction = is_plain(twister) ? twister->draw_fraction()
                                 : EML_TRY(to_double(EML_TRY(call_method(twister, EML_NAME("random"), {}))));
  }
  const double angle = fractions[0] * (2 * std::numbers::pi);
  const double radius = std::sqrt(-2 * std::log(1 - fractions[1]));
  twister->spare_normal = make_float(std::sin(angle) * radius);
  return make_float(std::cos(angle) * radius);
}

Status set_spare_normal(Value self, Value value) {
  self.as<Twister>()->spare_normal = or_none(value);
  return Ok{};
}

Ref construct(Type* type, const Args& arguments);

constexpr PropertyDef kProperties[] = {
    {"gauss_next", [](Value self) { return self.as<Twister>()->spare_normal; }, set_spare_normal}};

constexpr MethodDef kMethods[] = {
    {"random", random, Convention::NoArguments},
    {"getrandbits", getrandbits, Convention::OneArgument},
    {"seed", seed, Convention::Positional, 0, 1},
    {"getstate", getstate, Convention::NoArguments},
    {"setstate", setstate, Convention::OneArgument},
    {"_randbelow", below, Convention::OneArgument},
    {"_standard_normal", standard_normal, Convention::NoArguments},
    {"_between", between, Convention::Positional, 3, 3},
    {"_shuffle_list", shuffle_list, Convention::OneArgument},
};

constinit Type twister_type{{.name = "_random.Random",
                             .subclassable = true,
                             .methods = table_of<kMethods>,
                             .properties = table_of<kProperties>,
                             .dispose = dispose_as<Twister>,
                             .construct = construct}};

Ref construct(Type* type, const Args& /*arguments*/) {
  auto* twister = allocate_as<Twister>(twister_type, type);
  // A state of zeros would never leave zero.
  const uint32_t key = 0;
  twister->seed({&key, 1});
  return Ref::adopt(twister);
}

Ref is_sequence(const Args& arguments) {
  return make_bool(arguments[0].is<Str>() || is_bytes_like(arguments[0]) || matches_as_sequence(arguments[0]));
}

constexpr MethodDef kFunctions[] = {
    {"index", [](const Args& a) { return to_index(a[0]); }, Convention::OneArgument},
    {"is_sequence", is_sequence, Convention::OneArgument},
    {"sha512", [](const Args& a) -> Ref { return make_bytes(sha512(EML_TRY(bytes_of(a[0])))); },
     Convention::OneArgument},
};

Status populate(Module* module) {
  add_type_to_module(module, twister_type);
  return Ok{};
}

}  // namespace

constinit const ModuleDef random_module{"_random", kFunctions, populate};

}  // namespace eml::rt
