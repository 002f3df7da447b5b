// The engine's inner loops, on batches that are in the processor's cache.
#include <benchmark/benchmark.h>

#include <random>

#include "aggregate/page_grouper.h"
#include "aggregate/selection.h"
#include "column/simd.h"
#include "column/wire_form.h"
#include "sql/planner.h"

namespace harrow {
namespace {

constexpr size_t kRows = 256 * kBatchRows;

// A grouped query of the columns k, which has `keys` values, and v, in that order.
void Group(benchmark::State& state, const char* sql, uint64_t keys, const simd::Kernels& kernels) {
  simd::Choose(kernels);
  const pb::Query query = sql::MakePlan(sql::Parse(sql), {"t", {"d"}}).request.query();
  std::mt19937_64 random(1);
  std::array<std::vector<std::string>, 2> columns;
  for (size_t row = 0; row < kRows; ++row) {
    columns[0].push_back(std::to_string(random() % keys));
    columns[1].push_back(fmt::format("{}.{:02}", random() % 10'000, random() % 100));
  }
  std::array inputs{Vector(pb::TEXT), Vector(pb::TEXT), Vector(pb::TEXT)};
  while (state.KeepRunningBatch(kRows)) {
    expr::Evaluator evaluator(query.expressions(), inputs, &query);
    aggregate::PageGrouper grouper(query);
    for (size_t first = 0; first < kRows; first += kBatchRows) {
      for (size_t i = 0; i < columns.size(); ++i) {
        const auto slots = inputs[i + 1].Write<std::string_view>();
        std::copy_n(&columns[i][first], kBatchRows, slots.values);
        std::fill_n(slots.valid, kBatchRows, true);
      }
      const expr::Selection all = evaluator.Begin(kBatchRows);
      grouper.Add(evaluator, query.has_filter() ? evaluator.Filter(query.filter(), all) : all);
    }
    pb::Reply::Groups reply;
    grouper.Save(reply);
    benchmark::DoNotOptimize(reply);
  }
}

constexpr const char* kTotals = "SELECT k, count(*), sum(v) FROM t GROUP BY 1";
constexpr const char* kArithmetic = "SELECT sum(v * (1 - v) + k) FROM t WHERE k < 90 AND v > 1";
BENCHMARK_CAPTURE(Group, dictionary, kTotals, 4, simd::Fastest());
BENCHMARK_CAPTURE(Group, small_range, "SELECT k + 0, sum(v) FROM t GROUP BY 1", 1000,
                  simd::Fastest());
BENCHMARK_CAPTURE(Group, hashed, kTotals, 20'000, simd::Fastest());
BENCHMARK_CAPTURE(Group, passed_on, kTotals, 1'000'000'000, simd::Fastest());
BENCHMARK_CAPTURE(Group, function_of_dictionary, "SELECT upper(k), max(v + 0) FROM t GROUP BY 1",
                  50, simd::Fastest());
BENCHMARK_CAPTURE(Group, arithmetic, kArithmetic, 100, simd::Fastest());
BENCHMARK_CAPTURE(Group, arithmetic_portable, kArithmetic, 100, simd::Portable());

void WireForm(benchmark::State& state) {
  std::array numbers{Vector(pb::DECIMAL)};
  for (const uint16_t row : FirstRows(kBatchRows)) numbers[0].Set(row, Decimal{row * Int128{1000}});
  numbers[0].TryNarrow(FirstRows(kBatchRows));
  std::string bytes;
  while (state.KeepRunningBatch(kBatchRows)) {
    bytes.clear();
    AppendBatch(std::array<const Vector*, 1>{numbers.data()}, FirstRows(kBatchRows), bytes);
    ByteReader in(bytes);
    benchmark::DoNotOptimize(ReadBatch(in, numbers));
  }
}
BENCHMARK(WireForm);

void Median(benchmark::State& state) {
  std::mt19937 random(1);
  std::vector<aggregate::Tally> tallies(kRows);
  for (aggregate::Tally& tally : tallies) tally = {static_cast<int64_t>(random()), 1};
  while (state.KeepRunningBatch(kRows)) {
    std::vector<aggregate::Tally> copy = tallies;
    benchmark::DoNotOptimize(aggregate::SelectRanks(copy, {kRows / 2 - 1, kRows / 2}));
  }
}
BENCHMARK(Median);

}  // namespace
}  // namespace harrow

BENCHMARK_MAIN();
