#include "aggregate/group_keys.h"

#include <bit>

namespace harrow::aggregate {

bool GroupKeys::Axis::Covers(const Axis& other) const {
  return source == other.source && scale == other.scale && values.least <= other.values.least &&
         values.greatest >= other.values.greatest;
}

std::optional<GroupKeys::Axis> GroupKeys::AxisOf(const Vector& part) {
  if (const Dictionary* it = part.dictionary()) {
    return Axis{.source = it->source, .values = {0, static_cast<int64_t>(it->size) - 1}};
  }
  if (const Narrow* it = part.narrow()) return Axis{.scale = it->scale, .values = it->bounds};
  return part.type() == pb::BOOLEAN ? std::optional(Axis{.values = {0, 1}}) : std::nullopt;
}

bool GroupKeys::LayOut(const std::vector<Axis>& axes) {
  constexpr Int128 kMaxPlaces = 16 << 10;  // The array then stays in a near cache.
  Int128 places = 1;
  for (const Axis& axis : axes) {
    places *= axis.length();
    if (places > kMaxPlaces) return false;
  }
  axes_ = axes;
  group_at_.assign(static_cast<size_t>(places), kUnknownGroup);
  return true;
}

// Makes sure that the array has a place for every key of the batch, if it can.
bool GroupKeys::FitArray(Columns parts) {
  needed_.clear();
  for (const Vector* part : parts) {
    const std::optional<Axis> axis = AxisOf(*part);
    if (!axis) return false;
    needed_.push_back(*axis);
  }
  if (std::ranges::equal(axes_, needed_, &Axis::Covers)) return true;
  std::vector<Axis> widened = needed_;
  for (size_t i = 0; i < axes_.size(); ++i) {
    widened[i].values.Add(axes_[i].values.least);
    widened[i].values.Add(axes_[i].values.greatest);
  }
  return LayOut(widened) || LayOut(needed_);
}

void GroupKeys::FindInArray(Columns parts, Rows rows) {
  PerRow<uint32_t> places;
  std::fill_n(places.begin(), rows.size(), 0);
  for (size_t number = 0; number < parts.size(); ++number) {
    const Axis& axis = axes_[number];
    const auto step = [&, length = static_cast<uint32_t>(axis.length())](auto place_of) {
      for (size_t i = 0; i < rows.size(); ++i) places[i] = places[i] * length + place_of(rows[i]);
    };
    const Vector& part = *parts[number];
    if (const Dictionary* dictionary = part.dictionary()) {
      step([codes = dictionary->codes](uint16_t row) { return codes[row] + 1; });
      continue;
    }
    const auto step_by = [&, valid = part.valid(), least = axis.values.least](auto* values) {
      step([=](uint16_t row) {
        return valid[row] ? static_cast<uint32_t>(values[row] - least) + 1 : 0;
      });
    };
    part.narrow() != nullptr ? step_by(part.narrow()->units) : step_by(part.values<bool>());
  }

  uint32_t greatest = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    greatest = std::max(greatest, groups_[i] = group_at_[places[i]]);
  }
  if (greatest != kUnknownGroup) return;
  PerRow<uint16_t> unknown;
  size_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (groups_[i] == kUnknownGroup) unknown[count++] = rows[i];
  }
  PerRow<uint32_t> found;
  Hash(encoder_.Encode(parts, Rows(unknown).first(count)), found.data());
  for (size_t i = 0, next = 0; next < count; ++i) {
    if (groups_[i] == kUnknownGroup) group_at_[places[i]] = groups_[i] = found[next++];
  }
}

void GroupKeys::Hash(std::span<const std::string_view> keys, uint32_t* groups) {
  table_.AddEach(keys, groups);
  rows_hashed_ += keys.size();
}

Groups GroupKeys::Find(Columns parts, Rows rows) {
  if (parts.empty()) {
    table_.Add("");
  } else if (FitArray(parts)) {
    FindInArray(parts, rows);
  } else {
    Hash(encoder_.Encode(parts, rows), groups_.data());
  }
  return Groups(groups_).first(rows.size());
}

Groups GroupKeys::FindEncoded(std::span<const std::string_view> keys) {
  Hash(keys, groups_.data());
  return Groups(groups_).first(keys.size());
}

}  // namespace harrow::aggregate
