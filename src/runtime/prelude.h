#pragma once

// What nearly every definition of a native type or function needs.
#include "runtime/arguments.h"
#include "runtime/dict.h"
#include "runtime/errors.h"
#include "runtime/native.h"
#include "runtime/numbers.h"
#include "runtime/operations.h"
#include "runtime/sequences.h"
#include "runtime/str.h"
