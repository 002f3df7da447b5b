#include "io/table_printer.h"

#include <algorithm>

#include "base/escape.h"
#include "io/width.h"

namespace harrow::io {

void TablePrinter::Begin(const std::vector<std::string>& labels) {
  columns_.resize(labels.size());
  Hold(Row(labels.begin(), labels.end()));
}

void TablePrinter::Add(const Row& row) {
  constexpr size_t kSampleRows = 1000;
  if (++rows_ > max_rows_ - max_rows_ / 2 && max_rows_ > 0) {
    last_rows_.push_back(row);
    if (last_rows_.size() > max_rows_ / 2) last_rows_.pop_front();
    return;
  }
  Hold(row);
  if (started_ || held_.size() > kSampleRows) Release();
}

void TablePrinter::End() {
  const bool shortened = max_rows_ > 0 && rows_ > max_rows_;
  if (shortened) Hold(Row(columns_.size(), std::string("…")));
  for (const Row& row : last_rows_) Hold(row);
  if (!columns_.empty()) Release();
  if (shortened) {
    Write(fmt::format("{} rows, {} shown; `.maxrows 0` shows all\n", rows_, max_rows_));
  }
  BufferedPrinter::End();
}

void TablePrinter::Hold(const Row& row) {
  constexpr size_t kMaxPadding = 100;
  Line& line = held_.emplace_back();
  for (size_t i = 0; i < row.size(); ++i) {
    const auto* text = std::get_if<std::string>(&row[i]);
    line.push_back(text != nullptr ? Escape(*text) : Spell(View(row[i])));
    if (started_) continue;
    columns_[i].width = std::max(columns_[i].width, std::min(Width(line[i]), kMaxPadding));
    columns_[i].numbers |=
        std::holds_alternative<Decimal>(row[i]) || std::holds_alternative<double>(row[i]);
  }
}

void TablePrinter::Release() {
  if (!std::exchange(started_, true)) {
    Line rule;
    for (const Column& column : columns_) rule.emplace_back(column.width, '-');
    held_.insert(held_.begin() + 1, rule);
  }
  for (const Line& line : held_) {
    std::string text;
    for (size_t i = 0; i < line.size(); ++i) {
      const std::string padding(columns_[i].width - std::min(columns_[i].width, Width(line[i])),
                                ' ');
      const bool last = i + 1 == line.size();
      text += columns_[i].numbers ? padding + line[i] : line[i] + (last ? "" : padding);
      text += last ? "\n" : "  ";
    }
    Write(text);
  }
  held_.clear();
}

}  // namespace harrow::io
