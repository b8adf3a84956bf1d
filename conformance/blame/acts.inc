// All that a walk can do to a program which may explain a failure.
//
//   PIPECHECK_ACT(name, rules, explains, harm, rank, removal)
//
// acts.h says what the columns mean. The order of the rows means nothing.
// clang-format off

// To a target. All have rank 0, so the latest is suspected first.
PIPECHECK_ACT(kWithholdAck,      Rules(&kNoAckSurvived),                                          kLoss,                     kAtOnce, 0, AcknowledgeAtOnce)
PIPECHECK_ACT(kEarlyCommand,     Rules(&kNoAckSurvived, &kSilentUntilAck, &kSilentUntilAck),      kFailure | kMisreading,    kLater,  0, DropItsSteps)
PIPECHECK_ACT(kLateAck,          Rules(&kLateAck, nullptr, &kLateAck, &kLateAckStructure),        kFailure | kLostStructure, kLater,  0, AcknowledgeAtOnce)
PIPECHECK_ACT(kSecondAck,        All(kSecondAck),                                                 kFailure,                  kAtOnce, 0, DropItsSteps)
PIPECHECK_ACT(kSecondActivation, All(kSecondActivation),                                          kFailure,                  kAtOnce, 0, DropItsSteps)
PIPECHECK_ACT(kSplitHeader,      All(kSplitHeader),                                               kFailure | kMisreading,    kAtOnce, 0, DropItsCuts)
PIPECHECK_ACT(kSplitBody,        All(kSplitBody),                                                 kFailure | kMisreading,    kAtOnce, 0, DropItsCuts)
PIPECHECK_ACT(kJoin,             All(kJoinedCommands),                                            kFailure | kMisreading,    kAtOnce, 0, CommandOneByOne)
PIPECHECK_ACT(kBurst,            All(kRepliesKept),                                               kFailure | kMisreading,    kAtOnce, 0, CommandOneByOne)
PIPECHECK_ACT(kUnknownPacket,    Rules(&kUnknownSurvived, &kUnknownSkipped, &kUnknownSkipped),    kFailure | kMisreading,    kAtOnce, 0, DropItsSteps)
PIPECHECK_ACT(kMalformed,        Rules(&kMalformedSurvived, nullptr, &kMalformedSurvived),        kFailure,                  kLater,  0, DropItsSteps)
PIPECHECK_ACT(kUndeclaredUid,    Rules(&kMalformedSurvived, &kEchoDropsUnknown, &kMalformedSurvived),  kFailure,             kAtOnce, 0, SelectPlainly)
PIPECHECK_ACT(kRepeatedUid,      Rules(&kMalformedSurvived, &kEchoDropsRepeated, &kMalformedSurvived), kFailure,             kLater,  0, SelectPlainly)
PIPECHECK_ACT(kTinyPeriod,       All(kTinyPeriodSurvived),                                        kFailure,                  kLater,  0, SelectPlainly)
PIPECHECK_ACT(kLeaveLongPeriod,  Rules(nullptr, nullptr, &kAnswersPromptly),                      kSilence,                  kLater,  0, DropItsSteps)
PIPECHECK_ACT(kHugeLength,       Rules(&kHugeLengthSurvived),                                     kLoss,                     kLater,  0, DropItsSteps)
PIPECHECK_ACT(kStall,            All(kStallSurvived),                                             kFailure | kBrokenFraming, kLater,  0, KeepReading)
PIPECHECK_ACT(kCommandInStall,   Rules(&kRepliesKept, &kStallSurvived, &kRepliesKept),            kFailure | kBrokenFraming, kLater,  0, DropItsSteps)
PIPECHECK_ACT(kHangUp,           Rules(&kHangUpSurvived),                                         kLoss,                     kLater,  0, EndBeforeIt)
PIPECHECK_ACT(kReconnect,        Rules(&kHangUpSurvived, nullptr, &kStartsAfresh),                kFailure | kWrongBytes,    kLater,  0, BeginAfterIt)
PIPECHECK_ACT(kManyCounters,     All(kBigDirectory),                                              kLoss | kNoDirectory,      kLater,  0, DropItsSteps)
PIPECHECK_ACT(kBigSelection,     All(kBigCapture),                                                kFailure | kMisreading,    kLater,  0, DropItsSteps)
PIPECHECK_ACT(kDeclareEntity,    All(kValuesLabel),                                               kFailure,                  kAtOnce, 0, DropItsSteps)
PIPECHECK_ACT(kEventBurst,       All(kEventsAccounted),                                           kFailure,                  kLater,  0, DropItsSteps)

// To a host. Many targets act at once, so the most unusual act is suspected first.
PIPECHECK_ACT(kGreedyTarget,     All(kHostSurvivesGreedy),    kFailure | kDisobedience | kWrongReports,                  kLater,     1, StopShortOfIt)
PIPECHECK_ACT(kMalformedTarget,  All(kHostSurvivesMalformed), kFailure | kDisobedience | kWrongReports,                  kLater,     2, StopShortOfIt)
PIPECHECK_ACT(kCutOffTarget,     All(kHostSurvivesCutOff),    kFailure | kDisobedience | kWrongReports,                  kLater,     3, StopShortOfIt)
PIPECHECK_ACT(kHastyTarget,      All(kHostSurvivesHangUp),    kFailure | kDisobedience | kWrongReports,                  kLater,     4, DropStepsThatDoIt)
PIPECHECK_ACT(kSilentTarget,     All(kHostSurvivesSilent),    kFailure | kDisobedience | kWrongReports,                  kLater,     5, StopShortOfIt)
PIPECHECK_ACT(kStalledTarget,    All(kHostSurvivesStall),     kFailure | kDisobedience | kWrongReports | kWrongCommands, kLater,     6, ReadAllCommands)
PIPECHECK_ACT(kLargePacket,      All(kHostCleanLimits),       kFailure | kDisobedience | kWrongReports,                  kOrdinary,  7, StopShortOfIt)
PIPECHECK_ACT(kCrowd,            All(kHostCleanLimits),       kFailure | kDisobedience | kWrongReports,                  kOrdinary,  8, KeepFewTargets)
PIPECHECK_ACT(kTargetsInTurn,    All(kHostTargetsInTurn),     kFailure | kDisobedience | kWrongReports,                  kOrdinary,  9, KeepTargetsThatStay)
PIPECHECK_ACT(kSeveralTargets,   All(kHostSeveralTargets),    kFailure | kDisobedience | kWrongReports,                  kOrdinary, 10, KeepOneTarget)
PIPECHECK_ACT(kQuiet,            All(kHostKeepsSession),      kFailure | kDisobedience | kWrongReports,                  kOrdinary, 11, DropStepsThatDoIt)
PIPECHECK_ACT(kSplitPackets,     All(kHostSplitPackets),      kFailure | kDisobedience | kWrongReports,                  kOrdinary, 12, SendWholePackets)
PIPECHECK_ACT(kJoinPackets,      All(kHostJoinedPackets),     kFailure | kDisobedience | kWrongReports,                  kOrdinary, 13, SendOneByOne)
PIPECHECK_ACT(kRepeatMetadata,   All(kHostRepeatedMetadata),  kFailure | kDisobedience | kWrongReports,                  kOrdinary, 14, DropStepsThatDoIt)
PIPECHECK_ACT(kShortDirectory,   All(kHostShortDirectory),    kFailure | kDisobedience | kWrongReports,                  kOrdinary, 15, SendWholeDirectory)
PIPECHECK_ACT(kNewerMinor,       All(kHostNewerMinor),        kFailure | kDisobedience,                                  kOrdinary, 16, SendVersionOne)
PIPECHECK_ACT(kOddTable,         All(kHostTableEntries),      kFailure | kDisobedience,                                  kOrdinary, 17, SendUsualTable)
PIPECHECK_ACT(kMetadataOrder,    All(kHostMetadataOrder),     kFailure | kDisobedience,                                  kOrdinary, 18, SendUsualLayout)
PIPECHECK_ACT(kOddDirectory,     All(kHostDirectories),       kFailure,                                                  kOrdinary, 19, SendPlainDirectory)
PIPECHECK_ACT(kBigEndian,        All(kHostBigEndian),         kFailure | kDisobedience | kWrongCommands,                 kOrdinary, 20, SendLittleEndian)
PIPECHECK_ACT(kCaptures,         All(kHostCaptures),          kFailure,                                                  kOrdinary, 21, DropStepsThatDoIt)
PIPECHECK_ACT(kTimeline,         All(kHostTimeline),          kFailure,                                                  kOrdinary, 22, DropStepsThatDoIt)
PIPECHECK_ACT(kDirectory,        All(kHostDirectories),       kFailure,                                                  kOrdinary, 23, DropStepsThatDoIt)

// clang-format on
