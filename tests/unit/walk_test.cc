// A walk's hops, on peers that change, fail and cut pages short, against peers that do not.
// tests/system/test_walks.py holds the answers against a plain search.
#include <gtest/gtest.h>

#include "protocol/wire.h"
#include "serve/serve.h"
#include "support/cells.h"
#include "support/random.h"
#include "walk/plan.h"
#include "walk/walker.h"

namespace harrow::test {
namespace {

class ShiftingPeers : public Peers {
 public:
  // With no `random`, there is one shard and no trouble.
  ShiftingPeers(Region& region, Random* random) : region_(region), random_(random) {}

  const std::vector<Shard>& Locate(const std::string&) override { return shards_; }

  void Forget(const std::string&) override {
    shards_ = {{}};
    for (const char* cut : {"ab", "ba", "bab", "bac", "cc"}) {
      if (random_->Below(2) == 0) continue;
      shards_.back().range.stop = cut;
      shards_.push_back({{cut, ""}, random_->OneOf({"one", "two"})});
    }
  }

  int batches_per_server(const std::string&) override { return 2; }

  std::vector<std::vector<pb::Reply>> Run(const std::string&, std::vector<Batch> batches) override {
    std::vector<std::vector<pb::Reply>> all;
    for (Batch& batch : batches) {
      if (random_ != nullptr) batch.resize(1 + random_->Below(static_cast<int>(batch.size())));
      std::ranges::transform(batch, std::back_inserter(all.emplace_back()),
                             std::bind_front(&ShiftingPeers::Answer, this));
    }
    return all;
  }

  int pages_ending_in_a_row = 0;
  std::function<void(pb::Reply&)> tamper = [](pb::Reply&) {};

 private:
  pb::Reply Answer(Call& call) {
    const KeyRanges ranges = RangesOf(call.request);
    EXPECT_EQ(Intersect(ranges, {call.shard.range}), ranges);
    pb::Reply reply;
    if (random_ == nullptr) {
      reply = Serve(call.request, region_);
    } else if (random_->Below(12) == 0) {
      SetError({Code::kUnavailable, "moved"}, reply);
    } else {
      call.request.set_page_rows(random_->Below(4));
      reply = Serve(call.request, region_, {.bytes = random_->OneOf<size_t>({1, 12, 1000})});
    }
    pages_ending_in_a_row += static_cast<int>(reply.edges().has_last_qualifier());
    tamper(reply);
    return reply;
  }

  Region& region_;
  Random* random_;
  std::vector<Shard> shards_ = {{}};
};

// Each edge is a qualifier of its vertex's row, and a row of its own.
void AddGraph(Random& random, FileRegion& region) {
  const auto vertex = [&] {
    return std::string{random.OneOf({'a', 'b', 'c'}), random.OneOf({'a', 'b', 'c'})};
  };
  for (size_t file = 0; file < 4; ++file) {
    Cells cells;
    for (int i = 0; i < 15; ++i) {
      cells.push_back(file < 2 ? OwnedCell{vertex(), vertex()} : OwnedCell{vertex() + vertex()});
    }
    region.AddFile(0, AsStored(std::move(cells)), {.block_bytes = 60});
  }
}

std::string Outcome(const Walk& walk, Peers& peers) {
  pb::Request request;
  *request.mutable_walk() = walk::Planner("t").Plan(walk);
  const pb::Reply reply = walk::Coordinate(request, peers);
  std::string outcome = reply.walked().found();
  for (const auto& cut : reply.walked().cuts()) outcome += cut.SerializeAsString();
  return outcome;
}

TEST(Walk, GivesOneAnswerWhateverItsPagesAndShards) {
  size_t compared = 0;
  int pages_ending_in_a_row = 0;
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    FileRegion region;
    AddGraph(random, region);
    const Walk walk{.starts = {"aa", "ba"},
                    .steps = {{.source = "d"}, {.layout = Walk::Layout::kKeys}},
                    .hops = 3,
                    .find = Walk::Find::kPaths,
                    .max_degree = random.OneOf<uint64_t>({2, Walk::kNoLimit})};
    ShiftingPeers steady(region, nullptr);
    ShiftingPeers shifting(region, &random);
    shifting.Forget("t");
    const std::string expected = Outcome(walk, steady);
    ASSERT_EQ(Outcome(walk, shifting), expected) << "seed " << seed;
    compared += expected.size();
    pages_ending_in_a_row += shifting.pages_ending_in_a_row;
  }
  EXPECT_GT(compared, 10'000);
  EXPECT_GT(pages_ending_in_a_row, 100);
}

TEST(Walk, RefusesAPageThatIsNotTheOneOwed) {
  Random random(1);
  FileRegion region;
  AddGraph(random, region);
  for (const KeyRange& covered : {KeyRange{"ab", "b"}, {"aa", "aa"}, {"aa", "z"}, {"aa", ""}}) {
    ShiftingPeers peers(region, nullptr);
    peers.tamper = [&](pb::Reply& page) { ToWire(covered, page.mutable_covered()); };
    EXPECT_THROW(Outcome({.starts = {"aa", "ba"}, .steps = {{.source = "d"}}}, peers), Error);
  }
}

}  // namespace
}  // namespace harrow::test
