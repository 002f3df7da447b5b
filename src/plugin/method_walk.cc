#include "plugin/method_walk.h"

#include "pipeline/operator.h"
#include "plugin/library.h"
#include "walk/plan.h"
#include "walk/walker.h"

namespace harrow::plugin {
namespace {

template <class Enum>
Enum EnumOf(int32_t number, Enum last) {
  if (number < 0 || number > static_cast<int32_t>(last)) {
    Fail(Code::kPlugin, "its walk has an unknown layout or kind of result");
  }
  return static_cast<Enum>(number);
}

Walk WalkOf(const harrow_walk& given) {
  Walk walk{.hops = given.hops,
            .find = EnumOf(given.find, Walk::Find::kPaths),
            .to = CopyOf(given.to),
            .count = given.count != 0,
            .limit = given.limit,
            .max_degree = given.max_degree,
            .max_visited = given.max_visited,
            .one_graph = given.one_graph != 0,
            .rows = {CopyOf(given.rows_table)}};
  std::ranges::transform(std::span(given.starts, given.start_count),
                         std::back_inserter(walk.starts), CopyOf);
  std::ranges::transform(std::span(given.columns, given.column_count),
                         std::back_inserter(walk.rows.columns), CopyOf);
  for (const harrow_step& it : std::span(given.steps, given.step_count)) {
    walk.steps.push_back({CopyOf(it.table), EnumOf(it.layout, Walk::Layout::kPlugin),
                          CopyOf(it.source), CopyOf(it.separator), CopyOf(it.label_end),
                          CopyOf(it.label)});
  }
  return walk;
}

void CheckTaken(int32_t status) {
  if (status != HARROW_OK) throw std::bad_alloc();
}

}  // namespace

pb::Walked WalkFor(const pb::Request& request, RegionSource& source, const harrow_walk& given,
                   harrow_walked& out) {
  pb::Request walk = request;
  *walk.mutable_walk() = walk::Planner(source.table()).Plan(WalkOf(given));
  const auto pass_on = [&](const walk::Found& found) {
    std::vector<harrow_bytes> path;
    std::vector<harrow_bytes> columns;
    std::ranges::transform(found.path, std::back_inserter(path), pipeline::BytesOf);
    for (const auto& column : found.Columns(given.column_count)) {
      columns.push_back(column ? pipeline::BytesOf(*column) : harrow_bytes{});
    }
    const harrow_found one{found.hops, path.data(), path.size(), columns.data(), columns.size()};
    CheckTaken(out.found(out.context, &one));
  };
  pb::Walked walked = walk::Run(walk, *source.MakePeers(), {}, pass_on);
  for (const pb::Walked::Cut& cut : walked.cuts()) {
    CheckTaken(out.cut(out.context, cut.hop(), pipeline::BytesOf(cut.vertex())));
  }
  out.count = walked.count();
  return walked;
}

}  // namespace harrow::plugin
