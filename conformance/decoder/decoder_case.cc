#include "conformance/decoder/decoder_case.h"

#include <map>
#include <string_view>

#include <fmt/format.h>

#include "conformance/decoder/compare.h"
#include "conformance/decoder/run_decoder.h"
#include "conformance/monitor/findings.h"
#include "conformance/rules/rules.h"
#include "conformance/runner/case_log.h"
#include "pipecheck/wire/framer.h"

namespace pipecheck::conformance {
namespace {

const Rule* RuleForType(Side sender, std::string_view type) {
  static const std::map<std::string_view, const Rule*> kRules = {
      {"metadata", &rules::kDecoderMetadata},
      {"counter_directory", &rules::kDecoderDirectory},
      {"periodic_selection", &rules::kDecoderEchoes},
      {"job_selection", &rules::kDecoderEchoes},
      {"periodic_capture", &rules::kDecoderCaptures},
      {"job_capture", &rules::kDecoderJobCaptures},
      {"timeline_directory", &rules::kDecoderTimelineDirectory},
      {"timeline_messages", &rules::kDecoderMessages}};
  if (sender == Side::kHost) return &rules::kDecoderCommands;
  return type.empty() ? &rules::kDecoderOutput : kRules.at(type);
}

// Whether a trace's variation can be the reason for breaking `rule`.
bool MayCause(const Rule* variation, const Rule* rule) {
  if (rule == &rules::kDecoderCommands) return false;
  if (rule == &rules::kDecoderAccepts) return true;
  const bool timeline =
      rule == &rules::kDecoderTimelineDirectory || rule == &rules::kDecoderMessages;
  const bool of_timeline = variation == &rules::kDecoderShortDirectory ||
                           variation == &rules::kDecoderThreadIdSize ||
                           variation == &rules::kDecoderDeclarations;
  return timeline || !of_timeline;
}

std::optional<reports::Place> PlaceOfPacket(Side sender, ByteView bytes, std::size_t packet) {
  Framer framer;
  framer.Feed(bytes);
  for (std::size_t i = 0; const auto frame = framer.Next(); ++i) {
    if (i == packet) return reports::Place{sender, 0, packet, frame->offset, frame->bytes.size()};
  }
  return std::nullopt;
}

// Judges one run, on one direction of a trace.
class FileJudge {
 public:
  FileJudge(const Golden& golden, const GoldenFile& file, const DecoderSetup& setup,
            reports::Outcome& outcome)
      : golden_(golden),
        file_(file),
        setup_(setup),
        outcome_(outcome),
        variation_(FindRule(golden.decoder_rule)) {
    const std::string stored = file.generated ? "" : ReadGoldenFile(file.bytes);
    bytes_ = file.generated.value_or(Bytes(stored.begin(), stored.end()));
  }

  void Run(process::RunLog* log) {
    const std::string stem = log != nullptr ? log->Begin() : "";
    if (log != nullptr) log->Add({file_.sender, {}, bytes_});
    const DecoderRun run =
        RunDecoder(setup_.command, file_.sender, bytes_, setup_.timeout, stem, file_.in_pieces);
    const std::size_t findings = outcome_.findings.size();
    outcome_.exercised.emplace(rules::kDecoderFinishes.id);
    if (!run.ending) {
      Unfinished(run);
    } else if (golden_.kind == Golden::Kind::kInvalid) {
      outcome_.exercised.emplace(rules::kDecoderSurvives.id);
      if (run.ending->signal != 0) {
        Add(&rules::kDecoderSurvives, Symptom::kCrash, "it to read or refuse the trace",
            "The program " + run.ending->description + ".");
      }
      if (run.missed_an_ending)
        CannotTell(rules::kDecoderSurvives.id, Cause::kChildUnseen, outcome_);
    } else {
      JudgeOutput(run.output, *run.ending);
    }
    if (file_.in_pieces && run.ending && outcome_.findings.size() > findings) BlamePieces(findings);
    AddSanitizerReport(rules::kDecoderNoSanitizerReport, run.sanitizer_report, outcome_);
    if (outcome_.findings.size() == findings) return;
    outcome_.stderr_tail += run.stderr_tail;
    outcome_.conversation.push_back({file_.sender, {}, bytes_});
  }

 private:
  void Add(const Rule* rule, Symptom symptom, std::string expected, std::string actual,
           std::optional<std::size_t> packet = {}) {
    outcome_.findings.push_back(
        {.rule = std::string(rule->id),
         .context = file_.generated ? fmt::format("Sent a session with {}.", file_.bytes)
                                    : fmt::format("Sent {}: {}", file_.bytes, golden_.summary),
         .expected = std::move(expected),
         .actual = std::move(actual),
         .place = packet ? PlaceOfPacket(file_.sender, bytes_, *packet) : std::nullopt,
         .symptom = symptom});
  }

  const Rule* AcceptingRule() const {
    return file_.sender == Side::kHost ? &rules::kDecoderCommands : &rules::kDecoderAccepts;
  }

  // If the same bytes are decoded when they come at once, all that it got wrong is one defect.
  void BlamePieces(std::size_t first) {
    GoldenFile whole = file_;
    whole.in_pieces = false;
    reports::Outcome control;
    FileJudge(golden_, whole, setup_, control).Run(nullptr);
    if (!control.findings.empty()) return;
    outcome_.findings.resize(first + 1);
    reports::Finding& finding = outcome_.findings.back();
    finding.rule = AcceptingRule()->id;
    finding.hint =
        "It decodes the same bytes when they come at once. A read may return only a part.";
  }

  void Unfinished(const DecoderRun& run) {
    if (run.output.size() > kMaxDecoderOutput) {
      return Add(&rules::kDecoderFinishes, Symptom::kBytes, "a line for each packet",
                 fmt::format("It printed over {} MiB.", kMaxDecoderOutput >> 20));
    }
    Add(&rules::kDecoderFinishes, Symptom::kSilence, "it to end after its input",
        fmt::format("It was still running after {:g} s.",
                    std::chrono::duration<double>(setup_.timeout).count()));
  }

  // The rule to blame: the trace's variation, unless plain traces show the same defect.
  const Rule* Blame(const Rule* rule) {
    if (variation_ == nullptr || !MayCause(variation_, rule)) return rule;
    variation_shown_ = false;
    if (!setup_.broken_when_plain.contains(std::string(rule->id))) return variation_;
    outcome_.skipped.emplace(variation_->id, Reason{Cause::kAfterRule, std::string(rule->id)});
    return rule;
  }

  void JudgeOutput(const std::string& output, const process::Ending& ending) {
    const bool host = file_.sender == Side::kHost;
    const Rule* const accepts = AcceptingRule();
    outcome_.exercised.emplace(accepts->id);
    if (!ending.normal) {
      Add(Blame(accepts), ending.signal != 0 ? Symptom::kCrash : Symptom::kBytes, "exit status 0",
          "The program " + ending.description + ".");
    }

    const std::string expected = file_.generated ? file_.meaning : ReadGoldenFile(file_.decoding);
    std::set<std::string_view> compared{RuleForType(file_.sender, "")->id};
    for (const std::string& type : PacketTypesIn(expected))
      compared.insert(RuleForType(file_.sender, type)->id);
    bool whole = ending.normal;
    for (Difference& difference : CompareDecoding(expected, output)) {
      // Where it gave up, its output is cut short. That is the same defect.
      if (!ending.normal && (difference.missing || difference.type.empty())) continue;
      // An empty packet has nothing to decode.
      const auto place = difference.missing && difference.packet
                             ? PlaceOfPacket(file_.sender, bytes_, *difference.packet)
                             : std::nullopt;
      if (place && place->length == kHeaderSize) difference.type.clear();
      const Rule* const rule = RuleForType(file_.sender, difference.type);
      whole = whole && !difference.type.empty();
      compared.erase(rule->id);
      Add(Blame(rule), Symptom::kBytes, std::move(difference.expected),
          std::move(difference.actual), difference.packet);
    }
    if (!whole || output.empty()) return;
    if (variation_ != nullptr && variation_shown_ && !host) compared.insert(variation_->id);
    for (const std::string_view rule : compared) outcome_.exercised.emplace(rule);
  }

  const Golden& golden_;
  const GoldenFile& file_;
  const DecoderSetup& setup_;
  reports::Outcome& outcome_;
  const Rule* variation_;
  bool variation_shown_ = true;
  Bytes bytes_;
};

}  // namespace

bool IsPlain(const Golden& golden) {
  return golden.kind != Golden::Kind::kInvalid && golden.kind != Golden::Kind::kGenerated &&
         golden.decoder_rule.empty();
}

std::vector<const Rule*> DecoderRulesOf(const Golden& golden) {
  if (golden.kind == Golden::Kind::kInvalid)
    return {&rules::kDecoderFinishes, &rules::kDecoderSurvives};
  if (golden.kind == Golden::Kind::kGenerated) {
    using namespace rules;
    return {&kDecoderFinishes,     &kDecoderAccepts,      &kDecoderOutput,
            &kDecoderMetadata,     &kDecoderDirectory,    &kDecoderEchoes,
            &kDecoderCaptures,     &kDecoderJobCaptures,  &kDecoderTimelineDirectory,
            &kDecoderMessages,     &kDecoderBigEndian,    &kDecoderOffsets,
            &kDecoderThreadIdSize, &kDecoderDeclarations, &kDecoderShortDirectory,
            &kDecoderSessions};
  }
  std::set<const Rule*> all{&rules::kDecoderFinishes, &rules::kDecoderAccepts,
                            &rules::kDecoderOutput};
  if (const Rule* variation = FindRule(golden.decoder_rule)) all.insert(variation);
  for (const GoldenFile& file : golden.files) {
    for (const std::string& type : PacketTypesIn(ReadGoldenFile(file.decoding))) {
      all.insert(RuleForType(file.sender, type));
    }
  }
  return {all.begin(), all.end()};
}

reports::Outcome RunDecoderCase(const Golden& golden, const DecoderSetup& setup) {
  reports::Outcome outcome{.case_id = golden.id};
  const TimePoint start = SystemClock().Now();
  CaseLog log(setup.log_dir, golden.id);
  try {
    for (const GoldenFile& file : golden.files) {
      FileJudge(golden, file, setup, outcome).Run(log.get());
      if (file.generated && !outcome.findings.empty()) break;  // A report holds one conversation.
    }
  } catch (const process::NoVerdict& error) {
    outcome.error = error.what();
  }
  log.Finish();
  outcome.seconds = std::chrono::duration<double>(SystemClock().Now() - start).count();
  return outcome;
}

}  // namespace pipecheck::conformance
