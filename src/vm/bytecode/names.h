#pragma once

#include "runtime/containers/dict.h"
#include "runtime/containers/sequences.h"
#include "runtime/core/errors.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/numbers.h"
#include "runtime/object/objects.h"
#include "runtime/strings/str.h"

// The runtime's names that the VM uses unqualified. `Kind` and `Range` are left out: the syntax tree has those too.
namespace eml::vm {

using rt::Args, rt::BinaryOp, rt::CompareOp, rt::UnaryOp;
using rt::Dict, rt::Instance, rt::List, rt::Object, rt::Str, rt::Tuple, rt::Type;
using rt::Ok, rt::Ref, rt::Result, rt::Status, rt::Value;
using rt::raise, rt::state;

}  // namespace eml::vm
