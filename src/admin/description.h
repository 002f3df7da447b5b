#pragma once

#include "admin/survey.h"
#include "client/fan_out.h"
#include "client/result_sink.h"

namespace harrow::admin {

// A table's families, regions, indexes, columns and likely encodings, from a sample.
class Description {
 public:
  Description(TableReader& cluster, const std::string& table, const client::ReadOptions& options);

  void List(bool with_declaration, client::ResultSink& sink) const;

  bool guessed() const { return table_->info().declaration().empty(); }
  // A comment that says where a declaration that is not the saved one comes from.
  std::string Preface() const;
  std::string Declaration() const;
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  std::unique_ptr<Table> table_;
  Survey survey_;
  std::vector<Survey::Item> items_;
  bool from_phoenix_ = false;
  std::vector<std::string> notes_;
};

}  // namespace harrow::admin
