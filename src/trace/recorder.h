// Records a run for the studio's stepper: each step that sys.settrace would report in the main program, and what has
// changed in the variables since the step before. embedded/studio/recording.js reads it; it is no public interface.
//
// Each line is a JSON array. A value is the number of an object, or the repr of something that cannot change, or null
// where a step reaches too many objects.
//
//   ["o", object, form, name, size, count]  An object is new or has changed. It has `count` slots for its `size` items
//                                           and its attributes. A frame is one too, and its size counts its parameters.
//   ["v", object, slot, key, value]         A slot is new or has changed. Its key is null for an item of a sequence or
//                                           set, a value in a dict, ".name" for an attribute, and for a variable its
//                                           name, perhaps after "nonlocal " or "comprehension ".
//   [event, frame, depth, line, output, errors, detail]
//                                           A step, which the lines before it lead up to. `output` and `errors` count
//                                           the UTF-16 units written so far. The detail is the value of a "return",
//                                           "yield" or "exception"; for a "call" or "resume" it is the span of the
//                                           caller's expression. A "line" and an "unwind" have none.
//   ["end", reason]                         "complete", or the limit that ended the record: "steps", "size" or "time".
//
// Object 0 is the globals.
#pragma once

#include <string_view>

namespace eml::trace {

struct Tape;

// Memory that a forked child records into, so that nothing is lost however it ends. There is one at a time.
class Recording {
 public:
  Recording();  // Throws Failure.
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  // In the child, once the machine has started.
  static void start();
  // Once the child has ended. Only whole steps are there.
  std::string_view lines() const;

 private:
  Tape* tape_;
};

}  // namespace eml::trace
