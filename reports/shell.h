// Commands that can be pasted into a shell.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace pipecheck::reports {

// One word, whatever it holds, as printable text. Only a word with control characters or invalid
// UTF-8 needs $'...', which bash, zsh and ksh know.
std::string ShellQuote(std::string_view word);

std::string ShellCommand(std::span<const std::string> words);

}  // namespace pipecheck::reports
