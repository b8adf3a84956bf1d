#include "cli/findings_folder.h"

#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>

#include "cli/outputs.h"

namespace pipecheck::cli {

void FindingsFolder::Check() const {
  std::filesystem::path first = std::filesystem::absolute(path) / "trace";
  while (!exists(first.parent_path())) first = first.parent_path();
  if (!is_directory(first.parent_path()))
    throw std::runtime_error(first.parent_path().string() + " is no folder");
  CheckWritable(first);
}

std::string FindingsFolder::Save(const std::string& rule, const std::string& extension,
                                 const std::function<void(std::ostream&)>& write) const {
  std::filesystem::create_directories(path);
  std::filesystem::path file = std::filesystem::path(path) / (rule + extension);
  for (int number = 2; exists(file); ++number)
    file.replace_filename(fmt::format("{}.{}{}", rule, number, extension));
  Outputs().Write(file, write);
  return file;
}

}  // namespace pipecheck::cli
