#include "base/background_sorter.h"

#include "base/byte_reader.h"

namespace harrow {

void BackgroundSorter::AwaitSpill() {
  if (spill_.valid()) spill_.get();
}

void BackgroundSorter::Add(const Record& record) {
  Sorter& half = halves_[filling_];
  half.Add(record);
  if (half.held_bytes() < half_bytes_) return;
  AwaitSpill();
  spill_ = std::async(std::launch::async, &Sorter::Spill, &half);
  filling_ = 1 - filling_;
}

void BackgroundSorter::ForEach(const std::function<void(const Record&)>& visit) {
  constexpr size_t kPieceBytes = 1 << 20;
  halves_[filling_].SortHeld();
  AwaitSpill();
  Sorter::Reader reader(std::array{&halves_.front(), &halves_.back()});
  const auto merge_into = [&reader](std::string* piece) {
    piece->clear();
    for (const Record* it = nullptr; piece->size() < kPieceBytes && (it = reader.Next());) {
      AppendDelimited(*piece, it->key);
      AppendDelimited(*piece, it->data);
    }
  };
  std::string piece;
  std::string next;
  for (merge_into(&piece); !piece.empty(); piece.swap(next)) {
    const auto when = piece.size() >= kPieceBytes ? std::launch::async : std::launch::deferred;
    std::future<void> merged = std::async(when, merge_into, &next);
    for (ByteReader in(piece); !in.empty();) visit({in.Delimited(), in.Delimited()});
    merged.get();
  }
}

}  // namespace harrow
