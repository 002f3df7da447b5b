#include "full/scans.h"

#include "base/allowance.h"

namespace harrow::full {

class Scans::Reader : public LaneReader {
 public:
  Reader(Scans& all, Scan scan) : all_(all), scan_(std::move(scan)), options_(all.run_.options) {
    options_.memory_bytes = all.run_.scan_bytes();
    options_.watch = [this](const Progress& now) {
      if (now.rows < last_.rows) last_.rows = 0;  // It has begun another pass.
      const double share = std::max(now.share.value_or(0), last_.share.value_or(0));
      all_.Report(now.rows - last_.rows, share - last_.share.value_or(0));
      last_.rows = now.rows;
      last_.share = share;
    };
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  ~Reader() override {
    Stop();
    // The statement says that once, of all its reads.
    stats_.notes.erase(client::BadCellsNote(stats_.bad_cells));
    all_.run_.bad_cells += std::exchange(stats_.bad_cells, 0);
    all_.run_.Count(stats_);
  }

  size_t Read(std::span<Lane> out) override {
    const std::optional<ResultBatch> batch = Next();
    if (!batch) return 0;
    bool fits = true;
    for (size_t i = 0; i < out.size(); ++i) {
      fits &= all_.run_.lessons.Fit(*batch->columns[i], batch->rows, scan_.outputs[i].typing.key,
                                    out[i]);
    }
    if (!fits) throw RunAgain();
    return batch->rows.size();
  }

 private:
  void Start() {
    const Allowance allowance(options_.deadline, options_.memory_bytes);
    Tables& tables = all_.tables_;
    sql::Plan plan = tables.PlanOf(scan_, tables.StatementOf(scan_, true));
    plan.names.bare.clear();  // Another read may yet meet them.
    plan.in_any_order = scan_.order_by.empty() && !scan_.limited();
    const auto notice = [this, columns = plan.request.query()](const pb::Reply& page) {
      all_.tables_.Notice(scan_.mention, columns, page);
    };
    result_ = client::RunPlan(tables.opened(scan_.mention).table, std::move(plan), options_, stats_,
                              notice);
    ++all_.reading_;
  }

  void Stop() {
    if (std::exchange(result_, nullptr)) --all_.reading_;
  }

  std::optional<ResultBatch> Next() {
    try {
      if (!std::exchange(started_, true)) Start();
      std::optional<ResultBatch> batch = result_ ? result_->Next() : std::nullopt;
      if (!batch) Stop();  // Its memory is free for the reads that follow.
      return batch;
    } catch (const client::UnexpectedColumns& unexpected) {
      all_.tables_.Learn(scan_.mention, unexpected);
      throw RunAgain();
    } catch (const Error& error) {
      if (error.code() == Code::kInvalid) all_.run_.bad_value = true;
      throw;
    }
  }

  Scans& all_;
  Scan scan_;
  client::ReadOptions options_;
  client::Stats stats_;
  Progress last_;
  bool started_ = false;
  std::unique_ptr<ResultStream> result_;
};

void Scans::ExpectReads(size_t count) {
  const std::lock_guard lock(mutex_);
  expected_ = std::max<size_t>(count, 1);
  shares_ = 0;
}

std::unique_ptr<LaneReader> Scans::Read(const Scan& scan) {
  return std::make_unique<Reader>(*this, scan);
}

void Scans::Report(uint64_t rows, double share) {
  const std::lock_guard lock(mutex_);
  rows_ += rows;
  shares_ += share;
  if (!run_.options.watch) return;
  // Between reads, nothing says how much is left.
  Progress progress{reading_ > 0 ? "reading" : "working"};
  progress.rows = rows_;
  if (reading_ > 0) progress.share = std::min(1.0, shares_ / static_cast<double>(expected_));
  run_.options.watch(progress);
}

}  // namespace harrow::full
