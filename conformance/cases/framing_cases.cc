// Commands reach a target in pieces, joined, unknown or malformed. Each case first shows that the
// plain command is obeyed, so that a failure is the framing's.

#include <fmt/format.h>

#include "conformance/cases/case_lists.h"
#include "conformance/cases/fake_host.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// From now on, a wrong echo means that the command was misread.
void BlameMisreadings(FakeHost& host, const Rule& rule) {
  host->findings().Blame(
      {&kEchoMatches, &kStops, &kEchoDropsUnknown, &kEchoDropsRepeated, &kEchoLength}, rule);
}

// A target may make of a malformed selection what it likes.
void ExcuseMisreadings(FakeHost& host) {
  host->findings().Excuse({&kEchoMatches, &kStops, &kEchoDropsUnknown, &kEchoDropsRepeated,
                           &kOnlySelected, &kUidOnce, &kMaxDataLength});
}

void HeaderIsSplit(FakeHost& host) {
  host.Handshake();
  host.Ping();
  const auto ping = host.PingCommand();
  const auto split = [&](const std::vector<std::size_t>& cuts, Duration pause, const char* how) {
    host->Stake(kSplitHeader, fmt::format(fmt::runtime(how), NameOf(TypeOf(ping.first))));
    host.Forget(ping.second);
    host->WriteInPieces(host.link(), host.Encode(ping.first), cuts, pause);
    host.Take(ping.second, kSplitHeader);
  };
  split({4}, 20ms, "Sent the first 4 bytes of {}, and the rest 20 ms later.");
  split(EveryByte(1, kHeaderSize), 5ms, "Sent {} byte by byte.");
  split({7}, 600ms, "Sent the first 7 bytes of {}, and the last 600 ms later.");
}

void AcknowledgementIsSplit(FakeHost& host) {
  host.AwaitMetadata();
  host->Unless({&kSplitHeader, PlayHandshake, {&kDirectoryAfterAck, &kStaysUp}});
  host->Stake(kSplitHeader, "Sent 3 bytes of the acknowledgement, and the rest 20 ms later.");
  host->WriteInPieces(host.link(), host.Encode(Acknowledgement{}), {3});
  host.AwaitDirectory(kSplitHeader);
}

// Gives a selection that has been sent whole, and then with its body after its header.
PeriodicSelection SplitAfterHeader(FakeHost& host) {
  host->Require(host.Lists(PacketType::kPeriodicSelection), "the target does not list 0/4");
  PeriodicSelection selection{kUsualPeriod, host.Uids(2)};
  host.Select(selection);
  host->Stake(kSplitBody, "Sent the header of a selection, and its body 20 ms later.");
  BlameMisreadings(host, kSplitBody);
  host->WriteInPieces(host.link(), host.Encode(selection), {kHeaderSize});
  host.Await<PeriodicSelection>(kSplitBody);
  return selection;
}

void BodyIsSplit(FakeHost& host) {
  host.Handshake();
  const Bytes bytes = host.Encode(SplitAfterHeader(host));
  host->Stake(kSplitBody, "Sent the header of a selection, and its body byte by byte.");
  host->WriteInPieces(host.link(), bytes, EveryByte(kHeaderSize, bytes.size()), 5ms);
  host.Await<PeriodicSelection>(kSplitBody);
  host->Stake(kSplitBody, "Sent all of a selection but its last byte, and that 600 ms later.");
  host->WriteInPieces(host.link(), bytes, {bytes.size() - 1}, 600ms);
  host.Await<PeriodicSelection>(kSplitBody);
}

void SendTogether(FakeHost& host, const std::vector<Packet>& commands) {
  Bytes bytes;
  for (const Packet& command : commands) {
    const Bytes one = host.Encode(command);
    bytes.insert(bytes.end(), one.begin(), one.end());
  }
  host->Write(host.link(), bytes);
}

void CommandsAreJoined(FakeHost& host) {
  host.Handshake();
  const auto [ping, answer] = host.PingCommand();
  std::vector<std::pair<Packet, PacketType>> exchanges{{ping, answer}};
  host.Ping();
  if (host.Lists(PacketType::kPeriodicSelection)) {
    const std::vector<PeriodicSelection> selections{
        {kUsualPeriod, host.Uids(1)}, {kUsualPeriod, host.Uids(3)}, {.empty = true}};
    for (const PeriodicSelection& selection : selections) {
      host.Select(selection);
      exchanges.emplace_back(selection, PacketType::kPeriodicSelection);
    }
  }
  exchanges.emplace_back(ping, answer);

  std::vector<Packet> commands;
  commands.reserve(exchanges.size());
  for (const auto& exchange : exchanges) commands.push_back(exchange.first);
  host->Stake(kJoinedCommands, fmt::format("Sent {} commands in one write.", commands.size()));
  BlameMisreadings(host, kJoinedCommands);
  SendTogether(host, commands);
  for (const auto& exchange : exchanges) host.Take(exchange.second, kJoinedCommands);
}

// What an idle gator sends, as far as the target lists it.
std::vector<Packet> IdleCommands(const FakeHost& host) {
  std::vector<Packet> commands{DeactivateTimeline{}, PeriodicSelection{.empty = true},
                               JobSelection{.empty = true}};
  std::erase_if(commands, [&](const Packet& command) { return !host.Lists(TypeOf(command)); });
  return commands;
}

void IdleCommandsOneByOne(FakeHost& host) {
  host.Handshake();
  for (const Packet& command : IdleCommands(host)) {
    host.Send(command);
    host->Linger(100ms);
  }
  host.Await<PeriodicSelection>(kSelectionIsEchoed);
}

void CommandsJoinTheAcknowledgement(FakeHost& host) {
  host.AwaitMetadata();
  host->Require(host.Lists(PacketType::kPeriodicSelection), "the target does not list 0/4");
  host->Unless({&kJoinedCommands,
                AsHost<IdleCommandsOneByOne>,
                {&kDirectoryAfterAck, &kSelectionIsEchoed, &kStaysUp}});
  host->Stake(kJoinedCommands, "Sent 0/1, 0/7, an empty 0/4 and an empty 0/5 in one write.");
  std::vector<Packet> commands = IdleCommands(host);
  commands.insert(commands.begin(), Acknowledgement{});
  SendTogether(host, commands);
  host.AwaitDirectory(kJoinedCommands);
  host.Await<PeriodicSelection>(kJoinedCommands);
}

// Keeps the packet apart from the command that follows it.
void SendAlone(FakeHost& host, const Packet& packet) {
  host.Send(packet);
  host->WaitFor([&] { return host.link().PeerHasRead(); }, host->Window(1s));
  host->Linger(20ms);
}

void UnknownPacketsAreSkipped(FakeHost& host) {
  host.Handshake();
  host.Ping();
  const PeriodicSelection decoy{kUsualPeriod, host.Uids(1)};
  const Bytes whole = host.Encode(decoy);
  std::vector<Packet> packets{
      RawPacket{MakePacketType(0, 0x3f0)}, RawPacket{MakePacketType(0, 0x3f1), Bytes(13, 0xa5)},
      RawPacket{MakePacketType(0x2a, 1), whole},
      RawPacket{MakePacketType(0x2a, 4), {whole.begin() + kHeaderSize, whole.end()}}};
  for (const Packet& command :
       std::vector<Packet>{JobSelection{.empty = true}, DeactivateTimeline{}, ActivateTimeline{}}) {
    if (!host.Lists(TypeOf(command))) packets.push_back(command);
  }
  BlameMisreadings(host, kUnknownSkipped);
  for (const Packet& packet : packets) {
    host->Stake({&kUnknownSurvived, &kUnknownSkipped},
                fmt::format("Sent {} with a body of {} bytes, then a known command.",
                            NameOf(TypeOf(packet)), host.Encode(packet).size() - kHeaderSize));
    SendAlone(host, packet);
    host->Check(kUnknownSkipped, !host.Holds(PacketType::kPeriodicSelection),
                {"no answer", "It took the packet for a selection.", host.link().last_write()});
    host.Ping(&kUnknownSkipped);
    host->findings().Exercise(kUnknownSurvived);
  }
}

void SurvivesSelections(FakeHost& host, const std::vector<Packet>& selections) {
  host->Require(host.Lists(PacketType::kPeriodicSelection), "the target does not list 0/4");
  host.Ping();
  ExcuseMisreadings(host);
  for (const Packet& selection : selections) {
    if (!host.Lists(TypeOf(selection))) continue;
    host->Stake(
        {&kMalformedSurvived, nullptr},
        fmt::format("Sent {} with a body of {} bytes, then a valid command.",
                    NameOf(TypeOf(selection)), host.Encode(selection).size() - kHeaderSize));
    SendAlone(host, selection);
    host.Ping(&kMalformedSurvived);
  }
  host->Linger(100ms);
}

void SelectionIsTooShort(FakeHost& host) {
  host.Handshake();
  SurvivesSelections(host, {RawPacket{PacketType::kPeriodicSelection, Bytes(2)},
                            RawPacket{PacketType::kPeriodicSelection, Bytes(1)},
                            RawPacket{PacketType::kPeriodicSelection, Bytes(3)},
                            RawPacket{PacketType::kJobSelection, Bytes(6)}});
}

void SelectionHasHalfAUid(FakeHost& host) {
  host.Handshake();
  const auto with_extra_byte = [&](const Packet& selection) {
    Bytes body = host.Encode(selection);
    body.erase(body.begin(), body.begin() + kHeaderSize);
    body.push_back(0);
    return RawPacket{TypeOf(selection), body};
  };
  SurvivesSelections(host, {with_extra_byte(PeriodicSelection{kUsualPeriod, host.Uids(1)}),
                            with_extra_byte(PeriodicSelection{kUsualPeriod}),
                            with_extra_byte(JobSelection{1, host.Uids(1)})});
}

void SelectionIsVeryLong(FakeHost& host) {
  host.Handshake();
  // Twice what Arm NN declares, yet small enough to cross a socket in one piece.
  std::vector<Uid> uids = host.UnusedUids();
  uids.resize(std::min<std::size_t>(uids.size(), 4000));
  SurvivesSelections(host, {PeriodicSelection{kUsualPeriod, uids}});
}

void UidIsRepeatedOften(FakeHost& host) {
  host.Handshake();
  // The selection fits in 4 KiB, and a capture of all its copies does not.
  const PeriodicSelection selection{kUsualPeriod, std::vector(2000, host.RequireUids(1).front())};
  SurvivesSelections(host, {selection});
  if (!host.Holds(PacketType::kPeriodicSelection) || !host.Lists(PacketType::kDirectoryRequest))
    return;
  host->WaitFor([&] { return host.captures() > 0; }, host->Window(Trial::kPatience));
  host.Ping(&kMalformedSurvived);
}

void HugeLengthIsClaimed(FakeHost& host) {
  host.Handshake();
  SplitAfterHeader(host);
  host->Stake({&kHugeLengthSurvived, nullptr},
              "Sent a selection whose header claims 64 MiB, and the first 96 KiB of that.");
  ExcuseMisreadings(host);
  Bytes bytes(kHeaderSize + (96 << 10));
  StoreHeader(bytes.data(), PacketType::kPeriodicSelection, 64 << 20,
              host.link().monitor().order().value_or(kNativeOrder));
  host->Write(host.link(), bytes);
  host->Linger(host->Window(500ms));
}

}  // namespace

std::vector<Case> FramingCases() {
  return {
      HarmfulCase("split-header", "Send a header in halves, and byte by byte.", {&kSplitHeader},
                  AsHost<HeaderIsSplit>, 800ms),
      HarmfulCase("split-acknowledgement", "Send the acknowledgement in two pieces.",
                  {&kSplitHeader}, AsHost<AcknowledgementIsSplit>),
      HarmfulCase("split-body", "Send a body after its header, and byte by byte.", {&kSplitBody},
                  AsHost<BodyIsSplit>, 800ms),
      PlainCase("joined-commands", "Send several commands in one write.",
                {&kJoinedCommands, &kRepliesInOrder}, AsHost<CommandsAreJoined>),
      PlainCase("joined-acknowledgement",
                "Follow the acknowledgement at once with commands, as an idle gator does.",
                {&kJoinedCommands}, AsHost<CommandsJoinTheAcknowledgement>),
      HarmfulCase("unknown-packets", "Send packets of unknown and unlisted types.",
                  {&kUnknownSurvived, &kUnknownSkipped}, AsHost<UnknownPacketsAreSkipped>),
      HarmfulCase("malformed-short", "Send selections that are too short.", {&kMalformedSurvived},
                  AsHost<SelectionIsTooShort>),
      HarmfulCase("malformed-odd", "Send selections that end in half a uid.", {&kMalformedSurvived},
                  AsHost<SelectionHasHalfAUid>),
      HarmfulCase("malformed-long", "Select 4,000 undeclared uids.", {&kMalformedSurvived},
                  AsHost<SelectionIsVeryLong>),
      HarmfulCase("malformed-repeated", "Select one uid 2,000 times.", {&kMalformedSurvived},
                  AsHost<UidIsRepeatedOften>),
      HarmfulCase("huge-length", "Claim a body of 64 MiB.", {&kHugeLengthSurvived},
                  AsHost<HugeLengthIsClaimed>, 600ms),
  };
}

}  // namespace pipecheck::conformance
