import unittest

from includes import complaints

HEADERS = ["reference/wire/include/pipecheck/wire/bytes.h", "reference/wire/parts.h",
           "reference/trace/chunk.h", "conformance/cases/case.h", "recording/record/recorder.h"]


def said(path: str, name: str) -> str:
    return "".join(complaints(dict.fromkeys(HEADERS, "") | {path: f'\n#include "{name}"\n'}))


class Includes(unittest.TestCase):
    def test_downwards_is_allowed_and_tests_are_free(self) -> None:
        self.assertEqual(said("cli/main.cc", "conformance/cases/case.h"), "")
        self.assertEqual(said("reference/target/a.cc", "pipecheck/wire/bytes.h"), "")
        self.assertEqual(said("reports/a_test.cc", "conformance/cases/case.h"), "")

    def test_each_wrong_way_is_named(self) -> None:
        for path, name, why in [
                ("conformance/monitor/a.cc", "conformance/cases/case.h", "lies below"),
                ("recording/record/a.cc", "conformance/cases/case.h", "lies below"),
                ("conformance/runner/a.cc", "recording/record/recorder.h", "only the proxy"),
                ("reference/target/a.cc", "reference/trace/chunk.h", "goes into drivers"),
                ("reference/wire/a.cc", "fmt/format.h", "goes into drivers"),
                ("mocks/include/pipecheck/mocks/a.h", "reference/wire/parts.h", "an installed"),
                ("examples/a.cc", "reference/wire/parts.h", "an example"),
                ("conformance/new/a.cc", "vector", "not among the LAYERS")]:
            with self.subTest(path):
                self.assertRegex(said(path, name), f"^{path}:2: includes {name}, but .*{why}")


if __name__ == "__main__":
    unittest.main()
