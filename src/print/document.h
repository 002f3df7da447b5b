// Nested results, such as a reducer's or a method's, and how they become rows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/result_sink.h"

namespace harrow::print {

struct Document {
  // A record's keys are names of fields; a map's are data.
  enum class Kind { kScalar, kList, kRecord, kMap };

  Kind kind = Kind::kScalar;
  Value scalar = {};
  std::vector<Document> keys = {};
  std::vector<Document> items = {};

  void Add(Document key, Document item) {
    keys.push_back(std::move(key));
    items.push_back(std::move(item));
  }
  void Add(std::string name, Document item) {
    Add(Document{.scalar = std::move(name)}, std::move(item));
  }
};

// Reads what include/harrow/detail/cbor.h lays out.
Document ParseCbor(std::string_view bytes);

// A list or a map gives a row for each entry, and anything else one row. Each row is a record.
std::vector<Document> RowsOf(Document document);

// Each field is a column, and what nests within one is JSON.
void Tabulate(const std::vector<Document>& rows, client::ResultSink& sink);

}  // namespace harrow::print
