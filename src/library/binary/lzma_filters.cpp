#include "library/binary/lzma_filters.h"

#include <cstdlib>
#include <memory>

#include "runtime/bytes/buffer.h"
#include "runtime/bytes/packed_numbers.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

// Each is a 32-bit number or enumeration.
struct Option {
  std::string_view name;
  size_t offset;
};

constexpr Option kLzmaOptions[] = {
    {"lc", offsetof(lzma_options_lzma, lc)},     {"lp", offsetof(lzma_options_lzma, lp)},
    {"pb", offsetof(lzma_options_lzma, pb)},     {"dict_size", offsetof(lzma_options_lzma, dict_size)},
    {"mode", offsetof(lzma_options_lzma, mode)}, {"nice_len", offsetof(lzma_options_lzma, nice_len)},
    {"mf", offsetof(lzma_options_lzma, mf)},     {"depth", offsetof(lzma_options_lzma, depth)},
};
constexpr Option kDeltaOptions[] = {{"dist", offsetof(lzma_options_delta, dist)}};
constexpr Option kBranchOptions[] = {{"start_offset", offsetof(lzma_options_bcj, start_offset)}};

bool is_lzma(lzma_vli id) { return id == LZMA_FILTER_LZMA1 || id == LZMA_FILTER_LZMA2; }

Result<std::span<const Option>> options_of(lzma_vli id) {
  if (is_lzma(id)) return table_of<kLzmaOptions>();
  if (id == LZMA_FILTER_DELTA) return table_of<kDeltaOptions>();
  if (id >= LZMA_FILTER_X86 && id <= LZMA_FILTER_SPARC) return table_of<kBranchOptions>();
  return raise(value_error, {"Invalid filter ID: ", std::to_string(id)});
}

// Value::exhausted() if it has none.
Ref entry_of(Value specifier, std::string_view name) {
  Ref value = get_item(specifier, intern(name));
  return !value && catch_exception(key_error) ? exhausted() : value;
}

Status read_options(Value specifier, std::span<const Option> options, char* fields, int64_t known) {
  for (const Option& option : options) {
    const Ref value = EML_TRY(entry_of(specifier, option.name));
    if (value->is_exhausted()) continue;
    const auto number = static_cast<uint32_t>(EML_TRY(to_unsigned(value, UINT32_MAX)));
    std::memcpy(fields + option.offset, &number, sizeof number);
    ++known;
  }
  return EML_TRY(length_of(specifier)) == known ? Status(Ok{}) : raise(value_error, {});
}

}  // namespace

Type& lzma_error() {
  static Type* const type = make_error_class("_lzma", "LZMAError", {&exception_type});
  return *type;
}

Status check_lzma(lzma_ret code) {
  switch (code) {
    case LZMA_OK:
    case LZMA_GET_CHECK:
    case LZMA_NO_CHECK:
    case LZMA_STREAM_END: return Ok{};
    case LZMA_MEM_ERROR: throw std::bad_alloc();
    case LZMA_UNSUPPORTED_CHECK: return raise(lzma_error(), {"Unsupported integrity check"});
    case LZMA_MEMLIMIT_ERROR: return raise(lzma_error(), {"Memory usage limit exceeded"});
    case LZMA_FORMAT_ERROR: return raise(lzma_error(), {"Input format not supported by decoder"});
    case LZMA_OPTIONS_ERROR: return raise(lzma_error(), {"Invalid or unsupported options"});
    case LZMA_DATA_ERROR: return raise(lzma_error(), {"Corrupt input data"});
    case LZMA_BUF_ERROR: return raise(lzma_error(), {"Insufficient buffer space"});
    default: return raise(lzma_error(), {"Internal error"});
  }
}

Result<uint64_t> to_unsigned(Value value, uint64_t most) {
  if (!is_int(value)) return raise(type_error, {"an integer is required"});
  uint64_t number = 0;
  const Fit fit = pack_int(reinterpret_cast<char*>(&number), value, {PackedKind::Unsigned, sizeof number});
  if (fit == Fit::TooLow) return raise(overflow_error, {"can't convert negative int to unsigned"});
  if (fit == Fit::TooHigh) return raise(overflow_error, {"int too big to convert"});
  if (number > most) return raise(overflow_error, {"Value too large for uint32_t type"});
  return number;
}

Status FilterChain::add(Value specifier) {
  EML_ASSERT(size_ < LZMA_FILTERS_MAX);
  if (type_of(specifier)->spec.get_item == nullptr)
    return raise(type_error, {"Filter specifier must be a dict or dict-like object"});
  const Ref given_id = EML_TRY(entry_of(specifier, "id"));
  if (given_id->is_exhausted()) return raise(value_error, {"Filter specifier must have an \"id\" entry"});
  const lzma_vli id = EML_TRY(to_unsigned(given_id, UINT64_MAX));
  const std::span<const Option> names = EML_TRY(options_of(id));
  Options& options = options_[size_];
  int64_t known = 1;
  if (is_lzma(id)) {
    const Ref given = EML_TRY(entry_of(specifier, "preset"));
    const uint64_t preset = given->is_exhausted() ? LZMA_PRESET_DEFAULT : EML_TRY(to_unsigned(given, UINT32_MAX));
    if (lzma_lzma_preset(&options.lzma, preset) != 0)
      return raise(lzma_error(), {"Invalid compression preset: ", preset});
    known += given->is_exhausted() ? 0 : 1;
  } else if (id == LZMA_FILTER_DELTA) {
    options.delta = {};
    options.delta.dist = 1;
  }
  if (!read_options(specifier, names, reinterpret_cast<char*>(&options), known).ok()) {
    take_exception();
    return raise(value_error, {"Invalid filter specifier for ",
                               is_lzma(id)               ? "LZMA"
                               : id == LZMA_FILTER_DELTA ? "delta"
                                                         : "BCJ",
                               " filter"});
  }
  filters_[size_++] = {id, &options};
  filters_[size_].id = LZMA_VLI_UNKNOWN;
  return Ok{};
}

Status FilterChain::add_all(Value specifiers) {
  if (specifiers.is<Dict>()) return raise(type_error, {type_name(specifiers), " is not a sequence"});
  const int64_t count = EML_TRY(length_of(specifiers));
  if (count > LZMA_FILTERS_MAX)
    return raise(lzma_error(), {"Too many filters - liblzma supports a maximum of ", LZMA_FILTERS_MAX});
  for (int64_t i = 0; i < count; ++i) EML_TRY(add(EML_TRY(get_item(specifiers, Value::small(i)))));
  return Ok{};
}

Ref encode_filter_properties(const Args& arguments) {
  FilterChain chain;
  EML_TRY(chain.add(arguments[0]));
  uint32_t size = 0;
  EML_TRY(check_lzma(lzma_properties_size(&size, chain.filters())));
  Ref result = Ref::adopt(allocate_bytes(size));
  EML_TRY(check_lzma(lzma_properties_encode(chain.filters(), result.as<Bytes>()->data())));
  return result;
}

Ref decode_filter_properties(const Args& arguments) {
  lzma_filter filter{EML_TRY(to_unsigned(arguments[0], UINT64_MAX)), nullptr};
  const Buffer encoded = EML_TRY(Buffer::read(arguments[1]));
  EML_TRY(check_lzma(
      lzma_properties_decode(&filter, nullptr, reinterpret_cast<const uint8_t*>(encoded.data()), encoded.size())));
  const std::unique_ptr<char, void (*)(void*)> fields(static_cast<char*>(filter.options), std::free);
  std::span<const Option> stored = EML_TRY(options_of(filter.id));
  if (is_lzma(filter.id)) stored = filter.id == LZMA_FILTER_LZMA1 ? stored.first(4) : stored.subspan(3, 1);
  Ref specifier = make_dict();
  dict_set_str(specifier.as<Dict>(), intern("id"), arguments[0]);
  for (const Option& option : fields ? stored : stored.first(0))
    dict_set_str(specifier.as<Dict>(), intern(option.name),
                 unpack_number(fields.get() + option.offset, {PackedKind::Unsigned, 4}));
  return specifier;
}

}  // namespace eml::rt
