#pragma once

#include "runtime/dict.h"
#include "runtime/errors.h"
#include "runtime/numbers.h"
#include "runtime/objects.h"
#include "runtime/operations.h"
#include "runtime/sequences.h"
#include "runtime/str.h"

// The runtime's names that the VM uses unqualified. `Kind` and `Range` are left out: the syntax tree has those too.
namespace eml::vm {

using rt::Args, rt::BinaryOp, rt::CompareOp, rt::UnaryOp;
using rt::Dict, rt::Instance, rt::List, rt::Object, rt::Str, rt::Tuple, rt::Type;
using rt::Ok, rt::Ref, rt::Result, rt::Status, rt::Value;
using rt::raise, rt::state;

}  // namespace eml::vm
