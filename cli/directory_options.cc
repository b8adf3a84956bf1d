#include "cli/directory_options.h"

#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/files.h"
#include "conformance/directory/directory_case.h"
#include "conformance/rules/rules.h"

namespace pipecheck::cli {
namespace {

constexpr std::size_t kMaxCounterListSize = std::size_t{32} << 20;

conformance::CounterList LoadCounterList(const std::string& path) {
  const std::string text = ReadWholeFile(path, kMaxCounterListSize);
  try {
    return conformance::ReadCounterList(text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{}: {}. --write-directory writes such a file.", path, error.what()));
  }
}

}  // namespace

void DirectoryOptions::AddTo(CLI::App& parser) {
  const auto add = [&](const char* name, std::optional<std::string>& path, const char* help) {
    parser
        .add_option_function<std::string>(
            name, [&path](const std::string& text) { path = text; }, help)
        ->type_name("FILE")
        ->check([](const std::string& text) {
          return text.empty() || text == "-" ? "name a file" : "";
        });
  };
  add("--expect-directory", expect_, "Fail if a counter of this list is lost or has other units");
  add("--write-directory", write_, "Write the target's counters, for --expect-directory");
}

void DirectoryOptions::AddFilesTo(Outputs& outputs) const {
  outputs.AddInput(expect_.value_or(""), "--write-directory");
  outputs.Add("--write-directory", write_.value_or(""), FileKind::kCounterList);
}

void DirectoryOptions::Extend(std::vector<conformance::Case>& cases,
                              std::vector<const conformance::Rule*>& rules,
                              conformance::Selection& selection, const Outputs& outputs) const {
  if (!expect_ && !write_) return;
  std::optional<conformance::CounterList> expected;
  if (expect_) {
    expected = LoadCounterList(*expect_);
    rules.push_back(&conformance::rules::kDirectoryAsExpected);
  }
  std::function<std::string(const conformance::CounterList&)> save;
  if (write_) {
    save = [&outputs, path = *write_](const conformance::CounterList& counters) {
      outputs.Save(path, WriteCounterList(counters));
      return fmt::format("{} now lists the target's counters ({}).", path, counters.size());
    };
  }
  cases.push_back(conformance::DirectoryCase(std::move(expected), std::move(save)));
  if (!selection.filters.empty()) selection.filters.emplace_back(cases.back().id);
}

std::optional<conformance::CounterList> DirectoryOptions::Expected() const {
  return expect_ ? std::optional(LoadCounterList(*expect_)) : std::nullopt;
}

void DirectoryOptions::Extend(reports::Policy& policy) const {
  if (expect_) policy.required.emplace_back(conformance::rules::kDirectoryAsExpected.id);
}

std::vector<std::string> DirectoryOptions::RepeatArguments(
    const conformance::Case& test_case) const {
  if (test_case.id != conformance::kDirectoryCaseId) return {};
  if (expect_) return {"--expect-directory", *expect_};
  return {"--write-directory", write_.value_or("")};
}

}  // namespace pipecheck::cli
