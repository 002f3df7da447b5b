#include "aggregate/plugin_folding.h"

#include "functions/of_plugins.h"

namespace harrow::aggregate {
namespace {

class PluginFolding : public Accumulator {
 public:
  explicit PluginFolding(const functions::Function& fold) : fold_(fold) {}

  pb::Type state_type() const override { return pb::TEXT; }

  void Resize(size_t count) override {
    if (count == 0) heap_bytes_ = 0;
    groups_.resize(count);
  }

  void Add(Columns arguments, Rows rows, Groups groups) override {
    Merge(*arguments[0], rows, groups);
  }

  void Merge(const Vector& states, Rows rows, Groups groups) override {
    const bool* valid = states.valid();
    const auto* items = states.values<std::string_view>();
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!valid[rows[i]]) continue;
      Group& group = groups_[groups[i]];
      heap_bytes_ -= group.items.capacity();
      group.items += items[rows[i]];
      // The doubling keeps a state that grows from being folded again for each row.
      constexpr size_t kWorthFoldingBytes = 16 << 10;
      if (group.items.size() > kWorthFoldingBytes + 2 * group.folded_bytes) {
        Vector folded(pb::TEXT);
        Arena text;
        Save(groups.subspan(i, 1), folded, text);
        group.items = folded.values<std::string_view>()[0];
        group.folded_bytes = group.items.size();
      }
      heap_bytes_ += group.items.capacity();
    }
  }

  void Save(Groups groups, Vector& out, Arena& text) const override {
    Vector items(pb::TEXT);
    Finish(groups, items, text);
    const std::array<const Vector*, 1> arguments = {&items};
    const std::function<void(uint16_t, std::string_view)> never;
    functions::Call call{arguments, FirstRows(groups.size()), out, text, never};
    fold_.kernel(call);
  }

  void Finish(Groups groups, Vector& out, Arena&) const override {
    const auto [items, valid] = out.Write<std::string_view>();
    for (size_t i = 0; i < groups.size(); ++i) {
      items[i] = groups_[groups[i]].items;
      valid[i] = !items[i].empty();
    }
  }

  size_t used_bytes() const override { return groups_.capacity() * sizeof(Group) + heap_bytes_; }

 private:
  struct Group {
    std::string items;
    size_t folded_bytes = 0;
  };

  const functions::Function& fold_;
  LargeVector<Group> groups_;
  size_t heap_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Accumulator> CreatePluginFolding(const std::string& fold, pb::Type type) {
  const functions::Function* function = functions::FindOfPlugin(fold);
  if (function == nullptr || type != pb::TEXT || !fold.starts_with(functions::FoldOf(""))) {
    Fail(Code::kInvalid, "an aggregate lacks its plugin");
  }
  return std::make_unique<PluginFolding>(*function);
}

}  // namespace harrow::aggregate
