// The whole catalogue. The includer defines PIPECHECK_RULE.
#include "conformance/rules/target_rules.inc"
// Hosts come second.
#include "conformance/rules/host_rules.inc"
// Decoders come last.
#include "conformance/rules/decoder_rules.inc"
