#include "reference/trace/file_kind.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>

#include "pipecheck/wire/bytes.h"
#include "pipecheck/wire/packet_type.h"
#include "reference/trace/text.h"

namespace pipecheck::trace {
namespace {

using namespace std::string_view_literals;
using enum FileKind;

struct Kind {
  std::size_t offset;
  std::string_view mark;
  std::string_view description;
  FileKind kind = FileKind::kOther;
};

constexpr std::size_t kAnywhere = std::string_view::npos;
constexpr std::size_t kAsKey = kAnywhere - 1;  // Anywhere, before a colon.

constexpr auto kUtf16 = "it is UTF-16 text. Save it as UTF-8"sv;
constexpr auto kPage =
    "it is an HTML page, such as pipecheck's report or summary. Open it in a browser, or give the "
    "trace that it was made from"sv;
constexpr auto kExportedCsv =
    "it is a CSV file from pipecheck export. Open it in a spreadsheet, or give the trace that it "
    "was made from"sv;
constexpr auto kInternalProfiler =
    "it is the output of Arm NN's internal profiler, which is no trace of the external profiling protocol. To get one, run: pipecheck record -o run -- PROGRAM"sv;

constexpr auto kKinds = std::to_array<Kind>({
    {0, "\xff\xfe", kUtf16},
    {0, "\xfe\xff", kUtf16},
    {0, "\x1f\x8b", "it is compressed with gzip. Run gunzip first, or pipe zcat into the TRACE -"},
    {0, "\x28\xb5\x2f\xfd",
     "it is compressed with zstd. Run unzstd first, or pipe zstdcat into the TRACE -"},
    {1, "7zXZ", "it is compressed with xz. Run unxz first, or pipe xzcat into the TRACE -"},
    {0, "BZh", "it is compressed with bzip2. Run bunzip2 first, or pipe bzcat into the TRACE -"},
    {0, "\x04\x22\x4d\x18",
     "it is compressed with lz4. Run unlz4 first, or pipe lz4cat into the TRACE -"},
    {0, "PK\x03\x04", "it is a zip archive. Run unzip first, and give the trace that is in it"},
    {257, "ustar", "it is a tar archive. Run tar xf first, and give the trace that is in it"},
    {0, "\177ELF",
     "it is a program or a library, and no trace. To get one, run: pipecheck record -o run -- "
     "PROGRAM"},
    {4, "TFL3",
     "it is a TensorFlow Lite model, and no trace. To get one, give the program that runs the "
     "model to pipecheck record"},
    {kAnywhere, " packet 0 at byte 0: ",
     "it is the text that pipecheck dump prints. Give the trace itself, or dump it with --format "
     "jsonl"},
    {kAsKey, R"("ArmNN")", kInternalProfiler},
    {kAnywhere, "Event Sequence - Name", kInternalProfiler},
    {kAsKey, R"("traceEvents")",
     "it is a timeline for Perfetto, as pipecheck export writes. Open it in ui.perfetto.dev, or "
     "give the trace that it was made from",
     kExport},
    {0, "pid,timestamp_ns,", kExportedCsv, kExport},
    {0, "network,inference,layer,", kExportedCsv, kExport},
    {0, "<!-- pipecheck summary -->",
     "it is a summary from pipecheck summary --markdown. Give the trace that it was made from",
     kSummaryMarkdown},
    {0, "kind,session,pid,",
     "it is a summary from pipecheck summary --csv. Give the trace that it was made from",
     kSummaryCsv},
    {kAsKey, R"("summary_version")",
     "it is a summary from pipecheck summary --json. Give the trace that it was made from",
     kSummaryJson},
    {kAsKey, R"("exit_code")",
     "it is a pipecheck report. Read it with pipecheck report, or give the trace that it was made "
     "from",
     kReport},
    {kAsKey, R"("walk")", "it is a walk. Play it with pipecheck replay", kWalk},
    {kAnywhere, "<testsuites",
     "it is a JUnit report, for a CI system. Give the trace that it was made from", kJunit},
    {kAnywhere, "<title>pipecheck: ", "it is a badge. Open it in a browser", kBadge},
    {0, "| Implementation | Verdict |", "it is a table from pipecheck report", kMarkdown},
    {kAsKey, R"("format_version")", "", kCounterList},
    {kAnywhere, "<title>Profile</title>", kPage, kSummaryPage},
    {kAnywhere, "<title>Profile of ", kPage, kSummaryPage},
    {kAnywhere, R"(content="default-src 'none'; img-src data:;)", kPage, kReportPage},
    {0, "<!doctype html", kPage},
});

bool Matches(const Kind& kind, std::string_view start) {
  if (kind.offset < kAsKey)
    return start.size() > kind.offset && start.substr(kind.offset).starts_with(kind.mark);
  const std::size_t at = start.find(kind.mark);
  return at != std::string_view::npos &&
         (kind.offset == kAnywhere || Trim(start.substr(at + kind.mark.size())).starts_with(':'));
}

std::string_view WithoutOrderMark(std::string_view start) {
  return start.substr(start.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

const Kind* Find(std::string_view start) {
  const auto* const found = std::ranges::find_if(
      kKinds, [&](const Kind& kind) { return Matches(kind, WithoutOrderMark(start)); });
  return found != kKinds.end() ? found : nullptr;
}

bool StartsWithPacket(std::string_view start) {
  const auto known_in = [&](ByteOrder order) {
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(start.data());
    return IsKnown(PacketType{Load<std::uint32_t>(bytes, order)});
  };
  return start.size() >= kHeaderSize && (known_in(ByteOrder::kLittle) || known_in(ByteOrder::kBig));
}

// People write these too, so the first line that is no comment decides: it starts with a rule's id.
bool ListsRules(std::string_view start) {
  while ((start = Trim(start)).starts_with('#'))
    start.remove_prefix(std::min(start.find_first_of("\r\n"), start.size()));
  const std::string_view id = start.substr(0, start.find_first_of(" \t\r\n#"));
  const auto in_id = [](unsigned char c) { return std::isalpha(c) != 0 || c == '.' || c == '-'; };
  return start.empty() || (std::ranges::count(id, '.') == 1 && std::ranges::all_of(id, in_id));
}

}  // namespace

FileKind KindOfFile(std::string_view start) {
  if (StartsWithPacket(start)) return kTrace;
  if (const Kind* const found = Find(start)) return found->kind;
  const std::string_view text = Trim(WithoutOrderMark(start));
  const std::string_view line = text.substr(0, text.find('\n'));
  if (line.starts_with('{') && Matches({kAsKey, R"("type")", {}}, line)) return kTrace;
  return ListsRules(text) ? kKnownFailures : kOther;
}

std::string_view DescribeForeignFile(std::string_view start) {
  const Kind* const found = Find(start);
  return found != nullptr ? found->description : "";
}

}  // namespace pipecheck::trace
