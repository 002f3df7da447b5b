#include "harrow/client.h"

#include "api/answer.h"
#include "base/names.h"
#include "client/run.h"
#include "client/statement.h"
#include "client/walk.h"
#include "embedded/store.h"
#include "hbase/cluster.h"

namespace harrow {
namespace {

std::vector<Part<std::string>> PartsOf(std::vector<client::Outcome>&& outcomes) {
  std::vector<Part<std::string>> parts;
  parts.reserve(outcomes.size());
  for (auto& [range, bytes] : outcomes) {
    parts.push_back({{std::move(range.start), std::move(range.stop)}, std::move(bytes)});
  }
  return parts;
}

}  // namespace

struct Client::State {
  std::unique_ptr<hbase::Session> session;
  std::unique_ptr<Cluster> cluster;
  std::optional<std::chrono::milliseconds> timeout;
  client::Stats stats;

  client::ReadOptions StartClock() const {
    const Deadline deadline = timeout ? Deadline(*timeout) : Deadline();
    if (session) session->rpc.set_deadline(deadline);
    return {.deadline = deadline};
  }
};

Client::Client(std::unique_ptr<State> state) : state_(std::move(state)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

Client Client::Store(const std::filesystem::path& folder) {
  return Client(std::make_unique<State>(State{.cluster = embedded::OpenStore(folder)}));
}

Client Client::HBase(const std::string& where, const std::optional<std::string>& user) {
  auto state = std::make_unique<State>();
  state->session = std::make_unique<hbase::Session>(where, user ? *user : hbase::DefaultUser());
  state->cluster = std::make_unique<hbase::RemoteCluster>(*state->session);
  return Client(std::move(state));
}

void Client::SetTimeout(std::chrono::milliseconds timeout) {
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(3);
  state_->timeout = std::min(timeout, kLongest);
}

uint64_t Client::calls() const { return state_->stats.client_calls; }
uint64_t Client::bytes_received() const { return state_->stats.bytes_received; }

Answer Client::Query(const std::string& sql, const std::vector<Datum>& parameters,
                     const QueryOptions& options,
                     const std::function<void(const std::vector<Datum>&)>& each_row) {
  constexpr size_t kLeastMemory = 1 << 20;
  std::vector<Value> values;
  std::ranges::transform(parameters, std::back_inserter(values), api::ValueOf);
  client::ReadOptions read = state_->StartClock();
  read.skip_bad_cells = options.skip_bad_cells;
  read.use_index = options.use_index;
  read.memory_bytes = std::max(options.memory_bytes, kLeastMemory);
  client::Stats& stats = state_->stats;
  stats.notes.clear();
  stats.bad_cells = 0;
  api::AnswerSink sink(each_row);
  client::RunStatement(*state_->cluster, sql::Parse(sql, values), read, stats, sink);
  sink.answer.bad_cells = stats.bad_cells;
  sink.answer.notes.assign(stats.notes.begin(), stats.notes.end());
  return std::move(sink.answer);
}

void Client::UseSchema(const std::string& declarations) {
  client::AssumeDeclarations(*state_->cluster, declarations);
}

Walked Client::Run(const Walk& walk) {
  Walked result;
  const auto keep = [&](const walk::Found& found) {
    const auto columns = found.Columns(walk.rows.columns.size());
    result.found.push_back(
        {found.hops, {found.path.begin(), found.path.end()}, {columns.begin(), columns.end()}});
  };
  const pb::Walked walked =
      client::RunWalk(*state_->cluster, walk, state_->StartClock(), state_->stats, keep);
  result.count = walked.count();
  for (const pb::Walked::Cut& cut : walked.cuts()) result.cuts.push_back({cut.hop(), cut.vertex()});
  return result;
}

std::vector<Part<std::string>> Client::RunEncoded(const std::string& table,
                                                  const std::string& handler,
                                                  const RunOptions& options, bool each) {
  client::HandlerCall call{TableName(table),
                           handler,
                           options.params,
                           {options.range.start, options.range.stop},
                           {},
                           each};
  if (!options.where.empty()) call.where = options.where;
  return PartsOf(client::RunHandler(*state_->cluster, call, state_->StartClock(), state_->stats));
}

std::vector<Part<std::string>> Client::CallEncoded(const std::string& table,
                                                   const std::string& method,
                                                   const std::string& request, const Range& range) {
  const client::MethodCall call{
      TableName(table), method, {range.start, range.stop}, state_->session != nullptr, [&](auto) {
        return request;
      }};
  return PartsOf(client::CallMethod(*state_->cluster, call, state_->StartClock(), state_->stats));
}

}  // namespace harrow
