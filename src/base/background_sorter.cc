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
  // What the other thread writes for each record must share no cache line with this one's stack.
  const auto reader =
      std::make_unique<Sorter::Reader>(std::array{&halves_.front(), &halves_.back()});
  const auto merge = [from = reader.get()](std::string spare) {
    std::string piece = std::move(spare);
    piece.clear();
    for (const Record* it = nullptr; piece.size() < kPieceBytes && (it = from->Next());) {
      AppendDelimited(piece, it->key);
      AppendDelimited(piece, it->data);
    }
    return piece;
  };
  std::string spare;
  for (std::string piece = merge({}); !piece.empty();) {
    const auto when = piece.size() >= kPieceBytes ? std::launch::async : std::launch::deferred;
    std::future<std::string> next = std::async(when, merge, std::move(spare));
    for (ByteReader in(piece); !in.empty();) visit({in.Delimited(), in.Delimited()});
    spare = std::exchange(piece, next.get());
  }
}

}  // namespace harrow
