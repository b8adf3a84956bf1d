#include "conformance/monitor/defect_rules.h"

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

// The rule that says how a body of this type is laid out.
const Rule& LayoutRule(PacketType type) {
  switch (type) {
    case PacketType::kMetadata:
      return rules::kMetadataLayout;
    case PacketType::kCounterDirectory:
      return rules::kDirectoryLayout;
    case PacketType::kPeriodicSelection:
    case PacketType::kJobSelection:
      return rules::kEchoLength;
    case PacketType::kTimelineDirectory:
      return rules::kTimelineDirectoryLayout;
    case PacketType::kTimelineMessages:
      return rules::kMessagesAsDeclared;
    default:
      return rules::kCaptureLength;
  }
}

}  // namespace

const Rule& RuleFor(Side sender, PacketType type, DefectKind kind) {
  using enum DefectKind;
  if (kind == kCutOff) return rules::kWholeRecording;
  if (sender == Side::kHost) {
    return kind == kUnknownType || kind == kWrongSender ? rules::kHostKnownCommands
                                                        : rules::kHostWellFormed;
  }
  const bool counters = type == PacketType::kCounterDirectory;
  switch (kind) {
    case kTooLong:
      return rules::kLength;
    case kReservedHeaderBits:
      return rules::kReservedBits;
    case kStreamId:
      return rules::kNoStreamId;
    case kSequenceNumber:
      return rules::kNoSequenceNumber;
    case kUnknownType:
    case kWrongSender:
      return rules::kKnownType;
    case kBadString:
      return counters ? rules::kDirectoryStrings : LayoutRule(type);
    case kStringPadding:
      return rules::kPadding;
    case kCharacterSet:
      return rules::kCharacterSet;
    case kOldForm:
      return counters ? rules::kDirectoryForm : rules::kTimelineForm;
    case kBadMagic:
      return rules::kMetadataMagic;
    case kMajorVersion:
      return rules::kMajorVersion;
    case kNullOffset:
      return rules::kEmptyStringOffset;
    case kUidRepeated:
      return rules::kUniqueUids;
    case kCoreSpan:
      return rules::kCoreSpan;
    case kUndeclaredOwner:
      return rules::kOwnersDeclared;
    case kNameRepeated:
      return rules::kUniqueNames;
    case kCounterClass:
      return rules::kCounterClass;
    case kZeroMultiplier:
      return rules::kMultiplier;
    case kShortDirectory:
      return rules::kTimelineDirectoryWhole;
    case kNoTimelineDirectory:
      return rules::kTimelineDirectoryFirst;
    case kRelationshipType:
      return rules::kRelationshipType;
    default:
      return LayoutRule(type);
  }
}

void ExerciseDecoding(Side sender, PacketType type, Findings& findings) {
  using namespace rules;
  if (sender == Side::kHost) {
    findings.Exercise({&kHostWellFormed, &kHostKnownCommands});
    return;
  }
  findings.Exercise({&kReservedBits, &kKnownType, &kLength, &LayoutRule(type)});
  if (FamilyOf(type) == 1) findings.Exercise({&kNoStreamId, &kNoSequenceNumber});
  if (type == PacketType::kMetadata)
    findings.Exercise({&kMetadataMagic, &kMajorVersion, &kEmptyStringOffset});
  if (type == PacketType::kCounterDirectory) findings.Exercise(kDirectoryForm);
  if (type == PacketType::kPeriodicCapture) findings.Exercise(kCaptureHeader);
  if (type == PacketType::kTimelineMessages) findings.Exercise(kTimelineDirectoryFirst);
  if (type == PacketType::kTimelineDirectory) {
    findings.Exercise({&kTimelineDirectoryWhole, &kTimelineForm, &kCharacterSet, &kPadding});
  }
}

}  // namespace pipecheck::conformance
