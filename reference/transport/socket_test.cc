#include "pipecheck/transport/socket.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <string>
#include <thread>

#include <gmock/gmock.h>

#include "pipecheck/transport/recording_connection.h"
#include "reference/transport/address.h"
#include "reference/transport/descriptor.h"

namespace pipecheck {
namespace {

using namespace std::chrono_literals;

constexpr Duration kForEver = Duration::max();

std::string OwnName(const std::string& prefix) {
  return prefix + "pipecheck-socket-test-" + std::to_string(getpid());
}

struct Link {
  explicit Link(const std::string& where = OwnName("@"))
      : listener(Endpoint::Parse(where)),
        target(Connect(listener.endpoint(), kForEver)),
        host(listener.Accept(kForEver)) {}

  Listener listener;
  std::unique_ptr<SocketConnection> target;
  std::unique_ptr<SocketConnection> host;
};

Bytes ReadSome(Connection& connection) {
  Bytes bytes(64);
  bytes.resize(connection.Read(bytes, kForEver).size);
  return bytes;
}

std::string Contents(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(Socket, CarriesBytesBothWaysOnEachKindOfEndpoint) {
  for (const std::string& where : {OwnName("@"), OwnName("/tmp/"), std::string("tcp:0")}) {
    SCOPED_TRACE(where);
    Link link(where);
    EXPECT_EQ(link.target->Write(Bytes{1, 2}, 0s), (IoResult{IoStatus::kOk, 2}));
    EXPECT_EQ(ReadSome(*link.host), (Bytes{1, 2}));
    link.host->Write(Bytes{3}, 0s);
    link.host->Close();
    EXPECT_EQ(ReadSome(*link.target), Bytes{3});
    EXPECT_TRUE(link.target->IsOpen());
    EXPECT_EQ(ReadSome(*link.target), Bytes{});
    EXPECT_FALSE(link.target->IsOpen());
  }
}

TEST(Socket, ArmsNameFillsTheWholeAddress) {
  std::error_code error;
  transport::Address address = transport::Resolve({}, error).at(0);
  ASSERT_EQ(address.size, 2 + 108);
  EXPECT_EQ(std::string(reinterpret_cast<sockaddr_un*>(address.get())->sun_path, 108),
            '\0' + std::string("gatord_namespace") + std::string(91, '\0'));
}

TEST(Socket, TheUnpaddedNameIsAnotherAddress) {
  const Listener listener({.name = OwnName(""), .padded = false});
  std::error_code error;
  EXPECT_EQ(Connect({.name = OwnName("")}, 1s, &error), nullptr);
  EXPECT_EQ(error, std::errc::connection_refused);
  EXPECT_NE(Connect(listener.endpoint(), 1s, &error), nullptr);
  EXPECT_FALSE(error);
}

TEST(Socket, KnowsItsPeerAndWhetherItHasRead) {
  Link link;
  EXPECT_EQ(link.host->PeerPid(), getpid());
  link.host->Write(Bytes{1}, 0s);
  EXPECT_EQ(link.host->PeerHasRead(), false);
  ReadSome(*link.target);
  EXPECT_EQ(link.host->PeerHasRead(), true);

  const Link tcp("tcp:0");
  EXPECT_EQ(tcp.host->PeerPid(), std::nullopt);
  EXPECT_EQ(tcp.host->PeerHasRead(), std::nullopt);
}

TEST(Socket, TimesOutWhenEmptyOrFull) {
  Link link;
  Bytes big(16 << 20);
  EXPECT_EQ(link.host->Read(big, 1ms).status, IoStatus::kTimeout);
  EXPECT_EQ(link.listener.Accept(1ms), nullptr);
  const IoResult result = WriteAll(*link.host, big, 1ms);
  EXPECT_EQ(result.status, IoStatus::kTimeout);
  EXPECT_GT(result.size, 0);
}

TEST(Socket, WriteAllResumesShortWrites) {
  Link link;
  Bytes sent(1 << 20);
  for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = i % 251;
  std::jthread writer([&] { EXPECT_EQ(WriteAll(*link.host, sent, kForEver).size, sent.size()); });
  Bytes got(sent.size());
  for (std::span rest(got); !rest.empty();) rest = rest.subspan(link.target->Read(rest, 9s).size);
  EXPECT_TRUE(got == sent);
}

TEST(Socket, HangingUpOnUnreadBytesResetsThePeerWithoutASignal) {
  Link link;
  link.host->Write(Bytes{1}, 0s);
  link.target->Close();
  Bytes buffer(1);
  EXPECT_EQ(link.host->Read(buffer, kForEver).error, std::errc::connection_reset);
  EXPECT_EQ(link.host->Write(buffer, kForEver).error, std::errc::broken_pipe);
}

TEST(Socket, CloseWakesEveryWaitingThread) {
  Link link;
  Bytes big(16 << 20);
  WriteAll(*link.host, big, 0s);
  std::jthread reader([&] { EXPECT_EQ(ReadSome(*link.host), Bytes{}); });
  std::jthread writer(
      [&] { EXPECT_EQ(WriteAll(*link.host, big, kForEver).status, IoStatus::kClosed); });
  std::jthread acceptor([&] { EXPECT_EQ(link.listener.Accept(kForEver), nullptr); });
  link.host->Close();
  link.listener.Close();
}

TEST(Listener, RefusesAnEndpointInUseWithoutTouchingItsHolder) {
  for (const std::string& where : {OwnName("@"), OwnName("/tmp/"), std::string("tcp:0")}) {
    Listener first(Endpoint::Parse(where));
    try {
      const Listener second(first.endpoint());
      ADD_FAILURE() << where;
    } catch (const std::system_error& error) {
      EXPECT_EQ(error.code(), std::errc::address_in_use);
    }
    EXPECT_EQ(first.Accept(0s), nullptr);
  }
}

TEST(Listener, ReplacesAStaleSocketFileButNoOtherFile) {
  const Endpoint endpoint = Endpoint::Parse(OwnName("/tmp/"));
  std::error_code error;
  transport::Address address = transport::Resolve(endpoint, error).at(0);
  ASSERT_EQ(bind(transport::Descriptor(socket(AF_UNIX, SOCK_STREAM, 0)).get(), address.get(),
                 address.size),
            0);
  EXPECT_NO_THROW(Listener{endpoint});
  EXPECT_NE(access(endpoint.name.c_str(), F_OK), 0);

  std::ofstream(endpoint.name) << "precious";
  EXPECT_THROW(Listener{endpoint}, std::system_error);
  EXPECT_EQ(Contents(endpoint.name), "precious");
  unlink(endpoint.name.c_str());
}

TEST(RecordingConnection, WritesEachDirectionToItsFileAtOnce) {
  const std::string out = OwnName("/tmp/out-");
  const std::string in = OwnName("/tmp/in-");
  Link link;
  RecordingConnection recording(std::move(link.host), std::make_shared<CaptureFile>(out),
                                std::make_shared<CaptureFile>(in));
  recording.Write(Bytes{'a', 'b'}, 0s);
  link.target->Write(Bytes{'c'}, 0s);
  EXPECT_EQ(ReadSome(recording), Bytes{'c'});
  EXPECT_THROW(CaptureFile{out}, std::system_error);
  EXPECT_EQ(Contents(out), "ab");
  EXPECT_EQ(Contents(in), "c");
  unlink(out.c_str());
  unlink(in.c_str());
}

TEST(RecordingConnection, GoesOnWhenTheDiskIsFull) {
  const auto file = std::make_shared<CaptureFile>("/dev/full", CaptureFile::IfExists::kOverwrite);
  Link link;
  RecordingConnection recording(std::move(link.host), file, nullptr);
  EXPECT_EQ(recording.Write(Bytes{7}, 0s), (IoResult{IoStatus::kOk, 1}));
  EXPECT_EQ(ReadSome(*link.target), Bytes{7});
  EXPECT_EQ(file->error(), std::errc::no_space_on_device);
}

}  // namespace
}  // namespace pipecheck
