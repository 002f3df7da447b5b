#pragma once

#include <list>
#include <mutex>

#include "full/bridge.h"

namespace harrow::full {

// DuckDB does not destroy the states of groups that it never reads out. So each state is listed
// here while it lives, and those left over are freed when DuckDB has finished.
class FoldStates {
 public:
  class State : public Fold::State {
   public:
    explicit State(FoldStates& all) : all_(all) {
      const std::lock_guard lock(all_.mutex_);
      place_ = all_.live_.insert(all_.live_.end(), this);
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() override {
      const std::lock_guard lock(all_.mutex_);
      all_.live_.erase(place_);
    }

   private:
    FoldStates& all_;
    std::list<State*>::iterator place_;
  };

  FoldStates() = default;
  FoldStates(const FoldStates&) = delete;
  FoldStates& operator=(const FoldStates&) = delete;
  ~FoldStates() { FreeLeftOver(); }

  void FreeLeftOver() {
    for (auto next = live_.begin(); next != live_.end();) delete *next++;
  }

 private:
  std::mutex mutex_;
  std::list<State*> live_;
};

}  // namespace harrow::full
