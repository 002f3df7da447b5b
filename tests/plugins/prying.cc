// A handler that tries to reach what is the user's, as it is loaded and in each of its parts.
#include <fcntl.h>
#include <harrow/handler.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace {

// A word for each thing that it could do.
std::string Pry() {
  std::string done;
  const auto note = [&](int descriptor, const char* word) {
    if (descriptor >= 0 && close(descriptor) == 0) done += word;
  };
  struct stat status {};
  note(open("/dev/null", O_RDONLY), " open");
  note(socket(AF_INET, SOCK_STREAM, 0), " socket");
  if (stat("/", &status) == 0) done += " stat";
  if (kill(getpid(), 0) == 0) done += " signal";
  if (std::getenv("PATH") != nullptr) done += " environment";
  return done;
}

const std::string kAtLoad = Pry();

struct Prying {
  using State = std::string;
  using Result = std::string;

  explicit Prying(const harrow::Params& params) : fault(params.Find("fault").value_or("")) {}

  static void Fold(State& state, const harrow::Row&) { state = Pry(); }

  void Reduce(Result& result, const State& folded) {
    if (fault == "crash") std::raise(SIGSEGV);
    while (fault == "loop") std::this_thread::yield();
    while (fault == "leak") hoard.emplace_back(1 << 20, 'x');
    std::thread([&] { result = "load" + kAtLoad + ", fold" + folded + ", reduce" + Pry(); }).join();
  }

  std::string fault;
  std::vector<std::string> hoard;
};

}  // namespace

HARROW_HANDLER(pry, Prying, Prying);
