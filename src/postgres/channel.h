// Whole messages to and from one client.
#pragma once

#include <span>

#include "postgres/failure.h"
#include "postgres/link.h"
#include "postgres/requests.h"
#include "postgres/types.h"

namespace harrow::postgres {

// What is sent waits in a buffer until that is full, or until Flush().
class Channel {
 public:
  // `patience` is how long a client may take to read a bufferful.
  Channel(int socket, Clock::duration patience) : link_(socket), patience_(patience) {}

  Link& link() { return link_; }

  // A message with no type, which only the first can be.
  std::string ReceiveBody(size_t max_bytes, const Deadline& deadline);
  std::pair<char, std::string> Receive(size_t max_bytes, const Deadline& deadline);

  void Send(char type, std::string_view body = {});
  void SendText(char type, std::string_view text);
  void SendAuthentication(int32_t step, std::string_view data = {});
  void SendSetting(std::string_view name, std::string_view value);
  void SendColumns(std::span<const Column> columns, const Formats& formats);
  void SendFailure(const Failure& failure, bool fatal = false);
  void SendNotice(const std::string& note);
  void Flush();

 private:
  Link link_;
  Clock::duration patience_;
  std::string buffer_;
};

}  // namespace harrow::postgres
