#include "worker/link.h"

#include <unistd.h>

#include <array>
#include <tuple>

#include "base/byte_reader.h"

namespace harrow::worker {

bool Link::ReadCalls(std::vector<std::string>& calls) const {
  std::array<char, 4> size{};
  if (!in_.Read(size.data(), size.size())) return false;
  calls.resize(LoadBig<uint32_t>(size.data()));
  for (std::string& call : calls) {
    if (!in_.Read(size.data(), size.size())) return false;
    call.resize(LoadBig<uint32_t>(size.data()));
    if (!in_.Read(call.data(), call.size())) return false;
  }
  return true;
}

void Link::Append(std::string_view bytes) {
  constexpr size_t kWorthCopying = 32 << 10;  // To spare a write.
  unsent_.append(bytes.substr(0, kWorthCopying));
  if (bytes.size() <= kWorthCopying) return;
  Flush();
  out_.Write(bytes.substr(kWorthCopying));
}

void Link::Flush() {
  if (!unsent_.empty()) out_.Write(unsent_);
  unsent_.clear();
}

void Link::Ask(Command command, size_t stream, uint64_t argument, Window& window,
               size_t max_bytes) {
  Send(command, stream, argument, window, max_bytes, {});
}

void Link::Send(Command command, size_t stream, uint64_t argument, Window& window, size_t max_bytes,
                std::string_view payload) {
  unsent_ += static_cast<char>(command);
  AppendBig<uint32_t>(unsent_, stream);
  AppendBig<uint64_t>(unsent_, argument);
  AppendBig<uint32_t>(unsent_, window.memory.data() - memory_.data());
  AppendBig<uint32_t>(unsent_, std::min(window.memory.size(), max_bytes));
  Append(payload);
  Flush();
  window.awaited = true;
  awaited_.push_back(&window);
}

void Link::ReadAnswer() {
  Window& window = *awaited_.front();
  awaited_.pop_front();
  window.awaited = false;
  const auto read = [&](std::string& bytes, size_t size) {
    bytes.resize(size);
    if (!in_.Read(bytes.data(), size)) Fail(Code::kIo, "the shim has gone");
  };
  std::string head;
  read(head, 9);
  ByteReader in(head);
  window.frames = window.memory.substr(0, in.Big<uint32_t>());
  window.last = in.Byte() != 0;
  read(window.overflow, in.Big<uint32_t>());
}

void Link::Await(const Window& window) {
  while (window.awaited) ReadAnswer();
}

void Link::AwaitAll() {
  while (!awaited_.empty()) ReadAnswer();
}

void Link::Tell(Command command, std::string_view payload) {
  AwaitAll();  // Or both sides could wait to write.
  Send(command, 0, payload.size(), told_, 0, payload);
}

bool Link::Agrees(Command command, std::string_view payload) {
  Tell(command, payload);
  Await(told_);
  return told_.last;
}

std::string Link::Exchange(Command command, std::string_view payload) {
  Agrees(command, payload);
  return std::move(told_.overflow);
}

void Link::Finish(std::string_view reply, std::string_view batches) {
  unsent_ += static_cast<char>(Command::kDone);
  AppendBig<uint32_t>(unsent_, reply.size());
  AppendBig<uint32_t>(unsent_, batches.size());
  Append(reply);
  Append(batches);
}

void Link::TellOfCrash(std::string_view words) const {
  constexpr size_t kArgumentAt = 5;
  std::array<char, 21> head{static_cast<char>(Command::kCrash)};
  StoreNative(&head[kArgumentAt], __builtin_bswap64(words.size()));
  std::ignore = write(out_.descriptor(), head.data(), head.size());
  std::ignore = write(out_.descriptor(), words.data(), words.size());
  // The shim first answers the commands before this one, and must be able to.
  for (std::array<char, 4096> unread{}; read(in_.descriptor(), unread.data(), unread.size()) > 0;) {
  }
  _exit(1);
}

}  // namespace harrow::worker
