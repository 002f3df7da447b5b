#include "print/table_printer.h"

#include <algorithm>

#include "base/escape.h"
#include "print/width.h"

namespace harrow::print {
namespace {

constexpr size_t kMaxPadding = 100;

// To measure long text would take time and memory, and it gets no padding.
size_t PaddedWidth(const std::string& text) {
  return text.size() > 16 * kMaxPadding ? kMaxPadding : std::min(Width(text), kMaxPadding);
}

}  // namespace

size_t BytesOf(const Row& row) {
  size_t bytes = 0;
  for (const Value& value : row) {
    const auto* text = std::get_if<std::string>(&value);
    bytes += sizeof(value) + (text != nullptr ? text->size() : 0);
  }
  return bytes;
}

void TablePrinter::Begin(const std::vector<std::string>& labels) {
  columns_.resize(labels.size());
  Hold(Row(labels.begin(), labels.end()));
}

void TablePrinter::Add(const Row& row) {
  constexpr size_t kSampleRows = 1000;
  constexpr size_t kSampleBytes = 4 << 20;
  if (++rows_ > max_rows_ - max_rows_ / 2 && max_rows_ > 0) {
    last_bytes_ += BytesOf(last_rows_.emplace_back(row));
    while (last_rows_.size() > max_rows_ / 2 ||
           (last_bytes_ > kSampleBytes && last_rows_.size() > 1)) {
      last_bytes_ -= BytesOf(last_rows_.front());
      last_rows_.pop_front();
      ++dropped_;
    }
    return;
  }
  Hold(row);
  if (started_ || held_.size() > kSampleRows || held_bytes_ > kSampleBytes) Release();
}

void TablePrinter::End() {
  const bool shortened = dropped_ > 0;
  if (shortened) Hold(Row(columns_.size(), std::string("…")));
  for (const Row& row : last_rows_) Hold(row);
  if (!columns_.empty()) Release();
  if (shortened) {
    Write(fmt::format("{} rows, {} shown; `.maxrows 0` shows all\n", rows_, rows_ - dropped_));
  }
  BufferedPrinter::End();
}

void TablePrinter::Hold(const Row& row) {
  held_bytes_ += BytesOf(row);
  Line& line = held_.emplace_back();
  for (size_t i = 0; i < row.size(); ++i) {
    const auto* text = std::get_if<std::string>(&row[i]);
    line.push_back(text != nullptr ? Escape(*text) : ValueToText(View(row[i])));
    if (started_) continue;
    columns_[i].width = std::max(columns_[i].width, PaddedWidth(line[i]));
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
      const std::string padding(
          columns_[i].width - std::min(columns_[i].width, PaddedWidth(line[i])), ' ');
      const bool last = i + 1 == line.size();
      if (columns_[i].numbers) text += padding;
      text += line[i];
      if (!columns_[i].numbers && !last) text += padding;
      text += last ? "\n" : "  ";
    }
    Write(text);
  }
  held_.clear();
}

}  // namespace harrow::print
