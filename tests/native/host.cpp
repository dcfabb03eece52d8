// Serves library.js: reads requests from standard input, and answers each on standard output.
#include <clocale>
#include <cstdio>
#include <map>

#include "core/error.h"
#include "exhaust.h"
#include "message.h"
#include "whole_model.h"

namespace onnxlet {
namespace {

using Sessions = std::map<int64_t, std::unique_ptr<Session>>;

void write_names(const std::vector<Port>& ports, MessageWriter& reply) {
  reply.number(ports.size());
  for (const Port& port : ports) reply.bytes(port.name);
}

void serve(MessageReader request, Sessions& sessions, MessageWriter& reply) {
  const std::string_view command = request.bytes();
  const int64_t id = request.number();
  if (command == "release") {
    sessions.erase(id);
  } else if (command == "run") {
    reply.values(run_session(*sessions.at(id), request.values()));
  } else {
    const std::string_view model = request.bytes();
    const bool optimize = request.number() != 0;
    if (command == "exhaust") return reply.number(exhaust(model, optimize, request.bytes()));
    sessions[id] = load_session(model, {.optimize = optimize});
    write_names(sessions[id]->inputs(), reply);
    write_names(sessions[id]->outputs(), reply);
  }
}

}  // namespace
}  // namespace onnxlet

int main() {
  using namespace onnxlet;
  // Emscripten's towlower knows all of Unicode in any locale, but glibc's has to be asked to.
  if (!std::setlocale(LC_CTYPE, "C.UTF-8")) return 1;
  Sessions sessions;
  for (int64_t size = 0; std::fread(&size, sizeof size, 1, stdin) == 1;) {
    std::string request(static_cast<size_t>(size), '\0');
    if (std::fread(request.data(), 1, request.size(), stdin) != request.size()) return 1;
    // A reply begins with an error's code, or with none.
    MessageWriter reply;
    try {
      reply.bytes("");
      serve(MessageReader(request), sessions, reply);
    } catch (...) {
      const Error error = current_error();
      reply = {};
      reply.bytes(name_of(error.code));
      reply.bytes(error.message);
    }
    MessageWriter framed;
    framed.bytes(reply.message);
    std::fwrite(framed.message.data(), 1, framed.message.size(), stdout);
    std::fflush(stdout);
  }
}
