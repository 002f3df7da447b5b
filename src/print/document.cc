#include "print/document.h"

#include "harrow/detail/cbor.h"
#include "print/json_text.h"

namespace harrow::print {
namespace {

Document ReadDocument(detail::CborReader& in, int depth) {
  constexpr int kMaxDepth = 200;
  if (depth > kMaxDepth) Fail(Code::kPlugin, "the result nests more than {} deep", kMaxDepth);
  const detail::Major major = in.major();
  if (major == detail::kBytes || major == detail::kText) {
    return {.scalar = std::string(in.String())};
  }
  if (major == detail::kSimple) {
    if (in.Skip(detail::kNull)) return {};
    return {.scalar = in.Peek() == detail::kFloat ? Value(in.Float()) : detail::Read<bool>(in)};
  }
  if (major != detail::kArray && major != detail::kMap) return {.scalar = Decimal{in.Integer()}};
  Document document{major == detail::kArray ? Document::Kind::kList : Document::Kind::kMap};
  for (uint64_t left = in.Head(major, "a length"); left > 0; --left) {
    if (major == detail::kMap) {
      if (in.major() == detail::kText) document.kind = Document::Kind::kRecord;
      document.keys.push_back(ReadDocument(in, depth + 1));
    }
    document.items.push_back(ReadDocument(in, depth + 1));
  }
  return document;
}

std::string ToJson(const Document& document);

std::string KeyText(const Document& key) {
  const auto* text = std::get_if<std::string>(&key.scalar);
  return text != nullptr ? *text : ToJson(key);
}

std::string ToJson(const Document& document) {
  if (document.kind == Document::Kind::kScalar) return JsonItem(document.scalar);
  const bool list = document.kind == Document::Kind::kList;
  std::string json = list ? "[" : "{";
  for (size_t i = 0; i < document.items.size(); ++i) {
    if (i > 0) json += ',';
    if (!list) json += JsonString(KeyText(document.keys[i])) + ':';
    json += ToJson(document.items[i]);
  }
  return json + (list ? ']' : '}');
}

// Appends a record's fields, or else one called `value`.
Document Extend(Document row, Document item) {
  if (item.kind != Document::Kind::kRecord || item.items.empty()) {
    row.Add("value", std::move(item));
    return row;
  }
  std::ranges::move(item.keys, std::back_inserter(row.keys));
  std::ranges::move(item.items, std::back_inserter(row.items));
  return row;
}

// A name that a row has twice gains a mark, since JSON needs each once.
std::vector<std::string> LabelsOf(const Document& row) {
  std::vector<std::string> labels;
  for (const Document& key : row.keys) {
    std::string label = KeyText(key);
    while (std::ranges::count(labels, label) > 0) label += '_';
    labels.push_back(std::move(label));
  }
  return labels;
}

}  // namespace

Document ParseCbor(std::string_view bytes) {
  detail::CborReader in(bytes);
  return ReadDocument(in, 0);
}

std::vector<Document> RowsOf(Document document) {
  if (document.kind != Document::Kind::kList && document.kind != Document::Kind::kMap) {
    return {Extend({Document::Kind::kRecord}, std::move(document))};
  }
  std::vector<Document> rows;
  for (size_t i = 0; i < document.items.size(); ++i) {
    Document row{Document::Kind::kRecord};
    if (document.kind == Document::Kind::kMap) row.Add("key", std::move(document.keys[i]));
    rows.push_back(Extend(std::move(row), std::move(document.items[i])));
  }
  return rows;
}

void Tabulate(const std::vector<Document>& rows, client::ResultSink& sink) {
  std::vector<std::string> labels;
  for (const Document& row : rows) {
    for (std::string& label : LabelsOf(row)) {
      if (std::ranges::count(labels, label) == 0) labels.push_back(std::move(label));
    }
  }
  if (labels.empty()) labels.emplace_back("value");
  sink.Begin(labels);
  for (const Document& row : rows) {
    Row values(labels.size());
    std::vector<bool> nested(labels.size());
    const std::vector<std::string> own = LabelsOf(row);
    for (size_t i = 0; i < own.size(); ++i) {
      const size_t column = std::ranges::find(labels, own[i]) - labels.begin();
      nested[column] = row.items[i].kind != Document::Kind::kScalar;
      values[column] = nested[column] ? Value(ToJson(row.items[i])) : row.items[i].scalar;
    }
    sink.AddNested(values, nested);
  }
}

}  // namespace harrow::print
