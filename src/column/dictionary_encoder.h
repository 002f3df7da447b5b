#pragma once

#include "column/key_table.h"
#include "column/vector.h"

namespace harrow {

// Numbers the values of a column of text, for as long as they are few and short.
class DictionaryEncoder {
 public:
  // Makes `out` the same rows as a dictionary. Returns false, from then on, if they are too many.
  bool Encode(const Vector& text, Rows rows, Vector& out);

 private:
  KeyTable known_;
  Vector entries_{pb::TEXT};  // NULL, and then those that are known.
  PerRow<uint16_t> codes_{};
  bool given_up_ = false;
};

}  // namespace harrow
