// TextIOWrapper: reading, and the positions that tell() and seek() exchange.
#include <unistd.h>

#include "library/io/file_io.h"
#include "library/io/text_file.h"
#include "library/system/system_call.h"
#include "runtime/bytes/buffer.h"
#include "runtime/numbers/big_int.h"

namespace eml::rt {
namespace {

constexpr size_t kLargeFile = size_t{1} << 20;
constexpr int64_t kLargeChunk = int64_t{256} << 10;

// A place in the text: go to `start`, give the decoder its flags and then `bytes` bytes, and skip some characters.
// Mostly only `start` is needed, and the cookie is then that plain offset.
struct Cookie {
  uint64_t start = 0;
  uint32_t flags = 0;
  uint32_t bytes = 0;
  uint32_t characters = 0;
  bool needs_end = false;

  Ref pack() const {
    const uint64_t limbs[] = {start, flags | uint64_t{bytes} << 32, characters | uint64_t{needs_end} << 32};
    return int_from_limbs(limbs, std::size(limbs), false);
  }
  static Result<Cookie> unpack(Value value) {
    const Ref number = EML_TRY(call(&int_type, {value}));
    const IntView view(number);
    if (view.size() > 3 || view.limb(2) >> 40 != 0) return raise(overflow_error, {"int too big to convert"});
    return Cookie{view.limb(0), static_cast<uint32_t>(view.limb(1)), static_cast<uint32_t>(view.limb(1) >> 32),
                  static_cast<uint32_t>(view.limb(2)), view.limb(2) >> 32 != 0};
  }
  bool is_at_start() const { return start == 0 && flags == 0; }
};

Status rewind_decoder(StreamDecoder& decoder, const Cookie& cookie) {
  return cookie.is_at_start() ? decoder.reset() : decoder.restore({make_bytes({}), cookie.flags});
}

Result<size_t> count_decoded(StreamDecoder& decoder, std::string_view bytes, bool is_final = false) {
  return EML_TRY(decoder.decode(bytes, is_final)).as<Str>()->length;
}

// Moves the cookie on by as much of `input` as gives at most its characters and leaves the decoder nothing pending.
Status skip_whole_characters(StreamDecoder& decoder, Cookie& cookie, std::string_view& input, size_t guess) {
  for (size_t step = 1; guess > 0;) {
    EML_TRY(rewind_decoder(decoder, cookie));
    const size_t count = EML_TRY(count_decoded(decoder, input.substr(0, guess)));
    size_t excess = step;
    if (count > cookie.characters) {
      step *= 2;
    } else {
      const DecoderState after = EML_TRY(decoder.state());
      excess = after.undecoded.as<Bytes>()->length;
      step = 1;
      if (excess == 0) {
        cookie = {cookie.start + guess, static_cast<uint32_t>(after.flags), 0,
                  static_cast<uint32_t>(cookie.characters - count)};
        input.remove_prefix(guess);
        return Ok{};
      }
    }
    guess -= std::min(guess, excess);
  }
  return rewind_decoder(decoder, cookie);
}

// Goes on byte by byte until the cookie's characters are there, moving its start to each clean point on the way.
Status feed_until_reached(StreamDecoder& decoder, Cookie& cookie, std::string_view input) {
  size_t count = 0;
  for (; count < cookie.characters && !input.empty(); input.remove_prefix(1)) {
    count += EML_TRY(count_decoded(decoder, input.substr(0, 1)));
    ++cookie.bytes;
    const DecoderState after = EML_TRY(decoder.state());
    if (after.undecoded.as<Bytes>()->length != 0 || count > cookie.characters) continue;
    cookie = {cookie.start + cookie.bytes, static_cast<uint32_t>(after.flags), 0,
              static_cast<uint32_t>(cookie.characters - count)};
    count = 0;
  }
  if (count >= cookie.characters) return Ok{};
  cookie.needs_end = true;
  if (count + EML_TRY(count_decoded(decoder, {}, true)) >= cookie.characters) return Ok{};
  return raise(os_error, {"can't reconstruct logical file position"});
}

Result<Buffer> to_chunk(Value chunk, Str* method) {
  if (has_buffer(chunk)) return Buffer::read(chunk);
  return raise(type_error,
               {"underlying ", method, "() should have returned a bytes-like object, not '", type_name(chunk), "'"});
}

// Back at the start, even ASCII may need a byte-order mark before it.
Status move_encoder(TextFile* file, bool is_start) {
  file->only_gathers = false;
  return file->encoder.move_to(is_start);
}

}  // namespace

Status TextFile::prepare_to_read() {
  EML_TRY(check_open());
  if (!decoder.exists()) return raise_unsupported("not readable");
  return unwritten.empty() ? Ok{} : write_unwritten();
}

Ref TextFile::take_decoded(size_t count) {
  if (!decoded) return empty_str();
  count = std::min(count, unread_count());
  used += count;
  return Text(decoded.get()).slice(used - count, used);
}

// False at the end.
Result<bool> TextFile::read_chunk(size_t wanted) {
  EML_TRY(poll());
  if (unread_count() != 0) return true;  // another thread has read on
  std::optional<DecoderState> before;
  if (is_telling) before = EML_TRY(decoder.state());
  Str* method = has_read1 ? EML_NAME("read1") : EML_NAME("read");
  const Ref size = make_unsigned(std::max(chunk_size, std::min(wanted, kLargeFile)));
  const Ref chunk = EML_TRY(call_uninterrupted(EML_TRY(buffer()), method, {size}));
  const Buffer input = EML_TRY(to_chunk(chunk, method));
  Ref text = EML_TRY(decoder.decode(input.bytes(), input.size() == 0));
  const bool has_more = input.size() != 0 || text.as<Str>()->length != 0;
  decoded = std::move(text);
  used = 0;
  if (before) {
    const std::string_view pending = before->undecoded.as<Bytes>()->bytes();
    before->undecoded =
        pending.empty() && chunk->is<Bytes>() ? chunk : make_bytes(std::string(pending).append(input.bytes()));
  }
  snapshot = std::move(before);
  return has_more;
}

Ref TextFile::read(size_t count) {
  EML_TRY(prepare_to_read());
  Ref text = take_decoded(count);
  while (text.as<Str>()->length < count && EML_TRY(read_chunk(count - text.as<Str>()->length))) {
    const Ref more = take_decoded(count - text.as<Str>()->length);
    str_append(text, more.as<Str>());
  }
  return text;
}

// Decodes a large file piece by piece, so that its bytes and its text are never both in memory. Value::exhausted()
// if it is no such file, or has a fault: the position in that error must count from the start of the read.
Ref TextFile::read_large_file() {
  const Ref source = inner;
  if (native_descriptor(this) < 0 || !decoder.is_native() || type_of(source) == &file_io_type ||
      source.as<WrappingStream>()->inner.as<FileStream>()->size_left() < kLargeFile) {
    return exhausted();
  }
  const Ref start = EML_TRY(call_method(source, EML_NAME("tell"), {}));
  StreamDecoder attempt = decoder;
  Ref all = Text(decoded ? decoded.as<Str>() : empty_str()).slice(used, used + unread_count());
  for (bool is_last = false; !is_last;) {
    const Buffer input =
        EML_TRY(Buffer::read(EML_TRY(call_method(source, EML_NAME("read"), {Value::small(kLargeChunk)}))));
    is_last = input.size() == 0;
    const Ref text = attempt.decode(input.bytes(), is_last);
    if (!text) {
      if (!catch_exception(unicode_decode_error)) return Failure{};
      EML_TRY(call_method(source, EML_NAME("seek"), {start}));
      return exhausted();
    }
    str_append(all, text.as<Str>());
  }
  decoder = std::move(attempt);
  return all;
}

Ref TextFile::read_all() {
  EML_TRY(prepare_to_read());
  Ref all = EML_TRY(read_large_file());
  if (all->is_exhausted()) {
    const Ref bytes = EML_TRY(call_method(EML_TRY(buffer()), EML_NAME("read"), {}));
    if (bytes->is_none()) return raise_would_block("Read returned None.");
    const Ref rest = EML_TRY(decoder.decode(EML_TRY(Buffer::read(bytes)).bytes(), true));
    all = unread_count() == 0 ? rest : str_concat(take_decoded(kNoLimit).as<Str>(), rest.as<Str>());
  }
  forget_decoded();
  return all;
}

Ref TextFile::read_line(size_t limit) {
  EML_TRY(prepare_to_read());
  Ref line;
  for (size_t length = 0; length < limit; length = line ? line.as<Str>()->length : 0) {
    if (unread_count() == 0) {
      if (EML_TRY(read_chunk(0))) continue;
      forget_decoded();
      break;
    }
    const Text text(decoded.get());
    const size_t stop = used + std::min(unread_count(), limit - length);
    const bool ends_pair = length != 0 && newline == Newline::ReturnLineFeed && text[used] == '\n' &&
                           line.as<Str>()->at(length - 1) == '\r';
    const size_t end = ends_pair ? used + 1 : find_line_end(text, used, stop, newline);
    Ref part = text.slice(used, std::min(end, stop));
    used = std::min(end, stop);
    if (line) {
      str_append(line, part.as<Str>());
    } else {
      line = std::move(part);
    }
    if (end != kNotFound) break;
  }
  return line ? std::move(line) : Ref(empty_str());
}

Ref TextFile::tell() {
  EML_TRY(check_open());
  if (!is_seekable) return raise_unsupported("underlying stream is not seekable");
  if (!is_telling) return raise(os_error, {"telling position disabled by next() call"});
  EML_TRY(call_method(this, EML_NAME("flush"), {}));
  Ref position = EML_TRY(call_method(EML_TRY(buffer()), EML_NAME("tell"), {}));
  const int64_t end = EML_TRY(to_c<int64_t>(position));
  if (!snapshot) return position;
  const Ref bytes = snapshot->undecoded;
  std::string_view input = bytes.as<Bytes>()->bytes();
  Cookie cookie{end - input.size(), static_cast<uint32_t>(snapshot->flags), 0, static_cast<uint32_t>(used)};
  if (used == 0) return cookie.pack();

  const size_t guess = input.size() * used / decoded.as<Str>()->length;
  // A native decoder is all in the copy. Any other is shared with it, and has to be put back.
  StreamDecoder scout = decoder;
  const DecoderState saved = EML_TRY(decoder.state());
  const bool is_found =
      skip_whole_characters(scout, cookie, input, guess).ok() && feed_until_reached(scout, cookie, input).ok();
  Ref earlier = is_found ? Ref() : take_exception();
  return chain_failure(std::move(earlier), decoder.restore(saved).ok() ? cookie.pack() : Ref());
}

Ref TextFile::seek_to_end() {
  EML_TRY(call_method(this, EML_NAME("flush"), {}));
  forget_decoded();
  EML_TRY(decoder.reset());
  Ref end = EML_TRY(call_method(EML_TRY(buffer()), EML_NAME("seek"), {Value::small(0), Value::small(SEEK_END)}));
  EML_TRY(move_encoder(this, EML_TRY(same_or_equal(end, Value::small(0)))));
  return end;
}

Ref TextFile::seek(Value given, int whence) {
  EML_TRY(check_open());
  if (!is_seekable) return raise_unsupported("underlying stream is not seekable");
  if (whence < SEEK_SET || whence > SEEK_END)
    return raise(value_error, {"invalid whence (", whence, ", should be 0, 1 or 2)"});
  if (whence != SEEK_SET && !EML_TRY(same_or_equal(given, Value::small(0)))) {
    return raise_unsupported(whence == SEEK_CUR ? "can't do nonzero cur-relative seeks"
                                                : "can't do nonzero end-relative seeks");
  }
  if (whence == SEEK_END) return seek_to_end();
  Ref place = whence == SEEK_CUR ? EML_TRY(call_method(this, EML_NAME("tell"), {})) : Ref(given);
  if (EML_TRY(compare_truth(CompareOp::Less, place, Value::small(0)))) {
    return raise(value_error, {"negative seek position ", EML_TRY(repr_of(place)).as<Str>()});
  }
  EML_TRY(call_method(this, EML_NAME("flush"), {}));
  const Cookie cookie = EML_TRY(Cookie::unpack(place));
  const Ref source = EML_TRY(buffer());
  EML_TRY(call_method(source, EML_NAME("seek"), {make_int(static_cast<int64_t>(cookie.start))}));
  forget_decoded();
  EML_TRY(rewind_decoder(decoder, cookie));
  Ref input = make_bytes({});
  if (cookie.characters != 0) {
    input = EML_TRY(call_method(source, EML_NAME("read"), {make_int(cookie.bytes)}));
    if (!input->is<Bytes>()) {
      return raise(type_error, {"underlying read() should have returned a bytes object, not '", type_name(input), "'"});
    }
    Ref text = EML_TRY(decoder.decode(input.as<Bytes>()->bytes(), cookie.needs_end));
    if (text.as<Str>()->length < cookie.characters) return raise(os_error, {"can't restore logical file position"});
    decoded = std::move(text);
    used = cookie.characters;
  }
  snapshot = DecoderState{std::move(input), cookie.flags};
  EML_TRY(move_encoder(this, cookie.is_at_start()));
  return place;
}

}  // namespace eml::rt
