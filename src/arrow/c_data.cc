#include "arrow/c_data.h"

#include <deque>

namespace harrow::arrow {
namespace {

// What the private_data of an ArrowSchema or an ArrowArray points at.
template <class Node>
struct Owner {
  std::string format;
  std::string name;
  size_t null_count = 0;
  std::vector<std::shared_ptr<const uint8_t>> memory;
  std::vector<const void*> buffers;
  std::deque<Node> children;
  std::vector<Node*> pointers;

  Owner() = default;
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  Node* AddChild() { return pointers.emplace_back(&children.emplace_back()); }

  static void HandOver(std::unique_ptr<Owner> owner, Node* out) {
    out->n_children = std::ssize(owner->pointers);
    out->children = owner->pointers.data();
    out->private_data = owner.release();
    out->release = [](Node* node) {
      delete static_cast<Owner*>(node->private_data);
      node->release = nullptr;
    };
  }
};

std::string FormatOf(const ResultColumn& column) {
  // In the order of the types.
  static constexpr std::array kFormats = {"b", "l", "d", "g", "tdD", "tsu:", "tsu:UTC", "u", "z"};
  if (column.type != ResultColumn::Type::kDecimal) {
    return kFormats.at(static_cast<size_t>(column.type));
  }
  return fmt::format("d:{},{}", column.precision, column.scale);
}

void ExportNode(std::unique_ptr<Owner<ArrowSchema>> owner, int64_t flags, ArrowSchema* out) {
  *out = {.format = owner->format.c_str(), .name = owner->name.c_str(), .flags = flags};
  Owner<ArrowSchema>::HandOver(std::move(owner), out);
}

void ExportNode(std::unique_ptr<Owner<ArrowArray>> owner, size_t length, ArrowArray* out) {
  for (const auto& buffer : owner->memory) owner->buffers.push_back(buffer.get());
  *out = {.length = static_cast<int64_t>(length),
          .null_count = static_cast<int64_t>(owner->null_count),
          .n_buffers = std::ssize(owner->buffers),
          .buffers = owner->buffers.data()};
  Owner<ArrowArray>::HandOver(std::move(owner), out);
}

}  // namespace

void Export(std::span<const ResultColumn> schema, ArrowSchema* out) {
  auto all = std::make_unique<Owner<ArrowSchema>>();
  all->format = "+s";
  for (const ResultColumn& column : schema) {
    auto one = std::make_unique<Owner<ArrowSchema>>();
    one->format = FormatOf(column);
    one->name = column.name;
    ExportNode(std::move(one), ARROW_FLAG_NULLABLE, all->AddChild());
  }
  ExportNode(std::move(all), 0, out);
}

void Export(const RecordBatch& batch, Slabs& slabs, ArrowArray* out) {
  auto all = std::make_unique<Owner<ArrowArray>>();
  all->memory.resize(1);  // No row is NULL as a whole, so its bitmap is empty.
  for (const Array& column : batch.columns) {
    auto one = std::make_unique<Owner<ArrowArray>>();
    one->null_count = column.null_count;
    for (const auto buffer : column.buffers) one->memory.push_back(slabs.Copy(buffer));
    ExportNode(std::move(one), batch.length, all->AddChild());
  }
  ExportNode(std::move(all), batch.length, out);
}

}  // namespace harrow::arrow
