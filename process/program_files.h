// The files that a running program is made of, so that a report can say what was tested.
//
// Each case notes the files of the process that connected, which is quick. They are hashed once, at
// the end of the run, and only if they are still the files that were noted.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "reports/verdict/report.h"

namespace pipecheck::process {

// Whether the process holds a socket for another program, as ssh and socat do.
bool IsRelay(pid_t pid);

// Adds its executable, script and libraries, unless they are there. Does nothing if it is gone.
void NoteFilesOf(pid_t pid, std::vector<reports::ProgramFile>& files);
// For a command that makes no connection: the file that is started, and its script.
std::vector<reports::ProgramFile> FilesOfCommand(const std::vector<std::string>& command);

// Moves the outcomes' files into the report's program, with their hashes.
void IdentifyProgram(reports::Report& report);

// In hex. Throws std::system_error.
std::string Sha256Of(const std::string& path);
std::string Sha256OfText(std::string_view text);

}  // namespace pipecheck::process
