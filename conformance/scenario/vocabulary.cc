#include "conformance/scenario/vocabulary.h"

#include <algorithm>

#include "conformance/scenario/packet_pattern.h"

namespace pipecheck::conformance::scenario {
namespace {

Keys operator+(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

// In the order of Need.
std::vector<std::string> NeedWords() {
  return {"counters",          "timeline",           "select", "select_job", "request_directory",
          "activate_timeline", "deactivate_timeline"};
}

Keys OfAnyStep(Side side) {
  Keys keys{{"connection", Type::kText, "A name of your choice. Later steps keep it."},
            {"wait", Type::kWord, "What must happen before the next step.", WaitWords()}};
  if (side == Side::kTarget)
    keys.push_back(
        {"if", Type::kWord, "Leaves the step out if the target lacks this.", NeedWords()});
  return keys;
}

Keys OfAWrite(Side side) {
  using enum Type;
  const Keys keys{{"cuts", kWholes, "The offsets at which the packet is split into writes."},
                  {"gap", kTime, "The pause at each cut."},
                  {"joined", kFlag, "It shares a write with the step before."}};
  const Keys to_a_host{{"faulty", kFlag, "The host may hang up because of it."},
                       {"unfinished", kFlag, "Its last piece waits for this target's next step."}};
  return keys + (side == Side::kHost ? to_a_host : Keys{}) + OfAnyStep(side);
}

Keys OfAnExpectation(Side side) {
  using enum Type;
  const Keys keys{
      {"packet", kWord, "A packet of this type comes.", PacketNames(side)},
      {"fields", kObject, "It has these fields, as a trace names them."},
      {"counters", kCounters, "It has all of these counters."},
      {"counter", kCounter, "The counter whose total, level or rate is checked."},
      {"total", kRange, "What its values add up to."},
      {"level", kRange, "Its value."},
      {"silence", kTime, "Nothing comes for this long, or nothing of that packet or counter."},
      {"alive", kAlive, "The program keeps running."},
      {"command", kText, "This shell command exits with status 0."},
      {"line", kObject, "The adapter prints an event with these fields."},
      {"count", kRange, "How many. The default is at least 1."},
      {"within", kTime, "How long that may take. The default is 5s."},
      {"for", kTime, "How long it must then stay so."},
      {"since", kWord, "From when things count.", {"step", "selection", "connection", "start"}},
      {"connection", kText, "The connection that is meant. Later steps keep it."}};
  const Keys of_a_target{{"rate", kRange, "What its values add up to in a second."},
                         {"entity", kPattern, "An entity with this name, or these properties."},
                         {"run", kPattern, "A run of this type, or with these properties, ends."},
                         {"duration", kTimeRange, "How long each such run takes."}};
  return keys + (side == Side::kTarget ? of_a_target : Keys{});
}

void AddForms(std::vector<StepForm>& forms, Side side) {
  using enum Type;
  using enum Wait;
  const bool target = side == Side::kTarget;
  const Keys any = OfAnyStep(side);
  const Keys write = OfAWrite(side);
  const Wait at_once = target ? kNothing : kEvidence;
  const auto add = [&](const char* name, const char* help, Wait wait, const Keys& keys,
                       const char* main = "") {
    forms.push_back({name, side, help, wait, main, keys});
  };
  const auto within = [](const char* help) { return Keys{{"within", kTime, help}}; };

  add("expect", "Checks what the program sends or does.", kNothing, OfAnExpectation(side), "alive");
  add("pause", "Only listens.", kEvidence, Keys{{"for", kTime, "How long."}} + any, "for");
  add("repeat", "Plays steps several times.", kNothing,
      {{"times", kWhole, "How often."}, {"steps", kSteps, "The steps."}}, "times");
  add("run", "Runs a shell command, and waits for it.", kNothing,
      Keys{{"command", kText, "The command."}} + within("How long it may take."), "command");
  add("request", "Gives a request to the adapter, and waits for the answer.", kEvidence,
      Keys{{"json", kObject, "The request, with its op."}} + within("How long it may take.") + any,
      "json");
  add("send", "Writes any packet, or any bytes.", target ? kEvidence : kRead,
      Keys{{"packet", kObject, "A packet as in a trace, or {hex: BYTES}."}} + write, "packet");
  add("stall", "Stops reading.", at_once, any);
  add("resume", "Reads again.", at_once, any);
  const Keys for_good{{"for_good", kFlag, "Nobody listens any more."}};
  add("hang_up", "Closes the connection.", at_once, target ? for_good + any : any);

  if (!target) {
    add("connect", "Connects a new target.", kNothing,
        Keys{{"byte_order", kWord, "That of its packets.", {"little", "big"}},
             {"answers", kFlag, "With false, the host's commands get no answer."},
             {"least_period", kTime, "The shortest period that it echoes."},
             {"seed", kWhole, "Chooses its values, and how it spreads a sample."},
             {"ahead", kTime, "How far its clock is ahead."},
             {"timeline_off", kFlag, "Its timeline waits for the host to switch it on."},
             {"strays", kFlag, "Some samples come on the wrong side of an echo."}} +
            any);
    add("metadata", "Sends the metadata, and waits for the acknowledgement.", kReplies,
        Keys{{"pid", kWhole, "The process id."},
             {"process_name", kText, "The process's name."},
             {"info", kText, "The implementation's name."},
             {"hardware_version", kText, "Any text."},
             {"software_version", kText, "Any text."},
             {"max_data_length", kWhole, "The longest body that it will send."}} +
            write);
    add("declare", "Sends a counter directory, which replaces the last.", kRead,
        Keys{{"counters", kDeclarations, "All its counters."}} + write, "counters");
    add("serve", "Answers the host's commands, and sends samples of what it selected.", kEvidence,
        Keys{{"samples", kWhole, "How many. The default is 1."},
             {"values", kValues, "The values in each. Other counters then have 0."},
             {"jobs", kFlag, "Also sends per-job echoes and captures."},
             {"redeclares", kFlag, "First sends the counter directory again."},
             {"cuts", kWholes, "The offsets at which each packet is split into writes."},
             {"joined", kFlag, "The packets share a write."}} +
            within("How long to wait for a selection.") + any,
        "samples");
    add("probe", "Declares a new counter, to see whether the host still follows.", kEvidence,
        Keys{{"joined", kFlag, "The last directory comes first, in the same write."}} + any);
    add("flood", "Sends empty timeline packets until this target hangs up.", kEvidence, any);
    add("limit", "Leaves the host only a few more descriptors.", kEvidence, any);
    return;
  }

  const Keys chosen{
      {"counters", kCounters, "Their names, or the word all."},
      {"any", kWhole, "In place of names: up to this many of the target's counters."}};
  add("acknowledge", "Acknowledges the metadata, and waits for the counter directory.", kReplies,
      write);
  add("select", "Selects counters for periodic capture.", kEvidence,
      chosen + Keys{{"period", kTime, "The default is 20ms."}} + write, "counters");
  add("stop", "Stops the periodic capture.", kEvidence, write);
  add("select_job", "Selects counters for the jobs of one object.", kEvidence,
      chosen + Keys{{"object_id", kWhole, "The object whose jobs are captured."}} + write);
  add("stop_job", "Stops the per-job capture.", kEvidence, write);
  add("request_directory", "Asks for the directories.", kEvidence, write);
  add("activate_timeline", "Switches the timeline on.", kEvidence, write);
  add("deactivate_timeline", "Switches the timeline off.", kEvidence, write);
  add("await_events", "Listens until events come steadily.", kEvidence,
      within("How long at most.") + any, "within");
  add("flood", "During a stall, asks the adapter for events until the target drops them.",
      kEvidence, any);
  add("sip", "Reads 512 bytes during a stall.", kNothing, any);
  add("connect", "Takes the target's next connection.", kNothing,
      within("How long that may take. The default is 5s.") + any, "within");
  add("require", "Ends the scenario as untested if the target lacks one of these.", kNothing,
      {{"features", kWords, "What it needs.", NeedWords()}}, "features");
  add("look", "Looks at what the process holds, to find leaks and busy threads.", kNothing,
      Keys{{"after", kWord, "What was done since the last look.", LookWords()}} + any, "after");
  add("end", "Tells the program to end. It is the last step.", kNothing, any);
}

}  // namespace

const std::vector<StepForm>& StepForms() {
  static const std::vector<StepForm> kForms = [] {
    std::vector<StepForm> forms;
    for (const Side side : {Side::kTarget, Side::kHost}) AddForms(forms, side);
    return forms;
  }();
  return kForms;
}

const StepForm* FindForm(std::string_view name, Side side) {
  const auto found = std::ranges::find_if(
      StepForms(), [&](const StepForm& form) { return form.name == name && form.side == side; });
  return found != StepForms().end() ? &*found : nullptr;
}

const Keys& HeadingKeys() {
  using enum Type;
  static const Keys kKeys{
      {"title", kText, "What the scenario shows, for reports."},
      {"side", kWord, "What is tested. The default is target.", {"target", "host"}},
      {"steps", kSteps, "What pipecheck does and expects, in order."},
      {"rules", kWords, "Rules of the protocol that must be tested, and hold."},
      {"harmful", kFlag, "It may kill the program, so --attach needs --restart for it."},
      {"takes", kTime, "Its usual length. Long cases are started first."}};
  return kKeys;
}

const Keys& CounterKeys() {
  using enum Type;
  static const Keys kKeys{{"name", kText, "CATEGORY/NAME, or the name alone."},
                          {"device", kText, "The name of its device."},
                          {"set", kText, "The name of its set."},
                          {"core", kWhole, "One core, from 0. The default is all."},
                          {"uid", kWhole, "In place of a name."}};
  return kKeys;
}

const Keys& ValueKeys() {
  static const Keys kKeys = CounterKeys() + Keys{{"value", Type::kWhole, "The number to send."}};
  return kKeys;
}

const Keys& DeclarationKeys() {
  using enum Type;
  static const Keys kKeys{{"name", kText, "CATEGORY/NAME."},
                          {"uid", kWhole, "That of its first core."},
                          {"class", kWord, "The default is delta.", {"delta", "absolute"}},
                          {"interpolation", kWord, "The default is linear.", {"linear", "step"}},
                          {"multiplier", kNumber, "The default is 1."},
                          {"units", kText, "Such as bytes."},
                          {"description", kText, "Any text."},
                          {"device", kText, "The name of its device."},
                          {"cores", kWhole, "How many that device has."},
                          {"set", kText, "The name of its set."}};
  return kKeys;
}

const Keys& RangeKeys() {
  static const Keys kKeys{{"min", Type::kNumber, "The least."},
                          {"max", Type::kNumber, "The most."}};
  return kKeys;
}

const std::vector<std::string>& WaitWords() {
  static const std::vector<std::string> kWords{"nothing", "read", "replies", "evidence"};
  return kWords;
}

const std::vector<std::string>& LookWords() {
  static const std::vector<std::string> kWords{"anything", "round", "capture",
                                               "idle",     "stall", "hang_up"};
  return kWords;
}

std::vector<std::string> NamesOf(const Keys& keys) {
  std::vector<std::string> names(keys.size());
  std::ranges::transform(keys, names.begin(), &Key::name);
  return names;
}

}  // namespace pipecheck::conformance::scenario
