// Matches a call's arguments to a function's parameters, with CPython's errors in CPython's order.
#include <algorithm>

#include "runtime/core/arguments.h"
#include "vm/interpreter/core.h"
#include "vm/objects/function.h"

namespace eml::vm {
namespace {

const char* plural(int64_t count) { return count == 1 ? "" : "s"; }

class Binder {
 public:
  Binder(Function* function, const Args& arguments, Value* registers)
      : function_(function),
        code_(*function->code),
        arguments_(arguments),
        registers_(registers),
        named_count_(code_.positional_count + code_.keyword_only_count),
        given_(static_cast<int64_t>(arguments.count)) {}

  // Until all is well the registers only borrow, so a failure has nothing to undo.
  Status bind() {
    const int64_t placed = std::min<int64_t>(given_, code_.positional_count);
    std::copy_n(arguments_.values, placed, registers_);
    std::fill(registers_ + placed, registers_ + named_count_, Value::absent());
    if (code_.has(kVarKeywords)) extra_keywords_ = rt::make_dict();
    for (size_t i = 0; i < rt::keyword_count(arguments_); ++i) EML_TRY(place_keyword(i));
    if (given_ > placed && !code_.has(kVarargs)) return too_many();
    EML_TRY(fill_defaults());

    Value* next = registers_ + named_count_;
    if (code_.has(kVarargs)) *next++ = rt::make_tuple({arguments_.values + placed, arguments_.values + given_}).take();
    if (code_.has(kVarKeywords)) *next = extra_keywords_.take();
    for (int32_t i = 0; i < named_count_; ++i) retain(registers_[i]);
    return Ok{};
  }

 private:
  int64_t default_count() const { return function_->defaults ? function_->defaults.as<Tuple>()->size : 0; }
  Str* name() const { return qualified_name_of(function_); }

  int32_t find_parameter(Str* keyword, int32_t begin, int32_t end) const {
    for (int32_t i = begin; i < end; ++i) {
      if (code_.variables[i].name == keyword) return i;
    }
    for (int32_t i = begin; i < end; ++i) {
      if (rt::str_equal(code_.variables[i].name, keyword)) return i;
    }
    return -1;
  }

  Status place_keyword(size_t index) {
    Str* keyword = arguments_.names->items()[index].as<Str>();
    const Value value = rt::keyword_value(arguments_, index);
    const int32_t position = find_parameter(keyword, code_.positional_only_count, named_count_);
    if (position < 0) {
      if (!code_.has(kVarKeywords)) return unexpected(keyword);
      rt::dict_set_str(extra_keywords_.as<Dict>(), keyword, value);
    } else if (registers_[position].is_absent()) {
      registers_[position] = value;
    } else {
      return raise(rt::type_error, {name(), "() got multiple values for argument '", keyword, "'"});
    }
    return Ok{};
  }

  Status fill_defaults() {
    const int64_t required = code_.positional_count - default_count();
    EML_TRY(require(0, std::max<int64_t>(required, 0), "positional"));
    for (int64_t i = std::max<int64_t>(required, 0); i < code_.positional_count; ++i) {
      if (registers_[i].is_absent()) registers_[i] = function_->defaults.as<Tuple>()->items()[i - required];
    }
    for (int32_t i = code_.positional_count; i < named_count_ && function_->keyword_defaults; ++i) {
      if (!registers_[i].is_absent()) continue;
      const auto* entry = rt::dict_find_str(function_->keyword_defaults.as<Dict>(), code_.variables[i].name);
      if (entry != nullptr) registers_[i] = entry->value;
    }
    return require(code_.positional_count, named_count_, "keyword-only");
  }

  Status require(int64_t begin, int64_t end, const char* kind) const {
    const int64_t missing = std::count(registers_ + begin, registers_ + end, Value::absent());
    if (missing == 0) return Ok{};
    std::string names;
    for (int64_t i = begin, seen = 0; i < end; ++i) {
      if (!registers_[i].is_absent()) continue;
      if (++seen > 1) names += missing > 2 ? ", " : " ";
      if (seen > 1 && seen == missing) names += "and ";
      names += rt::join_pieces({"'", code_.variables[i].name, "'"});
    }
    return raise(rt::type_error,
                 {name(), "() missing ", missing, " required ", kind, " argument", plural(missing), ": ", names});
  }

  rt::Failure too_many() const {
    const int64_t most = code_.positional_count;
    const int64_t keywords =
        code_.keyword_only_count - std::count(registers_ + most, registers_ + named_count_, Value::absent());
    const std::string takes =
        default_count() != 0 ? rt::join_pieces({"from ", most - default_count(), " to ", most, " positional arguments"})
                             : rt::join_pieces({most, " positional argument", plural(most)});
    const std::string also = keywords == 0
                                 ? ""
                                 : rt::join_pieces({" positional argument", plural(given_), " (and ", keywords,
                                                    " keyword-only argument", plural(keywords), ")"});
    return raise(rt::type_error, {name(), "() takes ", takes, " but ", given_, also,
                                  given_ == 1 && keywords == 0 ? " was" : " were", " given"});
  }

  rt::Failure unexpected(Str* keyword) const {
    std::string misplaced;
    for (int32_t i = 0; i < code_.positional_only_count; ++i) {
      for (const Value given : arguments_.names->span()) {
        if (!rt::str_equal(given.as<Str>(), code_.variables[i].name)) continue;
        misplaced += rt::join_pieces({misplaced.empty() ? "" : ", ", given.as<Str>()});
      }
    }
    if (!misplaced.empty()) {
      return raise(rt::type_error,
                   {name(), "() got some positional-only arguments passed as keyword arguments: '", misplaced, "'"});
    }
    std::vector<std::string> names;
    for (int32_t i = code_.positional_only_count; i < named_count_; ++i)
      names.push_back(rt::to_utf8(code_.variables[i].name));
    const std::vector<std::string_view> candidates(names.begin(), names.end());
    const std::string_view closest = rt::closest_name(rt::to_utf8(keyword), candidates);
    const std::string advice = closest.empty() ? "" : rt::join_pieces({". Did you mean '", closest, "'?"});
    return raise(rt::type_error, {name(), "() got an unexpected keyword argument '", keyword, "'", advice});
  }

  Function* function_;
  const Code& code_;
  const Args& arguments_;
  Value* registers_;
  int32_t named_count_;
  int64_t given_;
  Ref extra_keywords_;
};

}  // namespace

Status bind_parameters(Function* function, const Args& arguments, Value* registers) {
  const Code& code = *function->code;
  const auto wanted = static_cast<size_t>(code.positional_count);
  const std::span<const Value> defaults =
      function->defaults ? function->defaults.as<Tuple>()->span() : std::span<const Value>();
  // Most calls have no names to match, and nothing wrong with them.
  if (arguments.names != nullptr || code.keyword_only_count != 0 || arguments.count + defaults.size() < wanted ||
      (arguments.count > wanted && !code.has(kVarargs)))
    return Binder(function, arguments, registers).bind();
  const size_t placed = std::min(arguments.count, wanted);
  Ref keywords = code.has(kVarKeywords) ? rt::make_dict() : Ref();
  Value* next = registers + wanted;
  if (code.has(kVarargs)) *next++ = rt::make_tuple({arguments.values + placed, arguments.count - placed}).take();
  if (keywords) *next = keywords.take();
  for (size_t i = 0; i < wanted; ++i)
    registers[i] = retain(i < placed ? arguments[i] : defaults[defaults.size() - (wanted - i)]);
  return Ok{};
}

}  // namespace eml::vm
