// The preload library, which makes a program on libarmnn.so safe to profile. It interposes:
//
//   IRuntime::Create, CreateRaw   to switch profiling on, and to install the hook of pool.h
//   connect                       to give that runtime a relay in place of a host: relay_thread.h
//
// The program calls the first two and the C library has the third, so it does not matter how Arm NN
// was linked, and no name depends on the machine's word size. This library does not link Arm NN,
// and starts nothing until a runtime is created.

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <armnn/IRuntime.hpp>
#include <armnn/Version.hpp>

#include "recording/preload/pool.h"
#include "recording/preload/relay_thread.h"
#include "recording/preload/status_row.h"
#include "reference/transport/address.h"

namespace pipecheck::preload {
namespace {

using Options = armnn::IRuntime::CreationOptions;
using ConnectFunction = int(int, const sockaddr*, socklen_t);

// For commands that judge Arm NN's connection. conformance/runner/armnn_preload.cc sets it.
bool LeavesConnectionsAlone() { return std::getenv("PIPECHECK_PRELOAD_NO_RELAY") != nullptr; }

// A runtime connects on the thread that creates it, before that call returns.
struct Creation {
  Status& status;
  std::optional<int> relayed_socket{};
};
thread_local Creation* creation = nullptr;

class CreationScope {
 public:
  explicit CreationScope(Creation* current) : outer_(std::exchange(creation, current)) {}
  ~CreationScope() { creation = outer_; }
  CreationScope(const CreationScope&) = delete;
  CreationScope& operator=(const CreationScope&) = delete;

 private:
  Creation* outer_;
};

// The handle is never closed, so the library stays loaded, with the hook in it.
void* LibraryAt(const void* address) {
  Dl_info place{};
  return dladdr(address, &place) != 0 ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

std::vector<std::string> LoadedLibraries() {
  std::vector<std::string> paths;
  const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

// The function that `caller` would have reached. RTLD_NEXT does not see a library that was loaded
// privately, as Python loads its modules, and after a tail call `caller` is in another library.
void* FindOriginal(const char* symbol, const void* caller) {
  if (void* const next = dlsym(RTLD_NEXT, symbol)) return next;
  void* const own_library = LibraryAt(reinterpret_cast<void*>(&FindOriginal));
  const auto look_in = [&](void* library) -> void* {
    void* const found = library != nullptr ? dlsym(library, symbol) : nullptr;
    return found != nullptr && LibraryAt(found) != own_library ? found : nullptr;
  };
  if (void* const found = look_in(LibraryAt(caller))) return found;
  for (const std::string& path : LoadedLibraries()) {
    void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (void* const found = look_in(library)) return found;
    if (library != nullptr) dlclose(library);
  }
  Say("The program creates an Arm NN runtime, but has loaded no Arm NN.");
  std::abort();
}

// Only then are its options laid out as in the headers that this file was built with.
bool IsOwnRelease(void* library) {
  // The loader knows a library by its soname, whatever its file is called.
  const std::string soname = "libarmnn.so." + std::to_string(ARMNN_MAJOR_VERSION);
  return library != nullptr && dlopen(soname.c_str(), RTLD_LAZY | RTLD_NOLOAD) == library;
}

Options WithProfiling(Options options) {
  options.m_ProfilingOptions.m_EnableProfiling = true;
  options.m_ProfilingOptions.m_TimelineEnabled = true;
  options.m_ProfilingOptions.m_FileOnly = false;
  return options;
}

void SayWhatIsMissing(const Status& status) {
  static std::atomic<bool> said = false;
  if (said.exchange(true)) return;
  for (const auto& [fact, meaning] : kMissingHooks) {
    const bool wanted = fact != Fact::kRelayed || !LeavesConnectionsAlone();
    if (wanted && status.Lacks(fact)) Say(meaning);
  }
}

template <typename Result>
Result CreateProfiled(const char* symbol, const Options& given, const void* caller) {
  void* const original = FindOriginal(symbol, caller);
  auto* const create = reinterpret_cast<Result (*)(const Options&)>(original);
  if (creation != nullptr) return create(given);  // Create calls CreateRaw.

  void* const library = LibraryAt(original);
  const bool own_release = IsOwnRelease(library);
  Creation current{NewStatus()};
  const CreationScope scope(&current);
  HookPool(library, current.status);
  Result runtime = own_release ? create(WithProfiling(given)) : create(given);

  // Arm NN has made its socket non-blocking, and would drop each packet that does not fit.
  if (const std::optional<int> socket = current.relayed_socket)
    fcntl(*socket, F_SETFL, fcntl(*socket, F_GETFL) & ~O_NONBLOCK);
  current.status.Set(Fact::kProfilingSwitchedOn, own_release);
  current.status.Set(Fact::kPoolRaised, IsPoolRaised(library));
  current.status.Set(Fact::kRelayed, current.relayed_socket.has_value());
  current.status.Set(Fact::kCreated);
  if (!IsWatched()) SayWhatIsMissing(current.status);
  return runtime;
}

ConnectFunction* NextConnect() {
  static std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlsym(RTLD_NEXT, "connect");
  return reinterpret_cast<ConnectFunction*>(next.load());
}

bool IsArmsName(const sockaddr* address, socklen_t size) {
  static constexpr sockaddr_un kName{AF_UNIX, "\0gatord_namespace"};
  return address != nullptr && size == sizeof kName && std::memcmp(address, &kName, size) == 0;
}

// Where the pipecheck that started this program listens, if a Unix socket can go there.
std::optional<transport::Address> WatchersAddress() try {
  const Endpoint endpoint = Endpoint::FromEnvironment();
  if (!IsWatched() || endpoint.kind == Endpoint::Kind::kTcp) return std::nullopt;
  std::error_code error;
  return transport::Resolve(endpoint, error).at(0);
} catch (const std::exception&) {
  return std::nullopt;
}

int ConnectToHost(int socket, const sockaddr* address, socklen_t size) {
  if (Creation* const current = creation) {
    current->status.Set(Fact::kConnected);
    const CreationScope outside(nullptr);  // The relay connects too.
    if (StartRelay(socket, current->status)) {
      current->relayed_socket = socket;
      return 0;
    }
  }
  std::optional<transport::Address> other = WatchersAddress();
  return other ? NextConnect()(socket, other->get(), other->size)
               : NextConnect()(socket, address, size);
}

// A signal handler may call connect, but not dlsym.
[[gnu::constructor]] void OnLoad() { NextConnect(); }

// This runs after the destructors of the program's own static objects.
[[gnu::destructor]] void OnExit() { FlushRelays(); }

}  // namespace
}  // namespace pipecheck::preload

armnn::IRuntime* armnn::IRuntime::CreateRaw(const CreationOptions& options) {
  return pipecheck::preload::CreateProfiled<IRuntime*>(
      "_ZN5armnn8IRuntime9CreateRawERKNS0_15CreationOptionsE", options,
      __builtin_return_address(0));
}

armnn::IRuntimePtr armnn::IRuntime::Create(const CreationOptions& options) {
  return pipecheck::preload::CreateProfiled<IRuntimePtr>(
      "_ZN5armnn8IRuntime6CreateERKNS0_15CreationOptionsE", options, __builtin_return_address(0));
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
extern "C" int connect(int socket, const sockaddr* address, socklen_t size) {
  using namespace pipecheck::preload;
  return IsArmsName(address, size) && !LeavesConnectionsAlone()
             ? ConnectToHost(socket, address, size)
             : NextConnect()(socket, address, size);
}
