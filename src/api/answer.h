// Between the engine's values and the API's.
#pragma once

#include "base/escape.h"
#include "client/result_sink.h"
#include "harrow/sql.h"

namespace harrow::api {

inline Value ValueOf(const Datum& datum) {
  if (datum.is_null()) return Null{};
  if (datum.kind() == Datum::Kind::kText) return datum.text();
  if (datum.kind() == Datum::Kind::kBoolean) return datum.boolean();
  if (datum.kind() == Datum::Kind::kReal) return datum.real();
  const std::optional<Decimal> number = Decimal::Parse(datum.text());
  if (!number) Fail(Code::kInvalid, "{} is not an exact number", Quote(datum.text()));
  return *number;
}

class AnswerSink : public client::ResultSink {
 public:
  explicit AnswerSink(const EachRow& each_row) : each_row_(each_row) {}

  void Begin(const std::vector<std::string>& labels) override { answer.columns = labels; }

  void Add(const Row& row) override {
    std::vector<Datum> data;
    data.reserve(row.size());
    // The kinds are in the order of Value's alternatives.
    for (const Value& value : row) {
      data.emplace_back(static_cast<Datum::Kind>(value.index()), ValueToText(View(value), ""));
    }
    each_row_ ? each_row_(data) : answer.rows.push_back(std::move(data));
  }

  Answer answer;

 private:
  const EachRow& each_row_;
};

}  // namespace harrow::api
