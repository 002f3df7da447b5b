#pragma once

#include "client/listing.h"
#include "full/estimates.h"
#include "full/orderings.h"
#include "full/scans.h"

namespace harrow::full {

// Harrow's side of one statement, through all its runs.
class StatementHost : public Host {
 public:
  StatementHost(TableReader& cluster, const client::ReadOptions& options, client::Stats& stats);

  // Runs the statement until a run stands.
  Outcome Settle(Engine& engine, const Respelled& statement, sql::Verb verb);

  // The rows of a scan that is all of a statement, just as if it had been written so.
  std::unique_ptr<ResultStream> RunAlone(const Scan& scan);

  bool scales_may_grow() const { return run_.lessons.scales_may_grow(); }

  // The steps of the last run, if it was an EXPLAIN.
  std::unique_ptr<client::Listing> TakeExplanation() { return std::move(explanation_); }

  std::optional<std::string> PluginFunction(const std::string& name) const override {
    return tables_.PluginFunction(name);
  }
  bool HasFunction(const std::string& name) const override;
  std::optional<std::string> AggregateNamed(const std::string& name) const override;
  bool TakesBytes(const std::string& function) const override;
  std::optional<Syntax> Clock(const std::string& function) const override;
  Syntax Number(const std::string& text) const override;
  std::string Escaped(const std::string& name) const override;
  std::string TextOf(const Syntax& syntax) const override;
  Typing TypeOf(const Syntax& syntax, std::span<const Shape> arguments) override;
  std::unique_ptr<Calculator> Calculate(const Syntax& syntax, std::span<const Shape> arguments,
                                        const std::string& key) override;
  std::shared_ptr<Fold> MakeFold(const Syntax& call, std::span<const Shape> arguments,
                                 bool of_censuses) override;
  std::unique_ptr<Calculator> MakeSortKeys(const std::string& id,
                                           const std::string& name) override {
    return orderings_.MakeSortKeys(id, name);
  }

  bool HasTable(const std::string& name) override;
  void Open(std::span<const Mention> mentions) override { tables_.Open(mentions); }
  const TableNames& NamesOf(size_t mention) const override { return tables_.NamesOf(mention); }
  std::vector<Output> Star(size_t mention) override { return tables_.Star(mention); }
  Output Column(size_t mention, const Syntax& value, const std::string& name) override {
    return tables_.Column(mention, value, name);
  }
  void NoteAlias(const std::string& name) override { tables_.NoteAlias(name); }
  bool IsAsStored(size_t mention, const Syntax& value) override;
  bool CanMeetBadCell(size_t mention, const Syntax& value) override;
  bool IsNullForNoRow(size_t mention, const Syntax& value) override;
  std::vector<Output> RawInputs(size_t mention, const Syntax& value) override {
    return tables_.RawInputs(mention, value);
  }
  std::unique_ptr<Calculator> CalculateRaw(size_t mention, const Syntax& value,
                                           const std::string& key) override {
    return MakeRowCalculator(run_, tables_.QueryOf(mention, value), key);
  }

  bool CanRun(const Scan& scan) override;
  uint64_t EstimateTable(size_t mention) override { return estimates_.OfTable(mention); }
  uint64_t EstimateRows(const Scan& scan) override { return estimates_.OfRows(scan); }
  std::shared_ptr<KeySet> MakeKeySet(size_t mention, bool nulls_match) override;
  void ExpectReads(size_t count) override { scans_.ExpectReads(count); }
  std::unique_ptr<LaneReader> Read(const Scan& scan) override { return scans_.Read(scan); }

  std::unique_ptr<WalkTable> PlanWalk(std::span<const WalkArgument> arguments) override;

  std::vector<Row> Catalog(const std::string& view) override;

  void ExplainScan(const Scan& scan) override;
  void ExplainStep(const std::string& step, const std::string& detail) override {
    explanation_->Add({"client", step, detail});
  }

  Care care() const override { return care_; }
  bool use_files() const override { return run_.options.use_files; }
  size_t memory_bytes() const override { return run_.options.memory_bytes / 2; }
  void CheckTime() const override { run_.options.deadline.Check(); }
  void ShowProgress() override { scans_.Report(0, 0); }
  void CountSpill(uint64_t bytes) override { run_.Count({.bytes_spilled = bytes}); }
  void Confirm() override;
  bool NeedsFormulaEscape(std::string_view text) const override;

 private:
  void BeginRun();
  // Takes the error that has ended a run.
  bool WouldRunDiffer(const Error& error);

  TableReader& cluster_;
  Run run_;
  Tables tables_{run_, cluster_};
  Estimates estimates_{run_, tables_};
  Scans scans_{run_, tables_};
  Orderings orderings_{run_};
  std::mutex walking_;  // The cluster opens tables for one walk at a time.
  Care care_ = Care::kNone;
  Syntax now_;
  std::unique_ptr<client::Listing> explanation_;
};

}  // namespace harrow::full
