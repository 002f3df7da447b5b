#include "column/dictionary_encoder.h"

namespace harrow {

bool DictionaryEncoder::Encode(const Vector& text, Rows rows, Vector& out) {
  constexpr size_t kMaxEntries = 200;
  constexpr size_t kMaxEntryBytes = 256;
  if (given_up_) return false;
  const auto* values = text.values<std::string_view>();
  const bool* valid = text.valid();
  uint16_t* const codes = codes_.data();
  std::fill_n(codes, EndOf(rows), 0);
  bool any_new = false;
  known_.FindEach(values, valid, rows, [&any_new, codes, rows](size_t i, uint32_t code) {
    codes[rows[i]] = static_cast<uint16_t>(code);
    any_new |= code == 0;
  });
  for (const uint16_t row : any_new ? rows : Rows()) {
    if (!valid[row] || codes[row] != 0) continue;
    given_up_ = known_.size() == kMaxEntries || values[row].size() > kMaxEntryBytes;
    if (given_up_) return false;
    codes[row] = static_cast<uint16_t>(known_.Add(values[row]) + 1);
    entries_.Set(codes[row], known_.key(codes[row] - 1));
  }
  out.SetDictionary({&entries_, codes, known_.size() + size_t{1}, this}, &text);
  return true;
}

}  // namespace harrow
