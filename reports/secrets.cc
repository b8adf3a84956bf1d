#include "reports/secrets.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <sstream>
#include <string_view>
#include <utility>
#include <vector>

#include "reference/trace/text.h"
#include "reports/shell.h"

namespace pipecheck::reports {
namespace {

constexpr std::string_view kMask = "***";
// A shorter value is masked only beside its name, since it is bound to stand in other text too.
constexpr std::size_t kShortestInText = 4;
constexpr std::size_t kShortestInPackets = 8;
constexpr int kDeepestShell = 8;

// Its words are divided by anything but letters, and by a capital after a small letter.
bool MarksASecret(std::string_view name) {
  constexpr std::array kEndings{"token",  "secret",     "password",    "passwd",       "passphrase",
                                "apikey", "credential", "credentials", "authorization"};
  constexpr std::array kWords{"key", "keys", "pass", "auth", "cookie", "pat", "tokens", "secrets"};
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const auto c = static_cast<unsigned char>(name[i]);
    if (i > 0 && std::isupper(c) != 0 && std::islower(static_cast<unsigned char>(name[i - 1])) != 0)
      spaced += ' ';
    spaced += std::isalpha(c) != 0 ? static_cast<char>(std::tolower(c)) : ' ';
  }
  std::istringstream words(spaced);
  for (std::string word; words >> word;) {
    const auto ends_it = [&](const char* ending) { return word.ends_with(ending); };
    if (std::ranges::any_of(kEndings, ends_it) || std::ranges::count(kWords, word) != 0)
      return true;
  }
  return false;
}

// The words that a shell would make of it, without expanding anything.
std::vector<std::string> SplitLikeAShell(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (c == '\\' && quote != '\'' && i + 1 < command.size()) {
      words.back() += command[++i];
    } else if (quote != 0 ? c == quote : c == '\'' || c == '"') {
      quote = quote != 0 ? '\0' : c;
    } else if (quote != 0 || std::string_view(" \t\n;&|()<>").find(c) == std::string_view::npos) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

class Secrets {
 public:
  // `before` is what stands right before the value in a command.
  void Add(const std::string& value, const std::string& before = {}) {
    if (value.empty() || value == kMask || value.starts_with('$')) return;
    if (!before.empty()) masks_.emplace(before + value, before + std::string(kMask));
    std::istringstream lines(value);
    for (std::string line; std::getline(lines, line);) {
      if (line.size() < kShortestInText || line == "true" || line == "false") continue;
      masks_.emplace(line, kMask);
      // A command holds it quoted, perhaps for a shell within a shell.
      for (int level = 0; level < 2; ++level) {
        const std::string quoted = ShellQuote(" " + line);
        const std::size_t start = quoted.find(' ') + 1;
        line = quoted.substr(start, quoted.size() - start - 1);
        masks_.emplace(line, kMask);
      }
    }
  }

  // NAME=VALUE, --name=VALUE, or "Name: VALUE" as in a header.
  void AddSetting(const std::string& word) {
    const std::size_t end = word.find_first_of("=: ");
    if (end == std::string::npos || word[end] == ' ') return;
    const std::string value = word.substr(end + 1);
    if (MarksASecret(std::string_view{word}.substr(0, end))) {
      Add(std::string(trace::Trim(value)), word.substr(0, end + 1));
      if (word[end] == ':') Add(value.substr(value.rfind(' ') + 1));  // After "Bearer".
    }
    const std::size_t host = word.find("://");
    const std::size_t colon = host == std::string::npos ? host : word.find(':', host + 1);
    const std::size_t at = word.find('@', colon);
    if (at != std::string::npos && word.find('/', host + 3) > at)
      Add(word.substr(colon + 1, at - colon - 1), word.substr(host, colon + 1 - host));
  }

  void AddCommand(std::string_view command, int depth = 0) {
    const std::vector<std::string> words = SplitLikeAShell(command);
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      AddSetting(word);
      const bool takes_next = word.starts_with('-') && word.find('=') == std::string::npos &&
                              i + 1 < words.size() && !words[i + 1].starts_with("--");
      if (takes_next && MarksASecret(word)) Add(words[i + 1], word + " ");
      if (depth == kDeepestShell) continue;
      // It may be a command for a shell, or hold a setting, as in --env=API_KEY=VALUE.
      if (word != command) AddCommand(word, depth + 1);
      if (const std::size_t equals = word.find('='); equals != std::string::npos)
        AddSetting(word.substr(equals + 1));
    }
  }

  void Mask(std::string& text) const {
    for (const auto& [secret, mask] : masks_) {
      for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += mask.size())
        text.replace(at, secret.size(), mask);
    }
  }

  // The lengths stay, so that the packets can still be read.
  void Mask(Bytes& bytes) const {
    for (const auto& [secret, mask] : masks_) {
      if (secret.size() < kShortestInPackets) break;
      const Bytes wanted(secret.begin(), secret.end());
      const auto next = [&](Bytes::iterator from) {
        return std::search(from, bytes.end(), wanted.begin(), wanted.end());
      };
      for (auto at = next(bytes.begin()); at != bytes.end();)
        at = next(std::fill_n(at, wanted.size(), 'x'));
    }
  }

 private:
  using Masking = std::pair<std::string, std::string>;
  // One secret may be a part of another.
  struct LongestFirst {
    bool operator()(const Masking& a, const Masking& b) const {
      return a.first.size() != b.first.size() ? a.first.size() > b.first.size() : a < b;
    }
  };

  std::set<Masking, LongestFirst> masks_;
};

void MaskOutcome(const Secrets& secrets, Outcome& outcome) {
  for (std::string* text :
       {&outcome.error, &outcome.stderr_tail, &outcome.repeat, &outcome.unfinished.detail})
    secrets.Mask(*text);
  for (std::string& note : outcome.notes) secrets.Mask(note);
  for (auto& [rule, reason] : outcome.skipped) secrets.Mask(reason.detail);
  for (Finding& each : outcome.findings) {
    for (std::string* text :
         {&each.context, &each.expected, &each.actual, &each.hint, &each.sanitizer})
      secrets.Mask(*text);
  }
  if (auto& who = outcome.implementation) {
    for (std::string* text :
         {&who->info, &who->hardware_version, &who->software_version, &who->process_name})
      secrets.Mask(*text);
  }
  for (trace::Chunk& chunk : outcome.conversation) secrets.Mask(chunk.bytes);
}

}  // namespace

Report WithoutSecrets(Report report, const char* const* environment) {
  Secrets secrets;
  for (; *environment != nullptr; ++environment) secrets.AddSetting(*environment);
  secrets.AddCommand(report.command);
  secrets.Mask(report.command);
  secrets.Mask(report.subject);
  for (GivenOption& option : report.options) secrets.Mask(option.value);
  for (std::string& note : report.notes) secrets.Mask(note);
  for (Outcome& outcome : report.outcomes) MaskOutcome(secrets, outcome);
  return report;
}

}  // namespace pipecheck::reports
