// The calls that JavaScript makes. Each reads a request and writes a reply, so Embind sees only
// numbers. Objects are handed out by address, and JavaScript owns them until it drops them.
#include <emscripten/bind.h>
#include <malloc.h>

#include <array>
#include <tuple>

#include "accelerator.h"
#include "core/allowance.h"
#include "core/error.h"
#include "descriptions.h"
#include "onnx/import.h"
#include "runtime/loader.h"
#include "runtime/run.h"
#include "values.h"

namespace onnxlet {
namespace {

using Address = uintptr_t;

template <class T>
T* pointer(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

// What one instance of the module has once.
struct Bridge {
  Bridge(size_t thread_count, bool may_block) : threads(thread_count, may_block) {}

  template <class T>
  T* object() {
    return pointer<T>(request.size());
  }

  // Call this last, when nothing more can fail.
  template <class T>
  void hand_out(std::unique_ptr<T> object) {
    reply.address(object.get());
    std::ignore = object.release();
  }

  ThreadPool threads;
  Buffer stacks;  // of the threads after the first
  Request request;
  Reply reply;
  Error error{};
  // Takes the place of a reply, and needs no allocation: 1 + the code, and where the message lies.
  std::array<double, 3> failure{};
};

struct Job {
  Job(Session& session, std::vector<Value> feeds, std::vector<Fetch> fetches, bool is_profiled)
      : fetches(std::move(fetches)),
        is_on_cpu(!session.accelerator()),
        run(session, std::move(feeds), is_profiled ? &profile : nullptr, this->fetches) {}

  std::vector<Fetch> fetches;
  bool is_on_cpu;
  Profile profile;
  Run run;
};

void read_names(Request& request, std::vector<std::string>& names) {
  for (size_t left = request.size(); left > 0; --left) names.emplace_back(request.text());
}

void start_load(Bridge& bridge) {
  Request& request = bridge.request;
  LoadOptions options;
  options.optimize = request.flag();
  options.int8_activations = request.flag();
  options.dimension_overrides.resize(request.size());
  for (Dimension& dimension : options.dimension_overrides) {
    dimension.symbol = request.text();
    dimension.size = request.integer();
  }
  read_names(request, options.extra_ports.inputs);
  read_names(request, options.extra_ports.outputs);
  options.seal = request.text();
  std::unique_ptr<Accelerator> accelerator = request.flag() ? read_accelerator(request) : nullptr;
  BufferPool pool;
  const Buffer model = request.buffer(pool);
  auto loader =
      std::make_unique<Loader>(std::span(model.data(), model.capacity()), std::move(options),
                               bridge.threads, std::move(accelerator));
  bridge.reply.number(static_cast<double>(loader->stored_bytes()));
  bridge.hand_out(std::move(loader));
}

void advance_load(Bridge& bridge) {
  Reply& reply = bridge.reply;
  Loader& loader = *bridge.object<Loader>();
  const Read* read = loader.advance(bridge.request.integer());
  reply.number(read != nullptr);
  if (!read) return;
  reply.address(read->target.data());
  reply.number(read->target.size());
  reply.text(read->location.file);
  reply.number(static_cast<double>(read->location.offset));
  reply.text(read->tensor_name);
}

void finish_load(Bridge& bridge) {
  Reply& reply = bridge.reply;
  Loader& loader = *bridge.object<Loader>();
  std::unique_ptr<Session> session = loader.take_session();
  write_ports(reply, session->inputs());
  write_ports(reply, session->outputs());
  reply.number(loader.defaults().size());
  for (const std::string& name : loader.defaults()) reply.text(name);
  reply.text(loader.seal());
  bridge.hand_out(std::move(session));
}

void inspect(Bridge& bridge) {
  BufferPool pool;
  const Buffer bytes = bridge.request.buffer(pool);
  Allowance().spend(bytes.capacity(), [&] {
    Model model = import_model({bytes.data(), bytes.capacity()});
    write_model(bridge.reply, model);
  });
}

// Whether an output should wait in the runtime, in case it is fed back: see js/api/keeper.ts.
// A small one is quicker to copy, and a huge one could leave another session without memory.
bool is_worth_keeping(const Value& value) {
  constexpr uint64_t kLeastBytes = 1 << 13;
  constexpr uint64_t kMostBytes = 1 << 27;
  if (!value.is_tensor() || value.header().type() == DType::String) return false;
  const uint64_t bytes = byte_size(value.header().type(), value.header().size());
  return bytes >= kLeastBytes && bytes <= kMostBytes;
}

void write_results(Reply& reply, Job& job) {
  std::vector<std::unique_ptr<Value>> residents;
  for (size_t i = 0; i < job.fetches.size(); ++i) {
    Value& value = job.run.outputs()[i];
    const bool is_asked_for = job.fetches[i] == Fetch::Resident && value.is_tensor();
    if (is_asked_for ||
        (job.fetches[i] == Fetch::Copy && job.is_on_cpu && is_worth_keeping(value))) {
      value.mark_resident();
      residents.push_back(std::make_unique<Value>(std::move(value)));
      write_resident(reply, *residents.back(), is_asked_for);
    } else if (job.fetches[i] != Fetch::Skip) {
      write_value(reply, value);
    }
  }
  write_profile(reply, job.profile);
  for (std::unique_ptr<Value>& resident : residents) std::ignore = resident.release();
}

std::unique_ptr<Job> read_job(Bridge& bridge) {
  Request& request = bridge.request;
  Session& session = *bridge.object<Session>();
  std::vector<Value> feeds(session.inputs().size());
  for (Value& feed : feeds) feed = read_value(request, session.workspace().pool());
  std::vector<Fetch> fetches(session.outputs().size());
  for (Fetch& fetch : fetches) fetch = static_cast<Fetch>(request.integer());
  return std::make_unique<Job>(session, std::move(feeds), std::move(fetches), request.flag());
}

void run(Bridge& bridge) {
  const std::unique_ptr<Job> job = read_job(bridge);
  job->run.finish();
  write_results(bridge.reply, *job);
}

void start_job(Bridge& bridge) { bridge.hand_out(read_job(bridge)); }

void advance_job(Bridge& bridge) {
  Job& job = *bridge.object<Job>();
  const bool is_done = job.run.advance(static_cast<double>(bridge.request.integer()));
  bridge.reply.number(is_done);
  if (is_done) write_results(bridge.reply, job);
}

// Replies with what js/workers/thread.ts needs: the pool, and the top of each thread's stack.
void seat_threads(Bridge& bridge) {
  constexpr size_t kStackBytes = 1 << 20;
  const size_t count = bridge.threads.size() - 1;
  bridge.stacks = Buffer(count * kStackBytes);
  bridge.reply.address(&bridge.threads);
  bridge.reply.number(count);
  for (size_t i = 1; i <= count; ++i) bridge.reply.address(bridge.stacks.data() + i * kStackBytes);
}

// It writes a second value, so that the resident one stays in its reserve.
void copy_value(Bridge& bridge) { write_value(bridge.reply, Value(*bridge.object<Value>())); }

void take_commands(Bridge& bridge) { write_commands(bridge.reply); }

void shader_table(Bridge& bridge) { write_shader_table(bridge.reply); }

void operator_table(Bridge& bridge) { write_operator_table(bridge.reply); }

// Returns the address of a reply that starts with 0, or of a failure.
Address answer(Bridge& bridge, FunctionRef<void()> call) {
  bridge.reply.reset();
  try {
    bridge.reply.number(0);
    call();
    return address_of(bridge.reply.data());
  } catch (...) {
    bridge.error = current_error();
  }
  bridge.request.reset();
  bridge.reply.reset();
  const std::string& message = bridge.error.message;
  bridge.failure = {1.0 + static_cast<int>(bridge.error.code),
                    static_cast<double>(address_of(message.data())),
                    static_cast<double>(message.size())};
  return address_of(bridge.failure.data());
}

template <void (*Call)(Bridge&)>
Address serve(Address address) {
  Bridge& bridge = *pointer<Bridge>(address);
  const Address reply = answer(bridge, [&] { Call(bridge); });
  bridge.request.reset();
  return reply;
}

// The next two are called while a request is being written.
Address resize_inbox(Address address, size_t bytes) {
  Bridge& bridge = *pointer<Bridge>(address);
  return answer(bridge, [&] { bridge.reply.address(bridge.request.resize(bytes)); });
}

Address stage(Address address, Address session, double bytes) {
  Bridge& bridge = *pointer<Bridge>(address);
  return answer(bridge, [&] {
    const auto size = static_cast<uint64_t>(bytes);
    Buffer buffer = session ? pointer<Session>(session)->workspace().borrow(size) : Buffer(size);
    bridge.reply.address(buffer.data());
    bridge.reply.number(bridge.request.stage(std::move(buffer)));
  });
}

// It allocates nothing, and so cannot fail.
template <class T>
void drop(Address address, Address object) {
  Bridge& bridge = *pointer<Bridge>(address);
  bridge.reply.reset();
  std::exchange(bridge.error, {});
  delete pointer<T>(object);
}

Address open_bridge(size_t threads, size_t may_block) {
  return address_of(new Bridge(threads, may_block != 0));
}

size_t bytes_in_use() { return mallinfo().uordblks; }

}  // namespace

// The pool's threads have no glue script, and so call plain exports.
extern "C" void work_in_pool(ThreadPool* pool, size_t thread) { pool->work(thread); }
extern "C" void abandon_task(ThreadPool* pool) { pool->abandon_task(); }

EMSCRIPTEN_BINDINGS(onnxlet) {
  using emscripten::function;
  function("openBridge", &open_bridge);
  function("resizeInbox", &resize_inbox);
  function("stage", &stage);
  function("bytesInUse", &bytes_in_use);

  function("seatThreads", &serve<seat_threads>);
  function("startLoad", &serve<start_load>);
  function("advanceLoad", &serve<advance_load>);
  function("finishLoad", &serve<finish_load>);
  function("inspect", &serve<inspect>);
  function("runToEnd", &serve<run>);
  function("startJob", &serve<start_job>);
  function("advanceJob", &serve<advance_job>);
  function("copyValue", &serve<copy_value>);
  function("takeCommands", &serve<take_commands>);
  function("shaderTable", &serve<shader_table>);
  function("operatorTable", &serve<operator_table>);

  function("dropLoader", &drop<Loader>);
  function("dropSession", &drop<Session>);
  function("dropJob", &drop<Job>);
  function("dropValue", &drop<Value>);
}

}  // namespace onnxlet
