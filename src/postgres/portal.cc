#include "postgres/portal.h"

#include "api/running.h"
#include "client/listing.h"
#include "full/statement.h"
#include "postgres/catalog.h"
#include "postgres/constants.h"

namespace harrow::postgres {
namespace {

// Calls `work` with the statement as Harrow is to read it, and with its parameters.
template <class Work>
auto InHarrowsTerms(const std::string& sql, std::span<const api::Parameter> parameters, Work work) {
  api::EditedSql edited(sql);
  try {
    edited.Edit(RespellConstant);
    const std::vector<Datum> values = edited.Bind(parameters);
    return work(edited.text(), values);
  } catch (const sql::ErrorAt& error) {
    Failure failure = FailureOf(error);
    const auto before = std::string_view(sql).substr(0, edited.SourceOffset(error.span().start));
    failure.position = 1 + std::ranges::count_if(before, [](char c) { return (c & 0xC0) != 0x80; });
    throw Failure(failure);
  }
}

QueryResult Show(const Command& command, const Venue& venue) {
  auto listing = std::make_unique<client::Listing>();
  if (command.name) {
    const auto& [name, value] = venue.settings.Find(*command.name);
    listing->Begin({name});
    listing->Add({value});
  } else {
    listing->Begin({"name", "setting", "description"});
    for (const auto& [name, value] : venue.settings.all()) listing->Add({name, value, Null()});
  }
  const auto running = std::make_shared<api::Running>(venue.client);
  running->stream = std::move(listing);
  return QueryResult(running);
}

QueryResult Run(const Command& command, std::span<const api::Parameter> parameters,
                const Venue& venue) {
  if (command.verb == Command::Verb::kShow) return Show(command, venue);
  if (command.verb == Command::Verb::kCatalog) {
    return QueryCatalog(command.sql, parameters, venue.client, venue.settings);
  }
  return InHarrowsTerms(
      command.sql, parameters, [&](const std::string& sql, const std::vector<Datum>& values) {
        QueryResult result = Client(venue.client).Execute(sql, values, venue.client->defaults);
        result.schema();  // A larger statement is read only now.
        return result;
      });
}

}  // namespace

std::vector<Column> PlanColumns(const Prepared& statement, const Venue& venue) {
  using enum Command::Verb;
  const Command& command = statement.command;
  std::vector<api::Parameter> examples;
  std::ranges::transform(statement.parameter_types, std::back_inserter(examples), ExampleOf);
  std::vector<Column> columns;
  if (command.verb == kShow || command.verb == kCatalog) {
    QueryResult result = Run(command, examples, venue);
    for (const ResultColumn& column : result.schema()) columns.push_back(ColumnOf(column));
  } else if (command.verb == kQuery) {
    InHarrowsTerms(command.sql, examples,
                   [&](const std::string& sql, const std::vector<Datum>& data) {
                     std::vector<Value> values;
                     std::ranges::transform(data, std::back_inserter(values), api::ValueOf);
                     api::Lease lease(venue.client);
                     for (const ResultField& field :
                          full::AnyStatement(sql, values)
                              .Describe(lease.cluster(), lease.duckdb(), lease.options)) {
                       columns.push_back(ColumnOf(field));
                     }
                   });
  }
  return columns;
}

void Portal::Start(const Venue& venue, bool asked) {
  QueryResult result = Run(command(), parameters_, venue);
  batch_.ReadFrom(result);
  if (command().verb != Command::Verb::kWrite) ChooseColumns(asked);
  result_ = std::move(result);
  started_ = true;
}

void Portal::ChooseColumns(bool asked) {
  columns_.clear();
  actual_types_.clear();
  for (const ResultColumn& given : batch_.columns()) {
    const size_t i = columns_.size();
    Column& column = columns_.emplace_back(ColumnOf(given));
    // PostgreSQL's text has no zero byte.
    for (size_t row = 0; column.type == kText && row < batch_.size(); ++row) {
      const ValueView value = batch_.At(i, row);
      const auto* text = std::get_if<std::string_view>(&value);
      if (text != nullptr && text->find('\0') != std::string_view::npos) column.type = kBytea;
    }
    actual_types_.push_back(column.type);
  }
  formats_.CheckFits(columns_.size());
  std::optional<std::vector<Column>>& heard = statement_->columns;
  if (!heard || (asked && !statement_->promised)) heard = columns_;
  const auto changed = [](const std::string& detail) {
    Failure failure(state::kFeatureNotSupported,
                    "cached plan must not change result type: " + detail);
    failure.stale_plan = true;
    return failure;
  };
  if (heard->size() != columns_.size()) {
    throw changed("it has other columns than when it was prepared");
  }
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = (*heard)[i];
    if (column.name != columns_[i].name && statement_->parameter_types.empty()) {
      throw changed("it has other columns than when it was prepared");
    }
    if (batch_.size() == 0 || CanSendAs(actual_types_[i], column.type)) continue;
    const std::string_view type = FindType(actual_types_[i])->name;
    throw changed(fmt::format("column {} was taken for {}, but is {}; write CAST(... AS {})",
                              Quote(column.name), FindType(column.type)->name, type, type));
  }
  columns_ = *heard;
}

void Portal::ReadBatch(Channel& channel) {
  next_row_ = 0;
  if (batch_.ReadFrom(result_.value())) return;
  for (const std::string& note : result_->Summary().notes) channel.SendNotice(note);
  result_.reset();
}

uint64_t Portal::SendRows(Channel& channel, uint64_t max_rows, const Formats& formats) {
  formats.CheckFits(columns_.size());
  uint64_t sent = 0;
  for (std::string row; sent < max_rows; ++sent, ++next_row_) {
    if (result_ && next_row_ == batch_.size()) ReadBatch(channel);
    if (!result_) break;
    if (*stop_) Fail(Code::kTimeout, "interrupted");
    row.clear();
    AppendBig<uint16_t>(row, columns_.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      AppendField(row, batch_.At(i, next_row_), actual_types_[i], columns_[i], formats.IsBinary(i));
    }
    channel.Send('D', row);
  }
  return sent;
}

uint64_t Portal::CountWritten(Channel& channel) {
  const ValueView count = batch_.size() > 0 ? batch_.At(0, 0) : Null();
  while (result_) ReadBatch(channel);
  const auto* number = std::get_if<Decimal>(&count);
  return number != nullptr ? static_cast<uint64_t>(number->units) : 0;
}

}  // namespace harrow::postgres
