// A worker's side of its two pipes and its shared memory. Worker.java is the other side.
//
// The shim sends an i32 count and so many calls, each a sized pb::Call. The worker serves them in
// turn. During a call it sends commands, each of
//
//   u8 kind, i32 stream, i64 argument, i32 window's offset, i32 window's size
//
// and the shim answers each in turn, after filling that window of the shared memory with frames:
//
//   i32 bytes in the window, u8 1 if the stream has ended, sized bytes that did not fit
//
// The last field is empty, or more frames. A frame is an i64 offset and sized bytes: whole
// blocks as they are stored at that offset of the file or, for offset -1, one block's plain cells.
//
// A method's call has no streams of its own. For each scan, the worker sends kOpen with the size of
// a Request as its argument, and then the Request; the answer's last field is a pb::Call. The new
// streams are numbered after those still open, and kClose ends the newest scan's.
//
// Nor has a walk's. Like kOpen, kLocate takes a table's name and gives pb::Regions, and kHop takes
// a pb::Round and gives a pb::RoundAnswer.
//
// These are about the newest scan. kAim takes a pb::Aim, the ranges for later seeks; at first they
// are the request's. The others reach the column cache, as host/segment_store.h describes it:
//
//   kFind   takes a pb::Search and gives a pb::Found
//   kCopy   has a segment's place in that answer as its stream, and an offset as its argument, and
//           gives one frame of the bytes from there on
//   kAdmit  takes a Range
//   kKeep   takes a pb::Run. If the answer is yes, kWrite takes its segments' bytes, in pieces.
//   kMiss   takes a pb::Misses
//
// kAdmit, kKeep and kWrite say yes as others say that their stream has ended.
//
// The worker ends the call with a kDone byte, two i32 sizes, a Reply, and the batches of its rows.
// Those stand apart to spare each side a copy. A new worker says that it is ready in the same way,
// with an Inspection in place of the Reply.
//
// If its plugin crashes, it sends kCrash with words that say where, and waits to be killed.
//
// The last byte of the shared memory is no part of any window. The shim sets it to have a page
// ended.
//
// "Sized" is an i32 and that many bytes; all is big-endian.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace harrow::worker {

enum class Command : char {
  kDone = 0,
  kSeek = 1,    // Start on the request's ranges.
  kMore = 2,    // Go on.
  kReread = 3,  // Go back to this offset, and have the file system check what it reads.
  kCopy = 4,
  // From here on, the argument is the size of some bytes that follow.
  kOpen = 5,
  kClose = 6,
  kLocate = 7,
  kHop = 8,
  kAim = 9,
  kFind = 10,
  kAdmit = 11,
  kKeep = 12,
  kWrite = 13,
  kMiss = 14,
  kCrash = 15,
};

// Room for one answer.
struct Window {
  std::string_view memory;
  bool awaited = false;
  // What the last answer brought.
  std::string_view frames = {};
  std::string overflow = {};
  bool last = false;
};

class Link {
 public:
  Link(File in, File out, std::string_view memory)
      : in_(std::move(in)), out_(std::move(out)), memory_(memory) {}

  std::string_view memory() const { return memory_.substr(0, memory_.size() - 1); }
  const std::atomic<bool>* hurry() const {
    return reinterpret_cast<const std::atomic<bool>*>(&memory_.back());
  }

  // Returns false when the shim has gone.
  bool ReadCalls(std::vector<std::string>& calls) const;

  // Does not wait. The window must stay put until it has been awaited.
  void Ask(Command command, size_t stream, uint64_t argument, Window& window,
           size_t max_bytes = SIZE_MAX);
  void Await(const Window& window);
  void AwaitAll();

  // Sends a command that has no stream, and returns the last field of the answer.
  std::string Exchange(Command command, std::string_view payload = {});

  // The same, for a yes or a no.
  bool Agrees(Command command, std::string_view payload);

  // The same, but its answer is of no interest.
  void Tell(Command command, std::string_view payload);

  // Ends a call. A small reply is held back until the next command or Flush(), so that the shim
  // wakes once for several.
  void Finish(std::string_view reply, std::string_view batches = {});
  void Flush();

  // Safe in a signal's handler.
  [[noreturn]] void TellOfCrash(std::string_view words) const;

 private:
  void Send(Command command, size_t stream, uint64_t argument, Window& window, size_t max_bytes,
            std::string_view payload);
  void ReadAnswer();
  void Append(std::string_view bytes);

  File in_;
  File out_;
  std::string unsent_;
  std::string_view memory_;
  std::deque<Window*> awaited_;
  Window told_{memory_.substr(0, 0)};
};

}  // namespace harrow::worker
