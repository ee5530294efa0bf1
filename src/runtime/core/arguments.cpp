#include "runtime/core/arguments.h"

#include <algorithm>

#include "runtime/core/operations.h"
#include "runtime/strings/str.h"

namespace eml::rt {
namespace {

const char* plural(size_t count) { return count == 1 ? "" : "s"; }

// A change of case alone costs half as much as any other edit.
constexpr size_t kEditCost = 2;
constexpr size_t kLongestCompared = 40;

size_t substitution_cost(char left, char right) {
  if (left == right) return 0;
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter; };
  return lower(left) == lower(right) ? 1 : kEditCost;
}

size_t edit_distance(std::string_view left, std::string_view right) {
  while (!left.empty() && !right.empty() && left.front() == right.front()) {
    left.remove_prefix(1);
    right.remove_prefix(1);
  }
  while (!left.empty() && !right.empty() && left.back() == right.back()) {
    left.remove_suffix(1);
    right.remove_suffix(1);
  }
  if (left.empty() || right.empty()) return (left.size() + right.size()) * kEditCost;
  if (std::max(left.size(), right.size()) > kLongestCompared) return SIZE_MAX;
  std::array<size_t, kLongestCompared + 1> row{};
  for (size_t j = 0; j <= right.size(); ++j) row[j] = j * kEditCost;
  for (const char letter : left) {
    size_t diagonal = std::exchange(row[0], row[0] + kEditCost);
    for (size_t j = 1; j <= right.size(); ++j) {
      const size_t substituted = diagonal + substitution_cost(letter, right[j - 1]);
      diagonal = std::exchange(row[j], std::min(substituted, std::min(row[j], row[j - 1]) + kEditCost));
    }
  }
  return row[right.size()];
}

bool keyword_is(const Str* keyword, std::string_view name) {
  return !name.empty() && keyword->is_ascii() && keyword->bytes() == name;
}

// Some of CPython's functions go unnamed in their errors.
std::string callee(std::string_view function) { return function.empty() ? "function" : join_pieces({function, "()"}); }

Status check_totals(const Args& arguments, const Signature& signature, std::span<const std::string_view> names) {
  const size_t total = arguments.count + keyword_count(arguments);
  const size_t most = std::min<size_t>(signature.positional, names.size());
  const size_t required = std::min<size_t>(signature.required, most);
  size_t least = 0;
  while (least < required && names[least].empty()) ++least;
  const std::string_view function = signature.function;
  if (total > names.size()) {
    return raise(type_error, {callee(function), " takes at most ", names.size(), arguments.count == 0 ? " keyword" : "",
                              " argument", plural(names.size()), " (", total, " given)"});
  }
  if (arguments.count > most) {
    if (most == 0) return raise(type_error, {callee(function), " takes no positional arguments"});
    return raise(type_error, {callee(function), " takes ", required < most ? "at most " : "exactly ", most,
                              " positional argument", plural(most), " (", arguments.count, " given)"});
  }
  if (arguments.count < least) {
    return raise(type_error, {callee(function), " takes ", least < most ? "at least " : "exactly ", least,
                              " positional argument", plural(least), " (", arguments.count, " given)"});
  }
  return Ok{};
}

Failure raise_stray_keyword(const Args& arguments, std::string_view function, std::span<const std::string_view> names) {
  for (size_t position = 0; position < arguments.count; ++position) {
    for (size_t i = 0; i < keyword_count(arguments); ++i) {
      if (!keyword_is(keyword_name(arguments, i), names[position])) continue;
      return raise(type_error, {"argument for ", callee(function), " given by name ('", names[position],
                                "') and position (", position + 1, ")"});
    }
  }
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    const Str* keyword = keyword_name(arguments, i);
    if (std::any_of(names.begin(), names.end(), [&](auto name) { return keyword_is(keyword, name); })) continue;
    const std::string_view closest = closest_name(to_utf8(keyword), names);
    return raise(type_error,
                 {function.empty() ? "this " : "", callee(function), " got an unexpected keyword argument '", keyword,
                  "'", closest.empty() ? "" : ". Did you mean '", closest, closest.empty() ? "" : "'?"});
  }
  return raise(type_error, {"invalid keyword argument for ", function, "()"});
}

}  // namespace

Str* keyword_name(const Args& arguments, size_t index) { return arguments.names->items()[index].as<Str>(); }

Status bind_arguments(const Args& arguments, const Signature& signature, std::span<const std::string_view> names,
                      Value* bound) {
  EML_TRY(check_totals(arguments, signature, names));
  std::copy_n(arguments.values, arguments.count, bound);
  size_t unmatched = keyword_count(arguments);
  for (size_t position = arguments.count; position < names.size(); ++position) {
    for (size_t i = 0; unmatched != 0 && i < arguments.names->size; ++i) {
      if (!keyword_is(keyword_name(arguments, i), names[position])) continue;
      bound[position] = keyword_value(arguments, i);
      --unmatched;
      break;
    }
    if (position < signature.required && bound[position].is_absent()) {
      return raise(type_error, {callee(signature.function), " missing required argument '", names[position], "' (pos ",
                                position + 1, ")"});
    }
  }
  if (unmatched != 0) return raise_stray_keyword(arguments, signature.function, names);
  return Ok{};
}

Failure raise_no_keywords(std::string_view function) {
  return raise(type_error, {function, "() takes no keyword arguments"});
}

Failure raise_positional_count(std::string_view function, size_t count, size_t least, size_t most) {
  const size_t limit = count < least ? least : most;
  const char* bound = count < least ? "at least " : "at most ";
  return raise(type_error, {function, " expected ", least == most ? "" : bound, limit, " argument", plural(limit),
                            ", got ", count});
}

Status check_count_given(const Args& arguments, std::string_view function, size_t least, size_t most) {
  if (arguments.count >= least && arguments.count <= most) return Ok{};
  const size_t limit = arguments.count < least ? least : most;
  const char* bound = arguments.count < least ? "at least " : "at most ";
  return raise(type_error, {function, "() takes ", least == most ? "exactly " : bound, limit, " argument",
                            plural(limit), " (", arguments.count, " given)"});
}

Failure raise_bad_argument(std::string_view function, std::string_view argument, std::string_view expected,
                           Value given) {
  return raise(type_error, {function, "() ", argument, " must be ", expected, ", not ",
                            given.is_none() ? "None" : type_name(given)});
}

Result<bool> optional_flag(Value value, bool fallback) {
  if (value.is_absent()) return fallback;
  return is_truthy(value);
}

std::string_view closest_name(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr size_t kMostCandidates = 750;
  if (candidates.size() >= kMostCandidates) return {};
  std::string_view best;
  size_t best_distance = SIZE_MAX;
  for (const std::string_view candidate : candidates) {
    if (candidate.empty() || candidate == name) continue;
    const size_t distance = edit_distance(name, candidate);
    // No more than a third of the characters may differ.
    if (distance > (name.size() + candidate.size() + 3) * kEditCost / 6 || distance >= best_distance) continue;
    best = candidate;
    best_distance = distance;
  }
  return best;
}

}  // namespace eml::rt
