#include "api/state.h"

#include <absl/strings/ascii.h>

#include "client/statement.h"

namespace harrow {

Client::State::State(admin::Place where) : place(std::move(where)) {
  idle.push_back({admin::Connection(place)});
}

Client::State::Pooled Client::Lease::Borrow(State& state) {
  const std::lock_guard lock(state.mutex);
  if (state.idle.empty()) state.idle.push_back({admin::Connection(state.place)});
  State::Pooled pooled = std::move(state.idle.back());
  state.idle.pop_back();
  for (; pooled.schemas_taken < state.schemas.size(); ++pooled.schemas_taken) {
    client::AssumeDeclarations(pooled.connection.cluster(), state.schemas[pooled.schemas_taken]);
  }
  return pooled;
}

Client::Lease::Lease(State& state) : state_(state), pooled_(Borrow(state)) {
  const std::lock_guard lock(state.mutex);
  if (state.timeout) options.deadline = Deadline(*state.timeout);
  connection().SetDeadline(options.deadline);
  const ReadSettings& settings = state.settings;
  constexpr std::array kPaths = {pb::AUTO, pb::BLOCKS, pb::CELLS, pb::CLIENT};
  options.path = kPaths.at(static_cast<size_t>(settings.path));
  options.parallel = settings.parallel;
  options.has_time_range = settings.time_range.has_value();
  if (settings.time_range) {
    std::tie(options.time_from_ms, options.time_to_ms) = *settings.time_range;
  }
}

Client::Lease::~Lease() {
  const std::lock_guard lock(state_.mutex);
  state_.calls += stats.client_calls;
  state_.bytes_received += stats.bytes_received;
  state_.idle.push_back(std::move(pooled_));
}

Answer Client::Lease::Collect(const std::function<void(client::ResultSink&)>& produce,
                              const EachRow& each_row) {
  api::AnswerSink sink(each_row);
  produce(sink);
  Answer answer = std::move(sink.answer);
  answer.bad_cells = stats.bad_cells;
  answer.notes.assign(stats.notes.begin(), stats.notes.end());
  answer.rows_read = stats.rows_read;
  for (const auto& [path, pages] : stats.paths) {
    answer.paths[absl::AsciiStrToLower(pb::Path_Name(path))] = pages;
  }
  return answer;
}

}  // namespace harrow
