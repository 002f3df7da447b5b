// A statement with its parameters, and its result as far as it has been sent.
#pragma once

#include "api/state.h"
#include "arrow/batch_view.h"
#include "postgres/channel.h"
#include "postgres/command.h"
#include "postgres/settings.h"

namespace harrow::postgres {

struct Prepared {
  Command command;
  std::vector<uint32_t> parameter_types = {};
  // The columns as the client last heard of them. Unless it asks again, later results must fit.
  std::optional<std::vector<Column>> columns = {};
  bool promised = false;  // It heard of them before any run, so they hold even if it does ask.
};

// What a statement runs with.
struct Venue {
  std::shared_ptr<api::State> client;  // A fork for it alone, with its timeout and its stop.
  const Settings& settings;
};

// The columns of a statement that has not run.
std::vector<Column> PlanColumns(const Prepared& statement, const Venue& venue);

class Portal {
 public:
  Portal(std::shared_ptr<Prepared> statement, std::vector<api::Parameter> parameters,
         Formats formats)
      : statement_(std::move(statement)),
        parameters_(std::move(parameters)),
        formats_(std::move(formats)) {}

  const Command& command() const { return statement_->command; }
  const std::vector<api::Parameter>& parameters() const { return parameters_; }
  const Formats& formats() const { return formats_; }
  const std::shared_ptr<std::atomic<bool>>& stop() const { return stop_; }

  // Runs a query, a write or a SHOW as far as its first rows. `asked` says that the client will be
  // told of the columns.
  void Start(const Venue& venue, bool asked);
  bool started() const { return started_; }
  const std::vector<Column>& columns() const { return columns_; }

  // Sends up to that many rows, and the notes after the last. Returns how many it has sent.
  uint64_t SendRows(Channel& channel, uint64_t max_rows, const Formats& formats);

  // For a write, in place of that: how many rows it changed.
  uint64_t CountWritten(Channel& channel);

  // Until then it holds a connection to the tables, and memory.
  bool has_result() const { return result_.has_value(); }

  bool held = false;  // It outlasts its transaction.

 private:
  void ChooseColumns(bool asked);
  void ReadBatch(Channel& channel);

  std::shared_ptr<Prepared> statement_;
  std::vector<api::Parameter> parameters_;
  Formats formats_;
  std::shared_ptr<std::atomic<bool>> stop_ = std::make_shared<std::atomic<bool>>();
  bool started_ = false;
  std::optional<QueryResult> result_;
  arrow::BatchView batch_;
  size_t next_row_ = 0;
  std::vector<Oid> actual_types_;
  std::vector<Column> columns_;
};

}  // namespace harrow::postgres
