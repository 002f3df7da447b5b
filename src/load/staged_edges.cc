// A sorted key is the vertex, with 1 after each zero byte, then two zeros and the qualifier. So
// keys sort as cells do. Its record is the line's number, the delimited vertex and the value.
#include "load/staged_edges.h"

#include "base/byte_reader.h"
#include "base/bytes.h"
#include "base/names.h"
#include "walk/label.h"

namespace harrow::load {
namespace {

constexpr std::string_view kVertexEnd("\0\0", 2);

struct SortedEdge {
  explicit SortedEdge(const Sorter::Record& record) {
    ByteReader in(record.data);
    line = in.VLong();
    cell.row = in.Delimited();
    cell.qualifier = record.key.substr(record.key.find(kVertexEnd) + kVertexEnd.size());
    cell.value = in.rest();
  }

  int64_t line;
  Cell cell;
};

}  // namespace

StagedEdges::StagedEdges(const InputFile& file, const EdgeLayout& columns)
    : records_(Records::Open(file, {columns.from, columns.to})) {
  const auto position = [&](const std::optional<std::string>& column) {
    return column ? std::optional(records_->Position(*column)) : std::nullopt;
  };
  const size_t from = records_->Position(columns.from);
  const size_t to = records_->Position(columns.to);
  const std::optional<size_t> label_at = position(columns.label);
  const std::optional<size_t> value_at = position(columns.value);
  for (std::vector<std::string_view> fields; records_->Next(fields);) {
    for (const size_t end : {from, to}) {
      try {
        CheckRowKey(fields[end]);
      } catch (const Error& error) {
        records_->file().Refuse(
            fmt::format("column {}: {}", Quote(records_->columns()[end]), error.what()));
      }
    }
    const std::string_view label = label_at ? fields[*label_at] : "";
    const std::string_view value = value_at ? fields[*value_at] : "";
    if (label.find(walk::kEdgeLabelEnd) != std::string_view::npos) {
      records_->file().Refuse("a label cannot hold a zero byte");
    }
    if (fields[from].size() + label.size() + fields[to].size() + value.size() >= kMaxValueBytes) {
      records_->file().Refuse(
          fmt::format("the edge passes the limit of {} MiB for a cell", kMaxCellBytes >> 20));
    }
    Add(fields[from], label, fields[to], value);
    if (columns.both_ways) Add(fields[to], label, fields[from], value);
  }
  CountEdges();
}

void StagedEdges::Add(std::string_view from, std::string_view label, std::string_view to,
                      std::string_view value) {
  key_.clear();
  AppendZeroEscaped(key_, from);
  key_.append(kVertexEnd).append(label).append(walk::kEdgeLabelEnd).append(to);
  record_.clear();
  AppendVLong(record_, records_->file().line());
  AppendDelimited(record_, from);
  sorter_.Add({key_, record_.append(value)});
}

void StagedEdges::CountEdges() {
  std::string last_key;
  std::string last_value;
  int64_t last_line = 0;
  sorter_.ForEach([&](const Sorter::Record& record) {
    const SortedEdge edge(record);
    if (record.key != last_key) {
      ++edges_;
      last_key = record.key;
      last_value = edge.cell.value;
      last_line = edge.line;
    } else if (edge.cell.value != last_value) {
      Fail(Code::kInvalid, "{}, {}s {} and {}: one edge has two values, {} and {}",
           records_->file().name(), records_->file().unit(), std::min(edge.line, last_line),
           std::max(edge.line, last_line), Quote(last_value), Quote(edge.cell.value));
    }
  });
}

void StagedEdges::ForEachRow(const std::function<void(RowMutations)>& visit) {
  constexpr size_t kMaxPartBytes = 1 << 20;
  std::vector<Mutation> part;
  Arena bytes;
  const auto pass_on = [&] {
    if (!part.empty()) visit(part);
    part.clear();
    bytes.Clear();
  };
  std::string last_key;
  uint64_t done = 0;
  sorter_.ForEach([&](const Sorter::Record& record) {
    if (record.key == last_key) return;
    records_->Report("writing", done++, edges_);
    last_key = record.key;
    const Cell cell = SortedEdge(record).cell;
    if (!part.empty() && (part[0].cell.row != cell.row || bytes.used_bytes() > kMaxPartBytes)) {
      pass_on();
    }
    part.push_back({walk::kEdgeFamily,
                    {bytes.Copy(cell.row), bytes.Copy(cell.qualifier), bytes.Copy(cell.value)}});
  });
  pass_on();
}

}  // namespace harrow::load
