// The one way in which a command writes the files that its user names.
//
//   outputs.AddInput(trace);
//   outputs.Add("--json", path, Outputs::Kind::kReport);
//   outputs.Open();  // Before any work.
//   outputs.Save(path, text);
//
// "-" is standard output, and an empty path is no file. Every function throws std::runtime_error
// with the file's name and the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

namespace pipecheck::cli {

class Outputs {
 public:
  enum class Kind : std::uint8_t {
    kReport,  // An earlier one is removed at the start, so that nobody takes it for this run's.
    kData,    // An earlier one stays until the new one is whole.
  };

  // No output may be this file, but for that of the option `updated_by`, which has the same format.
  void AddInput(const std::string& path, const std::string& updated_by = {});
  void Add(const std::string& option, const std::string& path, Kind kind);

  // Refuses an output that is an input or another output, or that can't be written.
  void Open();
  bool TakesStandardOutput() const;

  // A file appears whole or not at all. A pipe or a device is written to as it is.
  void Write(const std::string& path, const std::function<void(std::ostream&)>& write) const;
  void Save(const std::string& path, const std::string& text) const;

 private:
  struct Use {
    std::string option;
    std::string path;
    Kind kind = Kind::kData;
  };

  void RefuseClashes(const Use& output) const;

  std::vector<Use> inputs_;
  std::vector<Use> outputs_;
  std::map<std::string, std::filesystem::perms> removed_;
};

// Creates the folder if need be, and makes sure that files can be made in it.
void OpenFolder(const std::string& path);
void CheckWritable(const std::string& path);

}  // namespace pipecheck::cli
