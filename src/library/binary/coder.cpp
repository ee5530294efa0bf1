#include "library/binary/coder.h"

#include <algorithm>

#include "runtime/bytes/bytearray.h"
#include "runtime/core/prelude.h"

namespace eml::rt {

Ref Coder::pump(std::string_view& input, int action, size_t limit) {
  constexpr size_t kFirstRoom = size_t{16} * 1024;
  constexpr size_t kMostRoom = size_t{32} * 1024 * 1024;
  ByteArray output;
  for (;;) {
    const size_t filled = output.length;
    const size_t room = std::min(std::clamp(filled, kFirstRoom, kMostRoom), limit - filled);
    EML_TRY(output.resize(filled + room));
    Window window{input, output.start + filled, room};
    const int code = run_on_bytes(input.size() + filled, [&] { return run(window, action); });
    const bool is_stuck = window.input.size() == input.size() && window.room == room;
    input = window.input;
    output.length -= window.room;
    has_ended_ = EML_TRY(interpret(code));
    if (has_ended_ || is_stuck || output.length == limit || (window.room != 0 && input.empty()))
      return make_bytes(output.bytes());
  }
}

Ref compress_more(const Args& arguments, int action) {
  auto* stream = arguments[0].as<CodingStream>();
  const Buffer data = EML_TRY(Buffer::read(arguments[1]));
  const auto turn = take_turn(stream->mutex);
  if (stream->coder->has_ended()) return raise(value_error, {"Compressor has been flushed"});
  std::string_view input = data.bytes();
  return input.empty() ? make_bytes({}) : stream->coder->pump(input, action);
}

Ref finish_compressing(const Args& arguments, int action) {
  auto* stream = arguments[0].as<CodingStream>();
  const auto turn = take_turn(stream->mutex);
  if (stream->coder->has_ended()) return raise(value_error, {"Repeated call to flush()"});
  std::string_view input;
  return stream->coder->pump(input, action);
}

Ref decompress_more(const Args& arguments, int action, std::string_view after_end) {
  auto* stream = arguments[0].as<Decompressor>();
  const auto [source, most] =
      EML_TRY(parse_arguments(arguments.after_first(), {"decompress", 1}, {"data", "max_length"}));
  const Buffer data = EML_TRY(Buffer::read(source));
  const int64_t wanted = most.is_absent() ? -1 : EML_TRY(to_int64(most));
  const size_t limit = wanted < 0 ? Coder::kNoLimit : wanted;
  const auto turn = take_turn(stream->mutex);
  if (stream->coder->has_ended()) return raise(eof_error, {after_end});

  const bool has_pending = stream->consumed < stream->pending.size();
  if (has_pending && data.size() != 0) stream->pending.erase(0, std::exchange(stream->consumed, 0)) += data.bytes();
  std::string_view input = has_pending ? std::string_view(stream->pending).substr(stream->consumed) : data.bytes();
  Ref result = stream->coder->pump(input, action, limit);
  if (stream->coder->has_ended()) stream->unused_data = make_bytes(input);
  if (!result || stream->coder->has_ended()) input = {};
  if (!has_pending || input.empty()) stream->pending = std::string(input);
  stream->consumed = stream->pending.size() - input.size();
  stream->needs_input = result && !stream->coder->has_ended() && input.empty() && result.as<Bytes>()->length != limit;
  return result;
}

Ref has_stream_ended(Value self) { return make_bool(self.as<CodingStream>()->coder->has_ended()); }
Ref needs_input(Value self) { return make_bool(self.as<Decompressor>()->needs_input); }

Ref unused_data_of(Value self) {
  const Ref& data = self.as<Decompressor>()->unused_data;
  return data ? data : make_bytes({});
}

Ref refuse_to_pickle(const Args& arguments) {
  return raise(type_error, {"cannot pickle '", type_name(arguments[0]), "' object"});
}

}  // namespace eml::rt
