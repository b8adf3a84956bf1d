#include "reference/adapter/request.h"

#include <charconv>
#include <stdexcept>

const char* pipecheck_request::Text(const std::string& key) const {
  const auto field = fields.find(key);
  if (field == fields.end()) return "";
  const auto* const text = field->get_ptr<const std::string*>();
  if (text == nullptr || text->find('\0') != std::string::npos)
    throw std::runtime_error(key + " must be a string without a NUL");
  return text->c_str();
}

std::uint64_t pipecheck_request::Number(const std::string& key, std::uint64_t most) const {
  const auto field = fields.find(key);
  if (field == fields.end()) return 0;
  const std::string text = field->is_string()   ? field->get<std::string>()
                           : field->is_number() ? field->dump()
                                                : "";
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value > most)
    throw std::runtime_error(key + " must be a whole number from 0 to " + std::to_string(most));
  return value;
}

bool pipecheck_request::Chooses(const std::string& key, const std::string& first,
                                const std::string& second) const {
  const std::string name = fields.contains(key) ? Text(key) : first;
  if (name != first && name != second)
    throw std::runtime_error(key + " must be " + first + " or " + second);
  return name == second;
}

void pipecheck_request::Refuse(const char* reason) {
  if (answer.contains("ok")) answer = {{"error", reason}};
}

const char* pipecheck_request_text(pipecheck_request* request, const char* key) try {
  return request->Text(key);
} catch (const std::runtime_error& error) {
  request->Refuse(error.what());
  return "";
}

uint64_t pipecheck_request_number(pipecheck_request* request, const char* key) try {
  return request->Number(key);
} catch (const std::runtime_error& error) {
  request->Refuse(error.what());
  return 0;
}

void pipecheck_request_answer(pipecheck_request* request, const char* key, uint64_t value) {
  if (request->answer.contains("ok")) request->answer[key] = value;
}

void pipecheck_request_refuse(pipecheck_request* request, const char* reason) {
  request->Refuse(reason != nullptr ? reason : "");
}
