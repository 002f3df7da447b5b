#include "protocol/validate.h"

#include <algorithm>

#include "protocol/wire.h"

namespace harrow {
namespace {

// Protobuf sets aside a field or an enum's value that it does not know. To pass over one would be
// to answer another question.
template <class... Messages>
bool AllKnown(const Messages&... messages) {
  return (messages.unknown_fields().empty() && ...);
}

template <class... Lists>
bool EachKnown(const Lists&... lists) {
  return (std::ranges::all_of(lists, [](const auto& it) { return AllKnown(it); }) && ...);
}

bool Understood(const pb::Task& task) { return AllKnown(task) && EachKnown(task.parameters()); }

// The requests inside a walk are checked by the servers that get them.
bool Understood(const pb::Walk& walk) {
  const auto known = [](const pb::Walk::Step& step) {
    return AllKnown(step, step.read(), step.check(), step.label());
  };
  return AllKnown(walk, walk.result()) && known(walk.reverse()) &&
         std::ranges::all_of(walk.steps(), known);
}

// The shim has checked only the range around a request's keys.
bool KeysFitRange(const pb::Request& request, const KeyRanges& ranges) {
  return !request.has_keys() ||
         OuterRangesOf(request) == KeyRanges{{ranges.front().start, ranges.back().stop}};
}

bool Understood(const pb::Request& request) {
  const pb::Query& query = request.query();
  return Understood(request.handler()) && Understood(request.method()) &&
         Understood(request.walk()) &&
         AllKnown(request, query, request.bulk_delete(), request.stock_aggregate(), request.edges(),
                  request.edges().label(), request.fill(), query.skip()) &&
         EachKnown(request.ranges(), query.columns(), query.cells(), query.expressions(),
                   query.aggregates(), query.order(), query.expected(), query.skip().rests());
}

}  // namespace

void Validate(const pb::Request& request, const KeyRanges& ranges) {
  if (!Understood(request)) {
    Fail(Code::kNoPath, "the client asks for what the shim does not know: upgrade the shim");
  }
  const pb::Query& query = request.query();
  const auto lacks_output = [&](const pb::Query::SortKey& key) {
    return key.output() >= static_cast<uint32_t>(query.outputs_size());
  };
  if (std::ranges::any_of(query.order(), lacks_output) || ranges.empty() ||
      std::ranges::any_of(ranges, &KeyRange::empty) || !InOrderAndApart(ranges) ||
      !KeysFitRange(request, ranges) ||
      (query.cell_rows() && request.work_case() != pb::Request::WORK_NOT_SET) ||
      request.time_from_ms() < 0 || request.time_to_ms() < request.time_from_ms() ||
      std::max({query.columns_size(), query.outputs_size(), query.aggregates_size(),
                query.cells_size(), query.order_size(), query.expected_size(),
                query.skip().rests_size()}) > kMaxExpressions) {
    Fail(Code::kInvalid, "the request is malformed");
  }
}

}  // namespace harrow
