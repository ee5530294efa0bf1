#pragma once

#include "runtime/strings/str.h"

// The search functions and error handlers that the `codecs` module registers.
namespace eml::rt {

Status register_codec_search(Value function);
void unregister_codec_search(Value function);

// Looks up whichever of these is a str, if the run asks for that.
Status check_codec_names(Value encoding, Value errors);

enum class Direction : uint8_t { Encode, Decode };
// Calls the encoder or the decoder of what lookup_codec() returned. `errors` may be absent.
Ref apply_codec(Value codec, Direction direction, Value subject, Str* encoding, Value errors);
// Adds "encoding with 'name' codec failed" to the pending exception.
Failure note_failed_codec(Direction direction, Str* encoding);

Status register_error_handler(Str* name, Value handler);
Result<bool> unregister_error_handler(Str* name);
Ref lookup_error_handler(Str* name);

}  // namespace eml::rt
