#include "confined/plugin.h"

#include <map>

#include "base/allowance.h"

namespace harrow::confined {
namespace {

struct Plugins {
  std::mutex mutex;
  std::map<std::string, Plugin> by_hash;
};

Plugins& AllPlugins() {
  static Plugins plugins;
  return plugins;
}

Writer Ask(Verb verb) { return std::move(Writer().Number(verb)); }

std::string CallForText(Child& child, Writer request) {
  std::string text;
  child.Call(request, [&](Reader& answer) { text = answer.Text(); });
  return text;
}

}  // namespace

class Plugin::Remote : public plugin::Handler {
 public:
  Remote(Plugin& owner, std::unique_ptr<Child> child) : owner_(owner), child_(std::move(child)) {}
  Remote(const Remote&) = delete;
  Remote& operator=(const Remote&) = delete;

  ~Remote() override {
    try {
      if (!child_->usable()) return;
      child_->Call(Writer().Number(kDestroy));
      owner_.GiveBack(std::move(child_));
    } catch (const std::exception&) {
      return;  // Its work was done.
    }
  }

  plugin::Wanted Wants() override {
    plugin::Wanted wanted;
    child_->Call(Writer().Number(kWants), [&](Reader& in) {
      wanted = {.range = {in.Text(), in.Text()}, .where = in.Text(), .all_cells = in.Number() != 0};
      for (std::vector<std::string>* list : {&wanted.columns, &wanted.families}) {
        for (uint64_t left = in.Number(); left > 0; --left) list->push_back(in.Text());
      }
    });
    return wanted;
  }

  void Fold(std::span<const harrow_row> rows) override {
    Writer request = Ask(kFold);
    request.Number(rows.size());
    for (const harrow_row& row : rows) {
      request.Bytes(row.key).Number(row.column_count);
      for (const harrow_bytes it : std::span(row.columns, row.column_count)) request.Bytes(it);
      request.Number(row.cell_count);
      for (const harrow_cell& it : std::span(row.cells, row.cell_count)) {
        request.Bytes(it.family).Bytes(it.qualifier).Bytes(it.value).Number(it.timestamp);
      }
    }
    child_->Call(request);
  }

  std::string Save() override { return CallForText(*child_, Ask(kSave)); }

  void Reduce(std::string_view state) override {
    child_->Call(Writer().Number(kReduce).Bytes(pipeline::BytesOf(state)));
  }

  std::string Finish() override { return CallForText(*child_, Ask(kFinish)); }

 private:
  Plugin& owner_;
  std::unique_ptr<Child> child_;
};

Plugin& Plugin::Load(const std::string& hash, std::string_view binary) {
  const std::lock_guard lock(AllPlugins().mutex);
  return AllPlugins().by_hash.try_emplace(hash, binary).first->second;
}

Plugin* Plugin::Find(const std::string& hash) {
  const std::lock_guard lock(AllPlugins().mutex);
  const auto found = AllPlugins().by_hash.find(hash);
  return found == AllPlugins().by_hash.end() ? nullptr : &found->second;
}

Plugin& Plugin::Loaded(const std::string& hash) {
  Plugin* plugin = Find(hash);
  if (plugin == nullptr) Fail(Code::kPlugin, "it is not loaded");
  return *plugin;
}

Plugin::Plugin(std::string_view binary) : binary_(SealedCopy(binary, "harrow-plugin")) {}

std::unique_ptr<Child> Plugin::Take() {
  for (const std::lock_guard lock(mutex_); !idle_.empty();) {
    std::unique_ptr<Child> child = std::move(idle_.back());
    idle_.pop_back();
    if (child->memory_bytes() == Allowance::memory_bytes()) return child;
  }
  auto child = std::make_unique<Child>(binary_, Allowance::memory_bytes());
  child->Call(Writer().Number(kLoad));
  return child;
}

void Plugin::GiveBack(std::unique_ptr<Child> child) {
  constexpr size_t kMostIdle = 16;
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMostIdle) idle_.push_back(std::move(child));
}

std::unique_ptr<plugin::Handler> Plugin::MakeHandler(const pb::Task& task, Purpose purpose) {
  Writer request = Ask(kCreate);
  request.Number(purpose == Purpose::kFold ? 1 : 0).Text(task.name());
  request.Number(task.parameters_size());
  for (const pb::Task::Parameter& it : task.parameters()) request.Text(it.name()).Text(it.value());
  std::unique_ptr<Child> child = Take();
  child->Call(request);
  return std::make_unique<Remote>(*this, std::move(child));
}

std::string Plugin::CallFunction(std::string_view call) {
  std::unique_ptr<Child> child = Take();
  std::string answer = CallForText(*child, Ask(kFunction).Bytes(pipeline::BytesOf(call)));
  GiveBack(std::move(child));
  return answer;
}

std::string Plugin::DescriptorsOf(const std::string& method) {
  std::unique_ptr<Child> child = Take();
  std::string descriptors = CallForText(*child, Ask(kDescribe).Text(method));
  GiveBack(std::move(child));
  return descriptors;
}

}  // namespace harrow::confined
