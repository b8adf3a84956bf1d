#include "conformance/verify/verify.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <memory>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/command.h"
#include "cli/judging.h"
#include "cli/saved_report.h"
#include "conformance/rules/rule.h"
#include "reference/trace/text.h"
#include "reports/json.h"
#include "reports/terminal.h"
#include "reports/wording.h"

namespace pipecheck::cli {
namespace {

struct VerifyOptions {
  std::string path;
  std::string program;
  std::vector<std::string> libraries;
  std::vector<std::string> claims;
  bool allow_failures = false;
};

conformance::Objections Object(const SavedReport& saved, const reports::Verdict& verdict,
                               const VerifyOptions& options) {
  conformance::Objections all = conformance::CheckWhole(saved.report, verdict);
  const auto add = [&](const conformance::Objections& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  // An earlier release drew other conclusions from the same outcomes.
  if (saved.report.specification_version == conformance::kSpecificationVersion)
    add(StatedOtherwise(saved.text, saved.report, verdict));
  add(conformance::CheckConversations(saved.report, verdict));
  if (!options.program.empty())
    add(conformance::CheckFile(saved.report.program, options.program, false));
  for (const std::string& path : options.libraries)
    add(conformance::CheckFile(saved.report.program, path, true));
  for (const std::string& claim : options.claims) {
    const auto holds = [&](const reports::FeatureVerdict& each) {
      return each.feature->name == claim && each.status == reports::FeatureStatus::kConforms;
    };
    if (std::ranges::none_of(verdict.features, holds))
      all.push_back("It does not show that " + claim + " conforms.");
  }
  const bool is_whole = all.empty();
  if (is_whole && !options.allow_failures && !verdict.Conforms()) {
    all.emplace_back(
        "It does not show that the program conforms. To check only that the report is whole and "
        "consistent, give --allow-failures.");
  }
  for (const reports::ScenarioVerdict& each : verdict.scenarios) {
    if (is_whole && !options.allow_failures && each.status != reports::Status::kPass)
      all.push_back("It does not show that " + each.info->id + " passes.");
  }
  return all;
}

void ShowWhatWasTested(const reports::Report& report, const reports::Verdict& verdict) {
  if (!report.specification_version.empty()) {
    std::cout << trace::Printable(
                     fmt::format("Made on {} by pipecheck {}, for version {} of the specification.",
                                 report.date, report.suite_version, report.specification_version))
              << "\nOptions: " << (report.options.empty() ? "none" : DescribeOptions(report))
              << "\n";
  }
  reports::Program own = report.program;
  const auto libraries = std::erase_if(own.files, [](const reports::ProgramFile& file) {
    return file.role == reports::ProgramFile::Role::kLibrary && !file.path.empty();
  });
  if (own.files.empty() && !own.unknown.empty()) std::cout << "Program: ";
  for (const std::string& line : DescribeProgram(own)) std::cout << line << "\n";
  if (libraries > 0) std::cout << "Libraries: " << libraries << ", listed in the report\n";
  std::cout << "\n" << RenderLastLines(report, verdict, WantsColour(STDOUT_FILENO)) << "\n";
}

int Verify(const VerifyOptions& options) {
  const SavedReport saved = ReadSavedReport(options.path);
  const reports::Verdict verdict = reports::Judge(saved.report);
  const conformance::Objections objections = Object(saved, verdict, options);
  ShowWhatWasTested(saved.report, verdict);
  if (!objections.empty()) {
    std::cout << "Not verified:\n";
    for (const std::string& objection : objections)
      std::cout << "  " << trace::Printable(objection) << "\n";
    return 1;
  }
  const auto stored = std::ranges::count_if(
      saved.report.outcomes,
      [](const reports::Outcome& each) { return !each.conversation.empty(); });
  std::cout << fmt::format(
                   "Verified: all cases were run, and their results{} support the verdict above.\n",
                   stored > 0 ? " and " + reports::Counted(stored, "stored conversation") : "")
            << (options.program.empty()
                    ? "The program was not compared with a file: give --program FILE."
                    : trace::Printable(options.program) + " is the program that was tested.")
            << "\n";
  return 0;
}

}  // namespace

Command AddVerify(CLI::App& app) {
  CLI::App* parser = app.add_subcommand(
      "verify", "Check that a report is complete, consistent and about your program");
  auto options = std::make_shared<VerifyOptions>();
  parser->add_option("REPORT", options->path, "A file that --json wrote")->required();
  parser
      ->add_option("--program", options->program,
                   "The executable or script that it should be about")
      ->type_name("FILE")
      ->check(CLI::ExistingFile.description(""));
  parser
      ->add_option("--library", options->libraries,
                   "A library that the program should have had loaded")
      ->type_name("FILE")
      ->check(CLI::ExistingFile.description(""))
      ->allow_extra_args(false);
  AddClaimOption(*parser, options->claims);
  parser->add_flag("--allow-failures", options->allow_failures,
                   "Accept an honest report of a program that does not conform");
  parser->footer(
      "Exit status: 0 verified, and the program conforms; 1 not so; 2 a file can't be read.");
  return {parser, [=](const Invocation& /*invocation*/) { return Verify(*options); }};
}

}  // namespace pipecheck::cli
