// Writing rows that have been staged, and saying what stands if that fails.
#include "base/escape.h"
#include "write/phases.h"

namespace harrow::write {
namespace {

std::string RowsText(uint64_t count) {
  return fmt::format("{} row{}", count, count == 1 ? "" : "s");
}

std::string HowToFinish(const StagedRows& staged, std::string_view otherwise) {
  if (staged.path().empty()) return std::string(otherwise);
  return fmt::format("`harrow sql --resume {}` finishes it", Escape(staged.path()));
}

uint64_t WriteInserts(StagedRows& staged, const Context& context) {
  const RowSeries rows = [&](const std::function<void(RowMutations)>& visit) {
    std::string bytes;
    for (size_t batch = 0; batch < staged.batches(); ++batch) {
      context.options.deadline.Check();
      for (const RowChange& row : staged.Read(batch, bytes)) visit(row.written);
    }
  };
  try {
    context.cluster.Append(staged.seal().table, rows, {context.options.watch, context.way});
  } catch (const RowsRejected&) {
    staged.Finish();
    throw;
  } catch (const Error& error) {
    Fail(error.code(), "{}; the INSERT is unfinished, and any of its {} may stand; {}",
         error.what(), RowsText(staged.seal().rows),
         HowToFinish(staged, "rows with the same keys would replace them"));
  }
  staged.Finish();
  return staged.seal().rows;
}

// A cell must be newer than the one that it replaces, even if that lies ahead of the clock.
void SetTimes(RowChange& change, int64_t time_ms) {
  for (const Mutation& old : change.read) {
    const bool replaced = std::ranges::any_of(change.written, [&](const Mutation& it) {
      return it.family == old.family && it.cell.qualifier == old.cell.qualifier;
    });
    if (replaced && old.cell.type == CellType::kPut) {
      time_ms = std::max(time_ms, old.cell.timestamp + 1);
    }
  }
  for (Mutation& it : change.written) it.cell.timestamp = time_ms;
}

uint64_t CountOutcomes(const StagedRows& staged, ChangeOutcome wanted) {
  uint64_t count = 0;
  for (const std::string& batch : staged.outcomes()) {
    count += std::ranges::count(batch, static_cast<char>(wanted));
  }
  return count;
}

// The first few keys, and a file of them all if there are more.
std::string ListConflicts(const StagedRows& staged, uint64_t count) {
  constexpr size_t kMaxShown = 10;
  std::optional<File> file;
  if (count > kMaxShown && !staged.path().empty()) file.emplace(CreateKeptFile(".conflicts"));
  std::vector<std::string> shown;
  std::string bytes;
  for (size_t batch = 0; batch < staged.batches(); ++batch) {
    const std::vector<RowChange> rows = staged.Read(batch, bytes);
    std::string lines;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (staged.outcomes().at(batch).at(i) != static_cast<char>(ChangeOutcome::kConflict)) {
        continue;
      }
      if (shown.size() < kMaxShown) shown.push_back(Quote(rows[i].row));
      lines += Escape(rows[i].row) + "\n";
    }
    if (file) file->Write(lines);
  }
  return fmt::format("{}{}{}", fmt::join(shown, ", "), count > kMaxShown ? " and more" : "",
                     file ? ", which " + Escape(file->name()) + " lists" : "");
}

uint64_t WriteChanges(StagedRows& staged, bool resumed, const Context& context) {
  const StagedRows::Seal& seal = staged.seal();
  Rejections rejections;
  try {
    std::string bytes;
    for (uint64_t done = 0; staged.outcomes().size() < staged.batches();) {
      context.options.deadline.Check();
      const size_t batch = staged.outcomes().size();
      if (context.options.watch) {
        context.options.watch(
            {"writing", done, static_cast<double>(batch) / static_cast<double>(staged.batches())});
      }
      std::vector<RowChange> changes = staged.Read(batch, bytes);
      for (RowChange& change : changes) SetTimes(change, seal.time_ms.value());
      std::string outcomes;
      for (const ChangeOutcome it :
           context.cluster.Change(seal.table, changes, resumed, rejections)) {
        outcomes += static_cast<char>(it);
      }
      staged.AddOutcomes(std::move(outcomes));
      done += changes.size();
    }
  } catch (const Error& error) {
    Fail(error.code(), "{}; the UPDATE is unfinished, with at least {} of {} changed; {}",
         error.what(), CountOutcomes(staged, ChangeOutcome::kMade), RowsText(seal.rows),
         HowToFinish(staged, "to run it again would change those again"));
  }
  const uint64_t made = CountOutcomes(staged, ChangeOutcome::kMade);
  std::vector<std::string> faults;
  if (const uint64_t conflicts = CountOutcomes(staged, ChangeOutcome::kConflict); conflicts > 0) {
    faults.push_back(fmt::format("{} had a conflict with another write since being read: {}",
                                 RowsText(conflicts), ListConflicts(staged, conflicts)));
  }
  if (const uint64_t rejected = CountOutcomes(staged, ChangeOutcome::kRejected); rejected > 0) {
    faults.push_back(
        fmt::format("triggers rejected {}{}{}", RowsText(rejected),
                    rejections.first().empty() ? "" : ", as in: ", rejections.first()));
  }
  staged.Finish();
  if (faults.empty()) return made;
  Fail(Code::kInvalid, "{}; {} of {} changed, and to run the UPDATE again would change those again",
       fmt::join(faults, "; "), made, RowsText(seal.rows));
}

}  // namespace

uint64_t WriteStaged(StagedRows& staged, bool resumed, const Context& context) {
  return staged.seal().time_ms ? WriteChanges(staged, resumed, context)
                               : WriteInserts(staged, context);
}

}  // namespace harrow::write
