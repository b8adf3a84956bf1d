// The one way in which a command writes the files that its user names.
//
//   outputs.AddInput(trace);
//   outputs.Add("--json", path, FileKind::kReport);
//   outputs.Open();  // Before any work.
//   outputs.Save(path, text);
//
// "-" is standard output, and an empty path is no file. Every function throws std::runtime_error
// with the file's name and the cause.
#pragma once

#include <sys/stat.h>

#include <functional>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "reference/trace/file_kind.h"

namespace pipecheck::cli {

using trace::FileKind;

class Outputs {
 public:
  // No output may be this file, but for that of the option `updated_by`, which has the same format.
  void AddInput(const std::string& path, const std::string& updated_by = {});
  void Add(const std::string& option, const std::string& path, FileKind kind);

  // Refuses an output that is an input or another output, that would replace a file of another
  // kind, or that can't be written. It changes no file.
  void Open() const;
  // For when all arguments are checked and a program is about to run: nobody must take an earlier
  // report for that of this run. Any other file stays until the new one is whole.
  void RemoveEarlierReports();
  bool TakesStandardOutput() const;

  // A file appears whole or not at all. A pipe or a device is written to as it is.
  void Write(const std::string& path, const std::function<void(std::ostream&)>& write) const;
  void Save(const std::string& path, const std::string& text) const;

 private:
  struct Use {
    std::string option;
    std::string path;
    FileKind kind = FileKind::kOther;
  };

  void RefuseClashes(const Use& output) const;

  std::vector<Use> inputs_;
  std::vector<Use> outputs_;
  std::map<std::string, struct stat> removed_;
};

// Creates the folder if need be, and makes sure that files can be made in it.
void OpenFolder(const std::string& path);
void CheckWritable(const std::string& path);

}  // namespace pipecheck::cli
