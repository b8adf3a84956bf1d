// All that generated walks vary. A run crosses each value with every other, so a fault that was
// missed is mended by adding a value here, and a few lines that play it.
#pragma once

#include "conformance/generator/covering_array.h"

namespace pipecheck::conformance {

// What is done to a target in one episode. episode_generator.cc plays these.
inline const Table& EpisodeTable() {
  static const Table kTable{
      // A namesake has the name of a counter in another category.
      {"counter", {"plain", "absolute", "cores", "in-set", "namesake", "absolute-cores", "all"}},
      // Another counter is registered in mid-capture.
      {"declared", {"early", "late"}},
      // A selection is restarted within one period.
      {"selection", {"periodic", "none", "job", "both", "replaced", "restarted"}},
      {"amount", {"none", "small", "past-16-bits", "past-31-bits", "past-32-bits"}},
      // It is switched off and on while an entity is added. A burst comes from one thread.
      {"timeline", {"on", "off", "switched", "burst", "threads"}},
      // A stall fills the socket, and a flood is many commands in one write.
      // A second acknowledgement follows the selections.
      {"disturbance", {"none", "cut", "joined", "stall", "flood", "second-ack"}},
      // The host breaks a session off in the middle of the episode, and goes on in the next.
      {"session", {"first", "later", "broken-off"}},
  };
  return kTable;
}

// What one of pipecheck's own targets is like, for hosts and decoders. session_generator.cc plays
// these, and leaves the details to the dice.
inline const Table& SessionTable() {
  static const Table kTable{
      {"order", {"little", "big"}},
      {"metadata", {"usual", "odd-texts", "reordered", "newer", "odd-table", "repeated"}},
      {"counters", {"few", "none", "many", "changing"}},
      {"layout", {"usual", "shuffled"}},
      // A later timeline directory has the other size of thread ids, and reuses its own ids.
      {"timeline", {"on", "none", "off-at-first", "redeclared"}},
      {"thread-ids", {"4", "8"}},
      {"declarations", {"standard", "own"}},
      {"timeline-directory", {"whole", "short"}},
      {"writes", {"whole", "cut", "joined", "cut-and-joined"}},
      // Samples come on the wrong side of each echo, and a timeline packet after 0/7.
      {"strays", {"none", "some"}},
      {"clock", {"same", "ahead"}},
      // Another target uses the same uids, names and GUIDs for other things.
      {"company", {"none", "other"}},
  };
  return kTable;
}

// Decoders also get what no host has to take.
inline const Table& TraceTable() {
  static const Table kTable = [] {
    Table table = SessionTable();
    // With a stream id and sequence numbers.
    table.push_back({"timeline-header", {"plain", "numbered"}});
    return table;
  }();
  return kTable;
}

}  // namespace pipecheck::conformance
