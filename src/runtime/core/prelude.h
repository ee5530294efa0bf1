#pragma once

// What nearly every definition of a native type or function needs.
#include "runtime/containers/dict.h"
#include "runtime/containers/sequences.h"
#include "runtime/core/arguments.h"
#include "runtime/core/errors.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/numbers.h"
#include "runtime/strings/str.h"
