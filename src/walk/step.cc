#include "walk/step.h"

#include <algorithm>

#include "base/arena.h"
#include "base/value.h"
#include "column/wire_form.h"
#include "harrow/detail/cbor.h"
#include "walk/label.h"

namespace harrow::walk {
namespace {

using Emit = Fetcher::Emit;

// Ranges to fetch, and the position of each one's vertex.
struct Targets {
  KeyRanges ranges;
  std::vector<size_t> vertices;
};

Targets RowsOf(Vertices vertices, const std::vector<bool>& passed = {}) {
  Targets targets;
  for (size_t i = 0; i < vertices.size(); ++i) {
    if (vertices[i].size() > kMaxRowKeyBytes || (!passed.empty() && !passed[i])) continue;
    targets.ranges.push_back(KeyRange::Row(vertices[i]));
    targets.vertices.push_back(i);
  }
  return targets;
}

Targets EdgeRowsOf(Vertices vertices, const pb::Walk::Step& step) {
  const pb::Label& label = step.label();
  const std::string suffix =
      step.separator() + (label.wanted().empty() ? "" : label.wanted() + label.end());
  std::vector<std::pair<std::string, size_t>> prefixes;
  for (size_t i = 0; i < vertices.size(); ++i) {
    if (vertices[i].size() + suffix.size() >= kMaxRowKeyBytes) continue;
    prefixes.emplace_back(std::string(vertices[i]) + suffix, i);
  }
  std::ranges::sort(prefixes);
  Targets targets;
  for (const auto& [prefix, vertex] : prefixes) {
    if (!targets.ranges.empty() && targets.ranges.back().EndsAfter(prefix)) {
      Fail(Code::kInvalid,
           "in table {} the edges of {} cannot be told from those of {}: vertices need one width, "
           "or a separator that is not in them",
           Quote(step.read().table()), Quote(vertices[vertex]),
           Quote(vertices[targets.vertices.back()]));
    }
    targets.ranges.push_back(KeyRange::Prefix(prefix));
    targets.vertices.push_back(vertex);
  }
  return targets;
}

void ParseLists(const pb::Reply& page, const Emit& emit) {
  std::vector<std::string_view> neighbours;
  for (ByteReader in(page.edges().pairs()); !in.empty(); neighbours.clear()) {
    const std::string_view row = in.Delimited();
    if (row.empty()) Fail(Code::kCorrupt, "a list of edges lacks its row");
    for (size_t size = in.Varint(); size > 0; size = in.Varint()) {
      neighbours.emplace_back(in.Bytes(size).data(), size);
    }
    emit(row, neighbours);
  }
}

using Fields = std::span<const std::string_view>;

// The first field is the row's key.
void ForEachRow(const pb::Reply& page, size_t fields, const std::function<void(Fields)>& visit) {
  ForEachTextRow(page.rows().batches(), fields, [&](Fields row) {
    if (row.empty() || row[0].empty()) Fail(Code::kCorrupt, "a row has no key");
    visit(row);
  });
}

void ParseKeys(const pb::Reply& page, const Emit& emit) {
  ForEachRow(page, 1, [&](Fields row) { emit(row[0], row.first(1)); });
}

void ParseColumn(const pb::Reply& page, const Emit& emit) {
  ForEachRow(page, 2, [&](Fields row) {
    if (!row[1].empty()) emit(row[0], row.subspan(1));
  });
}

// The state of a HARROW_STEP.
void ParseState(const pb::Reply& page, const Emit& emit) {
  detail::CborReader in(page.handler_state());
  for (uint64_t rows = in.Head(detail::kArray, "a step's edges"); rows > 0; --rows) {
    if (in.Head(detail::kArray, "a step's edges") != 2) Fail(Code::kPlugin, "it is not a step");
    const std::string_view row = in.String();
    if (row.empty()) Fail(Code::kPlugin, "it is not a step");
    for (uint64_t left = in.Head(detail::kArray, "a step's keys"); left > 0; --left) {
      if (const std::string_view next = in.String(); !next.empty()) emit(row, {&next, 1});
    }
  }
}

void ExpandKeys(const Fetcher& fetcher, const pb::Walk::Step& step, Vertices vertices,
                uint64_t max_degree, const NeighbourVisitor& visit) {
  Targets targets = EdgeRowsOf(vertices, step);
  std::vector<std::string_view> neighbours;
  const auto strip = [&](size_t range, Vertices keys, bool cut) {
    const size_t vertex = targets.vertices[range];
    neighbours.clear();
    for (const std::string_view key : keys) {
      const std::string_view name = key.substr(vertices[vertex].size() + step.separator().size());
      const std::string_view next = NeighbourIn(name, step.label(), key);
      if (!step.separator().empty() && next.find(step.separator()) != std::string_view::npos) {
        Fail(Code::kInvalid,
             "row {} has the separator {} once too often, so it may be an edge of another vertex "
             "than {}",
             Quote(key), Quote(step.separator()), Quote(vertices[vertex]));
      }
      if (!next.empty()) neighbours.push_back(next);
    }
    return visit(vertex, neighbours, cut);
  };
  fetcher.Fetch({step.read(), std::move(targets.ranges), ParseKeys, strip, max_degree});
}

}  // namespace

void Expand(const Fetcher& fetcher, const pb::Walk::Step& step, Vertices vertices,
            uint64_t max_degree, const NeighbourVisitor& visit) {
  const pb::Request& request = step.read().request();
  const bool listed = request.has_edges() || request.has_handler();
  if (!listed && request.query().outputs_size() == 1) {
    return ExpandKeys(fetcher, step, vertices, max_degree, visit);
  }
  std::vector<bool> passed;
  if (step.has_check()) {
    passed.resize(vertices.size());
    LookUp(fetcher, step.check(), vertices, [&](size_t i, std::string_view) { passed[i] = true; });
  }
  Targets targets = RowsOf(vertices, passed);
  const auto parse = !listed ? ParseColumn : request.has_edges() ? ParseLists : ParseState;
  const auto pass_on = [&](size_t range, Vertices neighbours, bool cut) {
    return visit(targets.vertices[range], neighbours, cut);
  };
  try {
    fetcher.Fetch({step.read(), std::move(targets.ranges), parse, pass_on, max_degree});
  } catch (const Error& error) {
    if (error.code() != Code::kPlugin) throw;
    Fail(Code::kPlugin, "step {}: {}", Quote(request.handler().name()), error.what());
  }
}

void LookUp(const Fetcher& fetcher, const pb::Walk::Read& read, Vertices vertices,
            const std::function<void(size_t, std::string_view)>& visit) {
  Targets targets = RowsOf(vertices);
  Arena items;  // Of the last page. Each is a row's other fields, as values.
  const auto parse = [&](const pb::Reply& page, const Emit& emit) {
    items.Clear();
    std::string values;
    ForEachRow(page, read.request().query().outputs_size(), [&](Fields row) {
      values.clear();
      for (const std::string_view field : row.subspan(1)) {
        AppendValue(values, field.data() != nullptr ? ValueView(field) : Null{});
      }
      emit(row[0], std::array{items.Copy(values)});
    });
  };
  fetcher.Fetch(
      {read, std::move(targets.ranges), parse, [&](size_t range, Fetcher::Items values, bool) {
         visit(targets.vertices[range], values[0]);
         return true;
       }});
}

}  // namespace harrow::walk
