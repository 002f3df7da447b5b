// harrow-worker SHARED_FILE MEMORY_MB ROLE
//
// Started by the shim, and by nobody else. It serves calls until its input ends, or exits
// with the status ENOMEM at its memory cap.
#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sysexits.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <span>

#include "base/error.h"
#include "base/processor.h"
#include "base/yielding.h"
#include "plugin/crash_report.h"
#include "protocol/wire.h"
#include "worker/call.h"

namespace harrow::worker {
namespace {

// The region server's own work comes first, for the processor and for memory. A trigger is part of
// that work, and a hop has another server waiting for it.
void StandBack(rlim_t memory_mb, std::string_view role) {
  const rlimit memory{memory_mb << 20, memory_mb << 20};
  const rlimit no_core{0, 0};
  if (setrlimit(RLIMIT_DATA, &memory) != 0 || setrlimit(RLIMIT_CORE, &no_core) != 0) {
    FailSystem("limit", "the worker's memory");
  }
  if (role == "TRIGGER") return;
  constexpr int kHopNiceness = 10;
  constexpr int kMostNiceness = 19;
  setpriority(PRIO_PROCESS, 0, role == "HOP" ? kHopNiceness : kMostNiceness);
  if (role == "HOP") return;
  // In neither class does it take the processor from a thread when it wakes. SCHED_IDLE leaves it
  // next to no share of a busy machine, which only a refill can afford.
  const sched_param none{};
  sched_setscheduler(0, role == "REFILL" ? SCHED_IDLE : SCHED_BATCH, &none);
  Yielding::Begin();
}

// Each large reply would otherwise get fresh memory from the kernel, and cross the pipe in many
// small steps. Together those cost as much as making it.
void PrepareForLargeReplies() {
  constexpr int kKeptBytes = 24 << 20;
  constexpr int kPipeBytes = 256 << 10;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
  fcntl(STDOUT_FILENO, F_SETPIPE_SZ, kPipeBytes);
  fcntl(STDIN_FILENO, F_SETPIPE_SZ, kPipeBytes);
}

std::string_view MapShared(const char* path) {
  const File file = File::Open(path, O_RDONLY);
  const size_t size = file.Size();
  void* memory = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (memory == MAP_FAILED) FailSystem("map", path);
  return {static_cast<const char*>(memory), size};
}

// Moves a pipe out of the way of a plugin that reads its input or prints.
File TakePipe(int pipe, int replacement) {
  File moved(fcntl(pipe, F_DUPFD_CLOEXEC, 0), "a pipe to the shim");
  if (moved.descriptor() < 0 || dup2(replacement, pipe) < 0) FailSystem("move", moved.name());
  return moved;
}

std::string Greeting() {
  harrow::pb::Inspection greeting;
  greeting.set_process(getpid());
  if (const std::string advice = ProcessorAdvice(); !advice.empty()) greeting.add_advice(advice);
  return greeting.SerializeAsString();
}

std::atomic<const Link*> link_in_call = nullptr;

void TellOfCrash(std::string_view words) {
  if (link_in_call != nullptr) link_in_call.load()->TellOfCrash(words);
  _exit(1);
}

void Run(std::span<char*> arguments) {
  // A page takes a second or two, and a method has the time of an RPC. This ends one that loops
  // after its server has died.
  constexpr unsigned kLongestCallSeconds = 120;
  PrepareForLargeReplies();
  Link link(TakePipe(STDIN_FILENO, File::Open("/dev/null", O_RDONLY).descriptor()),
            TakePipe(STDOUT_FILENO, STDERR_FILENO), MapShared(arguments[1]));
  StandBack(std::stoul(arguments[2]), arguments[3]);
  link.Finish(Greeting());
  link.Flush();
  for (std::vector<std::string> calls; link.ReadCalls(calls); alarm(0)) {
    alarm(kLongestCallSeconds);
    link_in_call = &link;
    ServeCalls(calls, link);
    link_in_call = nullptr;
    if (plugin::LoadedFile::newest != nullptr && !plugin::SignalStack::wanted) {
      plugin::CrashReport::Catch(TellOfCrash);
    }
  }
}

}  // namespace
}  // namespace harrow::worker

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("harrow-worker: this program is for Harrow's shim to start\n", stderr);
    return EX_USAGE;  // By this the shim knows that the server's glibc can load it.
  }
  try {
    harrow::worker::Run({argv, static_cast<size_t>(argc)});
    return 0;
  } catch (const std::bad_alloc&) {
    // It may have been half way through an answer, and its heap may not shrink again.
    return ENOMEM;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "harrow-worker: %s\n", error.what());
    return 1;
  }
}
