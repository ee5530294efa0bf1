#pragma once

#include <initializer_list>
#include <string_view>

#include "runtime/object/type.h"

// A shortcut takes the place of a function of CPython's library. It does the everyday calls natively, passes the others
// on, and shows the function's attributes as its own.
namespace eml::rt {

// Gives Value::exhausted(), having changed nothing, to pass the call on. `owner` is the module or class.
using Attempt = Ref (*)(Value owner, const Args& arguments);

// `assumed` are dotted paths from the owner, through modules and classes, to what the function would have used. While
// any of them has another value, every call is passed on.
Status install_shortcut(Value owner, std::string_view name, Attempt attempt,
                        std::initializer_list<std::string_view> assumed = {});

// A shortcut for a module that has put off running its code, which happens as soon as the function itself is needed.
Ref make_early_shortcut(Value module, Attempt attempt);
// Makes it what the module has now defined: a shortcut or a function.
Status settle_early_shortcut(Value early, Value defined);

}  // namespace eml::rt
