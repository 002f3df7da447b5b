#include "cache/fold.h"

#include <set>

#include "cache/run_writer.h"
#include "cache/weaver.h"

namespace harrow::cache {
namespace {

pb::RunHead Combine(const Snapshot& snapshot, const pb::RunHead& a, const pb::RunHead& b) {
  pb::RunHead head;
  *head.mutable_rows() = a.rows();
  for (const Stream& stream : snapshot.streams) {
    const auto has_it = [&](const pb::RunHead& run) {
      return std::ranges::count(run.files(), stream.identity) > 0;
    };
    if (has_it(a) || has_it(b)) head.add_files(stream.identity);
  }
  head.set_greatest_sequence(std::max(a.greatest_sequence(), b.greatest_sequence()));
  head.set_oldest_ms(std::min(a.oldest_ms(), b.oldest_ms()));
  head.set_newest_ms(std::max(a.newest_ms(), b.newest_ms()));
  head.set_marker_ms(std::max(a.marker_ms(), b.marker_ms()));
  head.set_good_from_ms(std::max(a.good_from_ms(), b.good_from_ms()));
  head.set_good_through_ms(std::min(a.good_through_ms(), b.good_through_ms()));
  return head;
}

std::vector<std::string> MarkedInEither(Run& a, Run& b) {
  std::set<std::string_view> keys;
  for (Run* run : {&a, &b}) {
    const Segment& marked = *run->Find(Recipe::Of(Kind::MARKED));
    for (size_t i = 0; i < marked.size(); ++i) keys.insert(keys.end(), marked.Text(i));
  }
  return {keys.begin(), keys.end()};
}

}  // namespace

Recipes FoldableIn(Run& run) {
  Recipes foldable;
  for (const Recipe& recipe : run.Held()) {
    Recipes needed;
    needed.Add(recipe);
    needed.Add(needed.KeysAndTimes());
    const bool of_all_cells = recipe.kind() == Kind::CELLS || recipe.lists_cells();
    if (!of_all_cells && run.Lacking(needed).empty()) foldable.push_back(recipe);
  }
  return foldable;
}

Recipes NeededToFold(const Recipes& recipes) {
  Recipes needed = recipes;
  needed.Add(Recipe::Keys());
  needed.Add(Recipe::Of(Kind::NEWEST));
  needed.Add(Recipe::Of(Kind::SPREAD));
  needed.Add(Recipe::Of(Kind::MARKED));
  return needed;
}

std::optional<Run> Fold(const Snapshot& snapshot, Run& run, Changes& changes,
                        const Recipes& recipes, size_t max_bytes) {
  const size_t keys = std::ranges::find(recipes, Recipe::Keys()) - recipes.begin();
  Weaver weaver(snapshot, recipes, nullptr);
  RunWriter writer(recipes);
  for (weaver.Open(run, &changes, run.rows()); !weaver.done();) {
    const std::optional<Rows> rows = weaver.Next(kBatchRows);
    if (!rows || writer.held_bytes() > max_bytes) return {};
    for (size_t i = 0; i < recipes.size(); ++i) {
      if (!recipes[i].is_per_row()) continue;
      writer.Add(i, {weaver[i].column().values, weaver[i].outcomes()}, *rows);
    }
    writer.EndBatch(*weaver[keys].column().values, *rows);
  }
  return writer.Finish(Combine(snapshot, run.head(), changes.rows.head()),
                       MarkedInEither(run, changes.rows));
}

}  // namespace harrow::cache
