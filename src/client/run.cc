#include "client/run.h"

#include "base/allowance.h"
#include "base/escape.h"
#include "client/plugins.h"
#include "client/unknown_column.h"
#include "plugin/handler.h"
#include "protocol/wire.h"
#include "sql/planner.h"

namespace harrow::client {
namespace {

constexpr auto kReduce = plugin::Provider::Purpose::kReduce;

pb::Task WithParameters(pb::Task task, const HandlerCall& call) {
  for (const auto& [name, value] : call.parameters) {
    pb::Task::Parameter& parameter = *task.add_parameters();
    parameter.set_name(name);
    parameter.set_value(value);
  }
  return task;
}

// Runs the task on what its handler wants, as far as the call allows.
sql::Plan PlanScan(const pb::Task& task, const plugin::Wanted& scan, const HandlerCall& call,
                   const TableInfo& table) {
  sql::RowChoice choice{.ranges = Intersect(Unite({call.range}), Unite({scan.range})),
                        .columns = scan.columns,
                        .families = scan.families};
  if (!scan.where.empty()) choice.conditions.push_back(sql::ParseCondition(scan.where));
  if (call.where) choice.conditions.push_back(sql::ParseCondition(*call.where));
  sql::Plan plan = sql::PlanRows(choice, table);
  if (scan.all_cells) plan.request.mutable_query()->add_cells();
  *plan.request.mutable_handler() = task;
  return plan;
}

std::vector<Outcome> CallRegions(Table& table, const pb::Task& task, const KeyRange& range,
                                 const ReadOptions& options, Stats& stats) {
  pb::Request request;
  *request.mutable_method() = task;
  std::vector<Outcome> replies;
  FanOut(table, request, Unite({range}), PageOrder::kByKey, options, stats,
         [&](const pb::Reply& page) {
           KeyRange seen =
               FromWire(page.answer().has_region() ? page.answer().region() : page.covered());
           // A Java endpoint takes no range, so regions that merge could be counted twice.
           if (!replies.empty() && replies.back().range.EndsAfter(seen.start)) {
             Fail(Code::kUnavailable, "regions merged during the call");
           }
           replies.push_back({std::move(seen), page.answer().message()});
           return true;
         });
  return replies;
}

}  // namespace

sql::Plan PlanHandler(const HandlerCall& call, const TableInfo& table, const pb::Task& bare,
                      plugin::Provider& provider) {
  const pb::Task task = WithParameters(bare, call);
  return PlanScan(task, provider.MakeHandler(task, kReduce)->Wants(), call, table);
}

std::vector<Outcome> RunHandler(TableReader& cluster, const HandlerCall& call,
                                const ReadOptions& options, Stats& stats) {
  const Allowance allowance(options.deadline, options.memory_bytes);
  std::vector<Outcome> results;
  const auto run = [&](Table& table, const pb::Task& bare, plugin::Provider& provider) {
    const pb::Task task = WithParameters(bare, call);
    const auto whole = provider.MakeHandler(task, kReduce);
    const sql::Plan plan = PlanScan(task, whole->Wants(), call, table.info());
    results.clear();
    SeenColumns seen(plan);
    FanOut(table, plan.request, plan.ranges, PageOrder::kByKey, options, stats,
           [&](const pb::Reply& page) {
             seen.Add(page);
             if (call.each) {
               const auto part = provider.MakeHandler(task, kReduce);
               part->Reduce(page.handler_state());
               results.push_back({FromWire(page.covered()), part->Finish()});
             } else {
               whole->Reduce(page.handler_state());
             }
             return true;
           });
    seen.Check(table, options, stats);
    if (!call.each) results.push_back({call.range, whole->Finish()});
  };
  RetryIfReplaced(options.deadline, Quote(call.handler), [&] {
    const std::unique_ptr<Table> table = cluster.Open(call.table);
    UsePlugin(cluster, table->info(), call.handler, std::bind_front(run, std::ref(*table)));
  });
  return results;
}

std::vector<Outcome> CallMethod(TableReader& cluster, const MethodCall& call,
                                const ReadOptions& options, Stats& stats) {
  if (call.method.find('.') == std::string::npos) {
    Fail(Code::kUsage, "name the method as Service.method, not {}", Quote(call.method));
  }
  const Allowance allowance(options.deadline, options.memory_bytes);
  std::vector<Outcome> replies;
  RetryIfReplaced(options.deadline, Quote(call.method), [&] {
    const std::unique_ptr<Table> table = cluster.Open(call.table);
    const auto run = [&](pb::Task task, std::optional<std::string_view> descriptors) {
      task.set_name(call.method);
      task.set_argument(call.make_argument(descriptors));
      replies = CallRegions(*table, task, call.range, options, stats);
    };
    if (call.may_be_java && FindPlugin(table->info(), call.method) == nullptr) return run({}, {});
    UsePlugin(cluster, table->info(), call.method,
              [&](const pb::Task& task, plugin::Provider& provider) {
                run(task, provider.DescriptorsOf(call.method));
              });
  });
  return replies;
}

}  // namespace harrow::client
