#include "aggregate/group_table.h"

#include "base/sort_key.h"

namespace harrow::aggregate {
namespace {

// Up to this size, the keys stay in a near cache.
constexpr size_t kMaxShortcutBytes = 256 << 10;

}  // namespace

GroupTable::GroupTable(const pb::Query& query)
    : query_(query), accumulators_(CreateAccumulators(query)) {
  for (const pb::Aggregate& aggregate : query.aggregates()) {
    bags_.push_back(NeedsValues(aggregate) ? std::make_unique<ValueBag>() : nullptr);
  }
  if (query.outputs().empty()) keys_.Add("");
  MakeRoom();
}

void GroupTable::MakeRoom() {
  for (const auto& accumulator : accumulators_) accumulator->Resize(keys_.size());
}

void GroupTable::FindByKey(Rows rows, uint32_t* groups) {
  keys_.AddEach(encoder_.Encode(key_parts_, rows), groups);
}

// Only a NULL or a new text needs its key encoded.
void GroupTable::FindByText(const Vector& vector, Rows rows) {
  const auto& texts = vector.values<std::string_view>();
  std::fill_n(groups_.begin(), rows.size(), kUnknownGroup);
  texts_.FindEach(
      texts.data(), vector.valid().data(), rows,
      [this, known = group_of_text_.data()](size_t i, uint32_t text) { groups_[i] = known[text]; });
  PerRow<uint16_t> unknown;
  size_t count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (groups_[i] == kUnknownGroup) unknown[count++] = rows[i];
  }
  if (count == 0) return;
  PerRow<uint32_t> found;
  FindByKey(Rows(unknown).first(count), found.data());
  for (size_t i = 0, next = 0; next < count; ++i) {
    if (groups_[i] != kUnknownGroup) continue;
    groups_[i] = found[next++];
    if (vector.valid()[rows[i]] && texts_.Add(texts[rows[i]]) + 1 == group_of_text_.size()) {
      group_of_text_.push_back(groups_[i]);
    }
  }
}

void GroupTable::Add(expr::Evaluator& evaluator, expr::Selection selection) {
  if (!query_.outputs().empty()) {
    key_parts_.clear();
    for (const uint32_t part : query_.outputs()) {
      key_parts_.push_back(&evaluator.Evaluate(part, selection));
    }
    if (key_parts_.size() == 1 && key_parts_[0]->type() == pb::TEXT &&
        keys_.used_bytes() < kMaxShortcutBytes) {
      FindByText(*key_parts_[0], selection.rows);
    } else {
      FindByKey(selection.rows, groups_.data());
    }
    MakeRoom();
  }
  for (int i = 0; i < query_.aggregates_size(); ++i) {
    const Vector& argument = evaluator.Evaluate(query_.aggregates(i).argument(), selection);
    if (!query_.aggregates(i).distinct()) accumulators_[i]->Add(argument, selection.rows, groups_);
    if (bags_[i]) bags_[i]->Add(argument, selection.rows, groups_);
  }
}

void GroupTable::Save(pb::Reply::Groups& reply) const {
  reply.set_count(keys_.size());
  for (uint32_t i = 0; i < keys_.size(); ++i) reply.mutable_values()->append(keys_.key(i));
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    pb::State& state = *reply.add_states();
    for (uint32_t group = 0; group < keys_.size(); ++group) {
      accumulators_[i]->Save(group, *state.mutable_values());
    }
    if (bags_[i]) bags_[i]->Save(state);
  }
}

void GroupTable::Merge(const pb::Reply::Groups& reply) {
  if (reply.states_size() != query_.aggregates_size() ||
      (query_.outputs().empty() && reply.count() != 1)) {
    Fail(Code::kCorrupt, "a reply does not fit the query");
  }
  std::vector<uint32_t> groups;
  PerRow<std::string_view> keys;
  for (ByteReader in(reply.values()); groups.size() < reply.count();) {
    const auto some = std::span(keys).first(std::min(keys.size(), reply.count() - groups.size()));
    for (std::string_view& key : some) key = SkipValues(in, query_.outputs_size());
    groups.resize(groups.size() + some.size());
    keys_.AddEach(some, &groups[groups.size() - some.size()]);
  }
  MakeRoom();
  for (int i = 0; i < reply.states_size(); ++i) {
    accumulators_[i]->MergeEach(groups, ByteReader(reply.states(i).values()));
    if (bags_[i]) bags_[i]->Merge(reply.states(i), groups);
  }
}

void GroupTable::Drain(Sorter& sorter) const {
  std::string key;
  std::string data;
  const auto begin = [&](uint32_t group, size_t section) {
    key.clear();
    data.clear();
    for (ByteReader in(keys_.key(group)); !in.empty();) AppendSortKey(key, ReadValue(in));
    AppendVarint(data, section);
    AppendBig<uint16_t>(key, section);
  };
  for (uint32_t group = 0; group < keys_.size(); ++group) {
    begin(group, 0);
    data += keys_.key(group);
    for (const auto& accumulator : accumulators_) accumulator->Save(group, data);
    sorter.Add({key, data});
  }
  for (size_t i = 0; i < bags_.size(); ++i) {
    if (!bags_[i]) continue;
    bags_[i]->ForEach([&](uint32_t group, std::string_view value, uint64_t times) {
      begin(group, i + 1);
      ByteReader in(value);
      AppendSortKey(key, ReadValue(in));
      AppendVLong(data, times);
      sorter.Add({key, data += value});
    });
  }
}

size_t GroupTable::used_bytes() const {
  size_t bytes = keys_.used_bytes() + (texts_.size() > 0 ? texts_.used_bytes() : 0);
  for (const auto& accumulator : accumulators_) bytes += accumulator->used_bytes();
  for (const auto& bag : bags_) bytes += bag ? bag->used_bytes() : 0;
  return bytes;
}

}  // namespace harrow::aggregate
