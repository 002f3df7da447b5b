#include "postgres/channel.h"

#include "base/escape.h"
#include "base/utf8.h"

namespace harrow::postgres {
namespace {

void AppendEnded(std::string& out, std::string_view text) { (out += text) += '\0'; }

std::string Report(std::string_view severity, const Failure& failure) {
  std::string body;
  const auto add = [&](char field, std::string_view text) { AppendEnded(body += field, text); };
  add('S', severity);
  add('V', severity);
  add('C', failure.state);
  add('M', IsUtf8(failure.what()) ? failure.what() : Escape(failure.what()));
  if (failure.position) add('P', std::to_string(*failure.position));
  if (failure.stale_plan) add('R', "RevalidateCachedQuery");  // The name that drivers look for.
  return body += '\0';
}

}  // namespace

std::string Channel::ReceiveBody(size_t max_bytes, const Deadline& deadline) {
  const auto size = LoadBig<uint32_t>(link_.Receive(sizeof(uint32_t), deadline).data());
  if (size < sizeof size || size - sizeof size > max_bytes) {
    Refuse(state::kProtocolViolation, "a message claims {} bytes; the limit is {}", size,
           max_bytes);
  }
  return link_.Receive(size - sizeof size, deadline);
}

std::pair<char, std::string> Channel::Receive(size_t max_bytes, const Deadline& deadline) {
  const char type = link_.Receive(1, deadline)[0];
  return {type, ReceiveBody(max_bytes, deadline)};
}

void Channel::Send(char type, std::string_view body) {
  constexpr size_t kBufferBytes = 64 << 10;
  buffer_ += type;
  AppendBig<uint32_t>(buffer_, body.size() + sizeof(uint32_t));
  buffer_ += body;
  if (buffer_.size() >= kBufferBytes) Flush();
}

void Channel::SendText(char type, std::string_view text) { Send(type, std::string(text) + '\0'); }

void Channel::SendAuthentication(int32_t step, std::string_view data) {
  Send('R', BigBytes<int32_t>(step).append(data));
}

void Channel::SendSetting(std::string_view name, std::string_view value) {
  SendText('S', (std::string(name) + '\0').append(value));
}

void Channel::SendColumns(std::span<const Column> columns, const Formats& formats) {
  if (columns.empty()) return Send('n');
  std::string body = BigBytes<uint16_t>(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    AppendEnded(body, columns[i].name);
    body.append(6, '\0');  // It is no table's column.
    AppendBig<uint32_t>(body, columns[i].type);
    AppendBig<int16_t>(body, FindType(columns[i].type)->size);
    AppendBig<int32_t>(body, columns[i].modifier);
    AppendBig<uint16_t>(body, formats.IsBinary(i) ? 1 : 0);
  }
  Send('T', body);
}

void Channel::SendFailure(const Failure& failure, bool fatal) {
  Send('E', Report(fatal ? "FATAL" : "ERROR", failure));
  Flush();
}

void Channel::SendNotice(const std::string& note) {
  Send('N', Report("WARNING", {state::kWarning, note}));
}

void Channel::Flush() { link_.Send(std::exchange(buffer_, {}), Deadline(patience_)); }

}  // namespace harrow::postgres
