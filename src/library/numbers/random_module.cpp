#include <sys/random.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <numbers>
#include <vector>

#include "library/library.h"
#include "library/shortcut.h"
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/big_int.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

// MT19937. std::mt19937 can neither be seeded from a key as Python seeds it, nor show its state.
struct Twister : Object {
  static constexpr size_t kWords = 624;

  uint32_t words[kWords];
  size_t next = kWords;
  Ref spare_normal = none();            // gauss_next
  uint64_t plain_version = UINT64_MAX;  // the version in which its class was last seen to override nothing
  uint64_t plain_shape = 0;             // likewise for its own attributes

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

  void shuffle(List* list) {
    for (int64_t left = list->size; left > 1; --left) std::swap(list->items[left - 1], list->items[draw_below(left)]);
  }
};

// Box and Muller's transform, which makes two normal numbers of two fractions.
std::pair<double, double> normal_pair(double first, double second) {
  const double angle = first * (2 * std::numbers::pi);
  const double radius = std::sqrt(-2 * std::log(1 - second));
  return {std::cos(angle) * radius, std::sin(angle) * radius};
}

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
  if (const Value count = arguments[1]; count.is_small() && count.as_small() > 0 && count.as_small() <= 62) [[likely]] {
    return Value::small(static_cast<int64_t>(arguments[0].as<Twister>()->draw_bits(count.as_small())));
  }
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
    if (IntView(word).size() > 1) return raise(overflow_error, {"Python int too large to convert to C unsigned long"});
  }
  const auto next = static_cast<size_t>(EML_TRY(to_c_long(saved.back())));
  if (next > Twister::kWords) return raise(value_error, {"invalid state"});
  auto* twister = arguments[0].as<Twister>();
  for (size_t i = 0; i < Twister::kWords; ++i) twister->words[i] = static_cast<uint32_t>(IntView(saved[i]).limb(0));
  twister->next = next;
  return none();
}

bool is_overridden(const Twister* twister, Str* method) {
  return type_of(*find_in_type(twister->type, method)) != &method_descriptor_type;
}

template <class Test>
bool is_true_of_any_source(Test test) {
  return test(EML_NAME("random")) || test(EML_NAME("getrandbits")) || test(EML_NAME("_randbelow"));
}

// Whether numbers come straight from the generator, as they do unless a subclass or an instance has its own source.
// The caller may know that the class's `_randbelow` is the usual one.
bool is_plain(Twister* twister, bool has_usual_below = false) {
  if (const Attributes* own = attributes_held_by(twister); own != nullptr && own->shape->key != twister->plain_shape) {
    if (is_true_of_any_source([&](Str* name) { return !own_attribute(twister, name).is_absent(); })) return false;
    if (!own->shape->is_dictionary) twister->plain_shape = own->shape->key;
  }
  if (twister->plain_version == twister->type->version) return true;
  const auto is_replaced = [&](Str* name) {
    return !(has_usual_below && name == EML_NAME("_randbelow")) && is_overridden(twister, name);
  };
  if (is_true_of_any_source(is_replaced)) return false;
  twister->plain_version = twister->type->version;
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
  twister->shuffle(arguments[1].as<List>());
  return make_bool(true);
}

Ref standard_normal(const Args& arguments) {
  auto* twister = arguments[0].as<Twister>();
  if (!twister->spare_normal->is_none()) return std::exchange(twister->spare_normal, none());
  double fractions[2];
  for (double& fraction : fractions) {
    fraction = is_plain(twister) ? twister->draw_fraction()
                                 : EML_TRY(to_double(EML_TRY(call_method(twister, EML_NAME("random"), {}))));
  }
  const auto [normal, spare] = normal_pair(fractions[0], fractions[1]);
  twister->spare_normal = make_float(spare);
  return make_float(normal);
}

Status set_spare_normal(Value self, Value value) {
  self.as<Twister>()->spare_normal = or_none(value);
  return Ok{};
}

Ref construct(Type* type, const Args& arguments);

Status initialize(Value self, const Args& arguments) {
  if (type_of(self)->spec.initialize == initialize) EML_TRY(reject_keywords(arguments, "Random"));
  if (arguments.count > 1) return raise(type_error, {"Random() requires 0 or 1 argument"});
  return seed_from(self.as<Twister>(), arguments.optional(0));
}

constexpr PropertyDef kProperties[] = {
    {"gauss_next", [](Value self) { return self.as<Twister>()->spare_normal; }, set_spare_normal}};

constexpr MethodDef kMethods[] = {
    {"random", random, Convention::NoArguments},     {"getrandbits", getrandbits, Convention::OneArgument},
    {"seed", seed, Convention::Positional, 0, 1},    {"getstate", getstate, Convention::NoArguments},
    {"setstate", setstate, Convention::OneArgument},
};

// For our own `random`, which serves where CPython's library is absent.
constexpr MethodDef kShortcutMethods[] = {
    {"_randbelow", below, Convention::OneArgument},
    {"_standard_normal", standard_normal, Convention::NoArguments},
    {"_between", between, Convention::Positional, 3, 3},
    {"_shuffle_list", shuffle_list, Convention::OneArgument},
};

constinit Type twister_type{{.name = "_random.Random",
                             .subclassable = true,
                             .methods = table_of<kMethods>,
                             .dispose = dispose_as<Twister>,
                             .construct = construct,
                             .initialize = initialize}};

constinit Type shortcut_type{{.name = "_random_shortcuts.Random",
                              .base = &twister_type,
                              .subclassable = true,
                              .methods = table_of<kShortcutMethods>,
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

// Shortcuts for the methods of CPython's random.Random.

// Null unless the call has so many arguments after a plain instance of that very class.
Twister* plain_receiver(Value owner, const Args& arguments, size_t least, size_t most) {
  if (arguments.names != nullptr || arguments.count <= least || arguments.count > most + 1 ||
      Value(type_of(arguments[0])) != owner) {
    return nullptr;
  }
  return is_plain(arguments[0].as<Twister>(), true) ? arguments[0].as<Twister>() : nullptr;
}

template <bool IsInclusive>
Ref attempt_range(Value owner, const Args& arguments) {
  Twister* twister = plain_receiver(owner, arguments, IsInclusive ? 2 : 1, 2);
  if (twister == nullptr) return exhausted();
  const Value low = arguments.count == 3 ? arguments[1] : Value::small(0);
  const Value high = arguments[arguments.count - 1];
  if (!low.is_small() || !high.is_small()) return exhausted();
  const int64_t span = high.as_small() - low.as_small();
  if (span < (IsInclusive ? 0 : 1) || span == INT64_MAX) return exhausted();
  return Value::small(low.as_small() + twister->draw_below(span + (IsInclusive ? 1 : 0)));
}

Ref attempt_choice(Value owner, const Args& arguments) {
  Twister* twister = plain_receiver(owner, arguments, 1, 1);
  if (twister == nullptr || !(is_exact_sequence(arguments[1]) || arguments[1].is_exactly<Str>())) return exhausted();
  const int64_t length = EML_TRY(length_of(arguments[1]));
  return length == 0 ? exhausted() : get_item(arguments[1], Value::small(twister->draw_below(length)));
}

Ref attempt_shuffle(Value owner, const Args& arguments) {
  Twister* twister = plain_receiver(owner, arguments, 1, 1);
  if (twister == nullptr || !arguments[1].is_exactly<List>()) return exhausted();
  twister->shuffle(arguments[1].as<List>());
  return none();
}

Ref attempt_gauss(Value owner, const Args& arguments) {
  Twister* twister = plain_receiver(owner, arguments, 2, 2);
  const auto is_real = [](Value value) { return value.is_small() || value.is_immediate_float(); };
  if (twister == nullptr || !is_real(arguments[1]) || !is_real(arguments[2])) return exhausted();
  Value* spare = own_attribute_place(twister, EML_NAME("gauss_next"));
  if (spare == nullptr || !(spare->is_none() || spare->is_immediate_float())) return exhausted();
  double normal = 0;
  if (spare->is_none()) {
    const double first = twister->draw_fraction();
    const std::pair<double, double> pair = normal_pair(first, twister->draw_fraction());
    normal = pair.first;
    *spare = make_float(pair.second).take();
  } else {
    normal = std::exchange(*spare, Value::none()).as_immediate_float();
  }
  return make_float(EML_TRY(to_double(arguments[1])) + normal * EML_TRY(to_double(arguments[2])));
}

// install(random)
Ref install(const Args& arguments) {
  constexpr std::pair<std::string_view, Attempt> kAttempts[] = {{"randint", attempt_range<true>},
                                                                {"randrange", attempt_range<false>},
                                                                {"choice", attempt_choice},
                                                                {"shuffle", attempt_shuffle},
                                                                {"gauss", attempt_gauss}};
  const Ref type = EML_TRY(get_attribute(arguments[0], EML_NAME("Random")));
  const Ref shared = EML_TRY(get_attribute(arguments[0], EML_NAME("_inst")));
  if (!type->is<Type>() || !is_subtype(type.as<Type>(), &twister_type))
    return raise(type_error, {"expected the module random"});
  for (const auto& [name, attempt] : kAttempts) {
    EML_TRY(install_shortcut(type, name, attempt, {"_randbelow"}));
    EML_TRY(set_attribute(arguments[0], intern(name), EML_TRY(get_attribute(shared, intern(name)))));
  }
  return none();
}

constexpr MethodDef kShortcuts[] = {
    of_one("install", install),
    {"index", [](const Args& a) { return to_index(a[0]); }, Convention::OneArgument},
    {"is_sequence", is_sequence, Convention::OneArgument},
};

Status populate(Module* module) {
  add_type_to_module(module, twister_type);
  return Ok{};
}

Status populate_shortcuts(Module* module) {
  add_type_to_module(module, shortcut_type);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef random_module{"_random", {}, populate};
extern constinit const ModuleDef random_shortcuts_module{"_random_shortcuts", kShortcuts, populate_shortcuts};

}  // namespace eml::rt
