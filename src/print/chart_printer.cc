#include "print/chart_printer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "print/table_printer.h"

namespace harrow::print {
namespace {

constexpr double kChartCells = 40;

// 0 for what has no place on an axis.
double Height(const Value& value) {
  if (const auto* exact = std::get_if<Decimal>(&value)) return exact->ToDouble();
  const auto* real = std::get_if<double>(&value);
  return real != nullptr && std::isfinite(*real) ? *real : 0;
}

// Lengths are in cells. Only 0 gets no bar; one below 0 ends at the axis.
std::string Bar(double length, size_t axis) {
  static constexpr std::array kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  if (length == 0) return "";
  const size_t eighths = std::max(std::lround(std::abs(length) * 8), 1L);
  const size_t cells = length < 0 ? std::min((eighths + 7) / 8, axis) : eighths / 8;
  std::string bar(length < 0 ? axis - cells : axis, ' ');
  for (size_t i = 0; i < cells; ++i) bar += length < 0 ? "░" : "█";
  return length < 0 ? bar : bar + kEighths[eighths % 8];
}

}  // namespace

void ChartPrinter::Add(const Row& row) {
  constexpr size_t kMaxBars = 1000;
  if (rows_.size() == kMaxBars) {
    Fail(Code::kInvalid, "a chart has at most {} bars; add ORDER BY and LIMIT", kMaxBars);
  }
  constexpr size_t kMaxBytes = 4 << 20;
  bytes_ += BytesOf(row);
  if (bytes_ > kMaxBytes) {
    Fail(Code::kInvalid, "a chart has at most {} MiB of text; cut it with left()", kMaxBytes >> 20);
  }
  rows_.push_back(row);
}

size_t ChartPrinter::FindNumbers() const {
  for (size_t i = labels_.size(); i-- > 0;) {
    const auto has_number = [&](const Row& row) {
      return std::holds_alternative<Decimal>(row[i]) || std::holds_alternative<double>(row[i]);
    };
    if (rows_.empty() || std::ranges::any_of(rows_, has_number)) return i;
  }
  Fail(Code::kInvalid, "a chart needs a column of numbers, such as count(*)");
}

void ChartPrinter::End() {
  if (labels_.empty()) return;
  const size_t column = FindNumbers();
  double low = 0;
  double high = 0;
  for (const Row& row : rows_) {
    low = std::min(low, Height(row[column]));
    high = std::max(high, Height(row[column]));
  }
  // Divided first, since the span of two doubles can overflow.
  const double largest = std::max(high, -low);
  const auto length = [&](double height) {
    return height == 0 ? 0 : height / largest * kChartCells / (high / largest - low / largest);
  };
  const auto axis = static_cast<size_t>(std::ceil(-length(low)));
  TablePrinter table;
  labels_.push_back(labels_[column]);
  table.Begin(labels_);
  for (Row& row : rows_) {
    row.emplace_back(Bar(length(Height(row[column])), axis));
    table.Add(row);
  }
  table.End();
}

}  // namespace harrow::print
