#include <fstream>
#include <sstream>

#include <gmock/gmock.h>

#include "reference/dice/dice.h"
#include "reference/trace/dump/text_dump.h"
#include "reference/trace/reader/reader.h"
#include "reference/trace/record_json.h"
#include "reference/trace/text.h"
#include "reference/trace/writer.h"

namespace pipecheck::trace {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

std::string Recording(const std::string& name) {
  std::ifstream file(PIPECHECK_SOURCE_DIR "/conformance/golden/real/" + name + ".bin",
                     std::ios::binary);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string Raw(std::string_view hex) {
  const Bytes bytes = FromHex(hex).value();
  return {bytes.begin(), bytes.end()};
}

void Dissect(const std::string& file, const Dissector::Sink& sink) {
  std::istringstream in(file);
  Dissector dissector(sink);
  ReadTrace(in, [&](const Piece& piece) { dissector.Feed(piece); });
  dissector.Finish();
}

std::string Dump(const std::string& file) {
  std::string lines;
  Dissect(file,
          [&](const Record& record, Extent /*extent*/) { lines += ToJsonLine(record) + "\n"; });
  return lines;
}

std::string DumpPieces(Side sender, const std::vector<std::string>& pieces) {
  std::string lines;
  Dissector dissector([&](const Record& r, Extent /*extent*/) { lines += ToJsonLine(r) + "\n"; });
  for (const std::string& piece : pieces) {
    dissector.Feed({sender, 0, Bytes(piece.begin(), piece.end())});
  }
  dissector.Finish();
  return lines;
}

std::string DumpText(const std::string& file) {
  TextDump dump;
  std::string text;
  Dissect(file,
          [&](const Record& record, Extent extent) { text += dump.Describe(record, extent); });
  return text + dump.Totals();
}

std::string Encode(const std::string& lines) {
  std::istringstream in(lines);
  std::string bytes;
  ReadTrace(in, [&](const Piece& piece) { bytes.append(piece.bytes.begin(), piece.bytes.end()); });
  return bytes;
}

std::string Edited(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Trace, RecordingsComeBackFromTheirMeaningAlone) {
  for (const char* name :
       {"armnn-20.02.target", "armnn-20.05.target", "armnn-20.08-file-only.target",
        "armnn-20.08-gator-9.7.2.target", "armnn-20.08-gator-9.7.2.host", "armnn-23.08.target",
        "armnn-23.08.host"}) {
    const std::string lines = Dump(Recording(name));
    EXPECT_TRUE(Encode(lines) == Recording(name)) << name;
    EXPECT_EQ(lines.find("\"hex\""), std::string::npos) << name;
    EXPECT_EQ(lines.find("\"original\""), std::string::npos) << name;
  }
}

TEST(Trace, CountsAgreeWithASeparateDecoder) {
  const auto totals = [](const std::string& name) {
    const std::string text = DumpText(Recording(name + ".target"));
    return text.substr(text.rfind("Total: ") + 7);
  };
  EXPECT_EQ(totals("armnn-20.08-gator-9.7.2"),
            "65 packets, 150 counter values, 55 labels, 58 entities, 4 event classes, 232 "
            "relationships, 65 events\n");
  EXPECT_EQ(totals("armnn-20.08-file-only"),
            "20 packets, 0 counter values, 34 labels, 49 entities, 2 event classes, 206 "
            "relationships, 61 events\n");
  EXPECT_EQ(totals("armnn-23.08"),
            "88 packets, 120 counter values, 23 labels, 122 entities, 2 event classes, 545 "
            "relationships, 237 events\n");
  const std::string old =
      " packets, 35 counter values, 12 labels, 6 entities, 2 event classes, 36 relationships, 6 "
      "events\n";
  EXPECT_EQ(totals("armnn-20.05"), "14" + old);
  EXPECT_EQ(totals("armnn-20.02"), "71" + old);
}

TEST(Trace, OlderRecordingsHoldTheValuesThatWereWritten) {
  for (const char* name : {"armnn-20.02.target", "armnn-20.05.target"}) {
    const std::string text = DumpText(Recording(name));
    for (const char* line :
         {R"(device 1 "cpu_cluster", cores 4)", R"(device 2 "npu0", cores 1)",
          R"(set 3 "pmu_set", count 6)", R"(category "Core")", R"(category "Memory_System")",
          R"(counter 10-13 "Cycles", device 1, set 3, delta, linear, multiplier 1:)",
          R"(counter 14 "Inferences run", delta, step, multiplier 1:)",
          R"(15 "Bus traffic", device 2, set 3, absolute, linear, multiplier 0.5, units "bytes")",
          R"(counter 16 "Live buffers", device 2, absolute, step, multiplier 1:)"}) {
      EXPECT_THAT(text, HasSubstr(line)) << name;
    }
    for (int k = 1; k <= 5; ++k) {
      std::string values;
      for (int uid = 10; uid <= 16; ++uid)
        values += " " + std::to_string(uid) + "=" + std::to_string(100 * uid + k);
      EXPECT_THAT(text, HasSubstr(values + "\n")) << name;
    }
  }
}

TEST(Trace, TheNewestRecordingHasItsSixCounters) {
  const std::string text = DumpText(Recording("armnn-23.08.target"));
  for (const char* line :
       {"counter 0 \"Jobs\"", "counter 1 \"Bytes moved\"[^\n]*multiplier 0.5, units",
        "counter 2 \"Queue depth\", absolute", "counter 3-4 \"Core cycles\", device", "cores 2",
        "counter 5 \"Stalls\", set"}) {
    EXPECT_THAT(text, testing::ContainsRegex(line));
  }
}

TEST(Trace, DamagedAndCutRecordingsComeBackToo) {
  Dice dice(1);
  for (int round = 0; round < 120; ++round) {
    std::string bytes = Recording(round % 2 == 0 ? "armnn-20.02.target" : "armnn-23.08.target");
    bytes.resize(20 + dice.Below(3000));
    for (int i = 0; i < 4; ++i)
      bytes[12 + dice.Below(bytes.size() - 12)] = static_cast<char>(dice.Any());
    ASSERT_TRUE(Encode(Dump(bytes)) == bytes) << round;
  }
}

TEST(Trace, BytesAfterLostFramingAreKeptWhereverTheInputIsCut) {
  const std::string bytes = Raw("00000100 00000000 00000400 ffffff7f") + std::string(9000, 'x');
  for (const std::size_t step : {1, 5, 12, 9000}) {
    std::vector<std::string> pieces;
    for (std::size_t at = 0; at < bytes.size(); at += step)
      pieces.push_back(bytes.substr(at, step));
    EXPECT_TRUE(DumpPieces(Side::kHost, pieces) == Dump(bytes)) << step;
  }
  EXPECT_TRUE(Encode(Dump(bytes)) == bytes);
}

TEST(Trace, MetadataThatIsTooLongInItsMagicsOrderIsKeptWhereverItIsCut) {
  const std::string bytes = Raw("00000000 ba000000 45495434 00004000");
  for (std::size_t cut = 1; cut < bytes.size(); ++cut) {
    const std::string lines = DumpPieces(Side::kTarget, {bytes.substr(0, cut), bytes.substr(cut)});
    EXPECT_THAT(lines, HasSubstr("a body of at most")) << cut;
    EXPECT_EQ(Encode(lines), bytes) << cut;
  }
}

TEST(Trace, AnEditChangesTheBytes) {
  const std::string lines =
      Edited(Dump(Recording("armnn-20.02.target")), "cpu_cluster", "a longer name");
  EXPECT_EQ(Dump(Encode(lines)), lines);
}

TEST(Trace, OriginalBytesAreUsedOnlyWhileTheyMeanTheSame) {
  // The label's padding is not zero.
  const std::string bytes = Encode(R"({"type":"timeline_directory"})") +
                            Raw("00000104 14000000 00000000 0700000000000000 02000000 6100eeee");
  const std::string lines = Dump(bytes);
  EXPECT_THAT(lines, HasSubstr("\"original\""));
  EXPECT_EQ(Encode(lines), bytes);
  EXPECT_THAT(Encode(Edited(lines, R"("text":"a")", R"("text":"b")")),
              testing::EndsWith(Raw("62000000")));
}

TEST(Trace, SessionsMayDifferInByteOrder) {
  const std::string host =
      Raw("00000100 00000000 00010000 00000000 00040000 00000006 00000010 0007");
  EXPECT_THAT(Dump(host), HasSubstr(R"("period_us":16,"uids":[7])"));
  EXPECT_EQ(Encode(Dump(host)), host);
  const std::string little = Dump(Recording("armnn-20.05.target"));
  const std::string both = little + Edited(little, "little", "big");
  EXPECT_EQ(Dump(Encode(both)), both);
}

TEST(Trace, AConversationKeepsItsTimesAndWrites) {
  const auto chunk = [](Side sender, int time, const char* hex, std::uint32_t connection = 0) {
    return Chunk{sender, time * 1ms, FromHex(hex).value(), connection};
  };
  const Conversation conversation = {chunk(Side::kHost, 1, "00000100 00000000 00000300"),
                                     chunk(Side::kTarget, 2, "00000400 00000000"),
                                     chunk(Side::kHost, 3, "00000000 00000600 00000000"),
                                     chunk(Side::kTarget, 4, "0000", 1),
                                     chunk(Side::kTarget, 5, "", 1),
                                     chunk(Side::kHost, 6, "00")};
  std::stringstream file;
  JsonLinesWriter writer(file);
  for (const Chunk& each : conversation) writer.Write(each);
  writer.Finish();
  EXPECT_EQ(Dump(file.str()), file.str());
  EXPECT_EQ(ReadConversation(file), conversation);
}

TEST(Trace, TheFirstPacketsTellTheDirection) {
  EXPECT_THAT(Dump(Raw("00000400 00000000 00000300 00000000")), Not(HasSubstr("target")));
  EXPECT_THAT(Dump(Raw("00000400 00000000 0000000c 00000000")), Not(HasSubstr("host")));
  EXPECT_THAT(Dump(Raw("00000000 04000000 efbeadde")), HasSubstr("target"));
  EXPECT_THAT(Dump(Raw("01000000 04000000 34544945")), HasSubstr("target"));
}

TEST(Trace, LinesAreReadAsPeopleTypeThem) {
  EXPECT_EQ(Encode("\xef\xbb\xbf\r\n\r\n  {\"type\": \"Acknowledgement\"} \r\n\r\n"
                   R"({"uids": ["0x10", 2.0], "period_us": "1", "type": "periodic_selection"})"),
            Raw("00000100 00000000 00000400 08000000 01000000 1000 0200"));
}

TEST(Trace, BadInputIsRefusedWithItsCauseAndPlace) {
  const std::string ack = "{\"type\":\"acknowledgement\"}\r\n";
  for (const auto& entry : std::vector<std::pair<std::string, std::string>>{
           {"", "it is empty"},
           {std::string(100, '\0'), "no trace"},
           {"Hello, world\n", "no trace"},
           {Raw("fffe7b00 22007400"), "UTF-16"},
           {ack + "{", "line 2: not JSON"},
           {ack + std::string(100, '['), "line 2: it is nested"},
           {R"({"type":"ack"})", "type: expected one of metadata,"},
           {R"({"type":"metadata","pdi":1})", "pdi: there is no such field"},
           {R"({"type":"metadata","version":"1.0"})", "version: expected a version"},
           {R"({"type":"hang_up","connection":256})", "the limit is 255"},
           {R"({"type":"periodic_selection","uids":[]})", "period_us: this field is missing"},
           {R"({"type":"job_selection","object_id":1e19,"uids":[]})",
            "object_id: expected a whole"},
           {R"({"type":"job_selection","object_id":1,"uids":[1,65536]})",
            "uids[1]: expected a whole number from 0 to 65535"},
           {R"({"type":"timeline_messages","messages":[{"type":"custom","id":9,"arguments":[]}]})",
            "line 1: no declaration"}}) {
    EXPECT_THAT([&] { Encode(entry.first); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(entry.second)));
  }
}

}  // namespace
}  // namespace pipecheck::trace
